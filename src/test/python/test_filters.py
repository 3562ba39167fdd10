import itertools

import numpy as np
import pytest
from scipy import signal

from client import DTYPES, agrees, close, floats, random, refused, run, wide

# A GPU gives a line one thread, or cuts it into chunks, whose states pass through one, two or three levels.
SHAPES = [(1,), (3, 33), (70, 1024), (2, 3, 1025), (3, 4097), (140_001,)]
RESONATOR = [1, -2 * np.cos(0.01), 1]
PADTYPES = "constant mean median minimum maximum edge wrap symmetric reflect antisymmetric antireflect line smooth"


def all_close(got, want, dtype, roundings):
    for one, other in zip(got, want, strict=True):
        close(one, other, dtype, roundings)


def denominator(order, dtype):
    """Its first coefficient outweighs the others, so it is stable."""
    rest = random((order,), dtype, salt=2)
    return np.concatenate([[1.1 * np.abs(rest).sum() + 0.5], rest]).astype(dtype)


@floats
@pytest.mark.parametrize("shape", SHAPES)
def test_sosfilt(shape, dtype):
    sos = signal.ellip(6, 1, 50, 0.1, output="sos") * np.exp(0.3j * (np.arange(6) % 3) if "c" in dtype else 0)
    sos, x, zi = sos.astype(dtype), random(shape, dtype), random((3, *shape[:-1], 2), dtype, salt=1)
    all_close(
        run("sosfilt", sos, x, zi),
        signal.sosfilt(wide(sos), wide(x), zi=wide(zi)),
        dtype,
        4 if zi.real.itemsize == 4 else 2000,
    )


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("count", [1, 8, 19])
def test_sosfilt_takes_any_axis_and_number_of_sections(count, axis, dtype):
    sos, x = signal.butter(2 * count, 0.4, output="sos"), random((40, 1100, 3), dtype)
    zi = random((count, *np.take(x, [0, 1], axis).shape), salt=1)
    all_close(run("sosfilt", sos, x, zi, axis=axis), signal.sosfilt(sos, x, axis, zi), None, 20_000)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
@pytest.mark.parametrize(
    ("zeros", "poles"), [(0, 0), (5, 0), (300, 0), (0, 1), (4, 2), (3, 16), (32, 32), (90, 2), (7, 33), (500, 300)]
)
def test_lfilter(zeros, poles, dtype):
    b, a = random((zeros + 1,), dtype, salt=1), denominator(poles, dtype)
    for shape, axis in [((5000,), 0), ((3, 20, 2), 1)]:
        x = random(shape, dtype)
        zi = random((*shape[:axis], max(zeros, poles), *shape[axis + 1 :]), dtype, salt=3)
        all_close(
            run("lfilter", b, a, x, zi, axis=axis), signal.lfilter(*map(wide, (b, a, x)), axis, wide(zi)), dtype, 200
        )
        close(run("lfilter", b, a, x, axis=axis)[0], signal.lfilter(*map(wide, (b, a, x)), axis), dtype, 200)


def test_lfilter_takes_the_longest_echo_on_a_long_signal():
    a, x = np.r_[1, np.zeros(4094), -0.9], random((70_000,))
    close(run("lfilter", np.ones(1), a, x)[0], signal.lfilter([1], a, x), roundings=100)
    assert "4096" in refused("lfilter", np.ones(1), np.r_[a, 0], x, code="too-large")["detail"]


@pytest.mark.skipif(np.finfo(np.longdouble).eps == np.finfo(np.float64).eps, reason="It needs extended precision")
@pytest.mark.parametrize(
    ("op", "coefficients"),
    [
        *(
            ("lfilter", signal.butter(order, edge))
            for order, edge in [(2, 1e-5), (4, 2e-4), (6, 0.01), (8, 0.01), (20, 0.2)]
        ),
        ("lfilter", signal.cheby1(5, 1, [0.1, 0.11], "band")),
        *(
            ("lfilter", ([1], a))
            for a in [[1, -1], [1, -2, 1], [1, -3, 3, -1], RESONATOR, [1, -1.002], [1, -1.9, 1.003]]
        ),
        ("sosfilt", [signal.butter(16, 1e-4, output="sos")]),
        ("sosfilt", [signal.butter(60, 0.05, output="sos")]),
        ("sosfilt", [signal.cheby1(16, 1, 0.002, output="sos")]),
        ("sosfilt", [signal.ellip(8, 0.1, 90, [0.2, 0.2005], "band", output="sos")]),
        ("sosfilt", [[[1, 0, 0, *RESONATOR]] * 3]),
    ],
)
def test_a_delicate_filter_is_as_accurate_as_scipys(op, coefficients):
    arrays, theirs = [*map(np.float64, coefficients), random((200_000,)) + 1], getattr(signal, op)
    exact = theirs(*map(np.longdouble, arrays))
    # Relative to the largest so far, since an unstable filter's last samples dwarf the others.
    scale = np.maximum.accumulate(np.abs(exact))
    ours, scipys = (np.max(np.abs(y - exact) / scale) for y in (run(op, *arrays)[0], theirs(*arrays)))
    assert ours <= 10 * scipys + 1e-15


