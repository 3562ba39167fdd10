"""The dtypes of element-wise functions, which NumPy's function of the same name decides."""

from functools import cache
from typing import Any

import numpy as np

from warpline._graph.building import add_node
from warpline._graph.nodes import DType, Node

from . import dtypes
from .number import Number
from .operands import beside, is_weak, node_of, promoted, scalar
from .shapes import broadcast

_COMPARISONS = frozenset(["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"])


def unary(op: str, x: Any) -> Node:
    """A step for a function of one array."""
    node = node_of(x)
    return add_node(op, [node], _result(op, node.dtype), node.shape)


def binary(op: str, x1: Any, x2: Any) -> Node:
    """A step for a function of two, either of which may be a Python number."""
    if is_weak(x1) == is_weak(x2):
        a, b = promoted(x1, x2)[0] if is_weak(x1) else (node_of(x1), node_of(x2))
        return add_node(op, [a, b], _result(op, a.dtype, b.dtype), broadcast(a.shape, b.shape))
    order = 1 if is_weak(x2) else -1
    given, number = (x1, x2)[::order]
    array = node_of(given)
    dtype = _dtype_beside(op, number, array.dtype)
    result = _result(op, *(array.dtype, dtype)[::order])
    return add_node(op, [array, beside(number, array, dtype)][::order], result, array.shape)


def bound_of(number: Any, dtype: DType) -> Node:
    """A Python number as a bound of clip. One that an integer dtype cannot reach bounds nothing."""
    if dtype.kind in "iu" and isinstance(number, int | float):
        limits = np.iinfo(dtype)
        number = min(max(number, limits.min), limits.max)
    return scalar(number, dtype)


def _dtype_beside(op: str, number: Any, dtype: DType) -> DType:
    joint = dtypes.result_type(dtype, number)
    if op.startswith("logical_") and not isinstance(number, Number):
        return dtypes.bool
    if joint.kind in "iu" and (result := _result(op, joint, joint)).kind == "f":
        return result
    if joint.kind in "iu" and op in _COMPARISONS:
        # These take any whole number, whether or not the array's dtype holds it.
        if isinstance(number, Number):
            return dtypes.int64
        fitting = (
            one for one in (joint, dtypes.int64, dtypes.uint64) if np.iinfo(one).min <= number <= np.iinfo(one).max
        )
        return next(fitting, dtypes.float64)
    return joint


@cache
def _result(op: str, *given: DType) -> DType:
    try:
        return dtypes.dtype_of(getattr(np, op).resolve_dtypes((*given, None))[-1])
    except TypeError:
        raise TypeError(f"{op} does not take {' and '.join(dtype.name for dtype in given)}.") from None
