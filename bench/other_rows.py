"""More whole programs for programs.py, in other dtypes, sizes and layouts, which show how far fusion carries."""

from collections.abc import Callable
from typing import Any

import numpy as np

from program_rows import ROWS, Function, Maker, Row, cplx, definite, eye, hann, many, power, real, side


def other(make: Maker) -> Callable[[Function], None]:
    return lambda function: ROWS.append(Row("others", function.__name__.replace("_", "-"), make, function))


@other(lambda: [real(many(60_000), 4100), real(4100), real(4100)])
def layer_norm(xp: Any, x: Any, gain: Any, bias: Any) -> Any:
    return (x - xp.mean(x, axis=-1, keepdims=True)) / xp.sqrt(xp.var(x, axis=-1, keepdims=True) + 1e-5) * gain + bias


@other(lambda: [real(many(1 << 21), 37, dtype="f8")])
def entropy(xp: Any, scores: Any) -> Any:
    shifted = scores - xp.max(scores, axis=-1, keepdims=True)
    logs = shifted - xp.log(xp.sum(xp.exp(shifted), axis=-1, keepdims=True))
    return -xp.sum(xp.exp(logs) * logs, axis=-1)


@other(lambda: [real(200, many(1 << 20))])
def column_scores(xp: Any, x: Any) -> Any:
    return (x - xp.mean(x, axis=0)) / xp.std(x, axis=0)


@other(lambda: [real(n := many(1 << 15), 20, 32), real(n, 20, 32), real(n, 20, 32)])
def attention(xp: Any, q: Any, k: Any, v: Any) -> Any:
    scores = q @ k.mT / 5.0
    weights = xp.exp(scores - xp.max(scores, axis=-1, keepdims=True))
    return weights / xp.sum(weights, axis=-1, keepdims=True) @ v


@other(lambda: [definite(n := many(1 << 19), 9, "f8"), real(n, 9, 1, dtype="f8")])
def log_density(xp: Any, covariance: Any, x: Any) -> Any:
    factor = xp.linalg.cholesky(covariance)
    white = xp.linalg.solve(factor, x)
    return -0.5 * xp.sum(white * white, axis=(1, 2)) - xp.sum(xp.log(xp.linalg.diagonal(factor)), axis=-1)


@other(lambda: [real(many(1 << 20), 24, 3)])
def curvature(xp: Any, points: Any) -> Any:
    d = points - xp.mean(points, axis=1, keepdims=True)
    values = xp.linalg.eigvalsh(d.mT @ d)
    return values[:, 0] / xp.sum(values, axis=-1)


@other(lambda: [real(n := many(1 << 19), 5, 5, dtype="f8") / 3, real(n, 5, 2, dtype="f8"), eye(5), eye(2)])
def riccati(xp: Any, a: Any, b: Any, q: Any, r: Any) -> Any:
    p = q
    for _ in range(3):
        p = q + a.mT @ p @ (a - b @ xp.linalg.solve(r + b.mT @ p @ b, b.mT @ p @ a))
    return p


@other(lambda: [real(n := many(1 << 14), 2000, dtype="f8"), real(n, 2000, dtype="f8")])
def delay(xp: Any, first: Any, second: Any) -> Any:
    cross = xp.fft.rfft(first, n=4096) * xp.conj(xp.fft.rfft(second, n=4096))
    return xp.max(xp.fft.irfft(cross / xp.abs(cross)), axis=-1)


@other(lambda: [real(many(1 << 18), 400), hann(400), np.abs(real(201, 40))])
def log_mel(xp: Any, frames: Any, window: Any, bands: Any) -> Any:
    return xp.log(power(xp, xp.fft.rfft(frames * window)) @ bands + 1e-3)


@other(lambda: [real(many(1 << 15), 48, 48), cplx(48, 25)])
def patch_match(xp: Any, patches: Any, template: Any) -> Any:
    bins = xp.fft.rfftn(patches, axes=(1, 2)) * template
    return xp.max(xp.fft.irfftn(bins, s=(48, 48), axes=(1, 2)), axis=(1, 2))


@other(lambda: [cplx(many(1 << 14), 1680).astype("c16"), np.exp(1j * real(1680, dtype="f8"))])
def split_step(xp: Any, field: Any, dispersion: Any) -> Any:
    for _ in range(2):
        field = xp.fft.ifft(xp.fft.fft(field / (1.0 + power(xp, field))) * dispersion)
    return field


@other(lambda: [real(n := side(12000), 2, dtype="f8"), real(side(20000), 2, dtype="f8"), real(n, dtype="f8")])
def smoothing(xp: Any, known: Any, wanted: Any, values: Any) -> Any:
    weights = xp.exp(-xp.sum(xp.square(wanted[:, None, :] - known[None, :, :]), axis=-1))
    return xp.sum(weights * values, axis=1) / xp.sum(weights, axis=1)


@other(lambda: [real(side(30000), 8), real(side(10000), 8)])
def density(xp: Any, wanted: Any, samples: Any) -> Any:
    return xp.mean(xp.exp(-0.5 * xp.sum(xp.square(wanted[:, None, :] - samples[None, :, :]), axis=-1)), axis=1)


@other(lambda: [real(many(1 << 20), 1, 5), real(24, 5), np.abs(real(24, 5)) + 1, real(24)])
def mixture(xp: Any, x: Any, means: Any, widths: Any, priors: Any) -> Any:
    scores = priors - xp.sum(xp.square((x - means) / widths), axis=-1)
    weights = xp.exp(scores - xp.max(scores, axis=-1, keepdims=True))
    return weights / xp.sum(weights, axis=-1, keepdims=True)


@other(lambda: [real(n := side(6000), n, dtype="f8"), real(n, n, dtype="f8")])
def reaction(xp: Any, u: Any, v: Any) -> Any:
    def spread(w: Any) -> Any:
        return w[:-2, 1:-1] + w[2:, 1:-1] + w[1:-1, :-2] + w[1:-1, 2:] - 4.0 * w[1:-1, 1:-1]

    for _ in range(2):
        a, b = u[1:-1, 1:-1], v[1:-1, 1:-1]
        u, v = a + 0.2 * spread(u) - a * b * b, b + 0.1 * spread(v) + a * b * b
    return u, v


@other(lambda: [real(many(1 << 17), 1500)])
def drawdown(xp: Any, returns: Any) -> Any:
    wealth = xp.cumulative_sum(returns, axis=-1)
    return xp.max(wealth, axis=-1) - xp.min(wealth, axis=-1), xp.std(returns, axis=-1)
