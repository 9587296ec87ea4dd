// The scene on its way out: the clipboard and files.

import { settled } from "../core/editing.js";
import { problemOf, request, toJson } from "../core/server.js";
import { set, state } from "../core/store.js";
import { t } from "../core/text.js";
import { picturedScene, wholeScene } from "../core/visits.js";
import { button } from "./controls.js";
import { h } from "./dom.js";

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  set({ toast: message });
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => set({ toast: null }), 2500);
}

/** Run an action that doesn't change the scene, and show why if the server refuses it. @param {() => Promise<unknown>} action */
export async function orExplain(action) {
  try {
    await action();
  } catch (error) {
    set({ notices: [problemOf(error).message] });
  }
}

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

/** @param {Promise<string>} text @returns {Promise<boolean> | undefined} */
function copyByClipboard(text) {
  if (!navigator.clipboard?.write) return;
  const blob = text.then((words) => new Blob([words], { type: "text/plain" }));
  blob.catch(() => {}); // the caller explains a refusal
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]).then(
    () => true,
    () => false,
  );
}

/**
 * Call it at once in a click: Safari allows no copying after a wait, but takes a promise of the text.
 * @param {Promise<string>} text @param {string} message @param {string | null} [known] the text, if it is already here
 */
export async function copy(text, message, known) {
  const copied = copyByClipboard(text) ?? (Boolean(known) && copyBySelection(known ?? ""));
  if ((await copied) || copyBySelection(await text)) toast(message);
  else set({ dialog: "copy", uncopied: await text });
}

/** For when the browser has refused. A fresh click may still do it. */
export function copyDialog() {
  const again = (/** @type {MouseEvent} */ event) => {
    /** @type {Element} */ (event.currentTarget).closest("dialog")?.querySelector("textarea")?.select();
    if (!document.execCommand("copy")) return;
    set({ dialog: null });
    toast(t("copied"));
  };
  return [
    h("p", null, t("copy_by_hand")),
    h("textarea.code", { rows: 8, readonly: true, value: state.uncopied, "aria-label": t("copy") }),
    button(t("copy"), again, { class: "primary" }),
  ];
}

/** WeChat's browser ignores downloads. It can save a picture that is on the screen. */
export const savingDialog = () =>
  state.unsaved
    ? [h("p", null, t("save_by_pressing")), h("img.unsaved", { src: state.unsaved, alt: t("save_png") })]
    : h("p", null, t("save_in_a_browser"));

/** @param {string} address @param {string} name */
export function save(address, name) {
  if (/MicroMessenger/i.test(navigator.userAgent))
    set({ dialog: "saving", unsaved: name.endsWith(".png") ? address : null });
  else Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

/** @param {Blob} blob @param {string} name */
function saveBlob(blob, name) {
  const address = URL.createObjectURL(blob);
  save(address, name);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @param {Api.File["format"]} format */
export async function exported(format) {
  await settled();
  return request("export", { ...(format === "html" ? picturedScene() : wholeScene()), format, theme: state.theme });
}

/** @param {Api.File["format"]} format */
export async function saveExport(format) {
  toast(t("preparing"));
  saveBlob(new Blob([await exported(format)]), `saddlescope.${format}`);
}

export async function saveScene() {
  await settled();
  saveBlob(new Blob([toJson(wholeScene())]), "saddlescope.scene.json");
}
