// The canvases of a flat picture. Trails and labels have their own, so playback redraws only them.

import { hasEqualScales } from "../core/layout.js";
import {
  batchLayers,
  imageLayers,
  isSolid,
  labelledLayers,
  markLayers,
  startLayers,
  trailLayers,
} from "../core/picture.js";
import { playhead } from "../core/playback.js";
import { isPlane } from "../core/slices.js";
import { state } from "../core/store.js";
import { byId } from "../views/dom.js";
import { hasKey } from "./axes.js";
import { keepDrawn, penFor } from "./canvas.js";
import { drawGround } from "./ground.js";
import { axisTitles, drawKey } from "./key.js";
import { angleOf, drawLabels } from "./labels.js";
import { drawLayers } from "./layers.js";
import { drawTrails } from "./trails.js";

/** A spill that clips nothing, since the key stands outside the box. */
const WHOLE_PANE = 1e4;

/** The axes' names stand inside the box, at their ends. @param {Geometry} box @returns {import("./labels.js").Wish[]} */
function axisNames({ left, top, width, height }) {
  const [across, up] = axisTitles();
  const look = /** @type {const} */ ({ gap: 6, color: "mark", freedom: "little", keyed: "plain" });
  return [
    {
      ...look,
      key: "x axis",
      at: [left + width, top + height],
      wordings: [[across]],
      angle: angleOf("top left"),
    },
    { ...look, key: "y axis", at: [left, top], wordings: [[up]], angle: angleOf("bottom right") },
  ];
}

/** Where the switch of the scales stands, if it does. @param {HTMLElement} pane */
function switchPlaces(pane) {
  const button = !hasEqualScales() && pane.querySelector("#scales");
  if (!button) return [];
  const [{ left, top, right, bottom }, origin] = [button.getBoundingClientRect(), pane.getBoundingClientRect()];
  return [[left - origin.left, top - origin.top, right - origin.left, bottom - origin.top]];
}

/** Over a map, the whole run from the pointer takes the place of the scene's. @param {number} pane */
function shownTrails(pane) {
  if (!state.preview) return { trails: trailLayers(pane), step: playhead() };
  return { trails: trailLayers(pane, state.preview).map((trail) => ({ ...trail, labelled: false })), step: Infinity };
}

export function startPanes() {
  for (const [pane, element] of ["pane", "twin"].map(byId).entries()) {
    /** @param {string} name @param {number} spill @param {(pen: import("./canvas.js").Pen) => void} draw */
    const canvas = (name, spill, draw) =>
      keepDrawn(element, name, () => {
        const { geometry } = state;
        return geometry && !isSolid() && !element.hidden ? (c) => draw(penFor(c, geometry, spill)) : null;
      });
    canvas("under", 0, (pen) => {
      drawLayers(pen, imageLayers(pane));
      drawGround(pen, !imageLayers(pane).length);
    });
    canvas("paths", 2, (pen) => {
      const { trails, step } = shownTrails(pane);
      drawLayers(pen, batchLayers(pane));
      drawTrails(pen, trails, step);
    });
    canvas("marks", 9, (pen) => {
      drawLayers(pen, markLayers(pane));
      if (pane > 0 || isPlane(state.scene)) drawLayers(pen, startLayers()); // else the handle stands for it
    });
    canvas("labels", WHOLE_PANE, (pen) => {
      const { trails, step } = shownTrails(pane);
      const others = { taken: switchPlaces(element), first: axisNames(pen.box), hasKey: hasKey() };
      drawKey(pen, element, drawLabels(pen, labelledLayers(pane, trails), step, others));
    });
  }
}
