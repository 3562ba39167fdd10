"""Windows, and the analysis of signals by their spectra."""

import warnings
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from warpline._graph.building import add_node, add_step
from warpline._graph.lengths import Shape
from warpline._graph.nodes import DType, Node, Step

from .array import Array
from .creation import zeros_like
from .dtypes import complex_of, float16, float32, float64, inexact, real_of
from .number import Number
from .operands import Operand, node_of
from .parameters import real_parameter, require_choice, whole, whole_or_none, wholes
from .shapes import axes_of, axis_of, known, least, replaced, require_rank
from .windows import NamedWindow, is_named, spell_window

__all__ = ["detrend", "get_window", "hilbert", "istft", "stft", "welch"]

Detrending = Literal["constant", "linear", False] | None

_DEFAULT_SEGMENT = 256
_TRENDS = {"constant": "constant", "c": "constant", "linear": "linear", "l": "linear"}


class _Segments(NamedTuple):
    """How a signal is cut: the lengths that shapes depend on, and the step's further inputs and parameters."""

    size: int
    hop: int
    points: int
    inputs: list[Node]
    params: dict[str, Any]

    def bins(self, is_one_sided: bool) -> int:
        return self.points // 2 + 1 if is_one_sided else self.points


def get_window(window: NamedWindow, Nx: int, fftbins: bool = True) -> Array:
    """A window such as ``"hann"`` or ``("kaiser", 5)``. It is periodic with fftbins, and otherwise symmetric."""
    if known(Nx) < 1:
        raise ValueError(f"A window needs at least one sample, but Nx is {Nx}.")
    params = {"window": spell_window(window), "Nx": whole(Nx), "fftbins": bool(fftbins)}
    return Array(add_node("get_window", [], float64, (known(Nx),), **params))


