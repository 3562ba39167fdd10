"""Sorting, searching, scattering and compaction, at lengths on both sides of every change of method."""

import numpy as np
import pytest

from client import DTYPES, SEED, agrees, dtypes, refused, run

WIDTHS = ["uint8", "float16", "float32", "int32", "float64", "int64"]

# A GPU's thread holds 9 or 17 keys, and a block 512 times as many. The CPU sorts up to 65,536 in its cache.
LENGTHS = [2, 3, 8, 9, 10, 17, 18, 35, 1000, 4352, 4608, 4609, 8704, 8705, 12288, 65536, 65537]


def generator(*salt):
    return np.random.default_rng([SEED, *salt])


def awkward(shape, dtype, salt=0):
    """Half are any bits at all, and half are the few values whose order is easy to get wrong."""
    rng, dtype = generator(salt, *shape), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind == "c":
        return awkward((*shape, 2), np.finfo(dtype).dtype, salt).view(dtype)[..., 0]
    if dtype.kind == "f":
        special = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan, np.finfo(dtype).smallest_subnormal]
    else:
        special = [0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max - 1]
    anything = np.frombuffer(rng.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
    return np.where(rng.random(shape) < 0.5, anything, rng.choice(np.array(special, dtype), shape))


def order_of(x, axis=-1, descending=False):
    """NumPy's stable order. Only its latest releases can sort downwards, where NaN still comes last."""
    if not descending:
        return np.argsort(x, axis, stable=True)
    return np.argsort(-x if x.dtype.kind in "fc" else ~x, axis, stable=True)


def same_bits(got, want):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_array_equal(np.frombuffer(got.tobytes(), "uint8"), np.frombuffer(want.tobytes(), "uint8"))


def sorts(x, **params):
    order = order_of(x, **params)
    same_bits(run("argsort", x, **params), order)
    same_bits(run("sort", x, **params), np.take_along_axis(x, order, params.get("axis", -1)))


@dtypes
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("shape", [(50, 5), (7, 300), (2, 70001)])
def test_sorts_are_stable_and_keep_every_bit(shape, descending, dtype):
    sorts(awkward(shape, dtype), descending=descending)


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("length", LENGTHS)
def test_sorts_of_every_method(length, dtype):
    sorts(awkward((2 + 10000 // length, length), dtype))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("length", [4, 17, 1000, 4608])
def test_floats_that_their_keys_can_give_back(length, descending, dtype):
    x = awkward((2 + 10000 // length, length), dtype)
    sorts(np.where(np.isnan(x) | (x == 0), 0, x), descending=descending)


def test_keys_that_differ_only_in_their_lowest_bits():
    sorts((1 << 62) + generator().integers(-70000, 70000, (3, 5000)))


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "dtype"), [((17_000_001,), "float16"), ((1400, 13000), "int8")])
def test_a_radix_sort_whose_blocks_take_several_tiles(shape, dtype):
    """The first also takes the CPU three passes."""
    sorts(awkward(shape, dtype))


@pytest.mark.parametrize("dtype", ["int8", "float32", "complex64"])
@pytest.mark.parametrize("axis", [0, 1, -1, None])
@pytest.mark.parametrize("shape", [(5, 40, 3), (1, 1, 1), (3, 0, 2)])
def test_sorts_along_any_axis(shape, axis, dtype):
    sorts(awkward(shape, dtype), axis=axis)


def test_a_sort_needs_its_axis():
    assert "out of range" in refused("sort", np.ones((2, 3)), axis=2)["detail"]
    assert "out of range" in refused("argsort", np.float32(1))["detail"]


def searches(a, values):
    for side in "left", "right":
        same_bits(run("searchsorted", a, values, side=side), np.asarray(np.searchsorted(a, values, side)))


@dtypes
@pytest.mark.parametrize("length", [0, 1, 2, 3, 512, 513, 2049, 70001])
def test_searchsorted(length, dtype):
    a = awkward((length,), dtype)
    searches(np.sort(a), np.concatenate([a[:1500], awkward((1500,), dtype, salt=1)]))


@pytest.mark.slow
def test_searchsorted_with_the_deepest_tree():
    a, values = np.sort(awkward((20000,), "float32")), awkward((13_000_001,), "float32")
    same_bits(run("searchsorted", a, values), np.searchsorted(a, values))


@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3, 4)])
def test_searchsorted_keeps_the_shape_of_its_values_and_promotes(shape):
    searches(np.arange(-3, 4, dtype="int8"), np.asarray(generator().normal(0, 3, shape)))


def test_searchsorted_follows_a_sorter():
    a, values = awkward((300,), "float32"), awkward((40,), "float32")
    sorter = np.argsort(a).astype("int16")
    same_bits(run("searchsorted", a, values, sorter), np.searchsorted(a, values, sorter=sorter))
    assert "out of range" in refused("searchsorted", a, values, sorter + 1)["detail"]
    assert "shape of 'a'" in refused("searchsorted", a, values, sorter[1:])["detail"]
    assert "rank 1" in refused("searchsorted", a.reshape(3, 100), values)["detail"]


@dtypes
@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize(
    ("shape", "others"), [((9, 40), (2, 4)), ((500,), (9000,)), ((), ()), ((3,), (0,)), ((0,), (3,))]
)
def test_isin(shape, others, invert, dtype):
    a, b = awkward(shape, dtype), awkward(others, dtype, salt=1)
    with np.errstate(invalid="ignore"):
        found = np.asarray((a[..., None] == b.ravel()).any(-1) != invert)
    same_bits(run("isin", a, b, invert=invert), found)


@pytest.mark.parametrize("other", DTYPES)
def test_isin_promotes(other):
    agrees("isin", np.isin, np.arange(-4, 5) / 2, np.arange(2).astype(other))


def test_isin_compares_all_bits_of_signed_and_unsigned_integers():
    signed, unsigned = np.array([-1, 2**62, 2**62 + 1]), np.array([2**64 - 1, 2**62 + 1, 2**62 + 2], "uint64")
    assert run("isin", signed, unsigned).tolist() == [False, False, True]
    assert run("isin", unsigned, signed).tolist() == [False, True, False]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64", "complex128"])
@pytest.mark.parametrize(
    ("shape", "count"),
    [((1, 5, 1), 70000), ((1, 70001, 1), 3), ((3, 700, 1), 900), ((2, 50, 3), 80), ((1, 90, 48), 200)],
)
def test_the_last_of_equal_indices_wins(shape, count, dtype):
    x, value = awkward(shape, dtype), awkward((shape[0], count, shape[2]), dtype, salt=1)
    indices = generator(count).integers(0, shape[1], count)
    rows, from_the_end = np.unique(indices[::-1], return_index=True)
    want = x.copy()
    want[:, rows] = value[:, count - 1 - from_the_end]
    same_bits(run("assign", x, value, indices, key=":, a"), want)


# A GPU's part has a multiple of 2,048 elements, and the CPU's 16,384.
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize("length", [1, 5, 32, 33, 2048, 2049, 16385, 1_100_001])
def test_compaction_cuts_and_pads(length, share):
    mask = generator(length).random(length) < share
    want = np.flatnonzero(mask)
    same_bits(run("nonzero", mask), want[None])
    for size in 1, length // 3, length + 20000:
        positions, count = run("nonzero", mask, size=size)
        assert count == len(want)
        same_bits(positions, np.concatenate([want, np.zeros(size, "int64")])[None, :size])
