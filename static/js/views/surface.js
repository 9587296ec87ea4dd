// The rail's first part: which surface, and its formula.

import { h } from "../core/dom.js";
import { propose, retype } from "../core/editing.js";
import { ask } from "../core/server.js";
import { set, state, theme } from "../core/store.js";
import { t } from "../core/text.js";
import { blend, raster, rgb } from "../plot/canvas.js";
import { icon, math, row, select } from "./controls.js";
import { dataControls } from "./data.js";
import { growingTrack, problem, slider, textBox } from "./fields.js";

export const loadThumbnails = async () => set({ thumbnails: await ask("thumbnails") });

/** @param {string} name */
export function thumbnail(name) {
  const heights = atob(state.thumbnails?.[name] ?? "");
  const side = Math.sqrt(heights.length);
  const after = (/** @type {HTMLCanvasElement} */ canvas) => {
    if (!side || canvas.dataset.painted) return;
    const stops = (
      state.theme === "dark"
        ? [theme().landscape[0], theme().basins[0], "#8FB3D1"]
        : ["#4F86B5", theme().landscape[0], theme().landscape[3]]
    ).map(rgb);
    canvas.getContext("2d")?.drawImage(
      raster(side, side, (i, j) => blend(stops, Math.floor(heights.charCodeAt(j * side + i) / 26) / 9)),
      0,
      0,
    );
    canvas.dataset.painted = "yes";
  };
  return h("canvas.thumbnail", { key: `${name} ${state.theme} ${side}`, width: side, height: side, after });
}

/** The scene before its slice was taken. @type {Scene | null} */
let unsliced = null;

/** A second axis: the one that was held, or a new one. @returns {SceneChange} */
function widened() {
  const { f, model, axes, constants, start, view } = state.scene;
  const former = unsliced?.f === f && unsliced.model === model && unsliced.axes.includes(axes[0]) ? unsliced : null;
  const likely = former?.axes ?? ["x", "y", "w", "b", ...Object.keys(constants)];
  const held = likely.find((name) => name in constants);
  if (!held) return { axes: null, view: [...view, ...view], start: [start[0], 0] };
  const { [held]: value, ...others } = constants;
  const i = likely.indexOf(held);
  const reach = (view[1] - view[0]) / 2;
  const both = [
    { name: axes[0], at: start[0], edges: view },
    { name: held, at: value, edges: former?.view.slice(2 * i, 2 * i + 2) ?? [value - reach, value + reach] },
  ];
  if (i < likely.indexOf(axes[0])) both.reverse();
  return {
    axes: both.map(({ name }) => name),
    start: both.map(({ at }) => at),
    view: both.flatMap(({ edges }) => edges),
    constants: others,
  };
}

/** Both parameters, or a slice along one with the other held at the start. */
export function dimensions() {
  const { axes, constants, start, view, runs } = state.scene;
  if (axes.length === 2) unsliced = state.scene;
  const plain = runs.map((run) => ({ ...run, start: null }));
  const slice = (/** @type {number} */ i) => ({
    axes: [axes[i]],
    start: [start[i]],
    view: view.slice(2 * i, 2 * i + 2),
    constants: { ...constants, [axes[1 - i]]: start[1 - i] },
  });
  const options =
    axes.length === 2
      ? [["all", t("both_axes", { x: axes[0], y: axes[1] })], ...axes.map((name, i) => [i, t("only_axis", { name })])]
      : [
          ["all", t("only_axis", { name: axes[0] })],
          ["two", t("two_axes")],
        ];
  const change = (/** @type {string} */ choice) =>
    propose({ ...(choice === "two" ? widened() : slice(Number(choice))), runs: plain });
  return row(t("parameters"), select(t("parameters"), "all", options, change));
}

export function surfacePanel() {
  const { f, data, constants } = state.scene;
  const { surfaces, data_sets } = state.words.catalog;
  const item = data ? data_sets.find(({ name }) => name === data.set) : surfaces.find(({ name }) => name === f);
  const field = data ? "model" : "f";
  const onkeydown = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" && !event.isComposing ? event.preventDefault() : undefined;
  const formula = [
    textBox(field, state.info.text, retype, { "aria-label": t(data ? "model" : "formula"), onkeydown }),
    problem(field),
    math(state.info.formula, "typeset"),
  ];
  return [
    h(
      "button.chooser",
      { id: "chooser", onclick: () => set({ dialog: "gallery" }), title: t("choose_surface") },
      !data && item && thumbnail(item.name),
      h(
        "span",
        null,
        h("small", null, t("surface")),
        h("b", null, item?.title ?? t(data ? "own_table" : "own_formula")),
      ),
      icon("down"),
    ),
    data ? dataControls(data, formula) : formula,
    Object.entries(constants).map(([name, value]) =>
      slider(`constant-${name}`, name, value, growingTrack(`${state.era} ${name}`, value, true), (next) => ({
        constants: { ...state.scene.constants, [name]: next },
      })),
    ),
  ];
}
