// Changing the scene. Sliders and drags change it at once; anything typed is first checked by the server.

import { play, rewind, seek } from "./playback.js";
import { ask, digests, pause, problemOf } from "./server.js";
import { set, setEntry, setup, show, state } from "./store.js";

/** @typedef {{scene: Scene, info: Description}} Version */
/** @type {Version[]} */
const past = [];
/** @type {Version[]} */
const future = [];
let lastEdit = { gesture: "", time: 0 };
let proposals = 0;
/** While a new formula is being typed, these follow it, until the user sets them. */
const automatic = { frame: false, rates: false };

const STALE = {
  paths: null,
  critical: null,
  layers: null,
  probe: null,
  step: null,
  series: null,
  basins: null,
  rival: null,
  sweep: null,
  batch: null,
  fit: null,
  race: null,
  comparison: null,
};

/** @param {Scene} scene */
const identity = (scene) =>
  JSON.stringify([scene.f, scene.axes, scene.model, scene.loss, scene.data?.standardize, scene.data?.names]);

/** @param {Version} version */
function enter({ scene, info }) {
  const old = state.scene;
  if (old && identity(old) !== identity(scene)) {
    set({ ...STALE, era: state.era + 1 });
    show({ at: null });
  }
  const gone = (/** @type {Maybe} */ run) => run !== null && run >= Math.max(1, scene.runs.length);
  const { focus, versus, tab, plot } = state.show;
  if (gone(focus) || gone(versus)) show({ focus: 0, versus: null });
  if (tab === "fit" && !scene.data) show({ tab: "points" });
  if (plot !== "flat" && scene.axes.length === 1) show({ plot: "flat" });
  set({ scene, info, history: past.length + future.length / 1000 });
  if (old && old.steps !== scene.steps && state.playhead >= Math.min(old.steps, scene.steps))
    set({ playhead: scene.steps });
}

/** Changes that follow each other closely with one `gesture` are one step of undo. @param {Version} version */
function commit(version, gesture = "") {
  const continues =
    gesture && gesture === lastEdit.gesture && (state.dragging || performance.now() - lastEdit.time < 1200);
  if (state.scene && !continues) past.push({ scene: state.scene, info: state.info });
  past.splice(0, past.length - 200);
  future.length = 0;
  lastEdit = { gesture, time: performance.now() };
  enter(version);
}

/** @param {Version[]} from @param {Version[]} to */
function travel(from, to) {
  const version = from.pop();
  if (!version) return;
  to.push({ scene: state.scene, info: state.info });
  lastEdit.gesture = "";
  proposals++;
  set({ drafts: {} });
  enter(version);
  redescribe();
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);
export const canUndo = () => state.history >= 1;
export const canRedo = () => state.history % 1 > 0;

/** @param {SceneChange} change */
function noteChoices(change) {
  if (change.start || change.view || change.constants) automatic.frame = false;
  if (change.runs) automatic.rates = false;
}

/** For changes that can't be wrong. @param {Partial<Scene>} change @param {string} [gesture] */
export function edit(change, gesture) {
  noteChoices(change);
  if (gesture) setEntry("drafts", gesture, null);
  commit({ scene: { ...state.scene, ...change }, info: state.info }, gesture);
  if (change.start && state.playing) seek(state.scene.steps, false);
}

/** @param {SceneChange} candidate @returns {Promise<Version>} */
async function described(candidate) {
  /** @type {Description} */
  const info = await ask("describe", candidate);
  const { show: _show, lang: _lang, ...scene } = info.scene;
  if (candidate.data?.x && info.sha256) {
    digests.set(candidate.data.x, info.sha256);
    scene.data = candidate.data;
  }
  return { scene, info };
}

/** After a change of language, titles must be fetched again. */
export async function redescribe() {
  const turn = proposals;
  const { info } = await described(state.scene);
  if (turn === proposals) set({ info });
}

