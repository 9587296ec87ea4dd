// A card for each run: its rate and verdict, and on request its other settings and its rule.

import { withoutRun, withRun, withRunCopied, withRunsAdded } from "../core/changes.js";
import { edit, propose } from "../core/editing.js";
import { runColor, trailOf } from "../core/runs.js";
import { isSliced } from "../core/slices.js";
import { ink, set, setup, show, state } from "../core/store.js";
import { count, num, t } from "../core/text.js";
import { newRunId } from "../core/versions.js";
import { button, checkbox, icon, iconButton, menu, swatch } from "./controls.js";
import { h } from "./dom.js";
import { batchControls, isTucked, labelControls, moreSettings, parameter, ruleSection } from "./settings.js";
import { openUpload } from "./upload.js";

/** @param {number} id */
function expand(id) {
  const focus = state.scene.runs.findIndex(({ $id }) => $id === id);
  if (focus < 0) return;
  set({ expanded: id });
  show({ focus });
}

/** Add a run, and open its card. @param {(version: Version, id: number) => Spec} change */
function add(change) {
  const id = newRunId();
  propose(
    (version) => change(version, id),
    () => expand(id),
  );
}

/** A card that has just opened may lie below the rail's fold. @param {HTMLElement} body */
function bringIntoSight(body) {
  if (!body.dataset.seen) body.firstElementChild?.firstElementChild?.scrollIntoView({ block: "nearest" });
  body.dataset.seen = "yes";
}

/** @param {Run} run @param {number} index @param {boolean} open */
function head({ $id, hidden }, index, open) {
  const { title } = state.info.runs[index];
  const unfold = () => (open ? set({ expanded: null }) : expand($id));
  const flip = () => edit((scene) => withRun(scene, $id, () => ({ hidden: !hidden })));
  // The second click of a double one would land on the next run's button.
  const remove = (/** @type {MouseEvent} */ { detail }) => detail > 1 || propose((version) => withoutRun(version, $id));
  return h(
    "div.head",
    null,
    h(
      "button.quiet.title",
      { onclick: unfold, "aria-expanded": open },
      swatch(runColor(index)),
      h("b", null, title),
      icon("down"),
    ),
    iconButton(hidden ? "hidden" : "eye", t(hidden ? "show_run" : "hide_run", { title }), flip),
    iconButton("close", t("remove_run", { title }), remove),
  );
}

/** @param {Run} run @param {number} index */
function body(run, index) {
  const { runs, data, shuffle } = state.scene;
  if (run.recorded) return h("div.body", null, labelControls(index));
  return h(
    "div.body",
    { after: bringIntoSight },
    h("div", null, ruleSection(index)),
    data && checkbox(t("shuffle"), shuffle, (checked) => propose(() => ({ shuffle: checked }))),
    moreSettings(index),
    button(t("copy_run"), () => add((version, id) => withRunCopied(version, run.$id, id)), {
      disabled: runs.length >= setup.mostRuns,
    }),
  );
}

/** What a closed card would otherwise hide, though it changes the path. @param {Run} run */
function foldedOptions({ schedule, noise, clip }) {
  const usual = state.words.catalog.schedules.find(({ formula }) => formula === schedule);
  const options = [
    schedule && `${t("schedule")}: ${usual?.title ?? schedule}`,
    noise && `${t("run_noise")}: ${num(noise)}`,
    clip && `${t("run_clip")}: ${num(clip)}`,
  ].filter(Boolean);
  return options.length > 0 && h("p.note.options", null, options.join(" · "));
}

/** @param {Run} run @param {number} index */
function card(run, index) {
  const open = state.expanded === run.$id;
  const verdict = trailOf(index)?.verdict;
  const listed = state.info.runs[index].hyperparameters.filter((each) => !isTucked(index, each));
  const rates = listed.filter(({ role }) => role === "rate");
  const others = open || !rates.length ? listed.filter(({ role }) => role !== "rate") : [];
  const sliders = (/** @type {Api.Hyperparameter[]} */ some) => some.map((each) => parameter(index, each));
  return h(
    "li.run",
    {
      key: run.$id,
      style: `--run: ${ink(runColor(index))}`,
      class: [run.hidden && "off", open && "open"].filter(Boolean).join(" "),
    },
    head(run, index, open),
    run.recorded?.x && h("p.note", null, t("recorded_steps", { count: count(run.recorded.x.length - 1) })),
    h("div", null, sliders(rates)),
    h("div", null, sliders(others)),
    h("div", null, state.scene.data && !run.recorded && batchControls(index)),
    !open && foldedOptions(run),
    h("p.verdict", { "data-verdict": verdict?.name, title: verdict?.reason }, verdict?.reason),
    open && body(run, index),
  );
}

/** A new rule begins as the first run's. @param {Version} version @returns {Partial<Run>} */
function likeFirstRule({ scene, info }) {
  const index = info.runs.findIndex(({ rule }) => rule !== null);
  if (index < 0) return { rule: state.words.catalog.optimizers[0].rule };
  return { rule: info.runs[index].rule, params: scene.runs[index].params };
}

export function runsPanel() {
  const { runs } = state.scene;
  const adding = (/** @type {(version: Version) => Partial<Run>} */ make) => () =>
    add((version, $id) => withRunsAdded(version, [{ ...make(version), $id }]));
  const optimizers = (/** @type {boolean} */ wanted) =>
    state.words.catalog.optimizers
      .filter(({ rare }) => rare === wanted)
      .map(({ name, title, about }) =>
        button(
          title,
          adding(() => ({ optimizer: name })),
          { title: about },
        ),
      );
  const recorded = button(t("add_recorded"), () => openUpload("runs"));
  const items = [
    optimizers(false),
    h("details", null, h("summary", null, t("more_optimizers")), optimizers(true)),
    h("hr"),
    button(`${t("optimizer.rule.title")}…`, adding(likeFirstRule)),
    !isSliced(state.scene) && recorded,
  ];
  return [
    h(
      "div.heading",
      null,
      h("h2", null, t("runs")),
      runs.length < setup.mostRuns && menu("add-menu", `+ ${t("add_run")}`, state.scene.grid ? recorded : items),
    ),
    h("ul", null, runs.map(card)),
    h("p.note.tick-key", null, t("tick_means")),
  ];
}
