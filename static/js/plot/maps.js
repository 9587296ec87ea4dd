// Pictures under the contour lines: basins, and where the surface is convex.

import { placeOf } from "../core/runs.js";
import { state, theme } from "../core/store.js";
import { blend, raster, rgb } from "./canvas.js";

/** A target keeps its colour from the coarse map to the fine one, and in both panes. @type {Map<string, number>} */
const colorOfPlace = new Map();
let era = -1;
/** @type {WeakMap<object, {theme: string, image: HTMLCanvasElement}>} */
const images = new WeakMap();

/** @param {Basins} basins @returns {string[]} */
export function targetColors({ targets }) {
  if (era !== state.era) colorOfPlace.clear();
  era = state.era;
  const key = (/** @type {Target} */ target) =>
    placeOf(targets[target.group])
      .map((value) => (Math.abs(value) < 1e-9 ? 0 : value.toPrecision(4)))
      .join();
  for (const target of targets.toSorted((a, b) => b.share - a.share)) {
    if (!colorOfPlace.has(key(target))) colorOfPlace.set(key(target), colorOfPlace.size);
  }
  return targets.map((target) => theme().basins[(colorOfPlace.get(key(target)) ?? 0) % theme().basins.length]);
}

export const failedColor = () => (state.theme === "dark" ? "#000000" : "#59636E");
export const unsettledColor = () => (state.theme === "dark" ? "#39424D" : "#E9EBEE");

/** @param {object} source @param {() => HTMLCanvasElement} make */
function remembered(source, make) {
  if (images.get(source)?.theme !== state.theme) images.set(source, { theme: state.theme, image: make() });
  return /** @type {HTMLCanvasElement} */ (images.get(source)?.image);
}

/** The longer a run takes, the paler its cell. @param {Basins} basins */
export function basinImage(basins) {
  return remembered(basins, () => {
    const { cells, arrival } = basins;
    const slowest = Math.max(1, ...arrival.map((row) => Math.max(...row)));
    const page = rgb(theme().page);
    const shades = targetColors(basins).map((color) =>
      Array.from({ length: 17 }, (_, k) => blend([rgb(color), page], (0.62 * k) / 16)),
    );
    const others = [rgb(unsettledColor()), rgb(failedColor())];
    return raster(
      cells[0].length,
      cells.length,
      (i, j) => shades[cells[j][i]]?.[Math.round((16 * arrival[j][i]) / slowest)] ?? others[cells[j][i] + 2],
    );
  });
}

export const curvatureColors = () => ({
  convex: theme().basins[0],
  concave: theme().basins[5],
  saddle_shaped: theme().basins[4],
});

/** @param {number[][]} classes */
export function curvatureImage(classes) {
  const { convex, concave, saddle_shaped } = curvatureColors();
  const colors = [concave, theme().page, convex, saddle_shaped].map((color) => [...rgb(color), 130]);
  return remembered(classes, () => raster(classes[0].length, classes.length, (i, j) => colors[classes[j][i] + 1]));
}
