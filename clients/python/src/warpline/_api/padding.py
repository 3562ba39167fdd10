"""Extends arrays past their ends."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from warpline._graph.building import add_node
from warpline._graph.nodes import Node

from .array import Array
from .operands import Operand, node_as, node_of
from .parameters import require_choice, whole
from .shapes import axis_of, shape_of

__all__ = ["pad"]


def pad(array: Operand, pad_width: Any, mode: str = "constant", *, constant_values: Any = None) -> Array:
    """Adds elements at both ends of the axes, by the mode "constant", "edge", "reflect", "symmetric" or "wrap".

    ``pad_width`` and ``constant_values`` are each one number, a pair (before, after), or a pair for each axis. The
    widths may also be a dict from axes to a number or a pair.
    """
    require_choice("mode", mode, ["constant", "edge", "reflect", "symmetric", "wrap"])
    if mode != "constant" and constant_values is not None:
        raise ValueError(f"constant_values is only for the mode 'constant', not {mode!r}.")
    node = node_of(array)
    rank = len(node.shape)
    if isinstance(pad_width, Mapping):
        by_axis = {axis_of(axis, rank): _pairs("pad_width", width, 1)[0] for axis, width in pad_width.items()}
        pad_width = [by_axis.get(axis, (0, 0)) for axis in range(rank)]
    widths = [(whole(before), whole(after)) for before, after in _pairs("pad_width", pad_width, rank)]
    if rank == 0:
        return Array(node)
    values = _pairs("constant_values", constant_values, rank)
    if all(value is values[0][0] for pair in values for value in pair):
        return Array(_padded(node, widths, mode, values[0][0]))
    # A later axis fills the corners.
    for axis, ((before, after), (first, last)) in enumerate(zip(widths, values, strict=True)):
        for pair, value in [((before, 0), first), ((0, after), last)]:
            node = _padded(node, [pair if other == axis else (0, 0) for other in range(rank)], mode, value)
    return Array(node)


def _padded(x: Node, widths: Sequence[tuple[Any, Any]], mode: str, value: Any) -> Node:
    added = [sum(shape_of(pair)) for pair in widths]
    if mode != "constant" and any(length == 0 and more > 0 for length, more in zip(x.shape, added, strict=True)):
        raise ValueError(f"The mode {mode!r} cannot extend an empty axis, but the shape is {x.shape}.")
    shape = tuple(length + more for length, more in zip(x.shape, added, strict=True))
    filler = None if value is None or (isinstance(value, int) and value == 0) else node_as(value, x.dtype)
    before, after = map(list, zip(*widths, strict=True))
    return add_node("pad", [x, filler], x.dtype, shape, before=before, after=after, mode=mode)


def _pairs(name: str, given: Any, rank: int) -> list[tuple[Any, Any]]:
    """One for each axis. The entries keep their types, since they may be numbers of a pipeline or arrays."""
    rows = _entries(given)
    table = [_entries(row) for row in rows] if any(map(_is_list, rows)) else [rows]
    if len(table) not in (1, rank) or any(len(row) not in (1, 2) or any(map(_is_list, row)) for row in table):
        raise ValueError(f"{name} must be one number, a pair, or a pair for each of {rank} axes, but is {given}.")
    return [(row[0], row[-1]) for row in (table * rank)[:rank]]


def _entries(given: Any) -> list[Any]:
    return list(given) if _is_list(given) else [given]


def _is_list(given: Any) -> bool:
    return isinstance(given, list | tuple) or (isinstance(given, np.ndarray | Array) and given.ndim > 0)
