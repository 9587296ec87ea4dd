// The layers over the relief, on canvases as in a flat picture. So playback costs Plotly nothing, and no hill hides a name.

import { batchLayers, isSolid, labelledLayers, markLayers, startLayers, trailLayers } from "../core/picture.js";
import { playhead } from "../core/playback.js";
import { state } from "../core/store.js";
import { byId } from "../views/dom.js";
import { keepDrawn } from "./canvas.js";
import { clipped, isOverRelief } from "./clipping.js";
import { drawLabels } from "./labels.js";
import { drawLayers } from "./layers.js";
import { axisWishes } from "./scaffold.js";
import { drawTrails } from "./trails.js";

/** @typedef {import("./sight.js").Sight} Sight */
/** @typedef {{x: number[], y: number[]}} Pixels */

/** What lies behind a hill shows this much. */
const HIDDEN_OPACITY = 0.3;
/** @type {WeakMap<object, {sight: Sight, entries: number[], whole: Pixels, visible: Pixels}>} */
const projections = new WeakMap();

/** The server's traces of the layers, which say where each lies in space. */
export function solidTraces() {
  const { paths, batch, fields, basins, probe, step, points } = state;
  return [paths, batch, fields, basins, probe, step, points].flatMap((result) => result?.drawing.traces ?? []);
}

/** @param {Record<string, any>} trace @param {Sight} sight */
function projection(trace, sight) {
  let known = projections.get(trace);
  if (known?.sight !== sight) {
    const places = /** @type {Maybe[]} */ (trace.x).map((x, i) => sight.sharesOf(x, trace.y[i], trace.z[i]));
    const stops = trace.mode.includes("lines")
      ? clipped(places, sight.heightAt)
      : places.map((shares, entry) => ({ shares: isOverRelief(shares) ? shares : [NaN, NaN, NaN], entry }));
    const seen = stops.map(({ shares: [x, y, height] }) => {
      const shares = [x, y, Math.max(0, Math.min(height, 1))]; // the height's axis cuts off a pole
      return { pixel: sight.pixelAt(shares), hidden: sight.isHidden(shares) };
    });
    const pixels = (/** @type {boolean} */ all) => {
      const [x, y] = [0, 1].map((axis) => seen.map(({ pixel, hidden }) => (hidden && !all ? NaN : pixel[axis])));
      return { x, y };
    };
    known = { sight, entries: stops.map(({ entry }) => entry), whole: pixels(true), visible: pixels(false) };
    projections.set(trace, known);
  }
  return known;
}

/** The step of an entry, which may lie between two. @param {number[] | null} steps @param {number} entry */
function stepOf(steps, entry) {
  if (!steps || entry < 0) return entry;
  const [before, after] = [steps[Math.floor(entry)], steps[Math.ceil(entry)]];
  return before + (entry % 1) * (after - before);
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
    const {
      entries,
      whole,
      [part]: { x, y },
    } = projection(trace, sight);
    if (layer.kind === "label") return { ...layer, x: x[0], y: y[0] };
    if (layer.kind !== "trail") return { ...layer, x, y };
    const steps = entries.map((entry) => stepOf(layer.samples.loss_steps, entry));
    const samples = { ...layer.samples, steps };
    return { ...layer, samples: { ...samples, x, y }, whole: { ...samples, ...whole } };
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
    drawLabels(pen, projected(labelledLayers(0), sight, "whole"), playhead(), { last: axisWishes(sight) });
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
