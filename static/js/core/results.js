// What the page asks the server for, given what it shows. A body holds only what its reply depends on.

import { runsWithout } from "./changes.js";
import { hasPlainFit, isInspectorOpen, shownExtent, shownScales, shownTab, shownView } from "./layout.js";
import { focusedStep, inspectedPoint, isCharted, isSolid, mappedRuns } from "./picture.js";
import { currentStep, inExercise, playhead } from "./playback.js";
import { query } from "./query.js";
import { duration, hasRule, indexOf, positionAt, unhiddenTrails } from "./runs.js";
import { isHalted, isPlane, isSliced, sceneView, shownConstants, trainingOf } from "./slices.js";
import { effect, state } from "./store.js";
import { redescribe } from "./versions.js";

const THIN = 2400;
export const WINDOW_ROWS = 100;
export const CURVE_POINTS = 81;
const DETAILS = [{ detail: 0 }, { detail: 1 }, { detail: 2 }];
const SWEEP_STAGES = [
  { size: 56, work: 1e9 },
  { size: 160, work: 4e10 },
];

/** The scene without what can't change the surface, so that a drag asks for nothing again. */
function sourceOnly() {
  const { f, axes, constants, train, view, data, grid, model, loss, holdout } = state.scene;
  const start = axes.map((_, i) => view[2 * i]);
  return { f, axes, constants, train, view, data, grid, model, loss, holdout, start, runs: /** @type {Run[]} */ ([]) };
}

/** That of the picture. A network's plane is known only once its runs have arrived: see `hasSurface`. */
function surfaceOnly() {
  if (state.scene.network && state.paths) return { ...trainingOf(state.paths.asked), view: sceneView() };
  return { ...sourceOnly(), constants: shownConstants() };
}

/** Asking for a plane before that would train the runs a second time. */
const hasSurface = () => !state.scene.network || state.paths !== null;

/** For a part whose numbers are of the scene's view, and which also draws on the extra ground. */
const withExtent = () => ({ ...surfaceOnly(), extent: shownExtent() });

/** A run that looks the same in a scene without the others. @param {number} index @returns {Run} */
function alone(index) {
  const { title, color } = state.info.runs[index];
  return { ...state.scene.runs[index], label: title.slice(0, 200), color, hidden: false };
}

const focusOnly = () => ({ ...state.scene, runs: [alone(state.show.focus)] });

/** As the subject of a result, so that one run's is never shown as another's. @param {() => Maybe | undefined} index */
const ofRun = (index) => () => `${state.era} ${state.scene.runs[index() ?? -1]?.$id}`;
const ofFocus = ofRun(() => state.show.focus);

/** The options of a part of the picture. @param {Partial<Show>} [shown] what else it depends on */
function drawn(shown) {
  const exercise = inExercise() ? { exercise: true, step: state.show.step } : {};
  return isSolid()
    ? { theme: state.theme, show: { ...shown, ...exercise, plot: "3d" } }
    : { show: { ...shown, ...exercise, scales: shownScales() } };
}

/** The x values of the fit panel, before any standardising: the curve's, then the rows'. @param {number[]} xs */
function fitInputs(xs) {
  const [low, high] = [Math.min(...xs), Math.max(...xs)];
  return [...Array.from({ length: CURVE_POINTS }, (_, i) => low + ((high - low || 1) * (i - 10)) / 60), ...xs];
}

function surfaceQueries() {
  const ground = () =>
    hasSurface() && {
      ...withExtent(),
      theme: state.theme,
      rough: Boolean(state.reshaping) || (state.scene.train.length > 0 && state.playing),
      show: { plot: isSolid() ? state.show.plot : "flat" },
    };
  query("ground", "shown/ground", ground, { stages: DETAILS, lingers: true });

  const layers = (/** @type {boolean} */ undecided) =>
    state.show.layers.filter((name) => (name === "undecided") === undecided);
  const listed = () => state.show.tab === "points" && (state.show.inspector || state.show.at !== null);
  const points = () => drawn({ layers: layers(true), inspector: shownExtent() !== null && listed() });
  query("points", "shown/points", () => !isSliced(state.scene) && { ...withExtent(), ...points() });
  query(
    "fields",
    "shown/fields",
    () =>
      layers(false).length > 0 &&
      hasSurface() && { ...surfaceOnly(), view: shownView(), ...drawn({ layers: layers(false) }) },
  );

  const hovered = () =>
    state.pointer && !state.dragging && !state.scene.grid && hasSurface() && { ...surfaceOnly(), at: state.pointer };
  query("hovered", "probe", hovered, { delay: 16 });

  function probe() {
    const { tab, at, follow, direction } = state.show;
    if (isPlane(state.scene)) return null;
    if (tab !== "inspect" && (!at || follow)) return null;
    const detail = state.ground?.asked.detail ?? 0;
    return { ...withExtent(), ...drawn({ tab, at, follow, direction }), at: inspectedPoint(), detail };
  }
  query("probe", "shown/probe", probe, { delay: 8 });
}

