"""Quantiles, covariances, sums by bin, special functions, interpolation and padding."""

import numpy as np
import pytest
import scipy.special

from client import agrees, close, dtypes, random, refused, run, wide

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

PICKING = ["inverted_cdf", "closest_observation", "lower", "higher", "nearest"]
METHODS = [*PICKING, "linear", "averaged_inverted_cdf", "interpolated_inverted_cdf", "hazen", "weibull"]
METHODS += ["median_unbiased", "normal_unbiased", "midpoint"]
SHARES = np.append(np.arange(17) / 16, [0.01, 0.3, 0.999])
SOME_DTYPES = pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "float64", "complex64"])


def with_gaps(shape, dtype):
    """The first line is all NaN, and the second has none."""
    x = random(shape, dtype)
    if x.dtype.kind in "fc":
        gaps = random(shape, salt=1) > 0.5
        gaps[0], gaps[1] = True, False
        x[gaps] = np.nan
    return x


@pytest.mark.parametrize("op", ["quantile", "nanquantile"])
@pytest.mark.parametrize("method", METHODS)
def test_quantile_methods(op, method):
    for x in with_gaps((6, 8), "float64"), with_gaps((4, 1), "float64"):
        close(run(op, x, SHARES, axis=1, method=method), getattr(np, op)(x, SHARES, 1, method=method))


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32"])
def test_quantiles_keep_the_dtype_that_they_can(dtype):
    x = random((3, 21), dtype)
    close(run("quantile", x, SHARES, axis=1, method="higher"), np.quantile(x, SHARES, 1, method="higher"))
    want = np.quantile(x.astype("f8"), SHARES, 1)
    close(run("quantile", x, SHARES, axis=1), want, dtype if x.dtype.kind == "f" else "f8")
    close(run("quantile", x, SHARES, axis=1, dtype="float64"), want)


@pytest.mark.parametrize("axis", [None, 0, (2, 0), ()])
@pytest.mark.parametrize("keepdims", [False, True])
def test_quantile_axes(axis, keepdims):
    x, params = random((3, 4, 5)), {"axis": axis, "keepdims": keepdims}
    agrees("quantile", np.quantile, x, SHARES.reshape(4, 5), **params)
    agrees("median", np.median, x, **params)


@dtypes
@pytest.mark.parametrize("op", ["median", "nanmedian", "nanmin", "nanmax", "nanvar", "nanstd"])
def test_reductions_that_mind_nan(op, dtype):
    x = with_gaps((5, 10), dtype)
    # NumPy's way for short lines cannot take bool.
    reference = getattr(np, "median" if (op, dtype) == ("nanmedian", "bool") else op)
    agrees(op, reference, x, axis=1)


def test_quantiles_of_extreme_and_empty_lines():
    x = np.array([[1, 2, np.inf], [-np.inf, -np.inf, 0], [-1.5e308, 1.5e308, 1.5e308]])
    want = [[1, 1.5, 2, np.inf, np.inf], [-np.inf] * 4 + [0], [-1.5e308, 0, 1.5e308, 1.5e308, 1.5e308]]
    np.testing.assert_array_equal(run("quantile", x, np.arange(5) / 4, axis=1).T, want)
    assert run("median", x[2, 1:]) == 1.5e308
    close(run("quantile", np.ones((2, 0), "f4"), SHARES, axis=1), np.full((20, 2), np.nan, "f4"))
    agrees("median", np.median, np.ones((2, 0), "i4"), axis=1)
    agrees("median", np.median, np.ones((0, 2)), axis=1)
    assert "no elements" in refused("quantile", np.ones(0, "i4"), 0.5, method="lower")["detail"]


def test_nan_spreads_mind_their_freedom_and_their_scale():
    x = with_gaps((6, 4), "float64")
    agrees("nanvar", np.nanvar, x, axis=1, ddof=3, keepdims=True)
    close(run("nanstd", x * 1e300), np.nanstd(x) * 1e300)
    agrees("nanmax", np.nanmax, np.array([[-np.inf, np.nan], [np.nan, np.nan]]), axis=1)
    agrees("nanmin", np.nanmin, np.ones((2, 0)), axis=1)
    agrees("nanvar", np.nanvar, np.ones((2, 0)), axis=1)


