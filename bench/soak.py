#!/usr/bin/env python3
"""Overloads Warpline with every kind of client at once, many of which vanish, then sees whether its memory returns.

    soak.py [--jar JAR] [--seconds 600] [--processes 4] [--broker 127.0.0.1:9092] [--classes FOLDER]

There are HTTP jobs of all sizes, jobs in shared memory, lazy Python clients, loops that are abandoned and, given a
broker, a stream. The service gets limits that these clients can pass. It fails unless some jobs are refused, every
answer is right or a 429, and each kind of memory returns to its level. For pinned, shared and device memory that is the
level at start-up. The heap and direct memory hold caches that the first requests fill, so theirs is taken after a short
round of the same traffic.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from multiprocessing import get_context
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import warpline as wl

import stream_workloads
from clients import fetch, save_pipeline, total
from kafka_programs import Kafka
from launcher import Server, add_jar_option, launched
from package_traffic import run_and_kill
from streams import RUN, Stream, check_written
from traffic import run_clients

LIMITS = {"WARPLINE_MAX_JOBS": "64", "WARPLINE_HOST_MEMORY": "1G"}
CLIENTS_IN_A_PROCESS = {"small": 48, "medium": 16, "large": 4}
REQUIRED = ["right", "refused with 429", "right from shared arrays", "right from lazy arrays", "left in a loop"]
FIRST_ROUND_SHARE = 30
STREAM_PARTITIONS = 4
STREAM_KEYS = 1000
RECORDS_IN_A_BURST = 10_000
SECONDS_BETWEEN_BURSTS = 3
MIB = 1 << 20

SETTLE_SECONDS = 150
"""A killed client's arrays expire, and then the pools give back what has been idle for one to two minutes."""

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
        "shared": total(metrics, "warpline_host_memory_shared_bytes"),
        "mappings": Path(f"/proc/{server.pid}/maps").read_text().count("memfd:warpline"),
        "device": total(metrics, "warpline_device_memory_held_bytes"),
    }


def java_memory(server: Server) -> dict[str, float]:
    """The JVM counts as "Other" all that Java code allocates outside the heap, Netty's buffers included."""
    jcmd(server, "GC.run")
    heap = total(fetch(server.port, "/q/metrics"), "jvm_gc_live_data_size_bytes")
    (direct,) = re.findall(r"Other \(reserved=\d+, committed=(\d+)", jcmd(server, "VM.native_memory", "scale=B"))
    return {"heap": heap, "direct": float(direct)}


@contextmanager
def streaming(server: Server, kafka: Kafka, seconds: int, outcomes: Counter[str]) -> Iterator[None]:
    """A Kalman filter for each key gets bursts of records. Every record must be answered, and some keys are checked."""

    def feed() -> int:
        records, until = 0, time.monotonic() + seconds
        while time.monotonic() < until:
            kafka.load(f"{name}.in", STREAM_KEYS, load.values, records, records + RECORDS_IN_A_BURST)
            records += RECORDS_IN_A_BURST
            time.sleep(SECONDS_BETWEEN_BURSTS)
        return records

    wl.connect(f"http://127.0.0.1:{server.port}")
    load, stream = stream_workloads.kalman(), Stream(server, f"soak{seconds}")
    name = f"{RUN}.{stream.name}"
    with kafka.topics(name, "in", "out"), ThreadPoolExecutor(1) as feeder:
        stream.save(load.document(f"{name}.in", f"{name}.out"))
        stream.await_serving(kafka.partitions)
        fed = feeder.submit(feed)
        yield
        outcomes["records answered during the overload"] += stream.status()["records"]
        outcomes["records of the stream"] += stream.await_records(fed.result())["records"]
        check_written(kafka, stream, load, f"{name}.out", STREAM_KEYS, fed.result())


def overload(server: Server, socket: str, kafka: Kafka | None, processes: int, seconds: int) -> Counter[str]:
    groups = list(CLIENTS_IN_A_PROCESS.items()) * processes
    unix, tcp = f"unix:{socket}", f"http://127.0.0.1:{server.port}"
    programs = [("shared", unix), ("shared", unix), ("lazy", unix), ("lazy", tcp), ("loops", tcp)]
    outcomes: Counter[str] = Counter()
    with (
        streaming(server, kafka, seconds, outcomes) if kafka else nullcontext(),
        ProcessPoolExecutor(len(groups) + len(programs), get_context("spawn")) as pool,
    ):
        running = [pool.submit(run_and_kill, kind, url, seconds) for kind, url in programs]
        running += [pool.submit(run_clients, server.port, kind, count, seconds) for kind, count in groups]
        for group in running:
            outcomes += group.result()
    return outcomes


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
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--processes", type=int, default=4, help="of HTTP clients, for each size of job")
    parser.add_argument("--broker", help="a Kafka broker of its own, for the stream")
    parser.add_argument("--classes", type=Path, help="the compiled Java programs, for a machine without a compiler")
    args = parser.parse_args()
    kafka = Kafka(args.broker, args.jar, args.classes, STREAM_PARTITIONS) if args.broker else None
    settings = LIMITS | ({"KAFKA_BOOTSTRAP_SERVERS": args.broker, "KAFKA_GROUP_ID": RUN} if kafka else {})
    with (
        tempfile.TemporaryDirectory() as folder,
        launched(
            args.jar, "-XX:NativeMemoryTracking=summary", folder=None, WARPLINE_SOCKET=f"{folder}/socket", **settings
        ) as server,
    ):
        socket = f"{folder}/socket"
        save_pipeline(server.port)
        at_start = holdings(server)
        outcomes = overload(server, socket, kafka, args.processes, args.seconds // FIRST_ROUND_SHARE)
        warm = java_memory(server)
        outcomes += overload(server, socket, kafka, args.processes, args.seconds)
        print(*(f"{count:12,} {outcome}" for outcome, count in outcomes.most_common()), sep="\n", flush=True)
        loaded = holdings(server) | java_memory(server)
        after = settle(server, at_start) | java_memory(server)

    print(f"{'bytes':14} {'level':>14} {'load ends':>14} {'afterwards':>14}")
    for name, level in (at_start | warm).items():
        print(f"{name:14} {level:14,.0f} {loaded[name]:14,.0f} {after[name]:14,.0f}")
    faults = [outcome for outcome in outcomes if outcome.startswith("FAILED")]
    faults += [f"{name} did not return" for name in at_start if after[name] > at_start[name]]
    faults += [f"{name} did not return" for name in warm if after[name] > warm[name] + CACHE_SLACK_BYTES]
    faults += [f"no job was {outcome}" for outcome in REQUIRED if not outcomes[outcome]]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
