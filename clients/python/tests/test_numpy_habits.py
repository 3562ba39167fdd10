"""What people who know NumPy write, and the standard does not have."""

import math

import numpy as np
import pytest

import warpline as wl
from service import jobs, noise, same

X = noise(2, 3, 4)


@pytest.mark.parametrize(
    "use",
    [
        lambda x: ((x > 0).all(0), (x > 1).any((0, 2), keepdims=True), (x > 1).nonzero()[2]),
        lambda x: (x.sum(), x.sum(1, "f4"), x.prod(-1), x.mean(0, keepdims=True), x.mean(dtype="f4")),
        lambda x: (x.var(1, ddof=1), x.std(), x.max(2), x.min(), x.argmax(), x.argmin(1), x.argsort(0)),
        lambda x: (x.cumsum(), x.cumprod(1), x.clip(0), x.clip(max=1), x.round(), (x * 1j).conjugate()),
        lambda x: (x.transpose(), x.transpose(1, 0, 2), x.transpose((2, 0, 1)), x.swapaxes(0, -1), x.reshape(4, -1)),
        lambda x: (x[:1].squeeze(), x.T.ravel(), x.flatten(), x.repeat(2, 1), x.take([3, 0]), x[0].dot(x[1].T)),
        lambda x: (*divmod(x, 0.3), *divmod(2, x), x.diagonal(1), x.trace(0, 1, 2), x.argsort(None)),
    ],
)
def test_a_method_is_numpys(use):
    for got, want in zip(use(wl.asarray(X)), use(X), strict=True):
        same(got, want)


@pytest.mark.parametrize(
    "use",
    [
        lambda xp, x: (xp.arctan2(x, 2), xp.power(2, x), xp.mod(x, 1), xp.amax(x, 1), xp.absolute(x), xp.array(x)),
        lambda xp, x: (xp.dot(x, 2), xp.dot(x, x[0, 0]), xp.dot(x, x[0].T), xp.dot(x, x.mT), xp.outer(x, x[0])),
        lambda xp, x: (xp.hstack([x[0, 0], 1]), xp.hstack([x, x]), xp.vstack([x[0], x[1, 0]]), xp.vstack([1, 2])),
        lambda xp, x: (xp.column_stack([x[0], x[1, :, 0]]), xp.concatenate([x, x], 1), xp.stack([x, x], -1)),
        lambda xp, x: (xp.diagonal(x, 1), xp.diagonal(x, -1, 2, 0), xp.trace(x), xp.trace(x, 1, 1, 2)),
        lambda xp, x: (xp.diag(x[0], 1), xp.diag(x[0, 0]), xp.diag(x[0, 0] > 0, -2), xp.sort(x, None)),
        lambda xp, x: (xp.zeros(3, int), xp.full(2, 7, "f4"), xp.eye(2, 3, 1), xp.identity(2), xp.linspace(0, 1)),
        lambda xp, x: (*xp.where(x > 0), xp.roll(x, 1, 2), xp.diff(x, 2, 1), xp.std(x, 0, ddof=1), xp.tile(x, 2)),
        lambda xp, x: (xp.fft.rfft(x, 6, 1), xp.fft.fftfreq(4, 0.1), xp.linalg.svd(x, False)[1]),
        lambda xp, x: (xp.linalg.norm(x), xp.linalg.norm(x, 1, 2), xp.linalg.norm(x[0], 2)),
        lambda xp, x: (xp.linalg.norm(x, np.inf, (2, 0), True), xp.linalg.norm(x, axis=(0, 1), keepdims=True)),
        lambda xp, x: (xp.clip(xp.arange(5), 0.5, 2.5), xp.clip(xp.arange(4), x[0, 0], None)),
        lambda xp, x: (xp.atan2(xp.arange(3, dtype="i2"), 70_000), xp.logical_or(xp.arange(2, dtype="u1"), -1)),
    ],
)
def test_a_function_takes_numpys_name_and_arguments(use):
    for got, want in zip(use(wl, wl.asarray(X)), use(np, X), strict=True):
        same(got, want)


def test_numpys_own_functions_fetch_an_array():
    x = wl.asarray(X)
    for function in np.sum, np.mean, np.std, np.amax, np.argmin, np.cumsum, np.round, np.median, np.exp, np.ravel:
        got = function(x)
        assert type(got) is type(function(X))
        same(got, function(X), 0)
    same(np.concatenate([x, X]), np.concatenate([X, X]), 0)
    assert (round(x[0, 0, 0], 2), x.itemsize, x.nbytes) == (round(float(X[0, 0, 0]), 2), 8, X.nbytes)


def test_a_list_of_arrays_may_be_an_operand_or_an_index():
    x = wl.arange(4.0) * 2
    with jobs(1):
        same(x[[wl.argmax(x), 1]] + [wl.sum(x), 1], [18.0, 3])


def test_a_count_acts_as_numpys_scalar_does():
    count = wl.sum(wl.arange(3))
    assert ([0] * count, count * (1,), math.trunc(count / 2)) == ([0, 0, 0], (1, 1, 1), 1)
    same(count[None] * [1, 2], [3, 6])


def test_a_name_that_is_missing_says_what_to_use():
    with pytest.raises(AttributeError, match="no attribute 'unique'. Use unique_values"):
        _ = wl.unique
    with pytest.raises(AttributeError, match=r"no attribute 'fill'. Use x\[...\] = value"):
        wl.ones(1).fill(0)
    assert not hasattr(wl, "nothing")
