// The canvases under and over the ground. Trails have their own, so playback redraws only them.

import { batchLayers, imageLayers, isSolid, markLayers, startLayers, trailLayers } from "../core/picture.js";
import { playhead } from "../core/playback.js";
import { effect, state } from "../core/store.js";
import { byId } from "../views/dom.js";
import { cleared, penFor } from "./canvas.js";
import { drawLayers } from "./layers.js";
import { drawTrails } from "./trails.js";

/** @param {HTMLElement} element @param {string} name @param {number} spill @param {(pen: import("./canvas.js").Pen) => void} draw */
function keepDrawn(element, name, spill, draw) {
  const canvas = /** @type {HTMLCanvasElement} */ (element.querySelector(`canvas.${name}`));
  effect(() => {
    const { geometry } = state;
    if (!geometry || isSolid() || element.hidden) return;
    draw(penFor(cleared(canvas), geometry, spill));
  });
}

export function startPanes() {
  for (const [pane, element] of ["pane", "twin"].map(byId).entries()) {
    keepDrawn(element, "under", 0, (pen) => drawLayers(pen, imageLayers(pane)));
    keepDrawn(element, "paths", 2, (pen) => {
      drawLayers(pen, batchLayers(pane));
      // Over a map, the whole run from the pointer takes the place of the scene's.
      const hovered = state.preview && trailLayers(pane, state.preview).map((trail) => ({ ...trail, labelled: false }));
      drawTrails(pen, hovered ?? trailLayers(pane), hovered ? Infinity : playhead());
    });
    keepDrawn(element, "marks", 7, (pen) => {
      drawLayers(pen, markLayers(pane));
      if (pane > 0) drawLayers(pen, startLayers()); // in the first pane, the handle stands for it
    });
  }
}
