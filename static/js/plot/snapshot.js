// The picture as a PNG or SVG. The server puts the same layers into a figure, with a title and a legend.

import { settled } from "../core/editing.js";
import { currentStep } from "../core/playback.js";
import { ask, pause } from "../core/server.js";
import { state } from "../core/store.js";
import { t } from "../core/text.js";
import { aspectOf } from "../core/view.js";
import { picturedScene, wholeScene } from "../core/visits.js";
import { save, toast } from "../views/sharing.js";
import { contextOf } from "./canvas.js";
import { PAINTERS, pixelPen } from "./overlay.js";
import { loadPlotly } from "./plotly.js";
import { silencedAxes } from "./scaffold.js";
import { fitted, sightOf } from "./sight.js";

const [WIDTH, LOWEST, HIGHEST] = [1120, 480, 720];
const PNG_SCALE = 2.5;
/** What the title, the axes and the legend take. */
const [AROUND_ACROSS, AROUND_DOWN] = [290, 126];
/** Beside a relief. */
const LEGEND_WIDTH = 200;

/** A wide view gets a lower picture, and not empty strips. @param {Record<string, any>} layout */
function sizeOf({ meta, xaxis, yaxis, xaxis2 }) {
  if (!meta.equal_scales || !xaxis) return { width: WIDTH, height: HIGHEST };
  const aspect = aspectOf([...xaxis.range, ...yaxis.range]) * (xaxis2 ? 2.1 : 1);
  const height = Math.round(AROUND_DOWN + (WIDTH - AROUND_ACROSS) / aspect);
  return { width: WIDTH, height: Math.max(LOWEST, Math.min(height, HIGHEST)) };
}

/** Plotly's relief, title and legend, under the page's own layers. @param {Record<string, any>} figure */
async function solidPng({ data, layout: given }) {
  while (state.progress.paths || state.progress.points) await pause(50);
  const [width, height] = [WIDTH - LEGEND_WIDTH, HIGHEST];
  const margin = { l: 0, r: LEGEND_WIDTH, t: 0, b: 0, autoexpand: false };
  const legend = { ...given.legend, xref: "container", x: 0.99, xanchor: "right", y: 0.98, bgcolor: "rgba(0,0,0,0)" };
  const { aspectratio, camera } = fitted(state.ground?.figure.layout.scene ?? given.scene, width, height);
  const { eye } = given.scene.camera; // the link's, which doesn't change the size
  const scene = { ...given.scene, ...silencedAxes(given.scene), aspectratio, camera: { ...camera, eye } };
  const layout = { ...given, width, height, margin, legend, scene, title: { ...given.title, y: 0.97 } };
  const blank = (/** @type {Record<string, any>} */ trace) =>
    trace.type === "scatter3d" && trace.meta ? { ...trace, x: [null], y: [null], z: [null] } : trace;
  const sight = sightOf(data[0], layout);
  const image = new Image();
  image.src = await Plotly.toImage(structuredClone({ data: data.map(blank), layout }), {
    width: WIDTH,
    height,
    scale: PNG_SCALE,
  });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  const c = contextOf(canvas, PNG_SCALE);
  c.drawImage(image, 0, 0, WIDTH, height);
  for (const paint of Object.values(PAINTERS)) paint(pixelPen(c, width, height), sight);
  return canvas.toDataURL();
}

/** @param {Record<string, any>} figure @param {string} format */
function addressOf(figure, format) {
  if (format === "png" && figure.layout.scene) return solidPng(figure);
  return Plotly.toImage(figure, { format, ...sizeOf(figure.layout), scale: format === "png" ? PNG_SCALE : 1 });
}

/** @param {string} format */
export async function saveChart(format) {
  await Promise.all([settled(), loadPlotly()]);
  const figure = await ask("chart", { ...wholeScene(), theme: state.theme });
  const size = { width: 900, height: 560, scale: format === "png" ? PNG_SCALE : 1 };
  save(await Plotly.toImage(figure, { format, ...size }), `saddlescope-chart.${format}`);
}

/** @param {string} format */
export async function savePicture(format) {
  toast(t("preparing"));
  await Promise.all([settled(), loadPlotly()]);
  if (!state.hasPlotly) return;
  const figure = await ask("picture", { ...picturedScene({ step: currentStep() }), theme: state.theme });
  save(await addressOf(figure, format), `saddlescope.${format}`);
}
