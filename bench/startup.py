#!/usr/bin/env python3
"""How soon Warpline is ready, how long the first job of each common operation takes, and what it uses when idle.

    startup.py [--jar JAR] [--starts 4] [--idle-seconds 20]

A first start fills the kernel cache, and is not counted. In each later one, another operation goes first. Every answer
is checked against NumPy.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from clients import Connection
from launcher import add_jar_option, launched
from workloads import Job, matrices, product, read_npy, real, row_sums, signal_of, solve

SETTLE_SECONDS = 15


def common_jobs() -> dict[str, Job]:
    return {
        "solve": solve(),
        "matmul": product(256),
        "fft": Job("fft", signal_of(1024)),
        "sum": row_sums(4, 1024),
        "rfft": Job("rfft", real(8, 4096)),
        "ifft, complex128": Job("ifft", signal_of(2048).astype(np.complex128)),
        "fft2": Job("fft2", signal_of(64, 256)),
        "matmul, float64": Job("matmul", real(100, 50).astype(np.float64), real(50, 70).astype(np.float64)),
        "matmul, batched": Job("matmul", real(64, 16, 16), real(64, 16, 16)),
        "solve, 100 x 100": Job("solve", matrices(order=100).astype(np.float64), real(100, 1).astype(np.float64)),
        "inv": Job("inv", matrices(8, order=16)),
        "mean": Job("mean?axis=-1", real(100, 300)),
        "max": Job("max?axis=-1", real(10, 5000)),
    }


def first_millis(port: int, job: Job) -> float:
    connection = Connection(port, job)
    began = time.perf_counter()
    answer = connection.call()
    elapsed = time.perf_counter() - began
    job.require_right(read_npy(answer))
    return elapsed * 1e3


def cpu_seconds(pid: int) -> float:
    user_ticks, system_ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def idle_share(pid: int, seconds: int) -> float:
    time.sleep(SETTLE_SECONDS)
    before = cpu_seconds(pid)
    time.sleep(seconds)
    return (cpu_seconds(pid) - before) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_jar_option(parser)
    parser.add_argument("--starts", type=int, default=4)
    parser.add_argument("--idle-seconds", type=int, default=20)
    args = parser.parse_args()
    jobs = common_jobs()
    names = list(jobs)
    with launched(args.jar) as server:
        slowest = max(first_millis(server.port, job) for job in jobs.values())
        print(f"with the cache as found: ready in {server.ready_seconds:.2f} s, slowest first job {slowest:.0f} ms")

    rows: dict[str, list[float]] = {name: [] for name in ["ready", *names]}
    for start in range(args.starts):
        with launched(args.jar) as server:
            rows["ready"].append(server.ready_seconds * 1e3)
            for name in names[start:] + names[:start]:
                rows[name].append(first_millis(server.port, jobs[name]))
            if start == args.starts - 1 and args.idle_seconds:
                print(f"idle: {idle_share(server.pid, args.idle_seconds):.2%} of a core")
    for name, millis in rows.items():
        print(f"{name:18}", *(f"{taken:6.0f}" for taken in millis), "ms")


if __name__ == "__main__":
    main()
