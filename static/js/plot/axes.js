// The plot's box in its pane, and Plotly's part of a flat picture: the axes, panning and zooming.

import { edit } from "../core/editing.js";
import { hasEqualScales, shownView } from "../core/layout.js";
import { isSolid, mappedRuns } from "../core/picture.js";
import { sceneView } from "../core/slices.js";
import { effect, set, setup, state } from "../core/store.js";
import { aspectOf, carried, sideOf, tidyView } from "../core/view.js";
import { byId } from "../views/dom.js";
import { keyHeight } from "./key.js";
import { loadPlotly } from "./plotly.js";

/** @typedef {HTMLElement & {on: Function}} PlotElement */

const [BAR_WIDTH, NARROWEST_WITH_BAR] = [62, 520];
const TOP = 6;
/** A tick with more characters than this doesn't fit beside its axis, and stands upright. */
export const LONGEST_TICK = 6;

const tickScale = () => (state.show.present ? 1.3 : 1);

export const hasBar = () =>
  byId("pane").clientWidth > NARROWEST_WITH_BAR && state.scene.axes.length === 2 && mappedRuns().length < 2;

/** Around the box. */
function margins() {
  const [left, right, bottom] = [42, hasBar() ? BAR_WIDTH : 12, 21].map((size) => Math.round(size * tickScale()));
  return { left, right, top: TOP + keyHeight(byId("pane")), bottom };
}

/** Whether the room has made way for the key, which it doesn't do under a finger. */
export const hasKey = () => (state.room?.top ?? 0) > TOP;

/** The state gets the room that the panels leave for the box. It holds still under a finger. */
export function measureRoom() {
  void [state.viewport, state.show, state.railOpen];
  if (state.dragging) return;
  const { clientWidth, clientHeight } = byId("pane");
  if (!clientWidth) return;
  const { left, right, top, bottom } = margins();
  const [width, height] = [clientWidth - left - right, clientHeight - top - bottom].map((size) => Math.max(40, size));
  if (width !== state.room?.width || height !== state.room.height || top !== state.room.top)
    set({ room: { left, top, width, height } });
}

/** @param {Room} room @param {number[]} view @returns {Geometry} */
function boxIn(room, view) {
  if (!hasEqualScales()) return { ...room, view };
  const width = Math.min(room.width, room.height * aspectOf(view));
  const height = width / aspectOf(view);
  const [left, top] = [room.left + (room.width - width) / 2, room.top + (room.height - height) / 2].map(Math.round);
  return { left, top, width: Math.max(10, Math.round(width)), height: Math.max(10, Math.round(height)), view };
}

/** About how many characters an axis's ticks take. @param {number[]} view @param {number} axis */
function tickLength(view, axis) {
  const [size, side] = [Math.max(Math.abs(view[2 * axis]), Math.abs(view[2 * axis + 1])), sideOf(view, axis)];
  const telling = Math.log10(size / side) + 2; // the digits that tell a tick from the next
  const decimals = Math.min(2 - Math.log10(side), LONGEST_TICK); // Plotly writes more of them as a power
  const power = size >= 1e4 ? 3 : 0; // as in 5.2×10⁴
  return Math.max(telling + power, decimals) + 2; // with a sign and a point
}

/** @param {HTMLElement} element @param {Record<string, any>} figure @param {Geometry} box @param {boolean} still */
function drawAxes(element, { layout }, box, still) {
  const [width, height] = [element.clientWidth, element.clientHeight];
  const [r, b] = [width - box.left - box.width, height - box.top - box.height];
  const margin = { l: box.left, t: box.top, r, b, pad: 0, autoexpand: false };
  const upright = tickLength(box.view, 1) > LONGEST_TICK ? { tickangle: -90, nticks: 4 } : {};
  const across = {
    tickangle: 0,
    nticks: Math.floor(box.width / tickScale() / Math.max(60, 14 * tickLength(box.view, 0))),
  };
  const axes = {
    xaxis: { ...layout.xaxis, title: null, range: box.view.slice(0, 2), ...across },
    yaxis: { ...layout.yaxis, title: null, range: box.view.slice(2), ...upright },
  };
  const font = { ...layout.font, size: 12 * tickScale() };
  const config = {
    ...setup.config,
    displayModeBar: false,
    scrollZoom: !state.show.embed,
    doubleClick: false,
    showTips: false,
    showAxisDragHandles: false,
    staticPlot: still,
  };
  Plotly.react(
    element,
    [],
    { ...layout, ...axes, font, width, height, margin, dragmode: "pan", hovermode: false, showlegend: false },
    config,
  );
}

/** @param {number[]} view */
export function setView(view) {
  const tidied = tidyView(view);
  if (tidied) edit(() => ({ view: tidied }), "view");
  else set({ viewport: state.viewport + 1 }); // Plotly has already moved, and must be drawn back
}

/** After a gesture. The extra ground stays out of the scene, or each one would add more. @param {number[]} shown */
export const moveShownView = (shown) => setView(carried(sceneView(), shownView(), shown));

/** @param {PlotElement} element */
function listenToPans(element) {
  /** @param {Record<string, number>} change */
  const viewAfter = (change) =>
    ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"].map(
      (key, i) => change[key] ?? state.geometry?.view[i],
    );
  element.on("plotly_relayouting", (/** @type {Record<string, number>} */ change) => {
    if (state.geometry) set({ geometry: { ...state.geometry, view: viewAfter(change) }, pointer: null });
  });
  element.on("plotly_relayout", (/** @type {Record<string, number>} */ change) => {
    if ("xaxis.range[0]" in change) moveShownView(viewAfter(change));
  });
}

export function startAxes() {
  const element = /** @type {PlotElement} */ (byId("ground"));
  let [listening, drawn] = [false, /** @type {unknown[]} */ ([])];
  effect(() => {
    const { ground, scene, show, room, viewport, hasPlotly } = state;
    if (!ground || !room || isSolid() || !element.clientWidth) return;
    const { figure, asked } = ground;
    // The last surface lingers until the new one arrives, in the view that it had.
    if (figure.layout.scene || asked.$subject !== state.era) return;
    const view = shownView();
    const inputs = [ground, room, viewport, hasPlotly, show.present, hasEqualScales(), view.join()];
    if (inputs.every((input, i) => input === drawn[i])) return;
    drawn = inputs;
    const box = boxIn(room, scene.axes.length === 2 ? view : [...view, ...figure.layout.yaxis.range]);
    set({ geometry: box });
    if (!hasPlotly) return;
    drawAxes(element, figure, box, false);
    if (mappedRuns().length > 1) drawAxes(byId("twin-ground"), figure, box, true);
    if (!listening) listenToPans(element);
    listening = true;
  });
  effect(() => {
    if (state.ground && (state.paths || state.failures.paths)) requestAnimationFrame(() => setTimeout(loadPlotly));
  });
}
