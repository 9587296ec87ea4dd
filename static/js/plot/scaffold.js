// The ticks and names of the 3D axes. They are labels like any other, so that none is tilted, covered or cut off.

import { num } from "../core/text.js";
import { digitsOf, ticks } from "./chart.js";

/** @typedef {import("./labels.js").Wish} Wish */

const AXES = ["xaxis", "yaxis", "zaxis"];
/** In pixels, from the axis. */
const [TICK_GAP, NAME_GAP] = [7, 34];

/** For the page: the axis with its ticks chosen, and Plotly's own words off. @param {Record<string, any>} axis */
function silenced(axis) {
  const scale = { low: axis.range[0], high: axis.range[1] };
  const tickvals = axis.tickvals ?? ticks(scale, axis.nticks);
  const ticktext = axis.ticktext ?? tickvals.map((/** @type {number} */ value) => num(value, digitsOf(scale)));
  return { ...axis, tickvals, ticktext, showticklabels: false, name: axis.title.text, title: { text: "" } };
}

/** @param {Record<string, any>} scene */
export const silencedAxes = (scene) => Object.fromEntries(AXES.map((axis) => [axis, silenced(scene[axis])]));

/** Along the floor's two edges nearest the eye, and up its leftmost corner. @param {import("./sight.js").Sight} sight @returns {Wish[]} */
export function axisWishes({ scene, pixelAt, shareOn, isHidden }) {
  const [nearX, nearY] = [scene.camera.eye.x, scene.camera.eye.y].map((part) => Number(part > 0));
  const [leftX, leftY] = [
    [nearX, 1 - nearY],
    [1 - nearX, nearY],
  ].sort((a, b) => pixelAt([...a, 0])[0] - pixelAt([...b, 0])[0])[0];
  /** @type {((share: number) => number[])[]} */
  const edges = [(share) => [share, nearY, 0], (share) => [nearX, share, 0], (share) => [leftX, leftY, share]];
  const middle = pixelAt([0.5, 0.5, 0]);
  return AXES.flatMap((key, i) => {
    const axis = scene[key];
    const [x, y] = pixelAt(edges[i](0.5));
    const outward = i === 2 ? Math.PI : Math.atan2(middle[1] - y, x - middle[0]);
    /** @param {string} text @param {number} share @param {number} gap @returns {Wish} */
    const wish = (text, share, gap) => {
      const at = pixelAt(edges[i](share));
      return { key: `${key} ${text}`, at, gap, wordings: [[text]], color: "muted", angle: outward, freedom: "none" };
    };
    const shares = /** @type {number[]} */ (axis.tickvals).map((value) => shareOn(i, value));
    return [
      ...shares.flatMap((share, k) =>
        isHidden(edges[i](share), false) ? [] : { ...wish(axis.ticktext[k], share, TICK_GAP), weight: 400 },
      ),
      { ...wish(axis.name, 0.5, NAME_GAP), freedom: /** @type {const} */ ("little") },
    ];
  });
}
