// Playback, and the charts that share its playhead.

import { currentStep, inExercise, seek, toggle } from "../core/playback.js";
import { duration, unhiddenTrails } from "../core/runs.js";
import { ink, set, show, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { DASHES, pointUnder } from "../plot/canvas.js";
import { chart, chartBox, MARGIN, scaleOf } from "../plot/chart.js";
import { button, canvas, iconButton, segments, select } from "./controls.js";
import { h } from "./dom.js";
import { sliding, unlessScrolling } from "./touch.js";

const SPEEDS = [0.05, 0.25, 0.5, 1, 2, 4];
const inEpochs = () => state.show.epochs && Boolean(state.scene.data);

/** Updates in one unit of the timeline. @param {number} index */
const unit = (index) => (inEpochs() ? (state.info.runs[index]?.updates_per_epoch ?? 1) : 1);

/** In epochs, the charts reach as far as the selected run does. */
const reach = () => ({ low: 0, high: Math.max(1, duration(state.scene)) / unit(state.show.focus) });

export function transport() {
  const steps = duration(state.scene);
  const step = currentStep();
  const epochs = (/** @type {number} */ updates) => num(updates / unit(state.show.focus), 3);
  const position = inEpochs()
    ? t("epoch_of", { epoch: epochs(step), epochs: epochs(steps) })
    : t("step_of", { step: count(step), steps: count(steps) });
  const oninput = sliding(step, seek);
  return [
    iconButton("back", t("step_back"), () => seek(step - 1)),
    iconButton(state.playing ? "pause" : "play", t(state.playing ? "pause" : "play"), toggle, {
      id: "play",
      disabled: inExercise(),
    }),
    iconButton("forward", t("step_forward"), () => seek(step + 1)),
    h("input", {
      type: "range",
      id: "scrubber",
      min: 0,
      max: steps,
      step: 1,
      value: step,
      "aria-label": t("step"),
      oninput,
    }),
    h("span.position", null, position),
    select(
      t("speed"),
      state.speed,
      SPEEDS.map((speed) => [speed, `${speed}×`]),
      (speed) => set({ speed: Number(speed) }),
    ),
  ];
}

/** A chart against the step, with the playhead's line; pressing on it seeks. @param {string} title @param {(canvas: HTMLCanvasElement) => void} paint */
export function stepChart(title, paint) {
  const scrub = (/** @type {PointerEvent & {currentTarget: Element}} */ event) => {
    const all = { low: 0, high: duration(state.scene) };
    const [step] = pointUnder(chartBox(event.currentTarget, all, all), event, event.currentTarget).point;
    if (event.buttons) unlessScrolling(() => seek(step));
  };
  const style = `--left: ${MARGIN.left}px; --right: ${MARGIN.right}px`;
  return h(
    "div.timed",
    { style },
    canvas(title, paint, { onpointerdown: scrub, onpointermove: scrub }),
    h("div.playhead"),
  );
}

/** @param {"loss" | "grad_norm"} reading */
function readingChart(reading) {
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const series = unhiddenTrails().map(({ samples, verdict, color, dash, index }) => ({
      color,
      dash,
      values: samples[reading],
      lost: verdict?.name === "diverged",
      steps: samples[reading].map((_, i) => (samples.loss_steps?.[i] ?? i) / unit(index)),
    }));
    // A run that diverges leaves the chart, and doesn't flatten the others.
    const steady = series.some(({ lost }) => !lost);
    const scale = scaleOf(
      series.flatMap(({ values, lost }) => (lost && steady ? values.slice(0, 4) : values)),
      { log: true },
    );
    const { line } = chart(element, reach(), scale);
    for (const { steps, values, color, dash } of series) line(steps, values, ink(color), 1.6, DASHES[dash]);
  };
  return h("figure", null, h("figcaption", null, t(reading)), stepChart(t(reading), paint));
}

export function charts() {
  const both = state.show.chart === "both";
  return [
    readingChart("loss"),
    both && readingChart("grad_norm"),
    h(
      "div.chart-options",
      null,
      state.scene.data &&
        segments(
          state.show.epochs,
          [
            [false, t("updates")],
            [true, t("epochs")],
          ],
          (epochs) => show({ epochs }),
        ),
      button(`${both ? "−" : "+"} ${t("grad_norm")}`, () => show({ chart: both ? "loss" : "both" }), {
        class: "quiet",
      }),
    ),
  ];
}
