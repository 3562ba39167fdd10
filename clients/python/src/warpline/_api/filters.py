"""Filters from ``scipy.signal`` and ``scipy.ndimage``."""

from typing import Literal

from .array import Array
from .dtypes import working
from .operands import Operand, node_of
from .shapes import Axes, axes_of, broadcast, require_choice, require_rank, whole
from .._graph.building import add_node

__all__ = ["fftconvolve", "median_filter"]


def fftconvolve(
    in1: Operand, in2: Operand, mode: Literal["full", "same", "valid"] = "full", axes: Axes | None = None
) -> Array:
    """Convolves two arrays of one rank along some axes, or all, through their spectra. The other axes broadcast."""
    require_choice("mode", mode, ["full", "same", "valid"])
    a, b = node_of(in1), node_of(in2)
    if len(a.shape) != len(b.shape):
        raise ValueError(f"fftconvolve needs arrays of one rank, but the shapes are {a.shape} and {b.shape}.")
    along = axes_of(axes, len(a.shape))
    shape = tuple(
        {"full": m + n - 1, "same": m, "valid": abs(m - n) + 1}[mode] if axis in along else broadcast((m,), (n,))[0]
        for axis, (m, n) in enumerate(zip(a.shape, b.shape, strict=True))
    )
    return Array(add_node("fftconvolve", [a, b], working(a.dtype, b.dtype), shape, mode=mode, axes=along))


def median_filter(input: Operand, size: Literal[3, 5, 7]) -> Array:
    """The median of a square window around each pixel, over the last two axes. The edges reflect."""
    require_choice("size", size, [3, 5, 7])
    node = require_rank("median_filter", node_of(input), 2)
    return Array(add_node("median_filter", [node], node.dtype, node.shape, size=whole(size)))
