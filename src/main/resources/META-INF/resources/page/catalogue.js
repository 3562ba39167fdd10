// Lists the operations, and keeps the chosen one in the address as #op=NAME.

import { fetchOperations, Problem } from "./api.js";
import { find, html, update } from "./dom.js";
import * as format from "./format.js";
import { matcher } from "./search.js";
import { closeWorkbench, focusRunButton, openWorkbench } from "./workbench.js";

/** @import { Operation } from "./api.js" */

const MAX_LISTED = 400;
const FIRST_CHOICE = "solve";

const search = find("#search", HTMLInputElement);
const list = find("#operations", HTMLSelectElement);
const listed = find("#listed", HTMLElement);

/** @type {Operation[]} */
let operations = [];
/** @type {Operation | undefined} */
let chosen;

/** @param {Operation} operation */
function familyOf({ family }) {
  return family ?? "Saved pipelines";
}

/** @param {string} name */
function named(name) {
  return (
    operations.find((operation) => operation.name === name) ??
    operations.find((operation) => !operation.revision && operation.name === name.toLowerCase())
  );
}

function showList() {
  const isMatch = matcher(search.value.trim());
  const matches = operations.filter((operation) => isMatch(operation, familyOf(operation)));
  const shown = matches.slice(0, MAX_LISTED);
  const groups = [...Map.groupBy(shown, familyOf)].map(([label, members]) =>
    html("optgroup", { label }, ...members.map(({ name }) => html("option", { value: name }, name))),
  );
  update(list, ...groups);
  // Setting it also scrolls the list.
  if (list.value !== chosen?.name) {
    list.value = chosen?.name ?? "";
  }
  const total = `${format.count(operations.length)} operations`;
  listed.textContent = shown.length === operations.length ? total : `${shown.length} of ${total}`;
}

/** @param {Operation | undefined} operation */
function choose(operation) {
  // Choosing the same one again must not discard its result.
  if (operation && (operation.name !== chosen?.name || operation.revision !== chosen.revision)) {
    chosen = operation;
    list.value = operation.name;
    openWorkbench(operation, named);
  }
}

/** @param {string} name */
function chooseAndLink(name) {
  choose(named(name));
  history.replaceState(null, "", `#${new URLSearchParams({ op: name })}`);
}

function linkedName() {
  return new URLSearchParams(location.hash.slice(1)).get("op") || FIRST_CHOICE;
}

/** Says whether it could. */
export async function loadCatalogue() {
  try {
    operations = await fetchOperations();
  } catch (error) {
    listed.textContent = `The list could not be loaded. ${Problem.from(error).message}`;
    return false;
  }
  showList();
  const linked = named(linkedName());
  choose(linked ?? chosen ?? named(FIRST_CHOICE));
  if (!linked) {
    listed.textContent = `There is no operation named ${linkedName()}.`;
  }
  return true;
}

export function closeCatalogue() {
  operations = [];
  chosen = undefined;
  showList();
  closeWorkbench();
}

list.addEventListener("change", () => chooseAndLink(list.value));
list.addEventListener("keydown", (event) => {
  if (event.key === "Enter") {
    event.preventDefault();
    focusRunButton();
  }
});
search.addEventListener("input", showList);
search.addEventListener("keydown", (event) => {
  if ((event.key === "Enter" || event.key === "ArrowDown") && list.length > 0) {
    event.preventDefault();
    chooseAndLink(named(search.value.trim())?.name ?? list.options[0].value);
    list.focus();
  }
});
addEventListener("hashchange", () => {
  const linked = named(linkedName());
  if (linked) {
    choose(linked);
  } else if (chosen) {
    loadCatalogue();
  }
});
