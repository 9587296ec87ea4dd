// Keyboard shortcuts, the focus, and files dropped on the page.

import { endGesture, redo, undo } from "./core/editing.js";
import { advance } from "./core/lessons.js";
import { currentStep, lastStep, seek, toggle } from "./core/playback.js";
import { show, state } from "./core/store.js";
import { isTyping } from "./core/typing.js";
import { openFile } from "./views/upload.js";

const BOXES = "textarea, [type=text]";

/** @param {KeyboardEvent} event @param {Element} target */
function actionFor({ key, ctrlKey, metaKey, shiftKey, altKey }, target) {
  const inBox = target.matches(BOXES);
  if (altKey || state.dialog) return null;
  const turn = !ctrlKey && !metaKey && { PageDown: 1, PageUp: -1 }[key];
  if (turn && (state.show.present || state.lesson)) return () => advance(turn); // a clicker can't leave a box first
  if (inBox && isTyping()) return null;
  if (ctrlKey || metaKey) return { z: shiftKey ? redo : undo, y: redo }[key.toLowerCase()];
  if (inBox) return null;
  const closesAMenu = document.querySelector(".menu:popover-open");
  if (key === "Escape" && state.show.present && !closesAMenu) return () => show({ present: false });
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
  // Plotly and the canvases keep a press from moving the focus, which would leave the keys with a box.
  const press = (/** @type {PointerEvent} */ { target }) => {
    const { activeElement: box } = document;
    if (box instanceof HTMLElement && box !== target && box.matches(BOXES)) box.blur();
    endGesture();
  };
  addEventListener("pointerdown", press, true);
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
