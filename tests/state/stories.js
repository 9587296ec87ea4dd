// What one user does against a server that takes a second to reply: node stories.js ADDRESS NAME.
// A page that equals its own link may still have lost an edit, so each story checks where it should end.

import assert from "node:assert/strict";
import { withRunsAdded } from "../../static/js/core/changes.js";
import { edit, propose, undo } from "../../static/js/core/editing.js";
import { formulaField, sceneField } from "../../static/js/core/fields.js";
import { turnPage } from "../../static/js/core/lessons.js";
import { playhead } from "../../static/js/core/playback.js";
import { state } from "../../static/js/core/store.js";
import { finishTyping, textOf, type } from "../../static/js/core/typing.js";
import { choose } from "../../static/js/core/visits.js";
import { openPage } from "./world.js";

/** Each key adds to what the box shows. */
async function press(field, keys, gap, wait) {
  for (const [i, key] of [...keys].entries()) {
    type(field, i ? textOf(field) + key : key);
    await wait(typeof gap === "number" ? gap : gap(i));
  }
}

const steps = sceneField("steps");
const STORIES = {
  async "typing during an undo"(wait) {
    propose((version) => withRunsAdded(version, [{ optimizer: "lion" }]));
    undo();
    await press(steps, "125", 550, wait);
    finishTyping();
    await wait();
    assert.deepEqual([state.scene.steps, state.scene.runs.length], [125, 1]);
  },
  async "a half-typed number"(wait) {
    await press(steps, "300", 2000, wait);
    await wait();
    assert.deepEqual([state.scene.steps, playhead()], [300, 50]);
  },
  async "a slow typo"(wait) {
    const before = state.scene;
    await press(formulaField, "x^2+3y^2+sni(x)", (i) => (i === 2 ? 5000 : 200), wait);
    await wait();
    assert.deepEqual([state.scene, state.show.at], [before, [1, 1]]);
  },
  async "a pan of the old surface"(wait) {
    choose({ f: "booth" });
    edit(() => ({ view: [0, 1, 0, 1] }), "view");
    await wait();
    assert.deepEqual(state.scene.view, [-10, 10, -10, 10]);
  },
  async "back before a surface has come"(wait) {
    choose({ f: "booth" });
    await wait();
    choose({ f: "beale" });
    history.go(-1);
    await wait();
    assert.equal(state.scene.f, "booth");
    choose({ f: "booth" });
    choose({ f: "x^2+" });
    await wait();
    history.go(-1);
    await wait();
    assert.equal(state.scene.f, "x^2+3y^2+sin(x)");
  },
  async "two quick pages"(wait) {
    history.replaceState(null, "", "?lesson=data");
    history.go(0);
    await wait();
    turnPage(1);
    turnPage(1);
    await wait();
    assert.equal(state.show.page, 3);
  },
};

const [address, name] = process.argv.slice(2);
const wait = await openPage(address, "?f=x^2%2B3y^2%2Bsin(x)&view=-6,6,-2,2&run=gd&step=50&at=1,1", () => 1000);
await wait();
await STORIES[name](wait);
