// On a touch screen one finger scrolls the page, so two fingers pan and zoom the plot.

import { state } from "../core/store.js";
import { moveShownView } from "./axes.js";
import { pointUnder } from "./canvas.js";

/** @param {TouchList} touches */
function grip({ 0: a, 1: b }) {
  const [clientX, clientY] = [(a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2];
  return { clientX, clientY, spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) };
}

/** @param {HTMLElement} pane */
export function listenToPinch(pane) {
  /** @type {ReturnType<typeof grip>[]} */
  let grips = [];

  /** @param {TouchEvent} event */
  function follow(event) {
    event.stopPropagation(); // or Plotly would take the fingers for a pan too
    if (event.touches.length !== 2) return;
    if (event.cancelable) event.preventDefault();
    const now = grip(event.touches);
    grips = [grips[0] ?? now, now];
    const [from] = grips;
    const { left, top } = pane.getBoundingClientRect();
    pane.style.setProperty("--pivot", `${from.clientX - left}px ${from.clientY - top}px`);
    pane.style.setProperty(
      "--pinch",
      `translate(${now.clientX - from.clientX}px, ${now.clientY - from.clientY}px) scale(${now.spread / from.spread})`,
    );
  }

  function finish() {
    const { geometry } = state;
    if (!grips.length || !geometry) return;
    const [from, to] = grips.map((one) => pointUnder(geometry, one, pane).point);
    const factor = grips[0].spread / grips[1].spread;
    grips = [];
    pane.style.removeProperty("--pinch");
    moveShownView(geometry.view.map((edge, i) => from[Math.floor(i / 2)] + (edge - to[Math.floor(i / 2)]) * factor));
  }

  pane.addEventListener("touchstart", follow, { passive: false, capture: true });
  pane.addEventListener("touchmove", follow, { passive: false });
  pane.addEventListener("touchend", finish);
  pane.addEventListener("touchcancel", finish);
}
