// The 3D view. An update costs Plotly about 50 ms, so updates are throttled. After each, Plotly ignores the
// mouse for half a second, so the page turns the camera itself.

import { byId } from "../core/dom.js";
import { entryAt, shownRuns } from "../core/runs.js";
import { pause } from "../core/server.js";
import { effect, set, setup, state, theme } from "../core/store.js";
import { t } from "../core/text.js";

const SYMBOLS = { minimum: "●", saddle: "✕", maximum: "△", unknown: "◇" };
const PAUSE = 90;

/** Plotly reads text as markup. @param {string} text */
const inert = (text) => text.replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @param {number} floor */
function traces(floor) {
  const [x0, x1, y0, y1] = state.scene.view;
  const near = (/** @type {number} */ value, low = 0, high = 0) =>
    Math.abs(value - low) < 100 * (high - low) ? value : null;
  const runs = shownRuns().map(({ path, color, title, index }) => {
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
      textposition: ["top left", "top right", "bottom left", "bottom right"][index % 4],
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

/** @param {HTMLElement} element */
function listenToTurns(element) {
  /** @param {number} around @param {number} up in radians */
  function turn(around, up, zoom = 1) {
    const camera = state.camera ?? state.ground?.layout.scene?.camera;
    if (!camera) return;
    const { x, y, z } = camera.eye;
    const distance = Math.max(0.6, Math.min(zoom * Math.hypot(x, y, z), 6));
    const [azimuth, height] = [
      Math.atan2(y, x) + around,
      Math.max(-0.3, Math.min(Math.atan2(z, Math.hypot(x, y)) + up, 1.5)),
    ];
    const level = distance * Math.cos(height);
    set({
      camera: {
        ...camera,
        eye: { x: level * Math.cos(azimuth), y: level * Math.sin(azimuth), z: distance * Math.sin(height) },
      },
    });
    Plotly.relayout(element, { "scene.camera": structuredClone(state.camera) });
  }

  let last = { x: 0, y: 0 };
  element.addEventListener("pointerdown", (event) => {
    last = event;
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (event.buttons) turn((last.x - event.x) / 150, (event.y - last.y) / 150);
    last = event;
  });
  element.addEventListener("wheel", (event) => turn(0, 0, 1.1 ** Math.sign(event.deltaY)), { passive: true });
  element.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    turn(way[0] / 8, way[1] / 8);
  });
}

export function startSpace() {
  const element = byId("space");
  /** @type {(() => Promise<unknown>) | null} */
  let pending = null;
  let busy = false;

  async function update() {
    if (busy || !pending) return;
    const job = pending;
    [busy, pending] = [true, null];
    const began = performance.now();
    await job();
    await pause(Math.max(PAUSE, performance.now() - began));
    busy = false;
    update();
  }

  listenToTurns(element);
  effect(() => {
    const { ground, show } = state;
    element.hidden = show.plot === "flat";
    element.ariaLabel = t("turn_3d");
    byId("panes").hidden = !element.hidden;
    if (element.hidden || !ground?.layout.scene) return;
    void state.viewport;
    const data = [ground.data[0], ...traces(ground.layout.meta.floor)];
    pending = () => {
      const scene = {
        ...ground.layout.scene,
        dragmode: false,
        camera: structuredClone(state.camera ?? ground.layout.scene.camera),
      };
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
    queueMicrotask(update); // outside the effect, which must not follow the camera
  });
}
