// The Hessian at a place, and what follows from it.

import { ink, state } from "../core/store.js";
import { num, t, tuple } from "../core/text.js";
import { symbol } from "./controls.js";
import { h } from "./dom.js";

/** @typedef {Pick<Api.Probe, "hessian" | "eigenvalues" | "eigenvectors">} Curvature */
/** @typedef {Pick<Api.Here, "kind" | "test"> & {curve?: boolean}} Critical */

const LARGEST_MATRIX = 3;

/** A value, or 0 if it is only rounding error beside the others. @param {Maybe} value @param {Maybe[]} all */
export const denoised = (value, all) =>
  value && Math.abs(value) <= 1e-14 * Math.max(...all.map((other) => Math.abs(other ?? 0))) ? 0 : value;

/** The name of a curvature's colour. @param {Maybe} value @param {Maybe[]} all the eigenvalues */
export function bend(value, all) {
  const clear = denoised(value, all);
  return !clear ? "level" : clear > 0 ? "up" : "down";
}

/** From the eigenvalues to the class or the shape, where the server gives one. @param {Curvature} curvature @param {Critical | null} [critical] */
function reasoning({ eigenvalues }, critical) {
  const missing = eigenvalues.includes(null);
  if (!critical) return missing ? t("no_hessian") : state.probe?.shape && t(`shape_${state.probe.shape}`);
  if (state.points?.classed === false) return null;
  if (critical.curve) return t(missing ? "on_crease" : "on_curve", { curve: t(`curve.${critical.kind}`) });
  const dimension = ["_1d", ""][eigenvalues.length - 1] ?? "_many";
  if (critical.test === "hessian") return t(`why_${critical.kind}${dimension}`);
  return `${t(critical.test === "kink" ? "why_kink" : missing ? "no_hessian" : "why_zero")} ${t(`around_${critical.kind}`)}`;
}

/** @param {Maybe[][]} hessian */
function matrix(hessian) {
  const axes = [...state.scene.axes, ...state.scene.train];
  return h(
    "div.matrix",
    { style: `--size: ${axes.length}`, role: "group", "aria-label": t("hessian") },
    h("span"),
    axes.map((name) => h("span.axis", null, symbol(name))),
    axes.map((name, i) => h("span.axis.side", { style: `grid-row: ${i + 2}` }, symbol(name))),
    h(
      "div.entries",
      null,
      hessian.flat().map((entry) => h("span", null, num(entry, 5))),
    ),
  );
}

/** The second derivative test, as calculus books write it. @param {Maybe[][]} hessian @param {boolean} singular */
function textbookTest(hessian, singular) {
  const [xx, xy, , yy] = hessian.flat().map((entry) => entry ?? NaN);
  const [x, y] = [...state.scene.axes, ...state.scene.train];
  const f = (/** @type {string[]} */ ...by) => [h("i", null, "f"), h("sub", null, by.map(symbol))];
  const determinant = singular ? 0 : denoised(xx * yy - xy ** 2, [xx * yy]);
  return h(
    "p.second-test",
    { id: "second-test" },
    h("span", null, f(x, x), ` = ${num(xx, 5)}`),
    h("span", null, f(y, y), ` = ${num(yy, 5)}`),
    h("span", null, f(x, y), ` = ${num(xy, 5)}`),
    h("span", null, h("i", null, "D"), " = ", f(x, x), f(y, y), " − ", f(x, y), `² = ${num(determinant, 5)}`),
  );
}

/** @param {Curvature} curvature @param {Critical | null} [critical] */
export function hessianFacts(curvature, critical) {
  const words = reasoning(curvature, critical);
  const why = words && h("p.why", null, words);
  if (curvature.eigenvalues.includes(null)) return why;
  const planar = curvature.eigenvalues.length > 1;
  const fits = curvature.eigenvalues.length <= LARGEST_MATRIX;
  const hessian = curvature.hessian.map((row) => row.map((entry) => denoised(entry, curvature.eigenvalues)));
  const eigenvalues = curvature.eigenvalues.map((value, _, all) => denoised(value, all));
  const sizes = eigenvalues.map((value) => Math.abs(value ?? 0));
  const singular = Boolean(critical?.curve) || !Math.min(...sizes);
  const eigenpair = (/** @type {Maybe} */ value, /** @type {number} */ i) =>
    h(
      "div",
      { style: `color: ${ink(bend(value, eigenvalues))}` },
      `λ${String(i + 1).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)])} = ${num(value, 5)}`,
      planar && fits && h("small", null, tuple(curvature.eigenvectors[i].map((part) => num(denoised(part, [1]))))),
    );
  return [
    h(
      "div.hessian",
      null,
      fits && [h("span", null, h("i", null, "H"), " ="), matrix(hessian)],
      h("div.eigenvalues", null, eigenvalues.map(eigenpair)),
    ),
    planar && [
      eigenvalues.length === 2 && textbookTest(hessian, singular),
      h(
        "p.note",
        null,
        t("condition_number", { value: singular ? "∞" : num(Math.max(...sizes) / Math.min(...sizes)) }),
      ),
    ],
    why,
  ];
}
