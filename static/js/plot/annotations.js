// What the inspector draws on the plot: a point's Taylor approximation, and the arrows of one step.

import { lastStep } from "../core/playback.js";
import { focusedPath, readingAt, runColor } from "../core/runs.js";
import { state, theme } from "../core/store.js";
import { num, t } from "../core/text.js";
import { arrow, circle, font, isolines, label, polyline, segment, stroke } from "./canvas.js";

/** @typedef {import("./canvas.js").Pen} Pen */

export const bendColors = () => ({ up: theme().runs[4], down: theme().runs[5], level: theme().muted });

/** @param {Maybe} value @param {Maybe[]} all the eigenvalues, which set the size of rounding errors */
export function bend(value, all) {
  const rounding = 1e-12 * Math.max(...all.map((other) => Math.abs(other ?? 0)));
  return value === null || Math.abs(value) <= rounding ? "level" : value > 0 ? "up" : "down";
}

/** vᵀHv. @param {Maybe[][]} hessian @param {Point} v */
export const bending = (hessian, v) =>
  v.reduce((sum, a, i) => sum + a * v.reduce((row, b, j) => row + (hessian[i][j] ?? NaN) * b, 0), 0);

/** @param {Probe} probe @param {Point} v */
export const taylor = ({ loss, gradient, hessian }, v) =>
  (loss ?? NaN) + v.reduce((sum, part, i) => sum + part * (gradient[i] ?? NaN), 0) + bending(hessian, v) / 2;

/** A vector of the plane, in pixels. @param {Pen} pen @param {Point} v */
const onScreen = ({ box: { width, height, view } }, [x, y = 0]) => [
  (x * width) / (view[1] - view[0]),
  (-y * height) / (view[3] - view[2]),
];

/** @param {Pen} pen @param {Probe} probe */
export function drawTaylor(pen, probe) {
  const { c, X, Y, box } = pen;
  const { at, along = [0] } = probe.asked;
  const [x, y] = [X(at[0]), Y(at[1] ?? probe.loss ?? 0)];
  const { mark, page, runs } = theme();
  if (at.length === 1) {
    const offset = (/** @type {number} */ i) => 1.5 * along[0] * (i / 20 - 1);
    polyline(
      c,
      41,
      (i) => X(at[0] + offset(i)),
      (i) => Y(taylor(probe, [offset(i)])),
    );
    return stroke(c, runs[1], 2, [5, 4]);
  }
  const radius = Math.min(box.width, box.height) / 5;
  const [rx, ry] = onScreen(pen, [1, -1]).map((pixels) => radius / pixels);
  const grid = Array.from({ length: 41 }, (_, j) =>
    Array.from({ length: 41 }, (__, i) => taylor(probe, [rx * (i / 20 - 1), ry * (j / 20 - 1)])),
  );
  c.save();
  circle(c, x, y, radius, `${page}55`);
  stroke(c, `${mark}44`, 1);
  c.clip();
  isolines(pen, grid, state.ground?.layout.meta.levels ?? [], [at[0] - rx, at[0] + rx, at[1] - ry, at[1] + ry]);
  stroke(c, runs[1], 1.2);
  c.restore();
  const reach = (/** @type {Point} */ v, /** @type {number} */ length) => {
    const [dx, dy] = onScreen(pen, v);
    return [x + (dx * length) / Math.hypot(dx, dy), y + (dy * length) / Math.hypot(dx, dy)];
  };
  segment(c, reach(along, -radius), reach(along, radius));
  stroke(c, mark, 1, [2, 4]);
  Object.assign(c, { font: font(13, 650), textAlign: "center", textBaseline: "middle" });
  label(c, "v", .../** @type {[number, number]} */ (reach(along, radius + 10)), mark);
  probe.eigenvalues.forEach((value, i) => {
    if (value === null) return;
    const way = bend(value, probe.eigenvalues);
    const color = bendColors()[way];
    for (const side of [-1, 1])
      arrow(
        c,
        reach(probe.eigenvectors[i], 12 * side),
        reach(probe.eigenvectors[i], 0.62 * radius * side),
        color,
        2.2,
        way === "up" ? [] : [5, 5],
      );
    const [labelX, labelY] = reach(probe.eigenvectors[i], -0.62 * radius - 18);
    label(c, `λ${"₁₂"[i]} ${{ up: "∪", down: "∩", level: "–" }[way]}`, labelX, labelY, color);
  });
}

