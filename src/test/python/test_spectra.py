import warnings

import numpy as np
import pytest
import scipy.signal

from client import close, dtypes, random, refused, run, wide

PLAIN = (
    "barthann bartlett blackman blackmanharris bohman boxcar cosine flattop hamming hann lanczos nuttall parzen triang"
)
WINDOWS = [
    *PLAIN.split(),
    "tukey",
    "hann_symmetric",
    "rect_periodic",
    *(("tukey", alpha) for alpha in [-1, 0.3, 1, 2]),
    *(("kaiser", beta) for beta in [0, 0.5, -5, 14, 40]),
    ("gaussian", 2.5),
    ("general_gaussian", 1.5, 7),
    ("general_hamming", 0.7),
]
SEGMENTS = [
    {"nperseg": 16},
    {"nperseg": 15, "fs": 8000.0, "window": ("kaiser", 5)},
    {"nperseg": 16, "noverlap": 13, "nfft": 25, "detrend": "linear"},
    {"nperseg": 9, "noverlap": 0, "nfft": 16, "detrend": False},
    {"nperseg": 10, "noverlap": -3, "return_onesided": False, "detrend": "constant"},
    {"nperseg": 1},
    {"nperseg": 2, "axis": 0},
    {"nperseg": 3, "axis": -2, "window": "hamming"},
    {},
]


def spelled(params):
    return {name: ",".join(map(str, value)) if isinstance(value, tuple) else value for name, value in params.items()}


def agrees(op, x, *taper, roundings=32, **params):
    """Each output has SciPy's dtype, and its values in double precision."""
    options = params | {"window": taper[0]} if taper else params
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        like = getattr(scipy.signal, op)(x, **options)
        want = getattr(scipy.signal, op)(x.astype(np.result_type(x, np.float64)), **options)
    got = run(op, x, *taper, **spelled(params))
    for one, other, kind in zip(got, want, like, strict=True) if isinstance(want, tuple) else [(got, want, like)]:
        close(one, other, kind.dtype, roundings)


@pytest.mark.parametrize("window", WINDOWS, ids=str)
def test_windows(window):
    for length, periodic in (1, True), (2, True), (12, True), (12, False), (101, False):
        got = run("get_window", Nx=length, fftbins=periodic, **spelled({"window": window}))
        close(got, scipy.signal.get_window(window, length, periodic), roundings=32)


def test_a_symmetric_window_has_equal_halves():
    window = run("get_window", window="kaiser,700", Nx=1001, fftbins=False)
    close(window, scipy.signal.windows.kaiser(1001, 700), roundings=2000)
    np.testing.assert_array_equal(window, window[::-1])


@pytest.mark.parametrize(
    ("window", "words"),
    [
        ("dpss,3", "Known: barthann"),
        ("kaiser", "kaiser,beta"),
        ("hann,1", "written as 'hann'"),
        ("kaiser,inf", "finite"),
        ("kaiser,701", "up to 700"),
        ("tukey,x", "cannot be"),
    ],
)
def test_a_wrong_window(window, words):
    assert words in refused("get_window", window=window, Nx=8)["detail"]


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("params", SEGMENTS, ids=str)
def test_segments(params, dtype):
    x = random((4, 5, 70), dtype)
    agrees("welch", x, **params)
    agrees("welch", x, average="median", scaling="spectrum", **params)
    agrees("stft", x, **params)


@dtypes
def test_dtypes(dtype):
    x = random((2, 40), dtype)
    agrees("welch", x, nperseg=8)
    agrees("stft", x, nperseg=8)
    agrees("detrend", x)
    agrees("detrend", x, type="constant")
    if x.dtype.kind == "c":
        refused("hilbert", x)
    else:
        agrees("hilbert", x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("nperseg", "length"), [(256, 1024), (256, 1152), (1024, 100_000), (250, 3000)])
def test_welch_of_even_and_odd_numbers_of_segments(nperseg, length, dtype):
    agrees("welch", random((3, length), dtype), nperseg=nperseg)


@pytest.mark.parametrize("detrend", ["constant", "linear"])
def test_an_offset_costs_welch_no_digits(detrend):
    agrees("welch", random((5000,), "float32") + 10_000, detrend=detrend)


