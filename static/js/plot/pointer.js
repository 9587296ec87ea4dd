// The pointer on the plot: hovering, clicking, and the start's handle.

import { bringIntoView, moveStart } from "../core/editing.js";
import { hasEqualScales, isInspectorOpen } from "../core/layout.js";
import { startLayers } from "../core/picture.js";
import { playhead } from "../core/playback.js";
import { lossAt, placeOf, positionAt, unhiddenTrails } from "../core/runs.js";
import { isPlane, isSliced } from "../core/slices.js";
import { set, show, state } from "../core/store.js";
import { num, place, t } from "../core/text.js";
import { aspectOf, sideOf, tidy } from "../core/view.js";
import { byId, h, mount } from "../views/dom.js";
import { colorBar } from "./bar.js";
import { pointUnder, toPixels } from "./canvas.js";
import { listenToPinch } from "./pinch.js";

/** @param {Geometry} box @param {number} x @param {number} y */
function pixel(box, x, y) {
  const { X, Y } = toPixels(box);
  return [X(x), Y(y)];
}

/** @param {MouseEvent} event @param {HTMLElement} pane */
function pointAt(event, pane) {
  if (!state.geometry) return null;
  const { view } = state.geometry;
  const { point, inside } = pointUnder(state.geometry, event, pane);
  return { inside, point: state.scene.axes.map((_, i) => tidy(point[i], sideOf(view, i))) };
}

/** On a basin map the pointer takes its cell's exact start, so that the path ends where the colour says. @param {Point} point */
function snapped(point) {
  const nearest = (/** @type {number[]} */ ticks, /** @type {number} */ value) =>
    ticks.reduce((a, b) => (Math.abs(b - value) < Math.abs(a - value) ? b : a));
  const { basins } = state;
  return basins ? point.map((value, i) => nearest((i ? basins.y : basins.x) ?? [value], value)) : point;
}

/** The nearest of the curves' own points, if it is within a few pixels. @param {Api.Curve[]} curves @param {(x: number, y: number) => number} gap */
function nearestOn(curves, gap) {
  let [nearest, least] = [/** @type {Point | null} */ (null), 8];
  for (const { x, y } of curves) {
    for (let i = 0; i < x.length; i++) {
      if (gap(x[i], y[i]) < least) [nearest, least] = [[x[i], y[i]], gap(x[i], y[i])];
    }
  }
  return nearest;
}

/** An inspector that opens takes the room of the extra ground. @param {Point} at @param {Show["tab"]} tab */
function select(at, tab) {
  if (!isInspectorOpen()) bringIntoView(at);
  show({ at, follow: false, tab });
}

/** @param {MouseEvent} event @param {HTMLElement} pane */
function click(event, pane) {
  const { geometry } = state;
  const under = pointAt(event, pane);
  if (!geometry || !under?.inside) return;
  const origin = pane.getBoundingClientRect();
  const gap = (/** @type {number} */ x, /** @type {Maybe | undefined} */ y) => {
    const [px, py] = pixel(geometry, x, y ?? NaN);
    return Math.hypot(origin.left + px - event.clientX, origin.top + py - event.clientY);
  };
  const { points = [], curves = [], outside = [] } = state.points?.found ?? {};
  const pointer = state.points?.pointers.find(({ at: [x, y] }) => gap(x, y) < 18);
  if (pointer) return bringIntoView(pointer.to);
  const marked = [...points, ...outside];
  const hit = marked.find((point) => gap(point.x, point.y ?? point.loss) < (points.length > 60 ? 4 : 9));
  const run = unhiddenTrails().find(({ samples }) => {
    const [x, y = lossAt(samples, playhead()).value] = positionAt(samples, playhead());
    return gap(x, y) < 11;
  });
  const inspecting = state.show.tab === "inspect" || event.shiftKey;
  // Elsewhere a click beside a curve still moves the start: curves can fill the picture.
  const onCurve = inspecting || state.show.tab === "points" ? nearestOn(curves, gap) : null;
  const at = hit ? placeOf(hit) : onCurve;
  if (run && isSliced(state.scene) && !inspecting) show({ focus: run.index });
  else if (isPlane(state.scene)) return;
  else if (at) select(at, state.show.tab === "points" ? "points" : "inspect");
  else if (run && inspecting) show({ focus: run.index, follow: true, tab: "inspect" });
  else if (inspecting) select(under.point, "inspect");
  else moveStart(snapped(under.point));
}

