// The best fit in words and as an equation, and why no run reaches it.

import { keptNames, reframed, standardized, withRunsAdded } from "../core/changes.js";
import { bringIntoView, propose } from "../core/editing.js";
import { rewind } from "../core/playback.js";
import { state } from "../core/store.js";
import { lossText, num, place, t } from "../core/text.js";
import { button, mark, math, status, swatch } from "./controls.js";
import { h } from "./dom.js";

export const BEST_COLOR = "basin0";

/** @param {Version} version @param {Api.Cure} cure @returns {Spec} */
function cured(version, { kind, steps, run }) {
  if (kind === "steps") return { steps };
  if (kind === "run") return withRunsAdded(version, run ? [run] : []);
  return kind === "standardize" ? standardized(version, true) : reframed(version, keptNames(version.scene));
}

/** @param {string} words @param {Child} action */
const card = (words, action) => h("div.advice", { id: "advice" }, h("p", null, words), action);

function changedModelCard() {
  const undo = () => propose((version) => standardized(version, false), rewind);
  return card(t("changed_model"), button(t("unstandardize"), undo, { class: "primary" }));
}

function adviceCard() {
  const { reason, cure } = state.advice ?? {};
  const apply = () => cure && propose((version) => cured(version, cure), rewind);
  return reason && card(reason, cure && button(cure.title, apply, { class: "primary" }));
}

/** Why there is no single best fit, if there isn't. */
export function outcomeNote() {
  const outcome = state.best?.fit.outcome;
  return outcome && outcome !== "found" && h("p", { id: "outcome" }, t(`outcome_${outcome}`));
}

export function bestSection() {
  if (!state.best) return status("best");
  const { fit, equations, only_minimum: isOnlyMinimum } = state.best;
  const at = Object.values(fit.parameters);
  const found = fit.outcome === "found";
  const drawable = found && !state.scene.train.length && at.every((value) => Math.abs(value) < 1e90);
  const names = state.scene.train.length ? `(${Object.keys(fit.parameters).join(", ")}) = ` : "";
  const where = t("best_at", {
    loss: found ? lossText(fit.loss) : num(fit.loss),
    place: names + place(at, 5),
  });
  return h(
    "div.stack",
    { id: "best" },
    h("h3", null, swatch(BEST_COLOR), t(found ? "best_fit" : "good_fit")),
    equations.map((markup) => math(markup, "typeset")),
    drawable ? button([mark("minimum"), where], () => bringIntoView(at), { class: "quiet" }) : h("p.note", null, where),
    outcomeNote(),
    found && !isOnlyMinimum && h("p.note", null, t("best_by_search")),
    state.best.changed_model ? changedModelCard() : adviceCard(),
  );
}
