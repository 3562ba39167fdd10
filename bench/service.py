#!/usr/bin/env python3
"""End-to-end speed over loopback HTTP: a running Warpline beside the Python baselines, in one run.

    service.py [--port 8080] [--only small-solve,bulk-fft] [--baselines torch:4,torch:8,numpy:12]

Every server's answer is checked against NumPy before it is timed, and any failed request voids
the figure, which is the median of three samples. The ratio is against the best baseline of that
row. "echo" is what a bare socket moves with the same bytes in and out and no work. Needs wrk,
aiohttp, uvloop, SciPy and, for the torch baselines, a GPU. A full run takes about six minutes.
"""

import argparse
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from clients import check, read_message, save_pipeline, time_with_threads, time_with_wrk
from workloads import WORKLOADS, Job, Workload


def measure(label: str, ports: list[int], load: Workload, warm: int, seconds: int) -> float:
    """`ports` is the server's port, then those of its workers, if it has any."""
    timer = time_with_threads if load.bulk else time_with_wrk
    try:
        if label != "echo":
            check(ports[0], load)
        timer(ports, load, warm)
        result = sorted((timer(ports, load, seconds) for _ in range(3)), key=lambda sample: sample["rate"])[1]
    except (OSError, RuntimeError, ValueError, EOFError) as failure:
        print(f"  {load.name:14} {label:9} FAILED {failure}")
        return float("nan")
    latency = f"p50 {result['p50']:8.0f} us  p99 {result['p99']:8.0f} us"
    print(f"  {load.name:14} {label:9} {result['rate']:11.1f} jobs/s  {latency}")
    return result["rate"]


@contextmanager
def baseline(spec: str, port: int) -> Iterator[list[int]]:
    engine, workers = spec.split(":")
    script = Path(__file__).with_name("baseline_server.py")
    command = [sys.executable, str(script), "--engine", engine, "--workers", workers, "--port", str(port)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
    try:
        assert process.stdout is not None
        for _ in range(int(workers)):
            process.stdout.readline()
        yield list(range(port, port + 1 + int(workers)))
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def echo_server(job: Job) -> int:
    listener = socket.create_server(("127.0.0.1", 0))
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % job.expected.nbytes + bytes(job.expected.nbytes)

    def talk(peer: socket.socket) -> None:
        stream, into = peer.makefile("rb"), memoryview(bytearray(len(job.body)))
        while read_message(stream, into)[0]:
            peer.sendall(answer)

    def accept() -> None:
        while True:
            threading.Thread(target=talk, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return int(listener.getsockname()[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1; 0 leaves it out")
    parser.add_argument("--only", default="")
    parser.add_argument("--baselines", default="torch:4,torch:8,numpy:12")
    parser.add_argument("--seconds", type=int, default=1, help="of each sample")
    args = parser.parse_args()
    loads = [w for w in WORKLOADS.values() if not args.only or w.name in args.only.split(",")]

    ours: dict[str, float] = {}
    echo: dict[str, float] = {}
    theirs: dict[str, dict[str, float]] = {w.name: {} for w in loads}
    if args.port:
        save_pipeline(args.port)
    for index, load in enumerate(loads):
        if args.port:
            ours[load.name] = measure("warpline", [args.port], load, 3 if index else 8, args.seconds)
        if load.bulk:
            echo[load.name] = measure("echo", [echo_server(load.jobs[0])], load, 1, args.seconds)
    for index, spec in enumerate(filter(None, args.baselines.split(","))):
        with baseline(spec, 18100 + 100 * index) as ports:
            for load in loads:
                theirs[load.name][spec] = measure(spec, ports, load, 1, args.seconds)

    print(f"\n{'jobs/s':14} {'warpline':>11} {'baseline':>11} {'which':9} {'ratio':>6} {'of echo':>8}")
    for name, rates in theirs.items():
        which, best = max(((s, r) for s, r in rates.items() if r > 0), key=lambda p: p[1], default=("-", np.nan))
        rate = ours.get(name, np.nan)
        share = f"{rate / echo[name]:8.0%}" if name in echo else ""
        print(f"{name:14} {rate:11.1f} {best:11.1f} {which:9} {rate / best:6.2f} {share}")


if __name__ == "__main__":
    main()
