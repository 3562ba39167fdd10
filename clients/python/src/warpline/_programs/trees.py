"""Arguments and results that are arrays inside tuples, lists and dicts."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from warpline._api.operands import node_of
from warpline._graph.nodes import Handle, Node


def flatten(tree: Any, nodes: list[Node]) -> Hashable:
    """Moves the arrays to ``nodes``, and returns all the rest."""
    if isinstance(tree, Handle | np.ndarray):
        nodes.append(node_of(tree))
        return None
    if isinstance(tree, tuple | list):
        return "items", type(tree), tuple(flatten(item, nodes) for item in tree)
    if isinstance(tree, dict):
        return "entries", tuple(tree), tuple(flatten(item, nodes) for item in tree.values())
    # Python calls 1, 1.0 and True equal, and 0.0 and -0.0, but NaN and NaN not.
    if isinstance(tree, int | float | complex | np.generic):
        return "number", _Value(tree), None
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
    return detail._make(items) if hasattr(detail, "_make") else detail(items)


class _Value(str):
    """A number that is compared by its spelling."""

    number: Any

    def __new__(cls, number: Any) -> "_Value":
        value = super().__new__(cls, repr(number))
        value.number = number
        return value
