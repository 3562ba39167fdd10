import itertools

import numpy as np
import pytest
import scipy.special

from client import agrees, close, dtypes, floats, random, refused, run, wide
from exactly import distinct, equal, last_of, step

REDUCTIONS = ["sum", "prod", "mean", "min", "max", "argmin", "argmax", "any", "all", "nansum", "nanmean", "var", "std"]
# Many short rows, one long row, columns, and few long columns.
LAYOUTS = [((70_000, 3), 1), ((300_001,), 0), ((1100, 70), 0), ((40_001, 3), 0), ((3, 5, 2100), 2)]


def ranked(x, k, axis, largest):
    keys = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    return np.take(np.argsort(-keys if largest else keys, axis, stable=True), np.arange(k), axis)


def segment_sums(x, offsets, axis):
    sums = [np.take(x, np.arange(start, end), axis).sum(axis) for start, end in itertools.pairwise(offsets)]
    return np.stack(sums, axis)


@dtypes
@pytest.mark.parametrize("op", REDUCTIONS)
def test_every_dtype(op, dtype):
    agrees(op, getattr(np, op), random((3, 4, 5), dtype), axis=1)


@pytest.mark.parametrize("op", REDUCTIONS)
def test_axes(op):
    for shape in (3, 4, 5), (2, 0, 3), (0, 0), (1,):
        x = np.asfortranarray(random(shape))
        for axis, keepdims in itertools.product([None, 0, -1, (0, -1), (), (1, 1), 3], [False, True]):
            agrees(op, getattr(np, op), x, axis=axis, keepdims=keepdims)
    agrees(op, getattr(np, op), random(()))


@pytest.mark.parametrize(("shape", "axis"), LAYOUTS)
def test_every_method(shape, axis):
    x = random(shape, "float32") + 3
    for op in "mean", "max", "argmin", "std":
        agrees(op, getattr(np, op), x, axis=axis)
    agrees("cumulative_sum", np.cumulative_sum, x, axis=axis, include_initial=True)
    agrees("cumulative_prod", np.cumulative_prod, 1 + (x - 3) / 1000, axis=axis)


@floats
@pytest.mark.parametrize("op", REDUCTIONS)
def test_non_finite_elements(op, dtype):
    x = np.array([[1, np.nan, 3, np.nan], [np.nan] * 4, [-np.inf] * 4, [2, np.inf, 2, 0], [0, -0.0, 0, 0]], dtype)
    # NumPy's complex arithmetic turns an infinity into NaN in ways that it does not document.
    rows = x if x.dtype.kind == "f" else x[[4] if op in {"prod", "mean", "nanmean"} else [0, 1, 4]]
    agrees(op, getattr(np, op), rows, axis=1)


def test_no_overflow_on_the_way():
    close(run("prod", np.arange(100_000.0)), 0.0)
    close(run("cumulative_prod", np.arange(5000.0)), np.zeros(5000))
    close(run("prod", np.float64([1e300, 1e300, 1e-300, 1e-300])), 1.0)
    for size in 1e300, 1e-300:
        close(run("std", np.float64([size, -size])), size)
        close(run("vector_norm", np.complex128([3 * size, 4j * size])), 5 * size)
        close(run("vector_norm", np.float64([size] * 8), ord=3), 2 * size)
        close(run("matrix_norm", np.full((2, 2), size)), 2 * size)
    close(run("var", 1e9 + np.float64([0, 1, 2])), 2 / 3)


def test_degrees_of_freedom():
    x = random((3, 4))
    for params in {"ddof": 1}, {"correction": 0.5}, {"ddof": 4}, {"ddof": 9}, {"ddof": 1, "correction": 1}:
        agrees("std", np.std, x, axis=1, **params)


@floats
def test_logsumexp(dtype):
    agrees("logsumexp", scipy.special.logsumexp, 50 * random((3, 4, 5), dtype), axis=(0, 2), roundings=64)


def test_logsumexp_at_the_edges():
    for row in [0, -40], [np.inf, 1], [-np.inf, -np.inf], [np.nan, 1], [7, 7], []:
        agrees("logsumexp", scipy.special.logsumexp, np.float64(row))


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "complex128"])
def test_norms(dtype):
    x = random((3, 4, 5), dtype)
    x[0, 0, 0] = 0
    for order, axis in itertools.product([0, 1, 2, 3, -1, 0.5, np.inf, -np.inf], [None, -1, (2, 0)]):
        agrees("vector_norm", np.linalg.vector_norm, x, ord=order, axis=axis, keepdims=True, roundings=64)
    for order in "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf, 3:
        for shape in (3, 4, 5), (0, 2, 2), (0, 3), (3, 0):
            if dtype != "float16":
                agrees("matrix_norm", np.linalg.matrix_norm, random(shape, dtype), ord=order, roundings=64)


