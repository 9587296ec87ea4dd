// Playback, and the frame of a chart that shares its playhead.

import { currentStep, inExercise, seek, timelineEnd, toggle } from "../core/playback.js";
import { set, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { pointUnder } from "../plot/canvas.js";
import { chartBox, MARGIN } from "../plot/chart.js";
import { canvas, iconButton, select } from "./controls.js";
import { h } from "./dom.js";
import { sliding, unlessScrolling } from "./touch.js";

const SPEEDS = [0.05, 0.25, 0.5, 1, 2, 4];
const inEpochs = () => state.show.epochs && Boolean(state.scene.data);

/** Updates in one unit of the timeline. @param {number} index */
const unit = (index) => (inEpochs() ? (state.info.runs[index]?.updates_per_epoch ?? 1) : 1);

export function transport() {
  const steps = timelineEnd();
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

/** A chart against the step, with the playhead's line; pressing on it seeks. @param {string} title @param {(canvas: HTMLCanvasElement) => void} paint @param {number} [end] its last step */
export function stepChart(title, paint, end = timelineEnd()) {
  const scrub = (/** @type {PointerEvent & {currentTarget: Element}} */ event) => {
    const all = { low: 0, high: end };
    const [step] = pointUnder(chartBox(event.currentTarget, all, all), event, event.currentTarget).point;
    if (event.buttons) unlessScrolling(() => seek(step));
  };
  const style = `--left: ${MARGIN.left}px; --right: ${MARGIN.right}px; --end: ${Math.max(1, end)}`;
  return h(
    "div.timed",
    { style },
    canvas(title, paint, { onpointerdown: scrub, onpointermove: scrub }),
    h("div.playhead"),
  );
}
