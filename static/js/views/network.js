// A network's controls: its layers and its plane, and the progress of its training.

import { propose } from "../core/editing.js";
import { layersField, networkSeedField } from "../core/fields.js";
import { rewind } from "../core/playback.js";
import { haltTraining, isHalted } from "../core/slices.js";
import { set, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { button, math, row, select } from "./controls.js";
import { h } from "./dom.js";
import { numberBox, problem, wordBox } from "./fields.js";

/** Each of these changes gives another plane, which the old view need not suit. @param {(scene: Scene) => Spec} change */
const replane = (change) => propose(({ scene }) => ({ ...change(scene), view: null }), rewind);

/** @param {Api.Network} network */
export function networkControls({ activation }) {
  const activate = (/** @type {any} */ name) =>
    replane(({ network }) => ({ network: network && { ...network, activation: name } }));
  const activations = state.words.catalog.activations.map((name) => [name, t(`activation_${name}`)]);
  return [
    row(
      t("hidden_layers"),
      wordBox(layersField, "layers", t("hidden_layers")),
      select(t("activation"), activation, activations, activate),
    ),
    problem(layersField),
    h(
      "div.row",
      null,
      math(state.info.formula, "typeset grow"),
      h("span.note", null, t("weight_count", { count: count(state.info.parameters) })),
    ),
  ];
}

export function planeControls() {
  const { planes } = state.words.catalog;
  const { plane, runs } = state.scene;
  const offered = planes
    .filter(({ name }) => name !== "between" || runs.length > 1)
    .map(({ name, title }) => [name, title]);
  const change = (/** @type {any} */ name) => replane(() => ({ plane: name }));
  return row(t("plane_menu"), select(t("plane_menu"), plane ?? "", offered, change));
}

export const firstWeights = () => [
  row(t("first_weights"), numberBox(networkSeedField, "network-seed", t("first_weights"))),
  problem(networkSeedField),
];

/** @param {Api.Scene["grid"] & {}} grid */
export const gridFacts = ({ x, y, eigenvalues }) => [
  h("p.note", null, t("grid_size", { columns: x.length, rows: y.length })),
  eigenvalues &&
    h("p", { id: "top" }, t("top_eigenvalues", { values: eigenvalues.map((value) => num(value, 3)).join(", ") })),
];

/** What the plane is, and how much of the runs it shows. */
export function planeFacts() {
  const { held = null, barrier = null } = state.paths?.plane ?? {};
  const { title, about = "" } = state.words.catalog.planes.find(({ name }) => name === state.scene.plane) ?? {};
  return [
    h(
      "span",
      { id: "held", title: `${about} ${t("share_of_variance")}` },
      held === null ? title : t("holds", { share: `${num(100 * held, 2)}%` }),
    ),
    barrier !== null &&
      h(
        "span",
        { title: t("barrier_means") },
        barrier > 0 ? t("barrier", { height: num(barrier, 2) }) : t("no_barrier"),
      ),
  ];
}

/** Over the plot, once training has taken a moment. */
export function trainingProgress() {
  if (isHalted())
    return h(
      "div.training",
      null,
      t("training_stopped"),
      button(t("train_again"), () => set({ halted: null })),
    );
  if (!state.scene.network || !state.progress.paths) return null;
  return h(
    "div.training.late",
    { role: "status" },
    t("training"),
    h("progress", { max: 1, value: state.training?.share ?? 0, "aria-label": t("training") }),
    button(t("stop_training"), haltTraining),
  );
}
