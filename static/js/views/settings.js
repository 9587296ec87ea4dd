// One run's settings: its sliders, rule, schedule, noise and batch.

import { withOwnRule, withParams, withRun } from "../core/changes.js";
import { propose } from "../core/editing.js";
import { optionField, ownStartField, parameterField, runTextField, sceneField } from "../core/fields.js";
import { runColor, trailOf } from "../core/runs.js";
import { ink, state } from "../core/store.js";
import { count, num, place, t } from "../core/text.js";
import { chart, scaleOf } from "../plot/chart.js";
import { button, canvas, math, row, select, symbol } from "./controls.js";
import { byId, h } from "./dom.js";
import { codeBox, numberBox, problem, SCALES, scaleAround, slider, wordBox } from "./fields.js";

/** The stability limit, on a rate's slider. @param {number} index */
function limitTick(index) {
  const { lr_limit: limit, limit_at: at } = trailOf(index)?.verdict ?? {};
  const words = state.info.runs[index].optimizer === "gd" ? "gd_limit" : "rule_limit";
  return limit && at ? { value: limit, title: t(words, { limit: num(limit), place: place(at) }) } : null;
}

/** @param {number} index @param {Api.Hyperparameter} hyperparameter */
export function parameter(index, { name, role, scale, range }) {
  const { $id, params } = state.scene.runs[index];
  const field = parameterField($id, name);
  return slider({
    field,
    id: `${name}-${index}`,
    name,
    title: role === "rate" ? h("span", { title: t("learning_rate") }, symbol(name)) : symbol(name),
    value: params[name],
    scale: range
      ? SCALES[scale](range[0], range[1])
      : scaleAround(field.key, params[name], scale === "log" ? "log" : "linear"),
    change: (scene, value) => withParams(scene, $id, { [name]: value }),
    tick: role === "rate" ? limitTick(index) : null,
  });
}

/** A built-in optimizer's guard is seldom changed, so it is among the further settings. @param {number} index @param {Api.Hyperparameter} hyperparameter */
export const isTucked = (index, { role }) => role === "guard" && state.scene.runs[index].optimizer !== null;

/** @param {number} index */
export function ruleSection(index) {
  const { $id, optimizer } = state.scene.runs[index];
  const { lines, functions, title, warning } = state.info.runs[index];
  const item = state.words.catalog.optimizers.find(({ name }) => name === optimizer);
  const field = runTextField($id, "rule");
  const own = async () => {
    await propose((version) => withOwnRule(version, $id, t("edited", { title })));
    byId(`box-rule-${index}`)?.focus();
  };
  const typeset = (/** @type {string[]} */ some) =>
    h(
      "div.rule",
      null,
      some.map((line) => math(line, "typeset")),
    );
  return [
    item && button(t("edit_rule"), own),
    !item && [codeBox(field, `rule-${index}`, t("rule"), true), problem(field)],
    warning && h("p.problem", null, warning),
    typeset(lines),
    functions.length > 0 && h("details", null, h("summary", null, t("its_functions")), typeset(functions)),
    item && h("p.note", null, item.about, " ", h("cite", null, item.paper), "."),
    h("p.note", null, t(!item ? "rule_help" : optimizer === "momentum" ? "letters_momentum" : "letters")),
  ];
}

/** @param {number} index */
function scheduleControls(index) {
  const { $id, schedule } = state.scene.runs[index];
  const { factors, schedule: markup } = state.info.runs[index];
  const { schedules } = state.words.catalog;
  const field = runTextField($id, "schedule");
  const options = [
    ["", t("none")],
    ...schedules.map(({ formula, title }) => [formula, title]),
    ...(schedule && !schedules.some(({ formula }) => formula === schedule) ? [[schedule, t("own_formula")]] : []),
  ];
  const change = (/** @type {string} */ text) =>
    propose(({ scene }) => withRun(scene, $id, () => ({ schedule: text || null })));
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const steps = factors?.map((_, i) => 1 + ((state.scene.steps - 1) * i) / (factors.length - 1)) ?? [];
    const { line } = chart(element, scaleOf([0, ...steps], { margin: 0 }), scaleOf([0, ...(factors ?? [])]));
    line(steps, factors ?? [], ink(runColor(index)));
  };
  return [
    row(t("schedule"), select(t("schedule"), schedule ?? "", options, change)),
    (schedule !== null || field.key in state.drafts) && codeBox(field, `schedule-${index}`, t("schedule")),
    problem(field),
    markup && math(`<math><mi>lr</mi><mo>×</mo><mo>[</mo></math>${markup}<math><mo>]</mo></math>`, "typeset"),
    markup && canvas(t("schedule"), paint, { class: "low" }),
  ];
}

/** @param {number} index */
export function labelControls(index) {
  const field = runTextField(state.scene.runs[index].$id, "label");
  return [row(t("label"), wordBox(field, `label-${index}`, t("label"))), problem(field)];
}

/** Each group has an element of its own, so that one that grows doesn't take the focus from a box below. @param {number} index */
export function moreSettings(index) {
  const run = state.scene.runs[index];
  const tucked = state.info.runs[index].hyperparameters.filter((each) => isTucked(index, each));
  /** @param {Field} field @param {string} id @param {string} name @param {string} [placeholder] */
  const named = (field, id, name, placeholder) => [row(name, numberBox(field, id, name, placeholder)), problem(field)];
  const starts = state.scene.axes.map((name, axis) => ({ name, axis, field: ownStartField(run.$id, axis) }));
  const groups = [
    tucked.map((each) => parameter(index, each)),
    "lr" in run.params && scheduleControls(index),
    named(optionField(run.$id, "clip"), `clip-${index}`, t("run_clip"), t("none")),
    named(optionField(run.$id, "noise"), `noise-${index}`, t("run_noise"), t("none")),
    Boolean(run.noise || run.batch) && named(sceneField("seed"), "seed", t("seed")),
    !state.scene.network && [
      row(
        t("own_start"),
        starts.map(({ name, axis, field }) => numberBox(field, `start${axis}-${index}`, name, name)),
      ),
      starts.map(({ field }) => problem(field)),
    ],
    labelControls(index),
  ];
  return h(
    "details",
    null,
    h("summary", null, t("more_settings")),
    groups.map((group) => h("div.stack", null, group)),
  );
}

/** @param {number} index */
export function batchControls(index) {
  const { $id, batch } = state.scene.runs[index];
  const updates = state.info.runs[index].updates_per_epoch;
  const kind = updates === 1 ? "full_batch" : batch === 1 ? "stochastic" : "mini_batch";
  const field = optionField($id, "batch");
  const note = h("span.note.grow", { title: t("updates_per_epoch", { count: count(updates) }) }, t(kind));
  return [row(t("batch"), note, numberBox(field, `batch-${index}`, t("batch_size"), t("all_rows"))), problem(field)];
}
