import numpy as np
import pytest

from client import agrees, close, floats, random, refused, run

PAIRS = [("float16", "float16"), ("float32", "float32"), ("complex64", "float64"), ("float32", "complex64")]
CASES = [
    *(("vecdot", (4, 1, 3), second, {"axis": axis}) for second, axis in [((2, 3), -1), ((4, 5), 0), ((1,), -1)]),
    ("vecdot", (2, 0), (0,), {}),
    ("vecdot", (100_000,), (100_000,), {}),
    *(("cross", (3, 1, 3), second, {"axis": axis}) for second, axis in [((4, 3), -1), ((3, 5, 3), 0), ((2,), -1)]),
    *(("outer", (5,), second, {}) for second in [(3,), (0,), (2, 2)]),
    *(
        ("tensordot", (2, 3, 4), (3, 4, 2), {"axes": axes})
        for axes in [0, 1, 2, (1, 0), ([0, -1], [2, 1]), ((2,), (1,)), ([], []), ([0, 0], [2, 2]), 4]
    ),
    ("tensordot", (2, 0), (0, 3), {"axes": 1}),
    *(("matmul", first, second, {}) for first, second in [((3,), (2, 3, 4)), ((2, 4, 3), (3,)), ((3,), (3,))]),
]


@pytest.mark.parametrize(("left", "right"), PAIRS)
@pytest.mark.parametrize(("op", "first", "second", "params"), CASES)
def test_products(op, first, second, params, left, right):
    agrees(op, getattr(np.linalg, op), random(first, left), random(second, right, salt=1), roundings=64, **params)


@pytest.mark.parametrize("op", ["vecdot", "cross", "outer", "tensordot"])
def test_integers_give_float64(op):
    a, b = np.int8([100, 100, -3]), np.uint8([200, 1, 7])
    params = {"axes": 1} if op == "tensordot" else {}
    close(run(op, a, b, **params), getattr(np.linalg, op)(np.float64(a), np.float64(b), **params))
    if op != "cross":
        agrees(op, getattr(np.linalg, op), a > 0, b > 5, **params)


@floats
@pytest.mark.parametrize("n", [0, 1, 2, 3, 6, 13, -1, -5])
def test_matrix_power(n, dtype):
    for shape in (2, 4, 4), (40, 40), (0, 2, 2), (0, 0):
        a = (np.eye(shape[-1]) + random(shape, dtype) / 50).astype(dtype)
        agrees("matrix_power", np.linalg.matrix_power, a, n=n, roundings=64)


def test_matrix_power_at_the_edges():
    swap = np.int8([[0, 1], [1, 0]])
    close(run("matrix_power", swap, n=2**100 + 1), np.float64(swap))
    close(run("matrix_power", swap, n=-(2**63)), np.eye(2))
    for n in 1.5, 10**64, "1e999999999", "1e-999999999":
        refused("matrix_power", swap, n=n)
    agrees("matrix_power", np.linalg.matrix_power, random((6, 6), "bool"), n=1000)
