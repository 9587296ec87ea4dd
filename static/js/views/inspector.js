// The tabs on the right.

import { h } from "../core/dom.js";
import { show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { fitTab } from "./fit.js";
import { inspectTab } from "./inspect.js";
import { mapsTab } from "./maps.js";
import { pointsTab } from "./points.js";
import { stepTab, variablesSection } from "./step.js";

/** @type {Record<string, () => Child>} */
const TABS = { fit: fitTab, points: pointsTab, inspect: inspectTab, step: stepTab, maps: mapsTab };

export function tabs() {
  const names = Object.keys(TABS).filter((name) => name !== "fit" || state.scene.data);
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
  state.show.tab === "step" && state.scene.runs.length > 0 && h("div.stack", null, variablesSection());
