// The critical points, as a statement and a table: those of the view, the lowest loss, and those beyond the view.

import { bringIntoView } from "../core/editing.js";
import { selectedCritical } from "../core/picture.js";
import { placeOf } from "../core/runs.js";
import { set, show, state } from "../core/store.js";
import { coordinate, count, criticalPlace, exactText, lossText, num, place, t } from "../core/text.js";
import { sideOf } from "../core/view.js";
import { outcomeNote } from "./best.js";
import { button, checkbox, iconButton, mark, status, table } from "./controls.js";
import { byId, h } from "./dom.js";
import { denoised, hessianFacts } from "./hessian.js";
import { switchLayer } from "./toolbar.js";

const FIRST_ROWS = 60;
const FIRST_OUTSIDE = 6;
const LISTED_CURVES = 12;

/** @param {Api.CriticalSet} found */
function statement({ points, curves, flat, complete, outside, everywhere }) {
  const [n, total] = [count(points.length), points.length + outside.length];
  if (everywhere) return t(total > 1 ? "plane_all" : total ? "plane_one" : "plane_none", { count: count(total) });
  if (flat.length && !points.length && !curves.length)
    return t(flat.length === 1 && flat[0].join() === state.points?.asked.view.join() ? "all_flat" : "found_flat");
  if (complete) return t(points.length > 1 ? "found_all" : points.length ? "found_one" : "found_none", { count: n });
  if (curves.length)
    return t(points.length ? "found_with_curves" : "found_curves", { count: n, curves: curves.length });
  return t(points.length ? "found_at_least" : "found_nothing_yet", { count: n });
}

/** @param {Api.CriticalPoint[]} points @param {(at: Point) => void} choose */
function pointTable(points, choose) {
  const selected = selectedCritical();
  const cells = (/** @type {Api.CriticalPoint} */ point) => {
    const pick = () => (point === selected ? show({ at: null }) : choose(placeOf(point)));
    const kind = `${t(`short_${point.kind}`)}${point.test === "hessian" ? "" : "*"}`;
    const eigenvalues = point.eigenvalues.map((value, _, all) => num(denoised(value, all), 3)).join(", ");
    return [
      button([mark(point.kind), kind], pick, { class: "quiet" }),
      criticalPlace(point, 4),
      point.exact?.loss ? exactText(point.exact.loss) : lossText(point.loss),
      point.test === "kink" ? t("kink") : eigenvalues,
    ];
  };
  const rowProps = (/** @type {number} */ i) => ({
    class: points[i] === selected && "selected",
    onclick: (/** @type {any} */ event) => event.target.closest("button") ?? choose(placeOf(points[i])),
  });
  const header = [t("class"), t("place"), t("loss"), state.scene.axes.length > 1 ? "λ₁, λ₂" : "λ₁"];
  return points.length > 0 && h("div.points", null, table(header, points.map(cells), rowProps));
}

/** @param {Point} at */
const select = (at) => show({ at, follow: false });

/** @param {Api.Curve} curve */
function curveItem({ kind, loss, x, y }) {
  const { at } = state.show;
  const selected = at !== null && x.some((value, i) => value === at[0] && y[i] === at[1]);
  const middle = Math.floor(x.length / 2);
  // A formula of x alone has such lines, and their x is the answer.
  const lines = [x, y].flatMap((values, axis) =>
    Math.max(...values) - Math.min(...values) < 1e-9 * sideOf(state.scene.view, axis)
      ? [` (${state.scene.axes[axis]} = ${coordinate(values[0], axis, 5)})`]
      : [],
  );
  const words = `${t(`curve.${kind}`)}*${lines.join("")}, ${t("loss_is")} ${lossText(loss)}`;
  const pick = () => (selected ? show({ at: null }) : select([x[middle], y[middle]]));
  return h("li", null, button(words, pick, { class: "quiet", "aria-pressed": selected }));
}

