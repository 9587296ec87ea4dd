// The scene's versions, for undo and redo.

import { set, show, state } from "./store.js";

/** @typedef {{scene: Scene, info: Description}} Version */
/** @typedef {Version & {lesson: Partial<Show>, loaded: Scene | null}} Memory */
/** @type {Memory[]} */
const past = [];
/** @type {Memory[]} */
const future = [];
let lastEdit = { gesture: "", time: 0 };

const OF_THE_SURFACE = "paths critical layers probe step series basins rival sweep batch fit race comparison summary";
const STALE = Object.fromEntries(OF_THE_SURFACE.split(" ").map((name) => [name, null]));

/** @param {Scene} scene */
const identity = ({ f, axes, model, loss, data }) => JSON.stringify([f, axes, model, loss, data?.standardize]);

/** Results so far belong to another surface. */
export const startEra = () => set({ ...STALE, era: state.era + 1 });

/** Drop what the page shows that the scene no longer has. */
export function mendShow() {
  const { runs, data, axes } = state.scene;
  const { focus, versus, tab, plot } = state.show;
  if (Math.max(focus, versus ?? 0) >= Math.max(1, runs.length)) show({ focus: 0, versus: null });
  if (tab === "fit" && !data) show({ tab: "points" });
  if (plot !== "flat" && axes.length === 1) show({ plot: "flat" });
}

/** @param {Version} version */
function enter({ scene, info }) {
  const old = state.scene;
  if (old && identity(old) !== identity(scene)) {
    startEra();
    show({ at: null });
  }
  set({ scene, info, canUndo: past.length > 0, canRedo: future.length > 0 });
  mendShow();
  if (old && old.steps !== scene.steps && state.playhead >= Math.min(old.steps, scene.steps))
    set({ playhead: scene.steps });
}

/** @returns {Memory} */
function now() {
  const { lesson, page, exercise } = state.show;
  return { scene: state.scene, info: state.info, lesson: { lesson, page, exercise }, loaded: state.loaded };
}

export function forgetHistory() {
  past.length = 0;
  set({ canUndo: false });
}

// Each press of the pointer begins a new gesture.
addEventListener("pointerdown", () => Object.assign(lastEdit, { gesture: "" }), true);

/** Changes of one `gesture` that follow within `patience` ms are one step of undo. @param {Version} version */
export function commit(version, gesture = "", patience = 1200) {
  const recent = state.dragging || performance.now() - lastEdit.time < patience;
  if (state.scene && !(gesture && gesture === lastEdit.gesture && recent)) past.push(now());
  past.splice(0, past.length - 200);
  future.length = 0;
  lastEdit = { gesture, time: performance.now() };
  enter(version);
}

/** @param {number} way -1 to undo, 1 to redo @returns {boolean} whether there was a version to go to */
export function travel(way) {
  const [from, to] = way < 0 ? [past, future] : [future, past];
  const version = from.pop();
  if (!version) return false;
  to.push(now());
  lastEdit.gesture = "";
  enter(version);
  if (version.loaded !== state.loaded || version.lesson.lesson !== state.show.lesson) show(version.lesson);
  set({ loaded: version.loaded });
  return true;
}
