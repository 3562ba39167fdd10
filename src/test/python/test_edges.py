"""Empty batches, empty matrices and scalars, and the parameters that the Array API adds to NumPy's older ones."""

import itertools
import warnings

import numpy as np
import pytest

from client import DTYPES, INTEGERS, close, random, refused, run
from exactly import distinct, equal, same

INF = float("inf")
MATRICES = [(0, 0), (2, 0, 0), (0, 3, 3), (2, 0, 1, 1), (0, 3), (3, 0), (2, 3, 0), (0, 2, 3), (1, 1)]
OF_MATRICES = [
    *((op, {}) for op in ["cholesky", "det", "slogdet", "eigh", "eigvalsh", "inv", "pinv", "svdvals", "trace"]),
    *(("qr", {"mode": mode}) for mode in ["reduced", "complete"]),
    *(("svd", {"full_matrices": full}) for full in [True, False]),
    *(("matrix_power", {"n": n}) for n in [-2, 0, 3]),
    *(("matrix_norm", {"ord": order, "keepdims": True}) for order in ["fro", "nuc", 1, -1, 2, -2, INF, -INF]),
    ("matrix_rank", {}),
]


def alike(op, reference, *arrays, **params):
    try:
        with warnings.catch_warnings(action="ignore"):
            want = reference(*arrays, **params)
    except (ValueError, TypeError, IndexError):
        refused(op, *arrays, **params)
        return
    got = run(op, *arrays, **params)
    for one, other in zip(got, want, strict=True) if isinstance(want, tuple) else [(got, want)]:
        close(one, other)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(("op", "params"), OF_MATRICES)
def test_empty_matrices_and_batches(op, params, dtype):
    for shape in MATRICES:
        alike(op, getattr(np.linalg, op), np.full(shape, 4, dtype), **params)


def test_empty_matrices_have_complex_eigenvalues():
    for shape in (0, 0), (2, 0, 0), (0, 3, 3):
        values, vectors = np.zeros(shape[:-1], "complex64"), np.zeros(shape, "complex64")
        equal(run("eig", vectors.real), [values, vectors])
        equal(run("eigvals", vectors.real), values)


def test_systems_broadcast_and_may_be_empty():
    for left, right, order, sides in itertools.product([(), (0,), (2, 1)], [(), (1,), (0,)], [0, 2], [0, 3]):
        a, b = (
            random((*left, order, order), "float32") + 9 * np.eye(order, dtype="float32"),
            random((*right, order, sides)),
        )
        close(run("solve", a, b, rhs="matrix"), np.linalg.solve(a, b), roundings=64)
        close(run("solve", a, np.ones(order)), np.linalg.solve(a, np.ones(order)), roundings=64)


@pytest.mark.parametrize("op", ["sum", "prod", "mean", "min", "max", "any", "all", "var", "std", "vector_norm"])
def test_reductions_of_nothing_and_over_no_axis(op):
    reference = getattr(np.linalg if op == "vector_norm" else np, op)
    for shape, axis, dtype in itertools.product([(), (0,), (2, 0), (1, 3)], [None, (), (-1,)], ["uint8", "float32"]):
        if shape or axis != (-1,):
            alike(op, reference, random(shape, dtype), axis=axis, keepdims=True)


@pytest.mark.parametrize("order", [0, 1, -1, 2, -2, 0.5, -7.25, 100, INF, -INF])
def test_vector_norms_of_every_order(order):
    for x, axis in itertools.product([np.array(-3.0), np.array([[0, 2j], [1, -3]]), np.zeros((2, 0))], [None, ()]):
        alike("vector_norm", np.linalg.vector_norm, x, ord=order, axis=axis)


@pytest.mark.parametrize("dtype", DTYPES)
def test_totals_in_a_given_dtype(dtype):
    for x in np.int32([[100, 7, 3], [90, 0, 5]]), np.float64([[1.5, 2.75], [100.5, 1]]), np.zeros((2, 0), "uint8"):
        for op in "sum", "prod":
            alike(op, getattr(np, op), x, axis=1, dtype=dtype)
            running = f"cumulative_{op}"
            alike(running, getattr(np, running), x, axis=1, dtype=dtype, include_initial=True)
        alike("trace", np.linalg.trace, x, dtype=dtype)


PRODUCTS = [
    *(
        ("matmul", shapes, {})
        for shapes in [((2, 1, 3, 4), (5, 4, 2)), ((4,), (4,)), ((3, 0), (0, 2)), ((4,), (2, 4, 0))]
    ),
    *(("vecdot", shapes, {"axis": -2}) for shapes in [((2, 1, 4, 3), (5, 4, 1)), ((0, 2), (0, 1))]),
    *(("cross", shapes, {"axis": -2}) for shapes in [((2, 1, 3, 4), (5, 3, 1)), ((3, 0), (3, 1))]),
    *(("tensordot", ((2, 3), (2, 3)), {"axes": axes}) for axes in [0, 2, ((), ()), ((-1,), (1,))]),
    ("tensordot", ((), ()), {"axes": 0}),
    ("outer", ((3,), (2,)), {}),
]


@pytest.mark.parametrize(("op", "shapes", "params"), PRODUCTS)
def test_products_of_integers_wrap_around_as_in_numpy(op, shapes, params):
    reference = getattr(np.linalg, op)
    for pair in *zip(INTEGERS, INTEGERS, strict=True), ("int8", "uint32"), ("bool", "int16"):
        same(op, reference, *map(distinct, shapes, pair), integers="numpy", **params)
    alike(op, reference, *map(random, shapes, ["float32", "float64"]), **params)
    assert run(op, *map(random, shapes, ["int32", "int32"]), **params).dtype == np.float64


@pytest.mark.parametrize("dtype", INTEGERS)
def test_powers_of_integer_matrices(dtype):
    for n in 0, 1, 2, 11:
        same("matrix_power", np.linalg.matrix_power, distinct((2, 3, 3), dtype), n=n, integers="numpy")
    a = np.array([[2, 1], [1, 1]], dtype)
    close(run("matrix_power", a, n=-2, integers="numpy"), np.linalg.matrix_power(a, -2))


@pytest.mark.parametrize("op", ["pinv", "matrix_rank"])
def test_each_matrix_has_its_own_tolerance(op):
    a, reference = np.broadcast_to(np.diag([8.0, 4, 1]), (2, 3, 3, 3)), getattr(np.linalg, op)
    for tolerance in np.float32([0.1, 0.25, 0.75]), np.float64([[0], [0.5]]), np.float64(0.2):
        close(run(op, a, tolerance), reference(a, rtol=tolerance))
    for tolerance in np.ones(2), np.ones((4, 1, 1)), np.complex64(1):
        assert "tolerance" in refused(op, a, tolerance)["detail"]


@pytest.mark.parametrize("op", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_transforms_are_cut_and_padded(op):
    dtype = "float32" if op in ("rfft", "ihfft") else "complex64"
    for shape, n in itertools.product([(1, 2), (2, 1, 1), (3, 0), (5, 2)], [None, 0, 1, 2, 3, 9]):
        alike(op, getattr(np.fft, op), random(shape, dtype), n=n, axis=0, norm="ortho")


@pytest.mark.parametrize("op", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_transforms_over_short_axes(op):
    for shape, s in itertools.product([(1, 2, 1), (3, 0, 2), (2, 1, 3)], [None, (1, 1), (2, 1), (1, 4)]):
        alike(op, getattr(np.fft, op), random(shape, "float64" if op == "rfftn" else "complex128"), s=s, axes=(2, 0))