function runQueries() {
  function paths() {
    if (isHalted()) return null;
    const { tab, focus, follow, map, versus, chart, against, log, epochs } = state.show;
    const thinned = duration(state.scene) >= THIN && !state.playing;
    const around = thinned ? Math.round(currentStep() / 200) * 200 : null;
    return {
      ...drawn({ tab, focus, follow, map, versus, chart, against, log, epochs }),
      ...state.scene,
      thin: THIN,
      around,
    };
  }
  query("paths", "shown/paths", paths);

  const update = () => focusedStep() > 0 && { ...focusOnly(), view: shownView(), ...drawn(), step: focusedStep() };
  query("step", "shown/step", () => state.show.tab === "step" && update(), { delay: 16, subject: ofFocus });

  function batch() {
    const { tab, focus } = state.show;
    const wanted = tab === "step" || (tab === "fit" && state.info.runs[focus]?.updates_per_epoch > 1);
    return state.scene.data && wanted && update();
  }
  query("batch", "shown/batch", batch, { delay: 30, subject: ofFocus });

  function series() {
    const { tab, focus, lesson, page } = state.show;
    if (!hasRule(focus) || isSliced(state.scene) || (tab !== "step" && !isCharted())) return null;
    return { ...focusOnly(), show: drawn({ lesson, page }).show, names: state.plotted, axis: state.axis };
  }
  query("series", "shown/series", series, { subject: ofFocus });

  const first = () => Math.floor((state.firstRow - 1) / WINDOW_ROWS) * WINDOW_ROWS + 1;
  const rows = () =>
    state.dialog === "steps" && hasRule(state.show.focus) && { ...focusOnly(), first: first(), count: 2 * WINDOW_ROWS };
  query("window", "trace", rows, { subject: ofFocus });
}

function mapQueries() {
  /** The runs of the panes, from no start in particular. @param {number[]} indices */
  const everyStart = (indices) => ({
    ...state.scene,
    ...drawn({ map: "basins", versus: indices.length > 1 ? 1 : null }),
    start: surfaceOnly().start,
    runs: indices.map((index) => ({ ...alone(index), start: null })),
  });
  for (const [pane, name] of /** @type {const} */ (["basins", "rival"]).entries()) {
    const body = () => pane < mappedRuns().length && { ...everyStart(mappedRuns().slice(0, pane + 1)), pane };
    query(name, "shown/basins", body, { stages: DETAILS, patience: 40, subject: ofRun(() => mappedRuns()[pane]) });
  }

  // Opening the tab compiles the map, so that the first one is quick.
  const waits = () => state.show.tab === "maps" && !state.show.map && hasRule(state.show.focus);
  const tiny = () => ({ ...surfaceOnly(), runs: everyStart([state.show.focus]).runs, steps: 1, size: 2 });
  query("warmed", "basins", () => waits() && tiny());

  const hovering = () => mappedRuns().length > 0 && state.pointer && !state.dragging;
  query("preview", "shown/paths", () => hovering() && { ...everyStart(mappedRuns()), start: state.pointer });

  /** A usual range can go by the value itself. So once that changes, the range on screen is asked for again. @param {string} name */
  function swept(name) {
    const { $id, rule, optimizer, params } = state.scene.runs[state.show.focus];
    const [before] = state.sweep?.asked.runs ?? [];
    const range = state.sweep?.over.find((each) => each.name === name);
    if (!range || before.$id !== $id || before.rule !== rule || before.optimizer !== optimizer) return { name };
    const pinned =
      before.params[name] !== params[name] ||
      state.sweep?.asked.over.some((/** @type {Api.Range} */ each) => each.name === name && "low" in each);
    return pinned && range.low <= params[name] && params[name] <= range.high ? range : { name };
  }

  function sweep() {
    const { map, focus, sweep: names } = state.show;
    if (map !== "sweep" || inExercise() || !hasRule(focus)) return null;
    const chosen = names.filter((name) => name in state.scene.runs[focus].params);
    const usual = state.info.runs[focus].hyperparameters.filter(({ role }) => role !== "guard").map(({ name }) => name);
    return { ...focusOnly(), over: (chosen.length ? chosen : usual.slice(0, 2)).map(swept) };
  }
  query("sweep", "sweep", sweep, { stages: SWEEP_STAGES, patience: 40, subject: ofFocus });

  // The settings that the race chooses must not start it again.
  const untuned = () => runsWithout(state, ({ tuned }) => tuned).map((run) => ({ ...run, label: null, hidden: false }));
  const racing = () => state.racing && !inExercise() && state.scene.runs.length > 0;
  query("race", "tune", () => racing() && { ...state.scene, runs: untuned() }, { patience: 0 });
}

