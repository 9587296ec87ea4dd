// Buttons, menus and tables that the views share.

import { ink, state } from "../core/store.js";
import { SHAPES } from "../plot/layers.js";
import { h } from "./dom.js";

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
  up: "M7 14l5-5 5 5",
  eye: "M2.5 12c5-8.5 14-8.5 19 0c-5 8.5-14 8.5-19 0ZM12 9.5a2.5 2.5 0 1 0 .01 0",
  hidden: "M3 10c5 7 13 7 18 0M12 15.5V19M6 13.5L4 16.5M18 13.5l2 3",
  theme: "M12 4a8 8 0 1 0 8 9a6.5 6.5 0 0 1-8-9Z",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  open: "M3 18V6h6l2 2h8v3M3 18l3-7h16l-3 7Z",
  present: "M3 5h18v11H3ZM12 16v4M8 20h8",
  help: "M8.5 9a3.5 3.5 0 1 1 5.2 3c-1.2 .7-1.7 1.3-1.7 2.5M12 18.5h.01",
  left_panel: "M4 5h16v14H4ZM9.5 5v14",
  right_panel: "M4 5h16v14H4ZM14.5 5v14",
  dice: "M5 5h14v14H5ZM9 9h.01M15 9h.01M9 15h.01M15 15h.01M12 12h.01",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: ICONS[name] }));

/** @param {keyof typeof ICONS} name @param {string} title @param {(event: MouseEvent) => unknown} onclick @param {object} [props] */
export const iconButton = (name, title, onclick, props) =>
  h("button.quiet.square", { title, "aria-label": title, onclick, ...props }, icon(name));

/** @param {Child} text @param {(event: MouseEvent) => unknown} onclick @param {object} [props] */
export const button = (text, onclick, props) => h("button", { onclick, ...props }, text);

/** @param {string} markup MathML from the server */
export const math = (markup, className = "") =>
  h("div.math", { math: markup, class: className, tabindex: className ? 0 : null });

/** A name as the formulas show it. @param {string} name */
export const symbol = (name) =>
  state.info.names[name]
    ? h("span", { role: "img", "aria-label": name, math: `<math>${state.info.names[name]}</math>` })
    : name;

/** @param {keyof typeof SHAPES} kind */
export function mark(kind) {
  const { outline, filled } = SHAPES[kind];
  return h(
    "svg.mark",
    { viewBox: "-7 -7 14 14", "aria-hidden": true, class: filled && `filled ${kind}` },
    h("path", { d: outline }),
  );
}

/** @param {string} color its name */
export const swatch = (color) => h("span.swatch", { style: `background: ${ink(color)}` });

/** @param {string} description @param {(canvas: HTMLCanvasElement) => void} paint @param {object} [props] */
export const canvas = (description, paint, props) =>
  h("canvas.chart", { role: "img", "aria-label": description, after: paint, ...props });

/** @param {string} text @param {boolean} checked @param {(checked: boolean) => unknown} change */
export function checkbox(text, checked, change) {
  void state.answers;
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => change(target.checked);
  return h("label.check", null, h("input", { type: "checkbox", checked, onchange }), text);
}

/** @param {string} name @param {string | number} value @param {(string | number)[][]} options value and text @param {(value: string) => unknown} change */
export function select(name, value, options, change) {
  void state.answers;
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) => change(target.value);
  return h(
    "select",
    { "aria-label": name, value, onchange },
    options.map(([key, text]) => h("option", { value: key }, text)),
  );
}

/** @template {string | number | boolean | null} T @param {T} value @param {[T, Child][]} options @param {(value: T) => unknown} change */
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
    const { top, bottom, right } = target.previousElementSibling.getBoundingClientRect();
    const below = top < innerHeight / 2;
    Object.assign(target.style, {
      top: below ? `${bottom + 4}px` : "auto",
      bottom: below ? "auto" : `${innerHeight - top + 4}px`,
      maxHeight: `${(below ? innerHeight - bottom : top) - 12}px`,
      right: `${Math.max(8, Math.min(innerWidth - right, innerWidth - 270))}px`,
    });
  };
  const onclick = (/** @type {any} */ event) => event.target.closest("button") && event.currentTarget.hidePopover();
  return [
    h("button.quiet", { popovertarget: id }, title, icon("down")),
    h("div.menu", { id, popover: "auto", onbeforetoggle, onclick }, items),
  ];
}

/** Why a result is missing, or how far along it is. @param {keyof Results} name */
export function status(name) {
  const [failure, share] = [state.failures[name], state.progress[name]];
  return [
    h("div.progress", { style: `--share: ${share ?? 0}`, class: share && "busy" }),
    failure ? h("div.problem", { role: "alert" }, failure.message) : null,
  ];
}
