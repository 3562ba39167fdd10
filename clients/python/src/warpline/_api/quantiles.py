"""Medians, quantiles and percentiles."""

import numpy as np

from warpline._graph.building import add_node

from .array import Array
from .dtypes import float64, inexact, result_type
from .operands import Operand, is_weak, node_as, node_of, require_real
from .parameters import require_choice
from .shapes import Axes, axes_of, reduced
from .statistics import reduction, with_elements

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

_PICKING = ["inverted_cdf", "closest_observation", "lower", "higher", "nearest"]
_INTERPOLATING = [
    "linear",
    "averaged_inverted_cdf",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
    "midpoint",
]


def median(a: Operand, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The middle element, or the mean of the middle two. It is NaN if an element is."""
    node = node_of(a)
    return reduction("median", node, axis, keepdims, inexact(node.dtype))


def nanmedian(a: Operand, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The median of the elements that are not NaN."""
    node = node_of(a)
    return reduction("nanmedian", node, axis, keepdims, inexact(node.dtype))


def quantile(
    a: Operand, q: Operand, axis: Axes | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """The value below which a share q of the elements lies, by any of NumPy's methods. The axes of q come first."""
    return _quantile("quantile", a, q, 1, axis, method, keepdims)


def nanquantile(
    a: Operand, q: Operand, axis: Axes | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """The quantiles of the elements that are not NaN."""
    return _quantile("nanquantile", a, q, 1, axis, method, keepdims)


def percentile(
    a: Operand, q: Operand, axis: Axes | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """``quantile``, with q from 0 to 100."""
    return _quantile("quantile", a, q, 100, axis, method, keepdims)


def nanpercentile(
    a: Operand, q: Operand, axis: Axes | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """``nanquantile``, with q from 0 to 100."""
    return _quantile("nanquantile", a, q, 100, axis, method, keepdims)


def _quantile(op: str, a: Operand, q: Operand, scale: int, axis: Axes | None, method: str, keepdims: bool) -> Array:
    require_choice("method", method, _INTERPOLATING + _PICKING)
    node, shares = require_real(op, node_of(a)), require_real(op, node_of(q))
    at_hand = np.asarray(q) if isinstance(q, int | float | np.number) else shares.host
    if at_hand is not None and not np.all((at_hand >= 0) & (at_hand <= scale)):
        raise ValueError(f"q must be from 0 to {scale}, but is {at_hand}.")
    if method == "linear" and scale == 1 and shares.dtype.kind != "f":
        # As in NumPy, the whole numbers 0 and 1 leave integers as they are.
        method = "lower"
    if method in _PICKING:
        dtype = node.dtype
    else:
        dtype = inexact(node.dtype) if is_weak(q) else result_type(node.dtype, inexact(shares.dtype))
    if dtype.kind != "f":
        with_elements(op, Array(node), axis)
    if scale != 1:
        shares = node_of(Array(node_as(Array(shares), float64)) / scale)
    axes = axes_of(axis, len(node.shape))
    shape = (*shares.shape, *reduced(node.shape, axes, keepdims))
    params = {"axis": axes, "keepdims": bool(keepdims), "method": method, "dtype": dtype}
    return Array(add_node(op, [node, shares], dtype, shape, **params))
