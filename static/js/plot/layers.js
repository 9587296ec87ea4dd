// Drawing one layer on a canvas. Trails and labels, which follow the playhead, have their own files.

import { ink, state } from "../core/store.js";
import { blend, boldness, circle, DASHES, polyline, raster, rgb, stretch, stroke } from "./canvas.js";

/** @typedef {import("./canvas.js").Pen} Pen */

/** Outlines of size 10, for the canvas and for legends. Classes differ in shape. */
export const SHAPES = {
  minimum: { outline: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0Z", filled: true },
  saddle: { outline: "M0-2.2l3-3 2.2 2.2-3 3 3 3-2.2 2.2-3-3-3 3-2.2-2.2 3-3-3-3 2.2-2.2Z", filled: true },
  maximum: { outline: "M0-5.2L5.2 4.2H-5.2Z", filled: false },
  unknown: { outline: "M0-5.2L5.2 0 0 5.2-5.2 0Z", filled: false },
  lowest: { outline: "M-4.6-4.6H4.6V4.6H-4.6Z", filled: false },
};
/** @type {WeakMap<Api.Image, {theme: string, pixels: HTMLCanvasElement}>} */
const rasters = new WeakMap();

/** @param {Pen} pen @param {Api.Image} image */
function drawImage(pen, image) {
  let known = rasters.get(image);
  if (known?.theme !== state.theme) {
    const { cells, palette } = image;
    const colors = palette.map(({ color, strength }) => blend([rgb(ink("page")), rgb(ink(color))], strength));
    known = { theme: state.theme, pixels: raster(cells[0].length, cells.length, (i, j) => colors[cells[j][i]]) };
    rasters.set(image, known);
  }
  stretch(pen, known.pixels, image.box);
}

/** @param {Pen} pen @param {Api.Marks} marks */
function drawMarks({ c, X, Y }, { x, y, symbol, size, color, edge: around }) {
  const pixels = x.map((across, i) => [X(across ?? NaN), Y(y[i] ?? NaN)]).filter(([a, b]) => Number.isFinite(a + b));
  if (symbol === "selection" || symbol === "start") {
    for (const [across, down] of pixels) {
      circle(c, across, down, (boldness() * size) / 2, symbol === "start" ? ink("page") : undefined);
      stroke(c, ink(color), 1.8 * boldness(), symbol === "selection" ? [3, 3] : []);
    }
    return;
  }
  const { outline, filled } = SHAPES[symbol];
  const [shape, scale] = [new Path2D(outline), (boldness() * size) / 10];
  const [edge, inside] = filled ? [around, color] : [color, "page"];
  Object.assign(c, { strokeStyle: ink(edge), fillStyle: ink(inside), lineWidth: 2.6 }).setLineDash([]);
  for (const [across, down] of pixels) {
    c.save();
    c.transform(scale, 0, 0, scale, across, down);
    c.stroke(shape);
    c.fill(shape);
    c.restore();
  }
}

/** @param {Pen} pen @param {Api.Regions} regions */
function drawRegions({ c, X, Y }, { boxes, color }) {
  c.beginPath();
  for (const [x0, x1, y0, y1] of boxes) c.rect(X(x0), Y(y1), X(x1) - X(x0), Y(y0) - Y(y1));
  Object.assign(c, { fillStyle: ink(color) }).fill();
}

/** @param {Pen} pen @param {Api.Lines} lines */
function drawLines({ c, X, Y }, { x, y, width, dash, color }) {
  polyline(
    c,
    x.length,
    (i) => X(x[i] ?? NaN),
    (i) => Y(y[i] ?? NaN),
  );
  stroke(c, ink(color), width, DASHES[dash]);
}

/** @param {Pen} pen @param {Layer[]} layers */
export function drawLayers(pen, layers) {
  for (const layer of layers) {
    pen.c.globalAlpha = layer.opacity;
    if (layer.kind === "image") drawImage(pen, layer);
    else if (layer.kind === "marks") drawMarks(pen, layer);
    else if (layer.kind === "regions") drawRegions(pen, layer);
    else if (layer.kind === "lines") drawLines(pen, layer);
  }
  pen.c.globalAlpha = 1;
}
