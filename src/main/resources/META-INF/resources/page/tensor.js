// An output as flat elements, and each element as text.

import * as format from "./format.js";

/**
 * @import { JsonTensor } from "./api.js"
 * @typedef {number | boolean | string} Part a string is not finite, or has more digits than a double
 * @typedef {{dtype: string, shape: number[], real: Part[], imaginary?: Part[]}} Tensor
 */

const SHOWN_DIGITS = 5;

/**
 * @param {JsonTensor} json
 * @returns {Tensor}
 */
export function tensorOf({ dtype, shape, data }) {
  const parts = /** @type {Part[]} */ ([data].flat(shape.length + 1));
  if (!dtype.startsWith("complex")) {
    return { dtype, shape, real: parts };
  }
  return {
    dtype,
    shape,
    real: parts.filter((_, at) => at % 2 === 0),
    imaginary: parts.filter((_, at) => at % 2 === 1),
  };
}

/**
 * One matrix of a batch. A vector or a matrix is its own only item.
 * @param {Tensor} tensor
 * @param {number} item
 * @returns {Tensor}
 */
export function itemOf({ dtype, shape, real, imaginary }, item) {
  const itemShape = shape.slice(-2);
  const size = itemShape.reduce((product, length) => product * length, 1);
  const [start, end] = [item * size, (item + 1) * size];
  return { dtype, shape: itemShape, real: real.slice(start, end), imaginary: imaginary?.slice(start, end) };
}

/**
 * @param {Tensor} tensor
 * @param {number} at
 * @param {(part: Part) => string} write
 */
export function exactText({ real, imaginary }, at, write = String) {
  if (!imaginary) {
    return write(real[at]);
  }
  const second = write(imaginary[at]);
  return `${write(real[at])} ${second.startsWith("-") ? `- ${second.slice(1)}` : `+ ${second}`}i`;
}

/**
 * @param {Tensor} tensor
 * @param {number} at
 */
export function roundedText(tensor, at) {
  const inexact = /^(float|complex)/.test(tensor.dtype);
  return exactText(tensor, at, inexact ? (part) => format.number(Number(part), SHOWN_DIGITS) : String);
}

/** @param {Tensor} tensor */
export function magnitudes({ real, imaginary }) {
  return real.map((part, at) => Math.hypot(Number(part), Number(imaginary?.[at] ?? 0)));
}

/** @param {Tensor} tensor */
export function phases({ real, imaginary }) {
  return real.map((part, at) => Math.atan2(Number(imaginary?.[at] ?? 0), Number(part)));
}
