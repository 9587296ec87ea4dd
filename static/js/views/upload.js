// The user's own table: paste it or drop a file, then use it as data to fit, or as the steps of recorded runs.

import { viewHolding, withRunsAdded } from "../core/changes.js";
import { propose } from "../core/editing.js";
import { rewind } from "../core/playback.js";
import { chooseRows, MOST_LINEAR_INPUTS } from "../core/rows.js";
import { placeOf } from "../core/runs.js";
import { problemOf, upload as send } from "../core/server.js";
import { set, state } from "../core/store.js";
import { count, place, t } from "../core/text.js";
import { openSceneFile } from "../core/visits.js";
import { button, checkbox, row, segments, select, symbol } from "./controls.js";
import { byId, h } from "./dom.js";
import { readingTable } from "./reading.js";

/** What the dialog was opened for. A dropped file's headings decide for themselves. @type {"data" | "runs" | null} */
let purpose = null;
let sending = false;
const [LISTED_COLUMNS, LONGEST_NAME] = [24, 200];
/** The last upload that wasn't waiting for its table. @type {Upload | null} */
let lastRead = null;

/** @param {typeof purpose} wanted */
export function openUpload(wanted) {
  purpose = wanted;
  set({ dialog: "upload", upload: null });
  send("table", new Blob(["1,2"]), {}).catch(problemOf); // the server loads its readers while the user looks for the table
}

/** The column of a new reading that was chosen in the one before, or else the likeliest. @param {Upload} upload @param {Api.Table} read */
function columnsToFit({ table, x, y, further }, read) {
  const indexNow = (/** @type {number} */ i) => read.columns.findIndex(({ name }) => name === table?.columns[i].name);
  const pair =
    indexNow(x) < 0 || indexNow(y) < 0 || x === y ? { x: read.x, y: read.y } : { x: indexNow(x), y: indexNow(y) };
  return { ...pair, further: further.map(indexNow).filter((i) => i >= 0) };
}

/** Have the server read what is still missing. @param {Upload} upload @returns {Promise<Upload>} */
async function completed(upload) {
  const { file, choices, ownLoss, columns: [x, y] = [] } = upload;
  const [across, up] = state.scene.axes;
  let known = upload;
  try {
    if (known.waiting) {
      const read = await send("table", file, { ...choices });
      const asRuns = upload.table ? upload.asRuns : purpose ? purpose === "runs" : read.of_steps;
      known = { ...known, table: read, ...columnsToFit(upload, read), asRuns, waiting: false };
    }
    if (!known.asRuns) return known;
    return { ...known, recordings: await send("recorded", file, { ...choices, across, up, x, y, own_loss: ownLoss }) };
  } catch (error) {
    return { ...known, problem: problemOf(error) };
  }
}

/** A correction that is refused leaves the reading as it was. @param {Upload} wanted */
async function read(wanted) {
  if (!state.upload?.waiting) lastRead = state.upload;
  const upload = { ...wanted, problem: undefined, recordings: undefined };
  set({ dialog: "upload", upload });
  const outcome = await completed(upload);
  const before = outcome.waiting && outcome.table && lastRead;
  if (state.upload === upload) set({ upload: before ? { ...before, problem: outcome.problem } : outcome });
}

/** @param {Upload} upload @param {Choices} choices */
const reread = (upload, choices) => read({ ...upload, choices, columns: undefined, waiting: true });

/** @param {Blob} file */
const readFile = (file) =>
  read({ file, choices: {}, waiting: true, x: 0, y: 0, further: [], asRuns: false, ownLoss: true });

/** @param {File | undefined} file */
export function openFile(file) {
  if (state.dialog !== "upload") purpose = null;
  if (file?.name.toLowerCase().endsWith(".json")) openSceneFile(file);
  else if (file) readFile(file);
}

/** The input stays in the document, since iOS can drop one that isn't. */
export function pickFile() {
  const input = /** @type {HTMLInputElement} */ (byId("file"));
  input.value = "";
  input.onchange = () => openFile(input.files?.[0]);
  input.click();
}

/** @param {Api.Table} read @param {string} name @param {number} chosen @param {(column: number) => void} change */
const columnChooser = ({ columns }, name, chosen, change) =>
  select(
    name,
    chosen,
    columns.map((column, i) => [i, column.name]),
    (choice) => change(Number(choice)),
  );

/** @param {string[]} notes */
const noteList = (notes) =>
  h(
    "ul",
    null,
    notes.map((note) => h("li.note", null, note)),
  );

