// A card for each run: its rate and verdict, and on request its other settings and its rule.

import { h } from "../core/dom.js";
import { propose, withParams, withRun } from "../core/editing.js";
import { runColor } from "../core/runs.js";
import { set, setup, show, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { chart, scaleOf } from "../plot/chart.js";
import {
  button,
  canvas,
  checkbox,
  evenTrack,
  growingTrack,
  icon,
  iconButton,
  logTrack,
  math,
  numberBox,
  problem,
  row,
  select,
  slider,
  swatch,
  textBox,
} from "./controls.js";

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
function parameter(index, name) {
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

/** @param {number} index */
function ruleSection(index) {
  const { optimizer, label, rule } = state.scene.runs[index];
  const { lines, rule: text, title } = state.info.runs[index];
  const item = state.words.catalog.optimizers.find(({ name }) => name === optimizer);
  const field = `rule-${index}`;
  const own = async () => {
    await propose(withRun(index, { optimizer: null, rule: text, label: label ?? t("edited", { title }) }));
    document.getElementById(`box-${field}`)?.focus();
  };
  const typed = (/** @type {string} */ next) =>
    propose(withRun(index, { rule: next }), { field, text: next, typing: true });
  return [
    h(
      "div.rule",
      null,
      lines.map((line) => math(line, "typeset")),
    ),
    item && [
      h("p.note", null, item.about, " ", h("cite", null, item.paper), "."),
      h("p.note", null, t(optimizer === "momentum" ? "letters_momentum" : "letters")),
      button(t("edit_rule"), own),
    ],
    rule != null && [
      textBox(field, rule, typed, { "aria-label": t("rule"), wrap: "off" }),
      problem(field),
      h("p.note", null, t("rule_help")),
    ],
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
function moreSettings(index) {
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
function batchControls(index) {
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

/** @param {Run[]} runs @param {Maybe} expanded */
async function setRuns(runs, expanded) {
  if (await propose({ runs })) set({ expanded, drafts: {} });
  if (expanded !== null && expanded < state.scene.runs.length) show({ focus: expanded });
}

/** @param {Run} run @param {number} index */
function card(run, index) {
  const { runs, data, shuffle } = state.scene;
  const { title } = state.info.runs[index];
  const open = state.expanded === index;
  const path = state.paths?.paths.length === runs.length && !state.show.exercise ? state.paths.paths[index] : null;
  const unfold = () => {
    set({ expanded: open ? null : index });
    show({ focus: index });
  };
  const others = Object.keys(run.params).filter((name) => name !== "lr" && (name !== "eps" || !run.optimizer));
  return h(
    "li.run",
    { style: `--run: ${runColor(index)}`, class: [run.hidden && "off", open && "open"].filter(Boolean).join(" ") },
    h(
      "div.head",
      null,
      h(
        "button.quiet.title",
        { onclick: unfold, "aria-expanded": open },
        swatch(runColor(index)),
        h("b", null, title),
        icon("down"),
      ),
      iconButton(run.hidden ? "hidden" : "eye", t(run.hidden ? "show_run" : "hide_run", { title }), () =>
        propose(withRun(index, { hidden: !run.hidden })),
      ),
      iconButton("close", t("remove_run", { title }), () => setRuns(runs.toSpliced(index, 1), null)),
    ),
    h("div", null, "lr" in run.params && parameter(index, "lr")),
    h("div", null, (open || !("lr" in run.params)) && others.map((name) => parameter(index, name))),
    h("div", null, data && batchControls(index)),
    h("p.verdict", { "data-verdict": path?.verdict }, path?.reason),
    open &&
      h(
        "div.body",
        null,
        h("div", null, ruleSection(index)),
        data && checkbox(t("shuffle"), shuffle, (checked) => propose({ shuffle: checked })),
        moreSettings(index),
        button(t("copy_run"), () => setRuns(runs.toSpliced(index + 1, 0, run), index + 1), {
          disabled: runs.length >= setup.mostRuns,
        }),
      ),
  );
}

export function runsPanel() {
  const { runs } = state.scene;
  const add = (/** @type {string} */ name) => {
    const run =
      name === "rule"
        ? { rule: state.info.runs[0]?.rule ?? "theta = theta - lr*g", params: runs[0]?.params ?? {} }
        : { optimizer: name, params: { lr: state.info.rates[name] } };
    return setRuns([...runs, run], runs.length);
  };
  const options = [
    ["", `+ ${t("add_run")}`],
    ...state.words.catalog.optimizers.map(({ name, title }) => [name, title]),
    ["rule", `${t("optimizer.rule.title")}…`],
  ];
  return [
    h(
      "div.heading",
      null,
      h("h2", null, t("runs")),
      runs.length < setup.mostRuns && select(t("add_run"), "", options, add),
    ),
    h("ul", null, runs.map(card)),
  ];
}
