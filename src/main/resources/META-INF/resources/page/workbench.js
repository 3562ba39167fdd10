// The form in which a visitor edits an operation's example, and runs, plans or profiles it.

import { fetchPipeline, Problem, planOperation, runOperation } from "./api.js";
import { showDefinition } from "./definition.js";
import { fill, find, html } from "./dom.js";
import { forgetAllDrafts, forgetDraft, withDraft } from "./drafts.js";
import { exampleOf } from "./examples.js";
import { showPlan, showProblem, showResult, showWaiting } from "./result.js";
import { templateFor } from "./template.js";

/**
 * @import { Operation, Param } from "./api.js"
 * @import { Example } from "./examples.js"
 */

const MAX_INPUT_ROWS = 8;
const CHARACTERS_PER_ROW = 40;

const form = find("#job", HTMLFormElement);
const heading = find("#operation-name", HTMLElement);
const summary = find("#operation-summary", HTMLElement);
const note = find("#example-note", HTMLElement);
const inputs = find("#inputs", HTMLElement);
const params = find("#params", HTMLElement);
const paramHelp = find("#param-help", HTMLElement);
const runButton = find("#run", HTMLButtonElement);
const profileButton = find("#profile", HTMLButtonElement);

/** @type {{operation: Operation, example: Example} | undefined} */
let open;
/** Aborted when the visitor moves on, so that a late answer is never shown under another operation. */
let latestRequest = new AbortController();

function supersede() {
  latestRequest.abort();
  latestRequest = new AbortController();
  return latestRequest.signal;
}

/**
 * JSON with a matrix's rows on lines of their own.
 * @param {unknown} value
 * @returns {string}
 */
function layOut(value, indent = " ") {
  if (Array.isArray(value)) {
    const separator = Array.isArray(value[0]) ? `,\n${indent}` : ", ";
    return `[${value.map((item) => layOut(item, `${indent} `)).join(separator)}]`;
  }
  if (value instanceof Object && "dtype" in value && "data" in value) {
    return `{"dtype": "${value.dtype}", "data":\n ${layOut(value.data, "  ")}}`;
  }
  return JSON.stringify(value);
}

/**
 * @param {Operation} operation
 * @param {string} name
 * @param {unknown} value
 */
function inputField(operation, name, value) {
  const text = layOut(value);
  const lines = text.split("\n");
  const rows = lines.length > 1 ? lines.length : Math.ceil(text.length / CHARACTERS_PER_ROW);
  const attributes = { rows: Math.min(rows, MAX_INPUT_ROWS), wrap: lines.length > 1 ? "off" : "soft" };
  const editor = html(
    "textarea",
    { ...attributes, "data-name": name, spellcheck: "false", autocapitalize: "off" },
    text,
  );
  return html("label", {}, html("code", {}, name), withDraft(operation.name, `input ${name}`, editor));
}

/**
 * @param {Operation} operation
 * @param {Param} param
 * @param {string} value
 */
function paramField(operation, param, value = "") {
  const choices = param.type === "boolean" ? ["false", "true"] : param.choices;
  const unlisted = choices && param.default && !choices.includes(param.default) ? [param.default] : [];
  const offered = choices && [...unlisted, ...choices];
  const options = offered?.map((choice) =>
    html("option", choice === (value || param.default) ? { selected: "" } : {}, choice),
  );
  const field = options
    ? html("select", {}, ...options)
    : html("input", { value, placeholder: param.default ?? param.type, spellcheck: "false", autocapitalize: "off" });
  field.dataset.name = param.name;
  field.required = param.required;
  field.setAttribute("aria-describedby", paramHelp.id);
  field.addEventListener("focus", () =>
    fill(paramHelp, html("code", {}, param.name), ` (${param.type}): ${param.description}`),
  );
  withDraft(operation.name, `param ${param.name}`, field);
  return html("label", { title: param.description }, html("code", {}, param.name), field);
}

/** Joins the editors' text as it is, since parsing would round 64-bit integers. */
function body() {
  const members = [...inputs.querySelectorAll("textarea")].map((editor) => {
    try {
      // The service reads these without quotes too.
      JSON.parse(editor.value.replaceAll(/NaN|Infinity/g, (word) => "1".repeat(word.length)));
    } catch (error) {
      editor.focus();
      throw new Problem(`The input '${editor.dataset.name}' is not JSON`, error instanceof Error ? error.message : "");
    }
    return `${JSON.stringify(editor.dataset.name)}: ${editor.value}`;
  });
  return `{${members.join(", ")}}`;
}

/** @param {Operation} operation */
function query(operation) {
  const fields = [...params.querySelectorAll("input"), ...params.querySelectorAll("select")];
  const changed = new URLSearchParams();
  for (const param of operation.params) {
    const value = fields.find((field) => field.dataset.name === param.name)?.value.trim();
    if (value && value !== param.default) {
      changed.set(param.name, value);
    }
  }
  return changed;
}

/** @param {string} action the id of the button that was pressed */
async function submit(action) {
  if (!open) {
    return;
  }
  const { operation, example } = open;
  const signal = supersede();
  showWaiting("running");
  try {
    const given = query(operation);
    if (action === "plan") {
      const plan = await planOperation(operation.name, given, body(), signal);
      signal.throwIfAborted();
      showPlan(plan);
      return;
    }
    if (action === "profile") {
      given.set("profile", "true");
    }
    const result = await runOperation(operation.name, given, body(), signal);
    signal.throwIfAborted();
    showResult(result, example.view);
  } catch (error) {
    if (!signal.aborted) {
      showProblem(Problem.from(error));
    }
  }
}

export function closeWorkbench() {
  supersede();
  open = undefined;
  form.hidden = true;
  forgetAllDrafts();
  showDefinition();
  showWaiting("idle");
}

/**
 * @param {Operation} operation
 * @param {(name: string) => Operation | undefined} named finds another
 */
export async function openWorkbench(operation, named) {
  const signal = supersede();
  open = undefined;
  showWaiting("idle");
  const pipeline = operation.revision ? await fetchPipeline(operation.name).catch(() => undefined) : undefined;
  if (signal.aborted) {
    return;
  }
  const example = exampleOf(operation) ?? templateFor(operation, named, pipeline);
  open = { operation, example };
  heading.textContent = operation.name;
  summary.textContent = operation.summary;
  note.textContent = example.note;
  const presets = new Map(Object.entries(example.params ?? {}));
  // An example may leave optional inputs out, or have further ones.
  const names = operation.example ? Object.keys(example.inputs) : operation.inputs;
  fill(inputs, ...names.map((name) => inputField(operation, name, example.inputs[name])));
  fill(params, ...operation.params.map((param) => paramField(operation, param, presets.get(param.name))));
  fill(paramHelp);
  // A pipeline's parameter of that name takes the option's place.
  profileButton.hidden = operation.params.some(({ name }) => name === "profile");
  showDefinition(pipeline);
  form.hidden = false;
}

export function focusRunButton() {
  runButton.focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.submitter?.id ?? runButton.id);
});
form.addEventListener("reset", () => {
  forgetDraft(heading.textContent);
  supersede();
  showWaiting("idle");
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && open) {
    event.preventDefault();
    form.requestSubmit();
  }
});
