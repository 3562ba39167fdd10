#!/usr/bin/env python3
"""How many small solves a second are accepted as asynchronous jobs, and finished.

    asynchronous.py [--port 8080] [--seconds 5] [--connections 256]

Clients submit for that long, and a sample lasts until the last of their jobs has its result in the store. Any refused
or failed job ends the run, and the newest results are checked against NumPy. The row is the median of three samples.
"""

import argparse
import dataclasses
import json
import time

from clients import PATIENCE_SECONDS, fetch, time_with_wrk, total
from workloads import WORKLOADS, Workload, read_npy

SAMPLES = 3
CHECKED_JOBS = 100


def listed(port: int, states: str, limit: int) -> list[dict[str, str]]:
    jobs: list[dict[str, str]] = json.loads(fetch(port, f"/v1/jobs?state={states}&limit={limit}"))["jobs"]
    return jobs


def succeeded(port: int) -> float:
    """A job is counted once its result is on disk."""
    return total(fetch(port, "/q/metrics"), "warpline_jobs_total", 'outcome="succeeded"')


def sample(port: int, load: Workload, seconds: int) -> dict[str, float]:
    failed_before = listed(port, "failed", 1)
    before, began = succeeded(port), time.perf_counter()
    accepting = time_with_wrk([port], load, seconds, prefer="respond-async")
    while listed(port, "queued,running", 1):
        if time.perf_counter() - began > PATIENCE_SECONDS:
            raise RuntimeError("jobs are left unfinished")
        time.sleep(0.01)
    elapsed = time.perf_counter() - began
    if (failed := listed(port, "failed", 1)) != failed_before:
        raise RuntimeError(f"a job failed: {failed}")
    for job in listed(port, "succeeded", CHECKED_JOBS):
        load.jobs[0].require_right(read_npy(fetch(port, f"/v1/jobs/{job['id']}/result")))
    return accepting | {"finished": (succeeded(port) - before) / elapsed}


def describe(taken: dict[str, float]) -> str:
    return (
        f"{taken['finished']:.0f} jobs/s accepted and finished; "
        f"{taken['rate']:.0f}/s accepted, with a 202 after p50 {taken['p50']:.0f} us, p99 {taken['p99']:.0f} us"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--seconds", type=int, default=5, help="for which clients submit, in each sample")
    parser.add_argument("--connections", type=int, default=256)
    args = parser.parse_args()
    load = dataclasses.replace(WORKLOADS["small-solve"], connections=args.connections)
    print("  warm-up", describe(sample(args.port, load, args.seconds)))
    samples = []
    for _ in range(SAMPLES):
        samples.append(sample(args.port, load, args.seconds))
        print("  sample ", describe(samples[-1]))
    print("async-solve:", describe(sorted(samples, key=lambda taken: taken["finished"])[SAMPLES // 2]))


if __name__ == "__main__":
    main()
