"""The functions that treat an array as a set.

The length of their results depends on the data, so they run a job at once. With ``size`` they do not: the results are
cut to that length, or padded with zeros.
"""

from typing import NamedTuple

from warpline._graph.building import add_node, add_step, measure
from warpline._graph.lengths import UNKNOWN

from . import dtypes
from .array import Array
from .operands import Operand, node_of, promoted
from .parameters import whole_or_none
from .shapes import shape_of

__all__ = ["isin", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


class UniqueAllResult(NamedTuple):
    """The distinct values, where each first occurs, which of them each element is, and how often each occurs."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    """The distinct values, and how often each occurs."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """The distinct values, and which of them each element is."""

    values: Array
    inverse_indices: Array


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    """Whether each element of x1 is among those of x2."""
    is_rounded = isinstance(x1, float | complex) or isinstance(x2, float | complex)
    nodes = promoted(x1, x2)[0] if is_rounded else [node_of(x1), node_of(x2)]
    return Array(add_node("isin", nodes, dtypes.bool, nodes[0].shape, invert=bool(invert)))


def unique_values(x: Operand, /, *, size: int | None = None) -> Array:
    """The distinct elements, sorted. Each NaN is distinct. ``size`` fixes the length, and pads with zeros."""
    return _unique("unique_values", x, size, ("result",))[0]


def unique_counts(x: Operand, /, *, size: int | None = None) -> UniqueCountsResult:
    """The distinct elements, sorted, and how often each occurs. ``size`` fixes the length, and pads with zeros."""
    return UniqueCountsResult(*_unique("unique_counts", x, size, UniqueCountsResult._fields))


def unique_inverse(x: Operand, /, *, size: int | None = None) -> UniqueInverseResult:
    """The distinct elements, sorted, and the indices that rebuild x from them. ``size`` fixes the length."""
    return UniqueInverseResult(*_unique("unique_inverse", x, size, UniqueInverseResult._fields))


def unique_all(x: Operand, /, *, size: int | None = None) -> UniqueAllResult:
    """What ``unique_inverse`` and ``unique_counts`` give, and the flat index at which each value first occurs."""
    return UniqueAllResult(*_unique("unique_all", x, size, UniqueAllResult._fields))


def _unique(op: str, x: Operand, size: int | None, names: tuple[str, ...]) -> list[Array]:
    node = node_of(x)
    step = add_step(op, [node], {"size": whole_or_none(size)})
    length = (UNKNOWN,) if size is None else shape_of([size])
    outputs = [
        Array(
            step.add_output(
                dtypes.int64 if place else node.dtype, node.shape if name == "inverse_indices" else length, name
            )
        )
        for place, name in enumerate(names)
    ]
    if size is None:
        measure([output._node for output, name in zip(outputs, names, strict=True) if name != "inverse_indices"])
    return outputs
