"""The functions that rearrange, join and repeat arrays."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

import warpline as wl
from warpline._graph.building import add_node, is_tracing, measure
from warpline._graph.lengths import UNKNOWN, Shape, is_known
from warpline._graph.nodes import DType, Node

from .array import Array
from .number import Number
from .operands import Operand, node_of
from .parameters import whole, whole_or_none, wholes
from .parts import View, is_dense
from .shapes import (
    Axes,
    Lengths,
    axes_of,
    axis_of,
    broadcast,
    differ,
    known,
    reduced,
    replaced,
    require_fit,
    require_joinable,
    require_rank,
    shape_of,
)

__all__ = [
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "concat",
    "expand_dims",
    "flip",
    "frame",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "repeat",
    "reshape",
    "roll",
    "squeeze",
    "stack",
    "tile",
    "unstack",
]

# Half of a job's inputs, so that a step which joins arrays can share its job with others.
MAX_JOINED = 512


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    """The shape that arrays of these shapes broadcast to."""
    return np.broadcast_shapes(*shapes)


def broadcast_to(x: Operand, /, shape: Lengths) -> Array:
    """Repeats x to fill a shape. It takes no memory."""
    node, lengths = node_of(x), wholes(shape)
    require_fit(node.shape, shape_of(lengths))
    return Array(add_node("broadcast_to", [node], node.dtype, shape_of(lengths), shape=lengths))


def broadcast_arrays(*arrays: Operand) -> tuple[Array, ...]:
    """The arrays, each broadcast to the shape that they have together."""
    given = [Array(node_of(array)) for array in arrays]
    shape = broadcast(*(array._node.shape for array in given))
    if not is_known(shape):
        shape = sum((wl.zeros_like(array) for array in given[1:]), wl.zeros_like(given[0])).shape
    return tuple(broadcast_to(array, shape) for array in given)


def concat(arrays: Iterable[Operand], /, axis: int | None = 0) -> Array:
    """Joins arrays along an axis that they have. With None, they are flattened first."""
    nodes = _some("concat", (reshape(array, (-1,)) for array in arrays) if axis is None else arrays)
    along = axis_of(axis or 0, len(require_rank("concat", nodes[0], 1).shape))
    for node in nodes:
        require_joinable(nodes[0].shape, node.shape, along)
    return Array(_joined(nodes, along))


def stack(arrays: Iterable[Operand], /, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    nodes = _some("stack", arrays)
    shape = nodes[0].shape
    along = axis_of(axis, len(shape) + 1)
    for node in nodes:
        if differ(node.shape, shape):
            raise ValueError(f"stack needs arrays of one shape, but has {shape} and {node.shape}.")
    stacks = [
        add_node("stack", group, _joint_dtype(group), (*shape[:along], len(group), *shape[along:]), axis=along)
        for group in _groups(nodes)
    ]
    return Array(_joined(stacks, along))


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The slices of x along an axis."""
    array = wl.asarray(x)
    along = axis_of(axis, array.ndim)
    return tuple(array[(*[slice(None)] * along, index)] for index in range(array.shape[along]))


def expand_dims(x: Operand, /, axis: Axes = 0) -> Array:
    """Adds axes of length 1, at these positions of the result."""
    node = node_of(x)
    rank = len(node.shape) + len(wholes(axis))
    added, lengths = axes_of(axis, rank), iter(node.shape)
    shape = shape_of(1 if position in added else next(lengths) for position in range(rank))
    return _Rearrangement("expand_dims", shape, {"axis": added}, lambda part: squeeze(part, added)).of(x, node)


def squeeze(x: Operand, /, axis: Axes | None = None) -> Array:
    """Removes axes of length 1. With None, all of them."""
    node = node_of(x)
    if axis is None and not is_known(node.shape):
        raise ValueError("squeeze needs an axis here, because an open length may or may not be 1.")
    axes = axes_of([a for a, length in enumerate(node.shape) if length == 1] if axis is None else axis, len(node.shape))
    if any(node.shape[a] != 1 for a in axes):
        raise ValueError(
            f"squeeze removes only axes of length 1, but the shape is {node.shape} and the axes are {axes}."
        )
    shape = reduced(node.shape, axes)
    return _Rearrangement("squeeze", shape, {"axis": axes}, lambda part: expand_dims(part, axes)).of(x, node)


