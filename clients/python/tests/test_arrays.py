"""What an array does beyond the standard."""

import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.linalg
import scipy.ndimage
import scipy.signal
import scipy.special

import warpline as wl
from service import jobs, noise, same


def test_numpy_cannot_change_an_array():
    source = np.ones(3)
    x = wl.asarray(source)
    source[0] = np.asarray(x)[1] = np.from_dlpack(x)[2] = 9
    assert not np.asarray(x, copy=False).flags.writeable
    same(x, np.ones(3))


@pytest.mark.parametrize(
    "convert", [np.asfortranarray, lambda a: a.astype(">f8"), lambda a: a[::-1, ::2], np.ndarray.tolist]
)
def test_any_layout_is_read(convert):
    given = convert(noise(3, 4))
    same(wl.asarray(given) * 2, np.array(given, "f8") * 2)


def test_operands_promote_as_in_numpy():
    a, n = noise(3, dtype="f4"), np.int8([1, -2, 127])
    for f in [
        lambda x, i: 2 * x + 1j,
        lambda x, i: np.float64(2) * x,
        lambda x, i: a - x,
        lambda x, i: x + [1, 2, 3],
        lambda x, i: i + 1,
        lambda x, i: i * 0.5,
        lambda x, i: i / 1000,
        lambda x, i: (i < 1000) & (i > -(2**70)),
        lambda x, i: (x > 0) + True,
        lambda x, i: (x > 0) * 3,
        lambda x, i: i**2 + 2 ** abs(i // 50),
        lambda x, i: x.astype("f2") * 0.1,
        lambda x, i: i.astype("u8") + (2**64 - 1),
    ]:
        same(f(wl.asarray(a), wl.asarray(n)), f(a, n))
    same(wl.asarray(a) * 1e300, np.sign(a) * np.inf)


def test_a_list_of_arrays_is_joined_on_the_service():
    x = wl.arange(3.0)
    with jobs(1):
        same(wl.asarray([[wl.sum(x), 1], [x[1], wl.max(x)]]), [[3.0, 1], [1, 2]])


@pytest.mark.parametrize(
    ("error", "words", "mistake"),
    [
        (ValueError, r"\(2, 3\), \(4,\)", lambda x: x + wl.ones(4)),
        (ValueError, "cannot take the shape", lambda x: wl.reshape(x, (4, -1))),
        (ValueError, "axis 2", lambda x: wl.sum(x, axis=2)),
        (ValueError, "at least one element", lambda x: wl.max(x[:0])),
        (ValueError, "neither true nor false", bool),
        (ValueError, "not on 'cuda'", lambda x: wl.zeros(1, device="cuda")),
        (ValueError, "needs a copy", lambda x: wl.asarray(np.ones(1), copy=False)),
        (ValueError, "does not broadcast", lambda x: x.__setitem__(0, wl.ones(2))),
        (wl.linalg.LinAlgError, "square", wl.linalg.inv),
        (IndexError, "index 2 is out of range", lambda x: x[2]),
        (IndexError, "indexes 3 axes", lambda x: x[0, 0, 0]),
        (IndexError, "must be an integer", lambda x: x[0.5]),
        (TypeError, "bitwise_and does not take float64", lambda x: x & x),
        (TypeError, "no dtype <U1", lambda x: wl.asarray(["a"])),
        (TypeError, "cannot hold in place", lambda x: wl.astype(x, wl.int32).__iadd__(0.5)),
        (TypeError, "float64 cannot be read as int64", lambda x: x.view(int)),
        (OverflowError, "300", lambda x: wl.astype(x, wl.int8) + 300),
    ],
)
def test_a_mistake_is_refused_before_any_job(error, words, mistake):
    with jobs(0), pytest.raises(error, match=words):
        mistake(wl.ones((2, 3)))


def test_it_prints_as_numpy_does():
    x = wl.reshape(wl.arange(4, dtype=wl.int32), (2, 2))
    assert repr(x) == "Array([[0, 1],\n       [2, 3]], dtype=int32)"
    assert str(x) == "[[0 1]\n [2 3]]"
    assert repr(wl.zeros(2000)) == "Array([0., 0., 0., ..., 0., 0., 0.], shape=(2000,), dtype=float64)"
    assert f"{wl.mean(x):.2f} {x[1, 1]}" == "1.50 3"


def test_it_is_pickled_by_value():
    same(pickle.loads(pickle.dumps(wl.arange(3) * 2)), [0, 2, 4])


X, SQUARE = noise(3, 16), noise(2, 4, 4)


@pytest.mark.parametrize(
    ("ours", "theirs", "args"),
    [
        (wl.angle, np.angle, [X + 1j]),
        (lambda a, b: wl.isin(a, b, invert=True), lambda a, b: np.isin(a, b, invert=True), [X, X[0]]),
        (wl.nansum, np.nansum, [X]),
        (wl.nanmean, np.nanmean, [X]),
        (wl.histogram, np.histogram, [X.astype("f4"), 5, (-1, 1)]),
        (wl.histogram, np.histogram, [np.arange(9)]),
        (wl.topk, lambda x, k: (-np.sort(-x)[:, :k], np.argsort(-x)[:, :k]), [X, 2]),
        (wl.segment_sum, lambda x, at: np.add.reduceat(x, at[:-1]), [X, np.array([0, 1, 3])]),
        (wl.frame, lambda x, size: np.lib.stride_tricks.sliding_window_view(x, size, -1), [X, 5]),
        (wl.fft.fft2, np.fft.fft2, [SQUARE]),
        (wl.fft.ifft2, np.fft.ifft2, [SQUARE]),
        (wl.fft.rfft2, np.fft.rfft2, [SQUARE]),
        (wl.fft.irfft2, np.fft.irfft2, [SQUARE + 0j]),
        (wl.fft.dct, scipy.fft.dct, [X, 3]),
        (wl.fft.idct, scipy.fft.idct, [X]),
        (wl.fft.dctn, scipy.fft.dctn, [X]),
        (wl.fft.idctn, scipy.fft.idctn, [X]),
        (wl.linalg.solve_triangular, scipy.linalg.solve_triangular, [SQUARE[0], SQUARE[1]]),
        (wl.linalg.lu_factor, scipy.linalg.lu_factor, [SQUARE[0]]),
        (lambda a, b: wl.linalg.lu_solve(wl.linalg.lu_factor(a), b), np.linalg.solve, [SQUARE, X[0, :4]]),
        (wl.linalg.lstsq, np.linalg.lstsq, [X.T, X[0] ** 2]),
        (wl.linalg.lstsq, np.linalg.lstsq, [X.T, X[:2].T ** 2 + 1j]),
        (wl.linalg.lstsq, np.linalg.lstsq, [X, X[:, :2]]),
        (wl.special.logsumexp, scipy.special.logsumexp, [X, 1]),
        (wl.signal.fftconvolve, scipy.signal.fftconvolve, [X, X[:1, :5], "valid", 1]),
        (wl.signal.fftconvolve, scipy.signal.fftconvolve, [X, X[:2, :5]]),
        (wl.signal.median_filter, scipy.ndimage.median_filter, [X, 3]),
    ],
)
def test_a_function_beyond_the_standard_is_numpys_or_scipys(ours, theirs, args):
    got, want = ours(*args), theirs(*args)
    for one, other in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
        same(one, other, 5000)


@pytest.mark.parametrize("k", [2**63, -(2**70)])
def test_a_diagonal_may_lie_any_distance_outside(k):
    x = wl.ones((2, 3))
    same(wl.eye(2, 3, k=k), np.zeros((2, 3)))
    same(wl.tril(x, k=k) - wl.triu(x, k=k), np.full((2, 3), 1.0 if k > 0 else -1.0))
    same(wl.linalg.diagonal(x, offset=k), np.zeros(0))
    same(wl.linalg.trace(x, offset=k), 0.0)
