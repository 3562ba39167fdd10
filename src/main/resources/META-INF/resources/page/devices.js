// Shows each device with its health, load and sensors.

import { find, html, svg, update } from "./dom.js";
import * as format from "./format.js";

/** @import { Device } from "./api.js" */

const list = find("#devices", HTMLElement);

/**
 * @param {string} name
 * @param {string} value
 * @param {number} share of a limit, or NaN without one
 * @param {string} [limit]
 */
function reading(name, value, share = NaN, limit) {
  const bar =
    Number.isFinite(share) &&
    svg(
      "svg",
      { class: "bar", "aria-hidden": "true" },
      svg("rect", { width: `${100 * Math.min(share, 1)}%`, height: "100%" }),
    );
  const remark = limit !== undefined && html("span", { class: "quiet" }, ` of ${limit}`);
  return html("div", {}, html("dt", {}, name), html("dd", {}, value, remark, bar));
}

/** @type {(name: string, used: number, limit: number) => HTMLElement} */
const memoryReading = (name, used, limit) => reading(name, format.bytes(used), used / limit, format.bytes(limit));

/** @param {Device} device */
function readings({ memory, load, sensors }) {
  const { utilization, memory_used_bytes: allocated, temperature_celsius: celsius } = sensors ?? {};
  const { power_watts: watts, power_limit_watts: maxWatts } = sensors ?? {};
  return [
    utilization !== undefined && reading("Utilisation", `${Math.round(100 * utilization)}%`, utilization),
    watts !== undefined &&
      reading(
        "Power",
        `${Math.round(watts)} W`,
        watts / (maxWatts ?? NaN),
        maxWatts ? `${Math.round(maxWatts)} W` : undefined,
      ),
    allocated !== undefined && memoryReading("Memory, all processes", allocated, memory.total_bytes),
    memoryReading("Memory held", memory.held_bytes, memory.limit_bytes),
    reading("Running / queued", `${format.count(load.running_jobs)} / ${format.count(load.queued_jobs)}`),
    celsius !== undefined && reading("Temperature", `${Math.round(celsius)} °C`),
  ];
}

/** @param {Device} device */
function describe({ kind, multiprocessors, compute_capability: capability, versions }) {
  return [
    `${multiprocessors} ${kind === "gpu" ? "multiprocessors" : "cores"}`,
    ...(capability ? [`compute capability ${capability}`] : []),
    ...Object.entries(versions).map(([name, version]) =>
      version.toLowerCase().startsWith(name) ? version : `${name} ${version}`,
    ),
  ].join(" · ");
}

/** @param {Device} device */
function entry(device) {
  return html(
    "li",
    {},
    html(
      "div",
      { class: "row" },
      html("code", { class: "tag" }, device.id),
      html("h3", {}, device.name),
      html("span", { class: `badge ${device.healthy ? "good" : "bad"}` }, device.healthy ? "Healthy" : "Down"),
    ),
    !device.healthy && html("p", { class: "notice" }, device.failure),
    html("dl", {}, ...readings(device)),
    html("p", { class: "quiet small" }, describe(device)),
  );
}

/** @param {Device[]} devices */
export function showDevices(devices) {
  update(list, ...devices.map(entry));
}
