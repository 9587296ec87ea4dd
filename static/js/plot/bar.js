// The ground's colour bar. Plotly would take longer over it than over all else in a change of surface.

import { imageLayers } from "../core/picture.js";
import { state, theme } from "../core/store.js";
import { h } from "../views/dom.js";
import { hasBar, LONGEST_TICK } from "./axes.js";

/** @param {Geometry} box */
export function colorBar({ left, top, width, height }) {
  const { colorbar, showscale, zmax } = state.ground?.figure.data[0] ?? {};
  if (!showscale || !zmax || !hasBar() || imageLayers(0).length) return null;
  const { bands } = theme();
  const texts = /** @type {string[]} */ (colorbar.ticktext);
  const upright = texts.some((text) => text.length > LONGEST_TICK);
  // An upright tick must end below the title.
  const tick = (/** @type {string} */ text, /** @type {number} */ i) =>
    (!upright || (i % 3 === 1 && colorbar.tickvals[i] < (1 - (3.5 * text.length) / height) * zmax)) &&
    h("span", { style: `bottom: ${(100 * colorbar.tickvals[i]) / zmax}%` }, text);
  const stops = bands.map((color, i) => `${color} 0 ${(100 * (i + 1)) / bands.length}%`);
  return h(
    "div.colorbar",
    { style: `left: ${left + width}px; top: ${top}px; height: ${height}px`, class: upright && "upright" },
    h("div", null, colorbar.title.text),
    h("div.ticks", { style: `background: linear-gradient(0deg, ${stops.join()})` }, texts.map(tick)),
  );
}
