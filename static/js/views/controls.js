// Buttons, boxes and sliders that the views share.

import { h } from "../core/dom.js";
import { edit, propose } from "../core/editing.js";
import { set, setEntry, state } from "../core/store.js";
import { parseNumber, t } from "../core/text.js";
import { SHAPES, shownKind } from "../plot/marks.js";

const ICONS = {
  play: "M7 4.5v15l12-7.5Z",
  pause: "M8 5v14M16 5v14",
  back: "M17 6l-8 6 8 6ZM6 6v12",
  forward: "M7 6l8 6-8 6ZM18 6v12",
  undo: "M9 6l-5 5 5 5M4 11h10a5 5 0 0 1 5 5v2",
  redo: "M15 6l5 5-5 5M20 11H10a5 5 0 0 0-5 5v2",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  down: "M7 10l5 5 5-5",
  eye: "M2.5 12c5-8.5 14-8.5 19 0c-5 8.5-14 8.5-19 0ZM12 9.5a2.5 2.5 0 1 0 .01 0",
  hidden: "M3 10c5 7 13 7 18 0M12 15.5V19M6 13.5L4 16.5M18 13.5l2 3",
  theme: "M12 4a8 8 0 1 0 8 9a6.5 6.5 0 0 1-8-9Z",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  dice: "M5 5h14v14H5ZM9 9h.01M15 9h.01M9 15h.01M15 15h.01M12 12h.01",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/** @param {keyof typeof ICONS} name @param {string} title @param {() => unknown} onclick @param {object} [props] */
export const iconButton = (name, title, onclick, props) =>
  h("button.quiet.square", { title, "aria-label": title, onclick, ...props }, icon(name));

/** @param {Child} text @param {() => unknown} onclick @param {object} [props] */
export const button = (text, onclick, props) => h("button", { onclick, ...props }, text);

/** @param {string} markup MathML from the server */
export const math = (markup, className = "") =>
  h("div.math", { math: markup, class: className, tabindex: className ? 0 : null });

/** A name as the formulas show it. @param {string} name */
export const symbol = (name) =>
  state.info.names[name]
    ? h("span", { role: "img", "aria-label": name, math: `<math>${state.info.names[name]}</math>` })
    : name;

/** @param {Kind} kind */
export function mark(kind) {
  const { outline, filled } = SHAPES[shownKind(kind)];
  return h(
    "svg.mark",
    { viewBox: "-7 -7 14 14", "aria-hidden": true, class: filled && "filled" },
    h("path", { d: outline }),
  );
}

/** @param {string} color */
export const swatch = (color) => h("span.swatch", { style: `background: ${color}` });

/** @param {string} description @param {(canvas: HTMLCanvasElement) => void} paint @param {object} [props] */
export const canvas = (description, paint, props) =>
  h("canvas.chart", { role: "img", "aria-label": description, after: paint, ...props });

/** @param {string} text @param {boolean} checked @param {(checked: boolean) => unknown} change */
export const checkbox = (text, checked, change) =>
  h(
    "label.check",
    null,
    h("input", { type: "checkbox", checked, onchange: (/** @type {any} */ event) => change(event.target.checked) }),
    text,
  );

/** @param {string} name @param {string | number} value @param {(string | number)[][]} options value and text @param {(value: string) => unknown} change */
export const select = (name, value, options, change) =>
  h(
    "select",
    { "aria-label": name, value, onchange: (/** @type {any} */ event) => change(event.target.value) },
    options.map(([key, text]) => h("option", { value: key }, text)),
  );

/** @template T @param {T} value @param {[T, Child][]} options @param {(value: T) => unknown} change */
export const segments = (value, options, change) =>
  h(
    "div.segments",
    null,
    options.map(([key, text]) => button(text, () => change(key), { "aria-pressed": key === value })),
  );

/** @param {Child} name @param {Child[]} controls */
export const row = (name, ...controls) => h("div.row", null, h("span.name", null, name), controls);

/** @param {Child[]} header @param {Child[][]} rows @param {(index: number) => object} [rowProps] */
export const table = (header, rows, rowProps) =>
  h(
    "div.scroll",
    { tabindex: 0 },
    h(
      "table",
      null,
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          header.map((cell) => h(cell ? "th" : "td", null, cell)),
        ),
      ),
      h(
        "tbody",
        null,
        rows.map((cells, i) =>
          h(
            "tr",
            rowProps?.(i),
            cells.map((cell) => h("td", null, cell)),
          ),
        ),
      ),
    ),
  );

/** A button that opens a list, which closes on a click outside or on Escape. @param {string} id @param {Child} title @param {Child[]} items */
export function menu(id, title, ...items) {
  const onbeforetoggle = (/** @type {any} */ { target }) => {
    const { bottom, right } = target.previousElementSibling.getBoundingClientRect();
    Object.assign(target.style, {
      top: `${bottom + 4}px`,
      right: `${Math.max(8, Math.min(innerWidth - right, innerWidth - 270))}px`,
    });
  };
  const onclick = (/** @type {any} */ event) => event.target.closest("button") && event.currentTarget.hidePopover();
  return [
    h("button.quiet", { popovertarget: id }, title, icon("down")),
    h("div.menu", { id, popover: "auto", onbeforetoggle, onclick }, items),
  ];
}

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

/** Why a result is missing, or how far along it is. @param {keyof Results} name */
export function status(name) {
  const [failure, share] = [state.failures[name], state.progress[name]];
  return [
    h("div.progress", { style: `--share: ${share ?? 0}`, class: share && "busy" }),
    failure ? h("div.problem", { role: "alert" }, failure.message) : null,
  ];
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
