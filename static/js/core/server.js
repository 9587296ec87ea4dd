// Talking to the server, and waiting out its absence.

import { set, state } from "./store.js";

const SENT_WHOLE = 400;
/** The digests of tables and recorded runs that the server has seen, by their x. @type {WeakMap<object, string>} */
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

/** Long columns give way to their digest, so that a drag doesn't send them again. @param {string} key @param {any} value */
function briefly(key, value) {
  const sha256 = value?.x?.length * (value?.x?.[0]?.length ?? 1) > SENT_WHOLE && digests.get(value.x);
  if (!sha256) return value;
  return key === "recorded" ? { sha256 } : { ...value, x: null, y: null, sha256 };
}

/** Equal for equal values, and short. @param {unknown} value */
export const keyOf = (value) => JSON.stringify(value, briefly);

/** @param {unknown} body */
export const toJson = (body, brief = false) =>
  JSON.stringify(body, (key, value) => {
    if (key.startsWith("$")) return undefined;
    return brief ? briefly(key, value) : value;
  });

/**
 * Tries until there is an answer. Bad input throws a Refusal.
 * @param {string} route @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<string>} the reply's text
 */
export async function request(route, body, signal) {
  let payload = body instanceof Blob ? body : toJson(body, true);
  for (let attempt = 0; ; attempt++) {
    const headers = { "Accept-Language": state.lang, "Content-Type": "application/json" };
    const reply = await fetch(`api/${route}`, { method: body ? "POST" : "GET", body: payload, headers, signal })
      .then(async (response) => ({ status: response.status, bytes: await response.arrayBuffer() }))
      .catch(() => null);
    signal?.throwIfAborted();
    set({ offline: !reply || reply.status === 502 || reply.status === 504 });
    const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(reply?.bytes); // a CSV keeps its mark
    if (reply?.status === 200) return text;
    if (reply?.status === 409 && attempt < 3) payload = toJson(body);
    else if (reply && reply.status <= 500) {
      const ours = text.startsWith('{"error"');
      throw new Refusal(ours ? JSON.parse(text).error : { code: "http", message: `HTTP ${reply.status}` });
    } else await pause(Math.min(2000, 300 * 2 ** attempt) * (1 + Math.random() / 2));
  }
}

/**
 * @template {keyof Api.Replies} R
 * @param {R} route @param {object} [body] @param {AbortSignal} [signal] @returns {Promise<Api.Replies[R]>}
 */
export const ask = async (route, body, signal) => JSON.parse(await request(route, body, signal));

/**
 * For a route whose body is a file. Options that are undefined are left out.
 * @template {"table" | "recorded"} R
 * @param {R} route @param {Blob} file @param {Record<string, unknown>} options @returns {Promise<Api.Replies[R]>}
 */
export async function upload(route, file, options) {
  const given = Object.entries(options).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return JSON.parse(await request(`${route}?${new URLSearchParams(given)}`, file));
}

/** Anything but a refusal is a bug. @param {unknown} error */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  throw error;
}
