#!/usr/bin/env python3
"""Streams on a Kafka broker: their rates, their latency, and what it takes to restore their state.

    streams.py [--broker 127.0.0.1:9092] [--only kalman,welch,latency,restore] [--jar JAR] [--classes FOLDER]

    kalman   A six-state Kalman filter for each key, in turns with a plain transactional loop that writes as much
    welch    Raw frames of 4,096 int16 samples through `welch`
    latency  From when a record is due until its result is read committed, for the Kalman filter at a fixed rate
    restore  The time and memory to restore the filter's state after a clean stop, and for ten times the keys

It starts services of its own, and needs the `warpline` package, and `java` and `jcmd` on the PATH. Give it a broker of
its own, with room for 12 GB. Some keys' results of each rate's sample are checked against NumPy.
"""

import argparse
import base64
import json
import re
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import warpline as wl

import stream_workloads
from clients import PATIENCE_SECONDS, fetch
from kafka_programs import Kafka
from launcher import Server, add_jar_option, launched
from stream_workloads import Workload

RUN = f"bench-{uuid.uuid4().hex[:8]}"
"""The services' consumer group, and the beginning of every topic's name."""

WELCH_KEYS = 1000
LATENCY_WARM_UP_SECONDS = 4
POLL_SECONDS = 0.01
MB = 1e6

Status = dict[str, Any]


@dataclass
class Stream:
    server: Server
    name: str

    @property
    def prefix(self) -> str:
        """Of the names of its consumer group and its changelog."""
        return f"{RUN}.streams.{self.name}."

    def save(self, document: dict[str, Any]) -> None:
        fetch(self.server.port, f"/v1/streams/{self.name}", json.dumps(document).encode(), "PUT")

    def delete(self) -> None:
        fetch(self.server.port, f"/v1/streams/{self.name}", method="DELETE")

    def status(self) -> Status:
        status: Status = json.loads(fetch(self.server.port, f"/v1/streams/{self.name}"))["status"]
        return status

    def wait(self, is_reached: Callable[[Status], bool]) -> Status:
        deadline = time.perf_counter() + PATIENCE_SECONDS
        while not is_reached(status := self.status()):
            if time.perf_counter() > deadline:
                raise RuntimeError(f"the stream is stuck: {status}")
            time.sleep(POLL_SECONDS)
        return status

    def await_serving(self, partitions: int) -> Status:
        return self.wait(lambda status: (status["partitions"], status["restoring"]) == (partitions, 0))

    def await_records(self, records: int) -> Status:
        return self.wait(lambda status: status["records"] == records)


@contextmanager
def service(kafka: Kafka, folder: str | None = None) -> Iterator[Server]:
    with launched(kafka.jar, folder=folder, KAFKA_BOOTSTRAP_SERVERS=kafka.broker, KAFKA_GROUP_ID=RUN) as server:
        wl.connect(f"http://127.0.0.1:{server.port}")
        yield server


def check_written(
    kafka: Kafka, stream: Stream, load: Workload, sink: str, keys: int, records: int
) -> list[dict[str, Any]]:
    """Deletes a stream that has run, and returns what it wrote to its sink and, if it has one, to its changelog."""
    if (status := stream.status())["dead_letters"]:
        raise RuntimeError(f"records were refused: {status}")
    written = kafka.written(sink, *([stream.prefix] if status["keys"] else []))
    stream.delete()
    for key, results in written[0]["samples"].items():
        load.require_right(key, [base64.b64decode(result) for result in results], keys, records)
    return written


def stream_rate(
    kafka: Kafka, stream: Stream, load: Workload, source: str, sink: str, keys: int, records: int
) -> tuple[float, list[dict[str, Any]]]:
    """Records a second, and what it wrote."""
    rate = kafka.rate(stream.prefix, records, lambda: stream.save(load.document(source, sink)))
    return rate, check_written(kafka, stream, load, sink, keys, records)


def plain_rate(kafka: Kafka, loop: subprocess.Popen[str], task: dict[str, Any]) -> float:
    return kafka.rate(task["name"], task["records"], lambda: print(json.dumps(task), file=loop.stdin, flush=True))


def kalman(kafka: Kafka, server: Server, args: argparse.Namespace) -> None:
    load, name, records = stream_workloads.kalman(), f"{RUN}.kalman", args.records
    endings = [f"{turn}.{ending}" for turn in range(args.turns) for ending in ("out", "plain.out", "plain.state")]
    ours, theirs = [], []
    with kafka.topics(name, "in", *endings), kafka.started("PlainLoop") as loop:
        kafka.load(f"{name}.in", args.keys, load.values, 0, records)
        for turn in range(args.turns):
            stream, plain = Stream(server, f"kalman{turn}"), f"{name}.{turn}.plain"
            rate, written = stream_rate(kafka, stream, load, f"{name}.in", f"{name}.{turn}.out", args.keys, records)
            results, states = ({size: topic[size] for size in ("valueBytes", "headerBytes")} for topic in written)
            # Both topics have the same transactions' markers. Counting records would miss those already compacted.
            share = 1 - (written[0]["offsets"] - written[1]["offsets"]) / records
            task = {"name": plain, "source": f"{name}.in", "records": records, "statesPerRecord": share}
            task |= {"results": results | {"topic": f"{plain}.out"}, "states": states | {"topic": f"{plain}.state"}}
            ours.append(rate)
            theirs.append(plain_rate(kafka, loop, task))
            print(
                f"  stream {rate:9,.0f}/s   plain loop {theirs[-1]:9,.0f}/s   {rate / theirs[-1]:4.0%}   for each"
                f" record, a result of {results['valueBytes']} bytes and {share:.3f} states of {states['valueBytes']}"
            )
    print(
        f"kalman: {median(ours):,.0f} records/s over {args.keys:,} keys,"
        f" {median(ours) / median(theirs):.0%} of the plain loop's {median(theirs):,.0f}"
    )


