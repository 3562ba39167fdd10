"""Arrays that are large enough for a GPU to take another way than it does with small ones."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal

from client import agrees, close, random, run, wide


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
    masks = np.array([[0xFF], [0xFFFFF], [0xFFFF00000000FF], [0xFF0000], [0], [0xFF00FF00], [-1], [-(2**56)]])
    x = random((8, 20_011)).view("int64") & masks
    assert np.array_equal(run("sort", x), np.sort(x))
    assert np.array_equal(run("argsort", x), np.argsort(x, stable=True))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
@pytest.mark.parametrize("kinds", [1, 200, 30_000])
def test_a_long_list_gives_its_runs_and_their_order_from_one_sort(kinds, dtype):
    x = np.random.default_rng(kinds).integers(0, kinds, 70_001).astype(dtype)
    for got, wanted in zip(run("unique_all", x), np.unique_all(x), strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize(("shape", "axis"), [((90_001,), 0), ((3, 40_000, 2), 1)], ids=str)
def test_scatter_add_into_few_of_many_places(shape, axis):
    x = random(shape, "float32")
    indices = np.random.default_rng(1).zipf(1.2, 12_000) % shape[axis]
    values = random(np.take(x, indices, axis).shape, "float32", salt=1)
    wanted = wide(x).copy()
    np.add.at(wanted, (*[slice(None)] * axis, indices), values)
    close(run("scatter_add", x, indices, values, axis=axis), wanted, "float32", roundings=1)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(("shape", "kernel"), [((1500, 1401), (9, 6)), ((3, 700_001), (1, 40))], ids=str)
def test_large_convolutions(shape, kernel, dtype):
    agrees("fftconvolve", scipy.signal.fftconvolve, random(shape, dtype), random(kernel, dtype), roundings=32)


@pytest.mark.parametrize("reference", [scipy.fft.dctn, scipy.fft.idctn])
@pytest.mark.parametrize(
    ("shape", "axes"), [((6, 600, 625), (1, 2)), ((45, 50_001), (0,)), ((22, 100_000), (1,))], ids=str
)
def test_large_cosine_transforms(shape, axes, reference):
    agrees(reference.__name__, reference, random(shape, "float32"), axes=axes, roundings=32)


@pytest.mark.parametrize("count", [6, 60])
def test_scatter_add_of_few_indices_and_of_many(count):
    x, values = random((50, 7), "float32"), random((count, 7), "float32", salt=1)
    indices = np.resize([0, 3, 3, 49, 7, 3], count)
    wanted = wide(x).copy()
    np.add.at(wanted, indices, values)
    close(run("scatter_add", x, indices, values), wanted, "float32", roundings=1)


@pytest.mark.parametrize("dtype", ["float32", "int16"])
@pytest.mark.parametrize(("shape", "axis"), [((30_001, 37), 0), ((110_003, 10), 1), ((6, 61_001, 3), 1)], ids=str)
def test_scatter_add_into_many_lines(shape, axis, dtype):
    x = random(shape, dtype)
    x.flat[::2] = -0.0
    indices = np.abs(random((shape[axis] // 2,)) * shape[axis] / 9).astype("int64") % shape[axis]
    indices[::4] = 1
    values = random(np.take(x, indices, axis).shape, dtype, salt=1)
    wanted = wide(x).copy()
    np.add.at(wanted, (*[slice(None)] * axis, indices), values)
    got = run("scatter_add", x, indices, values, axis=axis, integers="numpy")
    close(got, wanted, dtype, roundings=1)
    assert np.delete(got, indices, axis).tobytes() == np.delete(x, indices, axis).tobytes()


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize(
    ("shape", "k"), [((3, 200_003), 9), ((300, 1001), 5), ((2, 140_000), 700), ((300, 1001), 50)], ids=str
)
def test_topk_of_long_lines_gives_ties_to_the_first(shape, k, largest):
    x = np.round(random(shape, "float32") * 2)
    x[0] = np.nan
    x[0, -k // 2 :] = np.inf
    keys = np.where(np.isnan(x), 1000, np.minimum(x, 999))
    wanted = np.argsort(-keys if largest else keys, stable=True)[:, :k]
    close(run("topk", x, k=k, largest=largest)[1], wanted)


@pytest.mark.parametrize(("shape", "axis"), [((300_007,), 0), ((9001, 5), 0), ((3, 20_000), 1)], ids=str)
def test_a_long_variance_keeps_its_digits_wherever_the_line_starts(shape, axis):
    x = np.sort(1e6 + random(shape), axis)
    x.flat[0] -= 500
    close(run("var", x, axis=axis), np.var(x.astype(np.longdouble), axis).astype(x.dtype), roundings=64)
    assert not run("var", np.full(shape, 0.1), axis=axis).any()


def test_long_deviations_in_any_units():
    units = np.array([[1], [1e300], [1e-300], [2e307], [1e-312], [1e150], [1e150]])
    x = random((len(units), 9001)) * units
    x[-2, :-1], x[-1] = 1e-300, 1e200
    wanted = np.std(x.astype(np.longdouble) - x[:, :1], axis=1)
    np.testing.assert_allclose(run("std", x, axis=1), wanted, rtol=1e-14, atol=1e-323)
    np.testing.assert_allclose(run("std", x.T, axis=0), wanted, rtol=1e-14, atol=1e-323)


def test_running_products_may_leave_the_range_and_come_back():
    powers = np.repeat([[3, -3, -70, 70], [-1000, 1000, 1, -1]], 3000, axis=1)
    with np.errstate(over="ignore"):
        wanted = np.ldexp(1.0, np.cumsum(powers, 1))
    assert np.array_equal(run("cumulative_prod", 2.0**powers, axis=1), wanted)


@pytest.mark.parametrize("bins", [1, 2, 130, 4096, 4097])
def test_weights_in_few_bins_and_in_many(bins):
    x, weights = np.abs(random((70_001,)) * bins / 2).astype("int32"), np.round(random((70_001,), salt=1) * 99)
    close(run("bincount", x, weights, size=bins)[0], np.bincount(x, weights, bins)[:bins], roundings=0)


def test_several_sums_along_one_long_axis():
    x = random((4, 1_500_003), "float32")
    close(run("cov", x, dtype="float32"), np.cov(x), "float32", roundings=64)
    x[0, ::7] = np.nan
    close(run("nanvar", x.ravel()), np.nanvar(wide(x)), "float32")
