// Shows the newest jobs that failed or were rejected.

import { find, html, update } from "./dom.js";

/** @import { Failure } from "./api.js" */

const MAX_FAILURES = 20;

const list = find("#failures", HTMLElement);
const none = find("#no-failures", HTMLElement);

/** @param {string} at when something failed */
export function timeOf(at) {
  const time = new Date(at);
  const today = time.toDateString() === new Date().toDateString();
  return html(
    "time",
    { class: "quiet small", datetime: at },
    today ? time.toLocaleTimeString() : time.toLocaleString(),
  );
}

/** @param {Failure} failure */
function entry({ at, id, op, source, code, detail }) {
  return html(
    "li",
    {},
    html(
      "div",
      { class: "row" },
      html("code", { class: "tag bad" }, code),
      html("code", {}, op),
      html("span", { class: "quiet small" }, id ? `${source} · ${id}` : source),
      timeOf(at),
    ),
    html("p", {}, detail),
  );
}

/** @param {Failure[]} failures */
export function showFailures(failures) {
  none.hidden = failures.length > 0;
  list.hidden = failures.length === 0;
  update(list, ...failures.slice(0, MAX_FAILURES).map(entry));
}