def test_welch_overflows_only_if_the_power_does():
    agrees("welch", random((3000,), "float32") * np.float32(1e21), fs=1e10)


@pytest.mark.parametrize("average", ["mean", "median"])
def test_nan_stays_in_its_own_signal(average):
    x = random((3, 100))
    x[1, 50] = np.nan
    agrees("welch", x, nperseg=16, average=average)


def test_a_window_as_an_array():
    x, taper = random((2, 50), "float32"), random((12,)) - 1
    agrees("welch", x, taper)
    agrees("welch", x, taper, nperseg=12, scaling="spectrum")
    agrees("stft", x, taper, nperseg=12)
    agrees("istft", random((7, 5), "complex64"), taper)


@pytest.mark.parametrize("boundary", ["zeros", "constant", "even", "odd", None])
def test_the_ends_of_an_stft(boundary):
    for nperseg, padded in (8, True), (7, False), (21, True), (1, True):
        agrees("stft", random((2, 21)), nperseg=nperseg, boundary=boundary, padded=padded, scaling="psd", fs=3.0)


@pytest.mark.parametrize("dtype", ["complex64", "float64"])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"nperseg": 17, "noverlap": 14, "scaling": "psd", "fs": 50.0},
        {"nperseg": 10, "nfft": 16, "noverlap": 3, "boundary": False, "window": "hamming"},
        {"noverlap": -2, "window": "boxcar"},
        {"noverlap": 15},
        {"input_onesided": False, "time_axis": 0, "freq_axis": 1},
    ],
    ids=str,
)
def test_istft(params, dtype):
    agrees("istft", random((9, 6), dtype), **params)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_istft_undoes_stft(axis):
    x = random((20, 24, 28))
    spectra = run("stft", x, nperseg=8, axis=axis)[2]
    times, back = run("istft", np.moveaxis(spectra, -1, axis + 1), freq_axis=axis, time_axis=axis + 1, fs=2)
    close(back, x)
    close(times, np.arange(x.shape[axis]) / 2)


@pytest.mark.parametrize(("n", "axis"), [(None, -1), (None, 0), (1, 1), (2, 1), (37, 1), (256, 1)])
def test_hilbert(n, axis):
    x = random((5, 128), "float32")
    close(run("hilbert", x, n=n, axis=axis), scipy.signal.hilbert(wide(x), n, axis), "complex64")


@pytest.mark.parametrize("params", [{"axis": 0}, {"bp": (30, 7, 8, 7, 40)}, {"type": "constant", "axis": 0}], ids=str)
def test_detrend(params):
    agrees("detrend", random((6, 40), "complex64") + np.arange(40, dtype="f4"), **params)


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 300)])
def test_no_samples(shape):
    agrees("welch", random(shape))
    agrees("stft", random(shape))
    close(run("detrend", random(shape)), random(shape))


@pytest.mark.parametrize(
    ("op", "shapes", "params", "words"),
    [
        ("welch", [(40,)], {"nperseg": 0}, "'nperseg'"),
        ("welch", [(40,)], {"nperseg": 8, "noverlap": 8}, "'noverlap'"),
        ("welch", [(40,)], {"nperseg": 8, "nfft": 7}, "'nfft'"),
        ("welch", [(40,)], {"fs": 0}, "'fs'"),
        ("welch", [(40,)], {"detrend": "cubic"}, "detrend"),
        ("welch", [(40,), (41,)], {}, "has only 40"),
        ("welch", [(40,), (8,)], {"nperseg": 9}, "'taper'"),
        ("stft", [(40,), (8, 8)], {}, "'taper'"),
        ("stft", [()], {}, "axis"),
        ("istft", [(5, 4)], {"time_axis": 0}, "twice"),
        ("istft", [(5, 4)], {"nperseg": 20}, "'nfft'"),
        ("hilbert", [(4, 0)], {}, "1 point"),
        ("detrend", [(9,)], {"bp": 10}, "'bp'"),
    ],
)
def test_mistakes(op, shapes, params, words):
    assert words in refused(op, *map(random, shapes), **params)["detail"]


def test_a_signal_too_long_to_exist():
    refused("istft", random((5, 70_000)), noverlap=-(2**48), code="too-large")
