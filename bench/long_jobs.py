#!/usr/bin/env python3
"""What three jobs of minutes' work do to another client, and how soon they stop once their timeout has passed.

    long_jobs.py [--port 8080] [--points 16000000] [--order 28000]

The default sizes are for a large GPU. While the three run, another client sums 16 MiB over and over. The device counts
as idle when no lane has a launch, and a launch lasts until the device has finished its work.
"""

import argparse
import io
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from urllib.error import HTTPError

import numpy as np

from clients import fetch, total

JOBS = 3
TIMEOUT_SECONDS = 1
ROUNDS = 3
POLL_SECONDS = 0.005
SUM_LENGTH = 4 << 20


def step(name: str, op: str, params: dict[str, object] | None = None, **inputs: str) -> dict[str, object]:
    return {"id": name, "op": op, "inputs": inputs, "params": params or {}}


DISTANCES = [
    step("column", "reshape", {"shape": [-1, 1]}, x="x"),
    step("differences", "subtract", a="column", b="x"),
    step("distances", "abs", x="differences"),
    step("totals", "sum", {"axis": 1}, x="distances"),
    step("largest", "max", x="totals"),
]
PRODUCTS = [
    step("square", "outer", a="x", b="x"),
    step("power", "matrix_power", {"n": 2**62 - 1}, a="square"),
    step("total", "sum", x="power"),
]


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def run_until_timeout(port: int, name: str) -> float:
    """Returns when the 504 came."""
    body = json.dumps({"x": {"tensor": name}}).encode()
    try:
        fetch(port, f"/v1/ops/{name}?timeout={TIMEOUT_SECONDS}", body)
    except HTTPError as error:
        if error.code != HTTPStatus.GATEWAY_TIMEOUT:
            raise RuntimeError(error.read().decode()) from error
        return time.perf_counter()
    raise RuntimeError("the job ended within its timeout: choose larger sizes")


def time_sum(port: int, ones: bytes) -> float:
    began = time.perf_counter()
    answer = fetch(port, "/v1/ops/sum", ones)
    took = time.perf_counter() - began
    if np.load(io.BytesIO(answer)) != SUM_LENGTH:
        raise RuntimeError("the sum is wrong")
    return took


def one_round(port: int, name: str, ones: bytes) -> tuple[list[float], float]:
    """The times of the other client's sums, and the time from the last 504 until the device is idle."""
    sums = []
    with ThreadPoolExecutor(JOBS) as clients:
        jobs = [clients.submit(run_until_timeout, port, name) for _ in range(JOBS)]
        while not all(job.done() for job in jobs):
            sums.append(time_sum(port, ones))
        answered = max(job.result() for job in jobs)
    while total(fetch(port, "/q/metrics"), "warpline_device_streams_busy") > 0:
        time.sleep(POLL_SECONDS)
    return sums, time.perf_counter() - answered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--points", type=int, default=16_000_000, help="between which all distances are summed")
    parser.add_argument("--order", type=int, default=28_000, help="of the matrix that is multiplied 122 times")
    args = parser.parse_args()
    ones = npy(np.ones(SUM_LENGTH, np.float32))
    print(f"alone: sum {1000 * statistics.median(time_sum(args.port, ones) for _ in range(9)):.0f} ms")

    for name, steps, length in ("distances", DISTANCES, args.points), ("products", PRODUCTS, args.order):
        fetch(args.port, f"/v1/pipelines/{name}", json.dumps({"inputs": ["x"], "steps": steps}).encode(), "PUT")
        fetch(args.port, f"/v1/tensors/{name}", npy(np.random.default_rng(1).random(length, np.float32)), "PUT")
        rounds = [one_round(args.port, name, ones) for _ in range(ROUNDS)]
        sums = [1000 * seconds for taken, _ in rounds for seconds in taken]
        print(
            f"{name}: sum {statistics.median(sums):.0f} ms at the median of {len(sums)}, {max(sums):.0f} ms at most;"
            f" idle at most {1000 * max(idle for _, idle in rounds):.0f} ms after the last 504"
        )
        fetch(args.port, f"/v1/tensors/{name}", method="DELETE")
        fetch(args.port, f"/v1/pipelines/{name}", method="DELETE")


if __name__ == "__main__":
    main()
