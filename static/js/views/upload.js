// The user's own table: paste it or drop a file, then pick two columns from a preview.

import { h } from "../core/dom.js";
import { choose } from "../core/editing.js";
import { ask, problemOf } from "../core/server.js";
import { attempt, openScene } from "../core/sharing.js";
import { set, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { button, row, select, table } from "./controls.js";

/** @param {Blob} file @param {string} [decimal] */
async function readTable(file, decimal) {
  set({ dialog: "upload", upload: { file, x: 0, y: 0 } });
  /** @type {Partial<Upload>} */
  const outcome = await ask(decimal ? `table?decimal=${decimal}` : "table", file).then(
    (/** @type {Table} */ read) => ({
      table: read,
      x: Math.max(0, read.columns.length - 2),
      y: read.columns.length - 1,
    }),
    (error) => ({ problem: problemOf(error) ?? undefined }),
  );
  if (state.upload?.file === file) set({ upload: { ...state.upload, ...outcome } });
}

/** @param {File | undefined} file */
export const openFile = (file) =>
  file && (file.name.toLowerCase().endsWith(".json") ? attempt(() => openScene(file)) : readTable(file));

export function pickFile() {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".json,.csv,.tsv,.txt,.xlsx" });
  input.onchange = () => openFile(input.files?.[0]);
  input.click();
}

/** @param {Upload} upload @param {Table} read */
function preview(upload, { columns, notes }) {
  const [xs, ys] = [columns[upload.x], columns[upload.y]];
  const whole = (/** @type {unknown} */ _, /** @type {number} */ i) => xs.values[i] !== null && ys.values[i] !== null;
  const [x, y] = [xs, ys].map(({ values }) => /** @type {number[]} */ (values.filter(whole)));
  const missing = xs.values.length - x.length;
  const use = async () => {
    const loss = y.every((value) => value === 0 || value === 1) ? "cross_entropy" : null;
    await choose({ data: { x, y, names: [xs.name, ys.name] }, loss });
    set({ dialog: null });
  };
  const chooser = (/** @type {"x" | "y"} */ key) =>
    select(
      key,
      upload[key],
      columns.map(({ name }, i) => [i, name]),
      (choice) => set({ upload: { ...upload, [key]: Number(choice) } }),
    );
  return [
    row(t("input_column"), chooser("x"), h("span.name", null, t("target_column")), chooser("y")),
    table(
      columns.map(({ name }) => name),
      xs.values.slice(0, 6).map((_, i) => columns.map(({ values }) => num(values[i], 10))),
    ),
    h(
      "ul",
      null,
      [
        ...notes,
        ...(missing
          ? [
              t("rows_incomplete", {
                count: count(missing),
                first: xs.values.findIndex((value, i) => !whole(value, i)) + 1,
              }),
            ]
          : []),
      ].map((note) => h("li.note", null, note)),
    ),
    columns.length < 2 && h("p.problem", null, t("needs_two_columns")),
    button(t("use_rows", { count: count(x.length) }), use, {
      class: "primary",
      disabled: !x.length || columns.length < 2,
    }),
  ];
}

export function uploadDialog() {
  const { upload } = state;
  const oninput = (/** @type {InputEvent & {target: HTMLTextAreaElement}} */ { target, isComposing }) =>
    isComposing || (target.value.trim() ? readTable(new Blob([target.value])) : set({ upload: null }));
  const decide = (/** @type {string} */ mark) =>
    button(t(`decimal_${mark}`), () => upload && readTable(upload.file, mark));
  return [
    h("textarea.code", { id: "pasted", rows: 5, placeholder: t("paste_here"), "aria-label": t("paste_here"), oninput }),
    h("div.row", null, button(t("choose_file"), pickFile), h("span.note", null, t("upload_help"))),
    upload && !upload.table && !upload.problem && h("p.note", null, t("reading")),
    upload?.problem && [
      h("p.problem", { role: "alert" }, upload.problem.message),
      upload.problem.field === "decimal" && h("div.row", null, decide("point"), decide("comma")),
    ],
    upload?.table && preview(upload, upload.table),
  ];
}