def welch(kafka: Kafka, server: Server, args: argparse.Namespace) -> None:
    load, name, rates = stream_workloads.welch(), f"{RUN}.welch", []
    with kafka.topics(name, "in", *(f"{turn}.out" for turn in range(args.turns))):
        kafka.load(f"{name}.in", WELCH_KEYS, load.values, 0, args.frames)
        for turn in range(args.turns):
            stream, sink = Stream(server, f"welch{turn}"), f"{name}.{turn}.out"
            rates.append(stream_rate(kafka, stream, load, f"{name}.in", sink, WELCH_KEYS, args.frames)[0])
            print(f"  stream {rates[-1]:9,.0f}/s")
    print(f"welch: {median(rates):,.0f} records/s, {median(rates) * len(load.values[0]) / MB:,.0f} MB/s")


def latency(kafka: Kafka, server: Server, args: argparse.Namespace) -> None:
    load, name, stream = stream_workloads.kalman(), f"{RUN}.latency", Stream(server, "latency")
    with kafka.topics(name, "in", "out"):
        stream.save(load.document(f"{name}.in", f"{name}.out"))
        stream.await_serving(kafka.partitions)
        seconds = LATENCY_WARM_UP_SECONDS + args.seconds
        millis = kafka.latencies(f"{name}.in", f"{name}.out", args.keys, load.values, args.rate, seconds)
        stream.delete()
    print("  worst of each second, with the warm-up:", *(f"{ms:.0f}" for ms in millis.reshape(seconds, -1).max(1)))
    p50, p99, worst = np.percentile(millis[LATENCY_WARM_UP_SECONDS * args.rate :], [50, 99, 100])
    print(f"latency: p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms, at {args.rate:,} records/s")


def live_heap_bytes(server: Server) -> int:
    """The histogram follows a full collection."""
    histogram = subprocess.check_output(["jcmd", str(server.pid), "GC.class_histogram"], text=True)
    (live,) = re.findall(r"^Total +\d+ +(\d+)", histogram, re.MULTILINE)
    return int(live)


def restore(kafka: Kafka, args: argparse.Namespace) -> None:
    """One stream gains keys, by one record each, and its service is restarted at each size."""
    name, sizes, rows = f"{RUN}.restore", [0, args.restored_keys // 10, args.restored_keys], []
    with kafka.topics(name, "in", "out"), tempfile.TemporaryDirectory() as folder:
        with service(kafka, folder) as server:
            load, stream = stream_workloads.kalman(), Stream(server, "restore")
            stream.save(load.document(f"{name}.in", f"{name}.out"))
            held = stream.await_serving(kafka.partitions)["state_bytes"]
        for keys, more_keys in zip(sizes, [*sizes[1:], None], strict=True):
            with service(kafka, folder) as server:
                began, stream = time.perf_counter(), Stream(server, "restore")
                status = stream.await_serving(kafka.partitions)
                seconds = time.perf_counter() - began
                if status["state_bytes"] != held:
                    raise RuntimeError(f"it held {held} bytes of state before the restart, and now: {status}")
                rows.append([server.ready_seconds + seconds, seconds, live_heap_bytes(server) / MB, held / MB])
                if more_keys is None:
                    stream.delete()
                    break
                kafka.load(f"{name}.in", more_keys, load.values, keys, more_keys)
                held = stream.await_records(more_keys - keys)["state_bytes"]
    table = np.array(rows)
    table[:, 2] -= table[0, 2]
    titles = ["from launch, s", "from ready, s", "heap, MB", "state_bytes, MB"]
    print(f"{'keys':>11}", *(f"{title:>16}" for title in titles))
    for keys, row in zip(sizes, table, strict=True):
        print(f"{keys:11,}", *(f"{figure:16.2f}" for figure in row))
    print(f"{'restore: x':11}", *(f"{ratio:16.2f}" for ratio in table[2] / table[1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_jar_option(parser)
    parser.add_argument("--broker", default="127.0.0.1:9092")
    parser.add_argument("--classes", type=Path, help="the compiled Java programs, for a machine without a compiler")
    parser.add_argument("--only", default="kalman,welch,latency,restore")
    parser.add_argument("--partitions", type=int, default=8)
    parser.add_argument("--turns", type=int, default=3, help="samples of each rate")
    parser.add_argument("--keys", type=int, default=100_000)
    parser.add_argument("--records", type=int, default=3_000_000, help="for kalman")
    parser.add_argument("--frames", type=int, default=300_000, help="for welch")
    parser.add_argument("--rate", type=int, default=10_000, help="records a second, for latency")
    parser.add_argument("--seconds", type=int, default=8, help="for latency")
    parser.add_argument("--restored-keys", type=int, default=1_000_000)
    args = parser.parse_args()
    only = set(args.only.split(","))
    if unknown := only - {part.__name__ for part in (kalman, welch, latency, restore)}:
        parser.error(f"there is no part named {unknown.pop()}")
    kafka = Kafka(args.broker, args.jar, args.classes, args.partitions)
    try:
        if parts := [part for part in (kalman, welch, latency) if part.__name__ in only]:
            with service(kafka) as server:
                for part in parts:
                    part(kafka, server, args)
        if "restore" in only:
            restore(kafka, args)
    finally:
        # A service that ends soon after a stream's deletion leaves its changelog behind.
        kafka.run("Topics", "delete", RUN)


if __name__ == "__main__":
    main()
