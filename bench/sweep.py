#!/usr/bin/env python3
"""Device time by the size of the matrices, beside PyTorch and CuPy. Prints CSV, which plot_sweep.py draws."""

import argparse
import itertools
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from device_cases import Case, cholesky, det, eigh, inv, matmul, qr, solve, svd
from device_time import Stopwatch, Times

# On both sides of every change of method, which the classes in io.warpline.cuda.linalg set.
SIZES = [1, 2, 3, 4, 5, 8, 9, 12, 16, 17, 24, 25, 32, 33, 48, 49, 64, 65, 96, 97, 128]
DTYPES = ["float32", "float64", "complex64", "complex128"]
LEAST_RATIO = 0.95


class Family(NamedTuple):
    """A batch has about `elements` in all, but no more than `most` matrices, which some peers take one by one."""

    case: Callable[[int, int, str], Case]
    elements: int = 1 << 24
    most: int = 1 << 20


FAMILIES = {
    "solve": Family(solve),
    "cholesky": Family(cholesky),
    "matmul": Family(matmul),
    "eigh": Family(eigh, 1 << 21, 1 << 14),
    "solve-8-sides": Family(partial(solve, sides=8)),
    "inv": Family(inv),
    "det": Family(det),
    # Both peers take over 30 microseconds for each qr, and a millisecond for each svd above order 32.
    "qr": Family(qr, 1 << 20, 1 << 11),
    "svd": Family(svd, 1 << 18, 1 << 14),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--ops", nargs="+", choices=FAMILIES, default=["solve", "cholesky", "matmul", "eigh"])
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=["float32"])
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    args = parser.parse_args()
    stopwatch = Stopwatch(args.port, seconds=0.04)
    print(stopwatch.describe(), file=sys.stderr)
    print("op", "dtype", "size", "batch", *Times._fields, "ratio", sep=",")
    slow = []
    for name, dtype, size in itertools.product(args.ops, args.dtypes, args.sizes):
        family = FAMILIES[name]
        batch = min(family.elements // size**2, family.most)
        times = stopwatch.measure(family.case(batch, size, dtype))
        print(name, dtype, size, batch, *(f"{figure:.4g}" for figure in (*times, times.ratio())), sep=",", flush=True)
        if times.ratio() < LEAST_RATIO:
            slow.append(f"{name} {dtype} {size}")
    if slow:
        sys.exit(f"More than 5% slower than the better peer: {', '.join(slow)}")


if __name__ == "__main__":
    main()
