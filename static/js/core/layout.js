// Which panels are open, and how much ground the room that they leave can show.

import { isSolid, mappedRuns } from "./picture.js";
import { isSliced, sceneView } from "./slices.js";
import { setup, show, state } from "./store.js";
import { aspectOf, widenedTo } from "./view.js";

/** Aspects come in steps of 2%, so that a class's windows share the server's results. */
const ASPECTS_AN_OCTAVE = 32;

/** Where the panels stand below the plot, they take no room from it and don't fold. */
const isStacked = () => state.narrow && !state.show.present;

export function isInspectorOpen() {
  const { inspector, tab, at } = state.show;
  if (state.scene.grid) return false;
  return isStacked() || inspector || tab !== "points" || at !== null;
}

/** What holds only for two parameters has no tab in a slice. @param {Scene} scene @returns {Show["tab"][]} */
export function tabsOf(scene) {
  if (scene.grid) return [];
  if (scene.network) return ["fit"];
  const fit = /** @type {Show["tab"][]} */ (scene.data ? ["fit"] : []);
  return isSliced(scene) ? [...fit, "inspect"] : [...fit, "points", "inspect", "step", "maps"];
}

/** A network has no known minimum to measure from. @param {Scene} scene @returns {Show["chart"][]} */
export function chartsOf({ network, grid }) {
  if (grid) return ["loss", "plane"];
  if (network) return ["loss", "plane", "grad_norm", "both", "rate", "sharpness"];
  return ["loss", "gap", "distance", "grad_norm", "both", "rate", "sharpness"];
}

export const shownTab = () => (tabsOf(state.scene).includes(state.show.tab) ? state.show.tab : tabsOf(state.scene)[0]);

/** Whether the Fit tab has a curve of one feature and two parameters, whose rows can be edited. */
export const hasPlainFit = () => !isSliced(state.scene) && state.info.features === 1;

/** What the inspector drew on the plot goes with it, but a map stays. */
export const foldInspector = () => show({ inspector: false, tab: "points", at: null, follow: false });

/** @param {Show["tab"]} tab */
export const openTab = (tab) => show({ tab, inspector: tab === "points" && !isStacked() });

/** Unless the user has chosen, it gives way to a presenter's plot and to two maps. */
export const isRailOpen = () => isStacked() || (state.railOpen ?? (!state.show.present && mappedRuns().length < 2));

export function hasEqualScales() {
  const { scene, show: shown } = state;
  if (scene.axes.length < 2) return false;
  const [least, most] = setup.equalAspects;
  return shown.scales ? shown.scales === "equal" : least < aspectOf(sceneView()) && aspectOf(sceneView()) < most;
}

/** The scene's view, and as much more ground as fills the plot at one scale. A map has none for that ground. */
export function shownView() {
  const [{ room, scene }, view] = [state, sceneView()];
  if (!room || scene.grid || isSolid() || !hasEqualScales() || mappedRuns().length) return view;
  if (state.words.catalog.surfaces.some(({ name, boxed }) => boxed && name === scene.f)) return view;
  const steps = Math.round(ASPECTS_AN_OCTAVE * Math.log2(room.width / room.height));
  const fits = Math.round(ASPECTS_AN_OCTAVE * Math.log2(aspectOf(view))) === steps;
  return fits ? view : widenedTo(view, 2 ** (steps / ASPECTS_AN_OCTAVE));
}

/** The server's option for the extra ground, which changes no number. */
export const shownExtent = () => (shownView().join() === sceneView().join() ? null : shownView());

/** @returns {Show["scales"]} */
export const shownScales = () => (hasEqualScales() ? "equal" : "free");
