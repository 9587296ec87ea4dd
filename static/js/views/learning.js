// A model of many parameters or features at the playhead: what it predicts, its scores, and its Hessian's eigenvalues.

import { inExercise } from "../core/playback.js";
import { indexOf, runColor } from "../core/runs.js";
import { isSliced } from "../core/slices.js";
import { ink, set, show, state } from "../core/store.js";
import { count, num, percent, t } from "../core/text.js";
import { cleared, font, penFor } from "../plot/canvas.js";
import { chart } from "../plot/chart.js";
import { drawLayers } from "../plot/layers.js";
import { bestSection } from "./best.js";
import { button, canvas, status, swatch, table } from "./controls.js";
import { h } from "./dom.js";
import { spectrumSection } from "./spectrum.js";
import { runChooser } from "./step.js";

/** @param {HTMLCanvasElement} element @param {Api.Prediction} prediction */
function paint(element, { kind, view, layers }) {
  const whole = { left: 0, top: 0, width: element.clientWidth, height: element.clientHeight, view };
  const [x, y] = [0, 2].map((i) => ({ low: view[i], high: view[i + 1], whole: kind === "confusion" }));
  const pen = kind === "digits" ? penFor(cleared(element), whole) : chart(element, x, y).flat;
  drawLayers(pen, layers);
  Object.assign(pen.c, { font: font(11), fillStyle: ink("mark"), textAlign: "center", textBaseline: "middle" });
  for (const layer of layers)
    if (layer.kind === "label") pen.c.fillText(layer.text, pen.X(layer.x ?? 0), pen.Y(layer.y ?? 0));
}

/** Tiny losses get fewer digits, to keep the columns narrow. @param {Maybe} loss */
const lossCell = (loss) => num(loss, loss !== null && loss < 0.01 ? 2 : 3);

/** @param {NonNullable<Results["learning"]>} learning */
function scoreTable({ scores, asked }) {
  const known = scores
    .map((score) => ({ ...score, index: indexOf(asked.runs[score.run]) }))
    .filter(({ index }) => index >= 0);
  const cell = (/** @type {Maybe} */ loss, /** @type {Maybe} */ accuracy) => [
    lossCell(loss),
    accuracy !== null && h("small", null, percent(accuracy)),
  ];
  const { holdout, network } = state.scene;
  const header = [
    t("run"),
    t("training_rows"),
    ...(holdout ? [t("held_out_rows")] : []),
    ...(network ? [t("on_the_plane")] : []),
  ];
  const cells = (/** @type {(typeof known)[number]} */ score) => [
    button([swatch(runColor(score.index)), state.info.runs[score.index].title], () => show({ focus: score.index }), {
      class: "quiet",
    }),
    cell(score.loss, score.accuracy),
    ...(holdout ? [cell(score.test_loss, score.test_accuracy)] : []),
    ...(network ? [[lossCell(score.plane_loss), h("small", null, heldText(score.run))]] : []),
  ];
  const selected = (/** @type {number} */ i) => ({ class: known[i].index === state.show.focus && "selected" });
  const notes = [known[0]?.accuracy !== null && t("scores_note_accuracy"), network && t("plane_note")];
  return (
    known.length > 0 &&
    h(
      "div",
      { id: "scores" },
      table(header, known.map(cells), selected),
      h("p.note", null, notes.filter(Boolean).join(" ")),
    )
  );
}

/** @param {number} run */
function heldText(run) {
  const held = state.paths?.plane?.held_by_run[run] ?? null;
  return held === null ? "—" : `${num(100 * held, 2)}%`;
}

export function learningTab() {
  const { learning, scene } = state;
  if (!learning) return status("learning");
  const { prediction, scores, asked } = learning;
  const step = scores.find(({ run }) => run === asked.show.focus)?.step;
  const subject = asked.pointer ? t("at_the_pointer") : step !== undefined && t("at_step", { step: count(step) });
  return [
    scene.runs.length > 0 && h("div.row", null, runChooser(), h("span.note", { id: "learning-step" }, subject)),
    canvas(prediction.caption, (element) => paint(element, prediction), { id: "prediction", class: prediction.kind }),
    h(
      "p.note",
      null,
      prediction.caption,
      " ",
      scene.holdout > 0 && !["digits", "confusion"].includes(prediction.kind) && t("hollow_is_held_out"),
    ),
    scene.data?.names && h("p.note", { id: "target" }, `y: ${scene.data.names.at(-1)}`),
    !scene.network && !inExercise() && bestSection(),
    scoreTable(learning),
    isSliced(scene) && scene.runs.length > 0 && spectrumSection(),
    scene.network && scene.runs.length > 0 && button(t("compare_sizes"), () => set({ dialog: "sizes" })),
  ];
}