function dataQueries() {
  const modelled = () => state.scene.data && !state.scene.network;
  query("best", "shown/fit", () => modelled() && sourceOnly());
  query("summary", "data", () => modelled() && { ...sourceOnly(), conditions: false });
  query("conditions", "data", () => modelled() && sourceOnly(), { delay: 100 });

  const advisable = () => modelled() && state.show.tab === "fit" && !inExercise();
  // Advice runs the runs again, which would slow a drag. So the last one stays until that is over.
  let atRest = state.scene;
  function advice() {
    if (!state.dragging) atRest = state.scene;
    return advisable() && atRest;
  }
  query("advice", "shown/advice", advice, { delay: 100 });

  function fit() {
    const { summary, scene, pointer } = state;
    if (!summary || !scene.data || state.show.tab !== "fit" || !hasPlainFit()) return null;
    const { standardize } = scene.data;
    const shown = unhiddenTrails();
    return {
      ...surfaceOnly(),
      $runs: shown.map(({ index }) => scene.runs[index].$id),
      points: [...shown.map(({ samples }) => positionAt(samples, playhead())), ...(pointer ? [pointer] : [])],
      x: fitInputs(summary.x).map((x) => (standardize ? (x - summary.mean) / summary.deviation : x)),
    };
  }
  query("fit", "fit", fit, { delay: 16 });

  const sizes = () => state.dialog === "sizes" && hasRule(state.show.focus) && focusOnly();
  query("comparison", "batch-sizes", sizes, { subject: ofFocus });
}

function learningQueries() {
  /** The runs that have arrived, at the playhead. */
  function atPlayhead() {
    const { scene, paths } = state;
    if (!paths || !scene.data || hasPlainFit() || !isInspectorOpen() || shownTab() !== "fit") return null;
    const { runs, view } = paths.asked;
    const focus = Math.max(
      0,
      runs.findIndex((run) => indexOf(run) === state.show.focus),
    );
    return { ...trainingOf(paths.asked), runs, view, show: { ...drawn().show, focus }, step: currentStep() };
  }
  query("learning", "shown/learning", () => atPlayhead() && { ...atPlayhead(), pointer: state.pointer }, { delay: 16 });
  const curved = () => isSliced(state.scene) && state.scene.runs.length > 0 && atPlayhead();
  query("spectrum", "shown/spectrum", curved, { delay: 150, patience: 2000 });

  // Each answer changes the body, so it is asked again for as long as the runs take.
  const awaited = () => state.scene.network && Boolean(state.progress.paths);
  const progress = () => awaited() && { ...trainingOf(state.scene), $asked: (state.training?.asked.$asked ?? 0) + 1 };
  query("training", "shown/progress", progress, { delay: 500, patience: 2000 });
}

function wordQueries() {
  const page = () => state.show.lesson !== null && { lesson: state.show.lesson, page: state.show.page };
  query("lesson", "lesson", page, { subject: () => null });

  query("description", "describe", () => !state.dragging && state.scene, { delay: 200 });
  effect(() => {
    const { description, scene } = state;
    if (!description || !scene) return;
    const { asked, ...info } = description;
    redescribe(asked, info);
  });
}

export function startQueries() {
  surfaceQueries();
  runQueries();
  mapQueries();
  dataQueries();
  learningQueries();
  wordQueries();
}
