// One store holds the page's state. An effect reruns when a key that it read changes.

/** What the server wrote into the page. `configure` fills it. */
export const setup = /** @type {Setup} */ ({});

/** @typedef {{run: () => void, keys: Set<string | symbol>}} Effect */
/** @type {Effect[]} */
const effects = [];
/** @type {Set<string>} */
const changed = new Set();
/** @type {Effect | null} */
let running = null;

/** @type {Record<string | symbol, unknown>} */
const values = {
  theme: "light",
  era: 0,
  answers: 0,
  playing: false,
  speed: 1,
  viewport: 0,
  dragging: false,
  expanded: null,
  axis: 0,
  plotted: [],
  firstRow: 1,
  notices: [],
  drafts: {},
  failures: {},
  progress: {},
};

export const state = /** @type {Readonly<State>} */ (
  /** @type {unknown} */ (
    new Proxy(values, {
      get(target, key) {
        running?.keys.add(key);
        return target[key] ?? null;
      },
    })
  )
);

/** @param {Effect} effect */
function rerun(effect) {
  effect.keys.clear();
  running = effect;
  try {
    effect.run();
  } catch (error) {
    reportError(error); // one broken view must not freeze the others
  }
  running = null;
}

function flush() {
  const keys = [...changed];
  changed.clear();
  effects.filter((effect) => keys.some((key) => effect.keys.has(key))).forEach(rerun);
}

/** @param {Partial<State>} change */
export function set(change) {
  for (const [key, value] of Object.entries(change)) {
    if ((values[key] ?? null) === value) continue;
    values[key] = value;
    if (!changed.size) queueMicrotask(flush);
    changed.add(key);
  }
}

/** @param {() => void} run */
export function effect(run) {
  const made = { run, keys: new Set() };
  effects.push(made);
  rerun(made);
}

/**
 * Change one entry of a table in the state, without subscribing to the table.
 * @template {"drafts" | "failures" | "progress"} K
 * @param {K} table @param {string} name @param {State[K][string] | null} value
 */
export function setEntry(table, name, value) {
  const { [name]: old = null, ...others } = /** @type {Record<string, unknown>} */ (values[table]);
  if (old !== value) set({ [table]: value === null ? others : { ...others, [name]: value } });
}

/** @param {Partial<Show>} change */
export const show = (change) => set({ show: { ...state.show, ...change } });

export const theme = () => setup.themes[state.theme];

/** A colour by its name, as layers give it. @param {string} name */
export const ink = (name) => theme().colors[name];