/** @param {HTMLElement} pane */
function listen(pane) {
  const onHandle = (/** @type {Event} */ event) => event.target instanceof Element && event.target.closest("button");
  pane.addEventListener("pointermove", (event) => {
    const under = event.buttons || onHandle(event) ? null : pointAt(event, pane);
    set({ pointer: under?.inside ? snapped(under.point) : null });
  });
  pane.addEventListener("pointerleave", () => set({ pointer: null }));
  pane.addEventListener("pointerdown", (down) => {
    if (down.button || !down.isPrimary || onHandle(down)) return;
    // Plotly covers the page while it pans, so the release is heard on the window.
    const over = new AbortController();
    const options = { capture: true, signal: over.signal };
    const release = (/** @type {PointerEvent} */ up) => {
      over.abort();
      if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 5) click(up, pane);
    };
    addEventListener("pointerup", release, options);
    // A scroll or a second finger makes it no click, even if the first finger holds still.
    for (const type of ["pointercancel", "pointerdown"]) addEventListener(type, () => over.abort(), options);
  });
}

/** @param {KeyboardEvent} event */
function nudge(event) {
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
  if (!move) return;
  event.preventDefault();
  const { start, view } = state.scene;
  const stride = event.shiftKey ? 1 / 20 : 1 / 100;
  moveStart(
    start.map((value, i) => tidy(value + move[i] * stride * sideOf(view, i), sideOf(view, i))),
    "start",
  );
}

/** @param {Geometry} box */
function startHandle(box) {
  const { start } = state.scene;
  const height = start[1] ?? startLayers()[0]?.loss[0] ?? box.view[2];
  const [x, y] = pixel(box, start[0], height);
  const outside = x < box.left - 1 || x > box.left + box.width + 1 || y < box.top - 1 || y > box.top + box.height + 1;
  const drag = (/** @type {PointerEvent} */ event) => {
    const under = state.dragging && pointAt(event, byId("pane"));
    if (under) moveStart(under.point, "start");
  };
  const grab = (/** @type {PointerEvent & {currentTarget: Element}} */ event) => {
    event.currentTarget.setPointerCapture(event.pointerId);
    set({ dragging: true });
  };
  const props = {
    id: "start-handle",
    style: `translate: ${x}px ${y}px`,
    hidden: outside && !state.dragging,
    "aria-label": t("start_handle"),
    onkeydown: nudge,
  };
  return h("button.handle", {
    ...props,
    onpointerdown: grab,
    onpointermove: drag,
    onlostpointercapture: () => set({ dragging: false }),
  });
}

/** @param {Geometry} box */
function readout(box) {
  const { hovered, pointer } = state;
  if (!hovered || !pointer || state.basins) return null;
  const [x, y] = pixel(box, pointer[0], pointer[1] ?? hovered.loss ?? box.view[2]);
  const across = x > box.left + box.width - 190 ? `calc(${x - 14}px - 100%)` : `${x + 16}px`;
  const facts =
    hovered.loss === null
      ? [t("undefined_here")]
      : [
          `${t("loss")} ${num(hovered.loss, 6)}`,
          !state.scene.network && `${t("gradient")} (${hovered.gradient.map((part) => num(part, 3)).join(", ")})`,
        ].filter(Boolean);
  const top = Math.max(box.top, Math.min(y + 14, box.top + box.height - 60));
  return h(
    "div.readout",
    { style: `translate: ${across} ${top}px` },
    [place(hovered.asked.at), ...facts].map((fact) => h("div", null, fact)),
  );
}

/** Says that the axes have unlike scales, and offers one. @param {Geometry} box */
function scalesSwitch(box) {
  const stretch = Math.abs(Math.log(aspectOf(box.view) / (box.width / box.height)));
  if (state.scene.axes.length < 2 || hasEqualScales() || stretch < 0.03) return null;
  const style = `top: ${box.top + 4}px; right: calc(100% - ${box.left + box.width - 4}px)`;
  const props = { id: "scales", style, onclick: () => show({ scales: "equal" }) };
  return h("button", props, t("scales_differ"), h("b", null, t("make_equal")));
}

export function startPointer() {
  for (const id of ["pane", "twin"]) {
    listen(byId(id));
    listenToPinch(byId(id));
  }
  mount(
    "handles",
    () =>
      state.geometry && [
        colorBar(state.geometry),
        !isPlane(state.scene) && startHandle(state.geometry),
        scalesSwitch(state.geometry),
        readout(state.geometry),
      ],
  );
}
