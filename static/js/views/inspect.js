// One point explained with its own numbers: Hessian, Taylor approximation, and the curvature along any direction.

import { h } from "../core/dom.js";
import { edit } from "../core/editing.js";
import { rewind } from "../core/playback.js";
import { SLICE_REACH } from "../core/results.js";
import { placeOf, selectedCritical } from "../core/runs.js";
import { set, show, state, theme } from "../core/store.js";
import { num, place, t } from "../core/text.js";
import { shareOf } from "../core/view.js";
import { bend, bendColors, bending, taylor } from "../plot/annotations.js";
import { chart, scaleOf } from "../plot/chart.js";
import { button, canvas, mark, row, select, status, swatch, symbol } from "./controls.js";

/** The reasoning from the eigenvalues to the class. @param {Curvature} curvature @param {CriticalPoint} [critical] */
function reasoning({ eigenvalues }, critical) {
  const ways = eigenvalues.map((value) => bend(value, eigenvalues));
  const one = eigenvalues.length === 1 ? "_1d" : "";
  if (critical?.test === "hessian") return t(`why_${critical.kind}${one}`);
  if (critical) return `${t(critical.test === "kink" ? "why_kink" : "why_zero")} ${t(`around_${critical.kind}`)}`;
  const shape = ways.includes("up")
    ? ways.includes("down")
      ? "saddle"
      : "convex"
    : ways.includes("down")
      ? "concave"
      : "straight";
  return t(`shape_${shape}`);
}

/** @param {Curvature} curvature @param {CriticalPoint} [critical] */
export function hessianFacts(curvature, critical) {
  const { hessian, eigenvalues } = curvature;
  const why = !state.show.exercise && h("p.why", null, reasoning(curvature, critical));
  if (critical?.test === "kink" || eigenvalues.includes(null))
    return critical ? why : h("p.why", null, t("no_hessian"));
  const { axes } = state.scene;
  const sizes = eigenvalues.map((value) => Math.abs(value ?? 0));
  const singular = critical?.test === "nearby" || !Math.min(...sizes);
  const matrix = h(
    "div.matrix",
    { style: `--size: ${axes.length}`, role: "group", "aria-label": t("hessian") },
    h("span"),
    axes.map((name) => h("span.axis", null, symbol(name))),
    axes.map((name, i) => h("span.axis.side", { style: `grid-row: ${i + 2}` }, symbol(name))),
    h(
      "div.entries",
      null,
      hessian
        .flat()
        .map((entry) => h("span", null, num(Math.abs(entry ?? 0) < 1e-13 * Math.max(...sizes) ? 0 : entry))),
    ),
  );
  const eigenvalue = (/** @type {Maybe} */ value, /** @type {number} */ i) =>
    h("div", { style: `color: ${bendColors()[bend(value, eigenvalues)]}` }, `λ${"₁₂"[i]} = ${num(value)}`);
  return [
    h(
      "div.hessian",
      null,
      h("span", null, h("i", null, "H"), " ="),
      matrix,
      h("div.eigenvalues", null, eigenvalues.map(eigenvalue)),
    ),
    axes.length > 1 &&
      h(
        "p.note",
        null,
        t("condition_number", { value: singular ? "∞" : num(Math.max(...sizes) / Math.min(...sizes)) }),
      ),
    why,
  ];
}

/** @param {Probe} probe */
function taylorFormula({ loss, gradient, hessian }) {
  const v = state.scene.axes.map((name) => `<msub><mi>v</mi>${state.info.names[name]}</msub>`);
  const square = (/** @type {number} */ i) =>
    v[i].replace("<msub>", "<msubsup>").replace(/<\/msub>$/, "<mn>2</mn></msubsup>");
  /** @type {[Maybe, string][]} */
  const terms = [
    ...gradient.map((part, i) => /** @type {[Maybe, string]} */ ([part, v[i]])),
    [(hessian[0][0] ?? 0) / 2, square(0)],
  ];
  if (v.length > 1) terms.push([hessian[0][1], v[0] + v[1]], [(hessian[1][1] ?? 0) / 2, square(1)]);
  const rounding = 1e-11 * Math.max(...terms.map(([factor]) => Math.abs(factor ?? 0)));
  const shown = terms
    .filter(([factor]) => Math.abs(factor ?? 0) > rounding)
    .map(
      ([factor, name]) =>
        `<mo form="infix">${(factor ?? 0) < 0 ? "−" : "+"}</mo><mn>${num(Math.abs(factor ?? 0), 3)}</mn><mspace width="0.12em"/>${name}`,
    );
  const transposed = (/** @type {string} */ name) => `<msup><mi>${name}</mi><mo>⊤</mo></msup>`;
  const general = `<mi>L</mi><mo>+</mo>${transposed("g")}<mi>v</mi><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac>${transposed("v")}<mi>H</mi><mi>v</mi>`;
  return h("div.math", {
    math: [general, `<mo form="infix">=</mo><mn>${num(loss)}</mn>`, ...shown]
      .map((part) => `<math>${part}</math>`)
      .join(""),
  });
}

