// What the picture is of, and its layers. The server describes them, and the page only puts them in order.

import { currentStep, inExercise, playhead } from "./playback.js";
import { hasRule, placeOf, positionAt, trailOf, trails } from "./runs.js";
import { isSliced } from "./slices.js";
import { state } from "./store.js";
import { sideOf } from "./view.js";

/** As a share of the view's side. */
const SAME_PLACE = 1e-5;

export const isSolid = () => state.show.plot !== "flat" && state.scene.axes.length === 2;

/** The lesson's page, once its words have come. */
export function currentLesson() {
  const { lesson, show } = state;
  return lesson?.asked.lesson === show.lesson && lesson.asked.page === show.page ? lesson : null;
}

/** Whether a chart of the selected run's variables stands in place of the surface. */
export const isCharted = () => Boolean(currentLesson()?.chart) && hasRule(state.show.focus);

/** The run whose basins each pane shows. Empty if there is no map. */
export function mappedRuns() {
  const { map, focus, versus } = state.show;
  if (map !== "basins" || isSliced(state.scene) || inExercise() || !hasRule(focus)) return [];
  return versus !== null && hasRule(versus) && !isSolid() ? [focus, versus] : [focus];
}

/** The update that led to the playhead, or 0 if the selected run made none. */
export function focusedStep() {
  return Math.min(Math.max(1, currentStep()), trailOf(state.show.focus)?.last_update ?? 0, state.scene.steps);
}

/** The point that the inspector explains. */
export function inspectedPoint() {
  const trail = state.show.follow && trailOf(state.show.focus);
  return trail ? positionAt(trail.samples, playhead()) : (state.show.at ?? state.scene.start);
}

/** The listed critical point at a place, if there is one. @param {Point | null} at */
export function criticalAt(at) {
  const { view } = state.scene;
  const { points = [], outside = [] } = state.points?.found ?? {};
  const gap = (/** @type {Api.CriticalPoint} */ point) =>
    Math.max(...placeOf(point).map((value, i) => Math.abs(value - (at?.[i] ?? NaN)) / sideOf(view, i)));
  return [...points, ...outside].filter((point) => gap(point) <= SAME_PLACE).sort((a, b) => gap(a) - gap(b))[0];
}

/** The critical point that is selected, if one is. */
export const selectedCritical = () => (state.show.follow ? undefined : criticalAt(state.show.at));

/** @param {number} pane @param {({drawing: Api.Drawing} | null)[]} results */
const layersOf = (pane, ...results) =>
  results.flatMap((result) => result?.drawing.layers ?? []).filter(({ panes }) => panes.includes(pane));

/** The image under the contours: of several, the last. @param {number} pane */
export const imageLayers = (pane) =>
  layersOf(pane, state.fields, state.basins, state.rival)
    .filter(({ kind }) => kind === "image")
    .slice(-1);

/** Those that change with the playhead, under the trails. @param {number} pane */
export const batchLayers = (pane) => layersOf(pane, state.batch);

/** @param {number} pane @param {Results["paths"]} [result] */
export const trailLayers = (pane, result) => trails(result).filter(({ panes }) => panes.includes(pane));

/** Those over the trails. @param {number} pane */
export const markLayers = (pane) =>
  layersOf(pane, state.fields, state.basins, state.rival, state.probe, state.step, state.points).filter(
    ({ kind }) => kind !== "image",
  );

export const startLayers = () => (state.paths?.drawing.layers ?? []).filter((layer) => layer.kind === "marks");

/** Those that have labels, or that labels must avoid. @param {number} pane @returns {Layer[]} */
export const labelledLayers = (pane, shownTrails = trailLayers(pane)) => [
  ...markLayers(pane),
  ...batchLayers(pane),
  ...startLayers(),
  ...shownTrails,
];

/** @param {number} pane @returns {Layer[]} */
export function paneLayers(pane) {
  if (isCharted()) return pane ? [] : (state.series?.lines ?? []);
  return [...imageLayers(pane), ...batchLayers(pane), ...trailLayers(pane), ...markLayers(pane), ...startLayers()];
}
