"""Filters from ``scipy.signal`` and ``scipy.ndimage``."""

from typing import Any, Literal, get_args, overload

import numpy as np

from warpline._graph.building import add_node, add_step
from warpline._graph.lengths import UNKNOWN, Shape
from warpline._graph.nodes import DType, Node

from .array import Array
from .dtypes import working
from .operands import Operand, node_of
from .parameters import require_choice, whole
from .shapes import Axes, axes_of, axis_of, broadcast, differ, known, replaced, require_rank
from .windows import NamedWindow, spell_window

__all__ = ["convolve", "correlate", "fftconvolve", "lfilter", "median_filter", "resample_poly", "sosfilt"]

Mode = Literal["full", "same", "valid"]
Method = Literal["auto", "direct", "fft"]
Padding = Literal[
    "constant",
    "mean",
    "median",
    "minimum",
    "maximum",
    "edge",
    "wrap",
    "symmetric",
    "reflect",
    "antisymmetric",
    "antireflect",
    "line",
    "smooth",
]


def convolve(in1: Operand, in2: Operand, mode: Mode = "full", method: Method = "auto") -> Array:
    """Convolves two arrays of one rank along all their axes. Integers are exact, unless the method is ``"fft"``."""
    return _by_method("convolve", in1, in2, mode, method)


def correlate(in1: Operand, in2: Operand, mode: Mode = "full", method: Method = "auto") -> Array:
    """The same as ``convolve``, with in2 reversed and conjugated."""
    return _by_method("correlate", in1, in2, mode, method)


def fftconvolve(in1: Operand, in2: Operand, mode: Mode = "full", axes: Axes | None = None) -> Array:
    """Convolves two arrays of one rank along some axes, or all, through their spectra. The other axes broadcast."""
    a, b = node_of(in1), node_of(in2)
    along = axes_of(axes, len(a.shape))
    shape = _convolved("fftconvolve", a, b, mode, along)
    return Array(add_node("fftconvolve", [a, b], working(a.dtype, b.dtype), shape, mode=mode, axes=along))


@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int, zi: Operand) -> tuple[Array, Array]: ...
@overload
def lfilter(b: Operand, a: Operand, x: Operand, axis: int = -1, *, zi: Operand) -> tuple[Array, Array]: ...
def lfilter(
    b: Operand, a: Operand, x: Operand, axis: int = -1, zi: Operand | None = None
) -> Array | tuple[Array, Array]:
    """Filters x with the numerator b and the denominator a. Given the state zi, it returns the last state too."""
    coefficients, node = [node_of(b), node_of(a)], node_of(x)
    along = axis_of(axis, len(node.shape))
    lengths = [_count_of(name, given) for name, given in zip("ba", coefficients, strict=True)]
    states = replaced(node.shape, along, UNKNOWN if UNKNOWN in lengths else max(lengths) - 1)
    start = None if zi is None else node_of(zi)
    if start is not None and (
        len(start.shape) != len(states)
        or any(
            m != n and (m != 1 or place == along) for place, (m, n) in enumerate(zip(start.shape, states, strict=True))
        )
    ):
        raise _wrong_state(start, states)
    return _filtered("lfilter", [*coefficients, node], along, start, states)


