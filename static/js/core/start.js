// Starts the page's state. Nothing in this folder touches the document, so it also runs without a browser.

import { startQueries } from "./results.js";
import { set, setup } from "./store.js";
import { dropOutdatedDrafts } from "./typing.js";
import { startVisits } from "./visits.js";

/** @param {Setup} given what the server wrote into the page */
export function configure(given) {
  Object.assign(setup, given);
  set({ show: setup.show, lang: setup.lang });
}

/** Resolves once there is a scene. The words must have been set. */
export async function startState() {
  await startVisits();
  startQueries();
  dropOutdatedDrafts();
}
