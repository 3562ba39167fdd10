// Shows the live plots and the totals.

import { byteAxis, durationAxis, linearAxis, pastAxis } from "./axis.js";
import { chart, legend } from "./chart.js";
import { find, html, update } from "./dom.js";
import * as format from "./format.js";

/**
 * @import { Status } from "./api.js"
 * @import { Axis } from "./axis.js"
 * @import { Series } from "./chart.js"
 * @import { Sample } from "./timeline.js"
 * @typedef {object} Trend
 * @property {HTMLElement} box
 * @property {string} unit of the first series, whose latest value is the headline
 * @property {(value: number) => string} write
 * @property {(values: number[]) => Axis} axisFor
 * @property {(Omit<Series, "points"> & {field: keyof Sample})[]} series
 */

/** The plots begin with this span, and widen with the history. */
const MIN_SPAN_SECONDS = 30;
/** A headline outlasts its sample by so long, so that one job's latency can be read. */
const HEADLINE_SECONDS = 10;

/** @type {Trend[]} */
const TRENDS = [
  {
    box: find("#throughput .trend", HTMLElement),
    unit: "jobs/s",
    write: (rate) => (rate < 100 ? format.number(rate, 2) : format.count(rate)),
    axisFor: (rates) => linearAxis([...rates, 1], format.compact),
    series: [
      { field: "succeeded", name: "Succeeded", colour: "blue", mark: "area" },
      { field: "failed", name: "Failed or rejected", colour: "red", mark: "stems" },
    ],
  },
  {
    box: find("#latency .trend", HTMLElement),
    unit: "median, estimated",
    write: format.duration,
    axisFor: durationAxis,
    series: [
      { field: "median", name: "Median", colour: "blue", mark: "line" },
      { field: "p99", name: "99th percentile", colour: "orange", mark: "line" },
    ],
  },
  {
    box: find("#memory .trend", HTMLElement),
    unit: "in use on devices",
    write: format.bytes,
    axisFor: byteAxis,
    series: [
      { field: "deviceUsed", name: "In use", colour: "blue", mark: "area" },
      { field: "deviceHeld", name: "Held", colour: "grey", mark: "line" },
      { field: "hostUsed", name: "Host", colour: "teal", mark: "line" },
    ],
  },
];

const totals = find("#totals", HTMLElement);

/**
 * @param {Trend} trend
 * @param {Sample[]} samples
 */
function showTrend({ box, unit, write, axisFor, series }, samples) {
  const now = samples[samples.length - 1].time;
  const plotted = series.map((one) => {
    /** @type {Series["points"]} */
    const points = samples.map((sample) => [sample.time - now, sample[one.field]]);
    const latest = points.findLast(([time, value]) => time >= -HEADLINE_SECONDS && Number.isFinite(value));
    // Stems mark events, and a row of them at 0 would look like trouble.
    const drawn = one.mark === "stems" ? points.filter(([, value]) => value > 0) : points;
    return { ...one, points: drawn, value: latest && write(latest[1]) };
  });
  const [{ value: headline }, ...others] = plotted;
  update(
    box,
    html("p", { class: "headline" }, html("b", {}, headline ?? "–"), " ", headline ? unit : "no recent jobs"),
    chart(
      `${series.map(({ name }) => name).join(", ")}, over time`,
      plotted,
      pastAxis(Math.max(MIN_SPAN_SECONDS, now - samples[0].time)),
      axisFor(plotted.flatMap(({ points }) => points.map(([, value]) => value))),
    ),
    legend([series[0], ...others]),
  );
}

/**
 * @param {Sample[]} samples
 * @param {Status} status
 */
export function showActivity(samples, { jobs }) {
  for (const trend of TRENDS) {
    showTrend(trend, samples);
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
