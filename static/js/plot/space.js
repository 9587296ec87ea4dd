// The 3D view. An update costs Plotly about 50 ms, so updates are throttled. After each, Plotly ignores the
// mouse for half a second, so the page turns the camera itself.

import { imageLayers, isSolid, paneLayers } from "../core/picture.js";
import { playhead } from "../core/playback.js";
import { entryAt } from "../core/runs.js";
import { pause } from "../core/server.js";
import { effect, setup, show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { byId } from "../views/dom.js";

const PAUSE = 90;
const NAME_SIDES = ["top left", "top right", "bottom left", "bottom right"];
/** Where the eye is during a drag. The link gets it at the end. @type {Point | null} */
let turning = null;
/** Plotly redraws a trace whose arrays are new ones. @type {WeakMap<object, {floor: number, z: Maybe[]}>} */
const heights = new WeakMap();

/** The ground's heights are the loss less its floor, which a log axis needs. @param {Record<string, any>} trace @param {number} floor */
function aboveFloor(trace, floor) {
  if (heights.get(trace)?.floor !== floor)
    heights.set(trace, { floor, z: trace.z.map((/** @type {Maybe} */ loss) => (loss === null ? null : loss - floor)) });
  return { ...trace, z: heights.get(trace)?.z, hoverinfo: "skip" };
}

/** A trail up to the playhead, with its name at its head. @param {Record<string, any>} trace @param {number} order */
function untilPlayhead(trace, order) {
  const length = entryAt(trace.meta.steps, trace.x.length, playhead()) + 1;
  const atHead = (/** @type {unknown} */ head, /** @type {unknown} */ others) =>
    Array(length).fill(others).with(-1, head);
  return {
    ...trace,
    ...Object.fromEntries(["x", "y", "z"].map((axis) => [axis, trace[axis].slice(0, length)])),
    mode: "lines+markers+text",
    marker: { ...trace.marker, size: atHead(14, 4), opacity: 1, line: { width: 0 } },
    text: atHead(trace.name, ""),
    textfont: { color: trace.line.color, size: 14 },
    textposition: NAME_SIDES[order % NAME_SIDES.length],
  };
}

/** The server's traces of the layers that the picture has. @param {number} floor @returns {Record<string, any>[]} */
function traces(floor) {
  const { paths, batch, fields, basins, probe, step, points } = state;
  const names = new Set(paneLayers(0).map(({ name }) => name));
  return [paths, batch, fields, basins, probe, step, points]
    .flatMap((result) => result?.drawing.traces ?? [])
    .filter((trace) => names.has(trace.meta.layer))
    .map((trace) => aboveFloor(trace, floor))
    .map((/** @type {Record<string, any>} */ trace, order) => (trace.meta.steps ? untilPlayhead(trace, order) : trace));
}

function camera() {
  const usual = state.ground?.figure.layout.scene?.camera;
  const [x, y, z] = turning ?? state.show.camera ?? [];
  return usual && structuredClone(x === undefined ? usual : { ...usual, eye: { x, y, z } });
}

/** @param {HTMLElement} element */
function listenToTurns(element) {
  /** @param {number} around @param {number} up in radians */
  function turn(around, up, zoom = 1) {
    if (!camera()) return;
    const { x, y, z } = camera().eye;
    const distance = Math.max(0.6, Math.min(zoom * Math.hypot(x, y, z), 6));
    const azimuth = Math.atan2(y, x) + around;
    const height = Math.max(-0.3, Math.min(Math.atan2(z, Math.hypot(x, y)) + up, 1.5));
    const level = distance * Math.cos(height);
    turning = [level * Math.cos(azimuth), level * Math.sin(azimuth), distance * Math.sin(height)];
    Plotly.relayout(element, { "scene.camera": camera() });
  }

  function release() {
    if (turning) show({ camera: turning.map((value) => Number(value.toFixed(3))) });
    turning = null;
  }

  let last = { x: 0, y: 0 };
  element.addEventListener("pointerdown", (event) => {
    last = event;
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) turn((last.x - event.x) / 150, (event.y - last.y) / 150);
    last = event;
  });
  element.addEventListener("lostpointercapture", release);
  const zoom = (/** @type {WheelEvent} */ event) => {
    turn(0, 0, 1.1 ** Math.sign(event.deltaY));
    release();
  };
  element.addEventListener("wheel", zoom, { passive: true });
  element.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    turn(way[0] / 8, way[1] / 8);
    release();
  });
}

export function startSpace() {
  const element = byId("space");
  /** @type {(() => Promise<unknown>) | null} */
  let pending = null;
  let busy = false;

  async function update() {
    if (busy || !pending) return;
    const draw = pending;
    [busy, pending] = [true, null];
    const began = performance.now();
    await draw();
    await pause(Math.max(PAUSE, performance.now() - began));
    busy = false;
    update();
  }

  listenToTurns(element);
  effect(() => {
    element.hidden = !isSolid();
    element.ariaLabel = t("turn_3d");
    byId("panes").hidden = !element.hidden;
    const { data: [relief] = [], layout } = state.ground?.figure ?? {};
    if (element.hidden || !layout?.scene) return;
    void state.viewport;
    const layers = traces(layout.meta.floor);
    const covered = layers.some((trace) => trace.meta.layer === imageLayers(0)[0]?.name);
    const data = [{ ...relief, visible: !covered }, ...layers];
    pending = () => {
      const scene = { ...layout.scene, dragmode: false, camera: camera() };
      const size = { width: element.clientWidth || 100, height: element.clientHeight || 100 };
      const whole = { ...layout, ...size, margin: { l: 0, r: 0, t: 0, b: 0 }, scene, showlegend: false };
      return Plotly.react(element, data, whole, { ...setup.config, displayModeBar: false });
    };
    queueMicrotask(update);
  });
}
