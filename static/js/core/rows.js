// Putting the user's own rows into the scene.

import { set, state } from "./store.js";
import { t } from "./text.js";
import { choose } from "./visits.js";

/** @typedef {{x: number[], y: number[], names: string[] | null}} Rows */

/** What a table keeps of the one that it replaces, and a sentence on each thing that it can't. @param {Scene} scene @param {Rows} rows */
function carriedOver({ data, model, loss, axes, constants }, rows) {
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
    ...(lostModel ? {} : { model, axes, constants }),
  };
  const notices = [lostLoss && t("lost_loss"), lostStandardize && t("lost_standardize"), lostModel && t("lost_model")];
  return { spec, notices: notices.filter((notice) => typeof notice === "string") };
}

/** @param {Rows} rows @returns {Promise<boolean>} whether the server accepted them */
export async function chooseRows(rows) {
  if (!state.scene.data || state.scene.data.set) {
    const ofClasses = rows.y.every((value) => value === 0 || value === 1);
    return choose({ data: rows, loss: ofClasses ? "cross_entropy" : null });
  }
  const { spec, notices } = carriedOver(state.scene, rows);
  const done = await choose(spec);
  if (done && notices.length) set({ notices });
  return done;
}
