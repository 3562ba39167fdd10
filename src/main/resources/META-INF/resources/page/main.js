// Connects the polls to the parts of the page.

import { showActivity } from "./activity.js";
import { fetchDevices, fetchStatus, Problem } from "./api.js";
import { closeCatalogue, loadCatalogue } from "./catalogue.js";
import { askForKey, onKeyEntered, showLive, showUnreachable } from "./connection.js";
import { showDevices } from "./devices.js";
import { showFailures } from "./failures.js";
import { currentKey } from "./key.js";
import { poller } from "./poller.js";
import { Timeline } from "./timeline.js";

let timeline = new Timeline();
let catalogueIsCurrent = false;

async function poll() {
  try {
    // One after the other, so that a wrong key is sent once.
    const status = await fetchStatus();
    const devices = await fetchDevices();
    timeline.record(status, devices, Date.now() / 1000);
    showActivity(timeline.samples, status);
    showDevices(devices);
    showFailures(status.failures);
    showLive(status, devices);
    if (!catalogueIsCurrent) {
      catalogueIsCurrent = await loadCatalogue();
    }
    return true;
  } catch (error) {
    const problem = Problem.from(error);
    catalogueIsCurrent = false;
    if (problem.status === 401 || (problem.status === 403 && currentKey() !== undefined)) {
      // The next key may be another tenant's.
      timeline = new Timeline();
      closeCatalogue();
      askForKey(problem);
      return false;
    }
    showUnreachable(problem);
    return true;
  }
}

// Pipelines may have been saved while the visitor was in another window.
addEventListener("focus", () => {
  catalogueIsCurrent = false;
});

const startPolling = poller(poll);
onKeyEntered(startPolling);
startPolling();
