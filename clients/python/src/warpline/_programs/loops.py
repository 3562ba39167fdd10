"""Loops that run on the service."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from warpline._api.array import Array
from warpline._api.dtypes import int64
from warpline._api.number import Number
from warpline._api.operands import Operand, is_weak, node_as, node_of, scalar
from warpline._api.parameters import whole
from warpline._graph.building import add_loop, tracing
from warpline._graph.lengths import is_known
from warpline._graph.nodes import Body, Node

__all__ = ["fori_loop", "while_loop"]


def while_loop(
    condition: Callable[..., Operand], body: Callable[..., Any], start: Sequence[Operand], *, max_trips: int | Number
) -> tuple[Array, ...]:
    """Repeats ``values = body(*values)`` while ``condition(*values)``, on the service, and returns the last values.

    Each function is traced once, so it cannot read its arrays' values. It may use arrays from outside, and other loops.

    Args:
        condition: Returns one bool.
        body: Returns a tuple of the next values, each with the dtype and shape that it had.
        start: The first values.
        max_trips: If the condition still holds after so many trips, computing a result raises ``NoConvergenceError``.
            The service plans for all of them, so a limit near the real need lets more jobs run together.
    """
    if isinstance(max_trips := whole(max_trips), int) and max_trips < 0:
        raise ValueError(f"max_trips cannot be negative, but is {max_trips}.")
    first = _first_values(start)
    carried = _placeholders(first)
    with tracing() as since:
        holds = node_of(condition(*map(Array, carried)))
        if holds.dtype != np.bool or any(length > 1 or length == 0 for length in holds.shape):
            raise TypeError(
                f"A loop's condition must return one bool, but returned {holds.dtype} of shape {holds.shape}. "
                "Make one with a comparison, and with wl.any or wl.all."
            )
        traced = Body(carried, _next_values(body(*map(Array, carried)), carried), holds, since)
    return tuple(map(Array, add_loop("while_loop", first, traced, max_trips=max_trips)))


def fori_loop(trips: int | Number, body: Callable[..., Any], start: Sequence[Operand]) -> tuple[Array, ...]:
    """Repeats ``values = body(i, *values)`` for each ``i`` in ``range(trips)``, as ``while_loop`` does.

    ``i`` is an int64 array of no rank. For a number of trips that depends on data, use ``while_loop``.
    """
    trips = whole(trips)
    first = _first_values(start)
    carried = _placeholders(first)
    index = Node.placeholder("index", int64, ())
    with tracing() as since:
        following = _next_values(body(Array(index), *map(Array, carried)), carried)
        if index.has_fed_a_step() or index in following:
            first, carried = [*first, scalar(0, int64)], [*carried, index]
            following.append((Array(index) + 1)._node)
    count = max(trips, 0) if isinstance(trips, int) else trips
    last = add_loop("fori_loop", first, Body(carried, following, None, since), trips=count)
    return tuple(map(Array, last[: len(start)]))


def _first_values(start: Sequence[Operand]) -> list[Node]:
    if not isinstance(start, tuple | list) or not start:
        raise TypeError("A loop's start must be a tuple of one or more arrays, as in (x,).")
    return [node_of(value) for value in start]


def _placeholders(first: list[Node]) -> list[Node]:
    return [Node.placeholder("carried", node.dtype, node.shape) for node in first]


def _next_values(returned: Any, carried: list[Node]) -> list[Node]:
    values = returned if isinstance(returned, tuple | list) else () if returned is None else (returned,)
    if len(values) != len(carried):
        raise TypeError(f"A loop's body must return as many values as it takes, {len(carried)}, not {len(values)}.")
    nodes = []
    for place, (value, old) in enumerate(zip(values, carried, strict=True)):
        sample = value.sample if isinstance(value, Number) else value
        fits = is_weak(value) and np.result_type(old.dtype, sample) == old.dtype
        node = node_as(value, old.dtype) if fits else node_of(value)
        differs = len(node.shape) != len(old.shape) or any(
            is_known(pair) and pair[0] != pair[1] for pair in zip(node.shape, old.shape, strict=True)
        )
        if node.dtype != old.dtype or differs or node.has_true_length:
            raise TypeError(
                f"A loop's values must keep their dtypes and shapes, but value {place} starts as {old.dtype} of shape "
                f"{old.shape}, and the body returns {node.dtype} of shape {node.shape}."
            )
        nodes.append(node)
    return nodes
