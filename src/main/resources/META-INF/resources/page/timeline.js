// Turns the service's growing counters into a bounded history of rates and quantiles.

/** @import { Device, Status } from "./api.js" */

/**
 * NaN stands for what is not known, and leaves a gap in a plot.
 * @typedef {typeof UNKNOWN & {time: number}} Sample
 */

const HISTORY_SECONDS = 300;
const MAX_SAMPLES = 600;
/** Polls further apart are not joined: the tab was hidden, or the service was away. */
const MAX_GAP_SECONDS = 5;
const UNKNOWN = { succeeded: NaN, failed: NaN, median: NaN, p99: NaN, deviceUsed: NaN, deviceHeld: NaN, hostUsed: NaN };

/**
 * Interpolates within a bucket, as Prometheus does. The overflow counts as the last bound.
 * @param {number} share
 * @param {number[]} bounds
 * @param {number[]} counts
 */
function quantile(share, bounds, counts) {
  let rank = share * counts.reduce((total, count) => total + count, 0);
  for (const [bucket, count] of counts.entries()) {
    if (count > 0 && rank <= count) {
      const lower = bounds[bucket - 1] ?? 0;
      return lower + ((bounds[bucket] ?? lower) - lower) * (rank / count);
    }
    rank -= count;
  }
  return NaN;
}

/**
 * What happened between two answers, or nothing if a counter fell, as they do at a restart.
 * @param {Status} before
 * @param {Status} after
 */
function change(before, after) {
  const seconds = after.uptime_seconds - before.uptime_seconds;
  const succeeded = after.jobs.succeeded - before.jobs.succeeded;
  const failed = after.jobs.failed + after.jobs.rejected - before.jobs.failed - before.jobs.rejected;
  const counts = after.latency.counts.map((count, bucket) => count - before.latency.counts[bucket]);
  if (seconds <= 0 || Math.min(succeeded, failed, ...counts) < 0) {
    return undefined;
  }
  return {
    succeeded: succeeded / seconds,
    failed: failed / seconds,
    median: quantile(0.5, after.latency.bounds_seconds, counts),
    p99: quantile(0.99, after.latency.bounds_seconds, counts),
  };
}

export class Timeline {
  /** @type {Sample[]} */
  samples = [];
  /** @type {{status: Status, time: number} | undefined} */
  #previous;

  /**
   * @param {Status} status
   * @param {Device[]} devices
   * @param {number} time in seconds
   */
  record(status, devices, time) {
    const previous = this.#previous;
    const rates = previous && time - previous.time <= MAX_GAP_SECONDS ? change(previous.status, status) : undefined;
    if (previous && !rates) {
      this.samples.push({ ...UNKNOWN, time });
    }
    this.samples.push({
      ...UNKNOWN,
      ...rates,
      time,
      deviceUsed: devices.reduce((total, device) => total + device.memory.used_bytes, 0),
      deviceHeld: devices.reduce((total, device) => total + device.memory.held_bytes, 0),
      hostUsed: status.host_memory.used_bytes,
    });
    this.samples = this.samples
      .filter((sample) => sample.time <= time && sample.time >= time - HISTORY_SECONDS)
      .slice(-MAX_SAMPLES);
    this.#previous = { status, time };
  }
}
