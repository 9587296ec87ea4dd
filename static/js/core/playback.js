// The playhead, which the plot, the charts and the inspector share.

import { set, show, state } from "./store.js";

const SECONDS = 8;
let frame = 0;

/** In an exercise, later steps stay hidden. */
export const lastStep = () =>
  state.show.exercise ? Math.min(state.show.step ?? 0, state.scene.steps) : state.scene.steps;

export const currentStep = () => Math.floor(state.playhead);

/** Pause at a step. @param {number} step @param {boolean} [remember] whether the link should hold it */
export function seek(step, remember = true) {
  cancelAnimationFrame(frame);
  const playhead = Math.max(0, Math.min(Math.round(step), lastStep()));
  set({ playhead, playing: false });
  const held = remember ? playhead : null;
  if (!state.show.exercise && state.show.step !== held) show({ step: held });
}

export function play() {
  if (state.show.exercise) return;
  seek(state.playhead >= lastStep() ? 0 : state.playhead, false);
  set({ playing: true });
  let before = performance.now();
  frame = requestAnimationFrame(function advance(now) {
    const seconds = Math.max(0, Math.min(now - before, 100)) / 1000;
    before = now;
    const playhead =
      state.playhead + (state.paths ? seconds * state.speed * Math.max(3, state.scene.steps / SECONDS) : 0);
    if (playhead >= lastStep()) return seek(playhead, false);
    set({ playhead });
    frame = requestAnimationFrame(advance);
  });
}

export const toggle = () => (state.playing ? seek(currentStep()) : play());

/** Play from the start; or, for those who ask for less motion, show the end. */
export function rewind() {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  seek(still ? lastStep() : 0, false);
  if (!still) play();
}
