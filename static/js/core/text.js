// Words from the language's catalog, and numbers as people read and type them.

import { sceneView } from "./slices.js";
import { state } from "./store.js";
import { sideOf } from "./view.js";

/** @param {string} key @param {Record<string, string | number>} [values] */
export function t(key, values = {}) {
  const { text } = state.words;
  return (text[`page.${key}`] ?? text[key]).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/** @param {Maybe | undefined} value */
export function num(value, digits = 4) {
  if (value == null || !Number.isFinite(value)) return "—";
  const rounded = Number(value.toPrecision(digits));
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 10 ** Math.max(6, digits));
  return (plain ? String(rounded) : rounded.toExponential().replace("e+", "e")).replaceAll("-", "−");
}

/** The loss of errors that are only rounding. With dates as x the levels reach 1e16, so they are no guide. */
function roundingOfTargets() {
  const error = 1e-13 * Math.max(0, ...(state.summary?.y.map(Math.abs) ?? []));
  return state.scene.loss === "mae" ? error : error ** 2;
}

/** A critical point's loss. Next to the surface's levels, some are only rounding error. @param {Maybe} loss */
export function lossText(loss) {
  if (state.scene.data) return loss && loss < roundingOfTargets() ? "0" : num(loss, 5);
  const levels = state.ground?.levels.map((level) => level ?? NaN) ?? [0];
  return loss && Math.abs(loss) < 1e-14 * (levels[Math.floor(levels.length / 2)] - levels[0]) ? "0" : num(loss, 5);
}

/** @param {Maybe} value */
export const count = (value) => value?.toLocaleString("en") ?? "—";

/** @param {number} share */
export const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${num(100 * share, 3)}%`);

/** A coordinate, with the digits that the view can tell apart. @param {number} value @param {number} axis */
export function coordinate(value, axis, fewest = 3) {
  const side = axis < state.scene.axes.length ? sideOf(sceneView(), axis) : Math.abs(value) || 1; // or a trained constant
  // In a fit's narrow valley, a place that looks the same can be a very different curve.
  const digits = Math.max(Math.ceil(Math.log10(Math.abs(value) / side) + 3), state.best?.digits ?? 0);
  const isFitted = value === state.best?.fit.parameters[state.scene.axes[axis]];
  return Math.abs(value) < 1e-12 * side && !isFitted ? "0" : num(value, Math.min(15, Math.max(digits, fewest)));
}

/** @param {Point} point */
export const place = (point, fewest = 3) => tuple(point.map((value, axis) => coordinate(value, axis, fewest)));

/** @param {string[]} parts */
export const tuple = (parts) => (parts.length > 1 ? `(${parts.join(", ")})` : parts[0]);

/** As -2*sqrt(3) is written by hand. @param {string} formula */
export const exactText = (formula) =>
  formula
    .replace(/\*?sqrt\((\d+)\)/g, "√$1")
    .replace(/(?<=.)[-+]/g, " $& ")
    .replaceAll("-", "−");

/** Exact where that is known, and else with the digits for a check by hand. @param {Api.CriticalPoint} point */
export function criticalPlace({ x, y, exact }, digits = 5) {
  if (!exact) return place(y === null ? [x] : [x, y], digits);
  return tuple((exact.y === null ? [exact.x] : [exact.x, exact.y]).map(exactText));
}

/** Reads 1e-3, −2, ０．５, 0,5, 10,000 and 1/3. Anything else is NaN. @param {string} text */
export function parseNumber(text) {
  const plain = text.normalize("NFKC").replaceAll("−", "-").replaceAll("。", ".").trim();
  const grouped = /^-?[1-9]\d{0,2}([, _]\d{3})+(\.\d*)?$/.test(plain);
  const parts = (grouped ? plain.replace(/[, _]/g, "") : plain.replace(",", ".")).split("/");
  const [top, bottom = 1] = parts.map((part) => (part.trim() ? Number(part) : NaN));
  return parts.length > 2 ? NaN : top / bottom;
}
