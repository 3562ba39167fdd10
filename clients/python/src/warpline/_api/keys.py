"""What stands between an index's brackets, and the shape that it selects."""

import string
from typing import Any

import numpy as np

from warpline._graph.documents import Key
from warpline._graph.lengths import UNKNOWN, Shape, is_known
from warpline._graph.nodes import Handle, Node

from . import dtypes
from .number import Number
from .operands import copied, holds_arrays, node_of
from .parameters import whole_or_none
from .shapes import broadcast, known, shape_of

# The service names index arrays by letters, and `x` is taken.
_NAMES = string.ascii_lowercase[: string.ascii_lowercase.index("x")]


class Selection:
    """A key, checked against the shape of the array that it indexes, by NumPy's rules."""

    def __init__(self, key: Any, shape: Shape) -> None:
        self.items = [_item_of(item) for item in (key if isinstance(key, tuple) else (key,))]
        self.arrays = [item for item in self.items if isinstance(item, Node)]
        if len(self.arrays) > len(_NAMES):
            raise IndexError(f"A key may have up to {len(_NAMES)} arrays.")
        self.masks = [array for array in self.arrays if array.dtype.kind == "b"]
        self.is_basic = not any(isinstance(item, Node | bool) for item in self.items)
        self.shape = shape_of(self._select(shape))
        self._whole_shape = shape

    def key(self) -> Key:
        """As the service reads it."""
        names = iter(_NAMES)
        return Key([next(names) if isinstance(item, Node) else item for item in self.items])

    def has_numbers(self) -> bool:
        """Whether it mentions a number that only the service will know."""
        parts = [(item.start, item.stop, item.step) if isinstance(item, slice) else (item,) for item in self.items]
        return any(isinstance(part, Number) for group in parts for part in group)

    def is_view(self) -> bool:
        """Whether NumPy would answer with a view. An index of rank 0 counts as the scalar that it would be there."""
        has_only_integers = self.is_basic or not any(
            isinstance(item, bool) or (isinstance(item, Node) and (item.shape or item.dtype.kind == "b"))
            for item in self.items
        )
        return has_only_integers and (bool(self.shape) or any(item is ... for item in self.items))

    def is_dense(self) -> bool:
        """Whether a view's elements follow one another in the array."""
        has_begun = False
        for item in self.items:
            if isinstance(item, slice):
                has_bounds = item.start is not None or item.stop is not None
                if (has_begun and has_bounds) or not (item.step is None or known(item.step) == 1):
                    return False
            elif has_begun and item is not None and item is not ...:
                return False
            has_begun = has_begun or item is ... or isinstance(item, slice)
        return True

    def then(self, inner: "Selection") -> "Selection | None":
        """What ``inner`` selects from this one's result, if both have only plain integers and slices."""
        own, others = self._for_each_axis(), inner._for_each_axis()
        if own is None or others is None:
            return None
        rest = iter(others)
        spans = [range(length)[item] for length, item in zip(self._whole_shape, own, strict=True)]
        spans = [span[next(rest)] if isinstance(span, range) else span for span in spans]
        return Selection(tuple(map(_item_for, spans)), self._whole_shape)

    def _for_each_axis(self) -> list[Any] | None:
        if not self.is_basic or self.has_numbers() or not is_known(self._whole_shape) or None in self.items:
            return None
        items = self.items if ... in self.items else [*self.items, ...]
        place = items.index(...)
        return items[:place] + [slice(None)] * (len(self._whole_shape) + 1 - len(items)) + items[place + 1 :]

    def _select(self, shape: Shape) -> list[int]:
        spare = len(shape) - sum(map(_axes_taken, self.items))
        ellipses = sum(item is ... for item in self.items)
        if spare < 0:
            raise IndexError(f"The key indexes {len(shape) - spare} axes, but the array has shape {shape}.")
        if ellipses > 1:
            raise IndexError("A key may have only one ellipsis.")
        lengths: list[int] = []
        picked: list[Shape] = []
        places: list[int] = []
        axis = position = 0
        for place, item in enumerate(self.items if ellipses else [*self.items, ...]):
            taken = shape[axis : axis + (spare if item is ... else _axes_taken(item))]
            if item is ...:
                lengths += taken
            elif item is None:
                lengths.append(1)
            elif isinstance(item, slice):
                lengths.append(_sliced(item, taken[0]))
            else:
                picked.append(_picked(item, taken, axis))
                places.append(place)
                position = len(lengths)
            axis += len(taken)
        # The axes of index arrays stay in place if these stand together, and otherwise come first.
        if places and places[-1] - places[0] >= len(places):
            position = 0
        try:
            lengths[position:position] = broadcast(*picked)
        except ValueError as error:
            raise IndexError(f"The index arrays do not match. {error}") from None
        return lengths


def _item_of(item: Any) -> Any:
    if item is None or item is ... or isinstance(item, int | Number):
        return item
    if isinstance(item, slice):
        return slice(*map(whole_or_none, (item.start, item.stop, item.step)))
    if isinstance(item, Handle) or holds_arrays(item):
        node = node_of(item)
    else:
        value = np.asarray(item)
        if value.ndim == 0 and value.dtype.kind in "biu":
            return value.item()
        # NumPy reads an empty list as indices.
        is_empty_list = value.size == 0 and not isinstance(item, np.ndarray)
        if value.dtype.kind not in "biu" and not is_empty_list:
            raise IndexError(
                f"An index must be an integer, a slice, None, ... or an array of integers or bool, not {item!r:.60}."
            )
        node = copied(value, dtypes.int64 if is_empty_list else None)
    if node.dtype.kind not in "biu":
        raise IndexError(f"An array of indices must hold integers or bool, not {node.dtype}.")
    return node


def _item_for(span: int | range) -> int | slice:
    if isinstance(span, int):
        return span
    return slice(span.start, None if span.stop < 0 else span.stop, span.step) if span else slice(0, 0)


def _axes_taken(item: Any) -> int:
    if item is None or item is ... or isinstance(item, bool):
        return 0
    return len(item.shape) if isinstance(item, Node) and item.dtype.kind == "b" else 1


def _sliced(item: slice, length: int) -> int:
    if length is UNKNOWN or any(isinstance(bound, Number) for bound in (item.start, item.stop, item.step)):
        return UNKNOWN
    return len(range(*item.indices(length)))


def _picked(item: Any, lengths: Shape, axis: int) -> Shape:
    """The shape that an integer, a mask or an array of indices contributes."""
    if isinstance(item, bool):
        return (int(item),)
    if not isinstance(item, Node):
        if known(item) >= lengths[0] or known(item) < -lengths[0]:
            raise IndexError(f"The index {item} is out of range for axis {axis}, of length {lengths[0]}.")
        return ()
    if item.dtype.kind != "b":
        return item.shape
    if any(own != 0 and own != length for own, length in zip(item.shape, lengths, strict=True)):
        raise IndexError(f"A mask of shape {item.shape} does not match the lengths {lengths} from axis {axis} on.")
    if 0 in item.shape:
        return (0,)
    return (UNKNOWN if item.host is None else int(np.count_nonzero(item.host)),)
