// The scene that the server last accepted, the ones before and after it, and keeping what is shown true to it.

import { chartsOf, tabsOf } from "./layout.js";
import { duration } from "./runs.js";
import { ask, digests, keyOf } from "./server.js";
import { isPlane, isSliced } from "./slices.js";
import { set, show, state } from "./store.js";
import { previewed } from "./turns.js";

/** @typedef {Version & {show: Show, visit: number}} Memory */

const UNDO_STEPS = 200;
/** @type {Memory[]} */
const past = [];
/** @type {Memory[]} */
const future = [];
/** @type {Version} */
let accepted;
/** A visit begins with a link, a file, a lesson's page or a choice from the gallery. */
let [visit, visits] = [0, 0];
let lastRunId = 0;
/** @type {unknown} */
let lastGesture = null;

export const current = () => accepted;

/** @returns {Memory} */
export const memory = () => ({ ...accepted, show: state.show, visit });

export const currentVisit = () => visit;

export const newRunId = () => ++lastRunId;

/** Have the server check a spec and fill in the rest. It throws a Refusal if it can't. @param {Spec} spec @returns {Promise<Version>} */
export async function resolved(spec) {
  const info = await ask("describe", spec);
  const { v: _v, lang: _lang, show: _show, ...scene } = info.scene;
  // Columns are not sent back.
  const runs = scene.runs.map((run, i) => {
    const { $id = newRunId(), recorded = null } = spec.runs?.[i] ?? {};
    if (recorded?.x && run.recorded?.sha256) digests.set(recorded.x, run.recorded.sha256);
    return { ...run, $id, recorded };
  });
  const { x = null, y = null } = spec.data ?? {};
  if (x && info.sha256) digests.set(x, info.sha256);
  return { scene: { ...scene, runs, data: scene.data && { ...scene.data, x, y } }, info };
}

/** Results for a scene in which this differs would be wrong, and not only late. @param {Scene} scene */
const surfaceOf = ({ f, axes, train, model, network, plane, loss, holdout, data }) =>
  keyOf([f, axes, train, model, network, plane, loss, holdout, data?.standardize, data?.standardize_y]);

/** The runs that were selected in one scene, in the next. @param {Scene} old @param {Scene} scene */
function carriedRuns(old, scene) {
  const { focus, versus } = state.show;
  const indexNow = (/** @type {number} */ index) => scene.runs.findIndex(({ $id }) => $id === old.runs[index]?.$id);
  return {
    focus: Math.max(0, indexNow(focus)),
    versus: versus === null || indexNow(versus) < 0 ? null : indexNow(versus),
  };
}

/** The playhead and the selected point of one scene, in the next. The end stays the end. @param {Scene} old @param {Show} shown @param {Scene} scene */
export function carriedPlaces(old, { step, at, exercise }, scene) {
  const atEnd = step !== null && !exercise && step >= duration(old);
  return {
    step: atEnd ? duration(scene) : step && Math.min(step, duration(scene)),
    at: surfaceOf(old) === surfaceOf(scene) ? at : null,
  };
}

/** A slice opens with its inspector, which says what the picture leaves out, unless a large chart needs the room. @param {Show} shown @param {Scene} scene @param {boolean} opening */
function fittedTab({ tab, enlarged }, scene, opening) {
  if (tabsOf(scene).includes(tab)) return tab;
  return isSliced(scene) && ((opening && !enlarged) || tab !== "points") ? (tabsOf(scene)[0] ?? "points") : "points";
}

/** Without what the scene doesn't have. @param {Show} shown @param {Scene} scene @param {boolean} opening @returns {Show} */
const fittedShow = (shown, scene, opening) => ({
  ...shown,
  focus: shown.focus < scene.runs.length ? shown.focus : 0,
  versus: shown.versus !== null && shown.versus < scene.runs.length ? shown.versus : null,
  step: shown.step && Math.min(shown.step, duration(scene)),
  at: shown.at?.length === scene.axes.length && !isPlane(scene) ? shown.at : null,
  tab: fittedTab(shown, scene, opening),
  follow: shown.follow || (opening && scene.train.length > 0 && !shown.at && scene.runs.length > 0),
  map: isSliced(scene) ? null : shown.map,
  chart: chartsOf(scene).includes(shown.chart) ? shown.chart : "loss",
});

/** A refused text belongs to the visit that is over. Any other was typed since, and has its turn to come. */
const unrefusedDrafts = () =>
  Object.fromEntries(Object.entries(state.drafts).filter(([, { over }]) => over === undefined));

/** @param {Version} version @param {Show} [shown] for another visit: all that is shown */
function enter({ scene, info }, shown) {
  const old = accepted?.scene;
  accepted = { scene, info };
  if (shown || surfaceOf(old) !== surfaceOf(scene)) set({ era: state.era + 1 });
  if (shown) set({ cursor: null, playing: false, expanded: null, plotted: [], drafts: unrefusedDrafts() });
  set({ scene: previewed(scene), info, canUndo: past.length > 0, canRedo: future.length > 0 });
  const fitted = fittedShow(
    shown ?? { ...state.show, ...carriedRuns(old, scene), ...carriedPlaces(old, state.show, scene) },
    scene,
    Boolean(shown) || !isSliced(old),
  );
  if (keyOf(fitted) !== keyOf(state.show)) show(fitted);
}

function remember() {
  if (accepted) past.push(memory());
  past.splice(0, past.length - UNDO_STEPS);
  future.length = 0;
}

/** Make a version the scene. Changes in a row with one `gesture` are one step of undo. @param {Version} version @param {unknown} [gesture] */
export function accept(version, gesture = null) {
  const key = keyOf(version.scene);
  if (key !== keyOf(accepted.scene)) {
    const continued = gesture !== null && gesture === lastGesture;
    const backAtItsStart = continued && keyOf(past.at(-1)?.scene) === key;
    if (backAtItsStart) past.pop();
    if (!continued) remember();
    lastGesture = backAtItsStart ? null : gesture;
  }
  enter(version);
}

/** Begin a visit. @param {Version} version @param {Show} shown */
export function arrive(version, shown) {
  remember();
  [visit, lastGesture] = [++visits, null];
  enter(version, shown);
}

/** The modes that belong to the window, and not to a visit. */
export const windowModes = () => ({ embed: state.show.embed, present: state.show.present });

/** @param {number} way -1 to undo, 1 to redo */
export function travel(way) {
  const [from, to] = way < 0 ? [past, future] : [future, past];
  const target = from.pop();
  if (!target) return;
  to.push(memory());
  const shown = target.visit === visit ? undefined : { ...target.show, ...windowModes() };
  [visit, lastGesture] = [target.visit, null];
  enter(target, shown);
}

/** Drags and the language change a scene's description too. @param {Scene} scene @param {Api.Description} info */
export function redescribe(scene, info) {
  if (keyOf(scene) !== keyOf(accepted.scene) || keyOf(info) === keyOf(accepted.info)) return;
  accepted = { ...accepted, info };
  set({ info });
}
