"""The methods of NumPy's arrays, which the standard has only as functions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.typing import DTypeLike

import warpline as wl

from .operands import Operand
from .operators import Operators
from .shapes import Axes

if TYPE_CHECKING:
    from .array import Array


class Methods(Operators):
    """Each calls the function of its name."""

    __slots__ = ()

    def all(self: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
        """Whether no element is zero."""
        return wl.all(self, axis, keepdims=keepdims)

    def any(self: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
        """Whether some element is not zero."""
        return wl.any(self, axis, keepdims=keepdims)

    def sum(self: Any, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
        """Adds up the elements along some axes, or all."""
        return wl.sum(self, axis, dtype, keepdims=keepdims)

    def prod(self: Any, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
        """Multiplies the elements along some axes, or all."""
        return wl.prod(self, axis, dtype, keepdims=keepdims)

    def mean(self: Any, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
        """The arithmetic mean."""
        return wl.mean(self, axis, dtype, keepdims=keepdims)

    def var(self: Any, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
        """The variance."""
        return wl.var(self, axis, correction=ddof, keepdims=keepdims)

    def std(self: Any, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
        """The standard deviation."""
        return wl.std(self, axis, correction=ddof, keepdims=keepdims)

    def max(self: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
        """The greatest element."""
        return wl.max(self, axis, keepdims=keepdims)

    def min(self: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
        """The least element."""
        return wl.min(self, axis, keepdims=keepdims)

    def argmax(self: Any, axis: int | None = None, *, keepdims: bool = False) -> Array:
        """The index of the first greatest element."""
        return wl.argmax(self, axis, keepdims=keepdims)

    def argmin(self: Any, axis: int | None = None, *, keepdims: bool = False) -> Array:
        """The index of the first least element."""
        return wl.argmin(self, axis, keepdims=keepdims)

    def cumsum(self: Any, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """Running sums along an axis, or of the flattened array."""
        return wl.cumsum(self, axis, dtype)

    def cumprod(self: Any, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """Running products along an axis, or of the flattened array."""
        return wl.cumprod(self, axis, dtype)

    def argsort(self: Any, axis: int | None = -1) -> Array:
        """The indices that sort along an axis."""
        return wl.argsort(self, axis)

    def nonzero(self: Any) -> tuple[Array, ...]:
        """The indices of the elements that are not zero."""
        return wl.nonzero(self)

    def astype(self: Any, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """Converts to another dtype."""
        return wl.astype(self, dtype, copy=copy)

    def clip(self: Any, min: Operand | None = None, max: Operand | None = None) -> Array:
        """Raised to min and lowered to max."""
        return wl.clip(self, min, max)

    def conj(self: Any) -> Array:
        """The complex conjugate."""
        return wl.conj(self)

    def round(self: Any) -> Array:
        """Rounded to whole numbers."""
        return wl.round(self)

    def dot(self: Any, other: Operand, /) -> Array:
        """NumPy's dot product."""
        return wl.dot(self, other)

    def diagonal(self: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        """A diagonal over two axes, as a new last axis."""
        return wl.diagonal(self, offset, axis1, axis2)

    def trace(self: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        """The sum of a diagonal over two axes."""
        return wl.trace(self, offset, axis1, axis2)

    def reshape(self: Any, *shape: Any) -> Array:
        """The same elements in another shape. The lengths may be given one by one."""
        return wl.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self: Any, *axes: Any) -> Array:
        """With its axes in a new order, or reversed. They may be given one by one."""
        return wl.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def swapaxes(self: Any, axis1: int, axis2: int, /) -> Array:
        """With two axes swapped."""
        return wl.swapaxes(self, axis1, axis2)

    def squeeze(self: Any, axis: Axes | None = None) -> Array:
        """Without some axes of length 1, or all of them."""
        return wl.squeeze(self, axis)

    def ravel(self: Any) -> Array:
        """The elements as a vector, in row-major order."""
        return wl.ravel(self)

    def repeat(self: Any, repeats: Operand, axis: int | None = None) -> Array:
        """With each element repeated."""
        return wl.repeat(self, repeats, axis)

    def take(self: Any, indices: Operand, axis: int | None = None) -> Array:
        """The same indices from every line along an axis."""
        return wl.take(self, indices, axis)

    def flatten(self: Any) -> Array:
        """A copy of the elements as a vector, in row-major order."""
        return wl.reshape(self, (-1,), copy=True)

    conjugate = conj
