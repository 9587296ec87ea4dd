// Reading runs and their trails, which may be thinned, and may lag behind the scene.

import { state } from "./store.js";

/** A trail, with the place that its run has in the scene now. @typedef {Api.Trail & {index: number}} Trail */

/** Where the timeline ends. A recorded run is never cut. @param {Scene} scene */
export const duration = ({ steps, runs }) =>
  Math.max(steps, ...runs.map(({ recorded }) => (recorded?.x?.length ?? 1) - 1));

/** The name of a run's colour. @param {number} index */
export const runColor = (index) => `run${state.info.runs[index]?.color ?? 0}`;

/** @param {Maybe} index */
export const hasRule = (index) => index !== null && Boolean(state.info.runs[index]?.rule);

/** The place in the scene of a run that a result was asked for, or -1. @param {Run} run */
export const indexOf = (run) => state.scene.runs.findIndex(({ $id }) => $id === run.$id);

/** Those of the runs that the scene still has. @param {Results["paths"]} [result] @returns {Trail[]} */
export function trails(result = state.paths) {
  if (!result) return [];
  return result.drawing.layers
    .flatMap((layer) => (layer.kind === "trail" ? [{ ...layer, index: indexOf(result.asked.runs[layer.run]) }] : []))
    .filter(({ index }) => index >= 0);
}

/** @param {number} index */
export const trailOf = (index) => trails().find((trail) => trail.index === index);

export const unhiddenTrails = () => trails().filter(({ index }) => !state.scene.runs[index].hidden);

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

/** @param {Api.Samples} samples */
export const finalStep = (samples) => samples.steps?.at(-1) ?? samples.x.length - 1;

/** @param {{x: number, y: Maybe}} point @returns {Point} */
export const placeOf = ({ x, y }) => (y === null ? [x] : [x, y]);

/** @param {Api.Samples} samples @param {number} step @returns {Point} */
export function positionAt(samples, step) {
  const i = entryAt(samples.steps, samples.x.length, step);
  return placeOf({ x: samples.x[i], y: samples.y?.[i] ?? null });
}

/** The loss at a step, or else at the last one before it that has one. @param {Api.Samples} samples @param {number} step */
export function lossAt(samples, step) {
  const i = entryAt(samples.loss_steps, samples.loss.length, step);
  return {
    value: samples.loss[i],
    exact: (samples.loss_steps?.[i] ?? i) === Math.min(Math.floor(step), finalStep(samples)),
  };
}
