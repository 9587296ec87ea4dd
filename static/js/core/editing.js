// Changing the scene. Sliders and drags change it at once; anything typed is first checked by the server.

import { commit, mendShow, startEra, travel } from "./history.js";
import { currentStep, play, rewind, seek } from "./playback.js";
import { ask, digests, pause, problemOf } from "./server.js";
import { set, setEntry, setup, show, state } from "./store.js";

const UNFRAMED = { axes: null, constants: null, view: null, start: null };
/** While a new formula is being typed, these follow it, until the user sets them. */
const automatic = { frame: false, rates: false };
/** Values of names that vanished while their formula or rule was being typed. @type {Record<string, Record<string, number>>} */
let remembered = {};
/** Proposals take turns, so that each builds on the one before. @type {Promise<unknown>} */
let queue = Promise.resolve();

/** @param {SceneChange} candidate @returns {Promise<import("./history.js").Version>} */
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

/** Titles are in the page's language, so they must be fetched again when that changes. */
export async function redescribe() {
  const old = state.info;
  const { info } = await described(state.scene);
  if (state.info === old) set({ info });
}

/** @param {number} way */
function goBack(way) {
  if (!travel(way)) return;
  forgetTyping();
  redescribe();
}

export const undo = () => goBack(-1);
export const redo = () => goBack(1);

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

/** @param {Scene} scene */
const freeNames = ({ axes, constants, runs }) => [
  ...axes,
  ...Object.keys(constants),
  ...runs.flatMap(({ params }) => Object.keys(params)),
];

/**
 * If the server refuses the change, the scene stays, and the problem is shown at `field`.
 * @param {SceneChange | (() => SceneChange)} change a function, if it depends on what a drag may change meanwhile
 * @param {{field?: string, text?: string, retune?: boolean, typing?: boolean}} [options]
 * @returns {Promise<boolean>} whether the change was made
 */
export function propose(change, { field = "", text = "", retune = false, typing = false } = {}) {
  const draft = { text };
  const overtaken = () => field && state.drafts[field] !== draft;
  if (field) setEntry("drafts", field, draft);

  const wanted = () => (change instanceof Function ? change() : change);

  /** @returns {Promise<boolean>} */
  async function check(patience = 500) {
    if (overtaken()) return false;
    const before = state.scene;
    const { scene, info } = await described({ ...before, ...wanted() });
    // A new name may be the first letters of a function.
    const unfinished = typing && freeNames(scene).some((name) => !freeNames(before).includes(name));
    for (let waited = 0; unfinished && waited < patience && !overtaken(); waited += 20) await pause(20);
    if (overtaken() || state.scene !== before) return check(0);
    const tuned = (/** @type {Run} */ run) =>
      run.optimizer ? { ...run, params: { ...run.params, lr: info.rates[run.optimizer] } } : run;
    if (retune) scene.runs = scene.runs.map(tuned);
    else if (!typing) noteChoices(wanted());
    if (state.notices.length) set({ notices: [] });
    setEntry("drafts", field, null);
    commit({ scene, info }, field, typing ? 10_000 : 0);
    return true;
  }

  const done = queue
    .then(() => check())
    .catch((error) => {
      const problem = problemOf(error);
      if (problem && field && !overtaken()) setEntry("drafts", field, { text, problem });
      if (problem && !field) set({ notices: [problem.message] });
      return false;
    });
  queue = done.catch(reportError);
  return done;
}

/** @param {number} index @param {Partial<Run>} change */
export const withRun = (index, change) => ({
  runs: state.scene.runs.map((run, i) => (i === index ? { ...run, ...change } : run)),
});

/** @param {number} index @param {Record<string, number>} params */
export const withParams = (index, params) =>
  withRun(index, { params: { ...state.scene.runs[index].params, ...params } });

/** @param {boolean} batches */
const plainRuns = (batches) =>
  state.scene.runs.map((run) => ({ ...run, start: null, batch: batches ? run.batch : null }));

function forgetTyping() {
  Object.assign(automatic, { frame: false, rates: false });
  remembered = {};
  set({ drafts: {} });
}

/** A change that calls for another view, and rates that suit it. @param {SceneChange} change */
export async function reframe(change) {
  const runs = plainRuns(Boolean({ ...state.scene, ...change }.data));
  if (!(await propose({ ...UNFRAMED, runs, ...change }, { retune: true }))) return false;
  forgetTyping();
  startEra();
  rewind();
  return true;
}

/** Another surface, for the same optimizers. @param {SceneChange} source */
export async function choose(source) {
  if (!(await reframe({ f: null, data: null, model: null, loss: null, steps: null, ...source }))) return;
  show({ lesson: null, page: 1, exercise: false, ...(source.data && !state.show.map ? { tab: "fit" } : {}) });
  rewind();
}

/** A small change to a formula keeps the view and the rates; a new formula gets its own. @param {string} text */
export function retype(text) {
  const field = state.scene.data ? "model" : "f";
  const old = state.drafts[field]?.text ?? state.info.text;
  const half = Math.ceil(old.length / 2) - 1;
  const kept =
    Math.min(old.length, text.length) > 3 && (text.startsWith(old.slice(0, half)) || text.endsWith(old.slice(-half)));
  const holds = (/** @type {string} */ formula, /** @type {string} */ axis) =>
    formula.toLowerCase().includes(axis.toLowerCase());
  if (!kept) Object.assign(automatic, { frame: true, rates: true });
  remembered[field] = kept ? { ...remembered[field], ...state.scene.constants } : {};

  function change() {
    const { axes, constants } = state.scene;
    const lostAxis = axes.some((axis) => holds(state.info.text, axis) && !holds(text, axis) && !"xy".includes(axis));
    if (automatic.frame || lostAxis) return { ...UNFRAMED, runs: plainRuns(field === "model"), [field]: text };
    const values = Object.entries({ ...remembered[field], ...constants }).filter(([name]) => !axes.includes(name));
    return { constants: Object.fromEntries(values), [field]: text };
  }

  return propose(change, { field, text, retune: automatic.rates, typing: true });
}

/** @param {number} index @param {string} text */
export function retypeRule(index, text) {
  const field = `rule-${index}`;
  remembered[field] = { ...remembered[field], ...state.scene.runs[index].params };
  return propose(
    () => withRun(index, { rule: text, params: { ...remembered[field], ...state.scene.runs[index].params } }),
    { field, text, typing: true },
  );
}

/** Enter a whole scene, as from a link or a file. @param {Partial<WholeScene>} whole */
export async function load({ show: shown, lang: _lang, ...scene }) {
  commit(await described(scene));
  startEra();
  forgetTyping();
  set({ show: { ...setup.show, ...shown }, loaded: state.scene, revealed: false, expanded: null, plotted: [] });
  mendShow();
  if (state.show.step !== null || state.show.exercise) seek(state.show.step ?? 0);
  else rewind();
}

/** With the step inspector open, the answer is the next step; otherwise, the rest of the run. */
export function reveal() {
  const { exercise, tab } = state.show;
  show({ exercise: false });
  set({ revealed: true });
  if (exercise && tab === "step") seek(currentStep() + 1);
  else if (exercise) play();
}
