// The controls of a data scene: its rows, model, loss, and the switch that standardises x.

import { reframed, standardized, unrated } from "../core/changes.js";
import { propose } from "../core/editing.js";
import { dataField } from "../core/fields.js";
import { rewind } from "../core/playback.js";
import { MOST_LINEAR_INPUTS } from "../core/rows.js";
import { state } from "../core/store.js";
import { count, num, percent, t } from "../core/text.js";
import { button, checkbox, math, row, select } from "./controls.js";
import { h } from "./dom.js";
import { numberBox, problem } from "./fields.js";
import { networkControls, planeControls } from "./network.js";
import { switchLayer } from "./toolbar.js";
import { openUpload } from "./upload.js";

const HOLDOUTS = [0, 0.1, 0.2, 0.3, 0.5];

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
  const model = state.words.catalog.models.find((each) => each.name === name)?.formula ?? null;
  const ofErrors = (/** @type {Scene["loss"]} */ loss) => (loss === "cross_entropy" ? "mse" : loss);
  if (name === "neural")
    reframe(({ data }) => ({
      model: null,
      network: { hidden: [16] },
      data: data && { ...data, standardize: true, standardize_y: true },
    }));
  else if (name === "linear") reframe(() => ({ model: linearModel(), network: null }));
  else reframe(({ loss }) => ({ model, network: null, loss: name === "logistic" ? "cross_entropy" : ofErrors(loss) }));
}

const linearModel = () =>
  [...Array.from({ length: state.info.features }, (_, i) => `w${i + 1}*x${i + 1}`), "b"].join(" + ");

function modelChooser() {
  const { model, network, loss } = state.scene;
  const linear =
    state.info.features <= MOST_LINEAR_INPUTS
      ? [{ name: "linear", title: t("linear_model"), formula: linearModel() }]
      : [];
  const presets = state.info.features > 1 ? linear : state.words.catalog.models;
  const preset = presets.find(
    ({ name, formula }) =>
      formula === model && (name === "linear" || (name === "logistic") === (loss === "cross_entropy")),
  );
  const options = [
    ...(preset || network ? [] : [["", t("own_formula")]]),
    ...presets.map(({ name, title }) => [name, title]),
    ["neural", t("neural_network")],
  ];
  return row(t("model"), select(t("model"), network ? "neural" : (preset?.name ?? ""), options, changeModel));
}

/** For a model, their contours are shown as soon as some rows are held out. */
function holdoutChooser() {
  const { holdout, network } = state.scene;
  const shares = [...new Set([...HOLDOUTS, holdout])].sort((a, b) => a - b);
  const change = (/** @type {string} */ share) =>
    propose(
      () => ({ holdout: Number(share) }),
      () => holdout || network || switchLayer("held_out", true),
    );
  const options = shares.map((share) => [share, share ? percent(share) : t("none")]);
  return row(t("held_out_rows"), select(t("held_out_rows"), holdout, options, change));
}

/** @param {Api.Data} data */
function rowControls(data) {
  if (!data.set)
    return row(
      t("rows"),
      h("span.grow", null, count(state.info.rows)),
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
  const { network, loss } = state.scene;
  const { losses } = state.words.catalog;
  const options = (/** @type {Api.Named[]} */ items) => items.map(({ name, title }) => [name, title]);
  const { condition, standardized_condition: after } = state.conditions ?? {};
  const shown = (/** @type {Maybe | undefined} */ value) =>
    value && value >= 1000 && value < 1e9 ? count(Math.round(value)) : num(value, 3);
  return [
    h("div.stack", null, rowControls(data)),
    modelChooser(),
    h("div.stack", null, network ? networkControls(network) : formula),
    row(t("loss"), select(t("loss"), loss ?? "", options(losses), changeLoss)),
    !network && math(state.info.loss ?? "", "typeset"),
    !network && loss?.endsWith("mse") && h("p.note", null, t(`note_${loss}`)),
    holdoutChooser(),
    network && planeControls(),
    checkbox(t("standardize"), Boolean(data.standardize), (standardize) =>
      propose((version) => standardized(version, standardize), rewind),
    ),
    network &&
      loss !== "cross_entropy" &&
      checkbox(t("standardize_y"), data.standardize_y, (checked) =>
        reframe((scene) => ({ data: scene.data && { ...scene.data, standardize_y: checked } })),
      ),
    Boolean(condition || after) &&
      h("p.note", null, t(after ? "conditions" : "condition", { before: shown(condition), after: shown(after) })),
  ];
}
