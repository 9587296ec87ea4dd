// Where the eye sees a point of the 3D scene, and whether the relief hides it.

import { unpacked } from "./plotly.js";

/** Of Plotly's camera, from top to bottom. */
const FIELD_OF_VIEW = Math.PI / 4;
/** The line of sight is tested at this many places, and may graze the relief by this share of its height. */
const [SAMPLES, GRAZING] = [48, 0.02];
/** In pixels, around the scene's box. */
const ROOM = { beside: 44, above: 4, below: 22 };
/** In a plot that is wider than usual for its height, the floor is wider too. */
const [USUAL_ASPECT, MOST_STRETCH] = [1.6, 1.2];
const CORNERS = [0, 1].flatMap((x) => [0, 1].flatMap((y) => [0, 1].map((z) => [x, y, z])));

/**
 * A share is a place on an axis, from 0 to 1.
 * @typedef {object} Sight
 * @property {Record<string, any>} scene
 * @property {(axis: number, value: number) => number} shareOn
 * @property {(x: Maybe, y: Maybe, loss: Maybe) => number[]} sharesOf
 * @property {(x: number, y: number) => number} heightAt
 * @property {(shares: number[]) => number[]} pixelAt
 * @property {(shares: number[], onRelief?: boolean) => boolean} isHidden
 */

/** @param {Record<string, number>} point */
const vector = ({ x, y, z }) => [x, y, z];
/** @param {number[]} a @param {number[]} b */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @param {number[]} a @param {number[]} b */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @param {number[]} a */
const unit = (a) => a.map((part) => part / Math.hypot(...a));

/** @param {{range: number[], type?: string}} axis @param {number} value */
const shareOn = ({ range: [low, high], type }, value) =>
  ((type === "log" ? Math.log10(value) : value) - low) / (high - low);

/** The height of the relief at any place, all as shares of their axes. @param {Record<string, any>} relief @param {any} axis */
function heightsOf(relief, axis) {
  const heights = unpacked(relief.z).map((height) => shareOn(axis, height));
  const side = Math.sqrt(heights.length);
  return (/** @type {number} */ x, /** @type {number} */ y) => {
    const [across, up] = [x * (side - 1), y * (side - 1)];
    const [i, j] = [Math.min(across | 0, side - 2), Math.min(up | 0, side - 2)];
    const along = (/** @type {number} */ at) => heights[at] + (across - i) * (heights[at + 1] - heights[at]);
    const [below, above] = [along(j * side + i), along((j + 1) * side + i)];
    return below + (up - j) * (above - below);
  };
}

/** From shares to pixels. @param {Record<string, any>} scene @param {number} width @param {number} height */
function lens({ camera, aspectratio }, width, height) {
  const [eye, centre, sides] = [camera.eye, camera.center, aspectratio].map(vector);
  const ahead = unit(centre.map((part, i) => part - eye[i]));
  const right = unit(cross(ahead, [0, 0, 1]));
  const up = cross(right, ahead);
  const focalLength = height / 2 / Math.tan(FIELD_OF_VIEW / 2);
  return (/** @type {number[]} */ shares) => {
    const way = shares.map((share, i) => (share - 0.5) * sides[i] - eye[i]);
    const scale = dot(way, ahead) > 0 ? focalLength / dot(way, ahead) : NaN;
    return [width / 2 + scale * dot(way, right), height / 2 - scale * dot(way, up)];
  };
}

/**
 * The scene at the largest size at which its camera takes in the whole box, with room for the ticks.
 * @param {Record<string, any>} scene @param {number} width @param {number} height
 */
export function fitted(scene, width, height) {
  const { x, y, z } = scene.aspectratio;
  const stretch = Math.max(1, Math.min(width / height / USUAL_ASPECT, MOST_STRETCH));
  const sized = (/** @type {number} */ size) => ({
    aspectratio: { x: size * stretch * x, y: size * y, z: size * z },
    camera: { ...scene.camera, center: { x: 0, y: 0, z: size * scene.camera.center.z } },
  });
  const fits = (/** @type {number} */ size) =>
    CORNERS.map(lens(sized(size), width, height)).every(
      ([across, down]) =>
        Math.min(across, width - across) > ROOM.beside && down > ROOM.above && height - down > ROOM.below,
    );
  let size = 2;
  while (size > 0.2 && !fits(size)) size *= 0.995;
  return sized(size);
}

/** @param {Record<string, any>} relief its trace @param {Record<string, any>} layout as Plotly has drawn it @returns {Sight} */
export function sightOf(relief, { scene, width, height, meta }) {
  const [eye, sides] = [scene.camera.eye, scene.aspectratio].map(vector);
  const heightAt = heightsOf(relief, scene.zaxis);
  const eyeShares = eye.map((part, i) => part / sides[i] + 0.5);

  /** @param {number[]} shares */
  function isHidden([x, y, own], onRelief = true) {
    if (!(Math.min(x, y, own) >= -1e-9 && Math.max(x, y, own) <= 1 + 1e-9)) return true;
    const z = onRelief ? Math.max(own, heightAt(x, y) || 0) : own; // in a narrow valley the grid lies above the loss
    const [wayX, wayY, wayZ] = [eyeShares[0] - x, eyeShares[1] - y, eyeShares[2] - z];
    const stride = 1 / SAMPLES / Math.max(Math.abs(wayX), Math.abs(wayY), 1);
    for (let share = stride; share < 1; share += stride) {
      const [a, b, c] = [x + share * wayX, y + share * wayY, z + share * wayZ];
      if (a < 0 || a > 1 || b < 0 || b > 1 || c > 1) break;
      if (eyeShares[2] > 0 && heightAt(a, b) > c + GRAZING) return true;
    }
    return false;
  }

  const axes = [scene.xaxis, scene.yaxis, scene.zaxis];
  return {
    scene,
    shareOn: (axis, value) => shareOn(axes[axis], value),
    sharesOf: (x, y, loss) =>
      [x ?? NaN, y ?? NaN, (loss ?? NaN) - meta.floor].map((value, i) => shareOn(axes[i], value)),
    heightAt,
    pixelAt: lens(scene, width, height),
    isHidden,
  };
}
