#!/usr/bin/env python3
"""Whole programs and everyday operations on resident data: Warpline beside JAX (jit), PyTorch and CuPy, in one run.

    programs.py [--table programs,others,algorithms,operations] [--only kalman,welch] [--peers jax,torch,cupy]
                [--shrink 1]

Every engine that has what a row needs runs the same function for it. Times are by the caller's clock, until the
outputs are ready on the device, so Warpline's include its round trip. Warpline is reached through its Python package
at $WARPLINE_URL, and its answer is checked against the first peer's. No engine may use TF32, or keep anything that it
computed from the inputs' values for a later call.

    floor  The time of the first peer's copy of the inputs and outputs
    ratio  The best peer's time over Warpline's
    net    The same without the round trip, of which 0.4 ms at most is forgiven
    first  Warpline's first call, in seconds

The peer `inductor` is torch.compile, which is slow to start. `--peers numpy --shrink 256` needs no GPU.
"""

import argparse
import importlib
import math
import os
import statistics
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

import other_rows  # noqa: F401 - it adds its rows
import program_rows
from algorithm_rows import MissingError
from program_rows import ROWS, Data, Function, Row, many, real


@dataclass
class Engine:
    xp: Any
    put: Function
    wait: Function
    get: Function
    compile: Function = lambda function: function
    free: Function = lambda: None


def compat(name: str) -> Any:
    """array-api-compat, or a copy that another library carries."""
    for package in "", "sklearn.externals.", "scipy._lib.":
        try:
            return importlib.import_module(f"{package}array_api_compat.{name}")
        except ImportError:
            pass
    raise SystemExit("install array-api-compat")


def engine(name: str) -> Engine:
    if name == "warpline":
        import warpline

        return Engine(warpline, warpline.asarray, lambda outputs: warpline.eval(*outputs), np.asarray, warpline.jit)
    if name == "jax":
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax

        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_default_matmul_precision", "highest")
        return Engine(jax.numpy, jax.numpy.asarray, jax.block_until_ready, np.asarray, jax.jit)
    if name in ("torch", "inductor"):
        import torch

        # PyTorch loads its solvers at the first call, which two threads may not make at once.
        torch.linalg.det(torch.ones((1, 1), device="cuda"))
        put, get = lambda x: torch.from_numpy(x).cuda(), lambda x: x.resolve_conj().cpu().numpy()
        prepare = (
            (lambda function: torch.compiler.reset() or torch.compile(function, dynamic=False))
            if name == "inductor"
            else lambda function: function
        )
        return Engine(compat("torch"), put, lambda _: torch.cuda.synchronize(), get, prepare, torch.cuda.empty_cache)
    if name == "cupy":
        import cupy

        free = cupy.get_default_memory_pool().free_all_blocks
        return Engine(compat("cupy"), cupy.asarray, lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy, free=free)
    return Engine(np, np.asarray, lambda _: None, np.asarray)


def measure(e: Engine, row: Row, arrays: list[Data], keep: bool) -> tuple[float, float, list[Data]]:
    """Milliseconds of the median call, seconds of the first, and the outputs if they are to be kept."""
    inputs = [e.put(x) for x in arrays]
    e.wait(inputs)
    xp, body = e.xp, row.function

    def as_tuple(*given: Any) -> tuple[Any, ...]:
        result = body(xp, *given)
        return result if isinstance(result, tuple) else (result,)

    function = e.compile(as_tuple)
    times: list[float] = []
    outputs: tuple[Any, ...] = ()
    until = math.inf
    while len(times) < 3 or (time.perf_counter() < until and len(times) < 40):
        outputs = ()
        began = time.perf_counter()
        e.wait(outputs := function(*inputs))
        times.append(time.perf_counter() - began)
        until = min(until, time.perf_counter() + 0.3)
    return statistics.median(times[1:]) * 1e3, times[0], [e.get(x) for x in outputs] if keep else []


def check(got: list[Data], expected: list[Data]) -> None:
    for ours, theirs in zip(got, expected, strict=True):
        if ours.shape != theirs.shape:
            raise RuntimeError(f"wrong shape {ours.shape}")
        step = 1 + 2 * (ours.size >> 23)
        ours, theirs = (x.reshape(-1)[::step].astype(np.complex128) for x in (ours, theirs))
        if not (error := np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)) < 2e-3:
            raise RuntimeError(f"wrong answer: relative error {error:.1e}")


def copy_rate(e: Engine) -> float:
    """Bytes read and written in a millisecond."""
    block = real(many(1 << 28))
    return 2 * block.nbytes / measure(e, Row("", "", list, lambda xp, x: -x), [block], False)[0]


def round_trip(e: Engine) -> float:
    """Milliseconds of a call that computes next to nothing, after a few seconds of them to warm the service up."""
    x, function, times = e.put(real(2)), e.compile(lambda x: (x + x,)), []
    until = time.perf_counter() + 6
    while (began := time.perf_counter()) < until:
        e.wait(function(x))
        times.append(time.perf_counter() - began)
    return statistics.median(times[-200:]) * 1e3


def net_of(peer: float, ours: float, trip: float) -> float:
    return float(peer / np.maximum(ours - min(trip, 0.4), 0.02))


def compare(row: Row, engines: dict[str, Engine], rate: float, trip: float) -> float:
    """Prints the row, and returns its ratio."""
    arrays = [np.ascontiguousarray(x) for x in row.make()]
    expected: list[Data] = []
    times, notes, first = [], "", math.nan
    for name, e in engines.items():
        try:
            ms, first, outputs = measure(e, row, arrays, name == "warpline" or not expected)
            if name == "warpline":
                check(outputs, expected)
            expected = expected or outputs
        except MissingError:
            ms = math.nan
        except Exception as failure:  # A peer that lacks memory must not end the run.
            ms, first, notes = math.nan, math.nan, f"{notes}  {name} FAILED {str(failure)[:70]!r}"
        times.append(ms)
        e.free()
    best = float(np.fmin.reduce(times[:-1]))
    net = net_of(best, times[-1], trip)
    figures = (sum(x.nbytes for x in arrays + expected) / rate, *times, best / times[-1], net, first)
    print(f"{row.name:18}" + "".join(f"{figure:10.3f}" for figure in figures) + notes, flush=True)
    return best / times[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--table", default="programs,others,algorithms,operations")
    parser.add_argument("--only", default="")
    parser.add_argument("--peers", default="torch,jax,cupy")
    parser.add_argument("--shrink", type=int, default=1, help="divides the size of every row")
    args = parser.parse_args()
    program_rows.SHRINK = args.shrink
    engines = {name: engine(name) for name in [*args.peers.split(","), "warpline"]}
    rate = copy_rate(next(iter(engines.values())))
    trip = round_trip(engines["warpline"])
    print(f"round-trip {trip:.3f} ms")
    for table in args.table.split(","):
        print(
            f"{table + ', ms':18}" + "".join(f"{title:>10}" for title in ("floor", *engines, "ratio", "net", "first"))
        )
        ratios = []
        for row in ROWS:
            if row.table != table or (args.only and row.name not in args.only.split(",")):
                continue
            ratios.append(compare(row, engines, rate, trip))
        ran = [ratio for ratio in ratios if ratio > 0]
        if ran:
            print(f"mean-of-{table} {statistics.geometric_mean(ran):.2f} (geometric, {len(ran)} of {len(ratios)} rows)")
            print(f"median-of-{table} {statistics.median(ran):.2f}")


if __name__ == "__main__":
    main()