/**
 * If the server refuses the change, the scene stays, and the problem is shown at `field`.
 * @param {SceneChange} change
 * @param {{field?: string, text?: string, retune?: boolean, typing?: boolean}} [options]
 * @returns {Promise<boolean>} whether the change was made
 */
export async function propose(change, { field = "", text = "", retune = false, typing = false } = {}) {
  const turn = ++proposals;
  const before = state.scene;
  if (field) setEntry("drafts", field, { text });
  try {
    const { scene, info } = await described({ ...before, ...change });
    // A new name may be the first letters of a function.
    if (typing && Object.keys(info.names).some((name) => !(name in state.info.names) && text.trimEnd().endsWith(name)))
      await pause(450);
    if (turn !== proposals) return false;
    if (retune)
      scene.runs = scene.runs.map((run) =>
        run.optimizer ? { ...run, params: { ...run.params, lr: info.rates[run.optimizer] } } : run,
      );
    else if (!typing || change.runs) noteChoices(change);
    setEntry("drafts", field, null);
    commit({ scene, info }, field);
    return true;
  } catch (error) {
    const problem = problemOf(error);
    if (problem && field && state.drafts[field]?.text === text) setEntry("drafts", field, { text, problem });
    if (problem && !field) set({ notices: [problem.message] });
    return false;
  }
}

/** @param {number} index @param {Partial<Run>} change */
export const withRun = (index, change) => ({
  runs: state.scene.runs.map((run, i) => (i === index ? { ...run, ...change } : run)),
});

/** @param {number} index @param {Record<string, number>} params */
export const withParams = (index, params) =>
  withRun(index, { params: { ...state.scene.runs[index].params, ...params } });

const UNFRAMED = { axes: null, constants: null, view: null, start: null };

/** @param {boolean} batches */
const plainRuns = (batches) =>
  state.scene.runs.map((run) => ({ ...run, start: null, batch: batches ? run.batch : null }));

/** Another surface, with the same optimizers at rates that suit it. @param {SceneChange} source @param {string} [field] */
export async function choose(source, field) {
  const change = {
    ...UNFRAMED,
    f: null,
    data: null,
    model: null,
    loss: null,
    steps: null,
    runs: plainRuns(Boolean(source.data)),
    ...source,
  };
  if (!(await propose(change, { retune: true, field }))) return false;
  Object.assign(automatic, { frame: false, rates: false });
  set({ drafts: {}, notices: [] });
  show({ lesson: null, page: 1, exercise: false, ...(source.data && !state.show.map ? { tab: "fit" } : {}) });
  rewind();
  return true;
}

/** A small change to a formula keeps the view and the rates; a new formula gets its own. @param {string} text */
export function retype(text) {
  const field = state.scene.data ? "model" : "f";
  const old = state.drafts[field]?.text ?? state.info.text;
  const half = Math.ceil(old.length / 2);
  const kept =
    old.length > 3 &&
    text.length > 3 &&
    (text.startsWith(old.slice(0, half - 1)) || text.endsWith(old.slice(1 - half)));
  if (!kept) Object.assign(automatic, { frame: true, rates: true });
  const frame = automatic.frame ? { ...UNFRAMED, runs: plainRuns(field === "model") } : { axes: null };
  return propose({ ...frame, [field]: text }, { field, text, retune: automatic.rates, typing: true });
}

/** Enter a whole scene, as from a link or a file. @param {Partial<WholeScene>} whole */
export async function load({ show: shown, lang: _lang, ...scene }) {
  proposals++;
  commit(await described(scene));
  Object.assign(automatic, { frame: false, rates: false });
  set({ show: { ...setup.show, ...shown }, drafts: {}, revealed: false, expanded: null, plotted: [] });
  enter({ scene: state.scene, info: state.info });
  if (state.show.step !== null || state.show.exercise) seek(state.show.step ?? 0);
  else rewind();
}

export function reveal() {
  const concealed = state.show.exercise;
  show({ exercise: false });
  set({ revealed: true });
  if (concealed) play();
}
