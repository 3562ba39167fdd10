// The ways in which a vector or a matrix can be plotted.

import { extent, indexAxis, linearAxis } from "./axis.js";
import { chart, legend } from "./chart.js";
import { html } from "./dom.js";
import { heatMap } from "./heatmap.js";
import { magnitudes, phases } from "./tensor.js";

/**
 * @import { Point, Series } from "./chart.js"
 * @import { Tensor } from "./tensor.js"
 * @typedef {"Values" | "Magnitude" | "Phase" | "Real part" | "Imaginary part" | "Real and imaginary" | "Complex plane"
 *   | "Heat map" | "Rows as lines"} View
 */

const MAX_STEMS = 24;
const MAX_LINE_SEGMENTS = 600;
const MAX_PLANE_POINTS = 2000;
/** One for each row that is drawn as a line. */
const LINE_COLOURS = ["blue", "orange", "teal", "red", "grey"];

/**
 * A long line keeps the least and the greatest point of each segment, so that no peak is lost.
 * @param {number[]} values
 * @returns {Point[]}
 */
function thinned(values) {
  const stride = Math.ceil(values.length / MAX_LINE_SEGMENTS);
  /** @type {Point[]} */
  const points = [];
  for (let start = 0; start < values.length; start += stride) {
    let [least, greatest] = [start, start];
    for (let at = start; at < Math.min(start + stride, values.length); at++) {
      if (Number.isFinite(values[at])) {
        least = Number.isFinite(values[least]) && values[least] <= values[at] ? least : at;
        greatest = Number.isFinite(values[greatest]) && values[greatest] >= values[at] ? greatest : at;
      }
    }
    for (const at of new Set([Math.min(least, greatest), Math.max(least, greatest)])) {
      points.push([at, values[at]]);
    }
  }
  return points;
}

/**
 * @param {string} description
 * @param {[name: string, values: number[]][]} rows
 */
function lines(description, rows) {
  const length = rows[0][1].length;
  const loneMark = length <= MAX_STEMS ? "stems" : "area";
  /** @type {Series[]} */
  const series = rows.map(([name, values], row) => ({
    name,
    colour: LINE_COLOURS[row],
    mark: rows.length === 1 ? loneMark : "line",
    points: thinned(values),
  }));
  const yAxis = linearAxis(series.flatMap(({ points }) => points.map(([, value]) => value)));
  return html(
    "div",
    { class: "lines" },
    chart(description, series, indexAxis(length), yAxis),
    rows.length > 1 && legend(series),
  );
}

/**
 * @param {string} description
 * @param {number[]} real
 * @param {number[]} imaginary
 */
function complexPlane(description, real, imaginary) {
  /** @type {Point[]} */
  const points = real.slice(0, MAX_PLANE_POINTS).map((x, at) => [x, imaginary[at]]);
  const [low, high] = extent(points.flat());
  const axis = linearAxis([low, high, -low, -high]);
  const name = points.length < real.length ? `The first ${MAX_PLANE_POINTS} elements` : "Real across, imaginary up";
  /** @type {Series[]} */
  const series = [{ name, colour: "blue", mark: "dots", points }];
  return html("div", { class: "plane" }, chart(description, series, axis, axis), legend(series));
}

/**
 * @param {Tensor} tensor
 * @returns {View[]} the usual one first
 */
export function viewsOf({ shape, imaginary }) {
  if (shape.length === 1) {
    return imaginary ? ["Real and imaginary", "Magnitude", "Phase", "Complex plane"] : ["Values"];
  }
  return imaginary
    ? ["Magnitude", "Real part", "Imaginary part", "Phase", "Complex plane"]
    : ["Heat map", "Rows as lines"];
}

/**
 * @param {string} name
 * @param {Tensor} tensor of rank 1 or 2
 * @param {View} view
 */
export function plot(name, tensor, view) {
  const description = `${name}: ${view.toLowerCase()}`;
  const real = tensor.real.map(Number);
  const imaginary = tensor.imaginary?.map(Number) ?? [];
  /** @param {number[]} values */
  const byRank = (values) =>
    tensor.shape.length === 1 ? lines(description, [[name, values]]) : heatMap(description, values, tensor.shape);
  switch (view) {
    case "Magnitude":
      return byRank(magnitudes(tensor));
    case "Phase":
      return byRank(phases(tensor));
    case "Imaginary part":
      return byRank(imaginary);
    case "Complex plane":
      return complexPlane(description, real, imaginary);
    case "Real and imaginary":
      return lines(description, Object.entries({ Real: real, Imaginary: imaginary }));
    case "Rows as lines": {
      const [height, width] = tensor.shape;
      const rows = LINE_COLOURS.slice(0, height).map((_, row) => real.slice(row * width, (row + 1) * width));
      return lines(
        description,
        rows.map((values, row) => [`Row ${row}`, values]),
      );
    }
    default:
      return byRank(real);
  }
}
