"""The functions that pick, find and order elements."""

from typing import Literal, NamedTuple, overload

import numpy as np

from warpline._graph.building import add_node, add_step, measure
from warpline._graph.lengths import UNKNOWN

from . import dtypes
from .array import Array
from .manipulation import along_or_flat
from .operands import Operand, indices_of, node_as, node_of, promoted, require_real
from .parameters import require_choice, whole
from .shapes import axis_of, broadcast, differ, known, replaced, require_fit, require_rank, shape_of

__all__ = [
    "interp",
    "scatter_add",
    "argsort",
    "nonzero",
    "searchsorted",
    "sort",
    "take",
    "take_along_axis",
    "topk",
    "where",
]


class TopKResult(NamedTuple):
    """The best elements, and where they were."""

    values: Array
    indices: Array


@overload
def where(condition: Operand, /) -> tuple[Array, ...]: ...
@overload
def where(condition: Operand, x1: Operand, x2: Operand, /) -> Array: ...
def where(condition: Operand, x1: Operand | None = None, x2: Operand | None = None, /) -> Array | tuple[Array, ...]:
    """x1 where the condition is true, and x2 elsewhere. With the condition alone, it is ``nonzero``."""
    if x1 is None and x2 is None:
        return nonzero(condition)
    choices, dtype = promoted(x1, x2)
    nodes = [node_as(condition, dtypes.bool), *choices]
    return Array(add_node("where", nodes, dtype, broadcast(*(node.shape for node in nodes))))


def take(x: Operand, indices: Operand, /, axis: int | None = None) -> Array:
    """The same indices from every line along an axis. With None, x is flattened first."""
    picks = indices_of(indices)
    node, along = along_or_flat(x, axis)
    return Array(add_node("take", [node, picks], node.dtype, replaced(node.shape, along, *picks.shape), axis=along))


def take_along_axis(x: Operand, indices: Operand, /, axis: int | None = -1) -> Array:
    """Each line's own indices along an axis, such as those that ``argsort`` gives."""
    picks = indices_of(indices)
    node, along = along_or_flat(x, axis)
    if len(picks.shape) != len(node.shape):
        raise ValueError(f"The indices, of shape {picks.shape}, need the rank of the array, of shape {node.shape}.")
    shape = broadcast(replaced(node.shape, along, 1), picks.shape)
    return Array(add_node("take_along_axis", [node, picks], node.dtype, shape, axis=along))


def scatter_add(x: Operand, indices: Operand, values: Operand, /, axis: int = 0) -> Array:
    """A new array: x with the values added at the indices along an axis, as by ``numpy.add.at``.

    The values broadcast to the shape of ``take(x, indices, axis)``. Those of equal indices are added in a fixed order.
    """
    node, picks = require_rank("scatter_add", node_of(x), 1), indices_of(indices)
    along = axis_of(axis, len(node.shape))
    terms = promoted(Array(node), values)[0][1]
    if terms.dtype.kind in "fc" and not np.can_cast(terms.dtype, node.dtype, "same_kind"):
        raise TypeError(f"scatter_add cannot add {terms.dtype} values to an array of {node.dtype}.")
    require_fit(terms.shape, replaced(node.shape, along, *picks.shape))
    return Array(add_node("scatter_add", [node, picks, terms], node.dtype, node.shape, axis=along))


def nonzero(x: Operand, /, *, size: int | None = None) -> tuple[Array, ...]:
    """The indices of the elements that are not zero, with an array for each axis.

    Their length depends on the data, so this runs a job at once. With ``size`` it does not: they are cut to that
    length, or padded with zeros.
    """
    node = require_rank("nonzero", node_of(x), 1)
    shape, room = ((UNKNOWN,), None) if size is None else (shape_of([size]), whole(size))
    rows = [add_node("nonzero", [node], dtypes.int64, shape, axis=axis, size=room) for axis in range(len(node.shape))]
    if size is None:
        measure(rows)
    return tuple(map(Array, rows))


def searchsorted(
    x1: Operand, x2: Operand, /, side: Literal["left", "right"] = "left", sorter: Operand | None = None
) -> Array:
    """Where each element of x2 would go in the sorted vector x1. ``sorter`` holds the indices that sort x1."""
    require_choice("side", side, ["left", "right"])
    table = node_of(x1)
    values = promoted(Array(table), x2)[0][1] if isinstance(x2, float) else node_of(x2)
    order = None if sorter is None else indices_of(sorter)
    if len(table.shape) != 1 or (order is not None and differ(order.shape, table.shape)):
        raise ValueError(f"searchsorted needs a vector, and a sorter of its length, but has shape {table.shape}.")
    return Array(add_node("searchsorted", [table, values, order], dtypes.int64, values.shape, side=side))


def interp(
    x: Operand,
    xp: Operand,
    fp: Operand,
    left: Operand | None = None,
    right: Operand | None = None,
    period: Operand | None = None,
) -> Array:
    """The straight lines through the points (xp, fp), at x. Leading axes of fp are further curves, and come first.

    Beyond the points it gives ``left`` and ``right``, or the end values. xp must not decrease, unless the curve repeats
    with a ``period``.
    """
    wanted, places = (require_real("interp", node_of(given)) for given in (x, xp))
    values = require_rank("interp", node_of(fp), 1)
    if differ(places.shape, values.shape[-1:]) or places.shape[0] == 0:
        raise ValueError(
            f"xp must be a list of one or more places, and fp must end in as many values, but they have shapes "
            f"{places.shape} and {values.shape}."
        )
    if isinstance(period, int | float) and period == 0:
        raise ValueError("interp needs a period that is not 0.")
    dtype, shape = dtypes.result_type(values.dtype, dtypes.float64), (*values.shape[:-1], *wanted.shape)
    ends = [None if end is None else node_of(end) for end in (left, right)]
    for end in filter(None, ends):
        require_fit((end if dtype.kind == "c" else require_real("interp", end)).shape, shape)
    inputs = [wanted, places, values, *ends, None if period is None else node_of(period)]
    return Array(add_node("interp", inputs, dtype, shape))


def sort(x: Operand, /, axis: int | None = -1, *, descending: bool = False, stable: bool = True) -> Array:
    """Sorts along an axis, or x flattened. NaN comes last in either order. Equal elements always keep their order."""
    return _order("sort", x, axis, descending)


def argsort(x: Operand, /, axis: int | None = -1, *, descending: bool = False, stable: bool = True) -> Array:
    """The indices that put x in the order of ``sort``."""
    return _order("argsort", x, axis, descending)


def topk(x: Operand, /, k: int, *, axis: int = -1, largest: bool = True) -> TopKResult:
    """The best k elements along an axis, best first, and their indices."""
    node = node_of(x)
    along = axis_of(axis, len(node.shape))
    if known(k) < 0 or known(k) > node.shape[along]:
        raise ValueError(f"topk cannot pick {k} elements from an axis of length {node.shape[along]}.")
    step = add_step("topk", [node], {"k": whole(k), "axis": along, "largest": bool(largest)})
    shape = replaced(node.shape, along, known(k))
    return TopKResult(
        Array(step.add_output(node.dtype, shape, "values")), Array(step.add_output(dtypes.int64, shape, "indices"))
    )


def _order(op: str, x: Operand, axis: int | None, descending: bool) -> Array:
    node, along = along_or_flat(x, axis)
    dtype = node.dtype if op == "sort" else dtypes.int64
    return Array(add_node(op, [node], dtype, node.shape, axis=along, descending=bool(descending)))
