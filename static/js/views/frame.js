// Exact numbers for the start, the steps and the view.

import { moveStart } from "../core/editing.js";
import { edgeField, sceneField, startField } from "../core/fields.js";
import { isPlane, sceneView } from "../core/slices.js";
import { state } from "../core/store.js";
import { t } from "../core/text.js";
import { sideOf, tidy } from "../core/view.js";
import { iconButton, row, symbol } from "./controls.js";
import { h } from "./dom.js";
import { numberBox, problem } from "./fields.js";
import { firstWeights } from "./network.js";
import { dimensions } from "./surface.js";

function randomStart() {
  const { axes, view } = state.scene;
  moveStart(axes.map((_, i) => tidy(view[2 * i] + sideOf(view, i) * (0.04 + 0.92 * Math.random()), sideOf(view, i))));
}

export function framePanel() {
  const [{ axes, network }, view] = [state.scene, sceneView()];
  const startBox = (/** @type {string} */ name, /** @type {number} */ axis) =>
    numberBox(startField(axis), `start${axis}`, `${t("start_point")} ${name}`);
  const edges = (/** @type {string} */ name, /** @type {number} */ axis) =>
    ["view_from", "view_to"].map((words, end) =>
      numberBox(edgeField(2 * axis + end), `view${2 * axis + end}`, t(words, { name })),
    );
  const running = [
    h(
      "div",
      null,
      network
        ? firstWeights()
        : row(t("start_point"), axes.map(startBox), iconButton("dice", t("random_start"), randomStart)),
    ),
    h(
      "div",
      null,
      axes.map((_, axis) => problem(startField(axis))),
    ),
    row(t("steps"), numberBox(sceneField("steps"), "steps", t("steps"))),
    problem(sceneField("steps")),
  ];
  return [
    !state.scene.grid && running,
    h(
      "details",
      null,
      h("summary", null, t("view")),
      axes.map((name, axis) => row(symbol(name), edges(name, axis))),
      view.map((_, index) => problem(edgeField(index))),
      !isPlane(state.scene) && dimensions(),
    ),
  ];
}
