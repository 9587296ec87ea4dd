// In 3D a line ends where it leaves the relief: beyond it, perspective would show it anywhere.

/** @typedef {{shares: number[], entry: number}} Stop `entry` counts the line's own places, and is fractional between two */

const NOWHERE = [NaN, NaN, NaN];
const MIDDLE = [0.5, 0.5, 0];
/** A crossing stays this far from the entries beside it, so that it is never taken for one. */
const APART = 1e-3;

/** @param {number[]} shares */
export const isOverRelief = ([x, y]) => Math.max(Math.abs(x - 0.5), Math.abs(y - 0.5)) <= 0.5 + 1e-9;

/** @param {number[]} from @param {number[]} to @param {number} share */
const between = (from, to, share) => from.map((part, i) => part + share * (to[i] - part));

/** How far along a segment it comes over the relief and leaves it, if it does. @param {number[]} from @param {number[]} to */
function span(from, to) {
  const crossings = [0, 1].map((i) => [0, 1].map((edge) => (edge - from[i]) / (to[i] - from[i] || 1e-300)));
  const enters = Math.max(0, ...crossings.map((pair) => Math.min(...pair)));
  const leaves = Math.min(1, ...crossings.map((pair) => Math.max(...pair)));
  return enters <= leaves && !Number.isNaN(to[0] + to[1]) ? [enters, leaves] : null;
}

/**
 * A line with a gap for each place beyond the relief, and a stop on the rim wherever it crosses that.
 * @param {number[][]} places @param {(x: number, y: number) => number} heightAt @returns {Stop[]}
 */
export function clipped(places, heightAt) {
  /** @type {Stop[]} */
  const stops = [];
  /** @param {number[]} place @param {number} entry */
  function onRim([x, y, own], entry) {
    const [across, up] = [x, y].map((share) => Math.max(0, Math.min(share, 1)));
    const height = heightAt(across, up);
    stops.push({ shares: [across, up, Number.isNaN(height) ? own : height], entry });
  }

  for (const [i, to] of places.entries()) {
    const from = places[i - 1];
    const crossings = from && !(isOverRelief(from) && isOverRelief(to)) && span(from, to);
    for (const [end, share] of (crossings || []).entries())
      if (!isOverRelief(end ? to : from)) onRim(between(from, to, share), i - 1 + APART + share * (1 - 2 * APART));
    // One that begins beyond has two lone stops first, which draw nothing and give its pointer a place and a way.
    const towards = !from && !isOverRelief(to) && span(MIDDLE, to);
    for (const share of towards ? [0.99 * towards[1], towards[1]] : []) {
      onRim(between(MIDDLE, to, share), -APART);
      stops.push({ shares: NOWHERE, entry: -APART });
    }
    stops.push({ shares: isOverRelief(to) ? to : NOWHERE, entry: i });
  }
  return stops;
}
