// One update of the selected run, with its numbers; and its variables over all steps.

import { isCharted } from "../core/picture.js";
import { seek, timelineEnd } from "../core/playback.js";
import { finalStep, hasRule, runColor, trailOf } from "../core/runs.js";
import { ink, set, show, state } from "../core/store.js";
import { count, num, t, tuple } from "../core/text.js";
import { segment, stroke } from "../plot/canvas.js";
import { chart, scaleOf } from "../plot/chart.js";
import { drawLayers } from "../plot/layers.js";
import { button, canvas, math, row, segments, select, status, swatch, symbol, table } from "./controls.js";
import { h } from "./dom.js";
import { geometrySection } from "./search.js";
import { stepChart } from "./timeline.js";

const ROW_HEIGHT = 24;
const TALLEST = 8e6; // pixels; browsers can't scroll further
const axis = () => Math.min(state.axis, state.scene.axes.length - 1);

/** @param {string} name */
const variable = (name) => (name.startsWith("@") ? t(name.slice(1)) : symbol(name));

export const runChooser = () =>
  select(
    t("run"),
    state.show.focus,
    state.info.runs.map(({ title }, i) => [i, title]),
    (focus) => show({ focus: Number(focus) }),
  );

const axisChooser = () =>
  state.scene.axes.length > 1 &&
  segments(
    axis(),
    state.scene.axes.map((name, i) => [i, symbol(name)]),
    (next) => set({ axis: next }),
  );

/** @param {Api.Step} step */
function unrolled({ step, weights, terms, rest, move }) {
  if (!weights || !terms || !rest) return null;
  const [own, shown] = [weights[axis()].map((weight) => weight ?? NaN), Math.min(3, step)];
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const recent = own.slice(0, 40);
    const { c, X, Y, box } = chart(
      element,
      { low: step - recent.length + 0.4, high: Math.max(step, 8) + 0.6 },
      scaleOf([0, ...recent.map(Math.abs)]),
    );
    c.lineCap = "butt";
    recent.forEach((weight, ago) => {
      segment(c, [X(step - ago), Y(0)], [X(step - ago), Y(Math.abs(weight))]);
      stroke(c, ink(runColor(state.show.focus)), (0.6 * box.width) / Math.max(recent.length, 8));
    });
  };
  const sum = own
    .slice(0, shown)
    .map(
      (weight, ago) =>
        `<mo form="infix">${weight < 0 ? "−" : "+"}</mo><mn>${num(Math.abs(weight), 3)}</mn><msub><mi>g</mi><mn>${step - ago}</mn></msub>`,
    );
  const other = Math.abs(rest[axis()] ?? 0) > 1e-6 * Math.abs(move[axis()] ?? 0) + 1e-14;
  return [
    h("h3", null, t("unrolled")),
    math(
      [`<mn>${num(move[axis()])}</mn><mo>=</mo>`, ...sum, step > shown ? "<mo>+</mo><mo>⋯</mo>" : ""]
        .map((part) => `<math>${part}</math>`)
        .join(""),
    ),
    canvas(t("weights"), paint, { class: "low" }),
    h("p.note", null, t("weights"), " ", other && t("unrolled_rest", { rest: num(rest[axis()]) })),
  ];
}

/** @param {Api.Batch} batch */
function batchRows({ rows, x, y, prediction, gradients, unlisted, gradient, size, epoch }) {
  const parts = (/** @type {Maybe[]} */ values) => values.map((value) => num(value));
  const listed = rows.map((index, i) => [
    index + 1,
    ...[x[i], y[i], prediction[i], (prediction[i] ?? NaN) - y[i]].map((value) => num(value, 3)),
    ...parts(gradients.map((column) => column[i])),
  ]);
  const blank = ["", "", "", ""];
  const others =
    size > rows.length ? [[t("other_rows", { count: count(size - rows.length) }), ...blank, ...parts(unlisted)]] : [];
  const header = ["#", "x", "y", "ŷ", t("error"), ...state.scene.axes.map((name) => ["∂/∂", symbol(name)])];
  return [
    h("h3", null, t("batch_rows", { count: count(size), epoch })),
    table(header, [...listed, ...others, [t("sum"), ...blank, ...parts(gradient)]], (i) => ({
      class: i === listed.length + others.length && "total",
    })),
  ];
}