def flip(x: Operand, /, axis: Axes | None = None) -> Array:
    """Reverses the order along some axes, or all."""
    node = node_of(x)
    axes = axes_of(axis, len(node.shape))
    return _Rearrangement("flip", node.shape, {"axis": axes}, lambda part: flip(part, axes), not axes).of(x, node)


def permute_dims(x: Operand, /, axes: Sequence[int]) -> Array:
    """Puts the axes in a new order."""
    node = node_of(x)
    order = axes_of(axes, len(node.shape))
    if len(order) != len(node.shape):
        raise ValueError(f"permute_dims needs every axis of the shape {node.shape}, but has {order}.")
    back = tuple(map(order.index, range(len(order))))
    whole, view = x._view_of() if isinstance(x, Array) else (None, None)
    # NumPy's x.T.T sees what is later assigned through any part of x. SciPy's tanhsinh relies on that.
    if isinstance(whole, Array) and isinstance(view, _Rearrangement) and view.params.get("axes") == back:
        return whole
    shape, is_in_order = tuple(node.shape[axis] for axis in order), list(order) == sorted(order)
    view = _Rearrangement("permute_dims", shape, {"axes": order}, lambda part: permute_dims(part, back), is_in_order)
    return view.of(x, node)


def moveaxis(x: Operand, /, source: Axes, destination: Axes) -> Array:
    """Moves some axes to new positions. The others keep their order."""
    array = wl.asarray(x)
    sources, destinations = axes_of(source, array.ndim), axes_of(destination, array.ndim)
    if len(sources) != len(destinations):
        raise ValueError(f"moveaxis needs a destination for each of the axes {sources}, but has {destinations}.")
    order = [axis for axis in range(array.ndim) if axis not in sources]
    for position, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(position, axis)
    return permute_dims(array, order)


def matrix_transpose(x: Operand, /) -> Array:
    """Swaps the last two axes."""
    array = wl.asarray(x)
    require_rank("matrix_transpose", array._node, 2)
    return moveaxis(array, -1, -2)


