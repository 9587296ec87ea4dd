// The relief in 3D, which Plotly draws. After an update it ignores the mouse for half a second, so the page turns the
// camera itself.

import { imageLayers, isSolid, paneLayers } from "../core/picture.js";
import { effect, set, setup, show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { byId } from "../views/dom.js";
import { solidTraces } from "./overlay.js";
import { loadPlotly } from "./plotly.js";
import { silencedAxes } from "./scaffold.js";
import { fitted, sightOf } from "./sight.js";

/** Where the eye is during a drag. The link gets it at the end. @type {Point | null} */
let turning = null;
/** What Plotly has drawn. @type {{inputs: unknown[], relief: Record<string, any>, layout: Record<string, any>} | null} */
let drawn = null;

/** The traces of the images and regions, which lie in the relief. */
function meshes() {
  const names = new Set(paneLayers(0).map(({ name }) => name));
  return solidTraces().filter(({ type, meta }) => type === "mesh3d" && names.has(meta.layer));
}

function camera(center = drawn?.layout.scene.camera.center) {
  const usual = state.ground?.figure.layout.scene?.camera;
  const [x, y, z] = turning ?? state.show.camera ?? [];
  return usual && structuredClone({ center, eye: x === undefined ? usual.eye : { x, y, z } });
}

/** @param {HTMLElement} element */
function listenToTurns(element) {
  /** @param {number} around @param {number} up in radians */
  function turn(around, up, zoom = 1) {
    if (!state.sight) return;
    const { x, y, z } = camera().eye;
    const distance = Math.max(0.6, Math.min(zoom * Math.hypot(x, y, z), 6));
    const azimuth = Math.atan2(y, x) + around;
    const height = Math.max(-0.3, Math.min(Math.atan2(z, Math.hypot(x, y)) + up, 1.5));
    const level = distance * Math.cos(height);
    turning = [level * Math.cos(azimuth), level * Math.sin(azimuth), distance * Math.sin(height)];
    Plotly.relayout(element, { "scene.camera": camera() });
    look();
  }

  function release() {
    if (turning) show({ camera: turning.map((value) => Number(value.toFixed(3))) });
    turning = null;
  }

  let last = { x: 0, y: 0 };
  element.addEventListener("pointerdown", (event) => {
    last = event;
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) turn((last.x - event.x) / 150, (event.y - last.y) / 150);
    last = event;
  });
  element.addEventListener("lostpointercapture", release);
  const zoom = (/** @type {WheelEvent} */ event) => {
    turn(0, 0, 1.1 ** Math.sign(event.deltaY));
    release();
  };
  element.addEventListener("wheel", zoom, { passive: true });
  element.addEventListener("keydown", (event) => {
    const way = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!way) return;
    event.preventDefault();
    turn(way[0] / 8, way[1] / 8);
    release();
  });
}

/** @param {HTMLElement} element @param {Record<string, any>} figure @param {Record<string, any>[]} covers */
function draw(element, { data: [relief, contours], layout }, covers) {
  const [width, height] = [element.clientWidth || 100, element.clientHeight || 100];
  const { aspectratio, camera: usual } = fitted(layout.scene, width, height);
  const scene = {
    ...layout.scene,
    ...silencedAxes(layout.scene),
    aspectratio,
    dragmode: false,
    hovermode: false,
    camera: camera(usual.center),
  };
  const whole = { ...layout, width, height, margin: { l: 0, r: 0, t: 0, b: 0 }, scene, showlegend: false };
  const visible = relief.visible && !covers.some(({ meta }) => meta.layer === imageLayers(0)[0]?.name);
  // The relief's heights are the loss less its floor, which a log axis needs.
  const lowered = covers.map((mesh) => ({
    ...mesh,
    z: mesh.z.map((/** @type {number} */ z) => z - layout.meta.floor),
  }));
  Plotly.react(element, [{ ...relief, visible }, contours, ...lowered], structuredClone(whole), {
    ...setup.config,
    displayModeBar: false,
  });
  return { relief, layout: whole };
}

/** Let the overlay follow the camera. */
function look() {
  if (!drawn) return;
  const { relief, layout } = drawn;
  set({ sight: sightOf(relief, { ...layout, scene: { ...layout.scene, camera: camera() } }) });
}

export function startSpace() {
  const element = byId("space");
  /** @type {Show["camera"]} */
  let heldCamera = null;
  listenToTurns(element);
  effect(() => {
    element.ariaLabel = t("turn_3d");
    const { ground, viewport, hasPlotly, show: shown } = state;
    if (isSolid()) loadPlotly();
    if (!isSolid() || !hasPlotly || !ground?.figure.layout.scene) {
      drawn = null;
      return set({ sight: null });
    }
    if (ground.asked.$subject !== state.era) return set({ sight: null }); // the last relief lingers, but bare
    const covers = meshes();
    const inputs = [ground, viewport, covers.length, ...covers];
    if (inputs.some((input, i) => input !== drawn?.inputs[i]))
      drawn = { inputs, ...draw(element, ground.figure, covers) };
    else if (shown.camera !== heldCamera) Plotly.relayout(element, { "scene.camera": camera() });
    else return;
    heldCamera = shown.camera;
    look();
  });
}
