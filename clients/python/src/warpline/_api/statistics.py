"""Reductions, running totals and differences."""

import builtins
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from warpline._graph.building import add_node, add_step, measure
from warpline._graph.lengths import UNKNOWN
from warpline._graph.nodes import DType, Node

from . import dtypes
from .array import Array
from .dtypes import dtype_of, dtype_or, inexact, real_of, summed
from .manipulation import reshape
from .operands import Operand, indices_of, node_as, node_of, require_real
from .parameters import real_parameter, whole, whole_or_none
from .shapes import (
    Axes,
    axes_of,
    axis_of,
    known,
    reduced,
    replaced,
    require_fit,
    require_joinable,
    require_rank,
    shape_of,
)

__all__ = [
    "all",
    "any",
    "argmax",
    "argmin",
    "bincount",
    "count_nonzero",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "histogram",
    "max",
    "mean",
    "min",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanstd",
    "nansum",
    "nanvar",
    "prod",
    "segment_sum",
    "std",
    "sum",
    "var",
]


def sum(x: Operand, /, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    """Adds up the elements along some axes, or all. Integers are added in 64 bits by default."""
    node = node_of(x)
    result = dtype_or(dtype, summed(node.dtype))
    return reduction("sum", node, axis, keepdims, result, dtype=None if dtype is None else result)


def prod(x: Operand, /, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    """Multiplies the elements along some axes, or all. Integers are multiplied in 64 bits by default."""
    node = node_of(x)
    result = dtype_or(dtype, summed(node.dtype))
    return reduction("prod", node, axis, keepdims, result, dtype=None if dtype is None else result)


def mean(x: Operand, /, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    """The arithmetic mean, of x converted to ``dtype`` if that is given."""
    node = node_of(x) if dtype is None else node_as(x, dtype_of(dtype))
    result = reduction("mean", node, axis, keepdims, inexact(node.dtype))
    return result if dtype is None else result.astype(dtype)


def var(
    x: Operand,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0.0,
    keepdims: bool = False,
    ddof: float | None = None,
) -> Array:
    """The variance. The divisor is the number of elements less ``correction``, or NumPy's ``ddof``."""
    return _spread("var", x, axis, keepdims, correction, ddof)


def std(
    x: Operand,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0.0,
    keepdims: bool = False,
    ddof: float | None = None,
) -> Array:
    """The standard deviation. The divisor is the number of elements less ``correction``, or NumPy's ``ddof``."""
    return _spread("std", x, axis, keepdims, correction, ddof)


def max(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    node = with_elements("max", x, axis)
    return reduction("max", node, axis, keepdims, node.dtype)


def min(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    node = with_elements("min", x, axis)
    return reduction("min", node, axis, keepdims, node.dtype)


def argmax(x: Operand, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first greatest element. With no axis, it is an index into the flattened array."""
    return _search("argmax", x, axis, keepdims)


def argmin(x: Operand, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """The index of the first least element. With no axis, it is an index into the flattened array."""
    return _search("argmin", x, axis, keepdims)


def all(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    return reduction("all", node_of(x), axis, keepdims, dtypes.bool)


def any(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Whether some element is not zero."""
    return reduction("any", node_of(x), axis, keepdims, dtypes.bool)


def count_nonzero(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """How many elements are not zero."""
    return reduction("count_nonzero", node_of(x), axis, keepdims, dtypes.int64)


def nansum(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Adds up the elements that are not NaN."""
    node = node_of(x)
    return reduction("nansum", node, axis, keepdims, summed(node.dtype))


def nanmean(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The mean of the elements that are not NaN."""
    node = node_of(x)
    return reduction("nanmean", node, axis, keepdims, inexact(node.dtype))


def nanmax(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The greatest element that is not NaN, or NaN if there is none."""
    node = with_elements("nanmax", x, axis)
    return reduction("nanmax", node, axis, keepdims, node.dtype)


def nanmin(x: Operand, /, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The least element that is not NaN, or NaN if there is none."""
    node = with_elements("nanmin", x, axis)
    return reduction("nanmin", node, axis, keepdims, node.dtype)


def nanvar(
    x: Operand,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0.0,
    keepdims: bool = False,
    ddof: float | None = None,
) -> Array:
    """The variance of the elements that are not NaN, with the divisor of ``var``."""
    return _spread("nanvar", x, axis, keepdims, correction, ddof)


def nanstd(
    x: Operand,
    /,
    axis: Axes | None = None,
    *,
    correction: float = 0.0,
    keepdims: bool = False,
    ddof: float | None = None,
) -> Array:
    """The standard deviation of the elements that are not NaN, with the divisor of ``std``."""
    return _spread("nanstd", x, axis, keepdims, correction, ddof)


def cumulative_sum(
    x: Operand, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running sums along an axis, which must be given above rank 1. With ``include_initial``, they begin with 0."""
    return _scan("cumulative_sum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: Operand, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """Running products along an axis, which must be given above rank 1. With ``include_initial``, they begin with 1."""
    return _scan("cumulative_prod", x, axis, dtype, include_initial)


def diff(
    x: Operand, /, n: int = 1, axis: int = -1, *, prepend: Operand | None = None, append: Operand | None = None
) -> Array:
    """The differences between neighbours along an axis, taken n times, after joining what is given to either end."""
    node = require_rank("diff", node_of(x), 1)
    along = axis_of(axis, len(node.shape))
    if known(n) < 0:
        raise ValueError(f"diff needs an n of 0 or more, but has {n}.")
    if known(n) == 0:
        return Array(node)
    ends = [None if end is None else node_of(end) for end in (prepend, append)]
    length, dtype = node.shape[along] - known(n), node.dtype
    for end in filter(None, ends):
        if end.shape:
            require_joinable(node.shape, end.shape, along)
        length, dtype = length + (end.shape[along] if end.shape else 1), np.result_type(dtype, end.dtype)
    shape = replaced(node.shape, along, 0 if length < 0 else length)
    return Array(add_node("diff", [node, *ends], dtype, shape, n=whole(n), axis=along))


def segment_sum(x: Operand, offsets: Operand, /, *, axis: int = 0) -> Array:
    """Entry i along the axis is the sum from ``offsets[i]`` up to, but without, ``offsets[i + 1]``."""
    node, bounds = node_of(x), require_rank("segment_sum", node_of(offsets), 1)
    along = axis_of(axis, len(node.shape))
    shape = replaced(node.shape, along, bounds.shape[0] - 1)
    return Array(add_node("segment_sum", [node, bounds], summed(node.dtype), shape, axis=along))


def histogram(a: Operand, bins: int = 10, range: tuple[float, float] | None = None) -> tuple[Array, Array]:
    """The counts of all the elements in bins of one width, and the bins' edges."""
    node = node_of(a)
    ends = None if range is None else [real_parameter(end) for end in range]
    step = add_step("histogram", [node], {"bins": whole(bins), "range": ends})
    return (
        Array(step.add_output(dtypes.int64, (known(bins),), "counts")),
        Array(step.add_output(inexact(node.dtype), (known(bins) + 1,), "edges")),
    )


def bincount(x: Operand, /, weights: Operand | None = None, minlength: int = 0, *, size: int | None = None) -> Array:
    """How often each integer from 0 up occurs along the last axis, or the sum of its weights.

    The length depends on the data, so this runs a job at once to find the greatest integer. With ``size`` it does not:
    there are that many bins, and greater integers are left out.
    """
    node = node_of(x)
    node = require_rank("bincount", node if node.dtype.kind == "b" else indices_of(Array(node)), 1)
    shares = None if weights is None else require_real("bincount", node_of(weights))
    if shares is not None:
        require_fit(shares.shape, node.shape)
    if known(minlength) < 0:
        raise ValueError(f"bincount needs a minlength of 0 or more, but has {minlength}.")
    if size is None and not node.is_traced and known(minlength) is not UNKNOWN:
        size = builtins.max(minlength, 0 if 0 in node.shape else int(max(Array(node))) + 1)
    shape = replaced(node.shape, -1, UNKNOWN if size is None else shape_of([size])[0])
    dtype = dtypes.int64 if shares is None else dtypes.float64
    params = {"minlength": whole(minlength), "size": whole_or_none(size)}
    result = add_node("bincount", [node, shares], dtype, shape, **params)
    if size is None:
        measure([result])
    return Array(result)


def reduction(op: str, x: Node, axis: Axes | None, keepdims: bool, result: DType, /, **params: Any) -> Array:
    """A step that folds some axes of x, or all."""
    axes = axes_of(axis, len(x.shape))
    return Array(
        add_node(op, [x], result, reduced(x.shape, axes, keepdims), axis=axes, keepdims=bool(keepdims), **params)
    )


def _spread(op: str, x: Operand, axis: Axes | None, keepdims: bool, correction: float, ddof: float | None) -> Array:
    node = node_of(x)
    if ddof is not None and correction != 0:
        raise ValueError("ddof is another name for correction, so give only one of them.")
    lost = real_parameter(correction if ddof is None else ddof)
    return reduction(op, node, axis, keepdims, real_of(inexact(node.dtype)), ddof=lost)


def with_elements(op: str, x: Operand, axis: Axes | None) -> Node:
    node = node_of(x)
    if 0 in (node.shape[one] for one in axes_of(axis, len(node.shape))):
        raise ValueError(f"{op} needs at least one element, but the array has shape {node.shape}.")
    return node


def _search(op: str, x: Operand, axis: int | None, keepdims: bool) -> Array:
    node = with_elements(op, x, axis)
    shape = reduced(node.shape, axes_of(axis, len(node.shape)), keepdims)
    return Array(add_node(op, [node], dtypes.int64, shape, axis=whole_or_none(axis), keepdims=bool(keepdims)))


def _scan(op: str, x: Operand, axis: int | None, dtype: DTypeLike | None, include_initial: bool) -> Array:
    node = node_of(x)
    node = node if node.shape else node_of(reshape(Array(node), (1,)))
    if axis is None and len(node.shape) > 1:
        raise ValueError(f"{op} needs an axis for an array of shape {node.shape}.")
    along, result = axis_of(axis or 0, len(node.shape)), dtype_or(dtype, summed(node.dtype))
    shape = replaced(node.shape, along, node.shape[along] + bool(include_initial))
    params = {"axis": along, "include_initial": bool(include_initial), "dtype": None if dtype is None else result}
    return Array(add_node(op, [node], result, shape, **params))
