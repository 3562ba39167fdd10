// Shows the first elements of a vector or a matrix.

import { extent } from "./axis.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { exactText, magnitudes, roundedText } from "./tensor.js";

/** @import { Tensor } from "./tensor.js" */

const MAX_VECTOR_ELEMENTS = 256;
const MAX_ROWS = 32;
const MAX_COLUMNS = 32;
/** Elements this far below the greatest are greyed, so that rounding errors do not draw the eye. */
const FAINT_SHARE = 1e-12;

/** @type {(length: number, limit: number) => number[]} */
const indices = (length, limit) => Array.from({ length: Math.min(length, limit) }, (_, index) => index);

/** @param {Tensor} tensor */
function elementWriter(tensor) {
  const sizes = magnitudes(tensor);
  const faint = extent(sizes)[1] * FAINT_SHARE;
  /** @param {number} at */
  return (at) => {
    const finiteTone = sizes[at] <= faint ? "quiet" : "";
    const tone = Number.isFinite(sizes[at]) ? finiteTone : "not-finite";
    return html("span", { class: `element ${tone}`, title: exactText(tensor, at) }, roundedText(tensor, at));
  };
}

/** @param {Tensor} tensor */
function vector(tensor) {
  const element = elementWriter(tensor);
  const items = indices(tensor.real.length, MAX_VECTOR_ELEMENTS).map((at) =>
    html("li", {}, html("small", {}, `[${at}]`), element(at)),
  );
  return html("ol", { class: tensor.imaginary || tensor.dtype.endsWith("int64") ? "wide" : "" }, ...items);
}

/** @param {Tensor} tensor */
function matrix(tensor) {
  const element = elementWriter(tensor);
  const [height, width] = tensor.shape;
  const columns = indices(width, MAX_COLUMNS);
  const head = html("tr", {}, html("td"), ...columns.map((column) => html("th", { scope: "col" }, `${column}`)));
  const rows = indices(height, MAX_ROWS).map((row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, `${row}`),
      ...columns.map((column) => html("td", {}, element(row * width + column))),
    ),
  );
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows));
}

/** @param {Tensor} tensor of rank 1 or 2 */
export function numbers(tensor) {
  const limits = tensor.shape.length === 1 ? [MAX_VECTOR_ELEMENTS] : [MAX_ROWS, MAX_COLUMNS];
  const shown = tensor.shape.map((length, axis) => Math.min(length, limits[axis]));
  const cut = shown.some((length, axis) => length < tensor.shape[axis]);
  return html(
    "div",
    { class: "numbers" },
    html("div", { class: "scroller" }, tensor.shape.length === 1 ? vector(tensor) : matrix(tensor)),
    cut &&
      html(
        "p",
        { class: "quiet small" },
        `The first ${format.shape(shown)} of ${format.shape(tensor.shape)} elements.`,
      ),
  );
}
