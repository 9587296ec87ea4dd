// Text in boxes. A box shows its draft while it has one, and else the scene's value.
//
// Typing in one box is a stint. Each of its texts is tried on the scene as it was before the stint, so a half-typed one
// leaves no trace. If the last text is refused, the scene goes back to what it was.

import { resembles } from "./changes.js";
import { pause, problemOf } from "./server.js";
import { effect, set, setEntry, show, state } from "./store.js";
import { enqueue } from "./turns.js";
import { accept, carriedPlaces, current, memory, resolved } from "./versions.js";

/** After this long without a key, a refused text is no longer taken to be unfinished. */
const GIVE_UP = 900;
/** A text that was left alone this long was meant, so the scene goes back to it, unless the old one is being retyped. */
const MEANT = 3000;
/** A new name may be the first letters of a function, so it gets no slider for this long. */
const NEW_NAME = 500;

/**
 * @typedef {object} Stint
 * @property {Draft} draft its newest text
 * @property {Draft} [sent] the newest one that has been given a turn
 * @property {Draft} [shown] the one that the scene holds
 * @property {import("./versions.js").Memory} [before]
 * @property {Version} [meant]
 * @property {Pick<Show, "step" | "at">} [places] as its last text left them
 * @property {number} lastKey
 * @property {number[]} timers
 */

/** @type {Stint | null} */
let stint = null;

export const isTyping = () => stint !== null;

/** @param {Field} field */
export const textOf = (field) => state.drafts[field.key]?.text ?? field.read(state) ?? "";

/** @param {Scene} scene */
const freeNames = ({ axes, constants, runs }) => [
  ...axes,
  ...Object.keys(constants),
  ...runs.flatMap(({ params }) => Object.keys(params)),
];

/** Replace a draft, unless its box has had another since. @param {Draft} draft @param {Partial<Draft> | null} change */
function revise(draft, change) {
  const { key } = draft.field;
  if (state.drafts[key] !== draft) return;
  if (change) set({ drafts: { ...state.drafts, [key]: Object.assign(draft, change) } });
  else setEntry("drafts", key, null);
}

/** The playhead and the selected point are carried from before the typing too, unless the user has moved them since. @param {Stint} own @param {Version} version */
function enter(own, { scene, info }) {
  const { before, places } = own;
  const untouched = places && state.show.step === places.step && state.show.at === places.at;
  accept({ scene, info }, own);
  if (before && untouched) show(carriedPlaces(before.scene, before.show, scene));
  own.places = !places || untouched ? { step: state.show.step, at: state.show.at } : { step: NaN, at: null };
}

/** @param {Stint} own @param {Draft} draft */
async function tryText(own, draft) {
  if (own.sent !== draft) return;
  own.before ??= memory();
  const { field, text } = draft;
  const { before } = own;
  try {
    const unchanged = [text, null].includes(field.read(before));
    const version = unchanged ? before : await resolved({ ...before.scene, ...field.change(before, text) });
    const known = freeNames(current().scene);
    if (freeNames(version.scene).some((name) => !known.includes(name))) {
      while (stint === own && own.draft === draft && performance.now() < own.lastKey + NEW_NAME) await pause(20);
      if (own.draft !== draft) return;
    }
    own.shown = draft;
    enter(own, version);
    if (state.notices.length) set({ notices: [] });
  } catch (error) {
    revise(draft, { problem: problemOf(error) });
  }
}

/** @param {Stint} own */
function send(own) {
  const { draft } = own;
  if (own.sent === draft) return;
  own.sent = draft;
  enqueue({ take: () => tryText(own, draft) });
}

/** @param {Stint} own @param {Draft} draft */
function goBackIfRefused(own, draft) {
  const { before, meant } = own;
  if (!before || own.draft !== draft || own.shown === draft) return;
  const retyping = resembles(draft.field.read(before) ?? "", draft.text);
  enter(own, retyping ? before : (meant ?? before));
}

/** Hold a text in its box without trying it, as while an input method composes. @param {Field} field @param {string} text */
export function hold(field, text) {
  if (stint?.draft.field.key !== field.key) finishTyping();
  const draft = { field, text };
  /** @type {Stint} */
  const own = stint ?? { draft, lastKey: performance.now(), timers: [] };
  const earlier = own.draft;
  if (performance.now() - own.lastKey > MEANT)
    enqueue({ take: () => own.shown === earlier && Object.assign(own, { meant: current() }) });
  own.timers.forEach(clearTimeout);
  stint = Object.assign(own, { draft, lastKey: performance.now() });
  setEntry("drafts", field.key, draft);
  return stint;
}

/** The text of a box has changed. @param {Field} field @param {string} text */
export function type(field, text) {
  const own = hold(field, text);
  const { draft } = own;
  const giveUp = () => enqueue({ take: () => goBackIfRefused(own, draft) });
  own.timers = [setTimeout(() => send(own), field.pause), setTimeout(giveUp, field.pause + GIVE_UP)];
}

/** On Enter, on leaving the box, and before any other change: the text has its turn now, and the stint is over. */
export function finishTyping() {
  const own = stint;
  if (!own) return;
  stint = null;
  own.timers.forEach(clearTimeout);
  send(own);
  const { draft } = own;
  function close() {
    goBackIfRefused(/** @type {Stint} */ (own), draft);
    revise(draft, draft.problem ? { over: draft.field.read(current()) } : null);
  }
  enqueue({ take: close });
}

/** A refused text stays for the user to mend, until its value is changed in some other way. */
export function dropOutdatedDrafts() {
  effect(() => {
    for (const [key, { field, over }] of Object.entries(state.drafts)) {
      if (over !== undefined && (over === null || over !== field.read(state))) setEntry("drafts", key, null);
    }
  });
}
