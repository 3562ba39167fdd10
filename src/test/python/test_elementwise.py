import itertools

import numpy as np
import pytest

from client import DTYPES, agrees, close, dtypes, floats, random, refused, run

UNARY = ["abs", "square", "sqrt", "exp", "log", "log10", "isfinite", "negative", "conj", "real", "imag", "angle"]
BINARY = ["add", "subtract", "multiply", "divide", "pow", "maximum", "minimum", "greater", "less"]
NEVER_NARROW = {"add", "subtract", "multiply", "pow", "square", "abs", "negative"}
MIXED = [("int8", "uint8"), ("uint64", "int8"), ("bool", "float16"), ("int32", "float32"), ("float64", "complex64")]
SPECIAL = np.array([0.0, -0.0, 1, -1, 0.5, -3, np.inf, -np.inf, np.nan])


def reference_for(op):
    def reference(*arrays):
        result = np.asarray(getattr(np, op)(*arrays))
        if op in NEVER_NARROW and result.dtype.kind in "iu" and result.itemsize < 4:
            raise TypeError("The service refuses narrow integer arithmetic")
        return result

    return reference


@dtypes
@pytest.mark.parametrize("op", UNARY)
def test_unary(op, dtype):
    for shape in (3, 101), (), (2, 0):
        agrees(op, reference_for(op), random(shape, dtype))


@pytest.mark.parametrize(("left", "right"), [*zip(DTYPES, DTYPES, strict=True), *MIXED])
@pytest.mark.parametrize("op", BINARY)
def test_binary(op, left, right):
    for first, second in ((3, 1, 7), (5, 1)), ((), ()), ((0, 2), (1,)), ((2,), (3,)):
        agrees(op, reference_for(op), np.asarray(random(first, left), order="F"), random(second, right, salt=1))


@floats
@pytest.mark.parametrize("op", UNARY)
def test_special_values(op, dtype):
    x = SPECIAL.astype(dtype)
    if x.dtype.kind == "c":
        x = np.array([complex(*parts) for parts in itertools.product(SPECIAL, SPECIAL)], dtype)
        # C leaves some signs open when an infinity meets NaN or another infinity.
        x = x[np.isfinite(x.real) | np.isfinite(x.imag)]
    agrees(op, getattr(np, op), x)


@pytest.mark.parametrize("op", BINARY)
def test_special_pairs(op):
    agrees(op, getattr(np, op), SPECIAL[:, None], SPECIAL)


def test_complex_edges():
    extremes = np.array([1e308 + 1e308j, -1e308 + 1j, 1e-310 + 1e-310j, 1 + 1e-9j, 710 + 1j])
    for op in "sqrt", "log":
        np.testing.assert_allclose(run(op, extremes), getattr(np, op)(extremes), rtol=1e-14)
    small = np.array([0, 1j, 1 + 1j, -2])
    agrees("pow", np.pow, small[:, None], np.array([0, 1, 2, 5, -3, 0.5, 1 - 1j]))
    agrees("divide", np.divide, small[:, None], small)


def test_integers_are_exact():
    big = np.int64([2**62 + 1, -(2**63), 3])
    for op in "add", "multiply", "subtract":
        agrees(op, getattr(np, op), big, big[::-1])
    agrees("pow", np.pow, big, np.int64([1, 2, 39]))
    for op in "greater", "less":
        agrees(op, getattr(np, op), np.uint64([2**62, 2**63, 0]), big)


@dtypes
def test_astype_and_where(dtype):
    x = random((4, 5), dtype)
    for target in "bool", "int16", "uint64", "float16", "complex64":
        source = np.abs(x.real) if target == "uint64" and x.dtype.kind in "fc" else x
        agrees("astype", lambda x, dtype: x.astype(dtype), source, dtype=target)
    agrees("where", np.where, random((4, 1), dtype), x, random((5,), "float32"))


def test_astype_keeps_large_numbers():
    close(run("astype", np.float64([2.0**63 + 2048, 2.9]), dtype="uint64"), np.uint64([2**63 + 2048, 2]))
    close(run("astype", np.uint64([2**64 - 1]), dtype="float32"), np.float32([2.0**64]))
    assert "dtype" in refused("astype", np.zeros(1))["detail"]
