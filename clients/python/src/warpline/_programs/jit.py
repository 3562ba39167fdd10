"""Functions that are traced once, and then cost one short request for each call."""

import functools
import os
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from warpline._api.array import Array
from warpline._api.operands import node_of
from warpline._graph.building import is_tracing, tracing
from warpline._graph.documents import MAX_STEPS, MAX_TENSORS, Document
from warpline._graph.evaluation import compute
from warpline._graph.lengths import Shape, is_known
from warpline._graph.nodes import DType, Node, Step, pending_steps
from warpline._graph.prepared import Prepared

from .trees import flatten, unflatten

P = ParamSpec("P")
R = TypeVar("R")

MAX_SIGNATURES = 256


def jit(function: Callable[P, R]) -> Callable[P, R]:
    """Makes a function cost one round trip, however long it is, and run on its fused kernels from the first call.

    The function is traced once for each signature: the dtypes and shapes of its arrays, and the values of its other
    arguments. Pass a number that changes as an array. Arrays may lie inside tuples, lists, dicts and dataclasses. The
    function cannot read its arrays' values, and arrays from outside it keep the values that they had when it was
    traced. Assigning to an argument changes the caller's array, as it does without ``jit``, unless that is NumPy's.
    """
    traces: dict[Hashable, _Trace] = {}
    # By process, since a fork may come while another thread traces.
    locks: dict[int, threading.Lock] = {}

    @functools.wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if is_tracing():
            return function(*args, **kwargs)
        given: list[Any] = []
        structure = flatten((args, kwargs), given)
        nodes = [node_of(array) for array in given]
        signature = structure, tuple([(node.dtype, node.shape) for node in nodes])
        try:
            trace = traces.get(signature)
        except TypeError as error:
            raise TypeError(f"An argument of a jit function must be an array or hashable: {error}.") from None
        if trace is None:
            with locks.setdefault(os.getpid(), threading.Lock()):
                trace = traces[signature] = traces.get(signature) or _Trace(function, structure, nodes)
                if len(traces) > MAX_SIGNATURES:
                    del traces[next(iter(traces))]
        result, assigned = trace.call(nodes)
        for place, array in assigned.items():
            if isinstance(given[place], Array):
                given[place][...] = array
        return cast(R, result)

    return call


class _Part(NamedTuple):
    """One job's worth of a trace. Its numbers are places among the trace's values."""

    prepared: Prepared
    reads: list[int]
    makes: list[tuple[int, DType, Shape]]


class _Trace:
    """What a function does for one signature. Its values are the arguments, and then all that a part reads or makes."""

    def __init__(self, function: Callable[..., Any], structure: Hashable, given: list[Node]) -> None:
        arguments = [Node.placeholder(f"i{number}", node.dtype, node.shape) for number, node in enumerate(given)]
        arrays = [Array(node) for node in arguments]
        returned: list[Any] = []
        with tracing() as start:
            args, kwargs = unflatten(structure, iter(arrays))
            result = function(*args, **kwargs)
            assigned = {place: array for place, array in enumerate(arrays) if array._node is not arguments[place]}
            self._structure = flatten((result, assigned), returned)
            results = [node_of(array) for array in returned]
        self._places = {node: place for place, node in enumerate(arguments)}
        self._constants: dict[int, Node] = {}
        self._parts: list[_Part] = []
        self._add_parts(pending_steps([node for node in results if node.is_traced], start), set(results))
        self._results = [self._place_of(node) for node in results]
        self._places.clear()
        compute(list(self._constants.values()))

    def call(self, arguments: list[Node]) -> Any:
        """The function's result, and the new values of the arguments that it assigned to, by their places."""
        # A call is a job of its own, so what it reads comes first.
        compute(arguments)
        values = dict(enumerate(arguments)) | self._constants
        for part in self._parts:
            step = Step("call", [values[place] for place in part.reads], {})
            step.prepared = part.prepared
            for name, (place, dtype, shape) in zip(part.prepared.outputs, part.makes, strict=True):
                values[place] = step.add_output(dtype, shape, name)
        results = [values[place] for place in self._results]
        arrays = [Array(node) for node in results]
        if unmeasured := [node for node in results if not is_known(node.shape)]:
            compute(unmeasured)
        return unflatten(self._structure, iter(arrays))

    def _add_parts(self, steps: list[Step], needed: set[Node]) -> None:
        """``needed`` is what the function returns, and what the steps after these read."""
        document = Document(steps)
        made = [node for step in steps for node in step.pending_outputs() if node in needed]
        if len(steps) > 1 and (document.step_count > MAX_STEPS or max(len(document.inputs), len(made)) > MAX_TENSORS):
            first, rest = steps[: len(steps) // 2], steps[len(steps) // 2 :]
            self._add_parts(first, needed.union(*(step.sources for step in rest)))
            self._add_parts(rest, needed)
        elif made:
            outputs = {f"o{number}": node for number, node in enumerate(made)}
            fields = {"inputs": list(document.inputs), "steps": document.steps(), "outputs": document.outputs(outputs)}
            reads = [self._place_of(node) for node in document.inputs.values()]
            self._places.update({node: len(self._places) + number for number, node in enumerate(made)})
            makes = [(self._places[node], node.dtype, node.shape) for node in made]
            self._parts.append(_Part(Prepared(document.encode(fields), document.origins, list(outputs)), reads, makes))

    def _place_of(self, node: Node) -> int:
        """A node that is no argument, and that no part has made, is a constant."""
        if node not in self._places:
            self._places[node] = len(self._places)
            self._constants[self._places[node]] = node
        return self._places[node]
