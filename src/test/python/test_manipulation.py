import itertools

import numpy as np
import pytest

from client import dtypes, random, refused, run
from exactly import distinct, equal, kernels_of, last_of, same, step

SHAPES = [(), (5,), (1, 1), (3, 0, 2), (3, 1, 4)]
CASES = [
    *(("flip", np.flip, {"axis": axis}) for axis in [None, 0, (-1, 0), (), (0, 0), 3]),
    *(("squeeze", np.squeeze, {"axis": axis}) for axis in [None, (1,), (0, -1), ()]),
    *(("broadcast_to", np.broadcast_to, {"shape": to}) for to in [(), (2, 5), (0, 5), (2, 3, 6, 4), (3, 0, 2), (-1,)]),
    *(
        ("moveaxis", np.moveaxis, {"source": source, "destination": destination})
        for source, destination in [(0, -1), ((0, 2), (1, 0)), ((), ()), ((0, 1), 0), ((0, 0), (0, 1))]
    ),
    *(
        ("roll", np.roll, {"shift": shift, "axis": axis})
        for shift, axis in [(2, None), (-7, 0), (2**62 + 1, -1), ((1, -2), (0, 2)), (1, (0, 0, -1)), ((1, 2), None)]
    ),
    ("roll", np.roll, {"shift": (1, 2), "axis": (0, 1, 2)}),
    *(
        ("tile", lambda x, repetitions: np.tile(x, repetitions), {"repetitions": times})
        for times in [(), (2,), (0,), (2, 1, 3), (2, 3, 2, 1), (-1,)]
    ),
    *(
        ("repeat", np.repeat, {"repeats": repeats, "axis": axis})
        for repeats, axis in itertools.product([0, 1, 3], [None, 0, -2])
    ),
]


@pytest.mark.parametrize(("op", "reference", "params"), CASES)
def test_rearranging(op, reference, params):
    for shape, order in itertools.product(SHAPES, "CF"):
        x = np.asarray(distinct(shape, "int64"), order=order)
        same(op, reference, x, **params)


@dtypes
def test_every_dtype_keeps_its_bits(dtype):
    x = distinct((3, 4), dtype)
    equal(run("tile", x, repetitions=(2, 2)), np.tile(x, (2, 2)))
    equal(run("roll", x, shift=5), np.roll(x, 5))
    equal(run("repeat", x, np.uint8([2, 0, 1]), axis=0), np.repeat(x, [2, 0, 1], axis=0))
    equal(run("stack", x, x[::-1]), np.stack([x, x[::-1]]))


@pytest.mark.parametrize("axis", [0, 1, -1, None, 3])
def test_joining(axis):
    for shapes in [(2, 3)], [(2, 3)] * 3, [(0, 3), (2, 3), (0, 3), (1, 3)], [(2, 0)] * 2, [(), ()], [(2, 3), (3,)]:
        arrays = [
            random(shape, dtype) for shape, dtype in zip(shapes, ["int8", "uint8", "float16", "bool"], strict=False)
        ]
        same("concat", lambda *parts, axis: np.concat(parts, axis=axis), *arrays, axis=axis)
        same("stack", lambda *parts, axis: np.stack(parts, axis=axis), *arrays, axis=axis)
        same("broadcast_arrays", np.broadcast_arrays, *arrays)


def test_a_thousand_inputs_are_joined_and_parted():
    x = distinct((1000, 3), "int32")
    equal(run("stack", *x, axis=1), x.T)
    equal(run("concat", *x), x.ravel())
    equal(run("unstack", x), tuple(x))


def test_unstack():
    x = random((2, 1, 3))
    for axis in 0, 1, -1, 3:
        same("unstack", np.unstack, x, axis=axis)
    equal(run("unstack", x, num=2), tuple(x))
    assert "num" in refused("unstack", x, num=3)["detail"]


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_repeat_by_counts(axis):
    for shape, counts in itertools.product(
        [(), (3,), (3, 1), (0, 3), (2, 3)], [2, [3], [2, 0, 1], [0, 0, 0], [1, -1, 1]]
    ):
        x, counts = random(shape), np.array(counts)
        same("repeat", np.repeat, x, counts, axis=axis)


def test_repeat_by_counts_has_a_size_or_a_bound():
    x, counts = np.float32([1, 2, 3]), np.int64([2, 0, 3])
    equal(run("repeat", x, counts, size=7), [np.float32([1, 1, 3, 3, 3, 0, 0]), np.int64(5)])
    equal(run("repeat", x, counts, size=3), [np.float32([1, 1, 3]), np.int64(5)])
    equal(run("repeat", x, counts, max_size=5), np.repeat(x, counts))
    assert "max_size" in refused("repeat", x, counts, max_size=4)["detail"]
    assert "max_size" in refused("repeat", x, np.int64([2**63 - 1, 2**63 - 1, 3]))["detail"]
    for arrays, params in ((x,), {}), ((x, counts), {"repeats": 2}), ((x, x), {}), ((x,), {"repeats": -1}):
        refused("repeat", *arrays, **params)


@dtypes
def test_diff(dtype):
    x, row, number = distinct((3, 5), dtype), distinct((1, 5), dtype), distinct((), dtype)
    for n, axis in itertools.product([0, 1, 2, 6, -1], [0, -1]):
        params = {"n": n, "axis": axis}
        same("diff", np.diff, x, integers="numpy", **params)
        same("diff", lambda x, *ends, n, axis: np.diff(x, n, axis, *ends), x, number, row, integers="numpy", **params)


def test_diff_takes_either_end_and_guards_narrow_integers():
    x = np.float32([1, 4, 9])
    equal(last_of(step("y", "diff", "x", None, 0), x=x), np.float32([3, 5, -9]))
    equal(run("diff", x, np.int64([0, 2])), np.diff(x, prepend=[0, 2]))
    refused("diff", np.float32(1))
    assert "1024" in refused("diff", np.zeros(2000), n=1025)["detail"]
    assert "wraps" in refused("diff", np.uint8([3, 1]))["detail"]


def test_size():
    x = random((3, 0, 4), "bool")
    for axis, want in (None, 0), (0, 3), ((0, -1), 12), ((), 1):
        equal(run("size", x, axis=axis), np.int64(want))
    refused("size", x, axis=3)


@pytest.mark.parametrize(
    ("op", "params"),
    [
        ("flip", {}),
        ("tile", {"repetitions": [2, 3]}),
        ("repeat", {"repeats": 3}),
        ("roll", {"shift": 1, "axis": [0, 1]}),
    ],
)
def test_rearranging_fuses_with_its_reader(op, params):
    assert kernels_of(step("moved", op, "x", **params), step("y", "abs", "moved"), x=random((8, 9))) == ["map"]
