// A dense field of marks has no gap for a word. If it fills the plot, the names stand in a key above it.

import { shownExtent } from "../core/layout.js";
import { trailLayers } from "../core/picture.js";
import { ink, state } from "../core/store.js";
import { t } from "../core/text.js";
import { aspectOf } from "../core/view.js";
import { boldness, circle, contextOf, font, label, segment, stroke } from "./canvas.js";
import { titleOf } from "./labels.js";

/** @typedef {{text: string, color?: string, keyed: import("./labels.js").Wish["keyed"]}} Entry */

const DENSE_MARKS = 120;
/** In pixels: extra ground that is this wide on either side has room for the names. */
const ROOMY_GROUND = 150;
const MOST_ROWS = 3;
/** In sizes of the type. */
const [ROW, SAMPLE, SPACE] = [1.4, 1.2, 0.9];
const ruler = contextOf(document.createElement("canvas"), 1);

const typeSize = () => 11 * boldness() ** 0.5;
const type = () => font(typeSize(), 650);

export function axisTitles() {
  const [across, up = t("loss")] = state.ground?.asked.axes ?? state.scene.axes;
  return [`${across} →`, `↑ ${up}`];
}

/** Each row's entries with their left edges, and its width. @param {Entry[]} entries @param {number} most its greatest width */
function inRows(entries, most) {
  ruler.font = type();
  /** @type {{entries: (Entry & {left: number})[], width: number}[]} */
  const rows = [];
  for (const entry of entries) {
    const width = ruler.measureText(entry.text).width + typeSize() * (SPACE + (entry.keyed === "plain" ? 0 : SAMPLE));
    if (width > most) continue;
    if ((rows.at(-1)?.width ?? Infinity) + width > most) rows.push({ entries: [], width: 0 });
    const row = rows[rows.length - 1];
    row.entries.push({ ...entry, left: row.width });
    row.width += width;
  }
  return rows;
}

/** The rows that all names take. They are kept while a name is not shown, so that the plot holds still. @param {HTMLElement} pane */
function keptRows({ clientWidth, clientHeight }) {
  if ((state.points?.found.points.length ?? 0) <= DENSE_MARKS) return 0;
  if (shownExtent() && clientWidth - clientHeight * aspectOf(state.scene.view) > 2 * ROOMY_GROUND) return 0;
  /** @type {Entry[]} */
  const sampled = [t("start"), ...trailLayers(0).map(titleOf)].map((text) => ({ text, keyed: "line" }));
  /** @type {Entry[]} */
  const plain = axisTitles().map((text) => ({ text, keyed: "plain" }));
  return Math.min(MOST_ROWS, inRows([...plain, ...sampled], clientWidth).length);
}

/** @param {HTMLElement} pane */
export const keyHeight = (pane) => Math.ceil(keptRows(pane) * ROW * typeSize());

/** @param {import("./canvas.js").Pen} pen @param {HTMLElement} pane @param {import("./labels.js").Wish[]} wishes */
export function drawKey({ c, box }, pane, wishes) {
  const size = typeSize();
  const entries = wishes.map(({ wordings, color, keyed }) => ({
    text: wordings[wordings.length - 1][0],
    color,
    keyed,
  }));
  const rows = inRows(entries, pane.clientWidth).slice(0, MOST_ROWS);
  c.font = type();
  for (const [i, row] of rows.entries()) {
    const y = box.top - 3 - (rows.length - i - 0.5) * ROW * size;
    for (const { text, color = "mark", keyed, left } of row.entries) {
      const x = left + (pane.clientWidth - row.width + SPACE * size) / 2;
      if (keyed === "ring") circle(c, x + 0.45 * size, y, 0.35 * size);
      if (keyed === "line") segment(c, [x, y], [x + 0.85 * size, y]);
      if (keyed !== "plain") stroke(c, ink(color), 1.8);
      label(c, text, x + (keyed === "plain" ? 0 : SAMPLE * size), y, ink(color));
    }
  }
}