/** With one parameter: the tangent, and the move under it. @param {Pen} pen @param {Step} step @param {string} color */
function drawTangent({ c, X, Y, box }, { step, theta: [x], gradient: [slope], move: [move] }, color) {
  const path = focusedPath();
  const loss = (path && readingAt(path, step - 1).value) ?? NaN;
  const reach = (box.view[1] - box.view[0]) / 7;
  segment(c, [X(x - reach), Y(loss - slope * reach)], [X(x + reach), Y(loss + slope * reach)]);
  stroke(c, theme().runs[4], 1.8);
  const room = [X(x) - box.left, box.left + box.width - X(x)];
  const side = Math.min(...room) < 230 ? (room[1] - room[0] > 0 ? 1 : -1) : Math.sign(slope);
  const made = step <= lastStep();
  if (made) arrow(c, [X(x), Y(loss)], [X(x + move), Y(loss)], color, 2.4);
  const { lr } = state.scene.runs[state.show.focus].params;
  const product =
    Math.abs(move + lr * slope) <= 1e-9 * Math.abs(move)
      ? `−${num(lr)} × ${slope < 0 ? `(${num(slope)})` : num(slope)} = `
      : "";
  Object.assign(c, { font: font(12.5, 650), textAlign: side > 0 ? "left" : "right", textBaseline: "bottom" });
  label(c, `${t("slope")} ${num(slope)}`, X(x) + side * 6, Y(loss) + 42, theme().runs[4]);
  if (made) label(c, `${t("move")} ${product}${num(move)}`, X(x) + side * 6, Y(loss) + 25, color);
}

/** The carried-over move and the new part are tip to tail, at one magnification. @param {Pen} pen @param {Step} step */
export function drawStep(pen, step) {
  const { c, X, Y, box } = pen;
  const color = runColor(state.show.focus);
  if (step.theta.length === 1) return drawTangent(pen, step, color);
  if (step.step > lastStep()) return;
  const origin = [X(step.theta[0]), Y(step.theta[1])];
  const length = (/** @type {Point} */ v) => Math.hypot(...onScreen(pen, v));
  const room = Math.min(box.width, box.height) / 4.5;
  const zoom = Number(Math.max(1, room / Math.max(length(step.move), length(step.carried ?? [0]))).toPrecision(1));
  const tip = (/** @type {Point} */ v, factor = zoom) => onScreen(pen, v).map((part, i) => origin[i] + factor * part);
  const downhill = tip(step.gradient, (-0.7 * room) / length(step.gradient));
  const { up, down } = bendColors();
  /** @type {[number[], number[], string, string, number[]?][]} */
  const arrows = [
    [origin, downhill, up, "−g", [4, 4]],
    [origin, tip(step.move), color, zoom > 1 ? `${t("move")} ×${num(zoom)}` : t("move")],
  ];
  if (step.carried && length(step.carried))
    arrows.push([origin, tip(step.carried), down, t("carried")], [tip(step.carried), tip(step.move), up, t("fresh")]);
  Object.assign(c, { font: font(12.5, 650), textAlign: "center", textBaseline: "middle" });
  for (const [from, to, shade, , dash] of arrows) arrow(c, from, to, shade, shade === color ? 3 : 2, dash);
  // Each name goes on the side of its arrow that faces away from the others.
  const middle = [0, 1].map(
    (axis) => arrows.reduce((sum, [, to]) => sum + to[axis], origin[axis]) / (arrows.length + 1),
  );
  arrows.forEach(([from, to, shade, name], i) => {
    const spot = i < 2 ? to : to.map((part, axis) => (part + from[axis]) / 2);
    const along = Math.atan2(to[1] - from[1], to[0] - from[0]);
    const side = Math.sign(Math.cos(along) * (spot[1] - middle[1]) - Math.sin(along) * (spot[0] - middle[0])) || 1;
    const angle = i === 1 ? along : along + (side * Math.PI) / 2;
    const reach = c.measureText(name).width / 2 + 8;
    label(c, name, spot[0] + reach * Math.cos(angle), spot[1] + 14 * Math.sin(angle), shade);
  });
}
