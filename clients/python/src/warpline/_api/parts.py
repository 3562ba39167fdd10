"""Warns of an assignment that NumPy would pass on to another array, and that here changes nothing."""

import sys
import warnings
import weakref
from typing import Any

from warpline._graph.nodes import Handle, Node
from warpline._graph.origin import Origin
from warpline.errors import UnusedAssignmentWarning


class Part(Handle):
    """Knows whether NumPy would have made it a view of another array."""

    __slots__ = ("_assignment", "_whole")

    def __init__(self, node: Node, taken_from: object = None) -> None:
        self._hold(node)
        self._whole: weakref.ref[Part] | None = None
        if isinstance(taken_from, Part):
            self._whole = taken_from._whole or weakref.ref(taken_from)

    def _assign(self, node: Node) -> None:
        self._hold(node)
        if self._whole is not None and not node.is_traced:
            self._assignment = _Assignment(node, self._whole)


class _Assignment:
    """It lives as long as the part has this value, so it can tell at its end whether anything read it."""

    def __init__(self, node: Node, whole: weakref.ref[Any]) -> None:
        self._node = node
        self._reader_count = node.reader_count
        self._whole = whole
        self._origin = Origin.of_caller("assign")

    def __del__(self) -> None:
        is_unread = self._node.step is not None and self._node.reader_count == self._reader_count
        if is_unread and self._whole() is not None and not sys.is_finalizing():
            warnings.warn_explicit(
                "This assignment changed only a copy, which was never used. Warpline's arrays share no memory, so "
                "assign to the whole array: write x[i, j] = v in place of x[i][j] = v.",
                UnusedAssignmentWarning,
                self._origin.file,
                self._origin.line,
                registry=_shown,
            )


# The warnings module notes here which lines it has shown.
_shown: dict[Any, Any] = {}
