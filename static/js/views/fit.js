// The rows, each run's curve at the playhead, and the residuals. Rows can be added, dragged and deleted.

import { edit } from "../core/editing.js";
import { inExercise } from "../core/playback.js";
import { CURVE_POINTS } from "../core/results.js";
import { hasRule, runColor } from "../core/runs.js";
import { ink, set, state } from "../core/store.js";
import { count, t } from "../core/text.js";
import { tidy } from "../core/view.js";
import { circle, pointUnder, segment, stroke } from "../plot/canvas.js";
import { chart, chartBox, scaleOf } from "../plot/chart.js";
import { BEST_COLOR, bestSection } from "./best.js";
import { button, canvas, status } from "./controls.js";
import { h } from "./dom.js";
import { runChooser } from "./step.js";

/** The row that is being dragged. @type {Maybe} */
let held = null;
let tapping = false;
/** @type {{era: number, scales: import("../plot/chart.js").Scale[]}} */
let axes = { era: -1, scales: [] };

const FINGER = 16;
const CURSOR = 9;

const columnNames = () =>
  state.scene.data?.names ?? (state.scene.data?.set === "houses" ? state.best?.names : null) ?? null;

/** @param {Api.Summary} summary */
function rowsOf(summary) {
  const { x, y } = state.scene.data ?? {};
  return x && y && summary.rows === summary.x.length ? { x: /** @type {number[]} */ (x), y } : summary;
}

/** The axes hold still while rows are edited, so that a row stays under the pointer. @param {Api.Summary} summary */
function scales(summary) {
  const columns = [rowsOf(summary).x, rowsOf(summary).y];
  const fits =
    axes.era === state.era &&
    columns.every((values, i) => values.every((value) => value >= axes.scales[i].low && value <= axes.scales[i].high));
  if (!fits && held === null)
    axes = { era: state.era, scales: columns.map((values, i) => scaleOf(values, { margin: i ? 0.25 : 0.1 })) };
  return axes.scales;
}

/** @param {HTMLCanvasElement} element @param {Api.Summary} summary */
function paint(element, summary) {
  const [xScale, yScale] = scales(summary);
  const { c, X, Y, line } = chart(element, xScale, yScale);
  const { x, y } = rowsOf(summary);
  const { curves = [], asked } = state.fit ?? {};
  const raw = (/** @type {number} */ value) =>
    state.scene.data?.standardize ? value * summary.deviation + summary.mean : value;
  const inputs = asked?.x.map(raw) ?? [];
  /** The run of each curve. After them comes the pointer's. @type {number[]} */
  const indices = (asked?.$runs ?? []).map((/** @type {number} */ id) =>
    state.scene.runs.findIndex(({ $id }) => $id === id),
  );
  const hovered = state.pointer && curves.length > indices.length;
  const own = curves[hovered ? indices.length : indices.indexOf(state.show.focus)];
  const color = ink(hovered ? "muted" : runColor(state.show.focus));
  own?.slice(CURVE_POINTS, CURVE_POINTS + y.length).forEach((prediction, i) => {
    segment(c, [X(x[i]), Y(y[i])], [X(x[i]), Y(prediction ?? NaN)]);
    stroke(c, `${color}44`, 1);
  });
  const { best } = state;
  if (best && !inExercise()) line(best.x, best.curve, `${ink(BEST_COLOR)}90`, 7);
  const heldOut = new Set(summary.held_out);
  x.forEach((value, i) => {
    circle(c, X(value), Y(y[i]), x.length > 100 ? 1.6 : 3.2, ink(heldOut.has(i) ? "held_out" : "muted"));
  });
  curves.forEach((curve, i) => {
    if (i >= indices.length) line(inputs, curve.slice(0, CURVE_POINTS), ink("muted"), 2, [5, 4]);
    else if (indices[i] >= 0) line(inputs, curve.slice(0, CURVE_POINTS), ink(runColor(indices[i])), 2);
  });
  const batch = state.batch?.batch;
  batch?.x.forEach((value, i) => {
    circle(c, X(raw(value)), Y(batch.y[i]), 5.5);
    stroke(c, ink(runColor(state.show.focus)), 1.8);
  });
}

