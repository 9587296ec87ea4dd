// The first trace of the server's figure, on a canvas. Plotly would take a tenth of a second for each change of it.

import { isOldPlane } from "../core/slices.js";
import { ink, setup, state, theme } from "../core/store.js";
import { blend, boldness, polyline, rgb, stroke } from "./canvas.js";
import { unpacked } from "./plotly.js";

/** @typedef {import("./canvas.js").Pen} Pen */

const MOST_PIXELS = 2.5e6;
/** How many shades lie between a band's colour and the line's, which smooths the line's edges. */
const SHADES = 8;
/** @type {{key: string, trace: object, image: HTMLCanvasElement} | null} */
let painted = null;

/** For each band, its shades as pixels. @param {boolean} filled or else only the lines show */
function palette(filled) {
  const opacity = Math.min(1, setup.contourOpacity * boldness() ** 1.5);
  const line = rgb(ink(filled ? "contour" : "mark"));
  const bytes = theme().bands.flatMap((band) =>
    Array.from({ length: SHADES + 1 }, (_, shade) => (opacity * shade) / SHADES).flatMap((share) =>
      filled ? [...blend([rgb(band), line], share), 255] : [...line, 170 * share],
    ),
  );
  return new Uint32Array(Uint8ClampedArray.from(bytes).buffer);
}

/**
 * Each pixel gets the band of its level index, darkened where a whole index is near. Gaps stay clear.
 * @param {ArrayLike<number>} indices a square grid, whose row 0 is at the bottom
 * @param {ImageData} image @param {Uint32Array} colors @param {number} lineWidth
 */
function shade(indices, { width, height, data }, colors, lineWidth) {
  const [pixels, side, bands] = [new Uint32Array(data.buffer), Math.sqrt(indices.length), theme().bands.length];
  const [cellsAcross, cellsDown] = [(side - 1) / width, (side - 1) / height];
  const reach = (lineWidth + 1) / 2;
  const [values, rises] = [new Float64Array(side), new Float64Array(side)];
  for (let row = 0; row < height; row++) {
    const up = (height - row - 0.5) * cellsDown;
    const below = Math.floor(up) * side;
    for (let i = 0; i < side; i++) {
      rises[i] = indices[below + side + i] - indices[below + i];
      values[i] = indices[below + i] + (up - Math.floor(up)) * rises[i];
    }
    for (let column = 0; column < width; column++) {
      const across = (column + 0.5) * cellsAcross;
      const i = across | 0;
      const change = values[i + 1] - values[i];
      const index = values[i] + (across - i) * change;
      if (!(index >= 0)) continue;
      const slopeX = change * cellsAcross;
      const slopeY = (rises[i] + (across - i) * (rises[i + 1] - rises[i])) * cellsDown;
      const steepness = slopeX * slopeX + slopeY * slopeY;
      const level = (index + 0.5) | 0;
      const gap = (index - level) * (index - level);
      const onLine = gap < reach * reach * steepness && level > 0 && level < bands;
      const darkness = onLine ? Math.min(1, reach - Math.sqrt(gap / steepness)) : 0;
      pixels[row * width + column] =
        colors[Math.min(index | 0, bands - 1) * (SHADES + 1) + ((darkness * SHADES + 0.5) | 0)];
    }
  }
}

/** @param {Record<string, any>} trace @param {Geometry} box @param {boolean} filled */
function contourImage(trace, box, filled) {
  const scale = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (box.width * box.height)));
  const [width, height] = [box.width, box.height].map((size) => Math.max(1, Math.round(size * scale)));
  const key = [width, height, filled, state.theme, boldness()].join();
  if (painted?.trace !== trace || painted.key !== key) {
    const pixels = new ImageData(width, height);
    shade(unpacked(trace.z), pixels, palette(filled), 0.9 * scale * boldness());
    painted = { key, trace, image: Object.assign(document.createElement("canvas"), { width, height }) };
    painted.image.getContext("2d")?.putImageData(pixels, 0, 0);
  }
  return painted.image;
}

/** @param {Pen} pen @param {boolean} filled false over an image, which takes the place of the bands */
export function drawGround({ c, X, Y, box }, filled) {
  const trace = state.ground?.figure.data[0];
  if (trace?.type === "contour") {
    const [x0, x1, y0, y1] = state.ground?.asked.extent ?? state.ground?.asked.view ?? [];
    c.imageSmoothingEnabled = true;
    c.globalAlpha = isOldPlane() ? 0.3 : 1;
    c.drawImage(contourImage(trace, box, filled), X(x0), Y(y1), X(x1) - X(x0), Y(y0) - Y(y1));
    c.globalAlpha = 1;
  } else if (trace?.type === "scatter") {
    const [x, y] = [trace.x, trace.y].map(unpacked);
    polyline(
      c,
      x.length,
      (i) => X(x[i]),
      (i) => Y(y[i]),
    );
    stroke(c, ink("muted"), 2 * boldness());
  }
}
