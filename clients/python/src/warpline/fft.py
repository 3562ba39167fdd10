"""Fourier and cosine transforms.

``n`` and ``s`` cut the input, or pad it with zeros, to that many points. ``norm`` says which direction divides by their
number: the inverse ("backward"), the forward one, or each by its root ("ortho").
"""

from collections.abc import Sequence
from typing import Any, Literal

from numpy.typing import DTypeLike

from ._api import dtypes
from ._api.array import Array
from ._api.dtypes import complex_of, dtype_or, inexact, real_of, working
from ._api.info import Device, check_device
from ._api.operands import Operand, node_of
from ._api.parameters import real_parameter, require_choice, whole, whole_or_none, wholes
from ._api.shapes import Axes, axis_of, known
from ._graph.building import add_node
from ._graph.nodes import Node

__all__ = [
    "dct",
    "dctn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "idct",
    "idctn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

Norm = Literal["backward", "ortho", "forward"] | None

_FROM_REAL = ("rfft", "rfftn", "ihfft")
_TO_REAL = ("irfft", "irfftn", "hfft")


def fft(x: Operand, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The discrete Fourier transform along one axis."""
    return _along("fft", x, n, axis, norm)


def ifft(x: Operand, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of ``fft``."""
    return _along("ifft", x, n, axis, norm)


def rfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The transform of real samples, up to the middle bin."""
    return _along("rfft", x, n, axis, norm)


def irfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of ``rfft``. Give n to get an odd number of samples."""
    return _along("irfft", x, n, axis, norm)


def hfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The real spectrum of a Hermitian signal, given up to its middle."""
    return _along("hfft", x, n, axis, norm)


def ihfft(x: Operand, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of ``hfft``."""
    return _along("ihfft", x, n, axis, norm)


def fftn(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """The discrete Fourier transform along some axes, or all."""
    return _over("fftn", x, s, axes, norm)


def ifftn(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """The inverse of ``fftn``."""
    return _over("ifftn", x, s, axes, norm)


def rfftn(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """The transform of real samples along some axes, or all, up to the middle bin of the last."""
    return _over("rfftn", x, s, axes, norm)


def irfftn(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """The inverse of ``rfftn``."""
    return _over("irfftn", x, s, axes, norm)


def fft2(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = (-2, -1), norm: Norm = "backward"
) -> Array:
    """The discrete Fourier transform along two axes."""
    return _over("fftn", x, s, axes, norm)


def ifft2(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = (-2, -1), norm: Norm = "backward"
) -> Array:
    """The inverse of ``fft2``."""
    return _over("ifftn", x, s, axes, norm)


def rfft2(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = (-2, -1), norm: Norm = "backward"
) -> Array:
    """The transform of real samples along two axes, up to the middle bin of the last."""
    return _over("rfftn", x, s, axes, norm)


def irfft2(
    x: Operand, /, s: Sequence[int] | None = None, axes: Sequence[int] | None = (-2, -1), norm: Norm = "backward"
) -> Array:
    """The inverse of ``rfft2``."""
    return _over("irfftn", x, s, axes, norm)


def dct(x: Operand, /, type: int = 2, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The discrete cosine transform of type 2 or 3 along one axis."""
    return _along("dct", x, n, axis, norm, type=type)


def idct(x: Operand, /, type: int = 2, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of ``dct``."""
    return _along("idct", x, n, axis, norm, type=type)


def dctn(
    x: Operand,
    /,
    type: int = 2,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = "backward",
) -> Array:
    """The discrete cosine transform of type 2 or 3 along some axes, or all."""
    return _over("dctn", x, s, axes, norm, type=type)


def idctn(
    x: Operand,
    /,
    type: int = 2,
    *,
    s: Sequence[int] | None = None,
    axes: Sequence[int] | None = None,
    norm: Norm = "backward",
) -> Array:
    """The inverse of ``dctn``."""
    return _over("idctn", x, s, axes, norm, type=type)


def fftfreq(n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The frequency of each bin that ``fft`` gives for n samples that lie d apart."""
    return _frequencies("fftfreq", n, known(n), d, dtype, device)


def rfftfreq(n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The frequency of each bin that ``rfft`` gives for n samples that lie d apart."""
    return _frequencies("rfftfreq", n, known(n) // 2 + 1, d, dtype, device)


def fftshift(x: Operand, /, axes: Axes | None = None) -> Array:
    """Moves the zero frequency to the middle of some axes, or all."""
    return _shifted("fftshift", x, axes)


def ifftshift(x: Operand, /, axes: Axes | None = None) -> Array:
    """Undoes ``fftshift``."""
    return _shifted("ifftshift", x, axes)


def _along(op: str, x: Operand, n: int | None, axis: int, norm: Norm, **params: Any) -> Array:
    points = whole_or_none(n)
    return _transform(op, node_of(x), [points], [axis], norm, n=points, axis=whole(axis), **params)


def _over(op: str, x: Operand, s: Sequence[int] | None, axes: Axes | None, norm: Norm, **params: Any) -> Array:
    node, given = node_of(x), None if s is None else wholes(s)
    chosen = list(range(-len(node.shape if given is None else given), 0)) if axes is None else wholes(axes)
    if given is not None and len(given) != len(chosen):
        raise ValueError(f"s needs a length for each of the axes {chosen}, but is {given}.")
    points = (
        [None] * len(chosen)
        if given is None
        else [
            node.shape[axis_of(axis, len(node.shape))] if known(n) == -1 else n
            for n, axis in zip(given, chosen, strict=True)
        ]
    )
    return _transform(op, node, points, chosen, norm, s=given, axes=chosen, **params)


def _transform(
    op: str, x: Node, points: Sequence[int | None], along: Sequence[int], norm: Norm, /, **params: Any
) -> Array:
    require_choice("norm", norm, ["backward", "ortho", "forward", None])
    if op in _FROM_REAL and x.dtype.kind == "c":
        raise TypeError(f"{op} needs real samples, not {x.dtype}.")
    shape = list(x.shape)
    for place, (n, given) in enumerate(zip(points, along, strict=True), 1):
        axis, is_halved = axis_of(given, len(shape)), place == len(along)
        length = 2 * (shape[axis] - 1) if is_halved and op in _TO_REAL else shape[axis]
        length = length if n is None else known(n)
        if length < 1:
            raise ValueError(f"{op} needs at least one point along axis {axis}, but would have {length}.")
        shape[axis] = length // 2 + 1 if is_halved and op in _FROM_REAL else length
    if op in _TO_REAL:
        # NumPy keeps float16 when no complex transform comes first.
        dtype = real_of(inexact(x.dtype) if len(along) == 1 else working(x.dtype))
    else:
        dtype = working(x.dtype) if "dct" in op else complex_of(x.dtype)
    return Array(add_node(op, [x], dtype, tuple(shape), norm=norm, **params))


def _frequencies(op: str, n: int, length: int, d: float, dtype: DTypeLike | None, device: Device | None) -> Array:
    check_device(device)
    if known(n) < 1:
        raise ValueError(f"{op} needs at least one sample, but n is {n}.")
    result = dtype_or(dtype, dtypes.float64)
    return Array(add_node(op, [], result, (length,), n=whole(n), d=real_parameter(d), dtype=result))


def _shifted(op: str, x: Operand, axes: Axes | None) -> Array:
    node = node_of(x)
    chosen = None if axes is None else [axis_of(axis, len(node.shape)) for axis in wholes(axes)]
    return Array(add_node(op, [node], node.dtype, node.shape, axes=chosen))
