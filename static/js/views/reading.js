// How a table was read: its header, its columns of labels and the rows that were left out. A click changes each.

import { count, t } from "../core/text.js";
import { button, table } from "./controls.js";
import { h } from "./dom.js";

/** @typedef {(choices: Choices) => void} Correct */

/** @param {number[] | undefined} numbers @param {number} number @param {boolean} wanted */
const toggled = (numbers, number, wanted) => [
  ...(numbers ?? []).filter((other) => other !== number),
  ...(wanted ? [number] : []),
];

/** @param {Api.Heading} heading @param {string | undefined} use @param {Choices} choices @param {Correct} correct */
function headingCell({ number, name, role, has_values: hasValues }, use, choices, correct) {
  const isLabel = role === "labels";
  const flip = () =>
    correct({
      ...choices,
      labels: toggled(choices.labels, number, !isLabel),
      numbers: toggled(choices.numbers, number, isLabel),
    });
  const title = hasValues ? t(isLabel ? "read_as_numbers" : "read_as_labels") : null;
  return button([h("b", null, name), h("small", { class: use && "use" }, use ?? t(`column_${role}`))], flip, {
    class: "quiet",
    title,
    disabled: !hasValues,
  });
}

/** @param {Api.Line} line @param {Choices} choices @param {Correct} correct */
function lineControls({ number, role }, choices, correct) {
  const [used, isHeader] = [role === "data", role === "header"];
  const onchange = () =>
    correct({ ...choices, keep: toggled(choices.keep, number, !used), drop: toggled(choices.drop, number, used) });
  const box = { type: "checkbox", checked: used, onchange, "aria-label": t("use_line", { line: number }) };
  return h(
    "div.row",
    null,
    h("label.check", null, h("input", { ...box, disabled: isHeader || role === "title" }), count(number)),
    button(t(isHeader ? "line_header" : "as_header"), () => correct({ ...choices, header: isHeader ? 0 : number }), {
      class: "quiet as-header",
      "aria-pressed": isHeader,
      title: t(isHeader ? "no_header" : "make_header"),
    }),
    !used && !isHeader && h("small", null, t(`line_${role}`)),
  );
}

/**
 * @param {Api.Table} read @param {Record<number, string>} uses what some of its `columns` are used as
 * @param {Choices} choices @param {Correct} correct
 */
export function readingTable({ reading }, uses, choices, correct) {
  const { headings, lines, swapped, unlisted } = reading;
  const withValues = headings.filter(({ role }) => role !== "labels");
  const swap = button(t("swap_table"), () => correct({ decimal: choices.decimal, swap: !swapped }));
  const header = headings.map((each) => headingCell(each, uses[withValues.indexOf(each)], choices, correct));
  const cells = lines.map((line) => [
    lineControls(line, choices, correct),
    ...line.cells.map((cell, i) => h("span", { class: headings[i].role }, cell)),
  ]);
  return h(
    "div.reading",
    null,
    table([swap, ...header], cells, (i) => ({ "data-role": lines[i].role })),
    unlisted > 0 && h("p.note", null, t("lines_unlisted", { count: count(unlisted) })),
  );
}