/** @param {Api.Summary} summary */
function editing(summary) {
  /** @param {number[]} x @param {number[]} y */
  function change(x, y) {
    const own = { x, y, names: columnNames(), set: null, rows: null, noise: null, seed: null };
    edit(({ data }) => ({ data: data && { ...data, ...own } }), "rows");
  }
  const locate = (/** @type {MouseEvent & {currentTarget: Element, pointerType?: string}} */ event) => {
    const [xScale, yScale] = scales(summary);
    const box = chartBox(event.currentTarget, xScale, yScale);
    const { point, inside } = pointUnder(box, event, event.currentTarget);
    const sides = [xScale, yScale].map(({ low, high }) => high - low);
    const { x, y } = rowsOf(summary);
    const gaps = x.map((value, i) =>
      Math.hypot(((value - point[0]) * box.width) / sides[0], ((y[i] - point[1]) * box.height) / sides[1]),
    );
    const [px, py] = point.map((value, i) => tidy(value, sides[i]));
    return {
      x,
      y,
      px,
      py: state.scene.loss === "cross_entropy" ? Number(py > 0.5) : py,
      inside,
      row: gaps.findIndex(
        (gap) => gap < (event.pointerType === "touch" ? FINGER : CURSOR) && gap === Math.min(...gaps),
      ),
    };
  };
  const remove = (/** @type {MouseEvent & {currentTarget: Element}} */ event) => {
    const { x, y, row } = locate(event);
    event.preventDefault();
    if (row >= 0 && x.length > 2) change(x.toSpliced(row, 1), y.toSpliced(row, 1));
  };
  return {
    onpointerdown(/** @type {PointerEvent & {currentTarget: Element}} */ event) {
      const { x, y, px, py, row, inside } = locate(event);
      // A finger beside the rows may be about to scroll, so it adds one only when it turns out to be a tap.
      tapping = event.pointerType === "touch" && row < 0 && inside;
      if (event.button || !inside || tapping) return;
      held = row < 0 ? x.length : row;
      event.currentTarget.setPointerCapture(event.pointerId);
      set({ dragging: true, reshaping: true });
      if (row < 0) change([...x, px], [...y, py]);
    },
    ontouchstart: (/** @type {TouchEvent} */ event) => held !== null && event.preventDefault(),
    onclick(/** @type {MouseEvent & {currentTarget: Element}} */ event) {
      const { x, y, px, py } = locate(event);
      if (tapping) change([...x, px], [...y, py]);
      tapping = false;
    },
    onpointermove(/** @type {PointerEvent & {currentTarget: Element}} */ event) {
      const { x, y, px, py } = locate(event);
      if (held !== null && (event.movementX || event.movementY || event.pointerType !== "mouse"))
        change(x.with(held, px), y.with(held, py));
    },
    onlostpointercapture: () => {
      held = null;
      set({ dragging: false, reshaping: false });
    },
    ondblclick: remove,
    oncontextmenu: remove,
  };
}

export function fitTab() {
  const { summary } = state;
  if (!summary) return status("summary");
  const [x, y] = columnNames() ?? ["x", "y"];
  const whole = summary.rows === summary.x.length;
  const batch = state.batch?.batch;
  void state.dragging;
  return [
    h("h2", null, t("fit_of", { x, y })),
    canvas(t("tab_fit"), (element) => paint(element, summary), {
      id: "fit",
      class: "tall",
      ...(whole ? editing(summary) : {}),
    }),
    state.scene.holdout > 0 && h("p.note", null, t("pink_is_held_out")),
    !inExercise() && bestSection(),
    h(
      "p.note",
      null,
      whole
        ? t(matchMedia("(pointer: coarse)").matches ? "fit_help_touch" : "fit_help")
        : t("fit_sample", { shown: count(summary.x.length), rows: count(summary.rows) }),
    ),
    state.scene.runs.length > 0 && [
      h("div.row", null, h("span.name", null, t("residuals")), runChooser()),
      batch && h("p.note", null, t("batch_help", { count: count(batch.size), epoch: batch.epoch })),
      hasRule(state.show.focus) && button(t("compare_sizes"), () => set({ dialog: "sizes" })),
    ],
  ];
}
