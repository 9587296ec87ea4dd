// Talking to the server: waiting out its absence, and keeping each result in step with the state.

import { effect, set, setEntry, state } from "./store.js";

const SENT_WHOLE = 400;
/** Digests of columns that the server has seen, so that a drag doesn't send the rows again. @type {WeakMap<number[], string>} */
export const digests = new WeakMap();

export class Refusal extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {any} body */
function brief(body) {
  const sha256 = body?.data?.x?.length > SENT_WHOLE && digests.get(body.data.x);
  return JSON.stringify(sha256 ? { ...body, data: { ...body.data, x: null, y: null, sha256 } } : body);
}

/**
 * Tries until there is an answer. Bad input throws a Refusal.
 * @param {string} route @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<Response>}
 */
export async function request(route, body, signal) {
  let payload = body instanceof Blob ? body : brief(body);
  for (let attempt = 0; ; attempt++) {
    const headers = { "Accept-Language": state.lang, "Content-Type": "application/json" };
    const response = await fetch(`api/${route}`, {
      method: body ? "POST" : "GET",
      body: payload,
      headers,
      signal,
    }).catch(() => null);
    signal?.throwIfAborted();
    set({ offline: !response || response.status === 502 || response.status === 504 });
    if (response?.ok) return response;
    if (response?.status === 409 && attempt < 3) payload = JSON.stringify(body);
    else if (response && response.status <= 500) {
      const fallback = { error: { code: "http", message: `${response.status} ${response.statusText}` } };
      throw new Refusal((await response.json().catch(() => fallback)).error);
    } else await pause(Math.min(2000, 300 * 2 ** attempt) * (1 + Math.random() / 2));
  }
}

/** @param {string} route @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<any>} */
export const ask = async (route, body, signal) => (await request(route, body, signal)).json();

/** Anything but a refusal or a cancelled request is a bug. @param {unknown} error */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  if (error instanceof DOMException && error.name === "AbortError") return null;
  throw error;
}

/**
 * Keep `state[name]` as the reply to the body that `describe` gives, or null while it gives none.
 *
 * During a drag, a request that is under way may finish, for up to `patience` ms, before the newest one is
 * sent. `stages` are options to add, coarse to fine, for as long as `unfinished` holds.
 * @param {keyof Results} name @param {string} route @param {() => object | null | false | undefined} describe
 * @param {{patience?: number, delay?: number, stages?: object[], unfinished?: (reply: any) => boolean}} [options]
 */
export function query(
  name,
  route,
  describe,
  { patience = 150, delay = 0, stages = [{}], unfinished = () => true } = {},
) {
  /** @type {{body: object | null | false | undefined, era: number, key: string} | null} */
  let wanted = null;
  /** @type {AbortController | null} */
  let underWay = null;

  async function work() {
    for (let asked = null; asked !== wanted && wanted?.body; ) {
      underWay = new AbortController();
      const { signal } = underWay;
      await (delay && pause(delay));
      asked = wanted;
      const { body, era } = asked;
      try {
        for (const [i, stage] of body ? stages.entries() : []) {
          setEntry("progress", name, (i + 0.5) / stages.length);
          const reply = await ask(route, { ...body, ...stage }, signal);
          if (era !== state.era || !wanted.body) break;
          set({ [name]: { ...reply, asked: body } });
          setEntry("failures", name, null);
          if (asked !== wanted || !unfinished(reply)) break;
        }
      } catch (error) {
        const problem = error instanceof TypeError ? null : problemOf(error);
        if (error instanceof TypeError) asked = null; // the connection broke in the middle of the reply
        if (problem && asked === wanted) {
          set({ [name]: null });
          setEntry("failures", name, problem);
        }
      }
    }
    underWay = null;
    setEntry("progress", name, null);
  }

  effect(() => {
    const body = describe();
    const key = `${state.era} ${state.lang} ${body && brief(body)}`;
    if (key === wanted?.key) return;
    wanted = { body, era: state.era, key };
    const older = underWay;
    if (!body) {
      set({ [name]: null });
      setEntry("failures", name, null);
    }
    if (older) setTimeout(() => older.abort(), body ? patience : 0);
    else if (body) work();
  });
}
