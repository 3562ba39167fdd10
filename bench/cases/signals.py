"""Transforms, spectra and filters."""

from typing import Any

import scipy.fft
import scipy.signal

from program_rows import Function

from .arrays import made
from .drawing import FLOATS, Case, Draw, Operand, Shape, family, native, scipy_of

COMPLEX = ["complex64", "complex64", "complex128"]
ORDERS_OF_SUFFIX = {"2": [2], "n": [1, 2, 3, 3]}


def points(d: Draw, most: float) -> int:
    """Two in three lengths are ones that users pick for a transform, with small factors."""
    length = d.length(2, most)
    return int(scipy.fft.next_fast_len(length, real=True)) if d.chance(2 / 3) else length


def transformed(d: Draw, dtype: str, count: int) -> tuple[Shape, tuple[int, ...]]:
    """A shape, and that many of its axes. The batch's axis is mostly the first."""
    left, lengths = d.elements(dtype), []
    for _ in range(count):
        lengths.append(points(d, min(left / 2, 1 << 20 if count == 1 and d.chance(0.3) else 4096)))
        left = max(1, left // lengths[-1])
    batch = 0 if d.chance(0.75) else d.pick(range(count + 1))
    lengths.insert(batch, left)
    return tuple(lengths), tuple(axis for axis in range(count + 1) if axis != batch)


@family("fft fft2 fftn ifft ifft2 ifftn rfft rfft2 rfftn irfft irfft2 irfftn hfft ihfft")
def fourier(d: Draw) -> Case:
    dtype = d.pick(FLOATS if d.op.startswith(("rfft", "ihfft")) else COMPLEX)
    shape, axes = transformed(d, dtype, d.pick(ORDERS_OF_SUFFIX.get(d.op[-1], [1])))
    values = d.numbers(shape, dtype)
    if d.op.startswith(("irfft", "hfft")):
        # The peers differ on bins that no real signal has.
        samples = (*shape[: axes[-1]], shape[axes[-1]] + shape[axes[-1]] % 2, *shape[axes[-1] + 1 :])
        values = scipy.fft.rfftn(d.numbers(samples, values.real.dtype.name), axes=axes)
    if d.op[-1] in ORDERS_OF_SUFFIX:
        return Case([d.laid_out(values)], lambda xp, x: getattr(xp.fft, d.op[:-1] + "n")(x, axes=axes), f"axes={axes}")
    return Case([d.laid_out(values)], lambda xp, x: getattr(xp.fft, d.op)(x, axis=axes[0]), f"axis={axes[0]}")


@family("dct idct dctn idctn")
def cosines(d: Draw) -> Case:
    dtype = d.pick(FLOATS)
    shape, axes = transformed(d, dtype, 2 if d.op.endswith("n") else 1)
    where = {"axes": axes} if d.op.endswith("n") else {"axis": axes[0]}
    return signal(d, [d.operand(shape, dtype)], "fft", **where)


def signal(d: Draw, operands: list[Operand], module: str = "signal", **options: Any) -> Case:
    """A call that is spelled as in SciPy."""
    return Case(
        operands,
        lambda xp, *arrays: getattr(scipy_of(xp, module), d.op)(*arrays, **options),
        " ".join(f"{name}={value}" for name, value in options.items()),
        {"torch": None},
        lambda outputs: outputs[-1:],
    )


def lines(d: Draw, least: int, parts: int = 1) -> Operand:
    """Signals along the last axis."""
    dtype = d.pick(FLOATS)
    total = d.elements(dtype) // parts
    length = d.length(least, min(total, 1 << 22))
    return d.operand((max(1, total // length), length), dtype)


@family("welch stft")
def spectra(d: Draw) -> Case:
    segment = max(8, points(d, 4096))
    return signal(d, [lines(d, 2 * segment, 2)], nperseg=segment)


@family("istft")
def istft(d: Draw) -> Case:
    segment = max(8, 2 * points(d, 2048))
    return signal(d, [d.laid_out(scipy.signal.stft(lines(d, 2 * segment, 4).stored, nperseg=segment)[2])])


@family("hilbert detrend")
def along_lines(d: Draw) -> Case:
    dtype = d.pick(FLOATS)
    shape, axes = transformed(d, "complex128", 1)
    return signal(d, [d.operand((*shape[:-1], max(3, shape[-1])), dtype)], axis=axes[0])


@family("convolve correlate fftconvolve")
def convolutions(d: Draw) -> Case:
    dtype, mode = d.pick(FLOATS), d.pick(["full", "same", "valid"])
    total = d.elements(dtype) // 4
    if d.chance(0.5):
        shape: Shape = (total,)
        kernel: Shape = (d.length(2),)
    else:
        width = d.length(64)
        shape, kernel = (max(64, total // width), width), (d.length(2, 32),) * 2
    return signal(d, [d.operand(shape, dtype), Operand(d.numbers(kernel, dtype))], mode=mode)


@family("lfilter sosfilt")
def recursions(d: Draw) -> Case:
    order, x = d.length(1, 8), lines(d, 16, 2)
    design = scipy.signal.butter(order, 0.4, output="sos" if d.op == "sosfilt" else "ba")
    coefficients = [design] if d.op == "sosfilt" else design
    return signal(d, [*(Operand(part.astype(x.stored.dtype)) for part in coefficients), x])


@family("resample_poly")
def resample_poly(d: Draw) -> Case:
    up, down = d.pick([(1, 2), (1, 8), (2, 1), (3, 2), (2, 3), (160, 147), (4, 1)])
    return signal(d, [lines(d, 64, 4)], up=up, down=down, axis=-1)


@family("median_filter")
def median_filter(d: Draw) -> Case:
    dtype, size = d.pick([*FLOATS, "uint8", "int16"]), d.pick([3, 3, 5, 7])
    height, width = d.length(8), d.length(8)
    x = d.operand((max(1, d.elements(dtype) // 4 // (height * width)), height, width), dtype)
    spellings: dict[str, Function | None] = {
        "warpline": lambda xp, x: native(xp).signal.median_filter(x, size),
        "torch": None,
        "jax": None,
    }
    return Case([x], lambda xp, x: scipy_of(xp, "ndimage").median_filter(x, (1, size, size)), f"{size}", spellings)


@family("get_window")
def get_window(d: Draw) -> Case:
    window, length = d.pick(["hann", "hamming", "blackman"]), d.elements("float64")
    case = made(lambda xp: scipy_of(xp, "signal").get_window(window, length), f"{window} {length}")
    case.spellings["jax"] = None
    case.spellings["torch"] = lambda xp, zero: getattr(native(xp), f"{window}_window")(
        length, dtype=xp.float64, device=zero.device
    )
    return case
