// Reading runs and their paths, which may be thinned.

import { currentStep } from "./playback.js";
import { state, theme } from "./store.js";
import { sideOf } from "./view.js";

/** @typedef {{index: number, path: Path, color: string, title: string}} ShownRun */

/** @param {number} index */
export const runColor = (index) => theme().runs[state.info.runs[index]?.color ?? 0];

/** @returns {ShownRun[]} */
export function shownRuns() {
  const paths = state.paths?.paths ?? [];
  if (paths.length !== state.scene.runs.length) return [];
  const runs = paths.map((path, index) => ({
    index,
    path,
    color: runColor(index),
    title: state.info.runs[index].title,
  }));
  return runs.filter(({ index }) => !state.scene.runs[index].hidden);
}

/** The last entry at or before a step. @param {number[] | null} steps @param {number} length @param {number} step */
export function entryAt(steps, length, step) {
  if (!steps) return Math.min(Math.floor(step), length - 1);
  let [low, high] = [0, length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (steps[middle] <= step) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** @param {Path} path */
export const finalStep = (path) => path.steps?.at(-1) ?? path.x.length - 1;

/** @param {{x: number, y: Maybe}} point @returns {Point} */
export const placeOf = ({ x, y }) => (y === null ? [x] : [x, y]);

/** @param {Path} path @param {number} step @returns {Point} */
export function positionAt(path, step) {
  const i = entryAt(path.steps, path.x.length, step);
  return placeOf({ x: path.x[i], y: path.y?.[i] ?? null });
}

/** @param {Path} path @param {number} step @param {"loss" | "grad_norm"} [reading] */
export function readingAt(path, step, reading = "loss") {
  const i = entryAt(path.loss_steps, path.loss.length, step);
  return {
    value: path[reading][i],
    exact: (path.loss_steps?.[i] ?? i) === Math.min(Math.floor(step), finalStep(path)),
  };
}

/** @returns {Path | undefined} */
export const focusedPath = () => state.paths?.paths[state.show.focus];

/** The update that led to the playhead, or 0 if the selected run made none. */
export function focusedStep() {
  const path = focusedPath();
  return path ? Math.min(Math.max(1, currentStep()), finalStep(path)) : 0;
}

/** The point that the inspector explains. */
export function inspectedPoint() {
  const path = state.show.follow && focusedPath();
  return path ? positionAt(path, state.playhead) : (state.show.at ?? state.scene.start);
}

/** The critical point that is selected, if one is. */
export function selectedCritical() {
  const { at, follow } = state.show;
  const { view } = state.scene;
  const same = (/** @type {Point} */ point) =>
    point.every((value, i) => at && Math.abs(value - at[i]) <= 1e-9 * sideOf(view, i));
  return follow ? undefined : state.critical?.points.find((point) => same(placeOf(point)));
}

/** @param {number} index @returns {Scene} */
export const sceneOfRun = (index) => ({
  ...state.scene,
  runs: state.scene.runs.slice(index, index + 1).map((run) => ({ ...run, label: null, hidden: false })),
});

/** The scene without what can't change the surface, so that a drag asks for nothing again. */
export function surfaceOnly() {
  const { f, axes, constants, view, data, model, loss } = state.scene;
  return { f, axes, constants, view, data, model, loss, start: axes.map((_, i) => view[2 * i]), runs: [] };
}
