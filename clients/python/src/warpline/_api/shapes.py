"""The rules for shapes that several functions share."""

import operator
from collections.abc import Iterable, Sequence
from typing import SupportsIndex

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from warpline._graph.lengths import UNKNOWN, Shape
from warpline._graph.nodes import Node

from .number import Number
from .parameters import wholes

Axes = int | Sequence[int]
Lengths = SupportsIndex | Sequence[SupportsIndex]

MAX_RANK = 64


def known(value: SupportsIndex) -> int:
    """A whole number as a shape takes it."""
    return UNKNOWN if value is UNKNOWN or isinstance(value, Number) else operator.index(value)


def shape_of(lengths: Iterable[SupportsIndex]) -> Shape:
    shape = tuple(map(known, lengths))
    if any(length < 0 for length in shape):
        raise ValueError(f"A length cannot be negative, but the shape is {shape}.")
    if len(shape) > MAX_RANK:
        raise ValueError(f"An array may have up to {MAX_RANK} axes, but this one would have {len(shape)}.")
    return shape


def axis_of(axis: SupportsIndex, rank: int) -> int:
    return normalize_axis_index(operator.index(axis), rank)


def axes_of(axes: Axes | None, rank: int) -> tuple[int, ...]:
    """Different axes, counted from the front. None means all."""
    return tuple(range(rank)) if axes is None else normalize_axis_tuple(wholes(axes), rank)


def replaced(shape: Shape, axis: int, *lengths: int) -> Shape:
    return (*shape[:axis], *lengths, *shape[axis:][1:])


def reduced(shape: Shape, axes: Sequence[int], keepdims: bool = False) -> Shape:
    return tuple(1 if axis in axes else length for axis, length in enumerate(shape) if keepdims or axis not in axes)


def least(a: int, b: int) -> int:
    return UNKNOWN if a is UNKNOWN or b is UNKNOWN else min(a, b)


def differ(a: Shape, b: Shape) -> bool:
    """Whether two shapes are known to differ."""
    return len(a) != len(b) or any(m != n for m, n in zip(a, b, strict=True))


def broadcast(*shapes: Shape) -> Shape:
    joint: Shape = ()
    for shape in shapes:
        if shape == joint or not shape:
            continue
        lengths = [1] * (len(shape) - len(joint)) + list(joint)
        for axis in range(-len(shape), 0):
            if lengths[axis] == 1 or (lengths[axis] is UNKNOWN and shape[axis] != 1):
                lengths[axis] = shape[axis]
            elif shape[axis] != 1 and shape[axis] != lengths[axis]:
                raise ValueError(f"The shapes {', '.join(map(str, shapes))} could not be broadcast together.")
        joint = tuple(lengths)
    return joint


def require_fit(shape: Shape, target: Shape) -> None:
    """Refuses a shape that cannot be broadcast to the target."""
    if len(shape) > len(target) or any(m != 1 and m != n for m, n in zip(shape[::-1], target[::-1], strict=False)):
        raise ValueError(f"The shape {shape} does not broadcast to {target}.")


def require_joinable(a: Shape, b: Shape, axis: int) -> None:
    if len(a) != len(b) or differ(replaced(a, axis), replaced(b, axis)):
        raise ValueError(f"The shapes {a} and {b} may differ only along axis {axis}.")


def require_rank(op: str, x: Node, least_rank: int) -> Node:
    if len(x.shape) < least_rank:
        raise ValueError(f"{op} needs an array of rank {least_rank} or more, but this one has shape {x.shape}.")
    return x
