// Boxes and sliders that change the scene, and what the server said against them.

import { edit } from "../core/editing.js";
import { set, state } from "../core/store.js";
import { finishTyping, hold, textOf, type } from "../core/typing.js";
import { row } from "./controls.js";
import { h } from "./dom.js";
import { sliding } from "./touch.js";

/** Why what was typed in a field was refused, with its place marked. @param {Field} field */
export function problem(field) {
  const { text, problem: found } = state.drafts[field.key] ?? {};
  if (!found) return null;
  const letters = [...text];
  const at = found.position ?? -1;
  const before = letters
    .slice(Math.max(0, at - 18), at)
    .join("")
    .replace(/^.*\n/s, "");
  const after = letters
    .slice(at + 1, at + 12)
    .join("")
    .replace(/\n.*/s, "");
  return h(
    "div.problem",
    { role: "alert" },
    at >= 0 && h("code", null, before, h("mark", null, letters[at]?.trim() || "\u00a0"), after),
    found.message,
  );
}

/** What every box has. Enter ends the typing, unless the box takes several lines. @param {Field} field @param {string} id @param {string} name */
function boxProps(field, id, name, multiline = false) {
  const oninput = (/** @type {InputEvent & {target: HTMLInputElement}} */ { isComposing, target }) =>
    (isComposing ? hold : type)(field, target.value);
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter" || event.isComposing || multiline) return;
    event.preventDefault();
    finishTyping();
  };
  return {
    id: `box-${id}`,
    value: textOf(field),
    autocomplete: "off",
    "aria-label": name,
    "aria-invalid": Boolean(state.drafts[field.key]?.problem),
    oninput,
    oncompositionend: oninput,
    onkeydown,
    onblur: finishTyping,
  };
}

/** For a formula, or with `multiline` a rule. @param {Field} field @param {string} id @param {string} name */
export function codeBox(field, id, name, multiline = false) {
  const lines = textOf(field)
    .split("\n")
    .reduce((sum, line) => sum + Math.ceil((line.length + 1) / 34), 0);
  const plain = { spellcheck: "false", autocapitalize: "off", autocorrect: "off", rows: Math.min(10, lines) };
  return h("textarea.code", { ...boxProps(field, id, name, multiline), ...plain });
}

/** @param {Field} field @param {string} id @param {string} name */
export const wordBox = (field, id, name) => h("input.grow", { type: "text", ...boxProps(field, id, name) });

/** @param {Field} field @param {string} id @param {string} name @param {string} [placeholder] */
export const numberBox = (field, id, name, placeholder) =>
  h("input.number", { type: "text", ...boxProps(field, id, name), placeholder });

/** How a slider's positions, from 0 to 1, stand for values. @typedef {{toShare: (value: number) => number, toValue: (share: number) => number}} Scale */

/** @type {Record<Api.Hyperparameter["scale"], (low: number, high: number) => Scale>} */
export const SCALES = {
  linear: (low, high) => ({
    toShare: (value) => (value - low) / (high - low),
    toValue: (share) => Number((low + share * (high - low)).toPrecision(3)),
  }),
  log: (low, high) => ({
    toShare: (value) => (value > 0 ? Math.log(value / low) / Math.log(high / low) : 0),
    toValue: (share) => Number((low * (high / low) ** share).toPrecision(2)),
  }),
  near_one(low, high) {
    const distance = SCALES.log(1 - low, 1 - high);
    return {
      toShare: (value) => (value < 1 ? distance.toShare(1 - value) : 1),
      toValue: (share) => Number((1 - distance.toValue(share)).toFixed(9)),
    };
  },
};

/** @type {Map<string, number[]>} */
const ranges = new Map();

/**
 * For a value with no range of its own: one around it, which holds still until the value is outside it.
 * @param {string} key @param {number} value @param {"linear" | "signed" | "log"} kind
 */
export function scaleAround(key, value, kind) {
  const log = kind === "log" && value > 0;
  const own = `${state.era} ${key} ${log}`;
  let [low, high] = ranges.get(own) ?? [NaN, NaN];
  if (!(value >= low && value <= high)) {
    const reach = Math.abs(value) === 1 && kind === "signed" ? 4 : Number((2 * Math.abs(value) || 1).toPrecision(1));
    const power = 10 ** Math.round(Math.log10(value));
    [low, high] = log ? [power / 100, power * 100] : [kind === "signed" || value < 0 ? -reach : 0, reach];
    ranges.set(own, [low, high]);
  }
  return SCALES[log ? "log" : "linear"](low, high);
}

/**
 * A slider with its box.
 * @param {object} parts
 * @param {Field} parts.field @param {string} parts.id @param {string} parts.name @param {Child} parts.title
 * @param {number} parts.value @param {Scale} parts.scale
 * @param {(scene: Scene, value: number) => Partial<Scene>} parts.change
 * @param {boolean} [parts.reshapes] whether it changes the surface
 * @param {{value: number, title: string} | null} [parts.tick]
 */
export function slider({ field, id, name, title, value, scale, change, reshapes = false, tick }) {
  const oninput = sliding(scale.toShare(value), (share) =>
    edit((scene) => change(scene, scale.toValue(share)), field.key),
  );
  const onpointerdown = () => {
    set({ dragging: true, reshaping: reshapes });
    for (const ending of ["pointerup", "pointercancel"])
      addEventListener(ending, () => set({ dragging: false, reshaping: false }), { once: true });
  };
  const share = tick ? scale.toShare(tick.value) : -1;
  const range = h("input", {
    type: "range",
    id: `slider-${id}`,
    min: 0,
    max: 1,
    step: 0.01,
    "aria-label": name,
    "aria-valuetext": value,
    value: scale.toShare(value),
    oninput,
    onpointerdown,
  });
  const marker = share >= 0 && share <= 1 && h("span.tick", { style: `--share: ${share}`, title: tick?.title });
  return [row(title, h("span.track", null, range, marker), numberBox(field, id, name)), problem(field)];
}
