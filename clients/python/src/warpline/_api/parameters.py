"""Turns what a function is given into the parameters of its step."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from .number import Number

_MAX_WHOLE = 2**63 - 1


def whole(value: SupportsIndex) -> Any:
    """A whole number as a parameter takes it."""
    return value if isinstance(value, Number) else operator.index(value)


def whole_or_none(value: SupportsIndex | None) -> Any:
    """The same for one that may be left out."""
    return None if value is None else whole(value)


def diagonal_number(value: SupportsIndex) -> Any:
    """The same for a diagonal. One that is past the service's integers lies outside every matrix, as their ends do."""
    return value if isinstance(value, Number) else max(-_MAX_WHOLE, min(whole(value), _MAX_WHOLE))


def wholes(values: Any) -> list[Any]:
    """The same for one number or several."""
    is_one = not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
    return [whole(value) for value in ([values] if is_one else values)]


def real_parameter(value: Any) -> Any:
    """A real number as a parameter takes it. JSON has no infinity, so it goes as text."""
    return value if isinstance(value, Number) else repr(float(value))


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, but is {value!r}.")
