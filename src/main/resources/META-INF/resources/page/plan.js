// Tables of a job's kernels and steps: as they are planned, and as a profile has timed them.

import { html } from "./dom.js";
import * as format from "./format.js";

/**
 * @import { Kernel, Plan, Profile } from "./api.js"
 * @import { Child } from "./dom.js"
 */

const MAX_ROWS = 100;
const MAX_STEPS_OF_KERNEL = 12;

/**
 * @param {string} title
 * @param {string[]} columns
 * @param {Child[][]} rows
 * @param {string | false} note
 */
function table(title, columns, rows, note) {
  const head = html("tr", {}, ...columns.map((column) => html("th", { scope: "col" }, column)));
  const body = rows.map((cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, cell))));
  return html(
    "article",
    { class: `plan ${title.toLowerCase()}` },
    html("h4", {}, title),
    html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)),
    note && html("p", { class: "quiet small" }, note),
  );
}

/** @param {string[]} steps */
function stepList(steps) {
  const more = steps.length - MAX_STEPS_OF_KERNEL;
  return steps.slice(0, MAX_STEPS_OF_KERNEL).join(", ") + (more > 0 ? ` and ${format.count(more)} more` : "");
}

/**
 * The slowest kernels, in the order in which they run, each with its share of the time.
 * @param {(Kernel & {seconds: number})[]} kernels
 * @param {string} timeColumn
 */
function kernelTable(kernels, timeColumn) {
  const total = kernels.reduce((sum, { seconds }) => sum + seconds, 0);
  const rows = [...kernels.entries()]
    .sort(([, first], [, second]) => second.seconds - first.seconds)
    .slice(0, MAX_ROWS)
    .sort(([first], [second]) => first - second)
    .map(([index, { kind, steps, seconds }]) => [
      format.count(index + 1),
      kind,
      stepList(steps),
      format.duration(seconds),
      html("meter", { value: total > 0 ? seconds / total : 0, "aria-label": "Share of the time" }),
    ]);
  const note = kernels.length > MAX_ROWS && `The slowest ${MAX_ROWS} of ${format.count(kernels.length)} kernels.`;
  return table("Kernels", ["#", "Kind", "Steps", timeColumn, "Share"], rows, note);
}

/** @param {Plan} plan */
export function planTables({ kernels, steps }) {
  const outputs = steps.flatMap(({ id, outputs }) =>
    Object.entries(outputs).map(([name, { dtype, shape }]) => [id, name, dtype, format.shape(shape)]),
  );
  const note = outputs.length > MAX_ROWS && `The first ${MAX_ROWS} of ${format.count(outputs.length)} outputs.`;
  const estimated = kernels.map((kernel) => ({ ...kernel, seconds: kernel.estimated_seconds }));
  return [
    kernelTable(estimated, "Estimate"),
    table("Shapes", ["Step", "Output", "Dtype", "Shape"], outputs.slice(0, MAX_ROWS), note),
  ];
}

/** @param {Profile} profile */
export function profileTable({ kernels, parts }) {
  return kernelTable(kernels, parts > 1 ? `Time in ${format.count(parts)} parts` : "Time");
}