/** The dialog would hide why a table was refused, so the reason moves into it. @param {() => Promise<boolean>} change */
async function closeIfDone(change) {
  if (sending) return; // a double click
  sending = true;
  const done = await change();
  sending = false;
  if (done) return set({ dialog: null });
  const problem = { code: "refused", message: state.notices.join(" ") };
  set({ notices: [], upload: state.upload && { ...state.upload, problem } });
}

/** A column of two words is named for the one that is 1, and one of more for them all. @param {Api.Table} read @param {number} column */
function nameOf({ reading }, column) {
  const { name, one, classes } = reading.headings.filter(({ role }) => role !== "labels")[column];
  if (classes) return `${name}: ${classes.map((word, i) => `${i} = ${word}`).join(", ")}`.slice(0, LONGEST_NAME);
  return one === null ? name : `${name} = ${one}`;
}

/** More inputs than one, and who learns from them. @param {Upload} upload @param {Api.Table} read @param {number[]} inputs @param {boolean} byNetwork */
function furtherInputs(upload, read, inputs, byNetwork) {
  const others = [...read.columns.keys()].filter((i) => i !== upload.x && i !== upload.y);
  const choose = (/** @type {number[]} */ further) => set({ upload: { ...upload, further } });
  const chip = (/** @type {number} */ i) =>
    button(read.columns[i].name, () => choose(others.filter((other) => inputs.includes(other) !== (other === i))), {
      "aria-pressed": inputs.includes(i),
    });
  const all = others.every((i) => inputs.includes(i));
  return [
    others.length > 0 &&
      h(
        "div.chips",
        { id: "further-inputs" },
        h("span.name", null, t("further_inputs")),
        others.length > 1 && button(t("all_columns"), () => choose(all ? [] : others), { "aria-pressed": all }),
        others.slice(0, LISTED_COLUMNS).map(chip),
      ),
    checkbox(t("by_network"), byNetwork, (checked) => set({ upload: { ...upload, byNetwork: checked } })),
  ];
}

/** A column of several words is only a label, unless it is to be predicted. @param {Upload} upload @param {Api.Table} table */
function classOffers(upload, { reading }) {
  const offer = (/** @type {Api.Heading} */ { number, name, classes }) =>
    button(t("predict_classes", { name, count: classes?.length ?? 0 }), async () => {
      const numbers = [...(upload.choices.numbers ?? []), number];
      await reread(upload, {
        ...upload.choices,
        numbers,
        labels: upload.choices.labels?.filter((other) => other !== number),
      });
      const columns = state.upload?.table?.columns ?? [];
      const y = columns.findIndex((column) => column.name === name);
      const [x, ...further] = [...columns.keys()].filter((i) => i !== y);
      if (state.upload && y >= 0 && x !== undefined)
        set({ upload: { ...state.upload, x, y, further, byNetwork: true } });
    });
  return h("div.chips", null, reading.headings.filter(({ role, classes }) => role === "labels" && classes).map(offer));
}

/** @param {Upload} upload @param {Api.Table} read */
function asData(upload, read) {
  const inputs = [upload.x, ...upload.further.filter((i) => i !== upload.x && i !== upload.y)];
  const used = [...inputs, upload.y].map((i) => read.columns[i].values);
  const whole = (/** @type {unknown} */ _, /** @type {number} */ i) => used.every((values) => values[i] !== null);
  const columns = used.map((values) => /** @type {number[]} */ (values.filter(whole)));
  const y = columns.pop() ?? [];
  const x = () => (columns.length > 1 ? y.map((_, i) => columns.map((values) => values[i])) : columns[0]);
  const missing = used[0].length - y.length;
  const firstMissing = used[0].findIndex((value, i) => !whole(value, i)) + 1;
  const byNetwork = upload.byNetwork ?? (Boolean(state.scene.network) || inputs.length > MOST_LINEAR_INPUTS);
  const uses = Object.fromEntries(inputs.map((column, i) => [column, inputs.length > 1 ? `x${i + 1}` : "x"]));
  // Choosing the other's column trades the two.
  const chooser = (/** @type {"x" | "y"} */ key, /** @type {"x" | "y"} */ other) =>
    columnChooser(read, key, upload[key], (column) =>
      set({ upload: { ...upload, [key]: column, [other]: column === upload[other] ? upload[key] : upload[other] } }),
    );
  const named = read.reading.lines.some(({ role }) => role === "header");
  const names = named ? [...inputs, upload.y].map((column) => nameOf(read, column)) : null;
  return [
    row(t("input_column"), chooser("x", "y"), h("span.name", null, t("target_column")), chooser("y", "x")),
    h("div.stack", null, furtherInputs(upload, read, inputs, byNetwork), classOffers(upload, read)),
    readingTable(read, { ...uses, [upload.y]: "y" }, upload.choices, (choices) => reread(upload, choices)),
    noteList([
      ...read.notes,
      ...(missing ? [t("rows_incomplete", { count: count(missing), first: firstMissing })] : []),
    ]),
    read.columns.length < 2 && h("p.problem", null, t("needs_two_columns")),
    button(
      t("use_rows", { count: count(y.length) }),
      () => closeIfDone(() => chooseRows({ x: x(), y, names }, byNetwork)),
      {
        class: "primary",
        disabled: !y.length || read.columns.length < 2 || upload.waiting,
      },
    ),
  ];
}

