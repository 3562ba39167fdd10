import numpy as np
import pytest

from client import dtypes, random, refused, run
from exactly import distinct, equal, same

SHAPES = [(), (0,), (1,), (2, 0, 3), (40,), (3, 4, 5)]
UNIQUE = ["unique_values", "unique_counts", "unique_inverse", "unique_all"]


def with_repeats(shape, dtype):
    return np.asarray(distinct((10,), dtype)[random(shape, "uint8")])


def unique(op, x):
    """NumPy's unique_values does not sort."""
    found = np.unique_all(x)
    return found.values if op == "unique_values" else [getattr(found, name) for name in getattr(np, op)(x)._fields]


@dtypes
@pytest.mark.parametrize("op", UNIQUE)
def test_unique(op, dtype):
    for shape in SHAPES:
        x = with_repeats(shape, dtype)
        equal(run(op, np.asarray(x, order="F")), unique(op, x))


@pytest.mark.parametrize("op", UNIQUE)
def test_each_nan_is_distinct_and_the_zeros_are_one(op):
    reals = np.float32([np.nan, 1, -0.0, np.inf, np.nan, 0.0, 1, -np.inf])
    for x in reals, np.array([complex(1, np.nan), 2j, complex(np.nan, 0), 2j, complex(1, np.nan), 1]):
        equal(run(op, x), unique(op, x))


def test_unique_with_a_size():
    x = np.int16([7, 5, 7, 9, 7])
    inverse, count = np.int64([1, 0, 1, 2, 1]), np.int64(3)
    equal(run("unique_all", x, size=2), [np.int16([5, 7]), np.int64([1, 0]), inverse, np.int64([1, 3]), count])
    equal(run("unique_counts", x, size=6), [np.int16([5, 7, 9, 0, 0, 0]), np.int64([1, 3, 1, 0, 0, 0]), count])


@dtypes
def test_nonzero(dtype):
    for shape in SHAPES:
        x = np.asarray(random(shape, dtype) * random(shape, "bool", salt=1), order="F")
        same("nonzero", lambda x: np.stack(np.nonzero(x)), x)
        for params in {}, {"axis": -1, "keepdims": True}, {"axis": ()}, {"axis": (0, 2)}:
            same("count_nonzero", lambda x, **given: np.int64(np.count_nonzero(x, **given)), x, **params)


def test_nonzero_with_special_values_and_a_size():
    x = np.array([[np.nan, -0.0], [1e-320j, 0]])
    equal(run("nonzero", x), np.int64([[0, 1], [0, 0]]))
    equal(run("nonzero", x, size=3), [np.int64([[0, 1, 0], [0, 0, 0]]), np.int64(2)])
    refused("nonzero", x, size=-1)
