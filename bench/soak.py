#!/usr/bin/env python3
"""Overloads Warpline with mixed traffic and vanishing clients, then sees whether its memory returns.

    soak.py [--jar JAR] [--seconds 300] [--processes 4]

The service gets limits that these clients can pass. It fails unless some jobs are refused, every answer is right or a
429, and each kind of memory returns to its level. For pinned and device memory that is the level at start-up. The heap
and direct memory hold caches that the first requests fill, so theirs is taken after a short round of the same traffic.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

os.environ.setdefault("OMP_NUM_THREADS", "1")

from clients import fetch, save_pipeline, total
from launcher import Server, add_jar_option, launched
from traffic import run_clients

LIMITS = {"WARPLINE_MAX_JOBS": "64", "WARPLINE_HOST_MEMORY": "512M"}
CLIENTS_IN_A_PROCESS = {"small": 48, "medium": 16, "large": 4}
FIRST_ROUND_SHARE = 15
MIB = 1 << 20

SETTLE_SECONDS = 130
"""The pools give back what has been idle for one to two minutes."""

CACHE_SLACK_BYTES = 16 * MIB
"""Caches of the JVM and of Netty, each with a limit of its own, can fill further after the first round."""


def jcmd(server: Server, *command: str) -> str:
    return subprocess.check_output(["jcmd", str(server.pid), *command], text=True)


def holdings(server: Server) -> dict[str, float]:
    """What must return exactly."""
    metrics = fetch(server.port, "/q/metrics")
    return {
        "jobs in flight": total(metrics, "warpline_jobs_in_flight"),
        "reserved": total(metrics, "warpline_host_memory_used_bytes"),
        "pinned": total(metrics, "warpline_host_memory_pinned_bytes"),
        "device": total(metrics, "warpline_device_memory_held_bytes"),
    }


def java_memory(server: Server) -> dict[str, float]:
    """The JVM counts as "Other" all that Java code allocates outside the heap, Netty's buffers included."""
    jcmd(server, "GC.run")
    heap = total(fetch(server.port, "/q/metrics"), "jvm_gc_live_data_size_bytes")
    (direct,) = re.findall(r"Other \(reserved=\d+, committed=(\d+)", jcmd(server, "VM.native_memory", "scale=B"))
    return {"heap": heap, "direct": float(direct)}


def overload(server: Server, processes: int, seconds: int) -> Counter[str]:
    groups = list(CLIENTS_IN_A_PROCESS.items()) * processes
    with ProcessPoolExecutor(len(groups)) as pool:
        running = [pool.submit(run_clients, server.port, kind, count, seconds) for kind, count in groups]
        return sum((group.result() for group in running), Counter())


def settle(server: Server, levels: dict[str, float]) -> dict[str, float]:
    began = time.monotonic()
    while time.monotonic() - began < SETTLE_SECONDS and any(
        held > levels[name] for name, held in holdings(server).items()
    ):
        time.sleep(1)
    print(f"waited {time.monotonic() - began:.0f} s for the pools")
    return holdings(server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_jar_option(parser)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--processes", type=int, default=4, help="of clients, for each size of job")
    args = parser.parse_args()
    with launched(args.jar, "-XX:NativeMemoryTracking=summary", **LIMITS) as server:
        save_pipeline(server.port)
        at_start = holdings(server)
        outcomes = overload(server, args.processes, args.seconds // FIRST_ROUND_SHARE)
        warm = java_memory(server)
        outcomes += overload(server, args.processes, args.seconds)
        print(*(f"{count:12,} {outcome}" for outcome, count in outcomes.most_common()), sep="\n", flush=True)
        loaded = holdings(server) | java_memory(server)
        after = settle(server, at_start) | java_memory(server)

    print(f"{'bytes':14} {'level':>14} {'load ends':>14} {'afterwards':>14}")
    for name, level in (at_start | warm).items():
        print(f"{name:14} {level:14,.0f} {loaded[name]:14,.0f} {after[name]:14,.0f}")
    faults = [outcome for outcome in outcomes if outcome.startswith("FAILED")]
    faults += [f"{name} did not return" for name in at_start if after[name] > at_start[name]]
    faults += [f"{name} did not return" for name in warm if after[name] > warm[name] + CACHE_SLACK_BYTES]
    faults += [f"no job was {outcome}" for outcome in ("right", "refused with 429") if not outcomes[outcome]]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
