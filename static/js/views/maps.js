// Every start at once, every setting at once, and a fair race.

import { revalued, withParams } from "../core/changes.js";
import { edit } from "../core/editing.js";
import { inExercise, rewind } from "../core/playback.js";
import { hasRule, indexOf, placeOf, runColor } from "../core/runs.js";
import { ink, set, show, state } from "../core/store.js";
import { count, lossText, num, percent, place, t } from "../core/text.js";
import { blend, circle, pointUnder, raster, rgb, stretch, stroke } from "../plot/canvas.js";
import { chart, chartBox } from "../plot/chart.js";
import { button, canvas, mark, row, segments, select, status, swatch, table } from "./controls.js";
import { h } from "./dom.js";
import { runChooser } from "./step.js";

const LISTED = 8;
const RAMP = ["#FDE725", "#5EC962", "#21918C", "#3B528B"];

/** @param {{shrunk: boolean, x: number[]} | null} map @param {keyof Results} name */
const shrinkNote = (map, name) =>
  map?.shrunk && !state.progress[name] && h("p.note", null, t("map_shrunk", { side: map.x.length }));

/** @param {"basins" | "rival"} name */
function basinLegend(name) {
  const basins = state[name];
  if (!basins) return status(name);
  const rows = basins.basins
    .slice(0, LISTED)
    .map(({ target, curve, share, color }) => [
      [
        swatch(color),
        target.resting ? `${t("at_rest")} ` : mark(target.kind),
        curve ? t(`curve.${target.kind}`) : place(placeOf(target)),
      ],
      lossText(target.loss),
      percent(share),
    ]);
  const rest = basins.basins.slice(LISTED);
  if (rest.length)
    rows.push([
      t("other_targets", { count: count(rest.length) }),
      "",
      percent(rest.reduce((sum, { share }) => sum + share, 0)),
    ]);
  rows.push(
    [[swatch("unsettled"), t("never_settles")], "", percent(basins.unsettled)],
    [[swatch("failed"), t("diverges")], "", percent(basins.failed)],
  );
  return [
    status(name),
    h("div.shares", null, table([t("ends_at"), t("loss"), t("share")], rows)),
    shrinkNote(basins, name),
  ];
}

function basinsSection() {
  const { versus } = state.show;
  const others = [["", t("none")], ...state.info.runs.flatMap(({ title }, i) => (hasRule(i) ? [[i, title]] : []))];
  return [
    h("p.note", null, t("basins_help")),
    row(t("run"), runChooser()),
    h("div", { id: "basin-legend" }, basinLegend("basins")),
    row(
      t("beside"),
      select(t("beside"), versus ?? "", others, (choice) => show({ versus: choice ? Number(choice) : null })),
    ),
    versus !== null && basinLegend("rival"),
  ];
}

/** @param {Api.Sweep} sweep */
function sweepChart(sweep) {
  const [across, up = { name: "", low: 0, high: 1, log: false }] = sweep.over;
  const bySteps = state.show.shade === "steps";
  const values = bySteps ? sweep.steps : sweep.loss;
  const sorted = Float64Array.from(values.flat().filter((value) => value !== null)).sort();
  const marks = Array.from({ length: 33 }, (_, i) => sorted[Math.floor(((sorted.length - 1) * i) / 32)]);
  const ramp = marks.map((_, i) => blend(RAMP.map(rgb), i / 32));
  const [never, lost] = ["unsettled", "failed"].map(ink).map(rgb);
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const { c, X, Y, box, flat } = chart(element, across, up);
    const color = (/** @type {number} */ i, /** @type {number} */ j) =>
      sweep.diverged[j][i] ? lost : (ramp[marks.findIndex((edge) => (values[j][i] ?? NaN) <= edge)] ?? never);
    stretch(flat, raster(sweep.x.length, values.length, color), box.view);
    const { params } = state.scene.runs[state.show.focus];
    circle(c, X(params[across.name]), Y(params[up.name] ?? 0.5), 5, ink("page"));
    stroke(c, ink("mark"), 2);
  };
  const cell = (/** @type {MouseEvent & {currentTarget: HTMLElement}} */ event) => {
    const { point } = pointUnder(
      { ...chartBox(event.currentTarget, across, up), view: [0, sweep.x.length - 1, 0, values.length - 1] },
      event,
      event.currentTarget,
    );
    const [i, j] = point.map((index, k) => Math.max(0, Math.min(Math.round(index), (k ? values : sweep.x).length - 1)));
    return { i, j, params: { [across.name]: sweep.x[i], ...(sweep.y ? { [up.name]: sweep.y[j] } : {}) } };
  };
  const onpointermove = (/** @type {MouseEvent & {currentTarget: HTMLElement}} */ event) => {
    const { i, j, params } = cell(event);
    const outcome = sweep.diverged[j][i]
      ? t("diverges")
      : `${t("loss_is")} ${num(sweep.loss[j][i], 3)}, ${t("steps")} ${count(sweep.steps[j][i])}`;
    event.currentTarget.title = `${Object.entries(params)
      .map(([name, value]) => `${name} ${num(value, 3)}`)
      .join(", ")}: ${outcome}`;
  };
  const onclick = (/** @type {any} */ event) => {
    const [{ $id }, { params }] = [state.scene.runs[state.show.focus], cell(event)];
    edit((scene) => withParams(scene, $id, params));
  };
  return [
    canvas(t("sweep"), paint, { id: "sweep", class: sweep.y ? "tall" : "low", onclick, onpointermove }),
    h(
      "div.ramp",
      { style: `border-image-source: linear-gradient(to right, ${RAMP.join()})` },
      [0, 16, 32].map((i) => h("span", null, num(marks[i], 3))),
    ),
    h("p.note.keys", null, bySteps && [swatch("unsettled"), t("misses_goal")], swatch("failed"), t("diverges")),
    h("p.note", null, t("sweep_help"), " ", bySteps && t("goal_is", { goal: num(sweep.goal) })),
  ];
}