def test_an_unstable_filter_rests_until_its_input_starts():
    x = np.r_[np.zeros(150_000), random((3000,))]
    for pole in 1.5, 1e4:
        got, want = run("lfilter", np.ones(1), np.array([1, -pole]), x)[0], signal.lfilter([1], [1, -pole], x)
        fits = np.abs(want) < 1e250
        np.testing.assert_allclose(got[fits], want[fits], rtol=1e-11)
        assert not np.isfinite(got[~np.isfinite(want)]).any()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("place", [0, 127, 128, 77_777])
def test_what_is_not_finite_spreads_only_forwards(place, bad):
    sos, clean = signal.butter(4, 0.3, output="sos"), random((2, 140_000))
    x = clean.copy()
    x[0, place] = bad
    got, want = run("sosfilt", sos, x)[0], run("sosfilt", sos, clean)[0]
    assert not np.isfinite(got[0, place:]).any()
    np.testing.assert_array_equal(got[0, :place], want[0, :place])
    np.testing.assert_array_equal(got[1], want[1])
    spoilt = ~np.isfinite(run("lfilter", np.ones(3), np.ones(1), x[0])[0])
    assert np.flatnonzero(spoilt).tolist() == [place, place + 1, place + 2]


@pytest.mark.parametrize(
    ("op", "coefficients"),
    [
        ("sosfilt", [signal.butter(6, 0.05, output="sos")]),
        ("lfilter", signal.butter(3, 0.2)),
        ("lfilter", [signal.firwin(50, 0.2), np.ones(1)]),
    ],
)
def test_a_signal_in_blocks_gives_the_answer_of_the_whole(op, coefficients):
    x, state, blocks = random((2, 9000)), [], []
    for block in np.split(x, [1, 1, 30, 5000], axis=1):
        y, *state = run(op, *coefficients, block, *state)
        blocks.append(y)
    all_close([np.hstack(blocks), *state], run(op, *coefficients, x), None, 1000)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_filters_dtype_is_that_of_its_inputs_together(dtype):
    sos, x = np.float32([[1, 2, 1, 1, -0.5, 0.25]]), random((2, 9), dtype)
    close(run("sosfilt", sos, x)[0], signal.sosfilt(sos, x))
    close(run("lfilter", sos[0, :3], sos[0, 3:], x)[0], signal.lfilter(sos[0, :3], sos[0, 3:], x))
    agrees("resample_poly", signal.resample_poly, x, up=2, down=3, axis=1, roundings=64)


def test_each_section_is_divided_by_its_leading_coefficient():
    sos, x = signal.butter(4, 0.3, output="sos"), random((50,))
    close(run("sosfilt", sos * [[2], [-4]], x)[0], signal.sosfilt(sos, x))


