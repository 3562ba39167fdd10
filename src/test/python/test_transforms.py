import itertools

import numpy as np
import pytest
import scipy.fft
import scipy.ndimage
import scipy.signal

from client import agrees, close, dtypes, floats, random, refused, run

ALONG_ONE = [getattr(np.fft, name) for name in ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]]
ALONG_SEVERAL = [getattr(np.fft, name + rank) for name in ["fft", "ifft", "rfft", "irfft"] for rank in "2n"]
NORMS = ["backward", "ortho", "forward"]


def agree(reference, *arrays, **params):
    agrees(reference.__name__, reference, *arrays, roundings=32, **params)


@pytest.mark.parametrize("dtype", ["bool", "int16", "float16", "float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("reference", [*ALONG_ONE, scipy.fft.dct, scipy.fft.idct])
def test_one_axis(reference, dtype):
    for (n, axis), norm in zip(
        [(None, -1), (None, 0), (1, 1), (2, 1), (3, 2), (12, 0), (17, 1), (0, 0), (4, 3)], itertools.cycle(NORMS)
    ):
        agree(reference, random((4, 5, 6), dtype), n=n, axis=axis, norm=norm)
    agree(reference, random((0, 4), dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("reference", [*ALONG_SEVERAL, scipy.fft.dctn, scipy.fft.idctn])
def test_several_axes(reference, dtype):
    x = np.asfortranarray(random((2, 3, 4, 5, 6), dtype))
    agree(reference, x, norm="ortho")
    for s, axes in (
        (None, (1, -1, 0)),
        (None, (2, 2)),
        ((3, 8), (4, 0)),
        ((11, 4, 13), (0, 4, 2)),
        ((4, 11, 6), (2, 2, 2)),
        ((-1, 4), (1, 2)),
        ((3,), (0, 1)),
        ((2, 7), None),
    ):
        agree(reference, x, s=s, axes=axes, norm="forward")


@pytest.mark.parametrize("length", [2, 7, 10, 254, 4097, 10_006, 65_536])
def test_real_inverses_ignore_the_imaginary_part_of_real_bins(length):
    bins = random((3, length // 2 + 1), "complex64")
    bins[:, [0, -1] if length % 2 == 0 else [0]] += 1e6j
    agree(np.fft.irfft, bins, n=length)


@pytest.mark.parametrize("length", [*range(2, 20), 34, 202, 254, 262, 1000, 2018, 4099, 8198])
@pytest.mark.parametrize("op", ["fft", "rfft", "irfft"])
def test_rows_do_not_affect_each_other(op, length):
    """With an odd number of rows, the later batches also start at addresses that are not aligned for pairs."""
    for dtype in "float32", "float64":
        x = random((7, length), dtype)
        x[1::3] = np.nan
        kept = [0, 2, 3, 5, 6]
        close(
            run(op, x, n=length)[kept], getattr(np.fft, op)(np.float64(x[kept]), n=length), getattr(np.fft, op)(x).dtype
        )


@pytest.mark.parametrize("length", [49, 63, 64, 65, 121, 143, 169, 243, 625, 1001, 2401, 3000, 30_030, 59_049, 65_536])
def test_lengths_with_small_factors(length):
    x = random((2 + 20_000 // length, length), "complex128")
    agree(np.fft.fft, x)
    agree(np.fft.ifft, x)
    agree(np.fft.rfft, x.view("float64"))
    agree(np.fft.irfft, x, n=2 * length)


@pytest.mark.parametrize("reference", [*ALONG_ONE, scipy.fft.dct])
def test_lengths_with_a_large_factor(reference):
    for n, dtype in itertools.product([37, 74, 101], ["int16", "complex64"]):
        agree(reference, random((50, 3), dtype), n=n, axis=0)
    agree(reference, random((0, 2)), n=37)
    agree(reference, random((200_003,)), n=200_003)


@pytest.mark.slow
def test_a_large_job_of_an_awkward_length():
    agree(np.fft.rfft, random((4200, 2018), "float32"))


@pytest.mark.slow
def test_a_large_convolution():
    agree(scipy.signal.fftconvolve, random((4200, 2000), "float32"), random((1, 30), "float32"), axes=(1,))


def test_more_rows_than_a_grid_axis():
    for reference in np.fft.rfft, np.fft.irfft, scipy.fft.dct:
        agree(reference, random((70_001, 4), "float32"))


@floats
@pytest.mark.parametrize("reference", [scipy.fft.dctn, scipy.fft.idctn])
def test_blocks_of_eight(reference, dtype):
    for kind, norm in itertools.product([2, 3], NORMS):
        agree(reference, random((37, 8, 8), dtype), type=kind, norm=norm, axes=(-1, 1))
        agree(reference, random((2, 8, 7), dtype), type=kind, norm=norm, axes=(1, 2))
    refused("dct", np.zeros(8), type=4)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(("left", "right"), [("float32", "float32"), ("complex64", "float64")])
def test_fftconvolve(left, right, mode):
    for first, second, axes in [
        ((9,), (4,), None),
        ((3,), (10,), None),
        ((6, 7), (3, 2), None),
        ((6, 2), (3, 7), None),
        ((4, 8), (1, 3), (1,)),
        ((2, 8), (4, 3), (1,)),
        ((4, 5, 3), (2, 1, 3), (0, -2)),
        ((5,), (1,), None),
        ((), (), None),
        ((3,), (3, 3), None),
    ]:
        agree(scipy.signal.fftconvolve, random(first, left), random(second, right, salt=1), mode=mode, axes=axes)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_a_bank_of_filters_gives_a_row_for_each(mode):
    """SciPy keeps only the middle one with mode=same."""
    for signals, bank in ((1, 9), (3, 4)), ((2, 1, 9), (1, 3, 4)), ((1, 9), (3, 1)), ((1, 1), (3, 4)):
        a, b = random(signals), random(bank, salt=1)
        repeated = np.broadcast_to(a, (*np.broadcast_shapes(signals[:-1], bank[:-1]), signals[-1]))
        close(run("fftconvolve", a, b, mode=mode, axes=-1), scipy.signal.fftconvolve(repeated, b, mode, axes=-1))


@dtypes
@pytest.mark.parametrize("size", [3, 5, 7])
def test_median_filter(size, dtype):
    for shape in (2, 19, 23), (1, 1), (2, 3), (0, 4):
        x = random(shape, dtype)
        if x.dtype.kind == "c":
            refused("median_filter", x, size=size)
        else:
            want = scipy.ndimage.median_filter(x.astype(float), size, axes=(-2, -1))
            close(run("median_filter", x, size=size), want.astype(dtype), roundings=0)


def test_median_counts_nan_as_largest():
    x = random((9, 9))
    x[random((9, 9), "bool")] = np.nan
    want = scipy.ndimage.median_filter(np.nan_to_num(x, nan=np.inf), 3)
    close(run("median_filter", x, size=3), np.where(np.isinf(want), np.nan, want), roundings=0)


@pytest.mark.parametrize("dtype", ["float32", "complex64", "complex128"])
@pytest.mark.parametrize("n", [64, 128, 256, 512, 1024, 2048, 4096, 8192])
def test_scaled_powers_of_two(n, dtype):
    x = random((19, n), dtype)
    agrees("ifft", np.fft.ifft, x)
    agrees("fft", np.fft.fft, np.asfortranarray(x), norm="ortho")
