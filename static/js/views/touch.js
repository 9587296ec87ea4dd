// Telling a finger that sets a value from one that scrolls the page. The first pixels of both look the same.

const DECISIVE = 8;

/**
 * The finger that is down.
 * @type {{x: number, y: number, way: "unknown" | "sideways" | "scrolling", pending?: () => void} | null}
 */
let finger = null;

/**
 * Do something at once, unless a finger asks for it: then only once that has moved sideways, or has turned out to be a tap.
 * @param {() => void} action @returns {boolean} whether it has been done
 */
export function unlessScrolling(action) {
  if (finger && finger.way !== "sideways") {
    finger.pending = action;
    return false;
  }
  action();
  return true;
}

/** The `oninput` of a slider, whose thumb stays at `value` until the finger means it. @param {number} value @param {(value: number) => void} change */
export const sliding =
  (value, change) =>
  (/** @type {{target: HTMLInputElement}} */ { target }) => {
    const chosen = target.valueAsNumber;
    if (!unlessScrolling(() => change(chosen))) target.valueAsNumber = value;
  };

/** @param {PointerEvent} event */
function follow(event) {
  if (finger?.way !== "unknown") return;
  const [across, down] = [Math.abs(event.clientX - finger.x), Math.abs(event.clientY - finger.y)];
  if (event.type === "pointercancel" || down > Math.max(DECISIVE, across)) finger.way = "scrolling";
  else if (event.type === "pointerup" || across > DECISIVE) {
    finger.way = "sideways";
    finger.pending?.();
  }
}

export function listenToFingers() {
  const press = (/** @type {PointerEvent} */ { pointerType, clientX, clientY }) => {
    finger = pointerType === "touch" ? { x: clientX, y: clientY, way: "unknown" } : null;
  };
  const forget = () => {
    finger = null;
  };
  addEventListener("pointerdown", press, true);
  addEventListener("touchcancel", forget);
  addEventListener("touchend", ({ touches }) => touches.length || forget());
  for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"]))
    addEventListener(type, follow, true);
}
