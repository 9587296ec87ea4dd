// The tabs on the right.

import { hasRule } from "../core/runs.js";
import { show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { h } from "./dom.js";
import { fitTab } from "./fit.js";
import { inspectTab } from "./inspect.js";
import { mapsTab } from "./maps.js";
import { pointsTab } from "./points.js";
import { stepTab, variablesSection } from "./step.js";

/** @type {Record<Show["tab"], () => Child>} */
const TABS = { fit: fitTab, points: pointsTab, inspect: inspectTab, step: stepTab, maps: mapsTab };

export function tabs() {
  const names = /** @type {Show["tab"][]} */ (Object.keys(TABS)).filter((name) => name !== "fit" || state.scene.data);
  return names.map((name) =>
    h(
      "button",
      { id: `tab-${name}`, "aria-pressed": state.show.tab === name, onclick: () => show({ tab: name }) },
      t(`tab_${name}`),
    ),
  );
}

export const tabBody = () => h("div.stack", { key: state.show.tab }, TABS[state.show.tab]());

export const tabFooter = () =>
  state.show.tab === "step" && hasRule(state.show.focus) && h("div.stack", null, variablesSection());
