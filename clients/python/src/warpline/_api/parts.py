"""Passes an assignment on to the arrays that NumPy would have shared memory with, so that ``x[i][j] = v`` changes x.

Arrays share no memory here. Where NumPy makes a view, the new array remembers how it was taken from its whole. An
assignment then takes that part anew from the outermost whole that is still alive, changes it, and puts it back.
Wholes are held weakly, because a job has to keep every array that is alive.
"""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from warpline._graph.nodes import Handle, Node

_committing = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_committing.acquire, after_in_parent=_committing.release, after_in_child=_committing.release
    )


class View(NamedTuple):
    """How a part is taken from a whole, and how a whole is made from its old self and a new part."""

    take: Callable[[Node], Node]
    put: Callable[[Node, Node], Node]
    # Whether, in NumPy, a whole that lies in row-major order without gaps has a part that does too.
    is_dense: bool
    key: object = None


class _Link(NamedTuple):
    whole: "weakref.ref[Part]"
    view: View
    outer: "_Link | None"
    is_dense: bool


class Part(Handle):
    """An array, which may have been taken from another."""

    __slots__ = ("_link",)

    def __init__(self, node: Node) -> None:
        self._hold(node)
        self._link: _Link | None = None

    def _taken_from(self, whole: object, view: View) -> Self:
        if isinstance(whole, Part):
            self._link = _Link(weakref.ref(whole), view, whole._link, view.is_dense and is_dense(whole))
        return self

    def _is_already(self, whole: "Part", key: object) -> bool:
        """Whether it is ``whole[key]`` as that is now, which it is when Python ends ``x[key] += v`` by assigning it."""
        link, step = self._link, self._node.step
        if link is None or step is None or key is None or link.view.key is not key:
            return False
        return link.whole() is whole and step.inputs == [whole._node]

    def _change(self, update: Callable[[Node], Node]) -> None:
        """Gives it the node that ``update`` makes of its own. Threads may change one array at once."""
        arrays, views = self._lineage()
        while True:
            old = arrays[0]._node
            nodes = _descend(old, views)
            new = update(nodes.pop())
            for view in reversed(views):
                new = view.put(nodes.pop(), new)
            nodes = _descend(new, views)
            with _committing:
                if arrays[0]._node is old:
                    for array, node in zip(arrays, nodes, strict=True):
                        if array is not None:
                            array._hold(node)
                    return

    def _lineage(self) -> tuple[list[Any], list[View]]:
        """The arrays from the outermost living whole to this one, with None for the dead, and the views between."""
        arrays: list[Part | None] = [self]
        views = []
        link = self._link
        while link is not None:
            arrays.append(link.whole())
            views.append(link.view)
            link = link.outer
        while arrays[-1] is None:
            del arrays[-1], views[-1]
        return arrays[::-1], views[::-1]


def _descend(whole: Node, views: list[View]) -> list[Node]:
    nodes = [whole]
    for view in views:
        nodes.append(view.take(nodes[-1]))
    return nodes


def is_dense(x: object) -> bool:
    """Whether NumPy would hold it in row-major order without gaps, and so could reshape it without a copy."""
    return not isinstance(x, Part) or x._link is None or x._link.is_dense
