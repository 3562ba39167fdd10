// Draws a matrix as colours. A value sets its cell's opacity, so that one picture suits light and dark pages.

import { extent } from "./axis.js";
import { html } from "./dom.js";
import * as format from "./format.js";

const MAX_CELLS_PER_SIDE = 192;
const MAX_ASPECT = 3;
// The legend in the style sheet has the same colours.
const POSITIVE = [47, 123, 232];
const NEGATIVE = [232, 125, 36];
const NOT_FINITE = [214, 60, 130];

/**
 * Each cell keeps the value furthest from 0 among those that it covers, so that peaks and NaN survive.
 * @param {number[]} values
 * @param {number[]} shape
 * @param {number[]} pooledShape
 */
function pool(values, [height, width], [rows, columns]) {
  const cells = new Float64Array(rows * columns);
  values.forEach((value, at) => {
    const row = Math.floor((Math.floor(at / width) * rows) / height);
    const cell = row * columns + Math.floor(((at % width) * columns) / width);
    if (Number.isNaN(value) || Math.abs(value) > Math.abs(cells[cell])) {
      cells[cell] = value;
    }
  });
  return cells;
}

/**
 * @param {number} value
 * @param {number} greatest
 */
function colourOf(value, greatest) {
  if (!Number.isFinite(value)) {
    return [...NOT_FINITE, 255];
  }
  return [...(value < 0 ? NEGATIVE : POSITIVE), 255 * (Math.abs(value) / greatest)];
}

/**
 * @param {string} description for those who cannot see it
 * @param {number[]} values
 * @param {number[]} shape
 */
export function heatMap(description, values, shape) {
  const [rows, columns] = shape.map((length) => Math.min(length, MAX_CELLS_PER_SIDE));
  const [low, high] = extent(values);
  const greatest = Math.max(-low, high) || 1;
  const image = new ImageData(columns, rows);
  pool(values, shape, [rows, columns]).forEach((value, cell) => {
    image.data.set(colourOf(value, greatest), 4 * cell);
  });
  const canvas = html("canvas", { width: columns, height: rows, role: "img", "aria-label": description });
  canvas.getContext("2d")?.putImageData(image, 0, 0);

  const signed = low < -greatest / 255;
  const scale = html(
    "p",
    { class: "scale" },
    format.number(signed ? -greatest : 0),
    html("span", { class: signed ? "ramp signed" : "ramp" }),
    format.number(greatest),
  );
  const map = html("div", { class: "heat-map" }, canvas, scale);
  map.style.setProperty("--aspect", String(Math.min(Math.max(shape[1] / shape[0], 1 / MAX_ASPECT), MAX_ASPECT)));
  return map;
}
