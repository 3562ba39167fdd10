"""The functions that compute each element from the same element of their inputs, which broadcast."""

from typing import Any

from warpline._graph.building import add_node

from . import dtypes
from .array import Array
from .operands import Operand, is_weak, node_as, node_of
from .shapes import broadcast
from .ufuncs import binary, bound_of, unary

__all__ = [
    "abs",
    "acos",
    "acosh",
    "add",
    "angle",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "ceil",
    "clip",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "divide",
    "equal",
    "exp",
    "expm1",
    "floor",
    "floor_divide",
    "greater",
    "greater_equal",
    "hypot",
    "imag",
    "isfinite",
    "isinf",
    "isnan",
    "less",
    "less_equal",
    "log",
    "log10",
    "log1p",
    "log2",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "real",
    "reciprocal",
    "remainder",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
]


def abs(x: Operand, /) -> Array:
    """The absolute value."""
    return Array(unary("abs", x))


def acos(x: Operand, /) -> Array:
    """The inverse cosine."""
    return Array(unary("acos", x))


def acosh(x: Operand, /) -> Array:
    """The inverse hyperbolic cosine."""
    return Array(unary("acosh", x))


def asin(x: Operand, /) -> Array:
    """The inverse sine."""
    return Array(unary("asin", x))


def asinh(x: Operand, /) -> Array:
    """The inverse hyperbolic sine."""
    return Array(unary("asinh", x))


def atan(x: Operand, /) -> Array:
    """The inverse tangent."""
    return Array(unary("atan", x))


def atanh(x: Operand, /) -> Array:
    """The inverse hyperbolic tangent."""
    return Array(unary("atanh", x))


def bitwise_invert(x: Operand, /) -> Array:
    """Flips every bit: ``~x``."""
    return Array(unary("bitwise_invert", x))


def ceil(x: Operand, /) -> Array:
    """Rounds up."""
    return Array(unary("ceil", x))


def conj(x: Operand, /) -> Array:
    """The complex conjugate."""
    return Array(unary("conj", x))


def cos(x: Operand, /) -> Array:
    """The cosine of an angle in radians."""
    return Array(unary("cos", x))


def cosh(x: Operand, /) -> Array:
    """The hyperbolic cosine."""
    return Array(unary("cosh", x))


def exp(x: Operand, /) -> Array:
    """e to the power of x."""
    return Array(unary("exp", x))


def expm1(x: Operand, /) -> Array:
    """``exp(x) - 1``, accurate near zero."""
    return Array(unary("expm1", x))


def floor(x: Operand, /) -> Array:
    """Rounds down."""
    return Array(unary("floor", x))


def isfinite(x: Operand, /) -> Array:
    """Whether x is neither NaN nor infinite."""
    return Array(unary("isfinite", x))


def isinf(x: Operand, /) -> Array:
    """Whether x is infinite."""
    return Array(unary("isinf", x))


def isnan(x: Operand, /) -> Array:
    """Whether x is NaN."""
    return Array(unary("isnan", x))


def log(x: Operand, /) -> Array:
    """The natural logarithm."""
    return Array(unary("log", x))


def log1p(x: Operand, /) -> Array:
    """``log(1 + x)``, accurate near zero."""
    return Array(unary("log1p", x))


def log2(x: Operand, /) -> Array:
    """The logarithm to base 2."""
    return Array(unary("log2", x))


def log10(x: Operand, /) -> Array:
    """The logarithm to base 10."""
    return Array(unary("log10", x))


def logical_not(x: Operand, /) -> Array:
    """Whether x is false."""
    return Array(unary("logical_not", x))


def negative(x: Operand, /) -> Array:
    """``-x``."""
    return Array(unary("negative", x))


def positive(x: Operand, /) -> Array:
    """``+x``."""
    return Array(unary("positive", x))


def reciprocal(x: Operand, /) -> Array:
    """``1 / x``."""
    return Array(unary("reciprocal", x))


def sign(x: Operand, /) -> Array:
    """-1, 0 or 1. For a complex number, ``x / abs(x)``."""
    return Array(unary("sign", x))


def signbit(x: Operand, /) -> Array:
    """Whether the sign bit is set, as it is in -0.0."""
    return Array(unary("signbit", x))


def sin(x: Operand, /) -> Array:
    """The sine of an angle in radians."""
    return Array(unary("sin", x))


def sinh(x: Operand, /) -> Array:
    """The hyperbolic sine."""
    return Array(unary("sinh", x))


def sqrt(x: Operand, /) -> Array:
    """The square root."""
    return Array(unary("sqrt", x))


def square(x: Operand, /) -> Array:
    """``x * x``."""
    return Array(unary("square", x))


def tan(x: Operand, /) -> Array:
    """The tangent of an angle in radians."""
    return Array(unary("tan", x))


def tanh(x: Operand, /) -> Array:
    """The hyperbolic tangent."""
    return Array(unary("tanh", x))


def trunc(x: Operand, /) -> Array:
    """Rounds towards zero."""
    return Array(unary("trunc", x))


def add(x1: Operand, x2: Operand, /) -> Array:
    """``x1 + x2``."""
    return Array(binary("add", x1, x2))


def atan2(x1: Operand, x2: Operand, /) -> Array:
    """The angle of the point (x2, x1), from -pi to pi."""
    return Array(binary("atan2", x1, x2))


def bitwise_and(x1: Operand, x2: Operand, /) -> Array:
    """``x1 & x2``."""
    return Array(binary("bitwise_and", x1, x2))


def bitwise_left_shift(x1: Operand, x2: Operand, /) -> Array:
    """``x1 << x2``."""
    return Array(binary("bitwise_left_shift", x1, x2))


