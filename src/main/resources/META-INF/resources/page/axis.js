// Chooses the range and the round ticks of a plot's axis.

import * as format from "./format.js";

/**
 * @typedef {object} Axis
 * @property {(value: number) => number} share where a value lies, from 0 to 1
 * @property {number[]} ticks
 * @property {(tick: number) => string} label
 */

const MAX_INTERVALS = 4;
const SECONDS_PER_TICK = [10, 15, 30, 60, 120];

/**
 * The least and the greatest of 0 and the finite values.
 * @param {number[]} values
 */
export function extent(values) {
  const finite = values.filter(Number.isFinite);
  return [finite.reduce((a, b) => Math.min(a, b), 0), finite.reduce((a, b) => Math.max(a, b), 0)];
}

/** @param {number} least */
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 * @param {Axis["label"]} label
 * @returns {Axis}
 */
function stepped(low, high, step, label) {
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return {
    // In halves, since the span of two doubles can overflow.
    share: (value) => (value / 2 - low / 2) / (high / 2 - low / 2) || 0,
    ticks: Number.isFinite(length) ? Array.from({ length }, (_, index) => (first + index) * step) : [low, high],
    label,
  };
}

/**
 * @param {number[]} values
 * @param {Axis["label"]} label
 */
export function linearAxis(values, label = format.number) {
  const [low, greatest] = extent(values);
  const high = low === greatest ? 1 : greatest;
  const step = roundStep(high / MAX_INTERVALS - low / MAX_INTERVALS);
  /** @param {number} size */
  const roundUp = (size) => {
    // Rounding errors around 0 should not earn an interval of their own.
    const rounded = Math.ceil(size / step - 1e-6) * step;
    return Number.isFinite(rounded) ? rounded : size;
  };
  return stepped(-roundUp(-low), roundUp(high), step, label);
}

/** @param {number[]} values */
export function byteAxis(values) {
  const high = Math.max(extent(values)[1], 1024);
  const step = 2 ** Math.ceil(Math.log2(high / MAX_INTERVALS));
  return stepped(0, Math.ceil(high / step) * step, step, format.bytes);
}

/**
 * A logarithmic axis of whole decades.
 * @param {number[]} seconds
 * @returns {Axis}
 */
export function durationAxis(seconds) {
  const known = seconds.filter((value) => value > 0).map(Math.log10);
  const powers = known.length > 0 ? known : [-4, -1];
  const low = Math.floor(Math.min(...powers));
  const high = Math.max(Math.ceil(Math.max(...powers)), low + 1);
  const decades = stepped(low, high, Math.ceil((high - low) / MAX_INTERVALS), String);
  return {
    share: (value) => decades.share(Math.log10(value)),
    ticks: decades.ticks.map((power) => Number(`1e${power}`)),
    label: format.duration,
  };
}

/** @param {number} length */
export function indexAxis(length) {
  return stepped(-0.5, length - 0.5, Math.max(1, roundStep(length / (2 * MAX_INTERVALS))), format.compact);
}

/**
 * From so many seconds ago until now, which is 0.
 * @param {number} seconds
 */
export function pastAxis(seconds) {
  const step = SECONDS_PER_TICK.find((candidate) => candidate * MAX_INTERVALS > seconds) ?? seconds;
  return stepped(-seconds, 0, step, (tick) => {
    if (tick === 0) {
      return "now";
    }
    return step < 60 ? `−${-tick} s` : `−${-tick / 60} min`;
  });
}