function sweepSection() {
  const { sweep } = state;
  const names = Object.keys(state.scene.runs[state.show.focus].params).map((name) => [name, name]);
  const [first = "", second = ""] = sweep?.over.map(({ name }) => name) ?? [];
  const over = (/** @type {string[]} */ ...chosen) => show({ sweep: [...new Set(chosen.filter(Boolean))] });
  return [
    row(t("run"), runChooser()),
    row(
      "→",
      select(t("across"), first, names, (name) => over(name, second)),
      h("span", null, "↑"),
      select(t("up"), second, [["", t("none")], ...names], (name) => over(first, name)),
    ),
    segments(
      state.show.shade,
      [
        ["steps", t("steps_to_arrive")],
        ["loss", t("final_loss")],
      ],
      (shade) => show({ shade }),
    ),
    status("sweep"),
    sweep && sweepChart(sweep),
    shrinkNote(sweep, "sweep"),
  ];
}

/** @param {NonNullable<Results["race"]>} race */
function leaderboard({ leaderboard: all, goal, trials, steps, asked }) {
  const entries = all
    .map((entry) => {
      const index = indexOf(asked.runs[entry.run]);
      const tuned = state.info.runs[index]?.hyperparameters.filter((each) => each.tuned && each.name in entry.params);
      const settings = Object.fromEntries(tuned?.map(({ name }) => [name, entry.params[name]]) ?? []);
      return { ...entry, index, settings, id: asked.runs[entry.run].$id };
    })
    .filter(({ index }) => index >= 0);
  const tunedRun = (/** @type {Run} */ run) => ({
    ...run,
    params: revalued(run.params, entries.find(({ id }) => id === run.$id)?.settings ?? {}),
  });
  const anyTuned = entries.some(({ settings }) => Object.keys(settings).length > 0);
  const apply = () => {
    edit(({ runs }) => ({ runs: runs.map(tunedRun) }));
    rewind();
  };
  const cells = entries.map(
    ({ index, settings, steps: needed, evaluations, loss, working_rates: rates, robust, diverged }) => {
      const words = Object.entries(settings).map(([name, value]) => `${name} ${num(value)}`);
      return [
        [swatch(runColor(index)), state.info.runs[index].title, h("small", null, words.join(", "))],
        `${count(needed)}${needed && !robust ? "†" : ""}`,
        count(evaluations),
        diverged ? t("verdict_diverged") : num(loss, 2),
        rates ? `${num(rates[1] / rates[0], 2)}×` : "—",
      ];
    },
  );
  return [
    h("div", { id: "leaderboard" }, table([t("run"), t("steps"), t("spent"), t("loss"), t("lr_range")], cells)),
    anyTuned && button(t("apply_all"), apply, { class: "primary" }),
    h(
      "p.note",
      null,
      t("race_ranking"),
      " ",
      anyTuned && t("race_method", { trials: count(trials), steps: count(steps) }),
      " ",
      t("goal_is", { goal: num(goal) }),
      " ",
      entries.some(({ steps: needed, robust }) => needed && !robust) && t("race_lucky"),
      " ",
      entries.some(({ steps: needed }) => needed === null) && t("race_missed"),
      " ",
      entries.some(({ settings }) => !Object.keys(settings).length) && t("race_untuned"),
    ),
  ];
}

export function mapsTab() {
  if (!state.scene.runs.length) return h("p.note", null, t("no_runs"));
  if (inExercise()) return h("p.note", null, t("step_concealed"));
  const tool = state.racing ? "race" : state.show.map;
  const needsRule = (tool === "basins" || tool === "sweep") && !hasRule(state.show.focus);
  const pick = (/** @type {Show["map"] | "race"} */ name) => {
    const next = name === tool ? null : name;
    set({ racing: next === "race" });
    show({ map: next === "race" ? null : next });
  };
  return [
    segments(
      tool,
      [
        ["basins", t("basins")],
        ["sweep", t("sweep")],
        ["race", t("tune_all")],
      ],
      pick,
    ),
    h(
      "div",
      { key: tool },
      needsRule && [row(t("run"), runChooser()), h("p.note", null, t("recorded_has_no_rule"))],
      tool === "basins" && !needsRule && basinsSection(),
      tool === "sweep" && !needsRule && sweepSection(),
      tool === "race" && [status("race"), state.race && leaderboard(state.race)],
    ),
    tool === null &&
      ["basins", "sweep", "tune_all"].map((name) => h("p.note", null, h("b", null, t(name)), " ", t(`about_${name}`))),
  ];
}
