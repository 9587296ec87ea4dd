// All words in a plot. None covers another or a mark, or is cut off; one that finds no such place is left out.

import { finalStep, lossAt } from "../core/runs.js";
import { ink, state } from "../core/store.js";
import { num, t } from "../core/text.js";
import { boldness, font, label, segment, stroke } from "./canvas.js";
import { Crowding } from "./crowding.js";
import { HEAD_RADIUS, headOf, pixelsOf } from "./trails.js";

/** @typedef {import("./canvas.js").Pen} Pen */
/** @typedef {import("../core/runs.js").Trail} Trail */
/** @typedef {import("./crowding.js").Rectangle} Rectangle */
/**
 * @typedef {object} Wish
 * @property {string} key
 * @property {number[]} at the pixel that it explains
 * @property {number} gap how far from that it begins
 * @property {string[][]} wordings each a list of lines, the fullest first
 * @property {string} color
 * @property {number} angle the direction in which it would rather stand, in radians; NaN for right on the pixel
 * @property {keyof typeof FREEDOMS} freedom how readily it stands elsewhere
 * @property {number} [weight] of the type
 * @property {"plain" | "line" | "ring"} [keyed] what stands before it in the key, if it means anything there
 */

const SIDES = ["right", "top right", "top", "top left", "left", "bottom left", "bottom", "bottom right"];
/** What a turn to the next direction costs, in pixels of distance, and how far the label may go. */
const FREEDOMS = { much: { turn: 1.5, reach: 310 }, little: { turn: 6, reach: 120 }, none: { turn: 1e9, reach: 0 } };
const DIRECTIONS = 16;
const DISTANCES = [0, 5, 11, 18, 27, 38, 52, 70, 92, 120, 155, 200, 250, 310];
/** From this distance a line leads to the label. */
const LEADER = 18;
/** Costs are in pixels of distance. During playback a label stays where it was while it can, or labels would dance. */
const COSTS = { coveredLine: 1.2, shorter: 70, staying: -45 };
const TOO_COSTLY = 1e6;
const LEADING = 1.2;
const CLEARANCE = [-7, -3, 7, 3];
/** How far the halo of the type reaches beyond its ink. */
const HALO = 1.5;
const MOST_READINGS = 6;
const LONGEST_TITLE = 28;
/** @type {Map<string, string>} */
const lastChoices = new Map();

/** @param {Api.Label["side"]} side */
export const angleOf = (side) => (side === "centre" ? NaN : (2 * Math.PI * SIDES.indexOf(side)) / SIDES.length);

/** @param {number[]} at @param {number} angle @param {number} distance @param {number[]} size @returns {Rectangle} */
function beside([x, y], angle, distance, [width, height]) {
  const [across, down] = [Math.cos(angle), -Math.sin(angle)];
  const toEdge = 1 / Math.max(Math.abs(across), Math.abs(down));
  const left = x + across * distance + ((across * toEdge - 1) * width) / 2;
  const top = y + down * distance + ((down * toEdge - 1) * height) / 2;
  return [left, top, left + width, top + height];
}

/** @param {Wish} wish @param {Crowding} crowding @param {(lines: string[]) => number[]} measure */
function bestPlace({ key, at, gap, wordings, angle, freedom }, crowding, measure) {
  const { turn: turning, reach } = FREEDOMS[freedom];
  let best = { cost: TOO_COSTLY, choice: "", rectangle: [0], lines: [""], distance: 0 };
  for (const [wording, lines] of wordings.entries()) {
    const [width, height] = measure(lines);
    const centred = [at[0] - width / 2, at[1] - height / 2, at[0] + width / 2, at[1] + height / 2];
    if (Number.isNaN(angle) && crowding.cost(centred) < Infinity) return { ...best, rectangle: centred, lines };
    for (const distance of DISTANCES.filter((each) => each <= reach)) {
      for (let turn = 1 - DIRECTIONS / 2; turn <= DIRECTIONS / 2; turn++) {
        const choice = `${wording} ${distance} ${turn}`;
        let cost = distance + Math.abs(turn) * turning + wording * COSTS.shorter;
        if (state.playing && lastChoices.get(key) === choice) cost += COSTS.staying;
        if (cost >= best.cost) continue;
        const rectangle = beside(at, (angle || 0) + (2 * Math.PI * turn) / DIRECTIONS, gap + distance, [width, height]);
        cost += COSTS.coveredLine * crowding.cost(rectangle);
        if (cost < best.cost) best = { cost, choice, rectangle, lines, distance };
      }
    }
  }
  lastChoices.set(key, best.choice);
  return best.cost < TOO_COSTLY ? best : null;
}

/** @param {Trail} trail */
export function titleOf({ legend }) {
  const whole = legend ?? "";
  return whole.length > LONGEST_TITLE ? `${whole.slice(0, LONGEST_TITLE - 1)}…` : whole;
}

/** @param {Pen} pen @param {Trail} trail @param {number} playhead @param {boolean} withReading @returns {Wish} */
function headWish(pen, trail, playhead, withReading) {
  const { name, samples, color, verdict } = trail;
  const title = titleOf(trail);
  const { value, exact } = lossAt(samples, playhead);
  const lost = playhead >= finalStep(samples) && (verdict?.name === "diverged" || verdict?.name === "undefined");
  const reading = lost ? t(`verdict_${verdict.name}`) : `${t("loss_is")} ${exact ? "" : "≈ "}${num(value, 3)}`;
  const began = lossAt(samples, 0).value !== null || verdict?.name !== "undefined";
  const wordings = withReading && began ? [[title, reading], [title]] : [[title]];
  const { at } = headOf(pen, samples, playhead);
  return {
    key: name,
    at,
    gap: (HEAD_RADIUS + 6) * boldness(),
    wordings,
    color,
    angle: 0,
    freedom: "much",
    keyed: "line",
  };
}

