// Keeping a result in step with the state. It may lag, but it keeps arriving and ends up current.

import { ask, keyOf, problemOf } from "./server.js";
import { effect, set, setEntry, state } from "./store.js";

/** @typedef {{body: object, key: string, subject: unknown}} Wish */
/** @typedef {{wish: Wish, controller: AbortController, landed: boolean}} Flight */
/**
 * @typedef {object} Options
 * @property {() => unknown} [subject] what the result is about. When that changes, the result is dropped at once.
 * @property {boolean} [lingers] the result stays through a change of subject or a pause, until the next one arrives. Its `asked.$subject` tells
 * @property {object[]} [stages] options to add to the body, coarse to fine, until a reply is `final`
 * @property {number} [delay] milliseconds in which further changes are gathered before asking
 * @property {number} [patience] milliseconds without a change after which a slow request is overtaken
 */

/**
 * Keep `state[name]` as the reply to the body that `describe` gives, or null while it gives none.
 *
 * The oldest request is left to land however often the body changes, or a slow server would never be heard. Once the
 * body holds still, a second request may overtake it, or a long computation would hold up a short one.
 * @template {keyof Routes} N
 * @param {N} name @param {Routes[N]} route @param {() => object | null | false | undefined} describe @param {Options} [options]
 */
export function query(name, route, describe, options = {}) {
  const { subject = () => state.era, lingers = false, stages = [{}], delay = 0, patience = 150 } = options;
  /** @type {Wish | null} */
  let wanted = null;
  /** At most two, the older first. @type {Flight[]} */
  let flights = [];
  let [gathering, overtaking] = [0, 0];

  /** @param {(flight: Flight, index: number) => boolean} unwanted */
  function abort(unwanted) {
    for (const { controller } of flights.filter(unwanted)) controller.abort();
    flights = flights.filter(({ controller }) => !controller.signal.aborted);
  }

  /** @param {Flight} flight @param {object | null} result @param {Problem | null} problem */
  function land(flight, result, problem) {
    flight.landed = true;
    abort((_, index) => index < flights.indexOf(flight));
    if (problem && flight.wish !== wanted) return;
    set({ [name]: result });
    setEntry("failures", name, problem);
  }

  /** @param {Flight} flight */
  async function fly(flight) {
    const { wish, controller } = flight;
    try {
      for (const [i, stage] of stages.entries()) {
        setEntry("progress", name, (i + 0.5) / stages.length);
        const asked = { ...wish.body, ...stage };
        const reply = await ask(route, asked, controller.signal);
        controller.signal.throwIfAborted();
        land(flight, { ...reply, asked: lingers ? { ...asked, $subject: wish.subject } : asked }, null);
        if (wish !== wanted || ("final" in reply && reply.final)) break;
      }
    } catch (error) {
      if (controller.signal.aborted) return;
      land(flight, null, problemOf(error));
    }
    flights = flights.filter((other) => other !== flight);
    if (wish === wanted) setEntry("progress", name, null);
    else if (!flights.length) pursue();
  }

  function launch() {
    gathering = 0;
    if (!wanted) return;
    abort((_, index) => index > 0);
    const flight = { wish: wanted, controller: new AbortController(), landed: false };
    flights.push(flight);
    fly(flight);
  }

  function pursue() {
    clearTimeout(overtaking);
    if (flights.length) overtaking = setTimeout(launch, Math.max(patience, delay));
    else if (!delay) launch();
    else if (!gathering) gathering = setTimeout(launch, delay);
  }

  effect(() => {
    const body = !state.awaitsRoom && describe();
    const wish = body ? { body, subject: subject(), key: `${state.lang} ${keyOf(body)}` } : null;
    const sameSubject = wish !== null && wanted !== null && wish.subject === wanted.subject;
    if (wish?.key === wanted?.key && (sameSubject || !wish)) return;
    wanted = wish;
    abort(({ landed }) => landed || !sameSubject); // one that has landed is only refining what is no longer wanted
    if (!(sameSubject || lingers)) {
      set({ [name]: null });
      setEntry("failures", name, null);
    }
    setEntry("progress", name, wish && 0.5 / stages.length);
    if (wish) pursue();
    else clearTimeout(overtaking);
  });
}
