// The 3D view. An update costs Plotly about 50 ms and would undo a turn in progress, so updates are
// throttled, wait while the hand is on it, and carry the live camera.

import { byId } from "../core/dom.js";
import { entryAt, shownRuns } from "../core/runs.js";
import { effect, set, setup, state, theme } from "../core/store.js";

const SYMBOLS = { minimum: "●", saddle: "✕", maximum: "△", unknown: "◇" };
const PAUSE = 90;

/** Plotly reads text as markup. @param {string} text */
const inert = (text) => text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param {number} floor */
function traces(floor) {
  const [x0, x1, y0, y1] = state.scene.view;
  const near = (/** @type {number} */ value, low = 0, high = 0) =>
    Math.abs(value - low) < 100 * (high - low) ? value : null;
  const runs = shownRuns().map(({ path, color, title }) => {
    const known = path.loss.slice(0, entryAt(path.loss_steps, path.loss.length, state.playhead) + 1);
    const entries = known.map((_, i) => entryAt(path.steps, path.x.length, path.loss_steps?.[i] ?? i));
    const place = {
      x: entries.map((i) => near(path.x[i], x0, x1)),
      y: entries.map((i) => near(path.y?.[i] ?? 0, y0, y1)),
    };
    const marker = {
      color,
      size: known.map((_, i) => (i === known.length - 1 ? 14 : 4)),
      opacity: 1,
      line: { width: 0 },
    };
    return {
      ...place,
      z: known.map((loss) => (loss === null ? null : loss - floor)),
      mode: "lines+markers+text",
      text: known.map((_, i) => (i === known.length - 1 ? inert(title) : "")),
      textfont: { color, size: 14 },
      line: { color, width: 6 },
      marker,
    };
  });
  const { points = [], curves = [] } = state.critical ?? {};
  const marks = {
    x: points.map((point) => point.x),
    y: points.map((point) => point.y),
    z: points.map((point) => (point.loss ?? 0) - floor),
    mode: "text",
    text: points.map(({ kind }) => SYMBOLS[state.show.exercise ? "unknown" : kind]),
    textposition: "middle center",
    textfont: { color: theme().mark, size: points.length > 60 ? 9 : 17 },
  };
  const lines = curves.slice(0, 20).map(({ x, y, loss }) => ({
    x,
    y,
    z: x.map(() => loss - floor),
    mode: "lines",
    line: { color: theme().mark, width: 4 },
  }));
  return [...runs, marks, ...lines].map((trace) => ({ type: "scatter3d", hoverinfo: "skip", ...trace }));
}

export function startSpace() {
  const element = /** @type {HTMLElement & {_fullLayout?: any}} */ (byId("space"));
  const liveCamera = () => element._fullLayout?.scene?._scene?.getCamera();
  /** @type {(() => Promise<unknown>) | null} */
  let pending = null;
  let [busy, turning, timer] = [false, false, 0];

  async function update() {
    if (busy || turning || !pending) return;
    const job = pending;
    [busy, pending] = [true, null];
    const began = performance.now();
    await job();
    setTimeout(
      () => {
        busy = false;
        update();
      },
      Math.max(PAUSE, performance.now() - began),
    );
  }

  function release() {
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      turning = false;
      set({ camera: liveCamera() });
      update();
    }, 150);
  }

  /** @param {Event} event */
  function grab(event) {
    clearTimeout(timer);
    turning = true;
    if (event.type === "wheel") release();
  }

  for (const type of ["pointerdown", "wheel"]) element.addEventListener(type, grab, { passive: true, capture: true });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => turning && release());
  effect(() => {
    const { ground, show } = state;
    element.hidden = show.plot === "flat";
    byId("panes").hidden = !element.hidden;
    if (element.hidden || !ground?.layout.scene) return;
    void state.viewport;
    const data = [ground.data[0], ...traces(ground.layout.meta.floor)];
    pending = () => {
      const scene = { ...ground.layout.scene, camera: liveCamera() ?? ground.layout.scene.camera };
      const size = {
        width: element.clientWidth || 100,
        height: element.clientHeight || 100,
        margin: { l: 0, r: 0, t: 0, b: 0 },
      };
      return Plotly.react(
        element,
        data,
        { ...ground.layout, ...size, scene, showlegend: false },
        { ...setup.config, displayModeBar: false },
      );
    };
    update();
  });
}
