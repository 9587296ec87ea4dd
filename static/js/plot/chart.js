// Small charts on a canvas: axes with round ticks, linear or logarithmic.

import { ink } from "../core/store.js";
import { num } from "../core/text.js";
import { cleared, font, penFor, polyline, segment, stroke } from "./canvas.js";

/** @typedef {{low: number, high: number, log?: boolean}} Scale */
export const MARGIN = { left: 48, right: 18, top: 8, bottom: 20 };

/** @param {Scale} scale @param {number} most */
export function ticks({ low, high, log }, most) {
  const [from, to] = log ? [Math.log10(low), Math.log10(high)] : [low, high];
  if (log && to - from < 1.2) return ticks({ low, high }, most);
  const rough = (to - from) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(log ? 1 : 0, power * ([1, 2, 5].find((digit) => digit * power >= rough) ?? 10));
  const first = Math.ceil(from / gap - 1e-9);
  const values = Array.from(
    { length: Math.min(60, Math.floor(to / gap + 1e-9) - first + 1) || 0 },
    (_, i) => (first + i) * gap,
  );
  return log ? values.map((value) => 10 ** value) : values;
}

/** As many as its ticks need. @param {Scale} scale */
export const digitsOf = ({ low, high }) =>
  Math.min(15, 3 + Math.max(0, Math.floor(Math.log10(Math.abs(high) / (high - low)))));

/** A scale around some values. With `log`, it is logarithmic if they are positive and far apart. @param {(Maybe | undefined)[]} values @returns {Scale} */
export function scaleOf(values, { log = false, margin = 0.06 } = {}) {
  let [low, high, least] = [Infinity, -Infinity, Infinity];
  for (const value of values) {
    if (value == null || !Number.isFinite(value)) continue;
    [low, high, least] = [Math.min(low, value), Math.max(high, value), value > 0 ? Math.min(least, value) : least];
  }
  if (low > high) return { low: 0, high: 1 };
  if (log && low >= 0 && high > 100 * least) return { low: Math.max(least, high * 1e-14) / 1.5, high: high * 1.5, log };
  const room = high - low > 1e-13 * Math.abs(high) ? (high - low) * margin : Math.abs(high) / 2 || 1;
  return { low: low - room, high: high + room };
}

/** @param {Scale} scale */
const warp = ({ log }) => (log ? (/** @type {number} */ value) => Math.log10(Math.max(value, 1e-320)) : Number);

/** The box of a chart. On a logarithmic axis, its view is in powers of ten. @param {Element} canvas @param {Scale} x @param {Scale} y @returns {Geometry} */
export function chartBox(canvas, x, y) {
  const { left, right, top, bottom } = MARGIN;
  const view = [x, y].flatMap((scale) => [scale.low, scale.high].map((edge) => warp(scale)(edge)));
  return { left, top, width: canvas.clientWidth - left - right, height: canvas.clientHeight - top - bottom, view };
}

/** Draw the axes, and return a pen for the inside. @param {HTMLCanvasElement} canvas @param {Scale} x @param {Scale} y */
export function chart(canvas, x, y) {
  const c = cleared(canvas);
  const box = chartBox(canvas, x, y);
  c.save();
  const flat = penFor(c, box, 99);
  const X = (/** @type {number} */ value) => flat.X(warp(x)(value));
  const Y = (/** @type {number} */ value) => flat.Y(warp(y)(value));
  Object.assign(c, { font: font(10.5), fillStyle: ink("muted"), textAlign: "right", textBaseline: "middle" });
  for (const value of ticks(y, Math.max(3.5, box.height / 26))) {
    segment(c, [box.left, Y(value)], [box.left + box.width, Y(value)]);
    stroke(c, `${ink("muted")}26`, 1);
    c.fillText(num(value, digitsOf(y)), box.left - 5, Y(value), box.left - 6);
  }
  c.textAlign = "center";
  for (const value of ticks(x, Math.max(2, box.width / 56)))
    c.fillText(num(value, digitsOf(x)), X(value), box.top + box.height + 11);
  c.restore();
  penFor(c, box, 3);

  /** @param {ArrayLike<Maybe> | null} xs @param {Maybe[]} ys @param {string} color @param {number[]} [dash] */
  function line(xs, ys, color, width = 1.6, dash) {
    polyline(
      c,
      ys.length,
      (i) => X(xs ? (xs[i] ?? NaN) : i),
      (i) => Y(ys[i] ?? NaN),
    );
    stroke(c, color, width, dash);
  }

  return { c, X, Y, box, line, flat };
}
