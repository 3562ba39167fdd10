"""The rows of programs.py that need more than the Array API: loops, random numbers, sparse matrices and signals."""

import importlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.signal
import scipy.sparse

from program_rows import ROWS, Data, Function, Maker, Row, many, real, rng, side


class MissingError(Exception):
    """The engine has no such function."""


def python_while(condition: Function, body: Function, start: tuple[Any, ...], *, max_trips: int) -> tuple[Any, ...]:
    for _ in range(max_trips):
        if not condition(*start):
            break
        start = body(*start)
    return start


@dataclass
class Library:
    """An engine's own way to do each. ``sparse`` turns the three arrays of a CSR matrix into its product."""

    normal: Callable[[int, Any], Any]
    sparse: Callable[[Any, Any, Any], Function]
    quantile: Function
    pad: Function
    signal_module: str | None
    while_loop: Function = python_while

    def signal(self, name: str) -> Any:
        function = self.signal_module and getattr(importlib.import_module(self.signal_module), name, None)
        if not function:
            raise MissingError
        return function


def library_of(xp: Any) -> Library:
    engine = importlib.import_module(next(part for part in xp.__name__.split(".") if part in LIBRARIES))
    return LIBRARIES[engine.__name__](engine)


def of_warpline(wl: Any) -> Library:
    return Library(
        lambda count, seed: wl.random.normal((count,), seed=seed, dtype=wl.float32),
        lambda *parts: lambda x: wl.linalg.sparse_matmul(*parts, x),
        wl.quantile,
        wl.pad,
        "warpline.signal",
        wl.while_loop,
    )


def of_jax(jax: Any) -> Library:
    def sparse(indptr: Any, indices: Any, data: Any) -> Function:
        jax.config.update("jax_bcoo_cusparse_lowering", True)
        shape = (len(indptr) - 1,) * 2
        matrix = importlib.import_module("jax.experimental.sparse").BCSR((data, indices, indptr), shape=shape)
        return lambda x: matrix @ x

    return Library(
        lambda count, seed: jax.random.normal(jax.random.key(seed), (count,), "float32"),
        sparse,
        jax.numpy.quantile,
        jax.numpy.pad,
        "jax.scipy.signal",
        lambda condition, body, start, max_trips: jax.lax.while_loop(
            lambda values: condition(*values), lambda values: body(*values), start
        ),
    )


def of_torch(torch: Any) -> Library:
    return Library(
        lambda count, _: torch.randn(count, device="cuda"),
        lambda *parts: torch.sparse_csr_tensor(*parts, (len(parts[0]) - 1,) * 2, check_invariants=False).mv,
        lambda x, q, axis: torch.quantile(x, q, axis),
        lambda x, width: torch.nn.functional.pad(x, (width,) * 4),
        None,
    )


def like_numpy(xp: Any, sparse_module: str, signal_module: str, normal: Function) -> Library:
    def sparse(indptr: Any, indices: Any, data: Any) -> Any:
        return importlib.import_module(sparse_module).csr_matrix((data, indices, indptr), (len(indptr) - 1,) * 2).dot

    return Library(lambda count, _: normal(count, dtype=np.float32), sparse, xp.quantile, xp.pad, signal_module)


LIBRARIES: dict[str, Callable[[Any], Library]] = {
    "warpline": of_warpline,
    "jax": of_jax,
    "torch": of_torch,
    "cupy": lambda cupy: like_numpy(cupy, "cupyx.scipy.sparse", "cupyx.scipy.signal", cupy.random.standard_normal),
    "numpy": lambda numpy: like_numpy(numpy, "scipy.sparse", "scipy.signal", rng.standard_normal),
}


def algorithm(name: str, make: Maker, function: Function) -> None:
    ROWS.append(Row("algorithms", name, make, lambda xp, *arrays: function(xp, library_of(xp), *arrays)))


