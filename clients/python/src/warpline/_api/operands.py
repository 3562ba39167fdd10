"""Turns what a function is given into nodes: arrays of ours, NumPy's, nested lists and single numbers."""

from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

import warpline as wl
from warpline._graph.building import add_node
from warpline._graph.documents import json_number
from warpline._graph.jobs import MAX_TRANSFER_BYTES
from warpline._graph.nodes import DType, Handle, Input, Node

from .dtypes import dtype_of, int64, real_of, result_type
from .number import Number

if TYPE_CHECKING:
    from .array import Array

Operand: TypeAlias = Union["Array", Number, ArrayLike]


def is_weak(given: object) -> bool:
    """Whether it is a Python number, which takes the dtype of the arrays beside it. NumPy's scalars have their own."""
    return isinstance(given, int | float | complex | Number) and not isinstance(given, np.generic)


def node_of(given: Any) -> Node:
    """With its own dtype, or with NumPy's default for it."""
    if isinstance(given, Number):
        return scalar(given, given._node.dtype)
    if isinstance(given, Handle):
        return given._node
    if isinstance(given, int | float | complex | np.number | np.bool):
        return scalar(given, dtype_of(np.asarray(given).dtype))
    return wl.asarray(given)._node if holds_arrays(given) else copied(given, None)


def holds_arrays(given: object) -> bool:
    """Whether it is a nested list with arrays of ours in it, which are then joined without being fetched."""
    if not isinstance(given, list | tuple):
        return False
    types = set(map(type, given))
    return any(issubclass(one, Handle) for one in types) or (
        bool(types & {list, tuple}) and any(map(holds_arrays, given))
    )


def node_as(given: Any, dtype: DType) -> Node:
    """Converted to a dtype."""
    if is_weak(given):
        return scalar(given, dtype)
    node = node_of(given)
    return node if node.dtype == dtype else add_node("astype", [node], dtype, node.shape, dtype=dtype)


def indices_of(given: Operand) -> Node:
    node = node_of(given)
    if node.dtype.kind in "iu":
        return node
    # An empty list has no dtype of its own.
    if 0 in node.shape:
        return add_node("astype", [node], int64, node.shape, dtype=int64)
    raise TypeError(f"Indices must be integers, not {node.dtype}.")


def require_real(op: str, x: Node) -> Node:
    if x.dtype.kind == "c":
        raise TypeError(f"{op} takes real numbers, not {x.dtype}.")
    return x


def copied(given: Any, dtype: DType | None) -> Node:
    """Data on the host. It is copied, so that later changes to the original do not reach the graph."""
    value = np.array(given, dtype, order="C")
    value = value.astype(dtype_of(value.dtype), copy=False)
    if value.nbytes <= MAX_TRANSFER_BYTES:
        return Node.of_host(value)
    pieces = [
        Node.of_host(piece) for piece in np.array_split(value.reshape(-1), -(-value.nbytes // MAX_TRANSFER_BYTES))
    ]
    joined = add_node("concat", pieces, value.dtype, (value.size,))
    return add_node("reshape", [joined], value.dtype, value.shape, shape=value.shape)


def scalar(number: Any, dtype: DType) -> Node:
    """A number as a node of rank 0. It travels in the job's document, so jobs that differ only in it share a plan."""
    if isinstance(number, Number):
        return add_node("full", [number._node], dtype, (), shape=(), dtype=dtype)
    value = _rounded(number, dtype)
    if dtype.kind == "c" and (value.imag != 0 or np.signbit(value.imag)):
        return Node.of_host(value)
    written = int(value) if dtype.kind == "b" else json_number(value.real.item())
    return add_node("full", [written], dtype, (), shape=(), dtype=dtype)


def promoted(*operands: Any) -> tuple[list[Node], DType]:
    """Nodes for operands that meet, and the dtype that they promote to. Python's numbers have it already."""
    given = [operand if is_weak(operand) else node_of(operand) for operand in operands]
    dtype = result_type(*(one.dtype if isinstance(one, Node) else one for one in given))
    return [one if isinstance(one, Node) else scalar(one, dtype) for one in given], dtype


def beside(number: Any, array: Node, dtype: DType) -> Input:
    """A Python number in a dtype. Where the service would give it that dtype anyway, it needs no step of its own."""
    if dtype == array.dtype and dtype.kind != "b" and isinstance(number, int | float):
        return json_number(_rounded(number, real_of(dtype)).item())
    return scalar(number, dtype)


def _rounded(number: Any, dtype: DType) -> np.ndarray[Any, Any]:
    with np.errstate(over="ignore"):
        return np.array(number, dtype)
