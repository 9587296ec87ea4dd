// The tabs on the right.

import { foldInspector, hasPlainFit, isInspectorOpen, openTab, shownTab, tabsOf } from "../core/layout.js";
import { hasRule } from "../core/runs.js";
import { state } from "../core/store.js";
import { count, t } from "../core/text.js";
import { button, iconButton } from "./controls.js";
import { h } from "./dom.js";
import { fitTab } from "./fit.js";
import { inspectTab } from "./inspect.js";
import { learningTab } from "./learning.js";
import { mapsTab } from "./maps.js";
import { pointsTab } from "./points.js";
import { stepTab, variablesSection } from "./step.js";

/** @type {Record<Show["tab"], () => Child>} */
const TABS = {
  fit: () => (hasPlainFit() ? fitTab() : learningTab()),
  points: pointsTab,
  inspect: inspectTab,
  step: stepTab,
  maps: mapsTab,
};

/** How many points the list has, so that it says something while it is folded. */
function pointCount() {
  const { points = [], complete } = state.points?.found ?? {};
  return points.length > 0 && h("span.count", null, `${count(points.length)}${complete ? "" : "+"}`);
}

export function tabs() {
  const names = tabsOf(state.scene);
  if (!names.length) return null;
  const open = isInspectorOpen();
  const tab = (/** @type {Show["tab"]} */ name) =>
    button(
      [t(state.scene.network ? "tab_network" : `tab_${name}`), name === "points" && !state.scene.data && pointCount()],
      () => openTab(name),
      {
        id: `tab-${name}`,
        "aria-pressed": open && shownTab() === name,
      },
    );
  const flip = () => (open ? foldInspector() : openTab(names[0]));
  return [
    names.map(tab),
    iconButton("right_panel", t("inspector"), flip, { id: "fold-inspector", "aria-expanded": open }),
  ];
}

export const tabBody = () => isInspectorOpen() && h("div.stack", { key: shownTab() }, TABS[shownTab()]());

export const tabFooter = () =>
  state.show.tab === "step" && hasRule(state.show.focus) && h("div.stack", null, variablesSection());
