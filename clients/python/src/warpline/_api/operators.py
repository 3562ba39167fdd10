"""Python's operators on arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

import warpline as wl
from warpline._graph.nodes import Handle, Node

from .operands import Operand, node_as
from .parts import Part
from .shapes import differ

if TYPE_CHECKING:
    from .array import Array

_OPERANDS = (Handle, int, float, complex, np.ndarray, np.generic)


def _operators(op: str) -> tuple[Callable[[Any, Operand], Array], ...]:
    """The operator of a function, its reflection, and its form that assigns."""

    def plain(self: Array, other: Any) -> Any:
        if op == "pow" and type(other) is int and other == 2 and self.dtype.kind != "b":
            return wl.square(self)
        return getattr(wl, op)(self, other) if _takes(op, self, other) else NotImplemented

    def reflected(self: Array, other: Any) -> Any:
        return getattr(wl, op)(other, self) if _takes(op, self, other) else NotImplemented

    def in_place(self: Array, other: Any) -> Any:
        if not _takes(op, self, other):
            return NotImplemented
        self._change(lambda node: _in_place_of(node, op, plain(wl.Array(node), other)))
        return self

    return plain, reflected, in_place


def _takes(op: str, x: Array, other: object) -> bool:
    if isinstance(other, list | tuple):
        # `[0] * count` repeats the list, as it does with the scalar that NumPy would have for a count.
        return op != "multiply" or x.ndim > 0 or x.dtype.kind not in "iu"
    return isinstance(other, _OPERANDS)


def _in_place_of(node: Node, op: str, result: Array) -> Node:
    if result.dtype != node.dtype and not np.can_cast(result.dtype, node.dtype, "same_kind"):
        raise TypeError(f"This {op} gives {result.dtype}, which an array of dtype {node.dtype} cannot hold in place.")
    if differ(result._node.shape, node.shape):
        raise ValueError(f"This {op} gives shape {result._node.shape}, but the array has shape {node.shape}.")
    return node_as(result, node.dtype)


class Operators(Part):
    """Each calls the function that the standard gives for it."""

    __slots__ = ()

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__ = _operators("less")[0]
    __le__ = _operators("less_equal")[0]
    __gt__ = _operators("greater")[0]
    __ge__ = _operators("greater_equal")[0]
    __eq__ = _operators("equal")[0]  # type: ignore[assignment]
    __ne__ = _operators("not_equal")[0]  # type: ignore[assignment]

    def __divmod__(self: Any, other: Operand) -> tuple[Array, Array]:
        return wl.floor_divide(self, other), wl.remainder(self, other)

    def __rdivmod__(self: Any, other: Operand) -> tuple[Array, Array]:
        return wl.floor_divide(other, self), wl.remainder(other, self)

    def __abs__(self: Any) -> Array:
        return wl.abs(self)

    def __invert__(self: Any) -> Array:
        return wl.bitwise_invert(self)

    def __neg__(self: Any) -> Array:
        return wl.negative(self)

    def __pos__(self: Any) -> Array:
        return wl.positive(self)
