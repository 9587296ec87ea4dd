// Boxes and sliders that change the scene, and what the server said against them.

import { h } from "../core/dom.js";
import { edit, propose } from "../core/editing.js";
import { set, setEntry, state } from "../core/store.js";
import { parseNumber, t } from "../core/text.js";
import { row, symbol } from "./controls.js";

/** Why the server refused what was typed in a field, with its place marked. @param {string} field */
export function problem(field) {
  const { text, problem: found } = state.drafts[field] ?? {};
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

/** Reports text as it is typed, but never half-way through an input method. @param {string} field @param {string} value @param {(text: string) => unknown} typed @param {object} props */
export function textBox(field, value, typed, props) {
  const oninput = (/** @type {InputEvent & {target: HTMLTextAreaElement}} */ { isComposing, target }) => {
    if (!isComposing) typed(target.value);
  };
  const text = state.drafts[field]?.text ?? value;
  const rows = Math.min(
    10,
    text.split("\n").reduce((sum, line) => sum + Math.ceil((line.length + 1) / 34), 0),
  );
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off", autocorrect: "off", rows };
  return h("textarea.code", {
    id: `box-${field}`,
    ...plain,
    value: text,
    "aria-invalid": Boolean(state.drafts[field]?.problem),
    oninput,
    oncompositionend: oninput,
    ...props,
  });
}

/**
 * A box for an exact number. With `optional`, an empty box means NaN.
 * @param {string} field @param {string} name @param {Maybe | undefined} value @param {(value: number) => SceneChange} change @param {string} [optional] its placeholder
 */
export function numberBox(field, name, value, change, optional) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target: { value: text } }) => {
    const number = parseNumber(text);
    if (Number.isFinite(number) || (optional && !text.trim())) propose(change(number), { field, text });
    else setEntry("drafts", field, { text, problem: { code: "not_a_number", message: t("not_a_number", { text }) } });
  };
  const props = {
    type: "text",
    id: `box-${field}`,
    autocomplete: "off",
    "aria-label": name,
    placeholder: optional,
    onchange,
  };
  return h("input.number", {
    ...props,
    value: state.drafts[field]?.text ?? (value && Math.abs(value) < 1e-3 ? value.toExponential() : value) ?? "",
    "aria-invalid": Boolean(state.drafts[field]?.problem),
  });
}

/** @typedef {{toShare: (value: number) => number, toValue: (share: number) => number}} Track */

/** @param {number} low @param {number} high @returns {Track} */
export const logTrack = (low, high) => ({
  toShare: (value) => (value > 0 ? Math.log(value / low) / Math.log(high / low) : 0),
  toValue: (share) => Number((low * (high / low) ** share).toPrecision(2)),
});

/** @param {number} low @param {number} high @returns {Track} */
export const evenTrack = (low, high) => ({
  toShare: (value) => (value - low) / (high - low),
  toValue: (share) => Number((low + share * (high - low)).toPrecision(3)),
});

/** A track's reach only grows, so that it holds still during a drag. @type {Map<string, number>} */
const reaches = new Map();

/** @param {string} key @param {number} value @param {boolean} signed */
export function growingTrack(key, value, signed) {
  if (!(Math.abs(value) <= (reaches.get(key) ?? -1)))
    reaches.set(key, Number((2 * Math.abs(value) || 1).toPrecision(1)) * (signed && Math.abs(value) === 1 ? 2 : 1));
  const reach = reaches.get(key) ?? 1;
  return evenTrack(signed ? -reach : 0, reach);
}

/**
 * A slider with its box.
 * @param {string} field @param {string} name @param {number} value @param {Track} track @param {(value: number) => Partial<Scene>} change
 * @param {{value: number, title: string} | null} [tick]
 */
export function slider(field, name, value, track, change, tick) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) =>
    edit(change(track.toValue(target.valueAsNumber)), field);
  const onpointerdown = () => {
    set({ dragging: true, reshaping: field.startsWith("constant") });
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, () => set({ dragging: false, reshaping: false }), { once: true });
  };
  const share = tick ? track.toShare(tick.value) : -1;
  const range = h("input", {
    type: "range",
    id: `slider-${field}`,
    min: 0,
    max: 1,
    step: 0.01,
    "aria-label": name,
    "aria-valuetext": value,
    value: track.toShare(value),
    oninput,
    onpointerdown,
  });
  const marker = share >= 0 && share <= 1 && h("span.tick", { style: `--share: ${share}`, title: tick?.title });
  return [
    row(
      name === "lr" ? h("span", { title: t("learning_rate") }, "lr") : symbol(name),
      h("span.track", null, range, marker),
      numberBox(field, name, value, change),
    ),
    problem(field),
  ];
}