def bitwise_or(x1: Operand, x2: Operand, /) -> Array:
    """``x1 | x2``."""
    return Array(binary("bitwise_or", x1, x2))


def bitwise_right_shift(x1: Operand, x2: Operand, /) -> Array:
    """``x1 >> x2``."""
    return Array(binary("bitwise_right_shift", x1, x2))


def bitwise_xor(x1: Operand, x2: Operand, /) -> Array:
    """``x1 ^ x2``."""
    return Array(binary("bitwise_xor", x1, x2))


def copysign(x1: Operand, x2: Operand, /) -> Array:
    """The magnitude of x1 with the sign of x2."""
    return Array(binary("copysign", x1, x2))


def divide(x1: Operand, x2: Operand, /) -> Array:
    """``x1 / x2``. Integers give float64."""
    return Array(binary("divide", x1, x2))


def equal(x1: Operand, x2: Operand, /) -> Array:
    """``x1 == x2``."""
    return Array(binary("equal", x1, x2))


def floor_divide(x1: Operand, x2: Operand, /) -> Array:
    """``x1 // x2``."""
    return Array(binary("floor_divide", x1, x2))


def greater(x1: Operand, x2: Operand, /) -> Array:
    """``x1 > x2``."""
    return Array(binary("greater", x1, x2))


def greater_equal(x1: Operand, x2: Operand, /) -> Array:
    """``x1 >= x2``."""
    return Array(binary("greater_equal", x1, x2))


def hypot(x1: Operand, x2: Operand, /) -> Array:
    """``sqrt(x1**2 + x2**2)``, without overflow."""
    return Array(binary("hypot", x1, x2))


def less(x1: Operand, x2: Operand, /) -> Array:
    """``x1 < x2``."""
    return Array(binary("less", x1, x2))


def less_equal(x1: Operand, x2: Operand, /) -> Array:
    """``x1 <= x2``."""
    return Array(binary("less_equal", x1, x2))


def logaddexp(x1: Operand, x2: Operand, /) -> Array:
    """``log(exp(x1) + exp(x2))``, without overflow."""
    return Array(binary("logaddexp", x1, x2))


def logical_and(x1: Operand, x2: Operand, /) -> Array:
    """Whether both are true."""
    return Array(binary("logical_and", x1, x2))


def logical_or(x1: Operand, x2: Operand, /) -> Array:
    """Whether either is true."""
    return Array(binary("logical_or", x1, x2))


def logical_xor(x1: Operand, x2: Operand, /) -> Array:
    """Whether exactly one is true."""
    return Array(binary("logical_xor", x1, x2))


def maximum(x1: Operand, x2: Operand, /) -> Array:
    """The greater of the two, or NaN if either is."""
    return Array(binary("maximum", x1, x2))


def minimum(x1: Operand, x2: Operand, /) -> Array:
    """The lesser of the two, or NaN if either is."""
    return Array(binary("minimum", x1, x2))


def multiply(x1: Operand, x2: Operand, /) -> Array:
    """``x1 * x2``."""
    return Array(binary("multiply", x1, x2))


def nextafter(x1: Operand, x2: Operand, /) -> Array:
    """The next float after x1 in the direction of x2."""
    return Array(binary("nextafter", x1, x2))


def not_equal(x1: Operand, x2: Operand, /) -> Array:
    """``x1 != x2``."""
    return Array(binary("not_equal", x1, x2))


def pow(x1: Operand, x2: Operand, /) -> Array:
    """``x1 ** x2``."""
    return Array(binary("pow", x1, x2))


def remainder(x1: Operand, x2: Operand, /) -> Array:
    """``x1 % x2``, which has the sign of x2."""
    return Array(binary("remainder", x1, x2))


def subtract(x1: Operand, x2: Operand, /) -> Array:
    """``x1 - x2``."""
    return Array(binary("subtract", x1, x2))


def angle(z: Operand, /) -> Array:
    """The argument of a complex number, from -pi to pi."""
    node = node_of(z)
    dtype = dtypes.result_type(node.dtype, dtypes.float64 if node.dtype.kind == "b" else dtypes.float16)
    return Array(add_node("angle", [node], dtypes.real_of(dtype), node.shape))


def clip(x: Operand, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """x, raised to min and lowered to max, in its own dtype. Only integers with a float for a bound become floats."""
    node = node_of(x)
    given: list[Any] = [bound if bound is None or is_weak(bound) else Array(node_of(bound)) for bound in (min, max)]
    floats = [bound for bound in given if bound is not None and dtypes.result_type(dtypes.bool, bound).kind == "f"]
    if floats and node.dtype.kind in "biu":
        node = node_as(Array(node), dtypes.result_type(node.dtype, *floats))
    bounds = [
        None if bound is None else bound_of(bound, node.dtype) if is_weak(bound) else node_of(bound) for bound in given
    ]
    shape = broadcast(node.shape, *(bound.shape for bound in bounds if bound is not None))
    return Array(add_node("clip", [node, *bounds], node.dtype, shape))


def imag(x: Operand, /) -> Array:
    """The imaginary part."""
    node = node_of(x)
    return Array(add_node("imag", [node], dtypes.real_of(node.dtype), node.shape))


def real(x: Operand, /) -> Array:
    """The real part."""
    node = node_of(x)
    return Array(add_node("real", [node], dtypes.real_of(node.dtype), node.shape) if node.dtype.kind == "c" else node)


def round(x: Operand, /) -> Array:
    """Rounds to the nearest whole number, and a half to the even one."""
    node = node_of(x)
    return Array(add_node("round", [node], node.dtype, node.shape) if node.dtype.kind in "fc" else node)