/** @param {Api.Lowest} lowest */
function lowestLine(lowest) {
  const { loss, bound } = lowest;
  if (bound === null) return h("p.note", { id: "lowest" }, t("lowest_unbounded"));
  const words = t("lowest_is", { loss: lossText(loss), place: place(placeOf(lowest), 5) });
  const tight = lossText(bound) === lossText(loss) || (Math.abs(loss) < 1e-9 && loss - bound < 1e-8);
  return h(
    "div",
    { id: "lowest" },
    button([mark("lowest"), words], () => select(placeOf(lowest)), { class: "quiet" }),
    h("p.note", null, tight ? t("lowest_proved") : t("lowest_bound", { bound: num(bound, 7) })),
  );
}

/** @param {Api.CriticalSet} found */
function outsideSection({ outside, everywhere, reach }) {
  const listed = everywhere || state.allPoints ? outside : outside.slice(0, FIRST_OUTSIDE);
  return [
    outside.length > 0 && h("h3", null, t("outside_title", { count: count(outside.length) })),
    h("div", { id: "outside" }, pointTable(listed, bringIntoView)),
    listed.length < outside.length &&
      button(t("show_all", { count: count(outside.length) }), () => set({ allPoints: true })),
    reach !== null &&
      h("p.note", null, t(outside.length ? "looked_out" : "looked_out_in_vain", { reach: count(reach) })),
  ];
}

/** On a phone the card lies over the page, where it must not hide its own point. @param {HTMLElement} card */
function uncoverPlot(card) {
  const liesOver = getComputedStyle(card).position === "fixed" && getComputedStyle(byId("plot")).position !== "fixed";
  if (card.dataset.seen || !liesOver) return;
  card.dataset.seen = "yes";
  scrollBy(0, Math.max(0, byId("plot").getBoundingClientRect().bottom - card.getBoundingClientRect().top));
}

function lookCloser() {
  show({ tab: "inspect" });
  requestAnimationFrame(() => byId("inspector").scrollIntoView({ block: "nearest" }));
}

/** The selected point, or place on a curve. */
function selection() {
  const [point, probed] = [selectedCritical(), state.show.at && !state.show.follow ? state.probe : null];
  const critical = point ?? probed?.critical;
  const curvature = point ?? probed?.probe;
  if (!critical || !curvature) return null;
  return h(
    "div.card.pinned",
    { after: uncoverPlot },
    h(
      "div.heading",
      null,
      h("h3", null, mark(critical.kind), point ? criticalPlace(point) : place(probed?.asked.at ?? [], 5)),
      iconButton("close", t("close"), () => show({ at: null })),
    ),
    hessianFacts(curvature, critical),
    button(t("inspect_more"), lookCloser),
  );
}

export function pointsTab() {
  const found = state.points?.found;
  if (!found) return [status("points"), !state.failures.points && h("p.note", null, t("searching"))];
  const listed = found.points.slice(0, state.allPoints ? undefined : FIRST_ROWS);
  const guessed = found.curves.length > 0 || [...found.points, ...found.outside].some(({ test }) => test !== "hessian");
  const method =
    found.everywhere && !state.scene.data ? "proof_algebra" : found.complete ? "proof_complete" : "proof_incomplete";
  return [
    h("h2", { id: "statement" }, statement(found)),
    outcomeNote(),
    h("p.note", null, t("critical_means")),
    found.everywhere &&
      found.outside.length > 0 &&
      h("h3", { id: "in-view" }, t("inside_title", { count: count(found.points.length) })),
    pointTable(listed, select),
    listed.length < found.points.length &&
      button(t("show_all", { count: count(found.points.length) }), () => set({ allPoints: true })),
    h("ul.curves", null, found.curves.slice(0, LISTED_CURVES).map(curveItem)),
    found.flat.length > 0 && found.points.length > 0 && h("p.note", null, t("found_flat")),
    found.lowest && lowestLine(found.lowest),
    h("div", null, outsideSection(found)),
    guessed && h("p.note", null, t("by_evidence")),
    !found.complete &&
      checkbox(t("layer_undecided"), state.show.layers.includes("undecided"), (on) => switchLayer("undecided", on)),
    h("details", null, h("summary", null, t("how_known")), h("p.note", null, t(method))),
    selection(),
  ];
}