/** Takes note of the marks and lines, and gives the labels that the layers want. @param {Pen} pen @param {Layer[]} layers @param {number} playhead @param {Crowding} crowding */
function survey(pen, layers, playhead, crowding) {
  const pixel = (/** @type {Maybe} */ x, /** @type {Maybe} */ y) => [pen.X(x ?? NaN), pen.Y(y ?? NaN)];
  const trails = /** @type {Trail[]} */ (layers.filter(({ kind }) => kind === "trail"));
  /** @type {Wish[]} */
  const wishes = [];
  for (const layer of layers) {
    if (layer.kind === "label") {
      const { name, x, y, text, color, side } = layer;
      wishes.push({
        key: name,
        at: pixel(x, y),
        gap: 7,
        wordings: [[text]],
        color,
        angle: angleOf(side),
        freedom: "little",
      });
    } else if (layer.kind === "lines") {
      crowding.noteLine(
        layer.x.length,
        (i) => pen.X(layer.x[i] ?? NaN),
        (i) => pen.Y(layer.y[i] ?? NaN),
      );
    } else if (layer.kind === "marks") {
      const radius = boldness() * (layer.symbol === "start" ? 9 : 0.55 * layer.size);
      for (const [i, x] of layer.x.entries()) crowding.takeAround(pixel(x, layer.y[i]), radius + HALO);
      const at = pixel(layer.x[0], layer.y[0]);
      if (layer.symbol === "start")
        wishes.push({
          key: "start",
          at,
          gap: radius + 4,
          wordings: [[t("start")]],
          color: "mark",
          angle: angleOf("top"),
          freedom: "much",
          keyed: "ring",
        });
    }
  }
  for (const trail of trails) {
    const { x, y } = pixelsOf(pen, trail.samples);
    const { at, last } = headOf(pen, trail.samples, playhead);
    crowding.noteLine(last + 1, x, y);
    crowding.takeAround(at, (HEAD_RADIUS + 1.5) * boldness());
    if (trail.labelled && playhead > 0) wishes.push(headWish(pen, trail, playhead, trails.length <= MOST_READINGS));
  }
  return wishes;
}

/** In the usual type, or else in a smaller one. @param {Pen} pen @param {Wish} wish @param {Crowding} crowding */
function place({ c, box }, wish, crowding) {
  const usual = (box.width < 420 ? 11 : 12.5) * boldness() ** 0.75;
  for (const size of wish.freedom === "none" ? [usual] : [usual, 0.8 * usual]) {
    c.font = font(size, wish.weight ?? 650);
    const measure = (/** @type {string[]} */ lines) => {
      const inks = lines.map((line) => c.measureText(line));
      const reach = Math.max(...inks.flatMap((one) => [one.actualBoundingBoxAscent, one.actualBoundingBoxDescent]));
      return [Math.max(...inks.map(({ width }) => width)), 2 * reach + size * LEADING * (lines.length - 1)];
    };
    const best = bestPlace(wish, crowding, measure);
    if (!best) continue;
    crowding.take(best.rectangle.map((edge, i) => edge + CLEARANCE[i]));
    return [{ ...best, wish, size, type: c.font }];
  }
  return [];
}

/** @param {Pen} pen @param {Wish} wish @param {Rectangle} rectangle @param {number} distance */
function drawLeader({ c }, { at, gap, color }, rectangle, distance) {
  const end = at.map((part, axis) => Math.max(rectangle[axis] - 2, Math.min(part, rectangle[axis + 2] + 2)));
  const start = at.map((part, axis) => part + ((gap - 5) / (gap + distance)) * (end[axis] - part));
  segment(c, start, end);
  stroke(c, ink(color), 0.9);
}

/**
 * @param {Pen} pen @param {Layer[]} layers @param {number} playhead
 * @param {{taken?: Rectangle[], first?: Wish[], last?: Wish[], hasKey?: boolean}} others what else the plot holds, and wants to say
 * @returns {Wish[]} those that are left to the key
 */
export function drawLabels(pen, layers, playhead, { taken = [], first = [], last = [], hasKey = false }) {
  const { c, box } = pen;
  const inBox = (/** @type {Wish} */ { at: [x, y] }) =>
    x >= box.left - 1 && x <= box.left + box.width + 1 && y >= box.top - 1 && y <= box.top + box.height + 1;
  const crowding = new Crowding(box);
  Object.assign(c, { textAlign: "left", textBaseline: "middle" });
  for (const rectangle of taken) crowding.take(rectangle);
  const wishes = [...first, ...survey(pen, layers, playhead, crowding), ...last].filter(inBox);
  const forKey = wishes.filter(({ keyed }) => hasKey && keyed);
  const placed = wishes.filter((wish) => !forKey.includes(wish)).flatMap((wish) => place(pen, wish, crowding));
  for (const { wish, rectangle, distance } of placed)
    if (distance >= LEADER) drawLeader(pen, wish, rectangle, distance);
  for (const { wish, lines, rectangle, size, type } of placed) {
    c.font = type;
    const topLine = (rectangle[1] + rectangle[3] - size * LEADING * (lines.length - 1)) / 2;
    for (const [i, line] of lines.entries())
      label(c, line, rectangle[0], topLine + size * LEADING * i, ink(wish.color));
  }
  return forKey;
}