@SOME_DTYPES
@pytest.mark.parametrize("op", ["cov", "corrcoef"])
def test_covariances(op, dtype):
    x, y, reference = random((2, 3, 20), dtype), random((20,)), getattr(np, op)
    close(run(op, x), [reference(matrix) for matrix in x])
    close(run(op, x.mT, y, rowvar=False), [reference(matrix, y) for matrix in x])
    close(run(op, x[0, 0]), reference(x[0, 0]))


def test_weighted_covariances():
    x, counts, importance = random((3, 20), "complex128"), random((20,), "uint8"), np.abs(random((20,)))
    close(run("cov", x[:2], x[2], counts, ddof=0), np.cov(x, fweights=counts, ddof=0))
    close(run("cov", x[:2], x[2], counts, importance, ddof=2), np.cov(x, None, True, False, 2, counts, importance))


def test_covariances_of_offset_and_degenerate_data():
    x = random((3, 50), "float32") + np.float32(1e5)
    close(run("cov", x, dtype="float32"), np.cov(x), "float32")
    for shape in (2, 0), (0, 3), (2, 1):
        agrees("cov", np.cov, np.ones(shape))
    agrees("corrcoef", np.corrcoef, np.array([[1.0, 1, 1], [1, 2, 4], [np.inf, 0, 1]]))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "uint64"])
def test_bincount(dtype):
    x, weights = np.abs(random((500,), dtype)), random((500,), "float32")
    close(run("bincount", x), np.bincount(x.astype(int)))
    close(run("bincount", x, weights, minlength=300), np.bincount(x.astype(int), weights, 300))
    close(run("bincount", x[:0], minlength=2), [0, 0])
    close(run("bincount", x[:0], weights[:0]), np.ones(0))


def test_bincount_of_a_batch_and_with_a_size():
    x, weights = np.array([[0, 5, 1, 1], [2, 2, 2, 0]]), random((4,))
    close(run("bincount", x), [np.bincount(line, minlength=6) for line in x])
    totals, count = run("bincount", x, weights, size=3)
    close(totals, [np.bincount(line, weights)[:3] for line in x])
    assert count == 6
    assert run("bincount", x, size=0)[0].shape == (2, 0)
    close(run("bincount", [300_000], max_size=300_001), np.bincount([300_000]))


@pytest.mark.parametrize("dtype", ["bool", "int32", "uint64", "float16", "float32", "complex128"])
@pytest.mark.parametrize(
    ("shape", "axis", "picks", "values"),
    [((7, 3), 0, (9000,), (9000, 3)), ((2, 256, 2), 1, (30, 20), (20, 1)), ((70_000,), -1, (500,), ())],
)
def test_scatter_add(dtype, shape, axis, picks, values):
    x, terms = random(shape, dtype), random(values, dtype, salt=1)
    indices = np.random.default_rng(1).integers(-shape[axis], shape[axis], picks)
    want = wide(x).copy()
    np.add.at(want, (*[slice(None)] * (axis % x.ndim), indices), wide(terms))
    close(run("scatter_add", x, indices, terms, axis=axis), want, dtype)


def test_scatter_add_keeps_bins_apart():
    close(run("scatter_add", np.ones(4), [2, 0, 2, 3], [np.inf, 1, 1, np.nan]), [2, 1, np.inf, np.nan])
    close(run("scatter_add", np.ones(2), np.ones(0, int), 5.0), [1.0, 1])
    close(run("scatter_add", np.ones(2), 1, 5), [1.0, 6])


