// Guesses inputs for a saved pipeline, from what it declares and from the steps that read them.

import { exampleOf } from "./examples.js";

/**
 * @import { DeclaredInput, Operation, Pipeline } from "./api.js"
 * @import { Example } from "./examples.js"
 */

const MAX_TEMPLATE_ELEMENTS = 4096;
const VECTOR_LENGTH = 32;
const BATCH_LENGTH = 2;

/**
 * The example of the first built-in that reads an input.
 * @param {string} name
 * @param {Pipeline["steps"]} steps
 * @param {(name: string) => Operation | undefined} named
 */
function borrowedExample(name, steps, named) {
  return steps
    .flatMap((step) => ("op" in step ? [step] : []))
    .flatMap(({ op, inputs }) =>
      Object.entries(inputs ?? {})
        .filter(([, source]) => source === name)
        .map(([role]) => (Array.isArray(inputs) ? named(op)?.inputs[Number(role)] : role.toLowerCase()))
        .map((role) => role && exampleOf(named(op))?.inputs[role]),
    )
    .find((example) => example !== undefined);
}

/**
 * @param {unknown} nested
 * @returns {number[]}
 */
function shapeOf(nested) {
  return Array.isArray(nested) ? [nested.length, ...shapeOf(nested[0])] : [];
}

/**
 * Small whole numbers, which every dtype holds. Square matrices are positive definite, so that they factorise.
 * @param {number[]} shape
 * @param {string} dtype
 * @param {number[]} position
 * @returns {unknown}
 */
function madeUp(shape, dtype, position = []) {
  if (position.length < shape.length) {
    return Array.from({ length: shape[position.length] }, (_, index) => madeUp(shape, dtype, [...position, index]));
  }
  const [column = 0, row = 0] = position.toReversed();
  const square = shape.length > 1 && shape.at(-1) === shape.at(-2);
  const value = square ? ([4, 1][Math.abs(row - column)] ?? 0) : Math.round(4 + 3 * Math.sin(0.8 * column + row));
  if (dtype.startsWith("complex")) {
    return [value, 0];
  }
  return dtype === "bool" ? value > 3 : value;
}

/**
 * @param {DeclaredInput} declared
 * @param {unknown} borrowed
 */
function guess({ dtype, shape }, borrowed) {
  if (!dtype && !shape && borrowed !== undefined) {
    return borrowed;
  }
  const usual = Array.isArray(borrowed) ? shapeOf(borrowed) : [VECTOR_LENGTH];
  const lengths =
    shape?.map((length, axis) => (length >= 0 ? length : (usual.at(axis - shape.length) ?? BATCH_LENGTH))) ?? usual;
  if (lengths.reduce((size, length) => size * Math.max(length, 1), 1) > MAX_TEMPLATE_ELEMENTS) {
    return { tensor: "name-of-a-stored-tensor" };
  }
  const data = madeUp(lengths, dtype?.toLowerCase() ?? "float64");
  return dtype ? { dtype, data } : data;
}

/**
 * @param {Operation} operation
 * @param {(name: string) => Operation | undefined} named finds the operation of a step
 * @param {Pipeline} [pipeline] without it, the inputs' names still make a form
 * @returns {Example}
 */
export function templateFor(operation, named, pipeline) {
  const declarations = pipeline?.inputs?.filter((input) => typeof input !== "string") ?? [];
  const inputs = operation.inputs.map((name) => {
    const declared = declarations.find((input) => input.name === name) ?? { name };
    return [name, guess(declared, borrowedExample(name, pipeline?.steps ?? [], named))];
  });
  return {
    note: "These inputs are a guess from the pipeline's definition. Edit them to fit.",
    inputs: Object.fromEntries(inputs),
  };
}
