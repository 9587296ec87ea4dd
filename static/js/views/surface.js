// The rail's first part: which surface, and its formula.

import { revalued } from "../core/changes.js";
import { propose } from "../core/editing.js";
import { constantField, formulaField } from "../core/fields.js";
import { rewind } from "../core/playback.js";
import { ask } from "../core/server.js";
import { set, state, theme } from "../core/store.js";
import { t } from "../core/text.js";
import { blend, raster, rgb } from "../plot/canvas.js";
import { button, icon, math, row, select, symbol } from "./controls.js";
import { dataControls } from "./data.js";
import { h } from "./dom.js";
import { codeBox, problem, scaleAround, slider } from "./fields.js";
import { gridFacts } from "./network.js";

export const loadThumbnails = async () => set({ thumbnails: await ask("thumbnails") });

/** @param {string} name */
export function thumbnail(name) {
  const heights = atob(state.thumbnails?.[name] ?? "");
  const side = Math.sqrt(heights.length);
  const after = (/** @type {HTMLCanvasElement} */ canvas) => {
    if (!side || canvas.dataset.painted) return;
    const stops = theme().bands.map(rgb);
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

/** A second axis: the one that was held, or a new one. @param {Scene} scene @returns {Spec} */
function widened({ f, model, axes, constants, start, view }) {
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

/** One axis, with the other held at the start. @param {Scene} scene @param {number} kept @returns {Spec} */
function sliced(scene, kept) {
  const { axes, constants, start, view } = scene;
  const held = 1 - kept;
  unsliced = scene;
  return {
    axes: [axes[kept]],
    start: [start[kept]],
    view: view.slice(2 * kept, 2 * kept + 2),
    constants: { ...constants, [axes[held]]: start[held] },
  };
}

/** Both parameters, or a slice along one. */
export function dimensions() {
  const { axes } = state.scene;
  const options =
    axes.length === 2
      ? [["all", t("both_axes", { x: axes[0], y: axes[1] })], ...axes.map((name, i) => [i, t("only_axis", { name })])]
      : [
          ["all", t("only_axis", { name: axes[0] })],
          ["two", t("two_axes")],
        ];
  const change = (/** @type {string} */ choice) =>
    propose(({ scene }) => {
      if (scene.axes.length !== axes.length || choice === "all") return {};
      const runs = scene.runs.map((run) => ({ ...run, start: null }));
      return { ...(choice === "two" ? widened(scene) : sliced(scene, Number(choice))), runs };
    });
  return row(t("parameters"), select(t("parameters"), "all", options, change));
}

/** Which constants runs move too. A slider then sets the first value. */
function trainedChooser() {
  const { constants, train } = state.scene;
  const names = Object.keys(constants);
  const flip = (/** @type {string} */ name) =>
    propose(({ scene }) => ({ train: names.filter((each) => scene.train.includes(each) !== (each === name)) }), rewind);
  const chip = (/** @type {string} */ name) =>
    button(symbol(name), () => flip(name), { id: `train-${name}`, "aria-pressed": train.includes(name) });
  return (
    names.length > 0 &&
    h("div.chips", { title: t("train_help") }, h("span.name", null, t("train_too")), names.map(chip))
  );
}

export function surfacePanel() {
  const { f, data, grid, constants } = state.scene;
  const { surfaces, data_sets } = state.words.catalog;
  const item = data ? data_sets.find(({ name }) => name === data.set) : surfaces.find(({ name }) => name === f);
  const formula = [
    codeBox(formulaField, data ? "model" : "f", t(data ? "model" : "formula")),
    problem(formulaField),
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
        h("b", null, item?.title ?? t(grid ? "given_grid" : data ? "own_table" : "own_formula")),
      ),
      icon("down"),
    ),
    grid ? gridFacts(grid) : data ? dataControls(data, formula) : formula,
    Object.entries(constants).map(([name, value]) =>
      slider({
        field: constantField(name),
        id: `constant-${name}`,
        name,
        title: symbol(name),
        value,
        scale: scaleAround(`constant ${name}`, value, "signed"),
        change: (scene, next) => ({ constants: revalued(scene.constants, { [name]: next }) }),
        reshapes: true,
      }),
    ),
    trainedChooser(),
  ];
}
