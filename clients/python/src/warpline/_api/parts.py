"""Passes an assignment on to the arrays that NumPy would have shared memory with, so that ``x[i][j] = v`` changes x.

Arrays share no memory here. Where NumPy makes a view, the new array remembers how it was taken from its whole. An
assignment then takes that part anew from the outermost whole that is still alive, changes it, and puts it back.
Wholes are held weakly, because a job has to keep every array that is alive.
"""

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from warpline._graph.nodes import Handle, Node

_committing = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_committing.acquire, after_in_parent=_committing.release, after_in_child=_committing.release
    )


class View(ABC):
    """How a part is taken from a whole, and put back."""

    # Whether, in NumPy, a whole that lies in row-major order without gaps has a part that does too.
    is_dense: bool

    @abstractmethod
    def take(self, whole: Node) -> Node: ...

    @abstractmethod
    def put(self, whole: Node, part: Node) -> Node: ...

    def after(self, outer: "View") -> "View | None":
        """One view that does what ``outer`` and then this one do, if there is one."""
        return None


@dataclass(slots=True, eq=False)
class _Link:
    whole: "weakref.ref[Part]"
    view: View
    # The whole's own link, which outlives it.
    outer: "_Link | None"
    is_dense: bool
    # The value of the whole that the part's value was taken from.
    source: "weakref.ref[Node] | None"

    def shorten(self) -> None:
        """Skips a whole that is gone, or else ``x = x[1:]`` in a loop would make each assignment cost more."""
        outer = self.outer
        if outer is not None and self.whole() is None and (view := self.view.after(outer.view)) is not None:
            self.whole, self.view, self.outer, self.source = outer.whole, view, outer.outer, None


class Part(Handle):
    """An array, which may have been taken from another."""

    __slots__ = ("_link",)

    def __init__(self, node: Node) -> None:
        self._hold(node)
        self._link: _Link | None = None

    def _taken_from(self, whole: object, view: View) -> Self:
        if isinstance(whole, Part):
            if (outer := whole._link) is not None:
                with _committing:
                    outer.shorten()
            is_still_dense = view.is_dense and (outer is None or outer.is_dense)
            self._link = _Link(weakref.ref(whole), view, outer, is_still_dense, weakref.ref(whole._node))
        return self

    def _view_of(self) -> tuple["Part", View] | tuple[None, None]:
        """Its whole and how it was taken from that, unless the whole is gone or has been assigned to since."""
        link = self._link
        if link is None or link.source is None or (whole := link.whole()) is None or link.source() is not whole._node:
            return None, None
        return whole, link.view

    def _change(self, update: Callable[[Node], Node]) -> None:
        """Gives it the node that ``update`` makes of its own. Threads may change one array at once."""
        outermost, parts, views = self._lineage()
        while True:
            old = outermost._node
            nodes = _descend(old, views)
            new = update(nodes.pop())
            for view in reversed(views):
                new = view.put(nodes.pop(), new)
            nodes = _descend(new, views)
            with _committing:
                if outermost._node is old:
                    outermost._hold(new)
                    for part, source, node in zip(parts, nodes, nodes[1:], strict=False):
                        if part is not None and part._link is not None:
                            part._hold(node)
                            part._link.source = weakref.ref(source)
                    return

    def _lineage(self) -> tuple["Part", list["Part | None"], list[View]]:
        """The outermost living whole, the parts from there to this one, and their views. A dead part is None."""
        if self._link is None:
            return self, [], []
        parts: list[Part | None] = [self]
        views = []
        with _committing:
            link: _Link | None = self._link
            while link is not None:
                parts.append(link.whole())
                views.append(link.view)
                link = link.outer
        while (outermost := parts.pop()) is None:
            views.pop()
        return outermost, parts[::-1], views[::-1]


def is_dense(x: object) -> bool:
    """Whether NumPy would hold it in row-major order without gaps, and so could reshape it without a copy."""
    return not isinstance(x, Part) or x._link is None or x._link.is_dense


def _descend(whole: Node, views: list[View]) -> list[Node]:
    nodes = [whole]
    for view in views:
        nodes.append(view.take(nodes[-1]))
    return nodes
