// Opening another scene: a link, a file, a lesson's page or a surface. Each is an entry in the browser's history.

import { onSurface } from "./changes.js";
import { attempt, settled } from "./editing.js";
import { formulaField } from "./fields.js";
import { shownExtent, shownScales } from "./layout.js";
import { playOrHold } from "./playback.js";
import { query } from "./query.js";
import { ask, keyOf, problemOf } from "./server.js";
import { effect, set, setup, state } from "./store.js";
import { t } from "./text.js";
import { isIdle } from "./turns.js";
import { finishTyping, isTyping, type } from "./typing.js";
import { arrive, current, memory, resolved, windowModes } from "./versions.js";

const KEPT_ENTRIES = 50;
/** What was in each entry when it was left. Its address may lag, or be too long to hold it. @type {Map<number, import("./versions.js").Memory>} */
const left = new Map();
/** The entry that the scene belongs to. The browser may already be at another. */
let entry = 0;
/** The visits that have been asked for, and are not over. */
let awaited = 0;

/** @param {Partial<Show>} [shown] */
export const wholeScene = (shown) => ({ ...state.scene, lang: state.lang, show: { ...state.show, ...shown } });

/** The scene with as much ground as the plot shows. @param {Partial<Show>} [shown] */
export const picturedScene = (shown) => ({ ...wholeScene({ ...shown, scales: shownScales() }), extent: shownExtent() });

/** The link, with all that has been typed so far. @param {() => Partial<Show>} [shown] */
export async function linkOf(shown) {
  await settled();
  return new URL((await ask("link", wholeScene(shown?.()))).link, location.href).href;
}

/** The link without a wait, if the server has already given it for the scene as it is. */
export function knownLink() {
  const { link } = state;
  const isCurrent = link && isIdle() && !isTyping() && keyOf(link.asked) === keyOf(wholeScene());
  return isCurrent ? new URL(link.link, location.href).href : null;
}

function beginEntry() {
  entry = Math.random(); // unlike a count, it can't meet an entry from before a reload
  history.replaceState({ entry }, "");
}

function reserveEntry() {
  if (!history.state?.reserved) history.pushState({ entry: history.state?.entry, reserved: true }, "");
}

/**
 * An attempt that may open another scene. Its entry is made at once, so that Back before the reply only calls it off.
 * @param {() => Promise<unknown>} action
 */
export async function attemptVisit(action) {
  reserveEntry();
  awaited++;
  return attempt(async () => {
    try {
      await action();
    } finally {
      if (--awaited === 0 && history.state?.reserved) history.go(-1);
    }
  });
}

function showAddress() {
  const { link, failures } = state;
  // A link that no longer holds the scene must not stay in the address bar.
  if ((link || failures.link) && history.state?.entry === entry)
    history.replaceState(history.state, "", link?.link ?? location.pathname);
}

function leaveEntry() {
  left.set(entry, memory());
  if (left.size > KEPT_ENTRIES) left.delete([...left.keys()][0]);
}

/** @param {Version} version @param {Show} shown @param {boolean} isNew whether it needs a new entry */
function visit(version, shown, isNew) {
  const placeOf = (/** @type {Scene} */ scene, /** @type {Show} */ { lesson, page }) =>
    keyOf([{ ...scene, runs: scene.runs.map((run) => ({ ...run, $id: 0 })) }, lesson, page]);
  if (isNew && !history.state?.reserved) return; // the user has gone back meanwhile
  if (isNew && placeOf(version.scene, shown) !== placeOf(current().scene, state.show)) {
    leaveEntry();
    beginEntry();
    if (awaited > 1) reserveEntry();
  }
  arrive(version, shown);
  playOrHold();
}

/** @param {Api.Scene} whole @param {Partial<Show>} kept @param {boolean} isNew */
async function open({ show: shown, lang: _lang, ...spec }, kept, isNew) {
  visit(await resolved(spec), { ...shown, ...kept }, isNew);
}

/** As much of the browser's address as makes a scene. */
async function openAddress() {
  const { scene, problems, draft } = await ask("open", { link: location.search + location.hash });
  await open(scene, {}, false);
  if (problems.length) set({ notices: [t("link_damaged"), ...problems] });
  if (draft) {
    type(formulaField, draft);
    finishTyping();
  }
}

/** In a turn that has begun. @param {string} lesson @param {number} page */
export async function enterLesson(lesson, page) {
  const reply = await ask("lesson", { lesson, page });
  await open(reply.scene, windowModes(), true);
  set({ lesson: { ...reply, asked: { ...state.scene, lesson, page } } }); // or the card would blink
}

/** @param {string} lesson @param {number} page */
export const openLesson = (lesson, page) => attemptVisit(() => enterLesson(lesson, page));

/** The server reads the file, so that a fault in it is named. @param {Blob} file */
export const openSceneFile = (file) =>
  attemptVisit(async () => open(await ask("complete", new Blob([await file.text()])), {}, true));

/**
 * Without the runs that can't serve so many parameters. If none is left of some, the usual ones take their place.
 * @param {Spec} spec @param {Partial<Run>[]} runs @returns {Promise<Version>}
 */
async function withRunsThatScale(spec, runs) {
  try {
    return await resolved({ ...spec, runs: runs.length || !current().scene.runs.length ? runs : undefined });
  } catch (error) {
    const { code, field, message } = problemOf(error);
    if (!["rule_needs_matrix", "rule_is_planar"].includes(code)) throw error;
    set({ notices: [...state.notices, `${message} ${t("run_dropped")}`] });
    return withRunsThatScale(spec, runs.toSpliced(Number(field?.split(".")[1]), 1));
  }
}

/** Another surface, for the same runs. @param {Spec} source @param {(run: Partial<Run>) => Partial<Run>} [adapt] */
export const choose = (source, adapt = (run) => run) =>
  attemptVisit(async () => {
    const spec = { ...current().scene, ...onSurface(current(), source) };
    const version = await withRunsThatScale(spec, spec.runs.map(adapt));
    const { step, at, lesson, page, exercise, revealed, scales } = setup.show;
    const tab = source.data && !state.show.map ? "fit" : state.show.tab;
    visit(version, { ...state.show, step, at, lesson, page, exercise, revealed, scales, tab }, true);
  });

/** After Back or Forward, or a change of the address's fragment. */
async function followBrowser() {
  if (history.state?.entry === entry) return showAddress();
  leaveEntry();
  if (history.state?.entry) entry = history.state.entry;
  else beginEntry();
  const known = left.get(entry);
  if (known) visit(known, { ...known.show, ...windowModes() }, false);
  else await openAddress();
}

/** Open the scene of the address, and from then on keep the two the same. */
export async function startVisits() {
  beginEntry();
  if (!(await attempt(openAddress))) {
    const { notices } = state;
    visit(await resolved({ f: setup.opening }), setup.show, false);
    set({ notices: [t("link_damaged"), ...notices] });
  }
  // Giving up the entry of a visit that was refused is no attempt, which would clear away the reason.
  const isStill = () => isIdle() && history.state?.entry === entry;
  addEventListener("popstate", () => (isStill() ? showAddress() : attempt(followBrowser)));
  addEventListener("beforeunload", (event) => state.failures.link && event.preventDefault());
  query("link", "link", wholeScene, { delay: 200, patience: 2000 });
  effect(showAddress);
}
