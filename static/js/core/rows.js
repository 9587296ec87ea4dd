// Putting the user's own rows into the scene.

import { keptNames } from "./changes.js";
import { set, state } from "./store.js";
import { t } from "./text.js";
import { choose } from "./visits.js";

/** @typedef {{x: number[] | number[][], y: number[], names: string[] | null}} Rows */

export const USUAL_HOLDOUT = 0.2;
/** With its bias, a linear model of so many has all the parameters that a model may. */
export const MOST_LINEAR_INPUTS = 15;
const [MOST_CLASSES, FEWEST_TO_HOLD_OUT, FULL_BATCH_ROWS, USUAL_BATCH] = [20, 30, 2000, 64];

/** What a table keeps of the one that it replaces, and a sentence on each thing that it can't. @param {Scene} scene @param {Rows} rows */
function carriedOver(scene, rows) {
  const { data, model, loss, axes } = scene;
  const lostLoss = loss === "cross_entropy" && rows.y.some((value) => value < 0 || value > 1);
  const lostStandardize = data?.standardize && rows.x.every((value) => value === rows.x[0]);
  const [input] = data?.names?.[0].toLowerCase().match(/^\w+/) ?? [];
  const namesOldColumn =
    input && input !== "x" && !axes.includes(input) && model?.toLowerCase().split(/\W+/).includes(input);
  const lostModel = namesOldColumn && rows.names?.[0] !== data?.names?.[0];
  /** @type {Spec} */
  const spec = {
    data: { ...rows, standardize: Boolean(data?.standardize) && !lostStandardize },
    loss: lostLoss ? null : loss,
    ...(lostModel ? {} : { model, ...keptNames(scene) }),
  };
  const notices = [lostLoss && t("lost_loss"), lostStandardize && t("lost_standardize"), lostModel && t("lost_model")];
  return { spec, notices: notices.filter((notice) => typeof notice === "string") };
}

/** Whether they are whole numbers from 0 that each come again and again. @param {number[]} targets */
const areClasses = (targets) =>
  targets.every((value) => Number.isInteger(value) && value >= 0 && value < MOST_CLASSES) &&
  (new Set(targets).size <= targets.length / 4 || targets.every((value) => value <= 1));

/** Unscaled features would saturate its units, and on a long table a step with all rows would be slow. @param {Rows} rows */
function chooseNetwork(rows) {
  const { network, holdout, runs } = state.scene;
  const batched = rows.y.length > FULL_BATCH_ROWS && runs.every(({ batch }) => !batch);
  const source = {
    data: { ...rows, standardize: new Set(rows.x.map(String)).size > 1, standardize_y: true },
    network: network ?? { hidden: [16] },
    loss: areClasses(rows.y) ? /** @type {const} */ ("cross_entropy") : null,
    holdout: rows.y.length < FEWEST_TO_HOLD_OUT ? 0 : holdout || USUAL_HOLDOUT,
  };
  return choose(source, (run) => (batched ? { ...run, batch: USUAL_BATCH } : run));
}

/** @param {Rows} rows @param {boolean} byNetwork @returns {Promise<boolean>} whether the server accepted them */
export async function chooseRows(rows, byNetwork) {
  if (byNetwork) return chooseNetwork(rows);
  const { data, network } = state.scene;
  const features = Array.isArray(rows.x[0]) ? rows.x[0].length : 1;
  if (!data || data.set || network || features !== state.info.features) {
    const ofClasses = rows.y.every((value) => value === 0 || value === 1);
    return choose({ data: rows, loss: ofClasses ? "cross_entropy" : null });
  }
  const { spec, notices } = carriedOver(state.scene, rows);
  const done = await choose(spec);
  if (done && notices.length) set({ notices });
  return done;
}
