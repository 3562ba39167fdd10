"""The graph. A node is a value that never changes, and a step makes nodes from others.

A node holds its step, and a step its inputs, until the node is computed. References the other way are weak, so whatever
no array can reach is collected. Threads share nodes without a lock: a node gains its value before it loses its step,
and two threads that compute it store the same value.
"""

import itertools
import math
import weakref
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from warpline._service.keeper import Kept

from .lengths import Shape, is_known
from .origin import Origin

if TYPE_CHECKING:
    from .prepared import Prepared

DType = np.dtype[Any]

# Such a value costs less to send with each job than to keep on the service and free again.
MAX_SMALL_BYTES = 32 << 10

_serials = itertools.count()


def next_serial() -> int:
    return next(_serials)


class Node:
    """A value. It is on the host, on the service, or both, unless it still has a step or is a trace's placeholder."""

    __slots__ = (
        "__weakref__",
        "_readers",
        "dtype",
        "has_true_length",
        "host",
        "is_traced",
        "kept",
        "name",
        "output",
        "shape",
        "step",
    )

    def __init__(self, dtype: DType, shape: Shape) -> None:
        self.dtype = dtype
        self.shape = shape
        self.step: Step | None = None
        # Which of its step's outputs it is, if that has several.
        self.output: str | None = None
        self.host: NDArray[Any] | None = None
        self.kept: Kept | None = None
        # Of a placeholder, or of the stored tensor that it was loaded from.
        self.name: str | None = None
        # Whether it depends on a placeholder, and so has no value.
        self.is_traced = False
        # Whether its length depends on the data, so that no step can read it until it has been computed.
        self.has_true_length = False
        self._readers: list[weakref.ref[Step | Handle]] = []

    @staticmethod
    def of_host(value: NDArray[Any]) -> "Node":
        """Takes the array over. Nobody may write to it afterwards."""
        node = Node(value.dtype, value.shape)
        node.host = value
        return node

    @staticmethod
    def placeholder(name: str, dtype: DType, shape: Shape) -> "Node":
        node = Node(dtype, shape)
        node.name, node.is_traced = name, True
        return node

    @property
    def size_bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_small(self) -> bool:
        if is_known(self.shape):
            return self.size_bytes <= MAX_SMALL_BYTES
        step = self.step
        return step is not None and step.prepared is None and all(source.is_small for source in step.sources)

    def add_reader(self, reader: "Step | Handle") -> None:
        readers = self._readers
        readers.append(weakref.ref(reader))
        if (count := len(readers)) >= 64 and count.bit_count() == 1:
            self._readers = [reader for reader in readers if reader() is not None]

    def is_needed_outside(self, steps: Container["Step"]) -> bool:
        """Whether an array holds it, or a step that is not among these reads it."""
        for reference in self._readers:
            reader = reference()
            if reader._node is self if isinstance(reader, Handle) else reader is not None and reader not in steps:
                return True
        return False

    def is_held(self) -> bool:
        """Whether it is the value of an array."""
        return any(isinstance(reader := reference(), Handle) and reader._node is self for reference in self._readers)

    def drop_readers(self, steps: Container["Step"]) -> None:
        self._readers = [
            reference for reference in self._readers if not isinstance(r := reference(), Step) or r not in steps
        ]

    def reading_steps(self) -> list["Step"]:
        return [reader for reference in self._readers if isinstance(reader := reference(), Step)]

    def has_fed_a_step(self) -> bool:
        return any(isinstance(reference(), Step) for reference in self._readers)


class Handle:
    """What the user holds a node by. Assignment gives it another."""

    __slots__ = ("__weakref__", "_node")

    _node: Node

    def __init__(self, node: Node) -> None:
        self._hold(node)

    def _hold(self, node: Node) -> None:
        self._node = node
        node.add_reader(self)


# A number stands for itself, "NaN" and "Infinity" for those numbers, and None for an input that is left out.
Input = Node | int | float | str | None


class Step:
    """One operation of the service, one loop, or one call of a function that jit has prepared."""

    __slots__ = (
        "__weakref__",
        "_outputs",
        "body",
        "depth",
        "host_bytes",
        "inputs",
        "is_view",
        "origin",
        "params",
        "prepared",
        "serial",
        "sources",
    )

    def __init__(
        self, op: str, inputs: Sequence[Input], params: Mapping[str, Any], others: Iterable[Node] = ()
    ) -> None:
        """``others`` are the nodes that the parameters mention, or that a loop's body reads from outside."""
        self.origin = Origin.of_caller(op)
        self.inputs = inputs
        self.params = params
        self.sources = [source for source in (*inputs, *others) if isinstance(source, Node)]
        self.serial = next_serial()
        self.prepared: Prepared | None = None
        self.body: Body | None = None
        # Whether its results cost nothing to make again, and so are not worth keeping.
        self.is_view = False
        # The longest chain of steps that ends here, and the bytes on the host that such a chain holds on to.
        self.depth = 1
        self.host_bytes = 0
        self._outputs: list[weakref.ref[Node]] = []
        unsent_bytes = 0
        for source in self.sources:
            if (step := source.step) is not None:
                self.depth = max(self.depth, step.depth + 1)
                self.host_bytes = max(self.host_bytes, step.host_bytes)
            elif source.kept is None and source.host is not None and not source.has_fed_a_step():
                unsent_bytes += source.size_bytes
            source.add_reader(self)
        self.host_bytes += unsent_bytes

    def add_output(self, dtype: DType, shape: Shape, name: str | None = None) -> Node:
        node = Node(dtype, shape)
        node.is_traced = any(source.is_traced for source in self.sources)
        self.adopt(node, name)
        return node

    def adopt(self, node: Node, name: str | None = None) -> None:
        self._outputs.append(weakref.ref(node))
        node.output, node.step = name, self

    def pending_outputs(self) -> list[Node]:
        """Those that are still alive, and not yet computed."""
        return [node for reference in self._outputs if (node := reference()) is not None and node.step is self]


class Body:
    """What a loop repeats: the steps between the placeholders that it carries and their next values."""

    def __init__(self, carried: list[Node], following: list[Node], condition: Node | None, since: int) -> None:
        """Takes the steps made ``since`` that depend on a carried value. The others run once, before the loop."""
        self.carried, self.following, self.condition = carried, following, condition
        results = following if condition is None else [condition, *following]
        self.steps: list[Step] = []
        inside = set(carried)
        for step in pending_steps(results, since):
            if not inside.isdisjoint(step.sources):
                self.steps.append(step)
                inside.update(step.pending_outputs())
        read = [source for step in self.steps for source in step.sources] + results
        self.captured = [node for node in dict.fromkeys(read) if node not in inside]
        # The loop reads them in its steps' place. Otherwise they would seem to be needed after its job.
        own = set(self.steps)
        for node in self.captured:
            node.drop_readers(own)


def pending_steps(nodes: Iterable[Node], since: int = 0) -> list[Step]:
    """The steps that these nodes wait for, in the order in which they were made. ``since`` leaves out older ones."""
    found: set[Step] = set()
    unseen = list(nodes)
    while unseen:
        step = unseen.pop().step
        if step is not None and step.serial >= since and step not in found:
            found.add(step)
            unseen += step.sources
    return sorted(found, key=lambda step: step.serial)
