// Critical points, curves and flat ground, and the layers that can be switched on.

import { runColor } from "../core/runs.js";
import { state, theme } from "../core/store.js";
import { t } from "../core/text.js";
import { arrow, boldness, circle, font, isolines, label, polyline, stroke } from "./canvas.js";

/** @typedef {import("./canvas.js").Pen} Pen */

/** Outlines in a box from -6 to 6, for the canvas and for legends. Classes differ in shape. */
export const SHAPES = {
  minimum: { outline: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0Z", filled: true },
  saddle: { outline: "M0-2.2l3-3 2.2 2.2-3 3 3 3-2.2 2.2-3-3-3 3-2.2-2.2 3-3-3-3 2.2-2.2Z", filled: true },
  maximum: { outline: "M0-5.2L5.2 4.2H-5.2Z", filled: false },
  unknown: { outline: "M0-5.2L5.2 0 0 5.2-5.2 0Z", filled: false },
};
const DASHES = { minimum: [], maximum: [7, 5], saddle: [0.1, 5], unknown: [7, 4, 0.1, 4] };

/** @param {Kind} kind @returns {Kind} */
export const shownKind = (kind) => (state.show.exercise ? "unknown" : kind);

/** @param {Pen} pen @param {CriticalPoint} point */
export const pixelOf = ({ X, Y }, point) => [X(point.x), Y(point.y ?? point.loss ?? 0)];

/** @param {Pen} pen @param {number[][]} boxes @param {string} color @param {number} least in pixels */
function shade({ c, X, Y, box }, boxes, color, least) {
  c.beginPath();
  for (const [x0, x1, y0 = box.view[2], y1 = box.view[3]] of boxes) {
    const [width, height] = [Math.max(X(x1) - X(x0), least), Math.max(Y(y0) - Y(y1), least)];
    c.rect((X(x0) + X(x1) - width) / 2, (Y(y0) + Y(y1) - height) / 2, width, height);
  }
  Object.assign(c, { fillStyle: color }).fill();
}

/** @param {Pen} pen @param {CriticalSet} found */
export function drawCritical(pen, { points, curves, flat, undecided }) {
  const { c, X, Y } = pen;
  const { mark, page, muted } = theme();
  shade(pen, flat, `${muted}22`, 0);
  if (flat.length) {
    const area = (/** @type {number[]} */ [x0, x1, y0 = 0, y1 = 1]) => (x1 - x0) * (y1 - y0);
    const [x0, x1, y0 = pen.box.view[2], y1 = pen.box.view[3]] = flat.reduce((a, b) => (area(b) > area(a) ? b : a));
    Object.assign(c, { font: font(13), textAlign: "center" });
    label(c, t("flat"), X((x0 + x1) / 2), Y((y0 + y1) / 2), muted);
  }
  if (state.show.layers.includes("undecided")) shade(pen, undecided, "#E5484D66", undecided.length < 20 ? 22 : 3);
  for (const { x, y, kind } of curves) {
    polyline(
      c,
      x.length,
      (i) => X(x[i]),
      (i) => Y(y[i]),
    );
    stroke(c, mark, curves.length > 12 ? 1 : 2.2, DASHES[shownKind(kind)]);
  }
  const scale =
    boldness() * Math.max(0.35, Math.min(1, Math.sqrt((pen.box.width * pen.box.height) / points.length) / 52));
  for (const point of points) {
    const { outline, filled } = SHAPES[shownKind(point.kind)];
    const [x, y] = pixelOf(pen, point);
    const shape = new Path2D(outline);
    c.save();
    c.transform(scale, 0, 0, scale, x, y);
    Object.assign(c, {
      strokeStyle: filled ? page : mark,
      fillStyle: filled ? mark : page,
      lineWidth: 2.6,
    }).setLineDash([]);
    c.stroke(shape);
    c.fill(shape);
    c.restore();
  }
}

/** Each arrow points downhill, and is longer where the ground is steeper than elsewhere. @param {Pen} pen @param {number[][]} arrows */
export function drawArrows({ c, X, Y, box }, arrows) {
  const usable = arrows.filter((row) => row.length === 4 && Math.hypot(row[2], row[3]) > 0);
  usable.sort((a, b) => Math.hypot(a[2], a[3]) - Math.hypot(b[2], b[3]));
  const [x0, x1, y0, y1] = box.view;
  usable.forEach(([x, y, gx, gy], rank) => {
    const angle = Math.atan2((gy * box.height) / (y1 - y0), (-gx * box.width) / (x1 - x0));
    const half = (Math.min(box.width, box.height) / 56) * (0.4 + (0.6 * rank) / usable.length);
    const [dx, dy] = [half * Math.cos(angle), half * Math.sin(angle)];
    arrow(c, [X(x) - dx, Y(y) - dy], [X(x) + dx, Y(y) + dy], `${theme().muted}B0`, 0.9);
  });
}

/** The selected run's batch has a surface of its own. @param {Pen} pen @param {Batch} batch */
export function drawBatch(pen, { levels, minimum }) {
  const { c, X, Y } = pen;
  const { view } = state.scene;
  const color = runColor(state.show.focus);
  if (!levels) return;
  if (view.length === 4) isolines(pen, levels, [1.5, 5, 9, 13, 17, 21], view);
  else
    polyline(
      c,
      levels[0].length,
      (i) => X(view[0] + ((view[1] - view[0]) * i) / (levels[0].length - 1)),
      (i) => Y(levels[0][i] ?? NaN),
    );
  stroke(c, `${color}88`, 1.3, view.length === 4 ? [] : [5, 4]);
  if (!minimum?.[1]) return;
  circle(c, X(minimum[0]), Y(minimum[1]), 4, color);
  Object.assign(c, { font: font(11.5), textAlign: "center", textBaseline: "bottom" });
  label(c, t("batch_minimum"), X(minimum[0]), Y(minimum[1]) - 7, color);
}
