// Shows a saved pipeline's steps, and the stored tensors that they read.

import { fetchTensors } from "./api.js";
import { fill, find, html, update } from "./dom.js";
import * as format from "./format.js";

/** @import { Pipeline, Step, StoredTensor } from "./api.js" */

const MAX_LITERAL_LENGTH = 40;
/** The list of tensors may be long, so it is not read at every poll. */
const REFRESH_MS = 3000;

const section = find("#definition", HTMLElement);
const stepList = find("#steps", HTMLElement);
const stored = find("#stored", HTMLElement);
const tensorList = find("#tensors", HTMLElement);

/** @type {{names: string[], readAt: number}} */
let shown = { names: [], readAt: 0 };

/** @param {unknown} input */
function storedName(input) {
  return input instanceof Object && "tensor" in input ? String(input.tensor) : undefined;
}

/** @param {unknown} value */
function literal(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.length > MAX_LITERAL_LENGTH ? `${text.slice(0, MAX_LITERAL_LENGTH)}…` : text;
}

/**
 * @param {Step} step
 * @returns {Step[]} the step, and those within it
 */
function withInner(step) {
  return "op" in step ? [step] : [step, ...step.steps.flatMap(withInner)];
}

/**
 * @param {Step} step
 * @returns {HTMLElement}
 */
function stepEntry(step) {
  const { id, inputs, params } = step;
  const given = [...Object.entries(inputs ?? {}), ...Object.entries(params ?? {})].flatMap(([name, value], place) => {
    const tensor = storedName(value);
    const label = Array.isArray(inputs) && place < inputs.length ? "" : `${name}=`;
    return [`${place > 0 ? ", " : ""}${label}`, tensor === undefined ? literal(value) : html("i", {}, tensor)];
  });
  const name = html("b", {}, `${id} = `);
  if ("op" in step) {
    const link = html("a", { href: `#${new URLSearchParams({ op: step.op })}` }, step.op);
    return html("li", {}, name, link, "(", ...given, ")");
  }
  const condition = step.while === undefined ? "" : ` while ${step.while}`;
  const next = Object.entries(step.next).map(([carried, value]) => `${carried}=${value}`);
  const inner = html("ol", {}, ...step.steps.map(stepEntry));
  return html("li", {}, name, "loop(", ...given, `)${condition}`, inner, `next(${next.join(", ")})`);
}

/**
 * @param {string} name
 * @param {StoredTensor[]} [tensors] unless they could not be read
 */
function tensorEntry(name, tensors) {
  const found = tensors?.find(({ tensor }) => tensor === name);
  const state = found
    ? html("span", { class: "quiet" }, `${found.dtype} · ${format.shape(found.shape)}`)
    : html("span", { class: "bad" }, tensors ? "not stored" : "could not be looked up");
  return html("li", {}, html("i", {}, name), " ", state);
}

/** Looks again at the tensors that are shown, unless it has just done so. */
export async function refreshTensors() {
  const asked = shown;
  if (asked.names.length === 0 || Date.now() - asked.readAt < REFRESH_MS) {
    return;
  }
  asked.readAt = Date.now();
  const tensors = await fetchTensors().catch(() => undefined);
  if (shown === asked) {
    update(tensorList, ...asked.names.map((name) => tensorEntry(name, tensors)));
  }
}

/** @param {Pipeline} [pipeline] without one, nothing is shown */
export function showDefinition(pipeline) {
  const steps = pipeline?.steps ?? [];
  const names = steps
    .flatMap(withInner)
    .flatMap(({ inputs }) => Object.values(inputs ?? {}).flatMap((input) => storedName(input) ?? []));
  shown = { names: [...new Set(names)], readAt: 0 };
  section.hidden = steps.length === 0;
  stored.hidden = names.length === 0;
  fill(stepList, ...steps.map(stepEntry));
  fill(tensorList);
  refreshTensors();
}
