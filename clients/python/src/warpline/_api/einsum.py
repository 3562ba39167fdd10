"""Sums of products in Einstein's notation."""

import operator
import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from warpline._graph.building import add_node
from warpline._graph.lengths import Shape

from .array import Array
from .dtypes import dtype_or
from .operands import node_as, node_of
from .parameters import require_choice
from .shapes import broadcast

__all__ = ["einsum"]

_ELLIPSIS = "..."
_TERM = re.compile(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*")
_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def einsum(
    *operands: Any,
    dtype: DTypeLike | None = None,
    casting: Literal["no", "equiv", "safe", "same_kind", "unsafe"] = "safe",
    optimize: bool | Literal["greedy", "optimal"] = False,
) -> Array:
    """Multiplies arrays, and sums over the axes whose letters the result lacks: ``einsum("ij,jk->ik", a, b)``.

    The service always chooses the order of the products, whatever ``optimize`` says.
    """
    require_choice("optimize", optimize, [False, True, "greedy", "optimal"])
    subscripts, *given = operands if operands and isinstance(operands[0], str) else _from_lists(operands)
    subscripts = "".join(subscripts.split())
    nodes = [node_of(operand) for operand in given]
    shape = _shape(subscripts, [node.shape for node in nodes])
    result = dtype_or(dtype, np.result_type(*(node.dtype for node in nodes)))
    for node in nodes:
        if not np.can_cast(node.dtype, result, casting):
            raise TypeError(f"einsum cannot cast {node.dtype} to {result} by the rule {casting!r}.")
    inputs = nodes if dtype is None else [node_as(Array(node), result) for node in nodes]
    # A parameter cannot be empty.
    return Array(add_node("einsum", inputs, result, shape, subscripts=subscripts or "->"))


def _from_lists(operands: Sequence[Any]) -> Sequence[Any]:
    """Rewrites NumPy's other form, in which a list of numbers follows each array, and a last one is for the result."""
    if len(operands) < 2:
        raise ValueError("einsum needs subscripts and at least one array.")
    arrays, lists = operands[:-1:2], operands[1::2]
    output = f"->{_letters(operands[-1])}" if len(operands) % 2 else ""
    return [",".join(map(_letters, lists)) + output, *arrays]


def _letters(numbers: Sequence[Any]) -> str:
    if any(number is not ... and not 0 <= operator.index(number) < len(_LETTERS) for number in numbers):
        raise ValueError(f"A subscript must be from 0 to {len(_LETTERS) - 1}, but these are {numbers}.")
    return "".join(_ELLIPSIS if number is ... else _LETTERS[number] for number in numbers)


def _shape(subscripts: str, shapes: Sequence[Shape]) -> Shape:
    left, arrow, output = subscripts.partition("->")
    terms = left.split(",")
    if not all(map(_TERM.fullmatch, [*terms, output])):
        raise ValueError(f"The subscripts {subscripts!r} may have only letters, and one '...' for each array.")
    if len(terms) != len(shapes):
        raise ValueError(f"The subscripts {subscripts!r} are for {len(terms)} arrays, but there are {len(shapes)}.")
    axes: dict[str, Shape] = {}
    for term, shape in zip(terms, shapes, strict=True):
        for label, lengths in _axes_of(term, shape).items():
            try:
                axes[label] = broadcast(axes.get(label, ()), lengths)
            except ValueError:
                raise ValueError(f"The subscript {label!r} stands for both {axes[label]} and {lengths}.") from None
    if not arrow:
        counts = Counter(filter(str.isalpha, left))
        output = _ELLIPSIS + "".join(sorted(letter for letter, count in counts.items() if count == 1))
    labels = _labels(output)
    if len(set(labels)) < len(labels) or not axes.keys() >= set(labels):
        raise ValueError(f"Each subscript of the result, {output!r}, must occur in an input, and only once there.")
    if axes[_ELLIPSIS] and _ELLIPSIS not in labels:
        raise ValueError("The arrays have axes under '...', so the subscripts of the result need '...' too.")
    return tuple(length for label in labels for length in axes[label])


def _labels(term: str) -> list[str]:
    return re.findall(r"\.\.\.|.", term)


def _axes_of(term: str, shape: Shape) -> dict[str, Shape]:
    """The lengths that each letter, and the ellipsis, stands for."""
    unnamed = len(shape) - len(term.replace(_ELLIPSIS, ""))
    if unnamed < 0 or (unnamed > 0 and _ELLIPSIS not in term):
        raise ValueError(f"The subscripts {term!r} do not fit an array of shape {shape}.")
    axes: dict[str, Shape] = {}
    rest = shape
    for label in _labels(term):
        count = unnamed if label == _ELLIPSIS else 1
        lengths, rest = rest[:count], rest[count:]
        if label in axes and axes[label][0] != lengths[0]:
            raise ValueError(f"The axes that share the subscript {label!r} differ in length, in shape {shape}.")
        axes[label] = lengths
    return {_ELLIPSIS: ()} | axes
