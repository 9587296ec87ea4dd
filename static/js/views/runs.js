// A card for each run: its rate and verdict, and on request its other settings and its rule.

import { h } from "../core/dom.js";
import { propose, withRun } from "../core/editing.js";
import { runColor } from "../core/runs.js";
import { set, setup, show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { button, checkbox, icon, iconButton, menu, swatch } from "./controls.js";
import { batchControls, moreSettings, parameter, pinnedRuns, ruleSection } from "./settings.js";

/** @param {Run[]} runs @param {Maybe} expanded */
async function setRuns(runs, expanded) {
  if (await propose({ runs })) set({ expanded, drafts: {} });
  if (expanded !== null && expanded < state.scene.runs.length) show({ focus: expanded });
}

/** A card that has just opened may lie below the rail's fold. @param {HTMLElement} body */
function bringIntoSight(body) {
  if (!body.dataset.seen) body.firstElementChild?.firstElementChild?.scrollIntoView({ block: "nearest" });
  body.dataset.seen = "yes";
}

/** @param {number} index */
async function remove(index) {
  const { focus } = state.show;
  await setRuns(pinnedRuns().toSpliced(index, 1), null);
  if (focus > index) show({ focus: focus - 1 });
}

/** @param {Run} run @param {number} index */
function card(run, index) {
  const { runs, data, shuffle } = state.scene;
  const { title } = state.info.runs[index];
  const open = state.expanded === index;
  const path = state.paths?.paths.length === runs.length && !state.show.exercise ? state.paths.paths[index] : null;
  const unfold = () => {
    set({ expanded: open ? null : index });
    show({ focus: index });
  };
  const others = Object.keys(run.params).filter((name) => name !== "lr" && (name !== "eps" || !run.optimizer));
  return h(
    "li.run",
    { style: `--run: ${runColor(index)}`, class: [run.hidden && "off", open && "open"].filter(Boolean).join(" ") },
    h(
      "div.head",
      null,
      h(
        "button.quiet.title",
        { onclick: unfold, "aria-expanded": open },
        swatch(runColor(index)),
        h("b", null, title),
        icon("down"),
      ),
      iconButton(run.hidden ? "hidden" : "eye", t(run.hidden ? "show_run" : "hide_run", { title }), () =>
        propose(withRun(index, { hidden: !run.hidden })),
      ),
      iconButton("close", t("remove_run", { title }), () => remove(index)),
    ),
    h("div", null, "lr" in run.params && parameter(index, "lr")),
    h("div", null, (open || !("lr" in run.params)) && others.map((name) => parameter(index, name))),
    h("div", null, data && batchControls(index)),
    h("p.verdict", { "data-verdict": path?.verdict }, path?.reason),
    open &&
      h(
        "div.body",
        { after: bringIntoSight },
        h("div", null, ruleSection(index)),
        data && checkbox(t("shuffle"), shuffle, (checked) => propose({ shuffle: checked })),
        moreSettings(index),
        button(t("copy_run"), () => setRuns(pinnedRuns().toSpliced(index + 1, 0, { ...run, color: null }), index + 1), {
          disabled: runs.length >= setup.mostRuns,
        }),
      ),
  );
}

export function runsPanel() {
  const { runs } = state.scene;
  const add = (/** @type {string} */ name) => {
    /** @type {Run} */
    const run =
      name === "rule"
        ? { rule: state.info.runs[0]?.rule ?? "theta = theta - lr*g", params: runs[0]?.params ?? {} }
        : { optimizer: name, params: { lr: state.info.rates[name] } };
    return setRuns([...pinnedRuns(), run], runs.length);
  };
  const choices = [
    ...state.words.catalog.optimizers,
    { name: "rule", title: `${t("optimizer.rule.title")}…`, about: null },
  ];
  const items = choices.map(({ name, title, about }) => button(title, () => add(name), { title: about }));
  return [
    h(
      "div.heading",
      null,
      h("h2", null, t("runs")),
      runs.length < setup.mostRuns && menu("add-menu", `+ ${t("add_run")}`, items),
    ),
    h("ul", null, runs.map(card)),
  ];
}
