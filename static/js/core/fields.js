// Every box of the page: what it says of a scene, and what its text makes of one.

import { retyped, revalued, withEdge, withParams, withRun } from "./changes.js";
import { Refusal } from "./server.js";
import { isPlane, sceneView } from "./slices.js";
import { parseNumber, t } from "./text.js";

/** A half-typed number is mostly a valid one, and a wrong one, so it waits longer than a formula does. */
const NUMBER_PAUSE = 600;

/** @param {Scene} scene @param {number} id */
const runOf = (scene, id) => scene.runs.find(({ $id }) => $id === id);

/**
 * @param {string} key
 * @param {(scene: Scene) => Maybe | undefined} value null for an empty box, and undefined if there is no such box
 * @param {(scene: Scene, value: number) => Spec} change
 * @param {(scene: Scene) => Spec} [emptied] for a box that may be left empty
 * @returns {Field}
 */
const numberField = (key, value, change, emptied) => ({
  key,
  pause: NUMBER_PAUSE,
  read({ scene }) {
    const number = value(scene);
    if (number === undefined) return null;
    return number && Math.abs(number) < 1e-3 ? number.toExponential() : String(number ?? "");
  },
  change({ scene }, text) {
    if (emptied && !text.trim()) return emptied(scene);
    const number = parseNumber(text);
    if (!Number.isFinite(number)) throw new Refusal({ code: "not_a_number", message: t("not_a_number", { text }) });
    return change(scene, number);
  },
});

/** @type {Field} */
export const formulaField = {
  key: "formula",
  pause: 0,
  read: ({ scene, info }) => (isPlane(scene) ? null : info.text),
  change: retyped,
};

/** @param {"steps" | "seed"} name */
export const sceneField = (name) =>
  numberField(
    name,
    (scene) => scene[name],
    (_, value) => ({ [name]: value }),
  );

/** @param {number} axis */
export const startField = (axis) =>
  numberField(
    `start ${axis}`,
    ({ start }) => start[axis],
    ({ start }, value) => ({ start: start.with(axis, value) }),
  );

/** @param {number} index */
export const edgeField = (index) =>
  numberField(
    `edge ${index}`,
    ({ view, network }) => (network && !view.length ? sceneView() : view)[index],
    ({ view }, value) => ({ view: withEdge(view.length ? view : sceneView(), index, value) }),
  );

/** @param {string} name */
export const constantField = (name) =>
  numberField(
    `constant ${name}`,
    ({ constants }) => constants[name],
    ({ constants }, value) => ({ constants: revalued(constants, { [name]: value }) }),
  );

/** Another network has another plane, which the old view need not suit. @param {Scene} scene @param {Partial<Api.Network>} change */
const withNetwork = ({ network }, change) => ({ network: { ...network, ...change }, view: null });

/** The units of each hidden layer, between any separators. @type {Field} */
export const layersField = {
  key: "layers",
  pause: NUMBER_PAUSE,
  read: ({ scene }) => scene.network?.hidden.join(", ") ?? null,
  change({ scene }, text) {
    const parts = text
      .normalize("NFKC")
      .split(/[-\s,;、→()[\]]+/)
      .filter(Boolean);
    const hidden = parts.map((part) => (/^\d+$/.test(part) ? Number(part) : NaN));
    if (hidden.includes(NaN)) throw new Refusal({ code: "not_layers", message: t("not_layers") });
    return withNetwork(scene, { hidden });
  },
};

export const networkSeedField = numberField(
  "network seed",
  ({ network }) => network?.seed,
  (scene, seed) => withNetwork(scene, { seed }),
);

/** @param {"rows" | "noise"} name */
export const dataField = (name) =>
  numberField(
    `data ${name}`,
    ({ data }) => data?.[name] ?? undefined,
    ({ data }, value) => ({ data: { ...data, [name]: value } }),
  );

/** @param {number} id @param {string} name */
export const parameterField = (id, name) =>
  numberField(
    `run ${id} parameter ${name}`,
    (scene) => runOf(scene, id)?.params[name],
    (scene, value) => withParams(scene, id, { [name]: value }),
  );

/** An empty box switches the option off, and for noise and clipping so does 0. @param {number} id @param {"clip" | "noise" | "batch"} name */
export function optionField(id, name) {
  const off = (/** @type {Scene} */ scene) => withRun(scene, id, () => ({ [name]: name === "noise" ? 0 : null }));
  return numberField(
    `run ${id} ${name}`,
    (scene) => runOf(scene, id) && (runOf(scene, id)?.[name] || null),
    (scene, value) => (value === 0 && name !== "batch" ? off(scene) : withRun(scene, id, () => ({ [name]: value }))),
    off,
  );
}

/** @param {number} id @param {number} axis */
export const ownStartField = (id, axis) =>
  numberField(
    `run ${id} start ${axis}`,
    (scene) => (runOf(scene, id) && axis < scene.axes.length ? (runOf(scene, id)?.start?.[axis] ?? null) : undefined),
    (scene, value) => withRun(scene, id, (run) => ({ start: (run.start ?? scene.start).with(axis, value) })),
    (scene) => withRun(scene, id, () => ({ start: null })),
  );

/** @param {number} id @param {"rule" | "schedule" | "label"} name @returns {Field} */
export const runTextField = (id, name) => ({
  key: `run ${id} ${name}`,
  pause: 0,
  read({ scene }) {
    const run = runOf(scene, id);
    if (!run || (name === "rule" && run.rule === null)) return null;
    return run[name] ?? "";
  },
  change({ scene }, text) {
    const value = name === "label" ? text.trim() : text;
    return withRun(scene, id, () => ({ [name]: name === "rule" || text.trim() ? value : null }));
  },
});
