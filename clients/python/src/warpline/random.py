"""Random numbers, which the service makes inside the kernel that reads them.

A value depends only on its seed, its stream and its position in the flattened array, so the same call gives the same
numbers on any device. For fresh ones, change ``seed`` or ``stream``. ``offset`` is the position of the first element.
All three are integers of up to 64 bits, or arrays of them, whose axes then come before those of ``shape``.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._api.array import Array
from ._api.dtypes import dtype_or, float64, int64, uint64
from ._api.manipulation import broadcast_arrays
from ._api.number import Number
from ._api.operands import Operand, node_of, scalar
from ._api.parameters import wholes
from ._api.shapes import Lengths, broadcast, require_fit, shape_of
from ._graph.building import add_step
from ._graph.nodes import DType, Node

__all__ = ["integers", "normal", "uniform"]


def uniform(
    shape: Lengths = (), *, seed: Operand, dtype: DTypeLike | None = None, stream: Operand = 0, offset: Operand = 0
) -> Array:
    """Numbers that are spread evenly from 0 up to, but without, 1. They are float64 by default."""
    return _drawn("random_uniform", shape, _float(dtype), seed, stream, offset)


def normal(
    shape: Lengths = (), *, seed: Operand, dtype: DTypeLike | None = None, stream: Operand = 0, offset: Operand = 0
) -> Array:
    """Normal numbers with mean 0 and variance 1. They are float64 by default."""
    return _drawn("random_normal", shape, _float(dtype), seed, stream, offset)


def integers(
    low: Operand,
    high: Operand | None = None,
    shape: Lengths | None = None,
    *,
    seed: Operand,
    dtype: DTypeLike | None = None,
    endpoint: bool = False,
    stream: Operand = 0,
    offset: Operand = 0,
) -> Array:
    """Integers from low up to high, which can come up only with ``endpoint``. With one bound, they begin at 0.

    The bounds may be arrays that broadcast to the result. The dtype is int64 by default.
    """
    result = dtype_or(dtype, int64)
    if result.kind not in "biu":
        raise TypeError(f"integers needs an integer dtype or bool, but has {result}.")
    if high is None:
        low, high = 0, low
    if isinstance(high, int) and not endpoint:
        # One past the greatest number of a dtype may fit no dtype.
        high, endpoint = high - 1, True
    bounds = [_bound(bound, result) for bound in (low, high)]
    if isinstance(low, int) and isinstance(high, int) and low > high:
        raise ValueError(f"integers has no number to choose, since low is {low} and the last one {high}.")
    if shape is None:
        shape = broadcast_arrays(*map(Array, bounds))[0].shape
    return _drawn("random_integers", shape, result, seed, stream, offset, *bounds, endpoint=bool(endpoint))


def _drawn(
    op: str, shape: Lengths, dtype: DType, seed: Operand, stream: Operand, offset: Operand, *bounds: Node, **params: Any
) -> Array:
    key = _word("seed", seed)
    counter = [
        None if isinstance(given, int) and given == 0 else _word(name, given)
        for name, given in [("stream", stream), ("offset", offset)]
    ]
    lengths = wholes(shape)
    result = shape_of([*broadcast(key.shape, *(word.shape for word in counter if word)), *lengths])
    for bound in bounds:
        require_fit(bound.shape, result)
    step = add_step(op, [key, *bounds, *counter], {"shape": lengths, "dtype": dtype, **params})
    # An array that the program still holds is made again when it is next read, and so takes no memory.
    step.is_view = True
    return Array(step.add_output(dtype, result))


def _float(given: DTypeLike | None) -> DType:
    dtype = dtype_or(given, float64)
    if dtype.kind != "f":
        raise TypeError(f"The dtype must be float16, float32 or float64, but is {dtype}.")
    return dtype


def _word(name: str, given: Operand) -> Node:
    if isinstance(given, int) and not 0 <= given < 2**64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, but is {given}.")
    if isinstance(given, int) or (isinstance(given, Number) and isinstance(given.sample, int)):
        return scalar(given, uint64)
    return _whole(name, given)


def _bound(given: Operand, dtype: DType) -> Node:
    if not isinstance(given, int):
        return _whole("A bound", given)
    least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if not least <= given <= most:
        raise ValueError(f"The bounds of integers reach {given}, which {dtype} cannot hold.")
    return scalar(given, uint64 if dtype == uint64 else int64)


def _whole(name: str, given: Operand) -> Node:
    node = None if given is None else node_of(given)
    if node is None or node.dtype.kind not in "iu":
        raise TypeError(f"{name} must be an integer or an array of integers, but is {node and node.dtype}.")
    return node
