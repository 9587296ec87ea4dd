// The scene on its way in and out: the address bar, the clipboard and files.

import { load } from "./editing.js";
import { ask, problemOf, query, request } from "./server.js";
import { effect, set, setEntry, state } from "./store.js";
import { t } from "./text.js";

/** @param {Partial<Show>} [shown] */
export const wholeScene = (shown) => ({ ...state.scene, lang: state.lang, show: { ...state.show, ...shown } });

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  set({ toast: message });
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => set({ toast: null }), 2500);
}

/** Run an action, and show why if the server refuses it. @param {() => Promise<unknown>} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    set({ notices: [problemOf(error)?.message ?? ""] });
  }
}

/** @param {string} link @param {Partial<Show>} [kept] */
export async function openLink(link, kept) {
  const { scene, problems, draft } = await ask("open", { link });
  await load({ ...scene, show: { ...scene.show, ...kept } });
  set({ notices: problems.length ? [t("link_damaged"), ...problems] : [] });
  if (draft) setEntry("drafts", "f", { text: draft });
}

/** @param {string} lesson @param {number} page */
export async function openLesson(lesson, page) {
  const { embed, present } = state.show;
  await openLink((await ask("lesson", { lesson, page })).link, { embed, present });
}

export function keepAddress() {
  query("link", "link", wholeScene, { delay: 200, patience: 2000 });
  effect(() => {
    // A link that no longer holds the scene must not stay in the address bar.
    if (state.link || state.failures.link) history.replaceState(null, "", state.link?.link ?? location.pathname);
  });
  addEventListener("beforeunload", (event) => state.failures.link && event.preventDefault());
  addEventListener("hashchange", () => location.hash && attempt(() => openLink(location.href)));
}

/** @param {Partial<Show>} [shown] */
export const addressOf = async (shown) => new URL((await ask("link", wholeScene(shown))).link, location.href).href;

/** Over plain HTTP there is no clipboard API. @param {string} text */
function copyBySelection(text) {
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "offscreen" });
  const focused = document.activeElement;
  document.body.append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}

/** @param {string} text @param {string} message */
export async function copy(text, message) {
  const copied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  if (copied || copyBySelection(text)) toast(message);
  else set({ notices: [t("copy_by_hand"), text] });
}

/** @param {string} address @param {string} name */
export function save(address, name) {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

/** @param {Blob} blob @param {string} name */
function saveBlob(blob, name) {
  const address = URL.createObjectURL(blob);
  save(address, name);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @param {string} format */
export const exported = (format) => request("export", { ...wholeScene(), format, theme: state.theme });

/** @param {string} format */
export async function saveExport(format) {
  toast(t("preparing"));
  saveBlob(await (await exported(format)).blob(), `saddlescope.${format}`);
}

export const saveScene = () => saveBlob(new Blob([JSON.stringify(wholeScene())]), "saddlescope.scene.json");

/** The server reads the file, so that a fault in it is named. @param {File} file */
export async function openScene(file) {
  await load(await ask("complete", new Blob([await file.text()])));
  set({ notices: [] });
}
