// Changing the scene. A change is a function of the scene as it is when its turn comes.

import { viewHolding } from "./changes.js";
import { mappedRuns } from "./picture.js";
import { showEnd } from "./playback.js";
import { problemOf } from "./server.js";
import { set, show, state } from "./store.js";
import { enqueue, inTurn } from "./turns.js";
import { finishTyping } from "./typing.js";
import { accept, current, currentVisit, resolved, travel } from "./versions.js";

/** Edits of one name that follow within this long, with no press of the pointer between, are one step of undo. */
const GESTURE_PATIENCE = 1200;
let gesture = { name: "", time: 0 };

export function endGesture() {
  gesture = { name: "", time: 0 };
}

/** @param {string} name */
function gestureFor(name) {
  const goesOn =
    name && name === gesture.name && (state.dragging || performance.now() - gesture.time < GESTURE_PATIENCE);
  if (!goesOn) gesture = { name, time: 0 };
  gesture.time = performance.now();
  return gesture;
}

/** @param {Scene} scene */
const shapeOf = ({ axes, data, network }) => `${currentVisit()} ${axes.length} ${Boolean(data)} ${Boolean(network)}`;

/**
 * For a change that can't be wrong, such as a drag's. It is shown at once, even while earlier ones wait for the server.
 * @param {(scene: Scene) => Partial<Scene>} change @param {string} [gestureName]
 */
export function edit(change, gestureName = "") {
  finishTyping();
  const [shape, own] = [shapeOf(state.scene), gestureFor(gestureName)];
  // An earlier change may yet make it a scene in which this one means nothing.
  const preview = (/** @type {Scene} */ scene) => (shapeOf(scene) === shape ? { ...scene, ...change(scene) } : scene);
  const take = () => accept({ ...current(), scene: preview(current().scene) }, own);
  if (enqueue({ take, preview })) set({ scene: preview(state.scene) });
}

/** Select a place, and widen the view if it lies beyond. @param {Point} at */
export function bringIntoView(at) {
  const isBeyond = viewHolding(state.scene.view, [at]).some((edge, i) => edge !== state.scene.view[i]);
  if (isBeyond) edit(({ view }) => ({ view: viewHolding(view, [at]) }));
  show({ at, follow: false });
}

/** Playback would hide where the runs go from the new start. @param {Point} start @param {string} [gestureName] */
export function moveStart(start, gestureName) {
  // A basin map promises the path from that start, so its runs must begin there and be seen.
  const mapped = mappedRuns().map((index) => state.scene.runs[index].$id);
  const released = (/** @type {Run} */ run) =>
    mapped.includes(run.$id) ? { ...run, start: null, hidden: false } : run;
  edit(({ runs }) => (mapped.length ? { start, runs: runs.map(released) } : { start }), gestureName);
  if (state.playing) showEnd();
}

/**
 * Do something that asks the server, in its turn. If the server refuses, say why.
 * @param {() => Promise<unknown>} action @returns {Promise<boolean>} whether it was done
 */
export function attempt(action) {
  finishTyping();
  return inTurn(async () => {
    try {
      if (state.notices.length) set({ notices: [] });
      await action();
      return true;
    } catch (error) {
      set({ notices: [problemOf(error).message] });
      return false;
    } finally {
      set({ answers: state.answers + 1 });
    }
  });
}

/**
 * For a change that the server must check or complete. Until it has, and if it refuses, the scene stays.
 * @param {(version: Version) => Spec} change @param {() => void} [afterwards] once it is made, before any later one
 */
export const propose = (change, afterwards) =>
  attempt(async () => {
    accept(await resolved({ ...current().scene, ...change(current()) }));
    afterwards?.();
  });

/** Resolves when every change so far, typed ones too, has been made or refused. */
export function settled() {
  finishTyping();
  return inTurn(() => {});
}

/** @param {number} way */
function step(way) {
  finishTyping();
  enqueue({ take: () => travel(way) });
}

export const undo = () => step(-1);
export const redo = () => step(1);
