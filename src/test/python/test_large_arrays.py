"""Arrays that are large enough for a GPU to take another way than it does with small ones."""

import numpy as np
import pytest

from client import close, random, run, wide


@pytest.mark.parametrize("dtype", ["float32", "int64", "complex128"])
@pytest.mark.parametrize(("shape", "axis"), [((300_007,), 0), ((3, 40_001), 1), ((40_001, 3), 0), ((3001, 70), 0)])
def test_running_sums_of_whole_numbers_are_exact(shape, axis, dtype):
    x = np.round(random(shape) * 9).astype(dtype)
    assert np.array_equal(run("cumulative_sum", x, axis=axis), np.cumsum(x, axis))


@pytest.mark.parametrize("shape", [(40, 3000, 5), (700, 9, 3), (2, 9000, 17), (3, 500, 200)], ids=str)
def test_reductions_of_a_middle_axis(shape):
    x = random(shape, "float32")
    close(run("sum", x, axis=1), wide(x).sum(1), "float32", roundings=1)
    assert np.array_equal(run("argmax", x, axis=1), x.argmax(1))


@pytest.mark.parametrize("dtype", ["float32", "int8", "bool"])
def test_reductions_of_three_elements(dtype):
    x = np.round(random((3, 4_200_000))).astype(dtype)
    if dtype == "float32":
        x.flat[::5] = np.nan
    for op in "argmax", "argmin", "max", "min", "sum":
        np.testing.assert_array_equal(run(op, x, axis=0), getattr(np, op)(x, axis=0), strict=True)


def test_a_long_sort_keeps_the_bits_of_zeros_and_nans():
    x = random((50_021,), "float32")
    x[::9], x[::18], x[7::99], x[8::99] = 0, -0.0, 1e-42, -np.inf
    x.view("uint32")[5::50] = 0xFFC00001 + np.arange(len(x[5::50]))
    assert run("sort", x).tobytes() == np.sort(x, stable=True).tobytes()
    with np.errstate(invalid="ignore"):
        assert np.array_equal(run("argsort", x, descending=True), np.argsort(-x, stable=True))


def test_lines_whose_keys_differ_in_some_bytes_only():
    masks = np.array([[0xFF], [0xFFFFF], [0xFFFF00000000FF], [0xFF0000], [-1]])
    x = random((5, 20_011)).view("int64") & masks
    assert np.array_equal(run("sort", x), np.sort(x))
    assert np.array_equal(run("argsort", x), np.argsort(x, stable=True))


@pytest.mark.parametrize("count", [6, 60])
def test_scatter_add_of_few_indices_and_of_many(count):
    x, values = random((50, 7), "float32"), random((count, 7), "float32", salt=1)
    indices = np.resize([0, 3, 3, 49, 7, 3], count)
    wanted = wide(x).copy()
    np.add.at(wanted, indices, values)
    close(run("scatter_add", x, indices, values), wanted, "float32", roundings=1)


def test_several_sums_along_one_long_axis():
    x = random((4, 1_500_003), "float32")
    close(run("cov", x, dtype="float32"), np.cov(x), "float32", roundings=64)
    x[0, ::7] = np.nan
    close(run("nanvar", x.ravel()), np.nanvar(wide(x)), "float32")
