"""Windows, as SciPy's functions take them."""

from numbers import Real
from typing import Any, TypeAlias

from .number import Number

NamedWindow: TypeAlias = str | float | tuple[Any, ...]

# With the least and the most numbers that may follow each name.
_PLAIN = "barthann bartlett blackman blackmanharris bohman boxcar cosine flattop hamming hann lanczos nuttall parzen"
_WINDOWS = dict.fromkeys([*_PLAIN.split(), "triang", "triangle", "ones", "rect", "rectangular"], (0, 0)) | {
    "gaussian": (1, 1),
    "general_gaussian": (2, 2),
    "general_hamming": (1, 1),
    "kaiser": (1, 1),
    "tukey": (0, 1),
}


def is_named(window: object) -> bool:
    """Whether it names a window, rather than holding its samples."""
    return isinstance(window, str | tuple)


def spell_window(window: NamedWindow) -> str:
    """As the service's parameter takes it. A number alone is the beta of a Kaiser window."""
    name, *numbers = _as_tuple(window)
    if any(isinstance(number, Number) for number in numbers):
        raise TypeError("The numbers that shape a window cannot be parameters of a pipeline.")
    counts = _WINDOWS.get(str(name).removesuffix("_periodic").removesuffix("_symmetric"))
    if counts is None:
        raise ValueError(f"Unknown window: {name!r}. Known: {', '.join(sorted(_WINDOWS))}.")
    if not counts[0] <= len(numbers) <= counts[1] or not all(isinstance(number, Real) for number in numbers):
        raise ValueError(f"The window {name!r} takes {counts[1]} number(s) after its name, but was given {numbers}.")
    return ",".join([str(name), *(repr(float(number)) for number in numbers)])


def _as_tuple(window: NamedWindow) -> tuple[Any, ...]:
    return window if isinstance(window, tuple) else (window,) if isinstance(window, str) else ("kaiser", window)