export function stepTab() {
  const [batch, step] = [state.batch?.batch, state.step?.step];
  const { axes, runs } = state.scene;
  if (!runs.length) return h("p.note", null, t("no_runs"));
  if (!hasRule(state.show.focus))
    return [h("div.row", null, runChooser()), h("p.note", null, t("recorded_has_no_rule"))];
  const cards = (/** @type {Api.Step} */ { theta, gradient, lines, by_axis }) => {
    const given = (/** @type {number[]} */ some) =>
      [theta, gradient].map((parts, i) => `${"θg"[i]} = ${tuple(some.map((axis) => num(parts[axis], 6)))}`).join(", ");
    return (by_axis ? axes.map((_, i) => [i]) : [[...axes.keys()]]).map((some) =>
      h(
        "div.card",
        null,
        h("p.note", null, by_axis && [symbol(axes[some[0]]), ": "], given(some)),
        lines.map((line) => math(line[some[0]], "typeset")),
      ),
    );
  };
  return [
    h("div.row", null, runChooser(), step && h("h2", null, t("step_number", { step: count(step.step) }))),
    state.step && !step && h("p.note", null, t("step_concealed")),
    status("step")[1],
    h("div", null, state.step && geometrySection(state.step)),
    h("div", { id: "step-lines" }, step && cards(step)),
    h("div", null, batch && batchRows(batch)),
    h("div", null, step && unrolled(step)),
  ];
}

/** The chart is apart from the step's numbers, so that playback doesn't redraw it. */
export function variablesChart() {
  const { names = [], lines = [] } = state.series ?? {};
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const values = lines.flatMap(({ y }) => y);
    const steps = { low: 0, high: Math.max(1, timelineEnd()) };
    drawLayers(chart(element, steps, scaleOf(values, { log: names.join() === "@step_size" })), lines);
  };
  const flip = (/** @type {string} */ name) =>
    set({ plotted: names.includes(name) ? names.filter((other) => other !== name) : [...names, name].slice(-4) });
  const chip = (/** @type {string} */ name) =>
    button([names.includes(name) && swatch(lines[names.indexOf(name)].color), variable(name)], () => flip(name), {
      "aria-pressed": names.includes(name),
      disabled: isCharted(),
    });
  return [
    h("div.chips", null, (isCharted() ? names : state.info.runs[state.show.focus].variables).map(chip)),
    stepChart(t("variables"), paint),
  ];
}

export function variablesSection() {
  return [
    row(h("h3", null, t("variables")), h("span.grow"), axisChooser()),
    variablesChart(),
    button(t("all_steps"), () => set({ dialog: "steps", firstRow: 1 })),
  ];
}

/** Only the rows in sight exist, and they are fetched as the table scrolls. */
export function stepsTable() {
  const trail = trailOf(state.show.focus);
  const total = trail && hasRule(state.show.focus) ? finalStep(trail.samples) : 0;
  const visible = Math.min(total, Math.floor((innerHeight * 0.66) / ROW_HEIGHT));
  const names = state.info.runs[state.show.focus].variables.filter((name) => name !== "@step_size");
  const { axes } = state.scene;
  const { steps = [], variables = {} } = state.window ?? {};
  const cells = (/** @type {number} */ step) => [
    count(step),
    ...names.flatMap((name) => axes.map((_, i) => num(variables[name]?.[i][step - steps[0]], 8))),
  ];
  const onscroll = (/** @type {{target: HTMLElement}} */ { target }) =>
    set({
      firstRow:
        1 + Math.round(((total - visible) * target.scrollTop) / Math.max(1, target.scrollHeight - target.clientHeight)),
    });
  const header = [
    t("step"),
    ...names.flatMap((name) => axes.map((own) => [variable(name), axes.length > 1 && [" [", symbol(own), "]"]])),
  ];
  const rows = Array.from({ length: visible }, (_, i) => state.firstRow + i);
  const height = (/** @type {number} */ lines) => `height: ${Math.min(TALLEST, (lines + 1) * ROW_HEIGHT) + 20}px`;
  return [
    h("div.row", null, runChooser(), h("span.note", null, t("table_note"))),
    h(
      "div.endless",
      { id: "steps-table", style: height(visible), tabindex: 0, onscroll },
      h(
        "div",
        { style: height(total) },
        table(header, rows.map(cells), (i) => ({
          onclick: () => {
            seek(rows[i]);
            set({ dialog: null });
          },
        })),
      ),
    ),
  ];
}
