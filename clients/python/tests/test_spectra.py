"""The functions for spectra: the shapes and dtypes that they announce, and their arguments."""

import numpy as np
import pytest
import scipy.signal

import warpline as wl
from service import jobs, noise, same

X, TAPER = noise(3, 300, dtype="f4"), np.hamming(20)
BINS = noise(2, 11, 7) + 1j
CALLS = [
    lambda signal: [signal.get_window(window, 9, False) for window in ["hann", ("tukey", 0.2), 4.0, "ones_periodic"]],
    lambda signal: signal.welch(X),
    lambda signal: signal.welch(X.T, 10.0, ("kaiser", 3), 33, 5, 41, "l", True, "spectrum", 0, "median"),
    lambda signal: signal.welch(X * 1j, window=TAPER, detrend=False),
    lambda signal: signal.welch((X * 99).astype("i2"), return_onesided=False, nperseg=50),
    lambda signal: signal.welch(X[:, :0]),
    lambda signal: signal.stft(X),
    lambda signal: signal.stft(X.T, 2.0, list(TAPER), 20, 3, 32, "constant", False, "odd", False, 0, "psd"),
    lambda signal: signal.stft(X, nperseg=21, noverlap=-9, boundary=None),
    lambda signal: signal.istft(BINS[0], 4.0, TAPER),
    lambda signal: signal.istft(BINS, nperseg=21, noverlap=18)[1:],
    lambda signal: signal.istft(BINS, window="boxcar", input_onesided=False, boundary=False, time_axis=0)[1:],
    lambda signal: [signal.hilbert(X), signal.hilbert(X, 5, 0)],
    lambda signal: [signal.detrend(X, bp=np.array([10, 20])), signal.detrend(X.astype("f2"), 0, "c")],
]


@pytest.mark.parametrize("call", CALLS)
def test_as_scipy_does(call):
    with jobs(0):
        results = call(wl.signal)
    for got, want in zip(results, call(scipy.signal), strict=True):
        same(got, want)


def test_a_segment_shrinks_to_a_short_signal():
    with pytest.warns(UserWarning, match="only 100"):
        _, power = wl.signal.welch(X[:, :100])
    same(power, scipy.signal.welch(X[:, :100], nperseg=100)[1])


def test_open_lengths_and_parameters():
    def analyse(signal, x, fs, size):
        _, _, spectra = signal.stft(signal.detrend(x), nperseg=size)
        return *signal.welch(x, fs, nperseg=size), signal.hilbert(signal.istft(spectra)[1])

    wl.save_pipeline("spectra", lambda x, *, fs=1.0, size=16: analyse(wl.signal, x, fs, size), x=("f4", (-1, -1)))
    for got, want in zip(wl.run("spectra", X, fs=50, size=30), analyse(scipy.signal, X, 50, 30), strict=True):
        same(got, want)


def test_jit():
    same(wl.jit(lambda x: wl.signal.welch(x, nperseg=64)[1])(X), scipy.signal.welch(X, nperseg=64)[1])


@pytest.mark.parametrize(
    ("error", "words", "mistake"),
    [
        (ValueError, "Unknown window", lambda: wl.signal.get_window(("dpss", 3), 8)),
        (ValueError, "takes 1 number", lambda: wl.signal.get_window("kaiser", 8)),
        (ValueError, "at least one sample", lambda: wl.signal.get_window("hann", 0)),
        (ValueError, "noverlap", lambda: wl.signal.welch(X, noverlap=256)),
        (ValueError, "nfft", lambda: wl.signal.welch(X, nfft=100)),
        (ValueError, "fs must", lambda: wl.signal.welch(X, fs=0)),
        (ValueError, "256 real samples", lambda: wl.signal.stft(X, window=TAPER)),
        (ValueError, "has only 3", lambda: wl.signal.welch(X, window=TAPER, axis=0)),
        (TypeError, "cannot be a function", lambda: wl.signal.welch(X, detrend=abs)),
        (ValueError, "too few", lambda: wl.signal.istft(BINS, nperseg=30)),
        (ValueError, "real samples", lambda: wl.signal.hilbert(BINS)),
        (ValueError, "breakpoints", lambda: wl.signal.detrend(X, bp=301)),
    ],
)
def test_a_mistake_is_found_at_once(error, words, mistake):
    with jobs(0), pytest.raises(error, match=words):
        mistake()
