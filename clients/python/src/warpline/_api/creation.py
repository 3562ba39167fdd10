"""The functions that make arrays, and convert them."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from warpline._graph.building import add_node
from warpline._graph.jobs import is_shared, upload
from warpline._graph.lengths import UNKNOWN
from warpline._graph.nodes import Node

from . import dtypes
from .array import Array
from .dtypes import dtype_of, dtype_or
from .info import Device, check_device
from .manipulation import broadcast_arrays, reshape, stack
from .number import Number
from .operands import Operand, copied, holds_arrays, node_as, node_of
from .parameters import diagonal_number, require_choice, whole, wholes
from .shapes import Lengths, require_fit, require_rank, shape_of

__all__ = [
    "arange",
    "asarray",
    "astype",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "full",
    "full_like",
    "linspace",
    "meshgrid",
    "ones",
    "ones_like",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]


def asarray(
    obj: Any, /, dtype: DTypeLike | None = None, *, device: Device | None = None, copy: bool | None = None
) -> Array:
    """An array with the values that ``obj`` has now.

    They are sent with the first job that needs them. Those in shared memory go to the device now, with no copy.
    """
    check_device(device)
    if isinstance(obj, Array):
        converted = astype(obj, dtype_or(dtype, obj.dtype), copy=bool(copy))
        if copy is False and converted is not obj:
            raise ValueError(f"Converting {obj.dtype} to {converted.dtype} needs a copy, but copy is False.")
        return converted
    if copy is False:
        raise ValueError("Warpline's arrays are on the service, so making one needs a copy, but copy is False.")
    if isinstance(obj, Number):
        return Array(node_as(obj, dtype_or(dtype, obj._node.dtype)))
    if holds_arrays(obj):
        return stack([asarray(item, dtype=dtype) for item in obj])
    if isinstance(obj, np.ndarray) and is_shared(obj) and dtype_or(dtype, obj.dtype) == obj.dtype:
        node = Node(dtype_of(obj.dtype), obj.shape)
        upload(node, obj)
        return Array(node)
    return Array(copied(obj, None if dtype is None else dtype_of(dtype)))


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """An array with the values of another library's."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("Warpline's arrays are on the service, so making one needs a copy, but copy is False.")
    is_on_host = x.__dlpack_device__()[0] == 1
    return asarray(np.from_dlpack(x) if is_on_host else np.from_dlpack(x, device="cpu"), device=device)


def astype(x: Operand, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None) -> Array:
    """Converts to another dtype. A float loses its fraction on the way to an integer."""
    check_device(device)
    array = x if isinstance(x, Array) else Array(node_of(x))
    node = node_as(array, dtype_of(dtype))
    return array if node is array._node and not copy else Array(node)


def full(shape: Lengths, fill_value: Operand, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array that holds one value everywhere."""
    check_device(device)
    value = node_of(fill_value) if dtype is None else node_as(fill_value, dtype_of(dtype))
    lengths = wholes(shape)
    require_fit(value.shape, shape_of(lengths))
    return Array(add_node("broadcast_to", [value], value.dtype, shape_of(lengths), shape=lengths) if lengths else value)


def zeros(shape: Lengths, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array of zeros, in float64 by default."""
    return full(shape, 0, dtype=dtype_or(dtype, dtypes.float64), device=device)


def ones(shape: Lengths, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array of ones, in float64 by default."""
    return full(shape, 1, dtype=dtype_or(dtype, dtypes.float64), device=device)


def empty(shape: Lengths, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array to be filled in. It holds zeros, which cost nothing."""
    return zeros(shape, dtype=dtype, device=device)


def full_like(
    x: Operand, /, fill_value: Operand, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """One value everywhere, in the shape of x, and by default its dtype."""
    model = Array(node_of(x))
    return full(model.shape, fill_value, dtype=dtype_or(dtype, model.dtype), device=device)


def zeros_like(x: Operand, /, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """Zeros in the shape of x, and by default its dtype."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Operand, /, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """Ones in the shape of x, and by default its dtype."""
    return full_like(x, 1, dtype=dtype, device=device)


def empty_like(x: Operand, /, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array to be filled in, in the shape of x, and by default its dtype."""
    return zeros_like(x, dtype=dtype, device=device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """The numbers from start up to, but without, stop. With one argument, they begin at 0."""
    check_device(device)
    start, stop, step = map(_plain, (0, start, step) if stop is None else (start, stop, step))
    numbers = (start, stop, step)
    is_whole = all(isinstance(n.sample if isinstance(n, Number) else n, int) for n in numbers)
    if any(isinstance(n, Number) for n in numbers):
        length = UNKNOWN
    elif step == 0 or not all(map(math.isfinite, numbers)):
        raise ValueError(f"arange needs finite numbers and a step that is not 0, but has {numbers}.")
    else:
        length = max(0, int(-((start - stop) // step)) if is_whole else math.ceil((stop - start) / step))
    result = dtype_or(dtype, dtypes.int64 if is_whole else dtypes.float64)
    return Array(add_node("arange", [], result, (length,), start=start, stop=stop, step=step, dtype=result))


def linspace(
    start: complex | Operand,
    stop: complex | Operand,
    /,
    num: int = 50,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Array:
    """So many evenly spaced numbers from start to stop, with stop unless endpoint is false."""
    check_device(device)
    wide = dtypes.result_type(dtypes.float64, start, stop)  # type: ignore[arg-type]
    ends = [node_as(end, wide) for end in (start, stop)]
    if any(end.shape for end in ends):
        raise ValueError("linspace takes single numbers for start and stop.")
    result = dtype_or(dtype, dtypes.inexact(dtypes.result_type(start, stop)))  # type: ignore[arg-type]
    return Array(
        add_node("linspace", ends, result, shape_of([num]), num=whole(num), endpoint=bool(endpoint), dtype=result)
    )


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """A matrix with ones on diagonal k, which is above the main one if it is positive."""
    check_device(device)
    rows, columns = wholes([n_rows, n_rows if n_cols is None else n_cols])
    result = dtype_or(dtype, dtypes.float64)
    return Array(
        add_node(
            "eye",
            [],
            result,
            shape_of([rows, columns]),
            n_rows=rows,
            n_cols=columns,
            k=diagonal_number(k),
            dtype=result,
        )
    )


def meshgrid(*arrays: Operand, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """The coordinates of every point of the grid that these vectors span. With "xy", the first two axes are swapped."""
    require_choice("indexing", indexing, ["xy", "ij"])
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    vectors = [Array(node_of(array)) for array in arrays]
    return broadcast_arrays(
        *(
            reshape(vector, [vector.size if axis == own else 1 for axis in sorted(axes)])
            for vector, own in zip(vectors, axes, strict=True)
        )
    )


def tril(x: Operand, /, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal k."""
    node = require_rank("tril", node_of(x), 2)
    return Array(add_node("tril", [node], node.dtype, node.shape, k=diagonal_number(k)))


def triu(x: Operand, /, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal k."""
    node = require_rank("triu", node_of(x), 2)
    return Array(add_node("triu", [node], node.dtype, node.shape, k=diagonal_number(k)))


def _plain(number: Any) -> Any:
    return number.item() if isinstance(number, Array | np.generic | np.ndarray) else number