def conjugate_gradients(xp: Any, library: Library, times: Function, b: Any) -> Any:
    def dot(u: Any, v: Any) -> Any:
        return xp.sum(u * v)

    def step(x: Any, r: Any, p: Any, size: Any) -> tuple[Any, ...]:
        ap = times(p)
        length = size / dot(p, ap)
        rest = r - length * ap
        left = dot(rest, rest)
        return x + length * p, rest, rest + left / size * p, left

    start = dot(b, b)
    goal = 1e-16 * start
    return library.while_loop(lambda *all: all[3] > goal, step, (xp.zeros_like(b), b, b, start), max_trips=10_000)[0]


def poisson_by_stencil(xp: Any, library: Library, b: Any) -> Any:
    def laplacian(u: Any) -> Any:
        v = library.pad(u, 1)
        return 4 * u - v[:-2, 1:-1] - v[2:, 1:-1] - v[1:-1, :-2] - v[1:-1, 2:]

    return conjugate_gradients(xp, library, laplacian, b)


def poisson_matrix(n: int) -> list[Data]:
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
    matrix = scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))
    return [matrix.indptr, matrix.indices, matrix.data, real(n * n, dtype="f8")]


def kepler(xp: Any, library: Library, mean: Any, eccentricity: Any) -> Any:
    """Each orbit's anomaly by fixed-point iteration, which takes from 2 to over 200 trips, and its count of them."""

    def step(anomaly: Any, change: Any, trips: Any) -> tuple[Any, ...]:
        is_open = change > 1e-12
        better = xp.where(is_open, mean + eccentricity * xp.sin(anomaly), anomaly)
        return better, xp.abs(better - anomaly), xp.where(is_open, trips + 1, trips)

    start = mean, xp.ones_like(mean), xp.zeros_like(mean)
    return library.while_loop(lambda *all: xp.any(all[1] > 1e-12), step, start, max_trips=1000)[::2]


def call_price(xp: Any, library: Library, seed: Any) -> Any:
    payoff = 100.0 * xp.exp(0.03 + 0.2 * library.normal(many(10**9), seed)) - 95.0
    return xp.mean(xp.clip(payoff, 0.0, None)) * math.exp(-0.05)


def sections() -> Data:
    return np.asarray(scipy.signal.butter(8, 0.2, output="sos"), "f4")


def sosfilt(xp: Any, library: Library, sos: Any, x: Any) -> Any:
    return library.signal("sosfilt")(sos, x)


algorithm("cg-stencil", lambda: [real(n := side(1000), n, dtype="f8")], poisson_by_stencil)
algorithm(
    "cg-csr",
    lambda: poisson_matrix(side(1000)),
    lambda xp, library, *arrays: conjugate_gradients(xp, library, library.sparse(*arrays[:3]), arrays[3]),
)
algorithm("kepler", lambda: [rng.uniform(0, 2 * np.pi, n := many(100_000)), rng.uniform(0, 0.9, n)], kepler)
algorithm("monte-carlo", lambda: [np.array([7])], lambda xp, library, seed: call_price(xp, library, seed[0]))
algorithm("sosfilt-many", lambda: [sections(), real(many(10_000), 10_000)], sosfilt)
algorithm("sosfilt-long", lambda: [sections(), real(many(10**8))], sosfilt)
algorithm(
    "resample-poly",
    lambda: [real(many(1000), 100_000)],
    lambda xp, library, x: library.signal("resample_poly")(x, 160, 147, axis=-1),
)
algorithm(
    "signal-welch",
    lambda: [real(many(512), 1 << 18)],
    lambda xp, library, x: library.signal("welch")(x, fs=48_000.0, nperseg=1024)[1],
)
algorithm(
    "quantiles",
    lambda: [real(many(1 << 14), 4096), np.array([0.05, 0.5, 0.95], "f4")],
    lambda xp, library, x, q: library.quantile(x, q, axis=-1),
)
