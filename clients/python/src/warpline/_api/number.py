"""Numbers that a saved pipeline learns only when it runs: its parameters, and the lengths that it leaves open."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

import warpline as wl
from warpline._graph.building import add_node
from warpline._graph.documents import json_number
from warpline._graph.nodes import Handle, Node


def _arithmetic(op: str, *, is_reflected: bool = False) -> Callable[["Number", Any], Any]:
    def method(self: "Number", other: Any) -> Any:
        if not isinstance(other, Number | int | float):
            return NotImplemented
        samples = [type(given.sample if isinstance(given, Number) else given)(1) for given in (self, other)]
        is_whole = op != "divide" and not any(isinstance(sample, float) for sample in samples)
        inputs = [self._node, other._node if isinstance(other, Number) else json_number(other + 0)]
        return Number(add_node(op, inputs[::-1] if is_reflected else inputs, np.dtype("i8" if is_whole else "f8"), ()))

    return method


def _comparison(op: str) -> Callable[["Number", Any], Any]:
    return lambda self, other: getattr(wl, op)(self, other)


class Number(Handle):
    """Acts as a Python int or float does, in arithmetic, beside arrays, and as a length or another parameter."""

    __slots__ = ()
    __array_priority__ = 100

    @staticmethod
    def length_of(x: Node, axis: int | None) -> "Number":
        return Number(add_node("size", [x], np.dtype(np.int64), (), axis=axis))

    @property
    def sample(self) -> int | float:
        """A Python number that promotes as this one does."""
        return 0.0 if self._node.dtype.kind == "f" else 0

    __add__, __radd__ = _arithmetic("add"), _arithmetic("add", is_reflected=True)
    __sub__, __rsub__ = _arithmetic("subtract"), _arithmetic("subtract", is_reflected=True)
    __mul__, __rmul__ = _arithmetic("multiply"), _arithmetic("multiply", is_reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("divide"), _arithmetic("divide", is_reflected=True)
    __floordiv__, __rfloordiv__ = _arithmetic("floor_divide"), _arithmetic("floor_divide", is_reflected=True)
    __mod__, __rmod__ = _arithmetic("remainder"), _arithmetic("remainder", is_reflected=True)
    __pow__, __rpow__ = _arithmetic("pow"), _arithmetic("pow", is_reflected=True)
    __lt__, __le__ = _comparison("less"), _comparison("less_equal")
    __gt__, __ge__ = _comparison("greater"), _comparison("greater_equal")

    def __eq__(self, other: object) -> Any:
        return wl.equal(self, other) if isinstance(other, Handle | int | float) else NotImplemented  # type: ignore[arg-type]

    def __ne__(self, other: object) -> Any:
        return wl.not_equal(self, other) if isinstance(other, Handle | int | float) else NotImplemented  # type: ignore[arg-type]

    def __neg__(self) -> Any:
        return self * -1

    def __index__(self) -> NoReturn:
        raise TypeError(
            "This number is a parameter or an open length of a pipeline, so Python cannot know its value. Pass it to "
            "Warpline's functions or use it in arithmetic, or else declare the length in full."
        )

    __bool__ = __int__ = __float__ = __index__

    def __repr__(self) -> str:
        return f"<{type(self.sample).__name__} of a pipeline>"
