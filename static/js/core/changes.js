// What each choice makes of a scene, as plain functions. A null, or a missing rate, leaves the value to the server.

import { sideOf } from "./view.js";

const NO_SOURCE = {
  f: null,
  data: null,
  grid: null,
  model: null,
  network: null,
  loss: null,
  holdout: null,
  steps: null,
};

/** @param {Scene} scene @param {number} id @param {(run: Run) => Partial<Run>} change */
export const withRun = (scene, id, change) => ({
  runs: scene.runs.map((run) => (run.$id === id ? { ...run, ...change(run) } : run)),
});

/** New values for those of some names that still exist. @param {Record<string, number>} old @param {Record<string, number>} values */
export const revalued = (old, values) =>
  Object.fromEntries(
    Object.entries(old).map(([name, value]) => [name, Object.hasOwn(values, name) ? values[name] : value]),
  );

/** @param {Scene} scene @param {number} id @param {Record<string, number>} params */
export const withParams = (scene, id, params) =>
  withRun(scene, id, (run) => ({ params: revalued(run.params, params) }));

/** Runs keep their colours when others come, go or change. @param {Version} version @returns {Run[]} */
export const pinnedRuns = ({ scene, info }) => scene.runs.map((run, i) => ({ ...run, color: info.runs[i].color }));

/** @param {Version} version @param {Partial<Run>[]} runs */
export const withRunsAdded = (version, runs) => ({ runs: [...pinnedRuns(version), ...runs] });

/** @param {Version} version @param {number} id */
export const withoutRun = (version, id) =>
  version.scene.runs.some(({ $id }) => $id === id) ? { runs: pinnedRuns(version).filter(({ $id }) => $id !== id) } : {};

/** @param {Version} version @param {number} id @param {number} copyId */
export const withRunCopied = (version, id, copyId) => ({
  runs: pinnedRuns(version).flatMap((run) => (run.$id === id ? [run, { ...run, $id: copyId, color: null }] : [run])),
});

/** A built-in optimizer becomes a typed rule of the same text. @param {Version} version @param {number} id @param {string} label */
export const withOwnRule = (version, id, label) => ({
  runs: pinnedRuns(version).map((run, i) =>
    run.$id === id ? { ...run, optimizer: null, rule: version.info.runs[i].rule, label: run.label ?? label } : run,
  ),
});

/**
 * A built-in optimizer's parameters, without some that the server is to choose.
 * @param {Version} version @param {(hyperparameter: Api.Hyperparameter) => boolean} automatic
 */
export const runsWithout = ({ scene, info }, automatic) =>
  scene.runs.map((run, i) => {
    const kept = info.runs[i].hyperparameters.filter((each) => !run.optimizer || !automatic(each));
    return { ...run, params: Object.fromEntries(kept.map(({ name }) => [name, run.params[name]])) };
  });

/** @param {Version} version */
export const unrated = (version) => runsWithout(version, ({ role }) => role === "rate");

/** A change that calls for another view and start, and rates that suit them. @param {Version} version @param {Spec} change @returns {Spec} */
export function reframed(version, change) {
  const { data } = { ...version.scene, ...change };
  const runs = unrated(version).map((run) => ({ ...run, start: null, batch: data ? run.batch : null }));
  return { axes: null, constants: null, train: null, view: null, start: null, runs, ...change };
}

/** For a change after which the formula's names mean what they did. Trained ones get new first values. @param {Scene} scene */
export function keptNames({ axes, constants, train }) {
  return {
    axes,
    train,
    constants: Object.fromEntries(Object.entries(constants).filter(([name]) => !train.includes(name))),
  };
}

/** @param {Version} version @param {boolean} standardize */
export function standardized(version, standardize) {
  const { data } = version.scene;
  return reframed(version, { ...keptNames(version.scene), data: data && { ...data, standardize } });
}

/** Another surface, for the same runs. @param {Version} version @param {Spec} source @returns {Spec} */
export function onSurface(version, source) {
  const spec = reframed(version, { ...NO_SOURCE, ...source });
  const keepsRecordings = !source.network && !version.scene.grid;
  const planar = spec.runs?.filter(({ recorded }) => !recorded || (recorded.y && keepsRecordings));
  // A recorded run's own losses were those of the old surface. Its digest is kept by its x, so that is copied.
  return {
    ...spec,
    runs: planar?.map((run) =>
      run.recorded?.loss
        ? { ...run, recorded: { ...run.recorded, x: run.recorded.x?.slice() ?? null, loss: null } }
        : run,
    ),
  };
}

/** Whether at least half of the old text is still at the two ends of the new one. @param {string} old @param {string} text */
export function resembles(old, text) {
  const shortest = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === text[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return shortest > 3 && 2 * (head + tail + 1) >= old.length;
}

/** A small change to a formula keeps the view and the rates; a new formula gets its own, as any model does. @param {Version} version @param {string} text @returns {Spec} */
export function retyped(version, text) {
  const { scene, info } = version;
  const change = scene.data ? { model: text } : { f: text };
  if (!resembles(info.text, text)) return reframed(version, change);
  const holds = (/** @type {string} */ formula, /** @type {string} */ axis) =>
    formula.toLowerCase().includes(axis.toLowerCase());
  const lostAxis = scene.axes.some((axis) => holds(info.text, axis) && !holds(text, axis) && !"xy".includes(axis));
  if (lostAxis) return reframed(version, change);
  return scene.data ? reframed(version, { ...change, ...keptNames(scene) }) : change;
}

/** An edge that passes the opposite one takes it along. @param {number[]} view @param {number} index @param {number} value */
export function withEdge(view, index, value) {
  const axis = Math.floor(index / 2);
  const isLow = index === 2 * axis;
  const opposite = isLow ? index + 1 : index - 1;
  const crossed = isLow ? value >= view[opposite] : value <= view[opposite];
  const following = Number((isLow ? value + sideOf(view, axis) : value - sideOf(view, axis)).toPrecision(14));
  return view.with(index, value).with(opposite, crossed ? following : view[opposite]);
}

/** The view, widened to hold some points with a margin. @param {number[]} view @param {Point[]} points */
export const viewHolding = (view, points) =>
  view.map((edge, index) => {
    const axis = Math.floor(index / 2);
    const values = [view[2 * axis], view[2 * axis + 1], ...points.map((point) => point[axis])];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const wanted = index === 2 * axis ? low : high;
    return wanted === edge ? edge : Number((wanted + (Math.sign(wanted - edge) * (high - low)) / 10).toPrecision(12));
  });