@dtypes
@pytest.mark.parametrize("op", ["cumulative_sum", "cumulative_prod"])
def test_running_totals(op, dtype):
    for shape, axis in ((3, 7), -1), ((3, 7), None), ((2, 0), 1), ((), None):
        agrees(op, getattr(np, op), random(shape, dtype), axis=axis, include_initial=axis == 1)


@dtypes
def test_segment_sum(dtype):
    x = random((2, 1500, 3), dtype)
    agrees("segment_sum", segment_sums, x, np.uint16([2, 2, 3, 64, 65, 1500]), axis=1)


@pytest.mark.parametrize("short", [0, 40_000])
def test_very_uneven_segments(short):
    x = random((600_000,), "int32")
    offsets = np.int64([*range(short + 1), short + 511, 262_144 * 2, 599_999, 600_000])
    close(run("segment_sum", x, offsets), np.diff(np.cumulative_sum(x, include_initial=True)[offsets]))


def test_segments_are_checked_and_kept_apart():
    x = np.float64([1, np.nan, 2, np.inf])
    close(run("segment_sum", x, np.int64([0, 1, 2, 3])), [1, np.nan, 2])
    close(run("segment_sum", x, np.int64([4])), np.zeros(0))
    close(run("segment_sum", np.zeros(0), np.int64([0, 0])), np.zeros(1))
    for offsets in [-1, 2], [0, 5], [2, 1], [0, 2**62, -(2**62)], [], [[0, 1]]:
        assert "offsets" in refused("segment_sum", x, np.int64(offsets))["detail"]


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32", "float64"])
@pytest.mark.parametrize("bins", [1, 10, 9000])
def test_histogram(bins, dtype):
    x = np.round(random((7, 10_001), dtype), 1)
    for values, bounds in itertools.product([x, x[:1, :1], x[:0]], [None, (-0.3, 0.7), (2, 2)]):
        counts, edges = run("histogram", values, bins=bins, range=bounds)
        wanted = np.histogram(values, bins, bounds)
        close(counts, wanted[0])
        close(edges, wanted[1], roundings=0)


def test_histogram_refusals():
    x = np.float64([1, np.nan, np.inf, 2])
    close(run("histogram", x, bins=2, range=(1, 2))[0], [1, 1])
    for params in {}, {"range": (2, 1)}, {"range": (0, np.inf)}, {"bins": 0}, {"range": (1, 1 + 2e-16), "bins": 9}:
        refused("histogram", x, **params)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64"])
@pytest.mark.parametrize("largest", [True, False])
def test_topk(largest, dtype):
    for shape, axis, k in ((700, 3), 1, 3), ((33, 4), 0, 1), ((2, 9000), 1, 1024), ((50_001,), 0, 7), ((2, 2), 1, 0):
        x = random(shape, dtype)
        if x.dtype.kind == "f":
            x.flat[:4] = np.nan, -0.0, 0.0, -np.inf
        values, indices = run("topk", x, k=k, axis=axis, largest=largest)
        close(indices, ranked(wide(x), k, axis, largest))
        close(values, np.take_along_axis(x, indices, axis), roundings=0)
    refused("topk", random((3,)), k=4)
    refused("topk", random((2000,)), k=1025)


@pytest.mark.parametrize("first", [0, 1e6, -3e38])
def test_variance_keeps_its_digits_whatever_comes_first(first):
    x = (random((3, 100_000)) + 1e6).astype("float32")
    x[:, 0] = first
    agrees("std", np.std, x, axis=1, roundings=1)
    assert not run("var", np.full((2, 1000), first + 0.1, "float32"), axis=1).any()


@pytest.mark.parametrize("length", [5, 16, 100, 1031])
@pytest.mark.slow
def test_rows_that_fill_the_card(length):
    x = random((4_200_000 // length + 1, length), "float32")
    for op in "sum", "var", "argmax":
        agrees(op, getattr(np, op), x, axis=1)


@pytest.mark.parametrize("shape", [(2, 5, 301), (301, 5, 2), (3, 70, 41)])
@pytest.mark.parametrize("axis", [(2,), (0,), (1, 2), (0, 2), (0, 1, 2)])
def test_broadcast_and_reversed_operands(shape, axis):
    """A GPU's kernels are compiled for the operands that have a stride of 0 or 1."""
    x = distinct(shape, "int64")
    steps = step("reversed", "flip", "x", axis=2), step("products", "multiply", "reversed", "y")
    for kept in itertools.product([False, True], repeat=3):
        y = distinct(tuple(np.where(kept, shape, 1).tolist()), "int64")
        want = np.flip(x, 2) * y
        equal(last_of(*steps, x=x, y=y), want, kept)
        equal(last_of(*steps, step("totals", "sum", "products", axis=axis), x=x, y=y), want.sum(axis), kept)
