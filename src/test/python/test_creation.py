import itertools

import numpy as np
import pytest

from client import FLOATS, INTEGERS, close, dtypes, random, refused, run
from exactly import distinct, equal, kernels_of, last_of, same, step

SHAPES = [(), (0,), (3,), (2, 0, 3), (2, 3)]


@dtypes
@pytest.mark.parametrize(("op", "reference"), [("zeros", np.zeros), ("ones", np.ones), ("empty", np.zeros)])
def test_fills(op, reference, dtype):
    for shape in SHAPES:
        want = reference(shape, dtype)
        equal(run(op, shape=shape, dtype=dtype), want)
        equal(run(f"{op}_like", random(shape, dtype)), want)
        equal(run(f"{op}_like", random(shape, "int8"), dtype=dtype), want)
    equal(run(op, shape=2), reference(2))
    refused(op, shape=-1)


def full(value, shape, dtype=None):
    return np.full(shape, value, dtype)


@dtypes
def test_full(dtype):
    for shape, of_value in itertools.product(SHAPES, [(), (3,)]):
        value, x = distinct(of_value, dtype), random(shape, "complex128")
        same("full", full, value, shape=shape)
        same("full", full, value, shape=shape, dtype="complex128")
        same("full_like", np.full_like, x, value)


@pytest.mark.parametrize(
    ("dtype", "number"),
    [("uint64", 2**64 - 1), ("int64", 1 - 2**63), ("int8", -128), ("bool", 1), ("complex64", 0.1), ("float16", "NaN")],
)
def test_a_bare_value_is_read_in_the_dtype_of_the_result(dtype, number):
    want = np.full(2, float(number) if isinstance(number, str) else number, dtype)
    zeros = step("zeros", "zeros", shape=[2], dtype=dtype)
    equal(last_of(step("y", "full", number, shape=[2], dtype=dtype)), want)
    equal(last_of(step("y", "full_like", "x", number, dtype=dtype), x=np.float32([1, 2])), want)
    equal(last_of(zeros, step("y", "full_like", "zeros", number)), want)
    equal(last_of(zeros, step("y", "assign", "zeros", number, key="...")), want)


@pytest.mark.parametrize("dtype", [None, "int16", "uint64", "float16", *FLOATS])
def test_arange(dtype):
    for start, stop, stride in (
        (5, None, 1),
        (2, 11, 3),
        (11, 2, -4),
        (3, 3, 1),
        (3, 9, -1),
        (0.5, 4, 1),
        (1, 2, 0.125),
        (1.0, 1.3, 0.1),
        (7, 40.5, 2.7),
        (0, 5e-324, 1e4),
    ):
        close(run("arange", start=start, stop=stop, step=stride, dtype=dtype), np.arange(start, stop, stride, dtype))
    equal(run("arange", stop=3, dtype=dtype), np.arange(3, dtype=dtype))


def test_arange_keeps_every_digit():
    for start, stop, stride, dtype in (
        (2**63 - 5, 2**63, 2, "int64"),
        (-(2**63), 2**63 - 1, 2**62 + 1, "int64"),
        (2**64 - 1, 2**63, -(2**61) - 3, "uint64"),
        (0, 108086391056891901, 1080863910568919, "int64"),
    ):
        want = np.array(range(start, stop, stride), dtype)
        equal(run("arange", start=start, stop=stop, step=stride, dtype=dtype), want)


def test_arange_refuses_what_has_no_answer():
    for params in {}, {"stop": 3, "step": 0}, {"stop": "inf"}, {"start": 2**63 - 1, "stop": 2**63 + 1}:
        refused("arange", **params)
    refused("arange", start=-1, stop=2, dtype="uint8")
    refused("arange", stop=1e300, code="too-large")


@pytest.mark.parametrize("endpoint", [True, False])
@pytest.mark.parametrize("num", [0, 1, 2, 7])
def test_linspace(num, endpoint):
    params = {"num": num, "endpoint": endpoint}
    for start, stop in (0.1, 0.7), (3, -4), (0.0, 1e-323), (2.0, 2.0), ([1.0, 2.0], [[5.0], [-3.5]]):
        start, stop = np.array(start), np.array(stop)
        for dtype in None, "float32", "int32":
            want = np.linspace(start, stop, dtype=dtype, **params)
            equal(run("linspace", start, stop, dtype=dtype, **params), want)
    for dtype in FLOATS:
        start, stop = random((3,), dtype), random((), dtype)
        close(run("linspace", start, stop, **params), np.linspace(start, stop, **params))
    equal(last_of(step("y", "linspace", 1, 2.5, **params)), np.linspace(1, 2.5, **params))


@pytest.mark.parametrize(("op", "reference"), [("fftfreq", np.fft.fftfreq), ("rfftfreq", np.fft.rfftfreq)])
def test_frequencies(op, reference):
    for n, d in itertools.product([0, 1, 2, 7, 8], [1, 0.1, -3, 0]):
        same(op, reference, n=n, d=d)
    equal(run(op, n=9, d=0.3, dtype="float32"), reference(9, 0.3).astype("float32"))
    refused(op, n=4, dtype=INTEGERS[0])


@dtypes
def test_eye_and_triangles(dtype):
    for k, (rows, columns) in itertools.product([0, 1, -2, 9, -(2**40)], [(3, 4), (0, 2), (1, 1)]):
        equal(run("eye", n_rows=rows, n_cols=columns, k=k, dtype=dtype), np.eye(rows, columns, k, dtype))
        x = distinct((2, rows, columns), dtype)
        equal(run("tril", x, k=k), np.tril(x, max(k, -9)))
        equal(run("triu", x, k=k), np.triu(x, max(k, -9)))
    equal(run("eye", n_rows=2), np.eye(2))


@pytest.mark.parametrize("indexing", ["xy", "ij"])
def test_meshgrid(indexing):
    for shapes in [(3,)], [(3,), (2,)], [(2,), (0,), (4,)], [(), (2, 2), (3,), (1,)]:
        arrays = [random(shape, dtype) for shape, dtype in zip(shapes, itertools.cycle(["int8", "complex64"]))]
        equal(run("meshgrid", *arrays, indexing=indexing), np.meshgrid(*arrays, indexing=indexing))


def test_what_is_made_takes_no_memory():
    steps = [
        step("eye", "eye", n_rows=40),
        step("range", "arange", stop=40),
        step("full", "full", 2.5, shape=[40, 40]),
        step("scaled", "multiply", "eye", "range"),
        step("shifted", "add", "scaled", "full"),
        step("lower", "tril", "shifted"),
    ]
    assert kernels_of(*steps) == ["map"]
    equal(last_of(*steps), np.tril(np.diag(np.arange(40)) + 2.5))
