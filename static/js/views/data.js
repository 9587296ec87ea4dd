// The controls of a data scene: its rows, model, loss, and the switch that standardises x.

import { h } from "../core/dom.js";
import { propose, reframe } from "../core/editing.js";
import { set, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { button, checkbox, math, row, select } from "./controls.js";
import { numberBox, problem } from "./fields.js";

/** Losses of errors share a view, so that their minima can be compared in it. @param {string} loss */
function changeLoss(loss) {
  return [loss, state.scene.loss].includes("cross_entropy") ? reframe({ loss }) : propose({ loss }, { retune: true });
}

/** @param {string} name */
function changeModel(name) {
  const { models } = state.words.catalog;
  const loss = name === "logistic" ? "cross_entropy" : state.scene.loss === "cross_entropy" ? "mse" : state.scene.loss;
  return reframe({ model: models.find((model) => model.name === name)?.formula, loss });
}

/** @param {Data} data */
function rowControls(data) {
  if (!data.set)
    return row(
      t("rows"),
      h("span.grow", null, count(state.summary?.rows ?? null)),
      button(t("replace_table"), () => set({ dialog: "upload" })),
    );
  const box = (/** @type {"rows" | "noise"} */ key) =>
    numberBox(key, t(key), data[key], (value) => ({ data: { ...data, [key]: value } }));
  return [
    row(t("rows"), box("rows"), h("span.name", null, t("noise")), box("noise")),
    problem("rows"),
    problem("noise"),
  ];
}

/** @param {Data} data @param {Child} formula */
export function dataControls(data, formula) {
  const { model, loss } = state.scene;
  const { models, losses } = state.words.catalog;
  const preset = models.find(
    ({ name, formula: text }) => text === model && (name === "logistic") === (loss === "cross_entropy"),
  );
  const options = (/** @type {Item[]} */ items) => items.map(({ name, title }) => [name, title]);
  const { condition, standardized_condition: after } = state.summary ?? {};
  const shown = (/** @type {Maybe | undefined} */ value) =>
    value && value >= 1000 && value < 1e9 ? count(Math.round(value)) : num(value, 3);
  return [
    rowControls(data),
    row(
      t("model"),
      select(
        t("model"),
        preset?.name ?? "",
        [...(preset ? [] : [["", t("own_formula")]]), ...options(models)],
        changeModel,
      ),
    ),
    formula,
    row(t("loss"), select(t("loss"), loss ?? "", options(losses), changeLoss)),
    math(state.info.loss ?? "", "typeset"),
    loss?.endsWith("mse") && h("p.note", null, t(`note_${loss}`)),
    checkbox(t("standardize"), Boolean(data.standardize), (standardize) => reframe({ data: { ...data, standardize } })),
    Boolean(condition || after) &&
      h("p.note", null, t("conditions", { before: shown(condition), after: shown(after) })),
  ];
}
