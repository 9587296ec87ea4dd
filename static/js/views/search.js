// What a rule drew in one step: its words, and the loss along its line search.

import { edit } from "../core/editing.js";
import { runColor } from "../core/runs.js";
import { ink, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { sideOf, tidyView } from "../core/view.js";
import { circle, DASHES, stroke } from "../plot/canvas.js";
import { chart, scaleOf } from "../plot/chart.js";
import { button, canvas, swatch } from "./controls.js";
import { h } from "./dom.js";

/** The chart reaches this many times as far above the first loss as the line falls below it. */
const HEADROOM = 1.5;
/** A view is this many times as wide as the step that it is zoomed to. */
const AROUND = 2.2;
const FLAT_ENOUGH = "run2";

/** @param {Api.Search} search */
function searchChart({ a, loss, trials, trial_losses, taken, armijo, flat_enough }) {
  const color = runColor(state.show.focus);
  const known = /** @type {number[]} */ (loss.filter((value) => value !== null));
  const [first, lowest, end] = [known[0], Math.min(...known), a.at(-1) ?? 1];
  const highest =
    lowest < first ? Math.min(Math.max(...known), first + HEADROOM * (first - lowest)) : Math.max(...known);
  const beyond = trials.filter((each, i) => (each ?? 0) > end || !((trial_losses[i] ?? Infinity) <= highest)).length;
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const { c, X, Y, line } = chart(element, { low: 0, high: end }, scaleOf([lowest, highest], { margin: 0.1 }));
    if (flat_enough) line(a, flat_enough, `${ink(FLAT_ENOUGH)}70`, 8);
    if (armijo) line(a, armijo, ink("taylor"), 1.4, DASHES.dash);
    line(a, loss, ink("mark"), 1.8);
    for (const [i, each] of trials.entries()) circle(c, X(each ?? NaN), Y(trial_losses[i] ?? NaN), 3, ink("down"));
    const chosen = trials.findLastIndex((each) => Math.abs((each ?? NaN) - (taken ?? NaN)) <= 1e-9 * (taken ?? 0));
    circle(c, X(taken ?? NaN), Y(trial_losses[chosen] ?? NaN), 7);
    stroke(c, ink(color), 2);
  };
  return [
    h("h3", null, t("along_the_line")),
    canvas(t("along_the_line"), paint, { id: "search-chart" }),
    h(
      "p.note",
      null,
      t("step_taken", { a: num(taken), count: count(trials.length) }),
      " ",
      beyond > 0 && t("trials_beyond", { count: beyond }),
    ),
    armijo && h("p.note", null, swatch("taylor"), " ", t("armijo_line")),
    flat_enough && h("p.note", null, swatch(FLAT_ENOUGH), " ", t("wolfe_part")),
  ];
}

/** The view keeps its shape. @param {number[]} extent */
function zoomTo(extent) {
  const { view, axes } = state.scene;
  const share = AROUND * Math.max(...axes.map((_, i) => sideOf(extent, i) / sideOf(view, i)));
  const middle = (/** @type {number} */ i) => extent[2 * i] + sideOf(extent, i) / 2;
  const zoomed = tidyView(axes.flatMap((_, i) => [-0.5, 0.5].map((way) => middle(i) + way * share * sideOf(view, i))));
  if (zoomed) edit(() => ({ view: zoomed }), "view");
}

/** @param {Api.ShownStep} shown */
export function geometrySection({ step, extent, drawing }) {
  if (!step?.geometry) return null;
  const { said, search } = step.geometry;
  const named = drawing.layers.filter(({ legend }) => legend);
  return [
    h(
      "div.row",
      null,
      h("b.grow", { id: "said" }, said.join(", ")),
      extent && button(t("zoom_to_step"), () => zoomTo(extent.map(Number))),
    ),
    h(
      "p.note.key",
      null,
      named.map(({ color, legend }) => h("span", null, swatch(color), legend)),
    ),
    search && searchChart(search),
  ];
}
