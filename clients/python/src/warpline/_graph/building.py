"""Adds steps to the graph."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .documents import MAX_STEPS, Key
from .evaluation import compute
from .lengths import Shape
from .nodes import Body, DType, Handle, Input, Node, Step, next_serial

# A program that never asks for a value would otherwise hold ever more steps, and all the data that it has fed them.
MAX_PENDING_DEPTH = 5 * MAX_STEPS
MAX_PENDING_HOST_BYTES = 4 << 30

_MADE_FROM_NOTHING = ["arange", "eye", "full"]
_VIEWS = ["broadcast_to", "diagonal", "expand_dims", "flip", "frame", "permute_dims", "reshape", "squeeze", "tile"]
_FREE = frozenset(_MADE_FROM_NOTHING + _VIEWS)

_is_tracing = ContextVar("is_tracing", default=False)


def is_tracing() -> bool:
    return _is_tracing.get()


@contextmanager
def tracing() -> Iterator[int]:
    """Yields a number that the serial of every step of the trace exceeds."""
    token = _is_tracing.set(True)
    try:
        yield next_serial()
    finally:
        _is_tracing.reset(token)


def add_step(op: str, inputs: Sequence[Input], params: Mapping[str, Any], body: Body | None = None) -> Step:
    if any(isinstance(given, Node) and given.has_true_length for given in inputs):
        raise TypeError(
            f"{op} cannot take an array whose length depends on the data of a traced function. Return that array as "
            "it is, give its length with size=, or use wl.where."
        )
    numbers = _numbers_in(list(params.values())) if is_tracing() else ()
    step = Step(op, inputs, params, numbers if body is None else [*numbers, *body.captured])
    step.body = body
    step.is_view = op in _FREE
    is_overdue = step.depth > MAX_PENDING_DEPTH or step.host_bytes > MAX_PENDING_HOST_BYTES
    if is_overdue and not is_tracing():
        compute(step.sources)
        step.depth, step.host_bytes = 1, 0
    return step


def add_node(op: str, inputs: Sequence[Input], dtype: DType, shape: Shape, /, **params: Any) -> Node:
    """A step with one output."""
    return add_step(op, inputs, params).add_output(dtype, shape)


def add_loop(op: str, first: list[Node], body: Body, **params: Any) -> list[Node]:
    """A loop, and the last value of each that it carries."""
    step = add_step(op, first, params, body)
    return [step.add_output(node.dtype, node.shape, f"v{place}") for place, node in enumerate(first)]


def measure(nodes: Sequence[Node]) -> None:
    """Computes results whose length depends on the data, so that their shapes are known, unless they are traced."""
    for node in nodes:
        node.has_true_length = True
    if not nodes[0].is_traced:
        compute(nodes)


def _numbers_in(value: object) -> Iterator[Node]:
    match value:
        case Handle():
            yield value._node
        case Key(items=items) | ([*items]):
            for item in items:
                yield from _numbers_in(item)
        case slice(start=start, stop=stop, step=step):
            yield from _numbers_in([start, stop, step])
