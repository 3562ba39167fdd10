"""The operations cond and cho_solve."""

import numpy as np
import pytest
import scipy.linalg

from client import agrees, close, floats, random, refused, run, wide

ORDERS = [None, 2, -2, 1, -1, np.inf, -np.inf, "fro", "nuc"]
orders = pytest.mark.parametrize("p", ORDERS)


@orders
def test_cond(p):
    for shape, dtype in [((3, 4, 4), "float32"), ((40, 40), "complex128"), ((2, 3, 5), "float64"), ((0, 2, 2), "f8")]:
        agrees("cond", np.linalg.cond, random(shape, dtype), p=p, roundings=2000)
    agrees("cond", np.linalg.cond, np.int8([[1, 2], [3, 4]]), p=p, roundings=64)
    refused("cond", np.ones((0, 0)), p=p)


@orders
def test_cond_of_singular_matrices(p):
    x = np.float64([[[1, 0], [0, 0]], [[0, 0], [0, 0]], [[2, 0], [0, 1]]])
    close(run("cond", x, p=p), [np.inf, np.inf, 4.5] if p == "nuc" else np.linalg.cond(x, p))


@orders
def test_cond_does_not_depend_on_the_scale(p):
    x = np.float64([[3, 1], [1, 2]])
    close(run("cond", np.stack([x * 2.0**-1070, x * 2.0**1022]), p=p), [np.linalg.cond(x, p)] * 2, roundings=64)


def test_cond_of_matrices_that_are_not_finite():
    x = np.float64([[[1, np.nan], [0, 1]], [[1, np.inf], [0, 1]], [[1, 0], [0, 1]]])
    close(run("cond", x, p=1), [np.nan, np.inf, 1])
    refused("cond", x, code="non-finite")
    values, statuses = run("cond", x, on_error="nan")
    close(values, [np.nan, np.nan, 1])
    assert (statuses != 0).tolist() == [True, True, False]


@floats
@pytest.mark.parametrize("lower", [True, False])
def test_cho_solve(lower, dtype):
    for order, sides in (5, (5,)), (5, (2, 1, 5, 4)), (70, (70, 2)):
        # The other triangle is not read.
        factor = np.tril(random((3, order, order), dtype)) / order + np.eye(order, dtype=dtype)
        c = factor + np.triu(np.full((order, order), np.nan, dtype), 1)
        b = random(sides, dtype)
        want = np.linalg.solve(wide(factor) @ wide(factor).conj().mT, wide(b))
        close(run("cho_solve", c if lower else c.conj().mT, b, lower=lower), want, dtype, 64)


def test_cho_solve_takes_what_cholesky_gives():
    a, b = np.float64([[4, 2], [2, 3]]), np.int32([1, 2])
    close(run("cho_solve", run("cholesky", a), b), scipy.linalg.solve(a, b))


def test_a_singular_factor_fails_alone():
    c, b = np.float64([[[2, 0], [0, 0]], [[2, 0], [0, 1]]]), np.float64([4, 1])
    refused("cho_solve", c, b, code="singular")
    x, statuses = run("cho_solve", c, b, on_error="nan")
    close(x, [[np.nan, np.nan], [1, 1]])
    assert (statuses != 0).tolist() == [True, False]