def reshape(x: Operand, /, shape: Lengths, *, copy: bool | None = None) -> Array:
    """The same elements in row-major order, in another shape. One length may be -1, for whatever fits."""
    node, lengths = node_of(x), wholes(shape)
    given = [known(length) for length in lengths]
    count, rest = math.prod(node.shape), math.prod(1 if length == -1 else length for length in given)
    open_count = given.count(-1)
    if open_count > 1 or (rest == 0 or count % rest != 0 if open_count else count != rest):
        raise ValueError(f"An array of shape {node.shape} cannot take the shape {tuple(given)}.")
    result = shape_of(count // rest if length == -1 else length for length in given)
    view = _Reshape(lengths, result)
    part = Array(view.take(node))
    return part._taken_from(x, view) if not copy and (is_dense(x) or _only_splits(node.shape, result)) else part


def roll(x: Operand, /, shift: Lengths, axis: Axes | None = None) -> Array:
    """Moves the elements along some axes, and wraps them around. With None, x is flattened for that."""
    node, shifts = node_of(x), wholes(shift)
    axes = None if axis is None else [axis_of(one, len(node.shape)) for one in wholes(axis)]
    broadcast((len(shifts),), (1 if axes is None else len(axes),))
    return Array(add_node("roll", [node], node.dtype, node.shape, shift=shifts, axis=axes))


def tile(x: Operand, repetitions: Lengths, /) -> Array:
    """Repeats the whole of x so many times along each axis."""
    node, counts = node_of(x), wholes(repetitions)
    padding = len(counts) - len(node.shape)
    pairs = zip((1,) * padding + node.shape, (1,) * -padding + shape_of(counts), strict=True)
    return Array(add_node("tile", [node], node.dtype, shape_of(m * n for m, n in pairs), repetitions=counts))


def repeat(x: Operand, repeats: int | Operand, /, axis: int | None = None, *, size: int | None = None) -> Array:
    """Repeats each element along an axis. With None, x is flattened first.

    With an array of counts, ``size`` cuts the result to that length or pads it with zeros, so that the counts need not
    be computed first.
    """
    node, along = along_or_flat(x, axis)
    if isinstance(repeats, int | np.integer | Number):
        shape = replaced(node.shape, along, node.shape[along] * shape_of([repeats])[0])
        return Array(add_node("repeat", [node], node.dtype, shape, repeats=whole(repeats), axis=along))
    counts = node_of(repeats)
    if counts.dtype.kind not in "iu":
        raise TypeError(f"repeat needs integer counts, not {counts.dtype}.")
    require_fit(counts.shape, (node.shape[along],))
    if size is None and not counts.is_traced:
        total = wl.sum(wl.maximum(broadcast_to(Array(counts), (Array(node).shape[along],)), 0))
        size = None if total._node.is_traced else int(total)
    shape = replaced(node.shape, along, UNKNOWN if size is None else shape_of([size])[0])
    result = add_node("repeat", [node, counts], node.dtype, shape, axis=along, size=whole_or_none(size))
    if size is None:
        measure([result])
    return Array(result)


def frame(x: Operand, /, size: int, *, hop: int = 1) -> Array:
    """Turns the last axis into two: whole windows that start ``hop`` apart, and their ``size`` samples."""
    node = require_rank("frame", node_of(x), 1)
    if known(size) < 1 or known(hop) < 1:
        raise ValueError(f"frame needs a size and a hop of 1 or more, but has {size} and {hop}.")
    count = 0 if node.shape[-1] < known(size) else (node.shape[-1] - known(size)) // known(hop) + 1
    shape = replaced(node.shape, -1, count, known(size))
    return Array(add_node("frame", [node], node.dtype, shape, size=whole(size), hop=whole(hop)))


def along_or_flat(x: Operand, axis: int | None) -> tuple[Node, int]:
    """x and an axis of it, counted from the front. None stands for the one axis of x flattened."""
    node = node_of(reshape(x, (-1,)) if axis is None else x)
    return node, axis_of(axis or 0, len(node.shape))


@dataclass
class _Rearrangement(View):
    """All the elements of an array, in an order that ``undo`` reverses."""

    op: str
    shape: Shape
    params: dict[str, Any]
    undo: Callable[[Array], Array]
    is_dense: bool = True

    def of(self, x: Operand, node: Node) -> Array:
        return Array(self.take(node))._taken_from(x, self)

    def take(self, whole: Node) -> Node:
        return add_node(self.op, [whole], whole.dtype, self.shape, **self.params)

    def put(self, whole: Node, part: Node) -> Node:
        return self.undo(Array(part))._node


@dataclass
class _Reshape(View):
    lengths: list[Any]
    shape: Shape
    is_dense = True

    def take(self, whole: Node) -> Node:
        if whole.host is not None and whole.is_small and not is_tracing():
            return Node.of_host(whole.host.reshape(self.shape))
        return add_node("reshape", [whole], whole.dtype, self.shape, shape=self.lengths)

    def put(self, whole: Node, part: Node) -> Node:
        return reshape(Array(part), Array(whole).shape)._node

    def after(self, outer: View) -> View | None:
        return self if isinstance(outer, _Reshape) else None


def _only_splits(old: Shape, new: Shape) -> bool:
    """Whether a reshape joins no two axes, so that NumPy needs no copy whatever the layout."""
    return set(accumulate(old, operator.mul)) <= set(accumulate(new, operator.mul, initial=1))


def _some(op: str, arrays: Iterable[Operand]) -> list[Node]:
    nodes = [node_of(array) for array in arrays]
    if not nodes:
        raise ValueError(f"{op} needs at least one array.")
    return nodes


def _groups(nodes: list[Node]) -> list[list[Node]]:
    return [nodes[start : start + MAX_JOINED] for start in range(0, len(nodes), MAX_JOINED)]


def _joint_dtype(nodes: list[Node]) -> DType:
    return np.result_type(*{node.dtype for node in nodes})


def _joined(nodes: list[Node], axis: int) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    if len(nodes) > MAX_JOINED:
        return _joined([_joined(group, axis) for group in _groups(nodes)], axis)
    shape = replaced(nodes[0].shape, axis, sum(node.shape[axis] for node in nodes))
    return add_node("concat", nodes, _joint_dtype(nodes), shape, axis=axis)
