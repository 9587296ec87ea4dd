// Drawing on a canvas in the units of a view.

import { effect, ink, state } from "../core/store.js";
import { sideOf } from "../core/view.js";

/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{c: Context, X: (x: number) => number, Y: (y: number) => number, box: Geometry}} Pen */

/** In pixels: a canvas can't draw much beyond the first. Beyond the second, doubles can't tell where a line crosses it. */
const [FAR, RESOLVED] = [1e5, 1e14];
export const DASHES = { solid: [], dash: [7, 5], dot: [0.1, 5], dashdot: [7, 4, 0.1, 4] };

/** A cleared context in CSS pixels. @param {HTMLCanvasElement} canvas */
export function cleared(canvas) {
  void state.viewport;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  Object.assign(canvas, { width, height }); // this also resets the context
  return contextOf(canvas, devicePixelRatio);
}

/** @param {HTMLCanvasElement} canvas @param {number} scale its pixels to one of CSS */
export function contextOf(canvas, scale) {
  const c = /** @type {Context} */ (canvas.getContext("2d"));
  c.scale(scale, scale);
  c.lineJoin = c.lineCap = "round";
  return c;
}

/**
 * Keep one of an element's canvases drawn. While there is no painter, it is left as it is.
 * @param {HTMLElement} element @param {string} name its class @param {() => ((c: Context) => void) | null} painter
 */
export function keepDrawn(element, name, painter) {
  const canvas = /** @type {HTMLCanvasElement} */ (element.querySelector(`canvas.${name}`));
  effect(() => painter()?.(cleared(canvas)));
}

/** @param {number} size */
export const font = (size, weight = 400) =>
  `${weight} ${size}px system-ui, "PingFang SC", "Microsoft YaHei", sans-serif`;

/** Lines and type are heavier on a projector. */
export const boldness = () => (state.show.present ? 1.6 : 1);

/** A pen that draws only inside the box. @param {Context} c @param {Geometry} box @returns {Pen} */
export function penFor(c, box, spill = 0) {
  c.beginPath();
  c.rect(box.left - spill, box.top - spill, box.width + 2 * spill, box.height + 2 * spill);
  c.clip();
  return { c, box, ...toPixels(box) };
}

/** @param {Geometry} box @returns {Pick<Pen, "X" | "Y">} */
export const toPixels = ({ left, top, width, height, view: [x0, x1, y0, y1] }) => ({
  X: (x) => left + ((x - x0) / (x1 - x0)) * width,
  Y: (y) => top + ((y1 - y) / (y1 - y0)) * height,
});

/** The point of the view under a pointer. @param {Geometry} box @param {{clientX: number, clientY: number}} event @param {Element} element */
export function pointUnder({ left, top, width, height, view }, event, element) {
  const origin = element.getBoundingClientRect();
  const shares = [(event.clientX - origin.left - left) / width, 1 - (event.clientY - origin.top - top) / height];
  return {
    point: shares.map((share, i) => view[2 * i] + share * sideOf(view, i)),
    inside: shares.every((share) => share >= 0 && share <= 1),
  };
}

/** @param {number[]} pixel */
const reach = ([x, y]) => Math.max(Math.abs(x), Math.abs(y));

/** The part of a segment that a canvas can reach, if any. @param {number[]} from @param {number[]} to */
function reachable(from, to) {
  const backwards = reach(from) > reach(to);
  const [near, far] = backwards ? [to, from] : [from, to];
  if (!(reach(near) < RESOLVED && reach(far) < Infinity)) return null;
  const way = [far[0] - near[0], far[1] - near[1]];
  const crossings = way.map((move, axis) =>
    [(-FAR - near[axis]) / move, (FAR - near[axis]) / move].sort((a, b) => a - b),
  );
  const shares = [Math.max(0, crossings[0][0], crossings[1][0]), Math.min(1, crossings[0][1], crossings[1][1])];
  const ends = shares.map((share) => [near[0] + share * way[0], near[1] + share * way[1]]);
  return shares[0] < shares[1] ? (backwards ? ends.reverse() : ends) : null;
}

