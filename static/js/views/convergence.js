// The chart of the runs' progress: a strip under the timeline, which can be enlarged.

import { chartsOf } from "../core/layout.js";
import { playhead } from "../core/playback.js";
import { entryAt } from "../core/runs.js";
import { ink, show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { circle, DASHES } from "../plot/canvas.js";
import { chart } from "../plot/chart.js";
import { saveChart } from "../plot/snapshot.js";
import { button, canvas, checkbox, iconButton, select, swatch } from "./controls.js";
import { h } from "./dom.js";
import { orExplain } from "./sharing.js";
import { stepChart } from "./timeline.js";

const MOST_DOTS = 60;

/** @param {Api.Chart} shown */
function figure({ title, x, y, lines, missing, dotted: dots }) {
  // Runs differ in what a step costs, so against evaluations each has its own mark of the playhead.
  const byEvaluations = state.paths?.asked.show.against === "evaluations";
  const paint = (/** @type {HTMLCanvasElement} */ element) => {
    const { c, X, Y, line } = chart(element, x, y);
    for (const each of lines) {
      const [color, dotted] = [ink(each.color), state.show.enlarged && !each.guide && each.x.length <= MOST_DOTS];
      const dot = (/** @type {number} */ i, radius = 2) =>
        circle(c, X(each.x[i] ?? NaN), Y(each.y[i] ?? NaN), radius, color);
      line(each.x, each.y, color, 1.6, DASHES[each.dash]);
      if (dotted) for (const i of each.x.keys()) dot(i);
      if (byEvaluations && !each.guide) dot(entryAt(each.steps, each.steps.length, playhead()), 4);
    }
  };
  const { steps = [], x: places = [] } = lines.find((each) => each.x.at(-1) === x.high) ?? {};
  const drawn = byEvaluations
    ? h("div.drawn", null, canvas(title, paint))
    : stepChart(title, paint, places.length ? steps.at(-1) : x.high);
  return h(
    "figure",
    { title: dots },
    h("figcaption", null, (state.show.chart === "both" || state.show.enlarged) && title),
    drawn,
    !lines.length && h("p.note", null, missing),
  );
}

function unitChooser() {
  const { against, epochs } = state.show;
  const units = ["steps", ...(state.scene.data ? ["epochs"] : []), "evaluations"];
  const change = (/** @type {string} */ unit) =>
    show({ against: unit === "evaluations" ? unit : "steps", epochs: unit === "epochs" });
  return select(
    t("against"),
    against === "steps" && epochs && state.scene.data ? "epochs" : against,
    units.map((unit) => [unit, t(`against_${unit}`)]),
    change,
  );
}

/** @param {Api.Chart[]} shown */
function key(shown) {
  const { lines = [], missing } = shown.at(-1) ?? {};
  const entry = (/** @type {Api.ChartLine} */ { color, legend, note }) =>
    h("li", null, swatch(color), h("b", null, legend), " ", h("span.note", null, note));
  return h(
    "ul.key",
    { tabindex: 0 },
    lines.filter(({ guide }) => !guide).map(entry),
    shown.map(({ dotted }) => dotted && h("li.note", null, dotted)),
    lines.length > 0 && missing && h("li.note", null, missing),
  );
}

export function charts() {
  const { chart: measure, enlarged } = state.show;
  const shown = state.paths?.charts ?? [];
  const saving = (/** @type {string} */ format) =>
    button(format.toUpperCase(), () => orExplain(() => saveChart(format)), { title: t("save_chart") });
  return [
    h("div.figures", null, shown.map(figure)),
    h(
      "div.chart-options",
      null,
      h(
        "div.row",
        null,
        select(
          t("chart_shows"),
          measure,
          chartsOf(state.scene).map((name) => [name, t(name)]),
          (name) => show({ chart: /** @type {Show["chart"]} */ (name), log: null }),
        ),
        iconButton(enlarged ? "down" : "up", t("enlarge_chart"), () => show({ enlarged: !enlarged }), {
          id: "enlarge-chart",
          "aria-expanded": enlarged,
        }),
      ),
      h(
        "div.row",
        null,
        unitChooser(),
        checkbox(t("log_scale"), shown[0]?.y.log ?? false, (log) => show({ log })),
        enlarged && [saving("png"), saving("svg")],
      ),
      enlarged && key(shown),
    ),
  ];
}
