// Changes to the scene take turns, in the order in which the user made them, so each builds on the one before.

/**
 * @typedef {object} Turn
 * @property {() => unknown} take it is over when this returns, or when the promise that it returns settles
 * @property {(scene: Scene) => Scene} [preview] the change, if it may be shown before its turn has come
 */

/** @type {Turn[]} */
const waiting = [];
let busy = false;

async function takeTurns() {
  busy = true;
  for (let turn = waiting.shift(); turn; turn = waiting.shift()) {
    try {
      const outcome = turn.take();
      if (outcome instanceof Promise) await outcome;
    } catch (error) {
      reportError(error); // a bug in one change must not block all later ones
    }
  }
  busy = false;
}

/** With nothing before it, the turn begins at once. @param {Turn} turn @returns {boolean} whether it has to wait */
export function enqueue(turn) {
  const waits = busy;
  waiting.push(turn);
  if (!busy) takeTurns();
  return waits;
}

/** @template T @param {() => T | Promise<T>} take @returns {Promise<T>} what it gives, once it has had its turn */
export const inTurn = (take) =>
  new Promise((resolve, reject) => {
    enqueue({ take: async () => Promise.resolve().then(take).then(resolve, reject) });
  });

/** The scene with the changes that are shown ahead of their turn. @param {Scene} scene */
export const previewed = (scene) => waiting.reduce((shown, { preview }) => preview?.(shown) ?? shown, scene);

/** Whether every change has had its turn. */
export const isIdle = () => !busy;
