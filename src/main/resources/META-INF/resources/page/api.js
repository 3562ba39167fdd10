// Calls the service, with a limit on how long and how large each answer may be.

import * as format from "./format.js";
import { currentKey } from "./key.js";

/**
 * @typedef {object} Status
 * @property {string} tenant
 * @property {number} uptime_seconds
 * @property {Record<"accepted" | "open" | "succeeded" | "failed" | "cancelled" | "rejected", number>} jobs
 * @property {History} history
 * @property {string} pipelines_digest
 * @property {Failure[]} failures
 *
 * @typedef {"succeeded_per_second" | "failed_per_second" | "median_seconds" | "p99_seconds"} JobField
 * @typedef {"device_used_bytes" | "device_held_bytes" | "host_used_bytes"} MemoryField
 * @typedef {{age_seconds: number[]} & Record<JobField | MemoryField, (number | null)[]>} History
 *
 * @typedef {{at: string, id?: string, op: string, source: string, code: string, detail: string}} Failure
 *
 * @typedef {object} Device
 * @property {string} id
 * @property {string} kind
 * @property {string} name
 * @property {string} [compute_capability]
 * @property {number} multiprocessors
 * @property {Record<"total_bytes" | "limit_bytes" | "held_bytes" | "used_bytes" | "stored_bytes", number>} memory
 * @property {Record<string, string>} versions
 * @property {boolean} healthy
 * @property {string} [failure]
 * @property {{queued_jobs: number, running_jobs: number}} load
 * @property {Sensors} [sensors]
 *
 * @typedef {object} Sensors
 * @property {number} [utilization]
 * @property {number} [memory_used_bytes]
 * @property {number} [temperature_celsius]
 * @property {number} [power_watts]
 * @property {number} [power_limit_watts]
 *
 * @typedef {{name: string, pipeline: string, source: string, sinks: string[], status: StreamStatus}} Stream
 *
 * @typedef {object} StreamStatus
 * @property {"running" | "paused" | "failing"} state
 * @property {number | null} lag
 * @property {number | null} keys
 * @property {number} partitions
 * @property {number} restoring
 * @property {number} records
 * @property {number} dead_letters
 * @property {number} state_bytes
 * @property {{code: string, detail: string, at: string} | null} problem
 *
 * @typedef {object} Operation
 * @property {string} name
 * @property {string} summary
 * @property {string[]} inputs
 * @property {Param[]} params
 * @property {string} [revision] only a saved pipeline has one
 * @property {string} [family] only a built-in has one
 * @property {{inputs: Record<string, unknown>, params: Record<string, string>}} [example] likewise
 *
 * @typedef {object} Param
 * @property {string} name
 * @property {string} type
 * @property {string[]} [choices]
 * @property {boolean} required
 * @property {string} [default]
 * @property {string} description
 *
 * @typedef {{name: string, dtype?: string, shape?: number[]}} DeclaredInput
 * @typedef {{id: string, inputs?: Record<string, unknown> | unknown[], params?: Record<string, unknown>}} StepHead
 * @typedef {StepHead & {steps: Step[], while?: string, next: Record<string, string>}} Loop
 * @typedef {(StepHead & {op: string}) | Loop} Step
 * @typedef {{inputs?: (string | DeclaredInput)[], steps: Step[]}} Pipeline
 * @typedef {{tensor: string, dtype: string, shape: number[]}} StoredTensor
 * @typedef {{dtype: string, shape: number[], data: unknown}} JsonTensor
 *
 * @typedef {object} Result
 * @property {string} device
 * @property {Record<string, JsonTensor>} outputs
 * @property {[name: string, seconds: number][]} phases
 * @property {Profile} [profile]
 *
 * @typedef {{kind: string, steps: string[]}} Kernel
 * @typedef {{kernels: (Kernel & {seconds: number, runs: number})[], parts: number}} Profile
 *
 * @typedef {object} Plan
 * @property {{id: string, outputs: Record<string, {dtype: string, shape: number[]}>}[]} steps
 * @property {(Kernel & {estimated_seconds: number})[]} kernels
 * @property {number} device_bytes
 * @property {number} estimated_seconds
 * @property {number} parts
 */

const READ_LIMITS = { seconds: 5, bytes: 64 * 1024 * 1024 };
const JOB_LIMITS = { seconds: 60, bytes: 4 * 1024 * 1024 };

