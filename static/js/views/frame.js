// Exact numbers for the start, the steps and the view.

import { h } from "../core/dom.js";
import { edit } from "../core/editing.js";
import { state } from "../core/store.js";
import { t } from "../core/text.js";
import { sideOf } from "../core/view.js";
import { tidy } from "../plot/ground.js";
import { iconButton, row, symbol } from "./controls.js";
import { numberBox, problem } from "./fields.js";
import { dimensions } from "./surface.js";

function randomStart() {
  const { axes, view } = state.scene;
  edit({
    start: axes.map((_, i) => tidy(view[2 * i] + sideOf(view, i) * (0.04 + 0.92 * Math.random()), sideOf(view, i))),
  });
}

export function framePanel() {
  const { axes, start, view, steps } = state.scene;
  const edge = (/** @type {number} */ i) =>
    numberBox(`view${i}`, t(i % 2 ? "view_to" : "view_from", { name: axes[i >> 1] }), view[i], (value) => ({
      view: state.scene.view.with(i, value),
    }));
  const startBox = (/** @type {string} */ name, /** @type {number} */ i) =>
    numberBox(`start${i}`, `${t("start_point")} ${name}`, start[i], (value) => ({
      start: state.scene.start.with(i, value),
    }));
  return [
    row(t("start_point"), axes.map(startBox), iconButton("dice", t("random_start"), randomStart)),
    h(
      "div",
      null,
      axes.map((_, i) => problem(`start${i}`)),
    ),
    row(
      t("steps"),
      numberBox("steps", t("steps"), steps, (value) => ({ steps: value })),
    ),
    problem("steps"),
    h(
      "details",
      null,
      h("summary", null, t("view")),
      axes.map((name, i) => row(symbol(name), edge(2 * i), edge(2 * i + 1))),
      view.map((_, i) => problem(`view${i}`)),
      dimensions(),
    ),
  ];
}
