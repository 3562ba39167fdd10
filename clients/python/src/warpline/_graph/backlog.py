"""Finds the lazy arrays that keep much more memory on the service than their values would take.

In ``for ...: error = ...; losses.append(mean(error ** 2))`` nothing asks for a loss until the loop ends, so each would
keep its ``error`` until then. Now and then, a job therefore computes such arrays too.
"""

import weakref
from collections.abc import Iterable

from .lengths import is_known
from .nodes import MAX_SMALL_BYTES, Node

# So much is stored between two searches.
SEARCH_EVERY_BYTES = 256 << 20


class Backlog:
    """The large values that jobs have stored, or are about to. A race between threads only moves a search."""

    def __init__(self) -> None:
        self._stored: set[weakref.ref[Node]] = set()
        self._new_bytes = 0

    def due_with(self, outputs: Iterable[Node]) -> list[Node]:
        """The arrays to compute along with these outputs of a job. Most often there are none."""
        for node in outputs:
            size_bytes = node.size_bytes if is_known(node.shape) else 0
            if size_bytes > MAX_SMALL_BYTES and (reference := weakref.ref(node)) not in self._stored:
                self._stored.add(reference)
                self._new_bytes += size_bytes
        if self._new_bytes < SEARCH_EVERY_BYTES:
            return []
        self._new_bytes = 0
        pinned = []
        for reference in list(self._stored):
            if (stored := reference()) is None:
                self._stored.discard(reference)
            elif stored.has_fed_a_step() and not stored.is_held():
                pinned.append(stored)
        if not pinned:
            return []
        room_bytes = sum(node.size_bytes for node in pinned) // 2
        due = []
        for node in sorted(_arrays_waiting_for(pinned), key=lambda node: node.size_bytes):
            room_bytes -= node.size_bytes
            if room_bytes < 0:
                break
            due.append(node)
        return due


def _arrays_waiting_for(nodes: list[Node]) -> list[Node]:
    """The nearest values that arrays hold, on each path that leads on from these."""
    found: list[Node] = []
    seen, unseen = set(), list(nodes)
    while unseen:
        for step in unseen.pop().reading_steps():
            if step not in seen:
                seen.add(step)
                for node in step.pending_outputs():
                    if not node.is_traced and is_known(node.shape):
                        (found if node.is_held() else unseen).append(node)
    return found
