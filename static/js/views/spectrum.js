// The Hessian's eigenvalues at the playhead, as a histogram over their powers of ten.

import { ink, state } from "../core/store.js";
import { count, num, percent, t } from "../core/text.js";
import { cleared, font } from "../plot/canvas.js";
import { canvas, status } from "./controls.js";
import { h } from "./dom.js";

const [DECADES, BINS_A_DECADE, LISTED] = [6, 2, 16];
const SIDE_BINS = DECADES * BINS_A_DECADE;

/** An estimate can't tell the signs of those nearer to 0 than this. @param {Api.Spectrum} spectrum */
const edgeOf = ({ largest }) => Math.abs(largest ?? 0) / 100;

/** Negative ones to the left, and in the middle those too small to place. @param {Api.Spectrum} spectrum @param {number} top a power of ten above them all */
function histogram(spectrum, top) {
  const { values, shares, eigenvalues } = spectrum;
  const bins = Array(2 * SIDE_BINS + 1).fill(0);
  values.forEach((value, i) => {
    const distance = Math.max(0, Math.ceil(SIDE_BINS + BINS_A_DECADE * (Math.log10(Math.abs(value ?? 0)) - top)));
    const placed = eigenvalues !== null || Math.abs(value ?? 0) > edgeOf(spectrum);
    bins[SIDE_BINS + (placed ? Math.sign(value ?? 0) * distance : 0)] += shares[i] ?? 0;
  });
  return bins;
}

/** @param {HTMLCanvasElement} element @param {Api.Spectrum} spectrum */
function paint(element, spectrum) {
  const [c, margin, floor] = [cleared(element), 16, element.clientHeight - 16];
  const top = Math.ceil(Math.log10(Math.max(-(spectrum.smallest ?? 0), spectrum.largest ?? 0) || 1));
  const bins = histogram(spectrum, top);
  const width = (element.clientWidth - 2 * margin) / bins.length;
  bins.forEach((share, i) => {
    const height = share && Math.max(1.5, ((floor - 2) * share) / Math.max(...bins));
    c.fillStyle = ink(i < SIDE_BINS ? "down" : i > SIDE_BINS ? "up" : "level");
    c.fillRect(margin + i * width + 0.5, floor - height, width - 1, height);
  });
  Object.assign(c, { font: font(10.5), fillStyle: ink("muted"), textAlign: "center", textBaseline: "top" });
  c.fillRect(margin, floor, bins.length * width, 0.5);
  const middle = element.clientWidth / 2;
  c.fillText("≈0", middle, floor + 4);
  for (const sign of [-1, 1]) {
    for (const decade of [DECADES / 2, DECADES])
      c.fillText(
        num(sign * 10 ** (top - DECADES + decade)),
        middle + sign * width * (decade * BINS_A_DECADE + 0.5),
        floor + 4,
      );
  }
}

/** @param {Maybe[]} bounds */
const between = ([low, high]) => `${Math.floor(100 * (low ?? 0))}–${Math.ceil(100 * (high ?? 1))}%`;

/** The largest is one of them, however little of it the estimate saw. @param {Api.Spectrum} spectrum @param {number} all */
function clearlyPositive(spectrum, all) {
  const [{ values, shares }, edge] = [spectrum, edgeOf(spectrum)];
  const share = values.reduce(
    (/** @type {number} */ sum, value, i) => sum + ((value ?? 0) > edge ? (shares[i] ?? 0) : 0),
    0,
  );
  return { edge: num(edge, 2), clear: `${num(100 * Math.max(share, 1 / all), 1)}%` };
}

export function spectrumSection() {
  const heading = h("h3", null, t("eigenvalues_of_all"));
  if (!state.spectrum) return [heading, status("spectrum")];
  const { spectrum, parameters, slope, step } = state.spectrum;
  const { eigenvalues, positive, negative, smallest, largest } = spectrum;
  if (largest === null) return [heading, h("p.note", null, t("no_hessian"))];
  const [up, down] = [positive, negative].map(([share]) => Math.round(parameters * (share ?? 0)));
  const facts = {
    all: count(parameters),
    step: count(step),
    smallest: num(smallest, 3),
    largest: num(largest, 3),
    slope: num(slope, 2),
  };
  const isRough = (spectrum.error ?? 0) > edgeOf(spectrum);
  const signs = eigenvalues
    ? t("signs_counted", { ...facts, positive: count(up), share: percent(up / parameters), negative: count(down) })
    : t("signs_estimated", { ...facts, positive: between(positive), ...clearlyPositive(spectrum, parameters) });
  return h(
    "div",
    { id: "spectrum" },
    heading,
    eigenvalues && parameters <= LISTED
      ? h("p", null, eigenvalues.map((value) => num(value, 3)).join(", "))
      : canvas(t("eigenvalues_of_all"), (element) => paint(element, spectrum), { class: "low" }),
    h(
      "p.note",
      null,
      signs,
      " ",
      eigenvalues && up + down < parameters && `${t("rest_are_zero")} `,
      t("spectrum_ends", facts),
      isRough && ` ${t("spectrum_rough", { error: num(spectrum.error, 1) })}`,
    ),
  );
}
