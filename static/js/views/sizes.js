// Batch sizes compared: measured times beside a model of parallel hardware, noise, and final losses.

import { hasRule } from "../core/runs.js";
import { ink, state } from "../core/store.js";
import { count, num, percent, t } from "../core/text.js";
import { circle } from "../plot/canvas.js";
import { chart, scaleOf } from "../plot/chart.js";
import { canvas, status, swatch, table } from "./controls.js";
import { h } from "./dom.js";
import { runChooser } from "./step.js";

/** A run that diverged leaves no mean. @param {Maybe[]} values */
const mean = (values) => values.reduce((/** @type {number} */ sum, value) => sum + (value ?? NaN), 0) / values.length;

/** @param {Maybe[]} values */
const spread = (values) =>
  values.includes(null)
    ? t("verdict_diverged")
    : `${num(mean(values))} ± ${num(Math.sqrt(mean(values.map((value) => ((value ?? 0) - mean(values)) ** 2))), 1)}`;

/** @param {Maybe} seconds */
const duration = (seconds) =>
  seconds === null
    ? "—"
    : seconds < 1e-6
      ? `${num(seconds * 1e9, 2)} ns`
      : seconds < 1e-3
        ? `${num(seconds * 1e6, 2)} µs`
        : `${num(seconds * 1e3, 2)} ms`;

/** @param {string} title @param {number[]} sizes @param {[string, Maybe[]][]} series the second is dashed */
function figure(title, sizes, series) {
  const colors = ["run4", "run1"];
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const { c, X, Y, line } = chart(
      element,
      { low: 0.8, high: 1.25 * Math.max(...sizes), log: true },
      scaleOf(
        series.flatMap(([, values]) => values),
        { log: true },
      ),
    );
    series.forEach(([, values], k) => {
      line(sizes, values, ink(colors[k]), 2, k ? [5, 4] : []);
      values.forEach((value, i) => {
        circle(c, X(sizes[i]), Y(value ?? NaN), 3, ink(colors[k]));
      });
    });
  };
  return h(
    "figure",
    null,
    h("h3", null, title),
    canvas(title, paint),
    h(
      "p.note.keys",
      null,
      series.map(([name], k) => [swatch(colors[k]), name]),
    ),
  );
}

export function sizesDialog() {
  const found = state.comparison;
  if (!hasRule(state.show.focus)) return [runChooser(), h("p.note", null, t("recorded_has_no_rule"))];
  if (!found) return [status("comparison"), !state.failures.comparison && h("p.note", null, t("measuring"))];
  const { sizes, epochs, train_rows, held_out_rows, parallel_rows } = found;
  const accuracy = (/** @type {Api.BatchSize} */ size) =>
    [size.train_accuracy, size.held_out_accuracy].flatMap((values) => (values ? [percent(mean(values))] : []));
  const header = [
    "batch_size",
    "updates_each_epoch",
    "time_per_update",
    "time_per_epoch",
    "gradient_noise",
    "train_loss",
    "held_out_loss",
    ...(sizes[0].train_accuracy ? ["train_accuracy", "held_out_accuracy"] : []),
    ...(sizes[0].sharpness ? ["sharpness"] : []),
  ];
  const cells = (/** @type {Api.BatchSize} */ size) => [
    count(size.size),
    count(size.updates_per_epoch),
    duration(size.seconds_per_update),
    duration(size.seconds_per_epoch),
    num(size.noise, 2),
    spread(size.train_loss),
    spread(size.held_out_loss),
    ...accuracy(size),
    ...(size.sharpness ? [spread(size.sharpness)] : []),
  ];
  const batches = sizes.map(({ size }) => size);
  return [
    h(
      "div.row",
      null,
      runChooser(),
      h(
        "span.note",
        null,
        t(state.scene.network ? "sizes_method_network" : "sizes_method", {
          epochs,
          train: count(train_rows),
          held: count(held_out_rows),
          seeds: sizes[0].train_loss.length,
        }),
      ),
    ),
    table(
      header.map((key) => t(key)),
      sizes.map(cells),
    ),
    h(
      "div.pair",
      null,
      figure(t("seconds_by_size"), batches, [
        [t("measured"), sizes.map((size) => size.seconds_per_epoch)],
        [t("modelled", { rows: count(parallel_rows) }), sizes.map((size) => size.modelled_seconds_per_epoch)],
      ]),
      figure(t("loss_by_size"), batches, [
        [t("train_loss"), sizes.map((size) => mean(size.train_loss))],
        [t("held_out_loss"), sizes.map((size) => mean(size.held_out_loss))],
      ]),
    ),
    !state.scene.network && h("p", null, t("sizes_caveat")),
  ];
}
