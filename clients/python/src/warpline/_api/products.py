"""Products of vectors, matrices and tensors."""

from collections.abc import Sequence

import numpy as np

from warpline._graph.building import add_node

from .array import Array
from .operands import Operand, node_of
from .parameters import whole
from .shapes import Axes, axes_of, axis_of, broadcast, differ, reduced, replaced, require_rank

__all__ = ["matmul", "tensordot", "vecdot"]


def matmul(x1: Operand, x2: Operand, /) -> Array:
    """Multiplies matrices: ``x1 @ x2``. Leading axes broadcast, and an array of rank 1 is a vector."""
    a, b = require_rank("matmul", node_of(x1), 1), require_rank("matmul", node_of(x2), 1)
    inner, *columns = b.shape[-2:]
    if a.shape[-1] != inner:
        raise ValueError(f"matmul cannot multiply shapes {a.shape} and {b.shape}, since {a.shape[-1]} is not {inner}.")
    shape = (*broadcast(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *columns)
    return Array(add_node("matmul", [a, b], np.result_type(a.dtype, b.dtype), shape))


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The dot product of the vectors along an axis, with x1 conjugated. The other axes broadcast."""
    a, b = node_of(x1), node_of(x2)
    first, second = axis_of(axis, len(a.shape)), axis_of(axis, len(b.shape))
    if a.shape[first] != b.shape[second]:
        raise ValueError(
            f"vecdot needs vectors of one length along axis {axis}, but the shapes are {a.shape} and {b.shape}."
        )
    shape = broadcast(replaced(a.shape, first), replaced(b.shape, second))
    return Array(add_node("vecdot", [a, b], np.result_type(a.dtype, b.dtype), shape, axis=whole(axis)))


def tensordot(x1: Operand, x2: Operand, /, axes: int | Sequence[Axes] = 2) -> Array:
    """Sums products over pairs of axes: so many last ones of x1 and first ones of x2, or two lists of them."""
    a, b = node_of(x1), node_of(x2)
    given = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    first, second = axes_of(given[0], len(a.shape)), axes_of(given[1], len(b.shape))
    if differ(tuple(a.shape[axis] for axis in first), tuple(b.shape[axis] for axis in second)):
        raise ValueError(f"The axes {first} of shape {a.shape} do not match the axes {second} of shape {b.shape}.")
    shape = reduced(a.shape, first) + reduced(b.shape, second)
    return Array(
        add_node("tensordot", [a, b], np.result_type(a.dtype, b.dtype), shape, axes=(first, second) if first else 0)
    )
