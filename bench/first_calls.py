#!/usr/bin/env python3
"""Times the first call of graphs that the service has never seen, in milliseconds by the client's clock.

Each graph is a random chain of element-wise steps on a stored tensor, with a last step that the row names. The columns:

    first     the first call, as a median and as the slowest
    waiting   the first call of another such graph, with `Prefer: compiled`
    compiled  a later call, once the graph has its own kernels
    unfused   the device's time for the same steps as a job each

With an empty kernel cache, give the service half a minute first to compile its basic kernels.
"""

import argparse
import json
import random
import re
import statistics
import time
from typing import Any
from urllib.request import Request, urlopen

import numpy as np

from clients import PATIENCE_SECONDS, fetch
from workloads import npy_of

UNARY = ["abs", "negative", "square"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum"]
INPUT, OUTPUT = "first-calls-in", "first-calls-out"
ROW_LENGTH = 1024

# The rows of the input, the steps in a chain, and the last step.
CASES: list[tuple[int, int, str]] = [
    (4, 10, "abs"),
    (4, 10, "sum"),
    (4, 10, "fft"),
    (4, 60, "sum"),
    (65536, 10, "abs"),
    (65536, 10, "sum"),
    (65536, 10, "fft"),
]

Step = dict[str, Any]


def chain(length: int, last: str) -> list[Step]:
    steps, source = [], "x"
    for number, op in enumerate([*random.choices(UNARY + BINARY, k=length - 1), last]):
        inputs = {"a": source, "b": "x"} if op in BINARY else {"x": source}
        source = f"s{number}"
        steps.append({"id": source, "op": op, "inputs": inputs})
    return steps


def call(port: int, steps: list[Step], compiled: bool) -> tuple[float, float]:
    """The client's time and the device's."""
    job = {"inputs": {"x": {"tensor": INPUT}}, "steps": steps, "outputs": {"result": steps[-1]["id"]}, "store": OUTPUT}
    headers = {"Prefer": "compiled"} if compiled else {}
    request = Request(f"http://127.0.0.1:{port}/v1/jobs", json.dumps(job).encode(), headers)
    began = time.perf_counter()
    with urlopen(request, timeout=PATIENCE_SECONDS) as response:
        response.read()
        wall = (time.perf_counter() - began) * 1e3
        return wall, float(re.findall(r"compute;dur=([\d.]+)", response.headers["Server-Timing"])[0])


def unfused(port: int, steps: list[Step]) -> float:
    alone = [step | {"inputs": dict.fromkeys(step["inputs"], "x")} for step in steps]
    return sum(min(call(port, [step], True)[1] for _ in range(2)) for step in alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--graphs", type=int, default=9, help="new graphs for each figure")
    args = parser.parse_args()
    titles = ["rows", "steps", "last", "first", "slowest", "waiting", "compiled", "unfused"]
    print("".join(f"{title:>10}" for title in titles))
    for rows, length, last in CASES:
        x = np.random.default_rng(1).uniform(-1, 1, (rows, ROW_LENGTH)).astype(np.float32)
        fetch(args.port, f"/v1/tensors/{INPUT}", npy_of(x), "PUT")
        graphs = [chain(length, last) for _ in range(args.graphs)]
        waiting = [call(args.port, chain(length, last), True)[0] for _ in graphs]
        first = [call(args.port, steps, False)[0] for steps in graphs]
        compiled = [min(call(args.port, steps, True)[0] for _ in range(3)) for steps in graphs]
        figures = [statistics.median(first), max(first), statistics.median(waiting), statistics.median(compiled)]
        figures.append(unfused(args.port, graphs[0]))
        print(f"{rows:10}{length:10}{last:>10}" + "".join(f"{figure:10.1f}" for figure in figures), flush=True)
    for name in INPUT, OUTPUT:
        fetch(args.port, f"/v1/tensors/{name}", method="DELETE")


if __name__ == "__main__":
    main()
