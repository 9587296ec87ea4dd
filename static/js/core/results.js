// What the page asks the server for, given what it shows.

import { currentStep } from "./playback.js";
import { focusedStep, inspectedPoint, positionAt, sceneOfRun, shownRuns, surfaceOnly } from "./runs.js";
import { query } from "./server.js";
import { state } from "./store.js";
import { shareOf } from "./view.js";

const THIN = 2400;
export const SLICE_REACH = 0.12;
export const WINDOW_ROWS = 100;
const MAP_STAGES = [
  { size: 56, work: 1e9 },
  { size: 256, work: 4e10 },
];

/** The dial's direction, long enough to reach a fixed share of the view. */
function sliceVector() {
  const { view, axes } = state.scene;
  const direction = axes.length === 1 ? [1] : [Math.cos(state.angle), Math.sin(state.angle)];
  const share = shareOf(view, direction);
  return direction.map((part) => (part * SLICE_REACH) / share);
}

/** The variables that the step tab plots, or that a lesson charts. */
export function plottedNames() {
  const known = state.info.runs[state.show.focus]?.variables ?? [];
  const chosen = (state.lesson?.chart ?? state.plotted).filter((name) => known.includes(name));
  return chosen.length ? chosen : known.slice(1, 3).filter((name) => !name.startsWith("@"));
}

/** The x values of the fit panel, before any standardising. */
function fitInputs() {
  const xs = state.summary?.x ?? [0];
  const [low, high] = [Math.min(...xs), Math.max(...xs)];
  return [...Array.from({ length: 81 }, (_, i) => low + ((high - low || 1) * (i - 10)) / 60), ...xs];
}

function surfaceQueries() {
  const coarseFirst = {
    stages: [{ work: 1e9 }, { work: 8e9 }, { work: 4e10 }],
    unfinished: (/** @type {Figure} */ reply) => reply.layout.meta.shrunk,
  };
  const size = () => (state.show.plot !== "flat" ? 72 : state.reshaping ? 64 : 150);
  query(
    "ground",
    "ground",
    () => ({ ...surfaceOnly(), theme: state.theme, size: size(), show: { plot: state.show.plot } }),
    coarseFirst,
  );
  query("critical", "critical-points", surfaceOnly);
  query("layers", "layers", () => state.show.layers.some((name) => name !== "undecided") && surfaceOnly());
  query("hovered", "probe", () => state.pointer && !state.dragging && { ...surfaceOnly(), at: state.pointer }, {
    delay: 16,
  });
  query(
    "probe",
    "probe",
    () => state.show.tab === "inspect" && { ...surfaceOnly(), at: inspectedPoint(), along: sliceVector() },
    { delay: 8 },
  );
}

function runQueries() {
  const focused = () => state.scene.runs.length > 0 && sceneOfRun(state.show.focus);
  const stepping = () => state.show.tab === "step" && focusedStep() > 0;
  const around = () => (state.scene.steps >= THIN && !state.playing ? Math.round(currentStep() / 200) * 200 : null);
  query("paths", "paths", () => ({ ...state.scene, thin: THIN, around: around() }));
  query("step", "step", () => stepping() && { ...focused(), step: focusedStep() }, { delay: 16 });
  query(
    "series",
    "trace",
    () =>
      (state.show.tab === "step" || state.lesson?.chart) &&
      focused() && { ...focused(), names: plottedNames(), thin: THIN },
  );
  const first = () => Math.floor((state.firstRow - 1) / WINDOW_ROWS) * WINDOW_ROWS + 1;
  query(
    "window",
    "trace",
    () => state.dialog === "steps" && focused() && { ...focused(), first: first(), count: 2 * WINDOW_ROWS },
  );
}

function mapQueries() {
  const ready = (/** @type {string} */ map) =>
    state.show.map === map && !state.show.exercise && state.scene.runs.length > 0;
  const everyStart = (/** @type {number} */ index) => ({
    ...surfaceOnly(),
    ...sceneOfRun(index),
    start: surfaceOnly().start,
    runs: [{ ...sceneOfRun(index).runs[0], start: null }],
  });
  const options = { stages: MAP_STAGES, patience: 40 };
  query("basins", "basins", () => ready("basins") && everyStart(state.show.focus), options);
  // Opening the tab compiles the map, so that the first one is quick.
  query(
    "warmed",
    "basins",
    () =>
      state.show.tab === "maps" &&
      !state.show.map &&
      state.scene.runs.length > 0 && { ...everyStart(state.show.focus), steps: 1, size: 2 },
  );
  query(
    "rival",
    "basins",
    () => ready("basins") && state.show.versus !== null && everyStart(state.show.versus),
    options,
  );
  query("preview", "paths", () => {
    if (!ready("basins") || !state.pointer || state.dragging) return null;
    const runs = [state.show.focus, state.show.versus].flatMap((index) =>
      index === null ? [] : everyStart(index).runs,
    );
    return { ...state.scene, start: state.pointer, runs, thin: THIN };
  });
  query(
    "sweep",
    "sweep",
    () => {
      if (!ready("sweep")) return null;
      const scene = sceneOfRun(state.show.focus);
      return {
        ...scene,
        over: state.show.sweep.filter((name) => name in scene.runs[0].params).map((name) => ({ name })),
      };
    },
    { ...options, stages: [MAP_STAGES[0], { size: 160, work: 4e10 }] },
  );
  // The rates that the race chooses must not start it again.
  const unrated = (/** @type {Run} */ run) =>
    run.optimizer
      ? {
          ...run,
          params: Object.fromEntries(Object.entries(run.params).filter(([name]) => !/^(lr|beta1?)$/.test(name))),
        }
      : run;
  query(
    "race",
    "tune",
    () => state.racing && state.scene.runs.length > 0 && { ...state.scene, runs: state.scene.runs.map(unrated) },
    { patience: 0 },
  );
}

function dataQueries() {
  query("summary", "data", () => state.scene.data && surfaceOnly());
  query(
    "fit",
    "fit",
    () => {
      const { summary, scene } = state;
      if (!summary || !scene.data || state.show.tab !== "fit") return null;
      const points = [
        ...shownRuns().map(({ path }) => positionAt(path, state.playhead)),
        ...(state.pointer ? [state.pointer] : []),
      ];
      return {
        ...surfaceOnly(),
        points,
        x: fitInputs().map((x) => (scene.data?.standardize ? (x - summary.mean) / summary.deviation : x)),
      };
    },
    { delay: 16 },
  );
  const batched = () =>
    state.show.tab === "step" || (state.show.tab === "fit" && state.info.runs[state.show.focus]?.updates_per_epoch > 1);
  query(
    "batch",
    "batch",
    () =>
      state.scene.data && batched() && focusedStep() > 0 && { ...sceneOfRun(state.show.focus), step: focusedStep() },
    { delay: 30 },
  );
  query("comparison", "batch-sizes", () => state.dialog === "sizes" && sceneOfRun(state.show.focus));
}

export function startQueries() {
  surfaceQueries();
  runQueries();
  mapQueries();
  dataQueries();
  query("lesson", "lesson", () => state.show.lesson !== null && { lesson: state.show.lesson, page: state.show.page });
}
