"""Arguments and results that are arrays inside tuples, lists, dicts and dataclasses."""

import dataclasses
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from warpline._graph.nodes import Handle


def flatten(tree: Any, arrays: list[Any]) -> Hashable:
    """Moves the arrays to ``arrays``, and returns all the rest."""
    if isinstance(tree, Handle | np.ndarray):
        arrays.append(tree)
        return None
    if isinstance(tree, tuple | list):
        return "items", type(tree), tuple(flatten(item, arrays) for item in tree)
    if isinstance(tree, dict):
        return "entries", tuple(tree), tuple(flatten(item, arrays) for item in tree.values())
    # Python calls 1, 1.0 and True equal, and 0.0 and -0.0, but NaN and NaN not.
    if isinstance(tree, int | float | complex | np.generic):
        return "number", _Value(tree), None
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        names = tuple(field.name for field in dataclasses.fields(tree) if hasattr(tree, field.name))
        count = len(arrays)
        fields = tuple(flatten(getattr(tree, name), arrays) for name in names)
        if len(arrays) > count:
            return "fields", (type(tree), names), fields
    return "other", tree, None


def unflatten(structure: Any, arrays: Iterator[Any]) -> Any:
    """The reverse, with other arrays."""
    if structure is None:
        return next(arrays)
    kind, detail, children = structure
    if kind in ("number", "other"):
        return detail.number if kind == "number" else detail
    items = [unflatten(child, arrays) for child in children]
    if kind == "entries":
        return dict(zip(detail, items, strict=True))
    if kind == "fields":
        # Its constructor may check values, which a traced array does not have.
        record = object.__new__(detail[0])
        for name, item in zip(detail[1], items, strict=True):
            object.__setattr__(record, name, item)
        return record
    return detail._make(items) if hasattr(detail, "_make") else detail(items)


class _Value(str):
    """A number that is compared by its spelling."""

    number: Any

    def __new__(cls, number: Any) -> "_Value":
        value = super().__new__(cls, repr(number))
        value.number = number
        return value
