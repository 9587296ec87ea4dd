// Keyboard shortcuts, and files dropped on the page.

import { redo, reveal, undo } from "./core/editing.js";
import { currentStep, lastStep, seek, toggle } from "./core/playback.js";
import { show, state } from "./core/store.js";
import { turnPage } from "./views/lesson.js";
import { openFile } from "./views/upload.js";

/** A clicker goes through a lesson, answer by answer; without one, through the steps. @param {number} way */
function advance(way) {
  if (way > 0 && (state.show.exercise || (state.lesson && !state.revealed))) reveal();
  else if (state.lesson) turnPage(way);
  else seek(currentStep() + way);
}

/** @param {KeyboardEvent} event @param {Element} target */
function actionFor({ key, ctrlKey, metaKey, shiftKey, altKey }, target) {
  if (altKey || state.dialog || target.matches("textarea, [type=text]")) return null;
  if (ctrlKey || metaKey) return { z: shiftKey ? redo : undo, y: redo }[key.toLowerCase()];
  if (state.show.present || state.lesson) {
    const presenting = {
      PageDown: () => advance(1),
      PageUp: () => advance(-1),
      Escape: () => show({ present: false }),
    }[key];
    if (presenting) return presenting;
  }
  if (key === " ") return target.matches("button:not(.handle), summary, select, [type=checkbox]") ? null : toggle;
  if (target.matches("input, select, .scroll, .endless")) return null;
  const stride = shiftKey ? 10 : 1;
  return {
    ArrowLeft: () => seek(currentStep() - stride),
    ArrowRight: () => seek(currentStep() + stride),
    Home: () => seek(0),
    End: () => seek(lastStep()),
  }[key];
}

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const action = !event.defaultPrevented && event.target instanceof Element && actionFor(event, event.target);
    if (!action) return;
    event.preventDefault();
    action();
  });
  // After a click, space should play, not press that button again.
  addEventListener(
    "click",
    (event) =>
      event.detail &&
      document.activeElement?.matches("button") &&
      /** @type {HTMLElement} */ (document.activeElement).blur(),
  );
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    openFile(event.dataTransfer.files[0]);
  });
}
