// Scenes of more than two parameters. Their picture is a slice: through the selected run, or a network's plane.

import { playhead } from "./playback.js";
import { entryAt, trailOf } from "./runs.js";
import { keyOf } from "./server.js";
import { set, state } from "./store.js";

/** @param {Scene} scene */
export const isSliced = (scene) => isPlane(scene) || scene.train.length > 0;

/** Whether its axes are only directions, so that no start can be chosen on them. @param {Scene} scene */
export const isPlane = ({ network, grid }) => network !== null || grid !== null;

/** The scene's view. Until the user chooses one, a network's follows from its runs. */
export function sceneView() {
  if (state.scene.view.length) return state.scene.view;
  const lingering = state.ground?.asked.network ? state.ground.asked.view : null;
  return state.paths?.plane?.view ?? lingering ?? [-1, 1, -1, 1];
}

/** With those that are trained as the selected run has them at the playhead. */
export function shownConstants() {
  const { constants, train } = state.scene;
  const samples = train.length > 0 && trailOf(state.show.focus)?.samples;
  if (!samples) return constants;
  const entry = entryAt(samples.steps, samples.x.length, playhead());
  return { ...constants, ...Object.fromEntries(train.map((name) => [name, samples.trained?.[name][entry] ?? 0])) };
}

/** Only what decides a scene's runs. @param {Scene} scene */
export function trainingOf(scene) {
  const { f, axes, constants, train, start, data, model, network, plane, loss, holdout, steps, seed, shuffle } = scene;
  const runs = scene.runs.map((run) => ({ ...run, label: null, hidden: false, color: null }));
  return { f, axes, constants, train, start, data, model, network, plane, loss, holdout, steps, seed, shuffle, runs };
}

/** Whether the ground is that of a plane which the runs have since left. */
export function isOldPlane() {
  const { scene, ground, paths } = state;
  if (!scene.network || !ground) return false;
  return !paths || !ground.asked.network || keyOf(trainingOf(ground.asked)) !== keyOf(trainingOf(paths.asked));
}

/** Until the runs change. */
export const haltTraining = () => set({ halted: keyOf(trainingOf(state.scene)) });

export const isHalted = () => state.halted !== null && state.halted === keyOf(trainingOf(state.scene));
