"""Reading and replacing the elements that a key selects."""

from typing import Any

import numpy as np

from warpline._graph.building import add_node, add_step, is_tracing, measure
from warpline._graph.lengths import is_known
from warpline._graph.nodes import MAX_SMALL_BYTES, Handle, Node

from .keys import Selection
from .operands import is_weak, node_as, node_of
from .parts import View
from .shapes import require_fit


def select(x: Node, selection: Selection) -> Node:
    """``x[key]``."""
    if selection.is_basic:
        if x.host is None or (is_tracing() and (x.name is not None or selection.has_numbers())):
            return _view(x, selection)
        # Values that are here need no job. A large part is also a view, so that it is not sent beside its whole.
        part = x.host[(*selection.items, *([] if ... in selection.items else [...]))]
        if part.nbytes <= MAX_SMALL_BYTES:
            return Node.of_host(part.copy())
        view = _view(x, selection)
        view.host = part
        return view
    params: dict[str, Any] = {"key": selection.key()}
    count = _count_of_mask(selection)
    if count is not None:
        params["size"] = count
    node = add_node("index", [x, *selection.arrays], x.dtype, selection.shape, **params)
    if selection.masks and count is None:
        measure([node])
    return node


def assign(x: Node, selection: Selection, value: Any) -> Node:
    """x with ``x[key] = value``."""
    if x.dtype.kind not in "bc" and not is_weak(value) and node_of(value).dtype.kind == "c":
        raise TypeError(f"An array of {x.dtype} cannot hold complex values. Take their real part first.")
    source = node_as(value, x.dtype)
    # As in NumPy, the value may have more axes than its target if they have length 1.
    require_fit(source.shape, (1,) * (len(source.shape) - len(selection.shape)) + selection.shape)
    if len(selection.items) == 1 and selection.items[0] is ... and source.shape == x.shape and is_known(x.shape):
        return source
    return add_node("assign", [x, source, *selection.arrays], x.dtype, x.shape, key=selection.key())


class Slice(View):
    """A selection that NumPy would answer with a view."""

    def __init__(self, selection: Selection, key: object) -> None:
        self._selection = selection
        self.key = key
        self.is_dense = selection.is_dense()

    def take(self, whole: Node) -> Node:
        return select(whole, self._selection)

    def put(self, whole: Node, part: Node) -> Node:
        return assign(whole, self._selection, Handle(part))

    def after(self, outer: View) -> View | None:
        joint = outer._selection.then(self._selection) if isinstance(outer, Slice) else None
        return None if joint is None else Slice(joint, None)


def _view(x: Node, selection: Selection) -> Node:
    step = add_step("index", [x], {"key": selection.key()})
    step.is_view = True
    return step.add_output(x.dtype, selection.shape)


def _count_of_mask(selection: Selection) -> int | None:
    """The length that a key's only array selects, if that is a mask whose values are here."""
    if len(selection.arrays) != 1 or not selection.masks or any(item is False for item in selection.items):
        return None
    mask = selection.masks[0].host
    return None if mask is None else int(np.count_nonzero(mask))
