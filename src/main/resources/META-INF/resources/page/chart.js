// Draws series against two axes. Positions are percentages, so a chart follows its box without being redrawn.

import { html, svg } from "./dom.js";

/**
 * @import { Axis } from "./axis.js"
 * @typedef {[x: number, y: number]} Point
 * @typedef {object} Series
 * @property {string} name
 * @property {string} colour a class of the style sheet
 * @property {"line" | "area" | "stems" | "dots"} mark
 * @property {Point[]} points one that is not finite leaves a gap
 */

/** @param {number} share */
const percent = (share) => (100 * share).toFixed(2);

/**
 * @param {Point[]} points
 * @returns {Point[][]}
 */
function unbrokenRuns(points) {
  /** @type {Point[][]} */
  const runs = [[]];
  for (const point of points) {
    if (point.every(Number.isFinite)) {
      runs[runs.length - 1].push(point);
    } else {
      runs.push([]);
    }
  }
  return runs.filter((run) => run.length > 0);
}

/**
 * @param {Series} series
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 */
function drawSeries({ colour, mark, points }, xAxis, yAxis) {
  /** @param {Point} point */
  const at = ([x, y]) => `${percent(xAxis.share(x))},${percent(1 - yAxis.share(y))}`;
  /** @param {Point} point */
  const footOf = ([x]) => at([x, 0]);
  /** @type {(kind: string, parts: string[]) => SVGElement | false} */
  const path = (kind, parts) => parts.length > 0 && svg("path", { class: kind, d: parts.join("") });

  const runs = unbrokenRuns(points);
  const joined = mark === "line" || mark === "area";
  const lines = joined ? runs.filter((run) => run.length > 1) : [];
  const dots = (joined ? runs.filter((run) => run.length === 1) : runs).flat();
  const areas = lines.map((run) => `M${footOf(run[0])}L${run.map(at).join(" ")} ${footOf(run[run.length - 1])}Z`);
  const strokes =
    mark === "stems"
      ? dots.map((dot) => `M${footOf(dot)}L${at(dot)}`)
      : lines.map((run) => `M${run.map(at).join(" ")}`);
  // A stroke of no length with round caps stays a circle however the box is stretched.
  const caps = dots.map((dot) => `M${at(dot)}h0`);
  return svg("g", { class: colour }, mark === "area" && path("area", areas), path("line", strokes), path("dots", caps));
}

/**
 * @param {string} description for those who cannot see it
 * @param {Series[]} series the first is drawn on top
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 */
export function chart(description, series, xAxis, yAxis) {
  const rules = yAxis.ticks.flatMap((tick) => {
    const y = `${percent(1 - yAxis.share(tick))}%`;
    return [
      svg("line", { class: tick === 0 ? "rule zero" : "rule", x2: "100%", y1: y, y2: y }),
      svg("text", { class: "y", x: -8, y }, yAxis.label(tick)),
    ];
  });
  const labels = xAxis.ticks.map((tick) =>
    svg("text", { class: "x", x: `${percent(xAxis.share(tick))}%`, y: "100%", dy: 18 }, xAxis.label(tick)),
  );
  const origin = `${percent(xAxis.share(0))}%`;
  const crossed = xAxis.ticks.some((tick) => tick < 0) && xAxis.ticks.some((tick) => tick > 0);
  if (crossed) {
    rules.push(svg("line", { class: "rule zero", x1: origin, x2: origin, y2: "100%" }));
  }
  const marks = series.map((one) => drawSeries(one, xAxis, yAxis)).reverse();
  const stretched = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...marks);
  return html(
    "div",
    { class: "chart" },
    svg("svg", { role: "img", "aria-label": description }, ...rules, ...labels, stretched),
  );
}

/** @param {{name: string, colour: string, value?: string}[]} entries */
export function legend(entries) {
  const items = entries.map(({ name, colour, value }) =>
    html("li", { class: colour }, name, value !== undefined && html("span", { class: "value" }, value)),
  );
  return html("ul", { class: "legend" }, ...items);
}
