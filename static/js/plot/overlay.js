// The layers over the relief, on canvases as in a flat picture. So playback costs Plotly nothing, and no hill hides a name.

import { batchLayers, isSolid, markLayers, startLayers, trailLayers } from "../core/picture.js";
import { playhead } from "../core/playback.js";
import { state } from "../core/store.js";
import { byId } from "../views/dom.js";
import { keepDrawn } from "./canvas.js";
import { drawLabels } from "./labels.js";
import { drawLayers } from "./layers.js";
import { axisWishes } from "./scaffold.js";
import { drawTrails } from "./trails.js";

/** @typedef {import("./sight.js").Sight} Sight */
/** @typedef {{x: number[], y: number[]}} Pixels */

/** What lies behind a hill shows this much. */
const HIDDEN_OPACITY = 0.3;
/** @type {WeakMap<object, {sight: Sight, whole: Pixels, visible: Pixels}>} */
const projections = new WeakMap();

/** The server's traces of the layers, which say where each lies in space. */
export function solidTraces() {
  const { paths, batch, fields, basins, probe, step, points } = state;
  return [paths, batch, fields, basins, probe, step, points].flatMap((result) => result?.drawing.traces ?? []);
}

/** A line ends where it leaves the relief: beyond it, perspective would show it anywhere. @param {number[][]} places */
function cutAtTheEdge(places) {
  const inside = (/** @type {number[] | undefined} */ place) =>
    place?.slice(0, 2).every((share) => Math.abs(share - 0.5) <= 0.5 + 1e-9);
  return places.map((place, i) => {
    if (inside(place)) return place;
    const from = [places[i - 1], places[i + 1]].find(inside);
    if (!from) return [NaN, NaN, NaN];
    const reach = Math.min(
      ...[0, 1].map((k) => Math.abs((Number(place[k] > from[k]) - from[k]) / (place[k] - from[k])) || 1),
    );
    const height = from[2] + reach * (place[2] - from[2]);
    return [
      from[0] + reach * (place[0] - from[0]),
      from[1] + reach * (place[1] - from[1]),
      Math.max(0, Math.min(height || 0, 1)),
    ];
  });
}

/** @param {Record<string, any>} trace @param {Sight} sight */
function projection(trace, sight) {
  let known = projections.get(trace);
  if (known?.sight !== sight) {
    const places = /** @type {Maybe[]} */ (trace.x).map((x, i) => sight.sharesOf(x, trace.y[i], trace.z[i]));
    const seen = (trace.mode.includes("lines") ? cutAtTheEdge(places) : places).map((shares) => ({
      pixel: sight.pixelAt(shares),
      hidden: sight.isHidden(shares),
    }));
    const pixels = (/** @type {boolean} */ all) => {
      const [x, y] = [0, 1].map((axis) => seen.map(({ pixel, hidden }) => (hidden && !all ? NaN : pixel[axis])));
      return { x, y };
    };
    known = { sight, whole: pixels(true), visible: pixels(false) };
    projections.set(trace, known);
  }
  return known;
}

/**
 * The layers with pixels for their places. Plotly draws regions, which lie in the relief.
 * @template {Layer} L @param {L[]} layers @param {Sight} sight @param {"whole" | "visible"} part @returns {L[]}
 */
function projected(layers, sight, part) {
  const traces = solidTraces();
  return layers.flatMap((layer) => {
    const trace = traces.find(({ meta, type }) => meta.layer === layer.name && type === "scatter3d");
    if (!trace) return [];
    const { x, y } = projection(trace, sight)[part];
    if (layer.kind === "label") return { ...layer, x: x[0], y: y[0] };
    if (layer.kind !== "trail") return { ...layer, x, y };
    return {
      ...layer,
      samples: { ...layer.samples, x, y, steps: layer.samples.loss_steps },
      gapped: part === "visible",
    };
  });
}

/** @template {Layer} L @param {L[]} layers @param {Sight} sight @returns {L[]} */
const faintThenVisible = (layers, sight) => [
  ...projected(layers, sight, "whole").map((layer) => ({ ...layer, opacity: HIDDEN_OPACITY * layer.opacity })),
  ...projected(layers, sight, "visible"),
];

/** By the class of its canvas, from the bottom up. @type {Record<string, (pen: import("./canvas.js").Pen, sight: Sight) => void>} */
export const PAINTERS = {
  paths(pen, sight) {
    drawLayers(pen, faintThenVisible(batchLayers(0), sight));
    drawTrails(pen, faintThenVisible(trailLayers(0), sight), playhead());
  },
  marks(pen, sight) {
    drawLayers(pen, faintThenVisible(markLayers(0), sight));
    drawLayers(pen, projected(startLayers(), sight, "whole"));
  },
  labels(pen, sight) {
    const layers = [...markLayers(0), ...batchLayers(0), ...startLayers(), ...trailLayers(0)];
    drawLabels(pen, projected(layers, sight, "whole"), playhead(), { last: axisWishes(sight) });
  },
};

/** One whose units are pixels. @param {CanvasRenderingContext2D} c @param {number} width @param {number} height */
export const pixelPen = (c, width, height) => ({
  c,
  box: { left: 0, top: 0, width, height, view: [] },
  X: Number,
  Y: Number,
});

export function startOverlay() {
  const element = byId("solid");
  for (const [name, paint] of Object.entries(PAINTERS)) {
    keepDrawn(element, name, () => {
      const { sight } = state;
      return isSolid() ? (c) => sight && paint(pixelPen(c, element.clientWidth, element.clientHeight), sight) : null;
    });
  }
}