/**
 * Trace a line through pixels, leaving out NaN and what is closer than a pixel.
 * @param {Context} c @param {number} length @param {(i: number) => number} x @param {(i: number) => number} y
 */
export function polyline(c, length, x, y) {
  c.beginPath();
  let [lastX, lastY, lastNear] = [NaN, NaN, false];
  for (let i = 0; i < length; i++) {
    const [px, py] = [x(i), y(i)];
    if (Math.abs(px - lastX) + Math.abs(py - lastY) < 1 && i < length - 1) continue;
    const near = Math.abs(px) < FAR && Math.abs(py) < FAR;
    const part = near && lastNear ? null : reachable([lastX, lastY], [px, py]);
    if (part) {
      c.moveTo(part[0][0], part[0][1]);
      c.lineTo(part[1][0], part[1][1]);
    } else if (near && lastNear) c.lineTo(px, py);
    else if (near) c.moveTo(px, py);
    [lastX, lastY, lastNear] = [px, py, near];
  }
}

/** @param {Context} c @param {string} color @param {number} width @param {number[]} [dash] */
export function stroke(c, color, width, dash = []) {
  Object.assign(c, { strokeStyle: color, lineWidth: width }).setLineDash(dash);
  c.stroke();
}

/** @param {Context} c @param {number[]} from @param {number[]} to */
export function segment(c, from, to) {
  polyline(
    c,
    2,
    (i) => [from, to][i][0],
    (i) => [from, to][i][1],
  );
}

/** @param {Context} c @param {number} x @param {number} y @param {number} radius @param {string} [fill] */
export function circle(c, x, y, radius, fill) {
  c.beginPath();
  c.arc(x, y, radius, 0, 2 * Math.PI);
  if (fill) Object.assign(c, { fillStyle: fill }).fill();
}

/** Text with a halo of the page's colour. @param {Context} c @param {string} text @param {number} x @param {number} y @param {string} color */
export function label(c, text, x, y, color) {
  Object.assign(c, { strokeStyle: `${ink("page")}D8`, lineWidth: 3.5, fillStyle: color }).setLineDash([]);
  c.strokeText(text, x, y);
  c.fillText(text, x, y);
}

/** @param {string} hex */
export const rgb = (hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));

/** The colour a share of the way through some stops. @param {number[][]} stops @param {number} share */
export function blend(stops, share) {
  const position = Math.max(0, Math.min(share, 0.9999)) * (stops.length - 1);
  const i = Math.floor(position);
  return stops[i].map((part, k) => part + (stops[i + 1][k] - part) * (position - i));
}

/** A picture with one pixel for each cell. Row 0 is at the bottom. @param {number} columns @param {number} rows @param {(i: number, j: number) => number[]} color */
export function raster(columns, rows, color) {
  const image = new ImageData(columns, rows);
  for (let j = 0; j < rows; j++) {
    for (let i = 0; i < columns; i++) {
      const [red, green, blue, alpha = 255] = color(i, j);
      const at = 4 * ((rows - 1 - j) * columns + i);
      [image.data[at], image.data[at + 1], image.data[at + 2], image.data[at + 3]] = [red, green, blue, alpha];
    }
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** Draw a raster whose outer cells are centred on the edges of `view`. @param {Pen} pen @param {HTMLCanvasElement} image @param {number[]} view */
export function stretch({ c, X, Y }, image, [x0, x1, y0, y1]) {
  const [width, height] = [X(x1) - X(x0), Y(y0) - Y(y1)];
  const [cellWidth, cellHeight] = [width / (image.width - 1), image.height > 1 ? height / (image.height - 1) : 0];
  c.imageSmoothingEnabled = false;
  c.drawImage(image, X(x0) - cellWidth / 2, Y(y1) - cellHeight / 2, width + cellWidth, height + cellHeight);
}
