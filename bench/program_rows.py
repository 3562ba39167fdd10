"""The rows of programs.py. Each is one function, written against the Array API, and the arrays that it runs on."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Data = NDArray[Any]
Function = Callable[..., Any]
Maker = Callable[[], list[Data]]

rng = np.random.default_rng(int(os.environ.get("SEED", 1)))
# Divides the size of every row.
SHRINK = 1


@dataclass
class Row:
    table: str
    name: str
    make: Maker
    function: Function


ROWS: list[Row] = []


def many(count: int) -> int:
    return max(count // SHRINK, 2)


def side(length: int) -> int:
    return max(int(length / math.sqrt(SHRINK)), 8)


def real(*shape: int, dtype: str = "f4") -> Data:
    return rng.standard_normal(shape, np.float32).astype(dtype, copy=False)


def cplx(*shape: int) -> Data:
    return real(*shape, 2).view(np.complex64)[..., 0]


def definite(batch: int, n: int, dtype: str = "f4") -> Data:
    x = real(batch, n, n, dtype=dtype)
    return np.asarray((x + x.mT) / np.float32(math.sqrt(2 * n)) + 8 * np.eye(n, dtype=dtype))


def eye(n: int) -> Data:
    return np.eye(n, dtype="f4")


def hann(n: int) -> Data:
    return np.hanning(n).astype("f4")


def program(make: Maker) -> Callable[[Function], None]:
    return lambda function: ROWS.append(Row("programs", function.__name__.replace("_", "-"), make, function))


def operation(name: str, make: Maker, function: Function) -> None:
    ROWS.append(Row("operations", name, make, function))


def power(xp: Any, z: Any) -> Any:
    return xp.real(z) * xp.real(z) + xp.imag(z) * xp.imag(z)


@program(
    lambda: [
        real(n := many(1 << 21), 6, 1),
        definite(n, 6),
        real(n, 3, 1),
        eye(6) + real(6, 6) / 10,
        real(3, 6),
        eye(6),
        eye(3),
    ]
)
def kalman(xp: Any, x: Any, p: Any, z: Any, f: Any, h: Any, q: Any, r: Any) -> Any:
    x, p = f @ x, f @ p @ f.mT + q
    gain = xp.linalg.solve(h @ p @ h.mT + r, h @ p).mT
    return x + gain @ (z - h @ x), p - gain @ (h @ p)


@program(lambda: [cplx(n := many(1 << 20), 16, 4), cplx(n, 16, 1), eye(4) / 10])
def mmse(xp: Any, h: Any, y: Any, noise: Any) -> Any:
    hh = xp.conj(h).mT
    return xp.linalg.solve(hh @ h + noise, hh @ y)


@program(lambda: [cplx(many(1 << 16), 12, 48), cplx(12, 90), eye(12)])
def mvdr(xp: Any, x: Any, steering: Any, loading: Any) -> Any:
    inverse = xp.linalg.inv(x @ xp.conj(x).mT / 48.0 + loading)
    return 1.0 / xp.real(xp.sum(xp.conj(steering) * (inverse @ steering), axis=-2))


@program(lambda: [a := real(n := many(1 << 18), 16, 3), a[..., ::-1] + real(n, 16, 3) / 10])
def kabsch(xp: Any, a: Any, b: Any) -> Any:
    a, b = a - xp.mean(a, axis=1, keepdims=True), b - xp.mean(b, axis=1, keepdims=True)
    u, _, vh = xp.linalg.svd(a.mT @ b, full_matrices=False)
    return xp.sqrt(xp.mean(xp.square(a @ (u @ vh) - b), axis=(1, 2)))


@program(lambda: [real(n := many(1 << 18), 60, 8), real(n, 60, 1), eye(8)])
def ridge(xp: Any, x: Any, y: Any, penalty: Any) -> Any:
    beta = xp.linalg.solve(x.mT @ x + penalty, x.mT @ y)
    return beta, xp.mean(xp.square(y - x @ beta), axis=(1, 2))


@program(lambda: [real(n := many(1 << 15), 40, 3), real(n, 40, 1), eye(40)])
def gaussian_process(xp: Any, x: Any, y: Any, noise: Any) -> Any:
    k = xp.exp(-0.5 * xp.sum(xp.square(x[:, :, None, :] - x[:, None, :, :]), axis=-1)) + noise
    return xp.sum(y * xp.linalg.solve(k, y), axis=(1, 2)) + xp.linalg.slogdet(k)[1]


@program(lambda: [rng.integers(-9999, 9999, (many(1024), 256, 1024), np.int16), hann(1024)])
def welch(xp: Any, frames: Any, window: Any) -> Any:
    x = xp.astype(frames, xp.float32)
    return xp.mean(power(xp, xp.fft.rfft((x - xp.mean(x, axis=-1, keepdims=True)) * window)), axis=1)


@program(lambda: [real(many(1 << 15), 3000), cplx(1501)])
def matched_filter(xp: Any, x: Any, response: Any) -> Any:
    y = xp.abs(xp.fft.irfft(xp.fft.rfft(x) * response, n=3000))
    return xp.max(y, axis=-1)


@program(lambda: [cplx(many(64), 12, 128, 600), hann(600), hann(128)[:, None]])
def range_doppler(xp: Any, cube: Any, fast: Any, slow: Any) -> Any:
    return xp.sum(power(xp, xp.fft.fft(xp.fft.fft(cube * fast, axis=-1) * slow, axis=-2)), axis=1)


@program(lambda: [real(n := many(384), 384, 384), np.abs(real(n, 384, 193)) + 1])
def poisson(xp: Any, source: Any, k2: Any) -> Any:
    return xp.fft.irfftn(xp.fft.rfftn(source, axes=(0, 1, 2)) / k2, s=source.shape, axes=(0, 1, 2))


@program(lambda: [real(many(1 << 18), 1000)])
def softmax(xp: Any, x: Any) -> Any:
    e = xp.exp(x - xp.max(x, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True)


@program(lambda: [real(many(1 << 18), 1000)])
def moments(xp: Any, x: Any) -> Any:
    d = x - xp.mean(x, axis=-1, keepdims=True)
    m2 = xp.mean(d * d, axis=-1)
    return (
        m2,
        xp.mean(d * d * d, axis=-1) / (m2 * xp.sqrt(m2)),
        xp.mean(d * d * d * d, axis=-1) / (m2 * m2),
        xp.max(xp.abs(d), axis=-1),
    )


@program(lambda: [real(many(1 << 20), 252)])
def asian_option(xp: Any, shocks: Any) -> Any:
    paths = 100.0 * xp.exp(xp.cumulative_sum(0.0001 + 0.0126 * shocks, axis=-1))
    payoff = xp.mean(paths, axis=-1) - 100.0
    return xp.mean((payoff + xp.abs(payoff)) / 2.0)


@program(lambda: [real(n := side(16384), 3), np.abs(real(n))])
def n_body(xp: Any, position: Any, mass: Any) -> Any:
    d = position[None, :, :] - position[:, None, :]
    r2 = xp.sum(d * d, axis=-1) + 0.01
    return xp.sum(d * (mass / (r2 * xp.sqrt(r2)))[:, :, None], axis=1)


@program(lambda: [real(many(1 << 22), 16), real(64, 16)])
def nearest_centre(xp: Any, x: Any, centres: Any) -> Any:
    return xp.min(xp.sum(xp.square(x[:, None, :] - centres[None, :, :]), axis=-1), axis=-1)


@program(lambda: [real(n := side(8192), n)])
def stencil(xp: Any, u: Any) -> Any:
    for _ in range(4):
        u = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return u


@program(lambda: [real(max(many(1 << 17), 64), 1024), real(1024, 48)])
def randomised_pca(xp: Any, x: Any, probe: Any) -> Any:
    q = xp.linalg.qr(x @ (x.mT @ xp.linalg.qr(x @ probe)[0]))[0]
    return xp.linalg.svdvals(q.mT @ x)


operation("fft-1000", lambda: [cplx(many(1 << 17), 1000)], lambda xp, x: xp.fft.fft(x))
operation("fft-60", lambda: [cplx(many(1 << 21), 60)], lambda xp, x: xp.fft.fft(x))
operation("fft-1009", lambda: [cplx(many(1 << 16), 1009)], lambda xp, x: xp.fft.fft(x))
operation("fft-2^20", lambda: [cplx(many(128), 1 << 20)], lambda xp, x: xp.fft.fft(x))
operation("fft-columns", lambda: [cplx(1024, many(1 << 17))], lambda xp, x: xp.fft.fft(x, axis=0))
operation("rfft-2048", lambda: [real(many(1 << 17), 2048)], lambda xp, x: xp.fft.rfft(x))
operation("rfft-44100", lambda: [real(many(256), 44100)], lambda xp, x: xp.fft.rfft(x))
operation("irfft-2048", lambda: [np.fft.rfft(real(many(1 << 17), 2048))], lambda xp, x: xp.fft.irfft(x))
operation("fft2-512", lambda: [cplx(many(512), 512, 512)], lambda xp, x: xp.fft.fftn(x, axes=(1, 2)))
operation("rfft2-1080p", lambda: [real(many(64), 1080, 1920)], lambda xp, x: xp.fft.rfftn(x, axes=(1, 2)))
operation("fft3-256", lambda: [cplx(many(8), 256, 256, 256)], lambda xp, x: xp.fft.fftn(x, axes=(1, 2, 3)))
operation("cumsum-long", lambda: [real(many(1 << 27), dtype="f8")], lambda xp, x: xp.cumulative_sum(x))
operation("cumsum-columns", lambda: [real(many(1 << 16), 4096)], lambda xp, x: xp.cumulative_sum(x, axis=0))
operation("sum-middle", lambda: [real(many(1 << 12), 1 << 14, 5)], lambda xp, x: xp.sum(x, axis=1))
operation("add-broadcast", lambda: [real(many(1 << 26), 3), real(3)], lambda xp, x, y: x + y)
operation("permute", lambda: [real(many(256), 512, 512, 3)], lambda xp, x: xp.permute_dims(x, (0, 3, 1, 2)) * 2.0)
operation(
    "take-rows", lambda: [real(n := many(1 << 22), 64), rng.integers(0, n, n)], lambda xp, x, i: xp.take(x, i, axis=0)
)
operation("matmul-tall", lambda: [real(many(1 << 24), 3), real(3, 3)], lambda xp, a, b: a @ b)
operation("matmul-gram", lambda: [real(many(1 << 22), 32)], lambda xp, a: a.mT @ a)
operation("matvec", lambda: [real(n := side(20000), n), real(n)], lambda xp, a, b: a @ b)
operation(
    "matmul-f16", lambda: [real(n := side(8192), n, dtype="f2"), real(n, n, dtype="f2") / 64], lambda xp, a, b: a @ b
)
operation(
    "solve-4096",
    lambda: [definite(1, n := side(4096), "f8")[0], real(n, 16, dtype="f8")],
    lambda xp, a, b: xp.linalg.solve(a, b),
)
operation("solve-512", lambda: [definite(n := many(128), 512), real(n, 512, 1)], lambda xp, a, b: xp.linalg.solve(a, b))
operation("cholesky-512", lambda: [definite(many(128), 512)], lambda xp, a: xp.linalg.cholesky(a))
operation("qr-tall", lambda: [real(max(many(1 << 19), 64), 32)], lambda xp, a: xp.abs(xp.linalg.qr(a)[1]))
operation("eigh-256", lambda: [definite(many(64), 256)], lambda xp, a: xp.linalg.eigvalsh(a))
operation("eigh-2048", lambda: [definite(1, side(2048))[0]], lambda xp, a: xp.linalg.eigvalsh(a))
operation("svd-128", lambda: [real(many(64), 128, 128)], lambda xp, a: xp.linalg.svdvals(a))
operation("svd-1024", lambda: [real(n := side(1024), n)], lambda xp, a: xp.linalg.svdvals(a))
operation("pinv-12x6", lambda: [real(many(1 << 16), 12, 6)], lambda xp, a: xp.linalg.pinv(a))
operation("eigvals-8", lambda: [real(many(512), 8, 8)], lambda xp, a: xp.max(xp.abs(xp.linalg.eigvals(a)), axis=-1))
operation("sort-rows", lambda: [real(many(1 << 17), 1000)], lambda xp, x: xp.sort(x, axis=-1))
operation("sort-long", lambda: [real(many(1 << 27))], lambda xp, x: xp.sort(x))
operation("searchsorted", lambda: [np.sort(real(1 << 16)), real(many(1 << 26))], lambda xp, a, x: xp.searchsorted(a, x))