@overload
def sosfilt(sos: Operand, x: Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def sosfilt(sos: Operand, x: Operand, axis: int, zi: Operand) -> tuple[Array, Array]: ...
@overload
def sosfilt(sos: Operand, x: Operand, axis: int = -1, *, zi: Operand) -> tuple[Array, Array]: ...
def sosfilt(sos: Operand, x: Operand, axis: int = -1, zi: Operand | None = None) -> Array | tuple[Array, Array]:
    """Filters x with a cascade of second-order sections. Given the state zi, it returns the last state too."""
    sections, node = node_of(sos), node_of(x)
    along = axis_of(axis, len(node.shape))
    if len(sections.shape) not in (1, 2) or sections.shape[-1] != 6 or sections.shape[0] == 0:
        raise ValueError(f"sos needs a row of 6 coefficients for each section, but has shape {sections.shape}.")
    states = (*(sections.shape[:-1] or [1]), *replaced(node.shape, along, 2))
    start = None if zi is None else node_of(zi)
    if start is not None and differ(start.shape, states):
        raise _wrong_state(start, states)
    return _filtered("sosfilt", [sections, node], along, start, states)


def resample_poly(
    x: Operand,
    up: int,
    down: int,
    axis: int = 0,
    window: NamedWindow | Operand = ("kaiser", 5.0),
    padtype: Padding = "constant",
    cval: Operand | None = None,
) -> Array:
    """Changes the rate by ``up / down``. The window either shapes the low-pass filter, or is an array of its taps."""
    node = node_of(x)
    along = axis_of(axis, len(node.shape))
    rise, fall = (known(int(one) if isinstance(one, float) and one.is_integer() else one) for one in (up, down))
    if rise < 1 or fall < 1:
        raise ValueError(f"up and down must be 1 or more, but are {up} and {down}.")
    require_choice("padtype", padtype, get_args(Padding))
    if cval is not None and padtype != "constant":
        raise ValueError(f"cval goes only with padtype='constant', not with {padtype!r}.")
    params: dict[str, Any] = {
        "up": up if rise is UNKNOWN else rise,
        "down": down if fall is UNKNOWN else fall,
        "axis": along,
        "padtype": padtype,
    }
    taps = None
    if isinstance(window, str | tuple | int | float):
        params["window"] = spell_window(window)
    else:
        taps = require_rank("resample_poly's window", node_of(window), 1)
        _count_of("window", taps)
    dtype = node.dtype if rise == fall else _working([node, taps])
    shape = replaced(node.shape, along, -(-node.shape[along] * rise // fall))
    return Array(
        add_node("resample_poly", [node, taps, None if cval is None else node_of(cval)], dtype, shape, **params)
    )


def median_filter(input: Operand, size: Literal[3, 5, 7]) -> Array:
    """The median of a square window around each pixel, over the last two axes. The edges reflect."""
    require_choice("size", size, [3, 5, 7])
    node = require_rank("median_filter", node_of(input), 2)
    return Array(add_node("median_filter", [node], node.dtype, node.shape, size=whole(size)))


def _by_method(op: str, in1: Operand, in2: Operand, mode: Mode, method: Method) -> Array:
    require_choice("method", method, get_args(Method))
    a, b = node_of(in1), node_of(in2)
    shape = _convolved(op, a, b, mode, axes_of(None, len(a.shape)))
    if 0 in a.shape + b.shape:
        raise ValueError(f"{op} needs arrays that are not empty, but the shapes are {a.shape} and {b.shape}.")
    pairs = list(zip(a.shape, b.shape, strict=True))
    if mode == "valid" and any(m < n for m, n in pairs) and any(m > n for m, n in pairs):
        raise ValueError(f"With mode='valid', one of the shapes {a.shape} and {b.shape} must cover the other.")
    return Array(add_node(op, [a, b], np.result_type(a.dtype, b.dtype), shape, mode=mode, method=method))


def _convolved(op: str, a: Node, b: Node, mode: Mode, axes: tuple[int, ...]) -> Shape:
    require_choice("mode", mode, get_args(Mode))
    if len(a.shape) != len(b.shape):
        raise ValueError(f"{op} needs arrays of one rank, but the shapes are {a.shape} and {b.shape}.")
    return tuple(
        {"full": m + n - 1, "same": m, "valid": abs(m - n) + 1}[mode] if axis in axes else broadcast((m,), (n,))[0]
        for axis, (m, n) in enumerate(zip(a.shape, b.shape, strict=True))
    )


def _count_of(name: str, coefficients: Node) -> int:
    if len(coefficients.shape) > 1 or 0 in coefficients.shape:
        raise ValueError(f"{name} must be a list of one or more coefficients, but has shape {coefficients.shape}.")
    return coefficients.shape[0] if coefficients.shape else 1


def _working(nodes: list[Node | None]) -> DType:
    """Integers beside floats of single precision keep that, if it holds them."""
    return working(np.result_type(*(node.dtype for node in nodes if node is not None)))


def _wrong_state(zi: Node, shape: Shape) -> ValueError:
    return ValueError(f"zi must have shape {shape} for this filter and this x, but has shape {zi.shape}.")


def _filtered(op: str, inputs: list[Node], axis: int, zi: Node | None, states: Shape) -> Array | tuple[Array, Array]:
    dtype = _working([*inputs, zi])
    step = add_step(op, [*inputs, zi], {"axis": axis})
    y = Array(step.add_output(dtype, inputs[-1].shape, "y"))
    return y if zi is None else (y, Array(step.add_output(dtype, states, "zf")))
