#!/usr/bin/env python3
"""How the scheduler's estimates compare with the time that jobs take.

    estimates.py --port 8080 --refusing-port 8081 [--small]

The service on the first port runs each job on stored tensors. The second is its twin, started with
WARPLINE_MAX_JOB_TIME=1ms, whose 413 names the estimate. --small takes sizes for a CPU.
"""

import argparse
import io
import json
import re
from dataclasses import dataclass
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np

from clients import PATIENCE_SECONDS, fetch

Shapes = dict[str, tuple[int, ...]]


@dataclass
class Case:
    target: str
    dtype: str
    large: Shapes
    small: Shapes


def matrices(op: str, dtype: str, large: tuple[int, int], small: tuple[int, int]) -> Case:
    """Each size is a count and an order."""
    return Case(op, dtype, {"a": (*large, large[1])}, {"a": (*small, small[1])})


def outer(op: str, dtype: str) -> Case:
    return Case(op, dtype, {"a": (40_000, 1), "b": (40_000,)}, {"a": (2000, 1), "b": (2000,)})


def signals(op: str, length: int) -> Case:
    return Case(op, "float32", {"x": (100_000_000 // length, length)}, {"x": (4_000_000 // length, length)})


CASES = [
    outer("add", "float32"),
    outer("pow", "float64"),
    Case("vecdot", "float32", {"a": (4000, 1, 4000), "b": (4000, 4000)}, {"a": (200, 1, 200), "b": (200, 200)}),
    Case("matmul", "float32", {"a": (8000, 8000), "b": (8000, 8000)}, {"a": (2000, 2000), "b": (2000, 2000)}),
    Case("matmul", "complex128", {"a": (4000, 4000), "b": (4000, 4000)}, {"a": (1000, 1000), "b": (1000, 1000)}),
    signals("fft", 4096),
    signals("fft", 10_007),
    signals("topk?k=100", 10_000),
    signals("median_filter?size=7", 1000),
    matrices("inv", "float32", (100_000, 32), (5000, 32)),
    matrices("inv", "float32", (1000, 200), (100, 200)),
    matrices("inv", "float64", (1, 6000), (1, 1500)),
    matrices("qr", "float32", (20_000, 32), (2000, 32)),
    matrices("qr", "float64", (20, 500), (1, 1000)),
    matrices("eigh", "float32", (20_000, 32), (1000, 32)),
    matrices("eigh", "float32", (200, 200), (20, 200)),
    matrices("eigh", "float64", (1, 4000), (1, 1000)),
    matrices("svd", "float32", (20_000, 32), (500, 32)),
    matrices("svd", "float32", (200, 100), (50, 100)),
    matrices("svd", "float64", (1, 2000), (1, 700)),
    matrices("eig", "float32", (100, 16), (1000, 16)),
    matrices("eig", "float64", (1, 1000), (1, 500)),
]


def request_of(port: int, case: Case, shapes: Shapes) -> Request:
    """Stores the inputs. The outputs stay too, so that no transfer counts."""
    for name, shape in shapes.items():
        file = io.BytesIO()
        np.save(file, np.random.default_rng(1).random(shape, np.float32).astype(case.dtype, copy=False))
        fetch(port, f"/v1/tensors/{name}", file.getvalue(), "PUT")
    url = f"http://127.0.0.1:{port}/v1/ops/{case.target}{'&' if '?' in case.target else '?'}store=outputs"
    return Request(url, json.dumps({name: {"tensor": name} for name in shapes}).encode(), {"Prefer": "compiled"})


def measure_ms(request: Request) -> float:
    with urlopen(request, timeout=PATIENCE_SECONDS) as response:
        return float(re.findall(r"compute;dur=([\d.]+)", response.headers["Server-Timing"])[0])


def estimate_ms(request: Request) -> float:
    try:
        measure_ms(request)
    except HTTPError as error:
        return 1000 * float(re.findall(r"about ([\d.]+) seconds", error.read().decode())[0])
    return float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--refusing-port", type=int, default=8081, help="that of its twin")
    parser.add_argument("--small", action="store_true")
    args = parser.parse_args()
    for case in CASES:
        shapes = case.small if args.small else case.large
        request = request_of(args.port, case, shapes)
        took = min(measure_ms(request) for _ in range(2))
        estimate = estimate_ms(request_of(args.refusing_port, case, shapes))
        sizes = ", ".join("x".join(map(str, shape)) for shape in shapes.values())
        print(
            f"{case.target:21} {case.dtype:10} {sizes:24} took {took:7.1f} ms,"
            f" estimated {estimate:7.1f}: {took / estimate:5.2f} times"
        )


if __name__ == "__main__":
    main()
