#!/usr/bin/env python3
"""What ten times the batch costs, in each wire format.

    scaling.py [--port 8080] [--largest 100000]

The job inverts 8 x 8 matrices, so that the answer is as large as the request. A time is from the first byte sent to the
last byte read, on one connection. The sizes take turns, and each has the median of its samples. Every size and format
is checked against NumPy first.
"""

import argparse
import statistics
import time
from http.client import HTTPConnection

from clients import PATIENCE_SECONDS
from formats import FORMATS, Encoded
from workloads import Job, matrices

ORDER = 8
MIN_ROUNDS = 3
MIN_SECONDS = 2
READ_BYTES = 1 << 20


def send(connection: HTTPConnection, request: Encoded) -> float:
    """The answer is read into one small buffer, so that the client's allocator is not timed."""
    buffer = bytearray(READ_BYTES)
    began = time.perf_counter()
    connection.request("POST", request.path, request.body, request.headers)
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(f"{response.status}: {response.read()!r}")
    while response.readinto(buffer):
        pass
    return time.perf_counter() - began


def median_seconds(port: int, jobs: list[Job], requests: list[Encoded]) -> list[float]:
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    for job, request in zip(jobs, requests, strict=True):
        connection.request("POST", request.path, request.body, request.headers)
        job.require_right(request.read(connection.getresponse().read()))
    rounds: list[list[float]] = []
    began = time.perf_counter()
    while len(rounds) < MIN_ROUNDS or time.perf_counter() - began < MIN_SECONDS:
        rounds.append([send(connection, request) for request in requests])
    return [statistics.median(samples) for samples in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--largest", type=int, default=100_000, help="the matrices in the largest batch")
    args = parser.parse_args()
    batches = [10**power for power in range(1, 9) if 10**power <= args.largest]
    jobs = [Job("inv", matrices(batch, order=ORDER)) for batch in batches]
    print(f"{'ms (growth)':14}", *(f"{batch:15,}" for batch in batches))
    for name, encode in FORMATS.items():
        seconds = median_seconds(args.port, jobs, [encode(job) for job in jobs])
        growths = ["", *(f"({later / earlier:.1f}x)" for earlier, later in zip(seconds, seconds[1:], strict=False))]
        print(f"{name:14}", *(f"{taken * 1e3:7.2f} {growth:7}" for taken, growth in zip(seconds, growths, strict=True)))


if __name__ == "__main__":
    main()
