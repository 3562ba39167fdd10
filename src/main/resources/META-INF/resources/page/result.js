// Shows how a job ended, and each of its outputs as a plot and as numbers.

import { fill, find, html } from "./dom.js";
import * as format from "./format.js";
import { numbers } from "./numbers.js";
import { planTables, profileTable } from "./plan.js";
import { plot, viewsOf } from "./plots.js";
import { exactText, itemOf, magnitudes, tensorOf } from "./tensor.js";

/**
 * @import { Plan, Problem, Result } from "./api.js"
 * @import { View } from "./plots.js"
 * @import { Tensor } from "./tensor.js"
 */

/** Further outputs are drawn when they are unfolded. */
const MAX_UNFOLDED_OUTPUTS = 6;

const form = find("#job", HTMLElement);
const section = find("#result", HTMLElement);
const outcome = find("#outcome", HTMLElement);
const outputs = find("#outputs", HTMLElement);

/**
 * @param {string} name
 * @param {Tensor} tensor
 * @param {View} [preferredView]
 */
function explorer(name, tensor, preferredView) {
  const views = viewsOf(tensor);
  const viewChoice = html(
    "select",
    { "aria-label": `Plot of ${name}` },
    ...views.map((view) => html("option", {}, view)),
  );
  viewChoice.value = views.find((view) => view === preferredView) ?? views[0];
  const items = tensor.shape.slice(0, -2).reduce((product, length) => product * length, 1);
  const itemChoice = html("input", { type: "number", min: 0, max: items - 1, value: 0, required: "" });
  const figure = html("div", { class: "figure" });

  function draw() {
    if (itemChoice.validity.valid) {
      const item = itemOf(tensor, Number(itemChoice.value));
      fill(figure, plot(name, item, views[viewChoice.selectedIndex]), numbers(item));
    } else {
      fill(figure, html("p", { class: "placeholder" }, `Choose a matrix from 0 to ${format.count(items - 1)}.`));
    }
  }
  viewChoice.addEventListener("change", draw);
  itemChoice.addEventListener("input", draw);
  draw();

  const controls = html(
    "div",
    { class: "row controls" },
    items > 1 && html("label", { class: "quiet" }, "Matrix ", itemChoice, ` of 0 to ${format.count(items - 1)}`),
    views.length > 1 && viewChoice,
  );
  return [controls, figure];
}

/**
 * @param {string} name
 * @param {Tensor} tensor
 * @param {View} [preferredView]
 */
function output(name, tensor, preferredView) {
  const notFinite = magnitudes(tensor).filter((size) => !Number.isFinite(size)).length;
  const heading = html(
    "div",
    { class: "row" },
    html("h4", {}, name),
    html("span", { class: "quiet" }, `${tensor.dtype} · ${format.shape(tensor.shape)}`),
    notFinite > 0 && html("span", { class: "not-finite" }, `${format.count(notFinite)} not finite`),
  );
  const article = html("article", { class: "output", "data-name": name }, heading);
  if (tensor.real.length === 0) {
    article.append(html("p", { class: "placeholder" }, "This output has no elements."));
  } else if (tensor.shape.length === 0) {
    article.append(html("p", { class: "element scalar" }, exactText(tensor, 0)));
  } else {
    const [controls, figure] = explorer(name, tensor, preferredView);
    heading.append(controls);
    article.append(figure);
  }
  return article;
}

/**
 * @param {string} name
 * @param {() => HTMLElement} draw
 */
function folded(name, draw) {
  const details = html("details", {}, html("summary", {}, name));
  details.addEventListener("toggle", () => details.append(draw()), { once: true });
  return details;
}

/**
 * @param {string} name
 * @param {string} value
 */
function labelled(name, value) {
  return html("span", {}, `${name} `, html("b", {}, value));
}

/** On a narrow screen the result lies below the form. Until it has its content, the page may be too short to scroll that far. */
function reveal() {
  const isBelow = section.getBoundingClientRect().left < form.getBoundingClientRect().right - 1;
  (isBelow ? section : outcome).scrollIntoView({ block: "nearest" });
}

/** @param {"idle" | "running"} state */
export function showWaiting(state) {
  section.dataset.state = state;
  if (state === "running") {
    // The last outputs stay, so that the page does not jump between two runs.
    fill(outcome, html("span", { class: "badge" }, "Running"));
    reveal();
  } else {
    fill(outcome);
    fill(outputs, html("p", { class: "placeholder" }, "Run the example to see its result here."));
  }
}

/**
 * @param {Result} result
 * @param {View} [preferredView]
 */
export function showResult(result, preferredView) {
  const timings = result.phases.map(([phase, seconds]) => labelled(phase, format.duration(seconds)));
  const articles = Object.entries(result.outputs).map(([name, json], position) => {
    const draw = () => output(name, tensorOf(json), preferredView);
    return position < MAX_UNFOLDED_OUTPUTS ? draw() : folded(name, draw);
  });
  section.dataset.state = "succeeded";
  fill(outcome, html("span", { class: "badge good" }, `Ran on ${result.device}`), ...timings);
  fill(outputs, result.profile && profileTable(result.profile), ...articles);
  reveal();
}

/** @param {Plan} plan */
export function showPlan(plan) {
  section.dataset.state = "succeeded";
  fill(
    outcome,
    html("span", { class: "badge good" }, "Planned, not run"),
    labelled("estimate", format.duration(plan.estimated_seconds)),
    labelled("device memory", format.bytes(plan.device_bytes)),
    plan.parts > 1 && labelled("parts", format.count(plan.parts)),
  );
  fill(outputs, ...planTables(plan));
  reveal();
}

/** @param {Problem} problem */
export function showProblem({ title, message, status, code }) {
  section.dataset.state = "failed";
  const tag = code !== undefined && html("code", { class: "tag bad" }, `${status} ${code}`);
  fill(
    outcome,
    html(
      "div",
      { class: "notice" },
      html("div", { class: "row" }, html("strong", {}, title), tag),
      html("p", {}, message),
    ),
  );
  fill(outputs);
  reveal();
}
