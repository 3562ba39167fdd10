#!/usr/bin/env python3
"""Device time on data that is on the GPU already: Warpline beside PyTorch and CuPy, in one run."""

import argparse
import statistics

import cupy as cp
import cupyx.scipy.fft
import cupyx.scipy.ndimage
import torch

from device_cases import Case, cholesky, eigh, inv, matmul, noise, op, reduction, solve, svdvals
from device_time import Stopwatch, Times

SPECTRUM = {
    "steps": [
        {"id": "windowed", "op": "multiply", "inputs": {"a": "x", "b": "window"}},
        {"id": "bins", "op": "fft", "inputs": {"x": "windowed"}},
        {"id": "magnitude", "op": "abs", "inputs": {"x": "bins"}},
        {"id": "power", "op": "square", "inputs": {"x": "magnitude"}},
        {"id": "average", "op": "mean", "inputs": {"x": "power"}, "params": {"axis": 0}},
    ],
    "outputs": {"result": "average"},
}
CASES = {
    "solve-4": solve(1 << 22, 4),
    "solve-8": solve(1 << 20, 8),
    "solve-16": solve(1 << 18, 16),
    "solve-32": solve(1 << 18, 32),
    "solve-32-f64": solve(1 << 17, 32, "float64"),
    "solve-64": solve(1 << 15, 64),
    "solve-256": solve(1 << 10, 256),
    "inv-4": inv(1 << 22, 4),
    "cholesky-32": cholesky(1 << 17, 32),
    "eigh-3": eigh(1 << 14, 3),
    "eigh-32": eigh(1 << 12, 32),
    "eigh-64": eigh(1 << 8, 64),
    "svdvals-3": svdvals(1 << 16, 3),
    "matmul-4": matmul(1 << 22, 4),
    "matmul-16": matmul(1 << 19, 16),
    "matmul-4096": matmul(1, 4096),
    "fft-1024": Case(op("fft"), lambda: {"x": noise(1 << 16, 1024, dtype="complex64")}, torch.fft.fft, cp.fft.fft),
    "ifft-1024": Case(op("ifft"), lambda: {"x": noise(1 << 16, 1024, dtype="complex64")}, torch.fft.ifft, cp.fft.ifft),
    "idct-8x8": Case(
        op("idctn", axes=[-2, -1], norm="ortho"),
        lambda: {"x": noise(1 << 20, 8, 8)},
        None,
        lambda x: cupyx.scipy.fft.idctn(x, axes=(-2, -1), norm="ortho"),
    ),
    "sum-all": reduction("sum", None, 1 << 28),
    "sum-short-rows": reduction("sum", 1, 1 << 24, 16),
    "sum-columns": reduction("sum", 0, 1 << 18, 1024),
    "var-rows": reduction("var", 1, 1 << 18, 1024),
    "argmax-rows": reduction("argmax", 1, 1 << 18, 1024),
    "transpose": Case(
        op("matrix_transpose"),
        lambda: {"x": noise(16384, 8192)},
        lambda x: x.mT.contiguous(),
        lambda x: cp.ascontiguousarray(x.T),
    ),
    "median-3x3": Case(
        op("median_filter", size=3),
        lambda: {"x": noise(8192, 8192)},
        None,
        lambda x: cupyx.scipy.ndimage.median_filter(x, 3),
    ),
    "spectrum": Case(
        SPECTRUM,
        lambda: {"x": noise(1 << 16, 1024, dtype="complex64"), "window": noise(1024)},
        lambda x, window: torch.fft.fft(x * window).abs().square().mean(0),
        lambda x, window: cp.square(cp.abs(cp.fft.fft(x * window))).mean(0),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="ROW")
    args = parser.parse_args()
    stopwatch = Stopwatch(args.port, seconds=0.3)
    print(stopwatch.describe())
    print(f"{'':15}" + "".join(f"{title:>9}" for title in (*Times._fields, "ratio")))
    ratios = []
    for name in args.only:
        times = stopwatch.measure(CASES[name])
        ratios.append(times.ratio())
        print(f"{name:15}" + "".join(f"{figure:9.3f}" for figure in (*times, times.ratio())), flush=True)
    print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
