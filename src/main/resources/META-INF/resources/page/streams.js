// Shows the tenant's streams, if it has any.

import { fetchStreams, Problem } from "./api.js";
import { find, html, update } from "./dom.js";
import { timeOf } from "./failures.js";
import * as format from "./format.js";

/** @import { Stream } from "./api.js" */
/** @typedef {{seconds: number, records: number}} Sample */

/** Records commit in batches, so a rate over one poll would jump. */
const RATE_SAMPLES = 6;
const BADGES = { running: ["good", "Running"], paused: ["quiet", "Paused"], failing: ["bad", "Failing"] };
const UNKNOWN = "–";

const section = find("#streams-card", HTMLElement);
const list = find("#streams", HTMLElement);

/**
 * The latest counts of each stream, by its name.
 * @type {Map<string, Sample[]>}
 */
let samples = new Map();

/** @param {Stream} stream */
function withSample({ name, status: { records } }) {
  // A higher count is from before the stream, or the service, started again.
  const earlier = samples.get(name) ?? [];
  const kept = earlier.some((sample) => sample.records > records) ? [] : earlier;
  return [...kept, { seconds: performance.now() / 1000, records }].slice(-RATE_SAMPLES);
}

/** @param {string} name */
function rateOf(name) {
  const [first, ...later] = samples.get(name) ?? [];
  const last = later.at(-1);
  return first && last ? format.compact((last.records - first.records) / (last.seconds - first.seconds)) : UNKNOWN;
}

/** @param {Stream} stream */
function readings({ name, status }) {
  return Object.entries({
    "Records/s": rateOf(name),
    Lag: status.lag === null ? UNKNOWN : format.count(status.lag),
    Keys: status.keys === null ? UNKNOWN : format.count(status.keys),
    "State size": format.bytes(status.state_bytes),
    "Dead letters": format.count(status.dead_letters),
  }).map(([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value)));
}

/** @param {Stream} stream */
function entry(stream) {
  const { state, restoring, partitions, problem } = stream.status;
  const [tone, label] = BADGES[state];
  return html(
    "li",
    {},
    html(
      "div",
      {},
      html(
        "div",
        { class: "row" },
        html("h3", {}, stream.name),
        html("span", { class: `badge ${tone}` }, label),
        restoring > 0 && html("span", { class: "tag warning" }, `Restoring ${restoring} of ${partitions} partitions`),
      ),
      html("p", { class: "route quiet small" }, `${stream.source} → ${stream.pipeline} → ${stream.sinks.join(", ")}`),
    ),
    html("dl", {}, ...readings(stream)),
    problem !== null &&
      html(
        "p",
        { class: `problem ${state === "failing" ? "notice" : "quiet"}` },
        html("code", { class: "tag bad" }, problem.code),
        html("span", {}, problem.detail),
        timeOf(problem.at),
      ),
  );
}

/** @param {Stream[]} streams */
function showStreams(streams) {
  samples = new Map(streams.map((stream) => [stream.name, withSample(stream)]));
  section.hidden = streams.length === 0;
  // The list scrolls, and these must not be out of sight.
  const failing = streams.filter(({ status }) => status.state === "failing");
  const others = streams.filter(({ status }) => status.state !== "failing");
  update(list, ...[...failing, ...others].map(entry));
}

export function closeStreams() {
  showStreams([]);
}

/** A failure stays within the list, since jobs may run while the store of streams is down. */
export async function refreshStreams() {
  try {
    showStreams(await fetchStreams());
  } catch (error) {
    update(list, html("li", { class: "quiet" }, `The streams cannot be listed. ${Problem.from(error).message}`));
  }
}
