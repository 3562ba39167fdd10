"""Lengths that are not known until a job runs."""

from typing import Any

Shape = tuple[int, ...]


class _Unknown(int):
    """Like NaN, it spreads through arithmetic and fails every comparison, so the rules for shapes need no cases for it.

    Even ``!=`` is false: a check that cannot be made here passes, and the service makes it.
    """

    def _spread(self, _: object = None) -> Any:
        return self

    def _fail(self, _: object) -> bool:
        return False

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _spread
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __neg__ = __abs__ = _spread
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _fail
    __hash__ = int.__hash__

    def __repr__(self) -> str:
        return "?"


UNKNOWN: int = _Unknown(-1)


def is_known(shape: Shape) -> bool:
    return UNKNOWN not in shape