def welch(
    x: Operand,
    fs: float = 1.0,
    window: NamedWindow | Operand = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrending = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: int = -1,
    average: Literal["mean", "median"] = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the power at each, averaged over overlapping segments of x."""
    require_choice("scaling", scaling, ["density", "spectrum"])
    require_choice("average", average, ["mean", "median"])
    node = node_of(x)
    along = axis_of(axis, len(node.shape))
    if _is_empty(node):
        return _nothing(node), _nothing(node)
    segments = _segments(fs, window, nperseg, _size(node.shape[along], window, nperseg), noverlap, nfft)
    params = {"detrend": _trend(detrend), "return_onesided": bool(return_onesided), "scaling": scaling, "axis": along}
    step = add_step("welch", [node, *segments.inputs], segments.params | params | {"average": average})
    bins = segments.bins(return_onesided and node.dtype.kind != "c")
    return (
        _output(step, "frequencies", float64, (bins,)),
        _output(step, "power", real_of(np.result_type(node.dtype, float32)), replaced(node.shape, along, bins)),
    )


def stft(
    x: Operand,
    fs: float = 1.0,
    window: NamedWindow | Operand = "hann",
    nperseg: int | None = _DEFAULT_SEGMENT,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrending = False,
    return_onesided: bool = True,
    boundary: Literal["zeros", "constant", "even", "odd"] | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Literal["spectrum", "psd"] = "spectrum",
) -> tuple[Array, Array, Array]:
    """The frequencies, the times, and the spectra of overlapping segments of x, which get a new last axis."""
    require_choice("boundary", boundary, ["zeros", "constant", "even", "odd", None])
    require_choice("scaling", scaling, ["spectrum", "psd"])
    node = node_of(x)
    along = axis_of(axis, len(node.shape))
    if _is_empty(node):
        return _nothing(node), _nothing(node), _nothing(node)
    segments = _segments(fs, window, nperseg, _size(node.shape[along], window, nperseg), noverlap, nfft)
    params = {"detrend": _trend(detrend), "return_onesided": bool(return_onesided), "scaling": scaling, "axis": along}
    ends = {"boundary": boundary or "none", "padded": bool(padded)}
    step = add_step("stft", [node, *segments.inputs], segments.params | params | ends)
    beyond_first = node.shape[along] + (segments.size // 2 * 2 if boundary else 0) - segments.size
    count = (beyond_first + (-beyond_first % segments.hop % segments.size if padded else 0)) // segments.hop + 1
    bins = segments.bins(return_onesided and node.dtype.kind != "c")
    dtype = complex_of(np.result_type(node.dtype, float32))
    return (
        _output(step, "frequencies", float64, (bins,)),
        _output(step, "times", float64, (count,)),
        _output(step, "spectra", dtype, (*replaced(node.shape, along, bins), count)),
    )


def istft(
    Zxx: Operand,
    fs: float = 1.0,
    window: NamedWindow | Operand = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Literal["spectrum", "psd"] = "spectrum",
) -> tuple[Array, Array]:
    """The time of each sample, and the signal whose ``stft`` is nearest to Zxx."""
    require_choice("scaling", scaling, ["spectrum", "psd"])
    node = require_rank("istft", node_of(Zxx), 2)
    of_time, of_bins = axes_of((time_axis, freq_axis), len(node.shape))
    implied = 2 * (node.shape[of_bins] - 1) if input_onesided else node.shape[of_bins]
    segments = _segments(fs, window, nperseg, implied if nperseg is None else known(nperseg), noverlap, nfft)
    if nfft is None and segments.size > implied + bool(input_onesided):
        raise ValueError(f"{node.shape[of_bins]} bins are too few for segments of {segments.size} samples.")
    params = {"input_onesided": bool(input_onesided), "boundary": bool(boundary), "scaling": scaling}
    axes = {"time_axis": of_time, "freq_axis": of_bins}
    step = add_step("istft", [node, *segments.inputs], segments.params | params | axes)
    length = (segments.size % 2 if boundary else segments.size) + (node.shape[of_time] - 1) * segments.hop
    length = 0 if length < 0 else length
    dtype = real_of(complex_of(node.dtype)) if input_onesided else complex_of(node.dtype)
    return (
        _output(step, "times", float64, (length,)),
        _output(step, "signal", dtype, replaced(replaced(node.shape, of_time, length), of_bins)),
    )


def hilbert(x: Operand, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal: x, cut or padded to N samples, with its Hilbert transform as the imaginary part."""
    node = node_of(x)
    if node.dtype.kind == "c":
        raise ValueError(f"hilbert needs real samples, not {node.dtype}.")
    along = axis_of(axis, len(node.shape))
    length = node.shape[along] if N is None else known(N)
    if length < 1:
        raise ValueError(f"hilbert needs at least one point along axis {along}, but would have {length}.")
    shape = replaced(node.shape, along, length)
    return Array(add_node("hilbert", [node], complex_of(node.dtype), shape, n=whole_or_none(N), axis=along))


def detrend(
    data: Operand,
    axis: int = -1,
    type: Literal["linear", "constant"] = "linear",
    bp: int | Sequence[int] = 0,
    overwrite_data: bool = False,
) -> Array:
    """Subtracts the mean, or the straight line that fits best. A new line starts at each position in bp.

    ``overwrite_data`` only permits a change to data, and none is ever made.
    """
    require_choice("type", type, list(_TRENDS))
    node, trend, starts = node_of(data), _TRENDS[type], wholes(bp)
    along = axis_of(axis, len(node.shape))
    if trend == "linear" and any(known(start) < 0 or known(start) > node.shape[along] for start in starts):
        raise ValueError(f"The breakpoints must be from 0 to {node.shape[along]}, but are {starts}.")
    dtype = float64 if (trend, node.dtype) == ("linear", float16) else inexact(node.dtype)
    return Array(add_node("detrend", [node], dtype, node.shape, axis=along, type=trend, bp=starts or 0))


def _size(length: int, window: Any, nperseg: int | None) -> int:
    """The length of a segment of a signal. A window that is given by name shrinks to fit."""
    if not is_named(window):
        size = known(nperseg) if nperseg is not None else require_rank("A window", node_of(window), 1).shape[0]
        if size > length:
            raise ValueError(f"A segment has {size} samples, but the signal has only {length}.")
        return size
    size = _DEFAULT_SEGMENT if nperseg is None else known(nperseg)
    if size > length:
        warnings.warn(f"nperseg is {size}, but the signal has only {length} samples. Using that many.", stacklevel=3)
    return least(size, length)


def _segments(
    fs: float, window: Any, nperseg: int | None, size: int, noverlap: int | None, nfft: int | None
) -> _Segments:
    overlap = size // 2 if noverlap is None else known(noverlap)
    points = size if nfft is None else known(nfft)
    if not isinstance(fs, Number) and not 0 < fs < np.inf:
        raise ValueError(f"fs must be positive and finite, but is {fs}.")
    if size < 1:
        raise ValueError(f"nperseg must be positive, but is {size}.")
    if overlap >= size:
        raise ValueError(f"noverlap must be less than nperseg, {size}, but is {overlap}.")
    if points < size:
        raise ValueError(f"nfft must be at least nperseg, {size}, but is {points}.")
    lengths = {"nperseg": nperseg, "noverlap": noverlap, "nfft": nfft}
    params = {"fs": real_parameter(fs)} | {name: whole(n) for name, n in lengths.items() if n is not None}
    if is_named(window):
        return _Segments(size, size - overlap, points, [], params | {"window": spell_window(window)})
    taper = node_of(window)
    if len(taper.shape) != 1 or taper.shape[0] != size or taper.dtype.kind == "c":
        raise ValueError(f"The window must be {size} real samples, but is {taper.dtype} of shape {taper.shape}.")
    return _Segments(size, size - overlap, points, [taper], params)


def _trend(given: Any) -> str:
    if callable(given):
        raise TypeError("detrend cannot be a function. Use 'constant', 'linear' or False.")
    require_choice("detrend", given, [*_TRENDS, False, None])
    return _TRENDS[given] if given else "none"


def _is_empty(x: Node) -> bool:
    return 0 in x.shape


def _nothing(x: Node) -> Array:
    """What SciPy gives for each result if there are no samples."""
    return zeros_like(Array(x), float64)


def _output(step: Step, name: str, dtype: DType, shape: Shape) -> Array:
    return Array(step.add_output(dtype, shape, name))