/** The ring is coloured by the sign of vᵀHv in each direction. @param {Probe} probe */
function dial({ hessian, eigenvalues }) {
  const direction = (/** @type {number} */ angle) => [Math.cos(angle), Math.sin(angle)];
  const spot = (/** @type {number} */ angle, radius = 40) => `${radius * Math.cos(angle)} ${-radius * Math.sin(angle)}`;
  const color = (/** @type {number} */ angle) => bendColors()[bend(bending(hessian, direction(angle)), eigenvalues)];
  const arc = Math.PI / 36;
  const turn = (/** @type {PointerEvent & {currentTarget: Element}} */ event) => {
    if (!event.buttons) return;
    const { left, top, width } = event.currentTarget.getBoundingClientRect();
    event.currentTarget.setPointerCapture(event.pointerId);
    set({ angle: Math.atan2(top + width / 2 - event.clientY, event.clientX - left - width / 2) });
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const way = { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key];
    if (!way) return;
    event.preventDefault();
    set({ angle: state.angle + way * arc });
  };
  const degrees = Math.round(((state.angle * 180) / Math.PI + 3600) % 360);
  const role = {
    role: "slider",
    tabindex: 0,
    "aria-label": t("direction"),
    "aria-valuenow": degrees,
    "aria-valuemin": 0,
    "aria-valuemax": 360,
  };
  return h(
    "div.dial",
    null,
    h(
      "svg",
      { viewBox: "-50 -50 100 100", ...role, onpointerdown: turn, onpointermove: turn, onkeydown },
      Array.from({ length: 72 }, (_, i) =>
        h("path", {
          d: `M${spot(i * arc)}L${spot((i + 1.1) * arc)}`,
          stroke: color((i + 0.5) * arc),
          "stroke-width": 5,
        }),
      ),
      h("path", {
        d: `M0 0L${spot(state.angle)}m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0`,
        stroke: theme().mark,
        "stroke-width": 2.5,
        fill: theme().page,
      }),
    ),
    h(
      "b",
      { id: "bending", style: `color: ${color(state.angle)}` },
      `vᵀHv = ${num(bending(hessian, direction(state.angle)), 3)}`,
    ),
  );
}

/** @param {Probe} probe */
function sliceChart(probe) {
  const { along = [1] } = probe.asked;
  const shares = (probe.slice ?? []).map((_, i, all) => (2 * i) / (all.length - 1) - 1);
  const parabola = shares.map((share) =>
    taylor(
      probe,
      along.map((part) => part * share),
    ),
  );
  const distances = shares.map((share) => share * Math.hypot(...along));
  return canvas(t("slice"), (element) => {
    const { line } = chart(
      element,
      scaleOf(distances, { margin: 0 }),
      scaleOf([...(probe.slice ?? []), ...parabola.slice(15, -15)]),
    );
    line(distances, probe.slice ?? [], theme().mark, 2);
    line(distances, parabola, theme().runs[1], 1.8, [5, 4]);
  });
}

/** Step along the eigenvector of the negative eigenvalue, and run from there. @param {CriticalPoint} saddle @param {number} side */
function leaveSaddle(saddle, side) {
  const { view, runs } = state.scene;
  const [v] = saddle.eigenvectors;
  const length = (side * SLICE_REACH) / 6 / shareOf(view, v);
  edit({
    start: placeOf(saddle).map((value, i) => Number((value + length * v[i]).toPrecision(12))),
    runs: runs.map((run) => ({ ...run, start: null })),
  });
  rewind();
}

function subject() {
  const { follow, focus, at } = state.show;
  const options = [
    ["start", t("start_point")],
    ...(at ? [["at", t("selected_point")]] : []),
    ...state.info.runs.map(({ title }, i) => [i, t("run_at_playhead", { title })]),
  ];
  const change = (/** @type {string} */ choice) =>
    show(
      choice === "start"
        ? { follow: false, at: null }
        : choice === "at"
          ? { follow: false }
          : { follow: true, focus: Number(choice) },
    );
  return select(t("tab_inspect"), follow ? focus : at ? "at" : "start", options, change);
}

export function inspectTab() {
  const { probe } = state;
  const critical = selectedCritical();
  if (!probe || probe.loss === null)
    return [subject(), status("probe"), probe && h("p.why", null, t("undefined_here"))];
  const smooth = critical?.test !== "kink" && !probe.eigenvalues.includes(null);
  const escapes = critical?.kind === "saddle" && critical.test === "hessian" && !state.show.exercise;
  return [
    subject(),
    h("h2", null, critical && mark(critical.kind), place(probe.asked.at)),
    row(t("loss"), num(probe.loss, 7)),
    critical?.test !== "kink" &&
      row(t("gradient"), `(${probe.gradient.map((part) => num(critical ? 0 : part)).join(", ")})`),
    h("div", null, hessianFacts(probe, critical)),
    escapes &&
      h(
        "div.row",
        null,
        button(t("escape"), () => leaveSaddle(critical, 1), { class: "primary" }),
        button(t("escape_back"), () => leaveSaddle(critical, -1)),
      ),
    smooth && h("div", null, h("h3", null, t("taylor")), taylorFormula(probe)),
    h(
      "div.turning",
      null,
      smooth && probe.gradient.length > 1 && dial(probe),
      sliceChart(smooth ? probe : { ...probe, loss: null }),
    ),
    h("p.note.keys", null, swatch(theme().mark), t("true_loss"), swatch(theme().runs[1]), t("taylor")),
  ];
}