def test_bad_filters_are_refused():
    x, sos = np.ones((3, 9)), signal.butter(4, 0.3, output="sos")
    for word, op, *arrays in [
        ("zero", "lfilter", np.ones(2), np.float64([0, 1]), x),
        ("'b'", "lfilter", np.ones(0), np.ones(2), x),
        ("'a'", "lfilter", np.ones(2), np.ones((2, 2)), x),
        ("(3, 2)", "lfilter", np.ones(3), np.ones(2), x, np.ones((3, 1))),
        ("zero", "sosfilt", sos * [1, 1, 1, 0, 1, 1], x),
        ("6 coefficients", "sosfilt", sos[:, :5], x),
        ("(2, 3, 2)", "sosfilt", sos, x, np.ones((2, 2))),
        ("axis", "sosfilt", sos, np.ones(())),
        ("empty", "convolve", np.ones(0), np.ones(2)),
    ]:
        assert word in refused(op, *arrays)["detail"]
    refused("sosfilt", np.ones((1025, 6)), x, code="too-large")
    refused("resample_poly", x, up=0, down=1)
    refused("resample_poly", x, np.ones((2, 2)), up=2, down=1)
    refused("resample_poly", x, np.ones(3), np.ones(()), up=2, down=1, padtype="edge")
    refused("resample_poly", x + 1j, up=2, down=1, padtype="median")
    refused("resample_poly", x, up=2**20 + 1, down=2, code="too-large")


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(
    ("up", "down"), [(1, 1), (6, 6), (2, 1), (1, 2), (3, 7), (320, 294), (1, 5), (2, 19), (1, 17), (1, 300), (50, 1)]
)
def test_resample_poly(up, down, dtype):
    for shape, axis in [((2, 6000), -1), ((7, 3), 0), ((1,), 0), ((0, 2), 0)]:
        agrees("resample_poly", signal.resample_poly, random(shape, dtype), up=up, down=down, axis=axis, roundings=64)


def test_resample_poly_takes_a_ratio_of_large_numbers():
    agrees("resample_poly", signal.resample_poly, random((3000,)), up=4410, down=4801, roundings=64)


@pytest.mark.parametrize("padtype", PADTYPES.split())
def test_resample_poly_pads(padtype):
    for length in 2, 5, 300:
        agrees(
            "resample_poly", signal.resample_poly, random((length, 2)) + 3, up=3, down=2, padtype=padtype, roundings=200
        )


@pytest.mark.parametrize("count", [1, 2, 4, 31])
def test_resample_poly_takes_taps_and_a_constant(count):
    x, taps = random((40,)), random((count,), salt=1)
    close(run("resample_poly", x, taps, up=5, down=3), signal.resample_poly(x, 5, 3, window=taps))
    close(
        run("resample_poly", x, taps, np.float64(2), up=5, down=3), signal.resample_poly(x, 5, 3, window=taps, cval=2)
    )


@pytest.mark.parametrize(("text", "window"), [("hamming", "hamming"), ("kaiser,9", ("kaiser", 9))])
def test_resample_poly_takes_a_window(text, window):
    x = random((90,))
    close(
        run("resample_poly", x, up=2, down=3, window=text), signal.resample_poly(x, 2, 3, window=window), roundings=64
    )


PAIRS = [
    ((), ()),
    ((1,), (4,)),
    ((5,), (8,)),
    ((3000,), (6,)),
    ((900,), (890,)),
    ((400,), (2000,)),
    ((9, 8), (3, 4)),
    ((2, 3), (6, 6)),
    ((200, 3), (4, 1)),
    ((4, 5, 6), (2, 1, 3)),
]


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("op", ["convolve", "correlate"])
@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_convolutions(first, second, op, dtype):
    a, b = random(first, dtype), random(second, dtype, salt=1)
    for mode, method in itertools.product(["full", "same", "valid"], ["direct", "fft"]):
        want = getattr(signal, op)(wide(a), wide(b), mode, "direct")
        close(run(op, a, b, mode=mode, method=method), want, dtype, 100)


@pytest.mark.parametrize("dtype", DTYPES)
def test_convolve_keeps_the_dtype(dtype):
    a, b = random((300,), dtype), random((200,), dtype, salt=1)
    want = np.convolve(wide(a), wide(b))
    for method in "auto", "fft":
        close(run("convolve", a, b, method=method, integers="numpy"), want, dtype, 64)


def test_integers_convolve_exactly():
    a, b = random((40, 30), "int64") * 2**40 + 1, random((20, 20), "int64", salt=1) * 1001
    close(run("correlate", a, b, integers="numpy"), signal.correlate(a, b, method="direct"))
    close(run("convolve", np.int8([100, 100]), np.int8([3, 1])), [300.0, 400.0, 100.0])


@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
def test_convolve_broadcasts_the_other_axes(method):
    a, b = random((3, 1, 200)), random((1, 2, 9), salt=1)
    close(run("convolve", a, b, axes=2, method=method), signal.fftconvolve(a, b, axes=2), roundings=64)