@pytest.mark.parametrize("op", ["erf", "erfc"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_error_functions(op, dtype):
    # SciPy's erfc rounds the square of x, so these have few digits.
    x = np.array([*np.arange(-1800, 1800) / 64, 0, -0.0, 1e-30, 1e30, np.inf, -np.inf, np.nan], dtype)
    got, want = run(op, x), getattr(scipy.special, op)(wide(x))
    np.testing.assert_allclose(got, want.astype(dtype), 6 * np.finfo(dtype).eps, np.finfo(dtype).tiny, strict=True)
    assert np.array_equal(np.signbit(got[:-1]), np.signbit(want[:-1]))


@pytest.mark.parametrize("op", ["softmax", "log_softmax"])
@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
def test_softmax(op, axis):
    reference = getattr(scipy.special, op)
    for dtype in "int32", "float16", "float32":
        agrees(op, reference, random((3, 4, 5), dtype) + 1000, axis=axis)
    agrees(op, reference, np.array([[[0], [-np.inf]], [[np.inf], [1]], [[np.nan], [1]], [[-np.inf]] * 2]), axis=axis)


@SOME_DTYPES
def test_interp(dtype):
    places, values = np.array([-2, -1, -1, 0.5, 3], "f4"), random((2, 5), dtype)
    x = np.append(random((50,)) * 3, [*places, np.inf, -np.inf, np.nan]).reshape(2, 29)
    close(run("interp", x, places, values), [np.interp(x, places, curve) for curve in values])
    close(run("interp", x, places, values[0], -7, 7.5), np.interp(x, places, values[0], -7, 7.5))
    close(
        run("interp", x, places[2:], values[0, 2:], 0, 0, -2.25), np.interp(x, places[2:], values[0, 2:], period=-2.25)
    )


def test_interp_of_one_point_and_of_infinities():
    for inputs in [
        ([0, 1, 2], [1], [5], -1, 9),
        (np.arange(-1, 10) / 2, np.arange(5), [1, np.inf, np.inf, 2, np.nan]),
        (np.ones(0), [1, 2], [3, 4]),
    ]:
        close(run("interp", *inputs), np.interp(*inputs))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@pytest.mark.parametrize(
    ("shape", "before", "after"),
    [((5,), [4], [2]), ((2, 4, 3), [9, 0, 3], [1, 0, 14]), ((1, 2), [3, 1], [2, 2]), ((0, 3), [0, 1], [0, 1])],
)
def test_pad(mode, shape, before, after):
    x = random(shape, "float32")
    close(run("pad", x, before=before, after=after, mode=mode), np.pad(x, np.transpose([before, after]), mode), None, 0)


@dtypes
def test_pad_with_a_value(dtype):
    for shape in (3,), (2, 3), (0, 2):
        x = random(shape, dtype)
        close(run("pad", x, 7, before=2), np.pad(x, 2, constant_values=7), None, 0)


@pytest.mark.parametrize(
    ("op", "inputs", "params", "cause"),
    [
        ("quantile", [[1, 2], 1.5], {}, "'q' must lie"),
        ("quantile", [[1, 2], np.nan], {}, "'q' must lie"),
        ("cov", [[1, 2], [1, 2, 3]], {}, "observations"),
        ("cov", [[1, 2], [1, 2], [1]], {}, "'fweights' needs an entry"),
        ("cov", [[1, 2], [1, 2], [1, 0.5]], {}, "whole numbers"),
        ("cov", [[1, 2], [1, 2], [1, 1], [1, -1]], {}, "'aweights' holds a negative"),
        ("cov", [[1, 2], [1, 2], [0, 0]], {}, "add up to 0"),
        ("corrcoef", [[1j, 2]], {"dtype": "float64"}, "'dtype'"),
        ("bincount", [[1, -1]], {}, "negative"),
        ("bincount", [[1.0]], {}, "integers"),
        ("bincount", [[2**63 - 1]], {}, "'max_size'"),
        ("bincount", [[1, 2], [1, 2, 3]], {}, "'weights'"),
        ("scatter_add", [[1, 2], [2], 1], {}, "out of range"),
        ("scatter_add", [[1, 2], [0], 0.5], {}, "without loss"),
        ("scatter_add", [[1, 2], [0], [1, 2]], {}, "'values'"),
        ("softmax", [np.ones(0)], {}, "no elements"),
        ("interp", [0, [2, 1], [1, 2]], {}, "never decrease"),
        ("interp", [0, [1, 2], [1]], {}, "as many values"),
        ("interp", [0, [1, 2], [1, 2], 0, 0, 0], {}, "'period'"),
        ("pad", [[1]], {"before": -1}, "'before'"),
        ("pad", [[1]], {"before": 1, "after": [1, 1]}, "'after'"),
        ("pad", [[1], 1], {"before": 1, "mode": "edge"}, "'value'"),
        ("pad", [np.ones(0)], {"before": 1, "mode": "wrap"}, "empty"),
    ],
)
def test_refusals(op, inputs, params, cause):
    assert cause in refused(op, *inputs, **params)["detail"]
