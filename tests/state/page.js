// One page's life: node page.js ADDRESS LINK [SEED]. With a seed, a user is at it. It prints what it ends up showing.

import { createHash } from "node:crypto";
import { lessonChanged } from "../../static/js/core/lessons.js";
import { currentLesson, paneLayers } from "../../static/js/core/picture.js";
import { playhead } from "../../static/js/core/playback.js";
import { state } from "../../static/js/core/store.js";
import { finishTyping, textOf } from "../../static/js/core/typing.js";
import { linkOf } from "../../static/js/core/visits.js";
import { act, boxes } from "./user.js";
import { openPage, seeded } from "./world.js";

const ACTIONS = 14;
const [address, link, seed] = process.argv.slice(2);
const [random, lag] = [1, 2].map((stream) => seeded(2 * Number(seed ?? 0) + stream));
const slowest = seed ? [30, 400, 2500][seed % 3] : 0;

const wait = await openPage(address, link, () => slowest * lag() ** 2);
const actions = [];
for (let i = 0; seed && i < ACTIONS; i++) {
  actions.push(await act(random, wait));
  await wait([0, 20, 250, 4000][Math.floor(4 * random())]);
}
await wait();

const digest = (value) =>
  createHash("sha256")
    .update(JSON.stringify(value ?? null))
    .digest("hex")
    .slice(0, 12);
const reply = (name) => digest(state[name] && { ...state[name], asked: null });
const shown = {
  link: location.search + location.hash,
  playhead: playhead(),
  layers: [0, 1].map((pane) => Object.fromEntries(paneLayers(pane).map((layer) => [layer.name, digest(layer)]))),
  results: Object.fromEntries(
    ["ground", "points", "probe", "step", "batch", "series", "fit"].map((name) => [name, reply(name)]),
  ),
  description: digest({ ...state.info, scene: null }),
  lesson: [currentLesson()?.answer, state.show.revealed, lessonChanged()],
  failures: Object.keys(state.failures).sort(),
};

// A box that still has the focus may spell its number in its own way.
finishTyping();
const copying = linkOf();
await wait();
const texts = boxes().map(({ field }) => ({ text: textOf(field), refused: Boolean(state.drafts[field.key]?.problem) }));
console.log(JSON.stringify({ actions, shown, boxes: texts, copied: await copying, busy: Object.keys(state.progress) }));
