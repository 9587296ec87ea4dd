// The controls of a data scene: its rows, model, loss, and the switch that standardises x.

import { reframed, standardized, unrated } from "../core/changes.js";
import { propose } from "../core/editing.js";
import { dataField } from "../core/fields.js";
import { rewind } from "../core/playback.js";
import { state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { button, checkbox, math, row, select } from "./controls.js";
import { h } from "./dom.js";
import { numberBox, problem } from "./fields.js";
import { openUpload } from "./upload.js";

/** @param {(scene: Scene) => Spec} change one that calls for another view */
const reframe = (change) => propose((version) => reframed(version, change(version.scene)), rewind);

/** Losses of errors share a view, so that their minima can be compared in it. @param {string} name */
function changeLoss(name) {
  const loss = /** @type {Scene["loss"]} */ (name);
  if ([loss, state.scene.loss].includes("cross_entropy")) reframe(() => ({ loss }));
  else propose((version) => ({ loss, runs: unrated(version) }));
}

/** @param {string} name */
function changeModel(name) {
  const model = state.words.catalog.models.find((each) => each.name === name)?.formula;
  const ofErrors = (/** @type {Scene["loss"]} */ loss) => (loss === "cross_entropy" ? "mse" : loss);
  reframe(({ loss }) => ({ model, loss: name === "logistic" ? "cross_entropy" : ofErrors(loss) }));
}

/** @param {Api.Data} data */
function rowControls(data) {
  if (!data.set)
    return row(
      t("rows"),
      h("span.grow", null, count(state.summary?.rows ?? null)),
      button(t("replace_table"), () => openUpload("data")),
    );
  const box = (/** @type {"rows" | "noise"} */ key) => numberBox(dataField(key), key, t(key));
  return [
    row(t("rows"), box("rows"), h("span.name", null, t("noise")), box("noise")),
    problem(dataField("rows")),
    problem(dataField("noise")),
  ];
}

/** @param {Api.Data} data @param {Child} formula */
export function dataControls(data, formula) {
  const { model, loss } = state.scene;
  const { models, losses } = state.words.catalog;
  const preset = models.find(
    ({ name, formula: text }) => text === model && (name === "logistic") === (loss === "cross_entropy"),
  );
  const options = (/** @type {Api.Named[]} */ items) => items.map(({ name, title }) => [name, title]);
  const { condition, standardized_condition: after } = state.conditions ?? {};
  const shown = (/** @type {Maybe | undefined} */ value) =>
    value && value >= 1000 && value < 1e9 ? count(Math.round(value)) : num(value, 3);
  return [
    h("div.stack", null, rowControls(data)),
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
    checkbox(t("standardize"), Boolean(data.standardize), (standardize) =>
      propose((version) => standardized(version, standardize), rewind),
    ),
    Boolean(condition || after) &&
      h("p.note", null, t(after ? "conditions" : "condition", { before: shown(condition), after: shown(after) })),
  ];
}