/** @param {Api.Recording} recording @param {number} index */
const pointOf = ({ x, y }, index) => placeOf({ x: x.at(index) ?? 0, y: y?.at(index) ?? null });

/** The view grows to show where they begin. @param {Api.Recording[]} recordings */
function addRecordings(recordings) {
  const runs = recordings.map(({ label, x, y, loss }) => ({ label, recorded: { x, y, loss, sha256: null } }));
  const starts = recordings.map((recording) => pointOf(recording, 0));
  const change = (/** @type {Version} */ version) => ({
    ...withRunsAdded(version, runs),
    view: viewHolding(version.scene.view, starts),
  });
  return closeIfDone(() => propose(change, rewind));
}

/** @param {Upload} upload @param {Api.Table} table */
function asRuns(upload, table) {
  const { recordings, ownLoss } = upload;
  const columns = recordings?.columns ?? upload.columns ?? [];
  const choosers = columns.map((chosen, axis) => [
    h("span.name", null, symbol(state.scene.axes[axis])),
    columnChooser(table, state.scene.axes[axis], chosen, (column) =>
      read({ ...upload, columns: columns.with(axis, column) }),
    ),
  ]);
  const uses = Object.fromEntries(columns.map((column, axis) => [column, state.scene.axes[axis]]));
  const summary = (/** @type {Api.Recording} */ recording) =>
    t("recording", {
      title: recording.label ?? t("optimizer.recorded.title"),
      steps: count(recording.x.length - 1),
      first: place(pointOf(recording, 0)),
      last: place(pointOf(recording, -1)),
    });
  return [
    h("div.row", null, choosers),
    readingTable(table, uses, upload.choices, (choices) => reread(upload, choices)),
    recordings && [
      noteList([...recordings.runs.map(summary), ...recordings.notes]),
      recordings.has_loss && checkbox(t("own_loss"), ownLoss, (checked) => read({ ...upload, ownLoss: checked })),
      button(t("add_recordings", { count: recordings.runs.length }), () => addRecordings(recordings.runs), {
        class: "primary",
      }),
    ],
  ];
}

export function uploadDialog() {
  const { upload } = state;
  const oninput = (/** @type {InputEvent & {target: HTMLTextAreaElement}} */ { target, isComposing }) =>
    isComposing || (target.value.trim() ? readFile(new Blob([target.value])) : set({ upload: null }));
  const decide = (/** @type {string} */ decimal) =>
    button(t(`decimal_${decimal}`), () => upload && reread(upload, { ...upload.choices, decimal }));
  /** @type {[boolean, string][]} */
  const uses = [
    [false, t("table_as_data")],
    [true, t("table_as_runs")],
  ];
  return [
    h("textarea.code", {
      id: "pasted",
      rows: upload?.table ? 3 : 5,
      placeholder: t("paste_here"),
      "aria-label": t("paste_here"),
      oninput,
    }),
    h("div.row", null, button(t("choose_file"), pickFile), h("span.note", null, t("upload_help"))),
    upload && !upload.table && !upload.problem && h("p.note", null, t("reading")),
    upload?.table ? segments(upload.asRuns, uses, (chosen) => read({ ...upload, asRuns: chosen })) : null,
    h(
      "div",
      null,
      upload?.problem && h("p.problem", { role: "alert" }, upload.problem.message),
      upload?.problem?.field === "decimal" && h("div.row", null, decide("point"), decide("comma")),
    ),
    upload?.table && (upload.asRuns ? asRuns : asData)(upload, upload.table),
  ];
}
