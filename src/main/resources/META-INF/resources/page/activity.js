// Shows the live plots and the totals.

import { byteAxis, durationAxis, linearAxis, pastAxis } from "./axis.js";
import { chart, legend } from "./chart.js";
import { find, html, update } from "./dom.js";
import * as format from "./format.js";

/**
 * @import { History, JobField, MemoryField, Status } from "./api.js"
 * @import { Axis } from "./axis.js"
 * @import { Series } from "./chart.js"
 * @typedef {object} Trend
 * @property {HTMLElement} box
 * @property {string} unit of the first series, whose latest value is the headline
 * @property {(value: number) => string} write
 * @property {(values: number[]) => Axis} axisFor
 * @property {(Omit<Series, "points"> & {field: JobField | MemoryField})[]} series
 */

/** The plots begin with this span, and widen with the history. */
const MIN_SPAN_SECONDS = 30;
/** A headline that is older than this says so. */
const FRESH_SECONDS = 10;

/** @type {Trend[]} */
const TRENDS = [
  {
    box: find("#throughput .trend", HTMLElement),
    unit: "jobs/s",
    write: (rate) => (rate < 100 ? format.number(rate, 2) : format.count(rate)),
    axisFor: (rates) => linearAxis([...rates, 1], format.compact),
    series: [
      { field: "succeeded_per_second", name: "Succeeded", colour: "blue", mark: "area" },
      { field: "failed_per_second", name: "Failed or rejected", colour: "red", mark: "stems" },
    ],
  },
  {
    box: find("#latency .trend", HTMLElement),
    unit: "median, estimated",
    write: format.duration,
    axisFor: durationAxis,
    series: [
      { field: "median_seconds", name: "Median", colour: "blue", mark: "line" },
      { field: "p99_seconds", name: "99th percentile", colour: "orange", mark: "line" },
    ],
  },
  {
    box: find("#memory .trend", HTMLElement),
    unit: "in use on devices",
    write: format.bytes,
    axisFor: byteAxis,
    series: [
      { field: "device_used_bytes", name: "In use", colour: "blue", mark: "area" },
      { field: "device_held_bytes", name: "Held", colour: "grey", mark: "line" },
      { field: "host_used_bytes", name: "Host", colour: "teal", mark: "line" },
    ],
  },
];

const totals = find("#totals", HTMLElement);

/**
 * @param {Trend} trend
 * @param {History} history
 */
function showTrend({ box, unit, write, axisFor, series }, history) {
  const ages = history.age_seconds;
  const newest = ages[ages.length - 1];
  const plotted = series.map((one) => {
    /** @type {Series["points"]} */
    const points = history[one.field].map((value, at) => [newest - ages[at], value ?? NaN]);
    const latest = points.findLast(([, value]) => Number.isFinite(value));
    // Stems mark events, and a row of them at 0 would look like trouble.
    const drawn = one.mark === "stems" ? points.filter(([, value]) => value > 0) : points;
    return { ...one, points: drawn, value: latest && write(latest[1]), age: latest ? -latest[0] : 0 };
  });
  const [{ value: headline, age }, ...others] = plotted;
  const remark = age > FRESH_SECONDS ? `${unit}, ${format.uptime(age)} ago` : unit;
  update(
    box,
    html("p", { class: "headline" }, html("b", {}, headline ?? "–"), " ", headline ? remark : "no recent jobs"),
    chart(
      `${series.map(({ name }) => name).join(", ")}, over time`,
      plotted,
      pastAxis(Math.max(MIN_SPAN_SECONDS, ages[0] - newest)),
      axisFor(plotted.flatMap(({ points }) => points.map(([, value]) => value))),
    ),
    legend([series[0], ...others]),
  );
}

/** @param {Status} status */
export function showActivity({ jobs, history }) {
  for (const trend of TRENDS) {
    showTrend(trend, history);
  }
  const counts = Object.entries({
    Accepted: jobs.accepted,
    "In progress": jobs.open,
    Succeeded: jobs.succeeded,
    Failed: jobs.failed,
    Cancelled: jobs.cancelled,
    Rejected: jobs.rejected,
  });
  update(
    totals,
    ...counts.map(([name, count]) => html("div", {}, html("dt", {}, name), html("dd", {}, format.count(count)))),
  );
}