/** A call that gave nothing to show. Its message is for the visitor. */
export class Problem extends Error {
  /**
   * @param {string} title
   * @param {string} detail
   * @param {{status?: number, code?: string}} answer what the service said, if it did
   */
  constructor(title, detail, { status, code } = {}) {
    super(detail);
    this.title = title;
    this.status = status;
    this.code = code;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof Problem ? error : new Problem("The answer could not be read", String(error));
  }
}

/**
 * @param {Response} response
 * @param {number} maxBytes
 */
async function readText(response, maxBytes) {
  const reader = response.body?.getReader();
  const chunks = [];
  let size = 0;
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    size += next.value.length;
    if (size > maxBytes) {
      await reader?.cancel();
      throw new Problem(
        "The result is too large to show",
        `This page reads up to ${format.bytes(maxBytes)} of JSON. Fetch larger results as .npy with another client.`,
      );
    }
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

/**
 * @param {Response} response
 * @param {string} text
 */
function problemOf({ status, headers }, text) {
  if (!headers.get("Content-Type")?.startsWith("application/problem+json")) {
    return new Problem("The request failed", `The answer was HTTP status ${status}.`, { status });
  }
  const { title, detail, code, step } = JSON.parse(text);
  return new Problem(step ? `${title}, in step ${step}` : title, detail, { status, code });
}

/**
 * @param {string} path
 * @param {{seconds: number, bytes: number}} limits
 * @param {{body: string, signal: AbortSignal}} [post]
 */
async function call(path, limits, post) {
  const key = currentKey();
  const timeout = AbortSignal.timeout(limits.seconds * 1000);
  try {
    const response = await fetch(path, {
      method: post ? "POST" : "GET",
      headers: { ...(post && { "Content-Type": "application/json" }), ...(key && { Authorization: `Bearer ${key}` }) },
      body: post?.body,
      cache: "no-store",
      signal: post ? AbortSignal.any([timeout, post.signal]) : timeout,
    });
    const text = await readText(response, limits.bytes);
    if (!response.ok) {
      throw problemOf(response, text);
    }
    return { text, headers: response.headers };
  } catch (error) {
    if (error instanceof Problem) {
      throw error;
    }
    const reason = timeout.aborted ? `No answer came within ${limits.seconds} seconds.` : "The connection failed.";
    throw new Problem("The service did not answer", reason);
  }
}

/** @param {string} path */
async function read(path) {
  return JSON.parse((await call(path, READ_LIMITS)).text);
}

/** @returns {Promise<Status>} */
export function fetchStatus() {
  return read("v1/status");
}

/** @returns {Promise<Device[]>} */
export async function fetchDevices() {
  return (await read("v1/devices")).devices;
}

/** @returns {Promise<Stream[]>} */
export async function fetchStreams() {
  return (await read("v1/streams")).streams;
}

/** @returns {Promise<Operation[]>} */
export async function fetchOperations() {
  return (await read("v1/ops")).ops;
}

/**
 * @param {string} name
 * @returns {Promise<Pipeline>}
 */
export function fetchPipeline(name) {
  return read(`v1/pipelines/${encodeURIComponent(name)}`);
}

/** @returns {Promise<StoredTensor[]>} */
export async function fetchTensors() {
  return (await read("v1/tensors")).tensors;
}

/**
 * Keeps as text the 64-bit integers that a double would round.
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function keepDigits(_key, value, context) {
  const rounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return rounded && context?.source ? context.source : value;
}

/**
 * @param {string} name
 * @param {URLSearchParams} params
 * @param {string} body
 * @param {AbortSignal} signal closes the connection, which cancels the job
 * @returns {Promise<Result>}
 */
export async function runOperation(name, params, body, signal) {
  const { text, headers } = await call(`v1/ops/${encodeURIComponent(name)}?${params}`, JOB_LIMITS, { body, signal });
  const timings = [...(headers.get("Server-Timing") ?? "").matchAll(/(\w+);dur=([\d.]+)/g)];
  return {
    ...JSON.parse(text, keepDigits),
    phases: timings.map(([, phase, millis]) => [phase, Number(millis) / 1000]),
  };
}

/**
 * @param {string} name
 * @param {URLSearchParams} params
 * @param {string} inputs as JSON
 * @param {AbortSignal} signal
 * @returns {Promise<Plan>}
 */
export async function planOperation(name, params, inputs, signal) {
  const body = `{"op": ${JSON.stringify(name)}, "inputs": ${inputs}}`;
  return JSON.parse((await call(`v1/plans?${params}`, JOB_LIMITS, { body, signal })).text);
}
