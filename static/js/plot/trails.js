// The runs up to the playhead: a line with a dot for each step, a ring at its head, and a label in place.

import { entryAt, finalStep, lossAt } from "../core/runs.js";
import { ink, state } from "../core/store.js";
import { num, t } from "../core/text.js";
import { boldness, circle, font, label, polyline, stroke } from "./canvas.js";

/** @typedef {import("./canvas.js").Pen} Pen */
/** @typedef {import("../core/runs.js").Trail} Trail */

const SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
  [1, 0.45],
  [-1, 0.45],
];
/** The side that each label last took. It stays there while it can, or labels would dance. @type {Map<number, number>} */
const lastSides = new Map();

/** With one parameter, a point's height is its loss. @param {Pen} pen @param {Api.Samples} path */
function pixels({ X, Y }, path) {
  const height = (/** @type {number} */ i) => path.y?.[i] ?? lossAt(path, path.steps?.[i] ?? i).value ?? NaN;
  return { x: (/** @type {number} */ i) => X(path.x[i]), y: (/** @type {number} */ i) => Y(height(i)) };
}

/** @param {Pen} pen @param {Api.Samples} path @param {string} color @param {number} playhead @returns {number[]} the head's pixel */
function drawPath(pen, path, color, playhead) {
  const { c } = pen;
  const { x, y } = pixels(pen, path);
  const last = entryAt(path.steps, path.x.length, playhead);
  const onward = !path.steps && last + 1 < path.x.length && !Number.isNaN(y(last + 1)) ? playhead - last : 0;
  const head = [x, y].map((axis) => (onward ? axis(last) + onward * (axis(last + 1) - axis(last)) : axis(last)));
  const long = last > 400;
  c.lineJoin = long ? "bevel" : "round";
  polyline(
    c,
    last + 2,
    (i) => (i > last ? head[0] : x(i)),
    (i) => (i > last ? head[1] : y(i)),
  );
  if (!long) stroke(c, `${ink("page")}99`, 4.2 * boldness());
  stroke(c, color, (long ? 1.5 : 2) * boldness());
  c.beginPath();
  const taken = new Set();
  for (let i = 1; i <= Math.min(last, 600); i++) {
    const spot = Math.round(x(i) / 3) + 8192 * Math.round(y(i) / 3);
    if (taken.has(spot) || !(Math.abs(x(i)) + Math.abs(y(i)) < 1e4)) continue;
    taken.add(spot);
    c.moveTo(x(i), y(i));
    c.arc(x(i), y(i), 2.3 * boldness(), 0, 7);
  }
  Object.assign(c, { fillStyle: color, lineJoin: "round" }).fill();
  circle(c, head[0], head[1], 9 * boldness());
  stroke(c, color, 2.2 * boldness());
  return head;
}

/** @param {number[]} a @param {number[]} b boxes as left, top, right, bottom */
const overlap = (a, b) =>
  Math.max(0, Math.min(a[2], b[2]) - Math.max(a[0], b[0])) * Math.max(0, Math.min(a[3], b[3]) - Math.max(a[1], b[1]));

/** @param {Pen} pen @param {Trail[]} trails @param {number} playhead */
export function drawTrails(pen, trails, playhead) {
  const heads = trails.map(({ samples, color, opacity }) => {
    pen.c.globalAlpha = opacity;
    return drawPath(pen, samples, ink(color), playhead);
  });
  if (playhead > 0 && trails.some(({ labelled }) => labelled)) labelHeads(pen, trails, heads, playhead);
}

/** Each label takes the side of its head where it covers least. @param {Pen} pen @param {Trail[]} runs @param {number[][]} heads @param {number} playhead */
function labelHeads(pen, runs, heads, playhead) {
  const { c, X, Y, box } = pen;
  const size = (box.width < 420 ? 10.5 : 12.5) * Math.sqrt(boldness());
  const inner = [box.left, box.top, box.left + box.width, box.top + box.height];
  const around = (/** @type {number[]} */ [x, y], radius = 0) => [x - radius, y - radius, x + radius, y + radius];
  const lineSpots = runs.flatMap(({ samples: path }) => {
    const { x, y } = pixels(pen, path);
    const last = entryAt(path.steps, path.x.length, playhead);
    return Array.from({ length: 40 }, (_, k) => Math.round(last * (k / 39) ** 2)).map((i) => around([x(i), y(i)], 3));
  });
  const marks = (state.points?.found.points ?? []).slice(0, 40).map(({ x, y, loss }) => [X(x), Y(y ?? loss ?? 0)]);
  const start = [pixels(pen, runs[0].samples).x(0), pixels(pen, runs[0].samples).y(0) - 12];
  const taken = [
    around(start, 18),
    ...heads.map((head) => around(head, 11)),
    ...(marks.length < 40 ? marks : []).map((mark) => around(mark, 7)),
  ];
  Object.assign(c, { font: font(size, 650), textAlign: "left", textBaseline: "top" });
  for (const [k, { index, samples: path, color, legend, verdict }] of runs.entries()) {
    const title = legend ?? "";
    const { value, exact } = lossAt(path, playhead);
    const lost = playhead >= finalStep(path) && (verdict?.name === "diverged" || verdict?.name === "undefined");
    const reading = lost ? t(`verdict_${verdict.name}`) : `${t("loss_is")} ${exact ? "" : "≈ "}${num(value, 3)}`;
    const lines = [title.length > 28 ? `${title.slice(0, 27)}…` : title, ...(runs.length > 6 ? [] : [reading])];
    const [width, height] = [Math.max(...lines.map((line) => c.measureText(line).width)), 1.2 * size * lines.length];
    const [x, y] = heads[k].map((part, axis) => Math.max(inner[axis], Math.min(part || 0, inner[axis + 2])));
    const crowded = heads.some((head, other) => other !== k && Math.hypot(head[0] - x, head[1] - y) < 40);
    const places = [...SIDES, ...(crowded ? SIDES : [])].map(([dx, dy], side) => {
      const gap = side < SIDES.length ? 14 : 18 + height;
      const [left, top] = [x + dx * (width / 2 + gap) - width / 2, y + dy * (height / 2 + gap) - height / 2];
      const place = [left, top, left + width, top + height];
      const clash =
        3 * (width * height - overlap(place, inner)) +
        taken.reduce((sum, other) => sum + 3 * (overlap(place, other) || 0), 0);
      const crossing = lineSpots.reduce((sum, other) => sum + (overlap(place, other) || 0), 0);
      return {
        side,
        place,
        cost:
          clash +
          crossing +
          (side === lastSides.get(index) && state.playing ? -120 : 4 * side + (side < SIDES.length ? 0 : 200)),
      };
    });
    const best = places.reduce((a, b) => (b.cost < a.cost ? b : a));
    lastSides.set(index, best.side);
    taken.push(best.place);
    lines.forEach((line, i) => {
      label(c, line, best.place[0], best.place[1] + 1.2 * size * i, ink(color));
    });
  }
}
