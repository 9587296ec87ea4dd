// What the page's state needs of a browser, on a clock of its own. Requests go to a real server, and their replies
// are held back in that clock's time, so a slow minute takes a moment and goes the same way each time.

import { request } from "node:http";
import { configure, startState } from "../../static/js/core/start.js";
import { set, state } from "../../static/js/core/store.js";

/** Numbers from 0 to 1, by the Park-Miller generator. */
export function seeded(seed) {
  let value = (seed * 7919 + 12345) % 2147483647;
  const next = () => {
    value = (value * 48271) % 2147483647;
    return value / 2147483647;
  };
  for (let i = 0; i < 5; i++) next();
  return next;
}

function send(address, { method = "GET", body, headers } = {}) {
  return new Promise((resolve, reject) => {
    const asking = request(address, { method, headers }, async (response) => {
      resolve(new Response(Buffer.concat(await response.toArray()), { status: response.statusCode }));
    });
    asking.on("error", reject).end(body);
  });
}

/** Sets the globals. `delay` gives each reply's milliseconds. */
function enterWorld(address, link, delay) {
  const timers = new Map();
  const underWay = new Set();
  const listeners = [];
  const entries = [{ url: new URL(link, address), state: null }];
  let [now, lastTimer, place] = [0, 0, 0];

  function later(callback, milliseconds = 0) {
    timers.set(++lastTimer, { callback, time: now + milliseconds });
    return lastTimer;
  }

  function fetch(route, options) {
    const reply = send(new URL(route, address), options).finally(() => underWay.delete(reply));
    underWay.add(reply);
    return new Promise((resolve, reject) => {
      options.signal?.addEventListener("abort", () => reject(options.signal.reason));
      later(() => resolve(reply), delay());
    });
  }

  const history = {
    get state() {
      return entries[place].state;
    },
    replaceState(state, _, url = entries[place].url) {
      entries[place] = { state, url: new URL(url, address) };
    },
    pushState(state) {
      entries.splice(++place, Infinity, { state, url: entries[place - 1].url });
    },
    go(way) {
      if (!entries[place + way]) return;
      place += way;
      for (const listener of listeners) listener();
    },
  };

  Object.defineProperty(globalThis, "location", { get: () => entries[place].url });
  performance.now = () => now;
  Object.assign(globalThis, {
    fetch,
    history,
    setTimeout: later,
    clearTimeout: (timer) => timers.delete(timer),
    requestAnimationFrame: (callback) => later(() => callback(now), 100),
    cancelAnimationFrame: (timer) => timers.delete(timer),
    matchMedia: () => ({ matches: false }),
    addEventListener: (type, listener) => type === "popstate" && listeners.push(listener),
    reportError(error) {
      throw error;
    },
  });

  /** Let time pass: some milliseconds, or until nothing is left to happen. */
  return async function wait(milliseconds = Infinity) {
    const end = now + milliseconds;
    for (let turns = 0; turns < 20_000; turns++) {
      do {
        await Promise.all(underWay);
        await new Promise(setImmediate);
      } while (underWay.size);
      const [first] = [...timers].sort((a, b) => a[1].time - b[1].time);
      if (!first || first[1].time > end) {
        if (end < Infinity) now = end;
        return;
      }
      timers.delete(first[0]);
      now = first[1].time;
      first[1].callback();
    }
    throw new Error("The page never became quiet.");
  };
}

/** Start the page's state from a link. Gives the function that lets time pass. */
export async function openPage(address, link, delay) {
  const html = await (await send(address)).text();
  configure(JSON.parse(html.match(/data-setup="(.*?)"/)[1].replaceAll("&#34;", '"')));
  set({ words: await (await send(`${address}${html.match(/static\/\w+/)[0]}/words.en.json`)).json() });
  const wait = enterWorld(address, link, delay);
  startState();
  while (!state.scene) await wait(50);
  return wait;
}
