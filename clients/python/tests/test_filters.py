"""Filters, and sparse and tridiagonal matrices."""

import numpy as np
import pytest
import scipy.signal
import scipy.sparse

import warpline as wl
from service import jobs, noise, same

X, SOS = noise(3, 200), scipy.signal.butter(4, 0.2, output="sos")
SINGLES, SHORTS = X.astype("f4"), (X * 100).astype("i2")
SPARSE = scipy.sparse.random_array((7, 200), density=0.1, format="csr", rng=1)


@pytest.mark.parametrize(
    ("name", "args", "options"),
    [
        ("lfilter", [[1, 2], [2, -1], X], {"axis": 0}),
        ("lfilter", [[0.5, 0.5], 1, SINGLES], {"zi": np.ones((1, 1))}),
        ("lfilter", [np.float32([1]), np.float32([1, -0.5, 0.1]), SHORTS], {}),
        ("lfilter", [1, [1, 0.5j], X, -1, noise(3, 1)], {}),
        ("sosfilt", [SOS, SINGLES], {}),
        ("sosfilt", [SOS[0], X], {"axis": 0, "zi": noise(1, 2, 200)}),
        ("sosfilt", [SOS.astype("f4"), SINGLES], {"zi": noise(2, 3, 2, dtype="f4")}),
        ("resample_poly", [SINGLES, 3, 7], {"axis": -1}),
        ("resample_poly", [SHORTS, 4, 4], {}),
        ("resample_poly", [SHORTS, 2.0, 1], {"window": "hann", "padtype": "line"}),
        ("resample_poly", [SINGLES, 2, 3, 1], {"window": [0.25, 0.5, 0.25]}),
        ("resample_poly", [SINGLES, 2, 3, 1], {"window": 8.0, "cval": 1.5}),
        ("convolve", [SHORTS, SHORTS[:2, :9]], {}),
        ("convolve", [X[0], X[1], "same", "fft"], {}),
        ("correlate", [X[:, :5] + 1j, X * 1j], {"mode": "valid"}),
        ("correlate", [X[0] > 0, X[1, :2] > -9], {}),
    ],
)
def test_a_filter_is_scipys(name, args, options):
    got, want = getattr(wl.signal, name)(*args, **options), getattr(scipy.signal, name)(*args, **options)
    for one, other in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
        same(one, other)


@pytest.mark.parametrize("x", [X[0], X.T, SHORTS.T])
def test_sparse_matmul_is_scipys(x):
    same(wl.linalg.sparse_matmul(SPARSE.indptr, SPARSE.indices, SPARSE.data, x), SPARSE @ x)


@pytest.mark.parametrize("b", [X[0, :5], noise(2, 5, 3)])
def test_solve_tridiagonal_is_solve(b):
    dl, d, du = X[0, :4], X[1, :5] + 9, X[2, :4]
    same(wl.linalg.solve_tridiagonal(dl, d, du, b), np.linalg.solve(np.diag(dl, -1) + np.diag(d) + np.diag(du, 1), b))
    with pytest.raises(wl.linalg.LinAlgError, match="singular"):
        np.asarray(wl.linalg.solve_tridiagonal(dl * 0, d * 0, du, b))


@pytest.mark.parametrize(
    ("function", "args", "word"),
    [
        (wl.signal.lfilter, [[], [1], X], "b must"),
        (wl.signal.lfilter, [[1, 2, 3], [1], X, -1, np.ones((3, 1))], "zi must"),
        (wl.signal.sosfilt, [SOS.T, X], "6 coefficients"),
        (wl.signal.sosfilt, [SOS, X, -1, np.ones((2, 2))], "zi must"),
        (wl.signal.resample_poly, [X, 0, 1], "up and down"),
        (wl.signal.resample_poly, [X, 2, 1, 0, "hann", "mean", 1], "cval"),
        (wl.signal.resample_poly, [X, 2, 1, 0, X], "window must"),
        (wl.signal.convolve, [X, X[0]], "one rank"),
        (wl.signal.convolve, [X, X[:0]], "empty"),
        (wl.signal.correlate, [X, X.T, "valid"], "cover"),
        (wl.linalg.sparse_matmul, [[0, 1], [0, 1], [1.0], X[0]], "indices"),
        (wl.linalg.solve_tridiagonal, [X[0]] * 4, "shorter"),
    ],
)
def test_a_mistake_is_found_at_its_line(function, args, word):
    with jobs(0), pytest.raises(ValueError, match=word):
        function(*args)


def test_a_compiled_function_carries_a_filters_state():
    step, state, blocks = wl.jit(lambda x, zi: wl.signal.sosfilt(SOS, x, zi=zi)), wl.zeros((2, 3, 2)), []
    for block in np.split(X, 4, axis=1):
        y, state = step(wl.asarray(block), state)
        blocks.append(y)
    same(wl.concat(blocks, axis=1), scipy.signal.sosfilt(SOS, X))


def test_a_pipeline_leaves_the_lengths_open():
    def chain(xp, b, x, down):
        y = xp.signal.resample_poly(xp.signal.sosfilt(SOS, xp.signal.lfilter(b, [1, 0.5], x)), 2, down)
        return xp.signal.convolve(y, b, "valid")

    def ours(b, x, *, down=3):
        return chain(wl, b, x, down)

    def solved(indptr, indices, data, x):
        y = wl.linalg.sparse_matmul(indptr, indices, data, x)
        return wl.linalg.solve_tridiagonal(y[1:] * 0, wl.full_like(y, 2), y[1:] * 0, y)

    numbers, places = ("float64", (-1,)), ("int32", (-1,))
    wl.save_pipeline("filters", ours, b=numbers, x=numbers)
    wl.save_pipeline("structured", solved, indptr=places, indices=places, data=numbers, x=numbers)
    same(wl.run("filters", X[1, :4], X[0], down=5), chain(scipy, X[1, :4], X[0], 5))
    same(wl.run("structured", SPARSE.indptr, SPARSE.indices, SPARSE.data, X[0]), SPARSE @ X[0] / 2)
