// The critical points of the view, as a statement and a table.

import { selectedCritical } from "../core/picture.js";
import { placeOf } from "../core/runs.js";
import { set, show, state } from "../core/store.js";
import { count, lossText, num, place, t } from "../core/text.js";
import { button, checkbox, mark, status, table } from "./controls.js";
import { h } from "./dom.js";
import { hessianFacts } from "./inspect.js";
import { switchLayer } from "./toolbar.js";

const FIRST_ROWS = 60;

/** @param {Api.CriticalSet} found */
function statement({ points, curves, flat, complete }) {
  const n = count(points.length);
  if (flat.length && !points.length && !curves.length)
    return t(flat.length === 1 && flat[0].join() === state.scene.view.join() ? "all_flat" : "found_flat");
  if (complete) return t(points.length > 1 ? "found_all" : points.length ? "found_one" : "found_none", { count: n });
  if (curves.length)
    return t(points.length ? "found_with_curves" : "found_curves", { count: n, curves: curves.length });
  return t(points.length ? "found_at_least" : "found_nothing_yet", { count: n });
}

/** @param {Api.CriticalPoint} point */
function cells(point) {
  const pick = () => show({ at: point === selectedCritical() ? null : placeOf(point), follow: false });
  const kind = `${t(`short_${point.kind}`)}${point.test === "hessian" ? "" : "*"}`;
  return [
    button([mark(point.kind), kind], pick, { class: "quiet" }),
    place(placeOf(point)),
    lossText(point.loss),
    point.test === "kink" ? t("kink") : point.eigenvalues.map((value) => num(value, 2)).join(", "),
  ];
}

export function pointsTab() {
  const found = state.points?.found;
  if (!found) return [status("points"), !state.failures.points && h("p.note", null, t("searching"))];
  const selected = selectedCritical();
  const listed = found.points.slice(0, state.allPoints ? undefined : FIRST_ROWS);
  const rowProps = (/** @type {number} */ i) => ({
    class: listed[i] === selected && "selected",
    onclick: (/** @type {any} */ event) =>
      event.target.closest("button") ?? show({ at: placeOf(listed[i]), follow: false }),
  });
  const guessed = found.curves.length > 0 || found.points.some(({ test }) => test !== "hessian");
  return [
    h("h2", { id: "statement" }, statement(found)),
    h("p.note", null, t("critical_means")),
    listed.length > 0 &&
      table(
        [t("class"), t("place"), t("loss"), state.scene.axes.length > 1 ? "λ₁, λ₂" : "λ₁"],
        listed.map(cells),
        rowProps,
      ),
    listed.length < found.points.length &&
      button(t("show_all", { count: count(found.points.length) }), () => set({ allPoints: true })),
    h(
      "ul.curves",
      null,
      found.curves
        .slice(0, 12)
        .map(({ kind, loss }) => h("li", null, `${t(`curve.${kind}`)}*, ${t("loss_is")} ${lossText(loss)}`)),
    ),
    guessed && h("p.note", null, t("by_evidence")),
    found.flat.length > 0 && found.points.length > 0 && h("p.note", null, t("found_flat")),
    !found.complete &&
      checkbox(t("layer_undecided"), state.show.layers.includes("undecided"), (on) => switchLayer("undecided", on)),
    h(
      "details",
      null,
      h("summary", null, t("how_known")),
      h("p.note", null, t(found.complete ? "proof_complete" : "proof_incomplete")),
    ),
    selected &&
      h(
        "div.card.pinned",
        null,
        h("h3", null, mark(selected.kind), place(placeOf(selected))),
        hessianFacts(selected, selected),
        button(t("inspect_more"), () => show({ tab: "inspect" })),
      ),
  ];
}
