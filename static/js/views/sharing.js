// The scene on its way out: the clipboard and files.

import { settled } from "../core/editing.js";
import { problemOf, request, toJson } from "../core/server.js";
import { set, state } from "../core/store.js";
import { t } from "../core/text.js";
import { wholeScene } from "../core/visits.js";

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

/** @param {Api.File["format"]} format */
export async function exported(format) {
  await settled();
  return request("export", { ...wholeScene(), format, theme: state.theme });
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
