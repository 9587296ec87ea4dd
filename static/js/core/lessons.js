// A lesson's pages, and whether its words are still about the scene.

import { attempt } from "./editing.js";
import { currentLesson } from "./picture.js";
import { currentStep, inExercise, reveal, seek } from "./playback.js";
import { keyOf } from "./server.js";
import { state } from "./store.js";
import { attemptVisit, enterLesson } from "./visits.js";

/** The page before or after this one, across lessons. @param {number} way */
export function neighbour(way) {
  const all = state.words.catalog.lessons.flatMap(({ name, pages }) =>
    Array.from({ length: pages }, (_, i) => ({ name, page: i + 1 })),
  );
  return all[all.findIndex(({ name, page }) => name === state.show.lesson && page === state.show.page) + way];
}

/** @param {number} way */
async function enterNeighbour(way) {
  const next = neighbour(way);
  if (next) await enterLesson(next.name, next.page);
}

/** @param {number} way */
export const turnPage = (way) => attemptVisit(() => enterNeighbour(way));

/** A clicker goes through a lesson, answer by answer; without one, through the steps. @param {number} way */
export const advance = (way) =>
  (state.show.lesson === null ? attempt : attemptVisit)(async () => {
    const { lesson, revealed } = state.show;
    if (way > 0 && (inExercise() || (lesson !== null && !revealed))) reveal();
    else if (lesson !== null) await enterNeighbour(way);
    else seek(currentStep() + way);
  });

/** All that a lesson's numbers can depend on. @param {Scene | Api.Scene} scene */
function numbersOf(scene) {
  const { f, axes, constants, train, view, start, steps, seed, data, model, network, loss, holdout, shuffle, runs } =
    scene;
  const rows = data && [
    data.x,
    data.y,
    data.set,
    data.rows,
    data.noise,
    data.seed,
    data.standardize,
    data.standardize_y,
  ];
  const settings = runs.map(({ optimizer, rule, params, start: own, schedule, clip, noise, batch }) => ({
    optimizer,
    rule,
    params,
    options: [own, schedule, clip, noise, batch],
  }));
  return keyOf([
    f,
    axes,
    constants,
    train,
    view,
    start,
    steps,
    seed,
    rows,
    model,
    network,
    loss,
    holdout,
    shuffle,
    settings,
  ]);
}

export function lessonChanged() {
  const lesson = currentLesson();
  return lesson !== null && numbersOf(lesson.scene) !== numbersOf(state.scene);
}
