"""NumPy's names and spellings for what the standard has too."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import DTypeLike

from warpline import linalg

from . import elementwise, statistics
from .array import Array
from .creation import arange, asarray, eye, zeros
from .manipulation import concat, expand_dims, moveaxis, permute_dims, reshape
from .operands import Operand
from .parts import is_dense
from .products import matmul, tensordot
from .shapes import axis_of

__all__ = [
    "absolute",
    "amax",
    "amin",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "array",
    "column_stack",
    "concatenate",
    "conjugate",
    "cumprod",
    "cumsum",
    "diag",
    "diagonal",
    "dot",
    "hstack",
    "identity",
    "invert",
    "left_shift",
    "mod",
    "outer",
    "power",
    "ravel",
    "right_shift",
    "swapaxes",
    "trace",
    "transpose",
    "true_divide",
    "vstack",
]

absolute = elementwise.abs
amax = statistics.max
amin = statistics.min
arccos = elementwise.acos
arccosh = elementwise.acosh
arcsin = elementwise.asin
arcsinh = elementwise.asinh
arctan = elementwise.atan
arctan2 = elementwise.atan2
arctanh = elementwise.atanh
concatenate = concat
conjugate = elementwise.conj
invert = elementwise.bitwise_invert
left_shift = elementwise.bitwise_left_shift
mod = elementwise.remainder
power = elementwise.pow
right_shift = elementwise.bitwise_right_shift
true_divide = elementwise.divide


def array(obj: Any, /, dtype: DTypeLike | None = None) -> Array:
    """A new array with the values that ``obj`` has now."""
    return asarray(obj, dtype, copy=True)


def identity(n: int, dtype: DTypeLike | None = None) -> Array:
    """The identity matrix."""
    return eye(n, dtype=dtype)


def ravel(x: Operand, /) -> Array:
    """The elements as a vector, in row-major order."""
    return reshape(x, (-1,), copy=not is_dense(x))


def transpose(x: Operand, /, axes: Sequence[int] | None = None) -> Array:
    """Puts the axes in a new order, or reverses them."""
    return asarray(x).T if axes is None else permute_dims(x, axes)


def swapaxes(x: Operand, axis1: int, axis2: int, /) -> Array:
    """Swaps two axes."""
    given = asarray(x)
    order = list(range(given.ndim))
    first, second = axis_of(axis1, given.ndim), axis_of(axis2, given.ndim)
    order[first], order[second] = second, first
    return permute_dims(given, order)


def hstack(arrays: Iterable[Operand], /) -> Array:
    """Joins vectors end to end, and other arrays along axis 1."""
    given = [_with_rank(one, 1) for one in arrays]
    return concat(given, axis=int(any(one.ndim > 1 for one in given)))


def vstack(arrays: Iterable[Operand], /) -> Array:
    """Joins arrays along axis 0. A vector counts as a row."""
    return concat(_with_rank(one, 2) for one in arrays)


def column_stack(arrays: Iterable[Operand], /) -> Array:
    """Joins arrays along axis 1. A vector counts as a column."""
    return concat((one if one.ndim > 1 else reshape(one, (-1, 1)) for one in map(asarray, arrays)), axis=1)


def cumsum(x: Operand, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Running sums along an axis. With None, x is flattened first."""
    return statistics.cumulative_sum(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def cumprod(x: Operand, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """Running products along an axis. With None, x is flattened first."""
    return statistics.cumulative_prod(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def dot(a: Operand, b: Operand, /) -> Array:
    """``a @ b`` up to rank 2. Above that, every row of a meets every matrix of b."""
    left, right = asarray(a), asarray(b)
    if left.ndim == 0 or right.ndim == 0:
        return left * right
    return matmul(left, right) if right.ndim <= 2 else tensordot(left, right, axes=([-1], [-2]))


def outer(a: Operand, b: Operand, /) -> Array:
    """Each element of one array times each of another, as a matrix."""
    return linalg.outer(ravel(a), ravel(b))


def diag(v: Operand, /, k: int = 0) -> Array:
    """Diagonal k of a matrix, or the matrix that has a vector as its diagonal k."""
    given = asarray(v)
    if given.ndim == 2:
        return diagonal(given, k)
    if given.ndim != 1:
        raise ValueError(f"diag needs a vector or a matrix, but this array has shape {given.shape}.")
    places, matrix = arange(given.size), zeros([given.size + abs(k)] * 2, given.dtype)
    matrix[places + max(-k, 0), places + max(k, 0)] = given
    return matrix


def diagonal(x: Operand, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A diagonal over two axes, as a new last axis. ``linalg.diagonal`` takes the last two."""
    return linalg.diagonal(moveaxis(x, (axis1, axis2), (-2, -1)), offset=offset)


def trace(x: Operand, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal over two axes. ``linalg.trace`` takes the last two."""
    return linalg.trace(moveaxis(x, (axis1, axis2), (-2, -1)), offset=offset, dtype=dtype)


def _with_rank(x: Operand, rank: int) -> Array:
    given = asarray(x)
    return given if given.ndim >= rank else expand_dims(given, range(rank - given.ndim))
