// The canvases under and over the plot. Paths have their own, so playback redraws only them.

import { byId } from "../core/dom.js";
import { runColor, shownRuns } from "../core/runs.js";
import { effect, state, theme } from "../core/store.js";
import { drawStep, drawTaylor } from "./annotations.js";
import { circle, cleared, font, label, penFor, stretch, stroke } from "./canvas.js";
import { basinImage, curvatureImage } from "./maps.js";
import { drawArrows, drawBatch, drawCritical } from "./marks.js";
import { drawPath, drawRuns } from "./paths.js";

/** @typedef {import("./canvas.js").Pen} Pen */

/** @param {HTMLElement} pane @param {string} name @param {number} spill @param {(pen: Pen) => void} draw */
function layer(pane, name, spill, draw) {
  const canvas = /** @type {HTMLCanvasElement} */ (pane.querySelector(`canvas.${name}`));
  effect(() => {
    const { geometry } = state;
    if (!geometry || state.show.plot !== "flat" || pane.hidden) return;
    draw(penFor(cleared(canvas), geometry, spill));
  });
}

/** The picture under the contours. @param {Pen} pen @param {Basins | null} map */
export function drawBackdrop(pen, map) {
  const [low, high] = pen.box.view.slice(2);
  const curvature = state.show.layers.includes("curvature") && state.layers?.curvature;
  const edges = (/** @type {number[]} */ ticks) => [ticks[0], ticks[ticks.length - 1]];
  if (map) stretch(pen, basinImage(map), [...edges(map.x), ...(map.y ? edges(map.y) : [low, high])]);
  else if (curvature) stretch(pen, curvatureImage(curvature), [...state.scene.view, low, high]);
}

/** @param {Pen} pen */
export function drawAnnotations(pen) {
  if (state.layers && state.show.layers.includes("arrows")) drawArrows(pen, state.layers.arrows);
  if (state.probe) drawTaylor(pen, state.probe);
  if (state.step) drawStep(pen, state.step);
}

/** @param {HTMLElement} pane @param {boolean} twin */
function paintPane(pane, twin) {
  const ownRun = () => (twin ? state.show.versus : state.show.focus) ?? 0;
  layer(pane, "under", 0, (pen) => drawBackdrop(pen, twin ? state.rival : state.basins));
  layer(pane, "paths", 2, (pen) => {
    const runs = shownRuns().filter(({ index }) => state.show.map !== "basins" || index === ownRun());
    const preview = state.preview?.paths[Number(twin)];
    if (state.batch && !twin) drawBatch(pen, state.batch);
    if (preview) drawPath(pen, preview, runColor(ownRun()), state.scene.steps);
    else drawRuns(pen, runs);
  });
  layer(pane, "marks", 7, (pen) => {
    const { at, follow, map } = state.show;
    if (!twin) drawAnnotations(pen);
    if (state.critical) drawCritical(pen, state.critical);
    if (map === "basins") {
      Object.assign(pen.c, { font: font(13, 650), textAlign: "left", textBaseline: "bottom" });
      label(
        pen.c,
        state.info.runs[ownRun()]?.title ?? "",
        pen.box.left + 6,
        pen.box.top + pen.box.height - 4,
        runColor(ownRun()),
      );
    }
    if (!at || follow) return;
    circle(
      pen.c,
      pen.X(at[0]),
      pen.Y(at[1] ?? state.probe?.loss ?? state.critical?.points.find((p) => p.x === at[0])?.loss ?? NaN),
      11,
    );
    stroke(pen.c, theme().mark, 1.5, [3, 3]);
  });
}

export function startPanes() {
  for (const id of ["pane", "twin"]) paintPane(byId(id), id === "twin");
}
