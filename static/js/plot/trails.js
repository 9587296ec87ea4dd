// The runs up to the playhead: a line with a dot for each step, and a ring at its head or a pointer at the edge.

import { entryAt, lossAt } from "../core/runs.js";
import { ink } from "../core/store.js";
import { boldness, circle, DASHES, polyline, stroke } from "./canvas.js";

/** @typedef {import("./canvas.js").Pen} Pen */
/** Where a hill hides steps, `samples` has NaN for them and `whole` has them all. @typedef {import("../core/runs.js").Trail & {whole?: Api.Samples}} Trail */

export const HEAD_RADIUS = 9;
const MOST_DOTS = 600;
/** A path with more steps is drawn thinner and plainer, to keep the frame rate. */
const LONG_PATH = 400;

/** With one parameter, a point's height is its loss. @param {Pen} pen @param {Api.Samples} path */
export function pixelsOf({ X, Y }, path) {
  const height = (/** @type {number} */ i) => path.y?.[i] ?? lossAt(path, path.steps?.[i] ?? i).value ?? NaN;
  return { x: (/** @type {number} */ i) => X(path.x[i]), y: (/** @type {number} */ i) => Y(height(i)) };
}

/**
 * Where a run is at the playhead. Its mark stands `at` that `tip`; or, if that is beyond the box or lost, at the edge or
 * the last place that is known, and points the `way` that the run went.
 * @param {Pen} pen @param {Api.Samples} path @param {number} playhead
 * @returns {{last: number, known: number, tip: number[], at: number[], way?: number[]}} `last` is the last entry that it
 * has reached, and `known` the last of those that has a place
 */
export function headOf(pen, path, playhead) {
  const { x, y } = pixelsOf(pen, path);
  const last = entryAt(path.steps, path.x.length, playhead);
  const [before, after] = [last, last + 1].map((i) => (path.steps ? path.steps[i] : i));
  const glides = after - before <= 1 && last + 1 < path.x.length && !Number.isNaN(y(last + 1));
  const onward = glides ? (playhead - before) / (after - before) : 0;
  const tip = [x, y].map((axis) => (onward ? axis(last) + onward * (axis(last + 1) - axis(last)) : axis(last)));
  const { left, top, width, height } = pen.box;
  const [middle, half] = [
    [left + width / 2, top + height / 2],
    [width / 2, height / 2],
  ];
  const inside = (/** @type {number[]} */ pixel) => pixel.every((part, i) => Math.abs(part - middle[i]) <= half[i] + 1);
  if (inside(tip)) return { last, known: last, tip, at: tip };
  let known = last;
  while (known > 0 && !Number.isFinite(x(known) + y(known))) known--;
  const goal = Number.isFinite(tip[0] + tip[1]) ? tip : [x(known), y(known)];
  let seen = inside(goal) ? known - 1 : known;
  while (seen >= 0 && !inside([x(seen), y(seen)])) seen--;
  const from = seen < 0 ? middle : [x(seen), y(seen)];
  const way = goal.map((part, i) => (part - from[i]) / Math.hypot(goal[0] - from[0], goal[1] - from[1]));
  if (inside(goal)) return { last, known, tip, at: goal, way };
  const room = half.map((size) => size - (HEAD_RADIUS + 2) * boldness());
  const reach = Math.min(...way.map((part, i) => (room[i] - Math.sign(part) * (from[i] - middle[i])) / Math.abs(part)));
  const at = from.map((part, i) => Math.max(middle[i] - room[i], Math.min(part + reach * way[i], middle[i] + room[i])));
  return { last, known, tip, at, way };
}

/** @param {Pen} pen @param {number[]} at @param {number[]} way @param {string} color */
function drawPointer({ c }, [x, y], [across, down], color) {
  const size = (boldness() * HEAD_RADIUS) / 9;
  const shape = new Path2D("M9 0L-7 7.5L-3.5 0L-7-7.5Z");
  c.save();
  c.transform(size * across, size * down, -size * down, size * across, x, y);
  Object.assign(c, { strokeStyle: ink("page"), fillStyle: color, lineWidth: 3 }).setLineDash([]);
  c.stroke(shape);
  c.fill(shape);
  c.restore();
}

/** @param {Pen} pen @param {Trail} trail @param {number} playhead */
function drawTrail(pen, { samples, color: name, dash, whole = samples }, playhead) {
  const [{ c }, color] = [pen, ink(name)];
  const { x, y } = pixelsOf(pen, samples);
  const { last, known, tip, at, way } = headOf(pen, whole, playhead);
  const long = last > LONG_PATH;
  c.lineJoin = long ? "bevel" : "round";
  polyline(
    c,
    last + 2,
    (i) => (i > last ? tip[0] : x(i)),
    (i) => (i > last ? tip[1] : y(i)),
  );
  if (!long) stroke(c, `${ink("page")}B0`, 4.4 * boldness());
  stroke(c, color, (long ? 1.5 : 2) * boldness(), DASHES[dash]);
  c.beginPath();
  const taken = new Set();
  for (let i = 1; i <= Math.min(last, dash === "solid" ? MOST_DOTS : 0); i++) {
    const spot = Math.round(x(i) / 3) + 8192 * Math.round(y(i) / 3);
    const isStep = Number.isInteger(samples.steps?.[i] ?? i);
    if (!isStep || taken.has(spot) || !(Math.abs(x(i)) + Math.abs(y(i)) < 1e4)) continue;
    taken.add(spot);
    c.moveTo(x(i), y(i));
    c.arc(x(i), y(i), 2.3 * boldness(), 0, 7);
  }
  Object.assign(c, { fillStyle: color, lineJoin: "round" }).fill();
  if (Number.isNaN(x(known))) return;
  if (way) return drawPointer(pen, at, way, color);
  circle(c, at[0], at[1], HEAD_RADIUS * boldness());
  stroke(c, color, 2.2 * boldness());
}

/** @param {Pen} pen @param {Trail[]} trails @param {number} playhead */
export function drawTrails(pen, trails, playhead) {
  for (const trail of trails) {
    pen.c.globalAlpha = trail.opacity;
    drawTrail(pen, trail, playhead);
  }
  pen.c.globalAlpha = 1;
}
