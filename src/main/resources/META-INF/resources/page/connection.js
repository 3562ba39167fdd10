// Shows whether the service answers, and asks for a key when it wants one.

import { find, update } from "./dom.js";
import * as format from "./format.js";
import { currentKey, forgetKey, rememberKey } from "./key.js";

/** @import { Device, Problem, Status } from "./api.js" */

const badge = find("#connection", HTMLElement);
const identity = find("#identity", HTMLElement);
const content = find("#content", HTMLElement);
const unreachable = find("#unreachable", HTMLElement);
const unreachableReason = find("#unreachable-reason", HTMLElement);
const keyForm = find("#key-form", HTMLFormElement);
const keyField = find("#key", HTMLInputElement);
const keyRefusal = find("#key-refusal", HTMLElement);
const forgetButton = find("#forget-key", HTMLButtonElement);

/**
 * @param {"live" | "unreachable" | "locked"} state
 * @param {"good" | "warning" | "bad"} tone
 * @param {string} label
 */
function enter(state, tone, label) {
  document.body.dataset.state = state;
  document.title = tone === "good" ? "Warpline" : `${label} · Warpline`;
  badge.className = `badge ${tone}`;
  update(badge, new Text(label));
  unreachable.hidden = state !== "unreachable";
  keyForm.hidden = state !== "locked";
  forgetButton.hidden = currentKey() === undefined;
}

/**
 * @param {Status} status
 * @param {Device[]} devices
 */
export function showLive(status, devices) {
  const failed = devices.filter((device) => !device.healthy).length;
  if (failed === 0) {
    enter("live", "good", "Healthy");
  } else {
    enter("live", failed < devices.length ? "warning" : "bad", `${failed} of ${devices.length} devices down`);
  }
  identity.textContent = `Tenant ${status.tenant} · up ${format.uptime(status.uptime_seconds)}`;
  content.hidden = false;
}

/** @param {Problem} problem */
export function showUnreachable(problem) {
  enter("unreachable", "bad", "Unreachable");
  update(unreachableReason, new Text(problem.message));
}

/** @param {Problem} problem */
export function askForKey(problem) {
  keyRefusal.textContent = currentKey() === undefined ? "" : `That key was refused. ${problem.message}`;
  forgetKey();
  enter("locked", "warning", "Needs a key");
  identity.textContent = "";
  content.hidden = true;
  keyField.focus();
}

/** @param {() => void} connect */
export function onKeyEntered(connect) {
  keyForm.addEventListener("submit", (event) => {
    event.preventDefault();
    rememberKey(keyField.value.trim());
    keyForm.reset();
    keyRefusal.textContent = "";
    connect();
  });
}

forgetButton.addEventListener("click", () => {
  forgetKey();
  // A reload leaves nothing of the tenant's on the page.
  location.reload();
});
