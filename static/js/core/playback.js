// The playhead, which the plot, the charts and the inspector share. While it is paused, it is the link's step.

import { duration, finalStep, trails } from "./runs.js";
import { set, show, state } from "./store.js";

const SECONDS = 8;
let frame = 0;

/** The server leaves out what an exercise hides. The page holds the playhead, asks for no map, and offers the answer. */
export const inExercise = () => state.show.exercise;

/** Where the scene's steps end, or the last run if all have stopped before. */
export function timelineEnd() {
  const ends = inExercise() ? [] : trails().map(({ samples }) => finalStep(samples));
  const allStopped = ends.length > 0 && Math.max(...ends) < (state.paths?.asked.steps ?? 0);
  return Math.min(duration(state.scene), allStopped ? Math.max(1, ...ends) : Infinity);
}

export const lastStep = () => (inExercise() ? (state.show.step ?? 0) : timelineEnd());

/** Between two steps during playback. */
export const playhead = () => Math.min(state.cursor ?? state.show.step ?? Infinity, lastStep());

export const currentStep = () => Math.floor(playhead());

/** @param {Maybe} cursor @param {Maybe} step */
function rest(cursor, step) {
  set({ cursor, playing: false });
  if (state.show.step !== step) show({ step });
}

/** Pause at a step. @param {number} wanted */
export function seek(wanted) {
  const step = Math.max(0, Math.min(Math.round(wanted), lastStep()));
  if (inExercise()) rest(step, state.show.step);
  else rest(null, step);
}

/** Stop at the end, but leave the link to play. */
export const showEnd = () => rest(null, null);

/** @param {number} [from] */
export function play(from = playhead() >= lastStep() ? 0 : playhead()) {
  if (inExercise()) return;
  rest(from, null);
  set({ playing: true });
  let before = performance.now();
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(function advance(now) {
    if (!state.playing) return;
    const seconds = state.paths ? Math.max(0, Math.min(now - before, 100)) / 1000 : 0;
    before = now;
    const cursor = playhead() + seconds * state.speed * Math.max(3, lastStep() / SECONDS);
    if (cursor >= lastStep()) return showEnd();
    set({ cursor });
    frame = requestAnimationFrame(advance);
  });
}

export const toggle = () => (state.playing ? seek(currentStep()) : play());

/** Play from the start; or, for those who ask for less motion, show the end. */
export function rewind() {
  if (inExercise()) return;
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) showEnd();
  else play(0);
}

/** A scene that has just been opened plays, unless it was paused. */
export const playOrHold = () => state.show.step === null && rewind();

/** With the step inspector open, the answer is the next step; otherwise, the rest of the run. */
export function reveal() {
  const [hidden, step] = [inExercise(), currentStep()];
  show({ exercise: false, revealed: state.show.lesson !== null });
  if (hidden && state.show.tab === "step") seek(step + 1);
  else if (hidden) play(step < lastStep() ? step : 0);
}

export function leaveLesson() {
  const [hidden, step] = [inExercise(), currentStep()];
  show({ lesson: null, page: 1, exercise: false, revealed: false });
  if (hidden) seek(step);
}
