// The plot as a PNG or SVG. Plotly can't see the canvases, so the picture is a figure of its own: paths and
// points are real traces, and maps and the inspector's drawings are images in it.

import { currentStep } from "../core/playback.js";
import { plottedNames } from "../core/results.js";
import { ask } from "../core/server.js";
import { save, toast, wholeScene } from "../core/sharing.js";
import { state, theme } from "../core/store.js";
import { t } from "../core/text.js";
import { penFor } from "./canvas.js";
import { drawAnnotations, drawBackdrop } from "./panes.js";

const SIZE = { width: 1120, height: 720 };
const SHARPNESS = 3;

/** @param {Geometry} geometry @param {string} layer @param {(pen: import("./canvas.js").Pen) => void} draw */
function imageOf({ width, height, view }, layer, draw) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: SHARPNESS * width,
    height: SHARPNESS * height,
  });
  const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  c.scale(SHARPNESS, SHARPNESS);
  draw(penFor(c, { left: 0, top: 0, width, height, view }));
  const [x0, x1, y0, y1] = view;
  return {
    source: canvas.toDataURL(),
    xref: "x",
    yref: "y",
    x: x0,
    y: y1,
    sizex: x1 - x0,
    sizey: y1 - y0,
    sizing: "stretch",
    layer,
  };
}

async function surfaceFigure() {
  const { geometry, basins, show } = state;
  const runs = state.scene.runs.map((run, i) => ({ ...run, hidden: basins ? i !== show.focus : run.hidden }));
  const figure = await ask("picture", { ...wholeScene({ step: currentStep() }), runs, theme: state.theme });
  const {
    data: [ground],
    layout,
  } = figure;
  if (layout.scene) layout.scene.camera = state.camera ?? layout.scene.camera;
  if (layout.scene || !geometry) return figure;
  layout.images = [];
  if (basins || (state.layers && show.layers.includes("curvature"))) {
    layout.images.push(imageOf(geometry, "below", (pen) => drawBackdrop(pen, basins)));
    layout.title.subtitle = { text: t(basins ? "picture_basins" : "picture_curvature") };
    if (ground.contours)
      Object.assign(ground, {
        showscale: false,
        showlegend: false,
        contours: { ...ground.contours, coloring: "none" },
      });
  }
  if (state.probe || state.step || show.layers.includes("arrows"))
    layout.images.push(imageOf(geometry, "above", drawAnnotations));
  return figure;
}

function chartFigure() {
  const { steps, variables = {} } = state.series ?? {};
  const colors = [theme().muted, ...theme().runs.slice(1)];
  const data = plottedNames().map((name, i) => ({
    name,
    x: steps,
    y: variables[name]?.[0],
    line: { color: colors[i], width: i ? 3 : 1 },
  }));
  const page = { paper_bgcolor: theme().page, plot_bgcolor: theme().page, font: { color: theme().mark, size: 16 } };
  return {
    data,
    layout: { ...page, xaxis: { title: { text: t("step") }, showgrid: false }, yaxis: { gridcolor: theme().line } },
  };
}

/** @param {string} format */
export async function savePicture(format) {
  toast(t("preparing"));
  const figure = state.lesson?.chart ? chartFigure() : await surfaceFigure();
  save(await Plotly.toImage(figure, { format, ...SIZE, scale: format === "png" ? 2.5 : 1 }), `saddlescope.${format}`);
}
