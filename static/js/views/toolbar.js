// Above the plot: what it shows, its legend, and how to look at it.

import { propose } from "../core/editing.js";
import { hasEqualScales, isRailOpen } from "../core/layout.js";
import { imageLayers, isSolid } from "../core/picture.js";
import { inExercise, reveal } from "../core/playback.js";
import { isPlane, isSliced, sceneView, shownConstants } from "../core/slices.js";
import { set, show, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { sideOf } from "../core/view.js";
import { linkOf } from "../core/visits.js";
import { setView } from "../plot/axes.js";
import { button, checkbox, iconButton, mark, math, menu, segments, status, swatch } from "./controls.js";
import { h } from "./dom.js";
import { planeFacts } from "./network.js";

/** @param {number} factor */
function zoom(factor) {
  const [{ axes }, view] = [state.scene, sceneView()];
  const edges = axes.flatMap((_, axis) => {
    const half = sideOf(view, axis) / 2;
    return [-1, 1].map((way) => view[2 * axis] + half + way * factor * half);
  });
  setView(edges);
}

function resetView() {
  show({ camera: null, scales: null });
  propose(() => ({ view: null }));
}

/** @param {Show["layers"][number]} name @param {boolean} on */
export const switchLayer = (name, on) =>
  show({ layers: [...state.show.layers.filter((other) => other !== name), ...(on ? [name] : [])] });

function sliceFacts() {
  const constants = shownConstants();
  const values = state.scene.train.map((name) => `${name} = ${num(constants[name], 3)}`).join(", ");
  const title = state.info.runs[state.show.focus]?.title;
  return h("span", { id: "slice" }, title ? t("slice_through", { title, values }) : t("slice_where", { values }));
}

function legend() {
  if (inExercise())
    return [
      !isSliced(state.scene) && h("span", null, mark("unknown"), t("critical_point")),
      button(t("reveal"), reveal, { class: "primary", hidden: state.show.lesson !== null }),
    ];
  if (imageLayers(0)[0]?.name === "curvature")
    return ["convex", "concave", "saddle_shaped"].map((name) => h("span", null, swatch(name), t(name)));
  const heldOut = state.fields?.drawing.layers.some(({ name }) => name === "held out");
  const dashes = heldOut && h("span", null, swatch("held_out"), t("held_out_loss"));
  if (isSliced(state.scene)) return [isPlane(state.scene) ? planeFacts() : sliceFacts(), dashes];
  const kinds = /** @type {Kind[]} */ (
    state.scene.axes.length === 2 ? ["minimum", "saddle", "maximum"] : ["minimum", "maximum"]
  );
  const marked = state.points?.drawing.layers.some(({ name }) => name === "lowest");
  return [
    ...kinds.map((kind) => h("span", null, mark(kind), t(`kind.${kind}`))),
    marked && h("span", null, mark("lowest"), t("lowest_point")),
    dashes,
  ];
}

export function toolbar() {
  const { plot, layers, embed, present } = state.show;
  const { axes, holdout } = state.scene;
  const [planar, samples] = [axes.length === 2, state.ground?.samples];
  const layer = (/** @type {Show["layers"][number]} */ name) =>
    checkbox(t(`layer_${name}`), layers.includes(name), (on) => switchLayer(name, on));
  const equal = checkbox(t("equal_scales"), hasEqualScales(), (on) => show({ scales: on ? "equal" : "free" }));
  const flipRail = () => set({ railOpen: !isRailOpen() });
  return [
    !embed && iconButton("left_panel", t("controls"), flipRail, { id: "fold-rail", "aria-expanded": isRailOpen() }),
    (embed || present) && math(state.info.formula, "typeset"),
    h("div.legend", null, samples && h("b", { id: "rough" }, t("rough_picture", { count: count(samples) })), legend()),
    h(
      "div.tools",
      null,
      isSolid() && checkbox(t("log_height"), plot === "3d_log", (log) => show({ plot: log ? "3d_log" : "3d" })),
      menu(
        "layer-menu",
        t("layers"),
        planar && !isPlane(state.scene) && [layer("arrows"), layer("flow"), layer("curvature")],
        holdout > 0 && layer("held_out"),
        !isSliced(state.scene) && layer("undecided"),
        planar && !isSolid() && equal,
      ),
      iconButton("minus", t("zoom_out"), () => zoom(1.6)),
      iconButton("plus", t("zoom_in"), () => zoom(1 / 1.6)),
      iconButton("fit", t("reset_view"), resetView),
      planar &&
        segments(
          plot === "flat",
          [
            [true, "2D"],
            [false, "3D"],
          ],
          (flat) => show({ plot: flat ? "flat" : "3d" }),
        ),
      embed && button(t("open_full"), async () => open(await linkOf(() => ({ embed: false })), "_blank", "noopener")),
      present && iconButton("close", t("stop_presenting"), () => show({ present: false })),
    ),
    state.scene.data && status("ground")[0],
  ];
}

export function caption() {
  const { f, data } = state.scene;
  const { surfaces, data_sets } = state.words.catalog;
  const item = data ? data_sets.find(({ name }) => name === data.set) : surfaces.find(({ name }) => name === f);
  const { lesson } = state.show;
  if (state.basins) return t("basins_caption");
  return [
    lesson === null && !inExercise() && item && h("span", { title: item.about }, item.about),
    !isSolid() &&
      !isPlane(state.scene) &&
      h(
        "span.hint",
        null,
        t(
          state.show.tab === "inspect"
            ? "hint_inspect"
            : matchMedia("(pointer: coarse)").matches
              ? "hint_touch"
              : "hint_start",
        ),
      ),
  ];
}
