// One point explained with its own numbers: Hessian, Taylor approximation, and the curvature along any direction.

import { edit } from "../core/editing.js";
import { criticalAt } from "../core/picture.js";
import { rewind } from "../core/playback.js";
import { placeOf } from "../core/runs.js";
import { ink, show, state } from "../core/store.js";
import { criticalPlace, exactText, num, place, t } from "../core/text.js";
import { shareOf } from "../core/view.js";
import { chart, scaleOf } from "../plot/chart.js";
import { button, canvas, mark, row, select, status, swatch } from "./controls.js";
import { h } from "./dom.js";
import { bend, hessianFacts } from "./hessian.js";

/** How far from a saddle a run that is to escape it starts, as a share of the view. */
const ESCAPE = 0.02;
const DIAL_DEGREES = 5;

/** vᵀHv. @param {Maybe[][]} hessian @param {Point} v */
const bending = (hessian, v) =>
  v.reduce((sum, a, i) => sum + a * v.reduce((total, b, j) => total + (hessian[i][j] ?? NaN) * b, 0), 0);

/** @param {Api.Probe} probe @param {Point} v */
const taylor = ({ loss, gradient, hessian }, v) =>
  (loss ?? NaN) + v.reduce((sum, part, i) => sum + part * (gradient[i] ?? NaN), 0) + bending(hessian, v) / 2;

/** @param {Api.Probe} probe */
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

/** The ring is coloured by the sign of vᵀHv in each direction. @param {Api.Probe} probe */
function dial({ hessian, eigenvalues }) {
  const direction = (/** @type {number} */ degrees) =>
    [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
  const spot = (/** @type {number} */ degrees) => `${40 * direction(degrees)[0]} ${-40 * direction(degrees)[1]}`;
  const color = (/** @type {number} */ degrees) => ink(bend(bending(hessian, direction(degrees)), eigenvalues));
  const turnTo = (/** @type {number} */ degrees) => show({ direction: (Math.round(degrees) + 720) % 360 });
  const turn = (/** @type {PointerEvent & {currentTarget: Element}} */ event) => {
    if (!event.buttons) return;
    const { left, top, width } = event.currentTarget.getBoundingClientRect();
    event.currentTarget.setPointerCapture(event.pointerId);
    turnTo((Math.atan2(top + width / 2 - event.clientY, event.clientX - left - width / 2) * 180) / Math.PI);
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const way = { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key];
    if (!way) return;
    event.preventDefault();
    turnTo(state.show.direction + way * DIAL_DEGREES);
  };
  const degrees = state.show.direction;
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
      Array.from({ length: 360 / DIAL_DEGREES }, (_, i) =>
        h("path", {
          d: `M${spot(i * DIAL_DEGREES)}L${spot((i + 1.1) * DIAL_DEGREES)}`,
          stroke: color((i + 0.5) * DIAL_DEGREES),
          "stroke-width": 5,
        }),
      ),
      h("path", {
        d: `M0 0L${spot(degrees)}m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0`,
        stroke: ink("mark"),
        "stroke-width": 2.5,
        fill: ink("page"),
      }),
    ),
    h(
      "b",
      { id: "bending", style: `color: ${color(degrees)}` },
      `vᵀHv = ${num(bending(hessian, direction(degrees)), 3)}`,
    ),
  );
}

/** @param {Api.Probe} probe @param {Point} along */
function sliceChart(probe, along) {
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
    line(distances, probe.slice ?? [], ink("mark"), 2);
    line(distances, parabola, ink("taylor"), 1.8, [5, 4]);
  });
}

/** Step along the eigenvector of the negative eigenvalue, and run from there. @param {Api.CriticalPoint} saddle @param {number} side */
function leaveSaddle(saddle, side) {
  const way = saddle.eigenvectors[0].map((part) => side * (part ?? 0));
  const length = ESCAPE / shareOf(state.scene.view, way);
  const start = placeOf(saddle).map((value, i) => Number((value + length * way[i]).toPrecision(12)));
  edit(({ runs }) => ({ start, runs: runs.map((run) => ({ ...run, start: null })) }));
  rewind();
}

function subject() {
  const { follow, focus, at } = state.show;
  const options = [
    ["start", t(state.scene.train.length ? "start_in_slice" : "start_point")],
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
  if (!state.probe) return [subject(), status("probe")];
  const { probe, along, asked } = state.probe;
  const whole = state.probe.whole ?? probe;
  if (probe.loss === null) return [subject(), h("p.why", null, t("undefined_here"))];
  const listed = criticalAt(asked.at);
  const critical = listed ?? state.probe.critical;
  const exactly =
    listed && placeOf(listed).every((value, i) => Math.abs(value - asked.at[i]) <= 1e-12 * Math.abs(value));
  const exact = exactly ? listed.exact : null;
  const smooth = critical?.test !== "kink" && !probe.eigenvalues.includes(null);
  const escapes = listed?.kind === "saddle" && listed.test === "hessian";
  const loss = exact?.loss && exactText(exact.loss);
  const [decimals, decimalLoss] = [place(asked.at, 6), num(probe.loss, 7)];
  return [
    subject(),
    h("h2", null, critical && mark(critical.kind), exact && listed ? criticalPlace(listed) : decimals),
    exact && listed && criticalPlace(listed) !== decimals && h("p.note", null, `≈ ${decimals}`),
    row(t("loss"), loss && loss !== decimalLoss ? `${loss} ≈ ${decimalLoss}` : decimalLoss),
    critical?.test !== "kink" &&
      row(t("gradient"), `(${whole.gradient.map((part) => num(exactly ? 0 : part, 5)).join(", ")})`),
    h("div", null, hessianFacts(whole, critical)),
    whole !== probe && h("p.note", null, t("in_all_parameters", { names: [...asked.axes, ...asked.train].join(", ") })),
    escapes &&
      h(
        "div.row",
        null,
        button(t("escape"), () => leaveSaddle(listed, 1), { class: "primary" }),
        button(t("escape_back"), () => leaveSaddle(listed, -1)),
      ),
    smooth && h("div", null, h("h3", null, t("taylor")), taylorFormula(probe)),
    h(
      "div.turning",
      null,
      smooth && probe.gradient.length > 1 && dial(probe),
      sliceChart(smooth ? probe : { ...probe, loss: null }, along),
    ),
    h("p.note.keys", null, swatch("mark"), t("true_loss"), swatch("taylor"), t("taylor")),
  ];
}
