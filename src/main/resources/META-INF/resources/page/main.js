// Connects the polls to the parts of the page.

import { showActivity } from "./activity.js";
import { fetchDevices, fetchStatus, Problem } from "./api.js";
import { closeCatalogue, loadCatalogue } from "./catalogue.js";
import { askForKey, onKeyEntered, showLive, showUnreachable } from "./connection.js";
import { refreshTensors } from "./definition.js";
import { showDevices } from "./devices.js";
import { showFailures } from "./failures.js";
import { currentKey } from "./key.js";
import { poller } from "./poller.js";
import { closeStreams, refreshStreams } from "./streams.js";

/**
 * That of the pipelines in the catalogue, once it has been loaded.
 * @type {string | undefined}
 */
let listedDigest;

async function poll() {
  try {
    // One after the other, so that a wrong key is sent once.
    const status = await fetchStatus();
    const devices = await fetchDevices();
    showActivity(status);
    showDevices(devices);
    showFailures(status.failures);
    showLive(status, devices);
    await refreshStreams();
    if (status.pipelines_digest !== listedDigest && (await loadCatalogue())) {
      listedDigest = status.pipelines_digest;
    }
    await refreshTensors();
    return true;
  } catch (error) {
    const problem = Problem.from(error);
    listedDigest = undefined;
    if (problem.status === 401 || (problem.status === 403 && currentKey() !== undefined)) {
      // The next key may be another tenant's.
      closeCatalogue();
      closeStreams();
      askForKey(problem);
      return false;
    }
    showUnreachable(problem);
    return true;
  }
}

const startPolling = poller(poll);
onKeyEntered(startPolling);
startPolling();
