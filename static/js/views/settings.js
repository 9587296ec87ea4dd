// One run's settings: its sliders, rule, schedule, noise and batch.

import { h } from "../core/dom.js";
import { propose, retypeRule, withParams, withRun } from "../core/editing.js";
import { runColor } from "../core/runs.js";
import { state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { chart, scaleOf } from "../plot/chart.js";
import { button, canvas, math, row, select } from "./controls.js";
import { evenTrack, growingTrack, logTrack, numberBox, problem, slider, textBox } from "./fields.js";

/** @param {Run} run @param {string} name */
function trackFor(run, name) {
  const usual = state.info.rates[run.optimizer ?? "gd"];
  if (name === "lr")
    return run.optimizer
      ? logTrack(usual / 300, usual * 100)
      : logTrack(Math.min(1e-4, usual / 100), Math.max(3, usual * 30));
  if (name === "eps") return logTrack(1e-16, 1);
  if (name === "beta2")
    return {
      toShare: (/** @type {number} */ value) => -Math.log10(1 - value) / 4,
      toValue: (/** @type {number} */ share) => Number((1 - Number((10 ** (-4 * share)).toPrecision(2))).toFixed(6)),
    };
  if (name.startsWith("beta"))
    return { ...evenTrack(0, 1), toValue: (/** @type {number} */ share) => Math.min(share, 0.995) };
  return growingTrack(name, run.params[name], false);
}

/** @param {number} index @param {string} name */
export function parameter(index, name) {
  const run = state.scene.runs[index];
  const limit = name === "lr" && !state.show.exercise && state.paths?.paths[index]?.lr_limit;
  const tick = limit
    ? { value: limit, title: t(run.optimizer === "gd" ? "gd_limit" : "rule_limit", { limit: num(limit) }) }
    : null;
  return slider(
    `${name}-${index}`,
    name,
    run.params[name],
    trackFor(run, name),
    (value) => withParams(index, { [name]: value }),
    tick,
  );
}

/** Runs keep their colours when others come, go or change. */
export const pinnedRuns = /** @returns {Run[]} */ () =>
  state.scene.runs.map((run, i) => ({ ...run, color: state.info.runs[i].color }));

/** @param {number} index */
export function ruleSection(index) {
  const { optimizer, label, rule } = state.scene.runs[index];
  const { lines, rule: text, title } = state.info.runs[index];
  const item = state.words.catalog.optimizers.find(({ name }) => name === optimizer);
  const field = `rule-${index}`;
  const own = async () => {
    const runs = pinnedRuns();
    await propose({
      runs: runs.with(index, { ...runs[index], optimizer: null, rule: text, label: label ?? t("edited", { title }) }),
    });
    document.getElementById(`box-${field}`)?.focus();
  };
  const typeset = lines.map((line) => math(line, "typeset"));
  return [
    item && button(t("edit_rule"), own),
    rule != null && [
      textBox(field, rule, (next) => retypeRule(index, next), { "aria-label": t("rule") }),
      problem(field),
    ],
    h("div.rule", null, typeset),
    item && h("p.note", null, item.about, " ", h("cite", null, item.paper), "."),
    h("p.note", null, t(!item ? "rule_help" : optimizer === "momentum" ? "letters_momentum" : "letters")),
  ];
}

/** @param {number} index */
function scheduleControls(index) {
  const { schedule } = state.scene.runs[index];
  const { factors, schedule: markup } = state.info.runs[index];
  const { schedules } = state.words.catalog;
  const field = `schedule-${index}`;
  const options = [
    ["", t("none")],
    ...schedules.map(({ formula, title }) => [formula, title]),
    ...(schedule && !schedules.some(({ formula }) => formula === schedule) ? [[schedule, t("own_formula")]] : []),
  ];
  const change = (/** @type {string} */ text) =>
    propose(withRun(index, { schedule: text.trim() ? text : null }), { field, text });
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const steps = factors?.map((_, i) => 1 + ((state.scene.steps - 1) * i) / (factors.length - 1)) ?? [];
    chart(element, scaleOf([0, ...steps], { margin: 0 }), scaleOf([0, ...(factors ?? [])])).line(
      steps,
      factors ?? [],
      runColor(index),
    );
  };
  return [
    row(t("schedule"), select(t("schedule"), schedule ?? "", options, change)),
    schedule != null && [
      textBox(field, schedule, (text) => text.trim() && change(text), { "aria-label": t("schedule") }),
      math(`<math><mi>lr</mi><mo>×</mo><mo>[</mo></math>${markup}<math><mo>]</mo></math>`, "typeset"),
      canvas(t("schedule"), paint, { class: "low" }),
    ],
    problem(field),
  ];
}

/** @param {number} index */
export function moreSettings(index) {
  const run = state.scene.runs[index];
  const { axes, start, seed } = state.scene;
  const optional = (/** @type {"clip" | "noise"} */ key, /** @type {Maybe} */ empty) => [
    row(
      t(`run_${key}`),
      numberBox(
        `${key}-${index}`,
        t(`run_${key}`),
        run[key] || null,
        (value) => withRun(index, { [key]: value || empty }),
        t("none"),
      ),
    ),
    problem(`${key}-${index}`),
  ];
  const ownStart = (/** @type {string} */ name, /** @type {number} */ axis) =>
    numberBox(
      `start-${index}`.concat("'".repeat(axis)),
      name,
      run.start?.[axis],
      (value) => withRun(index, { start: Number.isNaN(value) ? null : (run.start ?? start).with(axis, value) }),
      name,
    );
  const rename = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    propose(withRun(index, { label: target.value.trim() || null }));
  return h(
    "details",
    null,
    h("summary", null, t("more_settings")),
    run.optimizer && "eps" in run.params && parameter(index, "eps"),
    "lr" in run.params && scheduleControls(index),
    optional("clip", null),
    optional("noise", 0),
    Boolean(run.noise || run.batch) && [
      row(
        t("seed"),
        numberBox("seed", t("seed"), seed, (value) => ({ seed: value })),
      ),
      problem("seed"),
    ],
    row(t("own_start"), axes.map(ownStart)),
    problem(`start-${index}`),
    problem(`start-${index}'`),
    row(
      t("label"),
      h("input.grow", {
        type: "text",
        maxlength: 200,
        "aria-label": t("label"),
        value: run.label ?? "",
        onchange: rename,
      }),
    ),
  );
}

/** @param {number} index */
export function batchControls(index) {
  const { batch } = state.scene.runs[index];
  const updates = state.info.runs[index].updates_per_epoch;
  const kind = updates === 1 ? "full_batch" : batch === 1 ? "stochastic" : "mini_batch";
  const box = numberBox(
    `batch-${index}`,
    t("batch_size"),
    batch,
    (value) => withRun(index, { batch: Number.isNaN(value) ? null : value }),
    t("all_rows"),
  );
  return [
    row(t("batch"), h("span.note.grow", { title: t("updates_per_epoch", { count: count(updates) }) }, t(kind)), box),
    problem(`batch-${index}`),
  ];
}
