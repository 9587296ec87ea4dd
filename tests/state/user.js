// A user who does things at random, and doesn't wait for the server.

import * as changes from "../../static/js/core/changes.js";
import { edit, moveStart, propose, redo, undo } from "../../static/js/core/editing.js";
import * as fields from "../../static/js/core/fields.js";
import { turnPage } from "../../static/js/core/lessons.js";
import { leaveLesson, reveal, seek, toggle } from "../../static/js/core/playback.js";
import { show, state } from "../../static/js/core/store.js";
import { finishTyping, type } from "../../static/js/core/typing.js";
import { newRunId } from "../../static/js/core/versions.js";
import { choose, openLesson } from "../../static/js/core/visits.js";

const NUMBERS = ["3", "0.05", "-1.5", "7", "12", "0,5", "1e-2", "40", "1", "0", "", "x", "1e"];
const FORMULAS = ["x^2 + 3y^2", "a*x^2 + sin(y)", "x^2 + sni(y)", "w^4 - w", "x^2 +", "beale", ""];
const MODELS = ["w*x + b", "a*tanh(w*x)", "w*x", "w*x + y", "w*("];
const TEXTS = {
  rule: ["theta -= lr*g", "m = k*m + g; theta -= lr*m", "theta = ", "m = g"],
  schedule: ["0.9^t", "", "1/(t - 3)", "1/t +"],
  label: ["mine", "", "A & B "],
};

/** Every box that the scene has, each with some texts to type in it. */
export function boxes() {
  const { axes, view, constants, data, runs } = state.scene;
  const numbers = [
    fields.sceneField("steps"),
    fields.sceneField("seed"),
    ...axes.map((_, axis) => fields.startField(axis)),
    ...view.map((_, index) => fields.edgeField(index)),
    ...Object.keys(constants).map(fields.constantField),
    ...(data?.set ? ["rows", "noise"].map(fields.dataField) : []),
    ...runs.flatMap(({ $id, params, recorded }) =>
      recorded
        ? []
        : [
            ...Object.keys(params).map((name) => fields.parameterField($id, name)),
            ...["clip", "noise", ...(data ? ["batch"] : [])].map((name) => fields.optionField($id, name)),
            ...axes.map((_, axis) => fields.ownStartField($id, axis)),
          ],
    ),
  ];
  const texts = runs.flatMap(({ $id, rule, recorded }) =>
    ["label", ...(recorded ? [] : ["schedule"]), ...(rule === null ? [] : ["rule"])].map((name) => ({
      field: fields.runTextField($id, name),
      texts: TEXTS[name],
    })),
  );
  return [
    { field: fields.formulaField, texts: data ? MODELS : FORMULAS },
    ...numbers.map((field) => ({ field, texts: NUMBERS })),
    ...texts,
  ];
}

/** Do one thing, and say what it was. */
export async function act(random, wait) {
  const pick = (options) => options[Math.floor(random() * options.length)];
  const index = () => Math.floor(random() * state.scene.runs.length);
  const place = () => state.scene.axes.map(() => Math.round(40 * random() - 20) / 10);
  const id = state.scene.runs[index()]?.$id;

  async function typeIn({ field, texts }) {
    const text = pick(texts);
    for (let length = Math.min(1, text.length); length <= text.length; length++) {
      type(field, text.slice(0, length));
      await wait(pick([30, 30, 120, 700]));
    }
    if (random() < 0.5) finishTyping();
    return `${field.key} = ${text}`;
  }

  async function drag() {
    for (let i = 0; i < 4; i++) {
      moveStart(place(), "start");
      await wait(16);
    }
  }

  const added = () => pick([{ optimizer: "adam" }, { rule: "theta -= lr*g" }, { recorded: recording() }]);
  const recording = () => ({ x: [1, 0.5, 0.2], y: state.scene.axes.length > 1 ? [1, 0.4, 0] : null });
  const [newId, run, start, value] = [newRunId(), added(), place(), pick([0.01, 0.2])];
  const changing = {
    drag,
    pan: () => edit(({ view }) => ({ view: view.map((edge) => edge + 0.5) }), "view"),
    slide: () => edit((scene) => changes.withParams(scene, id, { lr: value }), "slider"),
    hide: () => edit((scene) => changes.withRun(scene, id, ({ hidden }) => ({ hidden: !hidden }))),
    add: () => propose((version) => changes.withRunsAdded(version, [run])),
    copy: () => propose((version) => changes.withRunCopied(version, id, newId)),
    remove: () => propose((version) => changes.withoutRun(version, id)),
    resetView: () => propose(() => ({ view: null })),
    surface: () => choose(pick([{ f: "booth" }, { f: "two_weights" }, { data: { set: "outliers" } }])),
    lesson: () =>
      openLesson(
        ...pick([
          ["descent", 3],
          ["batches", 2],
          ["averages", 2],
          ["hessian", 2],
        ]),
      ),
    nextPage: () => state.show.lesson && turnPage(1),
    undo,
    redo,
    back: () => history.go(-1),
    forward: () => history.go(1),
  };
  const looking = {
    seek: () => seek(pick([0, 3, 20, 1000])),
    toggle,
    reveal,
    leaveLesson,
    tab: () => show({ tab: pick(["points", "inspect", "step", state.scene.data ? "fit" : "maps"]) }),
    focus: () => show({ focus: index(), follow: random() < 0.5 }),
    select: () => show({ at: start, follow: false }),
    map: () =>
      show({ map: pick(["basins", null]), versus: state.scene.runs.length && random() < 0.5 ? index() : null }),
    layers: () => show({ layers: pick([[], ["arrows"], ["curvature", "undecided"]]) }),
  };
  const kind = random();
  if (kind < 0.1) return typeIn(boxes()[0]);
  if (kind < 0.4) return typeIn(pick(boxes()));
  const [name, action] = pick(Object.entries(kind < 0.78 ? changing : looking));
  const outcome = action();
  if (action === drag) await outcome;
  return name;
}
