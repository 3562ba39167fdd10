#!/usr/bin/env python3
"""How long a new graph takes to plan, and whether jobs that differ only in a number share launches.

    planning.py [--port 8080] [--samples 15] [--seconds 4]

Each sample posts a graph that the service has not seen to /v1/plans. Its time is from the first byte sent to the last
byte read, so it also counts reading the document, loading the plan on the devices, and writing the answer. Then twenty
clients call one saved pipeline, first all with one gain and then each with its own. Every answer is checked.
"""

import argparse
import io
import json
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from http.client import HTTPConnection

import numpy as np

from clients import PATIENCE_SECONDS, fetch, total

SIZES = [100, 1000, 10_000]
WARM_UP_SECONDS = 10
UNARY = ["abs", "exp", "negative", "sqrt", "square"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum"]
WIDE_INPUTS = 16
MATRIX = {"dtype": "float32", "shape": [64, 64]}
CLIENTS = 20
GAIN_PIPELINE = {
    "inputs": ["x"],
    "params": {"gain": 1},
    "steps": [
        {"id": "scaled", "op": "multiply", "inputs": {"a": "x", "b": "$gain"}},
        {"id": "spectrum", "op": "rfft", "inputs": {"x": "scaled"}},
        {"id": "size", "op": "abs", "inputs": {"x": "spectrum"}},
        {"id": "mean", "op": "mean", "inputs": {"x": "size"}, "params": {"axis": 0}},
    ],
}

type Document = dict[str, object]


def chain(count: int, rng: random.Random) -> Document:
    """Each step reads the one before it."""
    steps = []
    for index in range(count):
        last = f"s{index - 1}" if index else "x"
        if rng.random() < 0.5:
            steps.append({"id": f"s{index}", "op": rng.choice(UNARY), "inputs": {"x": last}})
        else:
            steps.append({"id": f"s{index}", "op": rng.choice(BINARY), "inputs": {"a": last, "b": "x"}})
    return {"inputs": {"x": MATRIX}, "steps": steps}


def wide(count: int, rng: random.Random) -> Document:
    """Steps read any earlier values, with views, reductions and products among them. None is dead."""
    inputs = [f"x{index}" for index in range(WIDE_INPUTS)]
    values, unread = list(inputs), dict.fromkeys(inputs)
    steps: list[Document] = []

    def add(op: str, params: Document | None = None, **reads: str) -> str:
        name = f"s{len(steps)}"
        steps.append({"id": name, "op": op, "inputs": reads, "params": params or {}})
        for read in reads.values():
            unread.pop(read, None)
        unread[name] = None
        return name

    # A turn adds up to three steps, counting those that will sum the unread values.
    while len(steps) + len(unread) + 2 <= count:
        first, second, kind = rng.choice(values), rng.choice(values), rng.random()
        if kind < 0.05:
            values.append(add("matmul", a=first, b=second))
        elif kind < 0.15:
            values.append(add("matrix_transpose", x=first))
        elif kind < 0.25:
            values.append(add("subtract", a=first, b=add("mean", {"axis": rng.randrange(2)}, x=second)))
        elif kind < 0.5:
            values.append(add(rng.choice(UNARY), x=first))
        else:
            values.append(add(rng.choice(BINARY), a=first, b=second))
    ends = list(unread)
    while len(ends) > 1:
        ends.append(add("add", a=ends.pop(0), b=ends.pop(0)))
    while len(steps) < count:
        ends = [add("abs", x=ends[0])]
    return {"inputs": dict.fromkeys(inputs, MATRIX), "steps": steps}


def post(connection: HTTPConnection, path: str, body: bytes) -> bytes:
    connection.request("POST", path, body)
    response = connection.getresponse()
    answer = response.read()
    if response.status != 200:
        raise RuntimeError(f"{response.status}: {answer[:300]!r}")
    return answer


def plan_once(connection: HTTPConnection, document: Document) -> tuple[float, int]:
    """The seconds that it took, and the number of kernels."""
    body = json.dumps(document).encode()
    began = time.perf_counter()
    answer = post(connection, "/v1/plans", body)
    seconds = time.perf_counter() - began
    return seconds, len(json.loads(answer)["kernels"])


def time_planning(port: int, samples: int) -> None:
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    # Unseeded, so that a second run finds nothing in the service's cache.
    rng = random.Random()
    makers: list[Callable[[int, random.Random], Document]] = [chain, wide]
    until = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < until:
        plan_once(connection, rng.choice(makers)(SIZES[1], rng))
    print(f"{'graph':6} {'steps':>7} {'kernels':>8} {'median ms':>10} {'worst ms':>9} {'µs a step':>10}")
    for make in makers:
        for size in SIZES:
            times, kernels = zip(*(plan_once(connection, make(size, rng)) for _ in range(samples)), strict=True)
            median = statistics.median(times)
            figures = f"{median * 1e3:10.1f} {max(times) * 1e3:9.1f} {median / size * 1e6:10.1f}"
            print(f"{make.__name__:6} {size:7,} {statistics.median_low(kernels):8,} {figures}")


def call_with_gain(port: int, gain: float, until: float) -> int:
    """Returns how many jobs it sent."""
    x = np.random.default_rng(1).standard_normal((8, 512), np.float32)
    np.save(body := io.BytesIO(), x)
    expected = np.abs(np.fft.rfft(x * gain)).mean(axis=0)
    connection = HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    right: set[bytes] = set()
    jobs = 0
    while time.perf_counter() < until:
        answer = post(connection, f"/v1/ops/bench-gain?gain={gain}", body.getvalue())
        if answer not in right:
            np.testing.assert_allclose(np.load(io.BytesIO(answer)), expected, rtol=1e-4)
            right.add(answer)
        jobs += 1
    return jobs


def count_merging(port: int, seconds: float) -> None:
    fetch(port, "/v1/pipelines/bench-gain", json.dumps(GAIN_PIPELINE).encode(), "PUT")
    print(f"\n{'gains':>6} {'jobs/s':>9} {'jobs a launch':>14}")
    with ProcessPoolExecutor(CLIENTS) as clients:

        def run(gains: list[float], duration: float) -> int:
            return sum(clients.map(call_with_gain, [port] * CLIENTS, gains, [time.perf_counter() + duration] * CLIENTS))

        for gains in [1.5] * CLIENTS, [1.5 + client for client in range(CLIENTS)]:
            run(gains, seconds / 2)
            before = total(fetch(port, "/q/metrics"), "warpline_batch_jobs_count")
            jobs = run(gains, seconds)
            launches = total(fetch(port, "/q/metrics"), "warpline_batch_jobs_count") - before
            print(f"{len(set(gains)):6} {jobs / seconds:9,.0f} {jobs / launches:14.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--samples", type=int, default=15, help="new graphs of each kind and size")
    parser.add_argument("--seconds", type=float, default=4, help="of each row of gains")
    args = parser.parse_args()
    time_planning(args.port, args.samples)
    count_merging(args.port, args.seconds)


if __name__ == "__main__":
    main()
