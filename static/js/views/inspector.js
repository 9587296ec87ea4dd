// The tabs on the right.

import { foldInspector, isInspectorOpen, openTab } from "../core/layout.js";
import { hasRule } from "../core/runs.js";
import { state } from "../core/store.js";
import { count, t } from "../core/text.js";
import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";
import { fitTab } from "./fit.js";
import { inspectTab } from "./inspect.js";
import { mapsTab } from "./maps.js";
import { pointsTab } from "./points.js";
import { stepTab, variablesSection } from "./step.js";

/** @type {Record<Show["tab"], () => Child>} */
const TABS = { fit: fitTab, points: pointsTab, inspect: inspectTab, step: stepTab, maps: mapsTab };

/** How many points the list has, so that it says something while it is folded. */
function pointCount() {
  const { points = [], complete } = state.points?.found ?? {};
  return points.length > 0 && h("span.count", null, `${count(points.length)}${complete ? "" : "+"}`);
}

export function tabs() {
  const names = /** @type {Show["tab"][]} */ (Object.keys(TABS)).filter((name) => name !== "fit" || state.scene.data);
  const open = isInspectorOpen();
  const tab = (/** @type {Show["tab"]} */ name) =>
    button([t(`tab_${name}`), name === "points" && !state.scene.data && pointCount()], () => openTab(name), {
      id: `tab-${name}`,
      "aria-pressed": open && state.show.tab === name,
    });
  const flip = () => (open ? foldInspector() : openTab(names[0]));
  return [
    names.map(tab),
    iconButton("right_panel", t("inspector"), flip, { id: "fold-inspector", "aria-expanded": open }),
  ];
}

export const tabBody = () => isInspectorOpen() && h("div.stack", { key: state.show.tab }, TABS[state.show.tab]());

export const tabFooter = () =>
  state.show.tab === "step" && hasRule(state.show.focus) && h("div.stack", null, variablesSection());
