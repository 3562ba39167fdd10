"""Element-wise operations, and those that make, move and pick elements."""

import math
from typing import Any

import numpy as np

from program_rows import Function

from .drawing import FLOATS, INEXACT, INTEGERS, NUMBERS, REALS, Case, Draw, Operand, Shape, family, native, scipy_of

HALF_TOO = [*FLOATS, "float16"]
UNARY = {
    "square abs negative": NUMBERS,
    "sign": REALS,
    "reciprocal sqrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh": [
        *HALF_TOO,
        "complex64",
    ],
    "isfinite isinf isnan": INEXACT,
    "floor ceil trunc round signbit erf erfc": HALF_TOO,
    "logical_not": ["bool"],
    "bitwise_invert": INTEGERS,
    "angle": ["complex64", "complex64", "complex128"],
}
BINARY = {
    "add subtract multiply equal not_equal": NUMBERS,
    "divide": INEXACT,
    "floor_divide remainder": [*FLOATS, *INTEGERS],
    "greater greater_equal less less_equal maximum minimum": REALS,
    "pow copysign atan2 hypot logaddexp nextafter": FLOATS,
    "logical_and logical_or logical_xor": ["bool"],
    "bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift": INTEGERS,
}
DTYPES_OF = {op: dtypes for ops, dtypes in (UNARY | BINARY).items() for op in ops.split()}


def broadcastable(d: Draw, shape: Shape) -> Shape:
    return shape if d.chance(0.6) else tuple(d.pick([1, length]) for length in shape)


def copied(function: Function) -> Function:
    """A peer's view costs nothing until it is read, so every engine reads it once."""
    return lambda xp, *arrays: function(xp, *arrays) * 2


@family(" ".join(UNARY))
def unary(d: Draw) -> Case:
    dtype = d.pick(DTYPES_OF[d.op])
    x = d.operand(d.shape(dtype), dtype)
    if d.op in ("erf", "erfc"):
        torch = {"torch": lambda xp, x: getattr(native(xp), d.op)(x)}
        return Case([x], lambda xp, x: getattr(scipy_of(xp, "special"), d.op)(x), spellings=dict(torch))
    return Case([x], lambda xp, x: getattr(xp, d.op)(x))


@family(" ".join(BINARY))
def binary(d: Draw) -> Case:
    dtype = d.pick(DTYPES_OF[d.op])
    shape = d.shape(dtype)
    a, b = d.numbers(shape, dtype), d.numbers(broadcastable(d, shape), dtype)
    if d.op == "pow":
        a = np.abs(a)
    if d.op.endswith("shift"):
        b %= 8
    return Case([d.laid_out(a), d.laid_out(b)], lambda xp, a, b: getattr(xp, d.op)(a, b))


@family("positive conj real imag")
def parts(d: Draw) -> Case:
    dtype = d.pick(["complex64", "complex64", "complex128"])
    return Case([d.operand(d.shape(dtype), dtype)], copied(lambda xp, x: getattr(xp, d.op)(x)))


@family("clip")
def clip(d: Draw) -> Case:
    dtype = d.pick(REALS)
    return Case([d.operand(d.shape(dtype), dtype)], lambda xp, x: x.clip(0, 1), spellings={"warpline": _clip})


def _clip(xp: Any, x: Any) -> Any:
    return xp.clip(x, 0, 1)


@family("where")
def where(d: Draw) -> Case:
    dtype = d.pick(NUMBERS)
    shape = d.shape(dtype)
    operands = [d.operand(shape, "bool"), d.operand(shape, dtype), d.operand(broadcastable(d, shape), dtype)]
    return Case(operands, lambda xp, condition, a, b: xp.where(condition, a, b))


@family("astype")
def astype(d: Draw) -> Case:
    source = d.pick(REALS)
    target = d.pick([dtype for dtype in [*INEXACT, "int64"] if dtype != source])
    shape = d.shape(max(source, target, key=lambda dtype: np.dtype(dtype).itemsize))
    return Case([d.operand(shape, source)], lambda xp, x: xp.astype(x, getattr(xp, target)), target)


@family("full full_like zeros ones empty zeros_like ones_like empty_like")
def filled(d: Draw) -> Case:
    """Warpline's ``empty`` is zeros, so the peers make zeros too."""
    dtype = d.pick(NUMBERS)
    shape = d.shape(dtype)
    op, value = d.op.replace("empty", "zeros"), [3] * d.op.startswith("full")
    if op.endswith("like"):
        return Case([d.operand(shape, dtype)], lambda xp, x: getattr(xp, op)(x, *value))
    return made(lambda xp: getattr(xp, op)(shape, *value, dtype=getattr(xp, dtype)), f"{dtype}{list(shape)}")


def made(function: Function, options: str) -> Case:
    """For an operation that has no input. One element is added, so that no compiler can keep the result."""
    zero = Operand(np.zeros((1,), "uint8"))
    return Case(
        [zero], lambda xp, zero: function(xp) + zero, options, {"torch": _on_gpu(function), "cupy": _bare(function)}
    )


def _bare(function: Function) -> Function:
    return lambda xp, _: function(xp)


def _on_gpu(function: Function) -> Function:
    def run(xp: Any, zero: Any) -> Any:
        with zero.device:
            return function(xp)

    return run


@family("eye arange linspace fftfreq rfftfreq")
def ranges(d: Draw) -> Case:
    dtype = d.pick(FLOATS) if d.op in ("eye", "linspace") else "float64"
    count = d.elements(dtype)
    calls: dict[str, Function] = {
        "eye": lambda xp: xp.eye(math.isqrt(count), dtype=getattr(xp, dtype)),
        "arange": lambda xp: xp.arange(count),
        "linspace": lambda xp: xp.linspace(-1, 2, count, dtype=getattr(xp, dtype)),
        "fftfreq": lambda xp: xp.fft.fftfreq(count, dtype=xp.float64),
        "rfftfreq": lambda xp: xp.fft.rfftfreq(2 * count, dtype=xp.float64),
    }
    return made(calls[d.op], f"{dtype}[{count}]")


@family("random_uniform random_normal random_integers")
def random_numbers(d: Draw) -> Case:
    kind = d.op.removeprefix("random_")
    dtype = d.pick(["int32", "int64"] if kind == "integers" else FLOATS)
    shape = d.shape(dtype)
    bounds = [0, 1000] * (kind == "integers")

    def of_jax(xp: Any, seed: Any) -> Any:
        random = native(xp).random
        return getattr(random, kind.replace("integers", "randint"))(random.key(seed[0]), shape, *bounds, dtype=dtype)

    def of_torch(xp: Any, seed: Any) -> Any:
        function = getattr(native(xp), {"uniform": "rand", "normal": "randn", "integers": "randint"}[kind])
        return function(*bounds, shape, dtype=getattr(xp, dtype), device=seed.device)

    def like_numpy(xp: Any, _: Any) -> Any:
        name = {"uniform": "random", "normal": "standard_normal", "integers": "integers"}[kind]
        return getattr(native(xp).random.default_rng(1), name)(*bounds, size=shape, dtype=dtype)

    return Case(
        [Operand(np.ones(1, "int64"))],
        lambda xp, seed: getattr(xp.random, kind)(*bounds, shape, seed=seed[0], dtype=dtype),
        f"{dtype}{list(shape)}",
        {"jax": of_jax, "torch": of_torch, "cupy": like_numpy, "numpy": like_numpy},
        lambda outputs: [np.array([np.mean(np.abs(outputs[0]), dtype="float64")])],
    )


@family("reshape permute_dims expand_dims squeeze moveaxis matrix_transpose slice unstack diagonal")
def views(d: Draw) -> Case:
    dtype = d.pick(NUMBERS)
    shape = d.shape(dtype, (2, 2, 3, 3, 4))
    if d.op == "diagonal":
        order = d.length(1, 16)
        shape = (d.elements(dtype) // order**2, order, order)
    axis, permutation, step = d.axis(shape), tuple(d.rng.permutation(len(shape)).tolist()), d.pick([1, 2, 3])
    calls: dict[str, Function] = {
        "reshape": lambda xp, x: xp.reshape(x, (-1, shape[axis])),
        "permute_dims": lambda xp, x: xp.permute_dims(x, permutation),
        "expand_dims": lambda xp, x: xp.expand_dims(x, axis=axis),
        "squeeze": lambda xp, x: xp.squeeze(x[None], axis=0),
        "moveaxis": lambda xp, x: xp.moveaxis(x, axis, permutation[0]),
        "matrix_transpose": lambda xp, x: x.mT,
        "slice": lambda xp, x: x[(slice(None),) * axis + (slice(shape[axis] // 8, None, step),)],
        "unstack": lambda xp, x: x[(slice(None),) * int(np.argmin(shape)) + (0, ...)],
        "diagonal": lambda xp, x: xp.linalg.diagonal(x),
    }
    return Case([d.operand(shape, dtype)], copied(calls[d.op]), f"axis={axis} {permutation} step={step}")


@family("flip roll fftshift ifftshift tril triu diff")
def rearranged(d: Draw) -> Case:
    dtype = d.pick(NUMBERS)
    shape = d.shape(dtype, (2, 2, 3, 3, 4), least=2)
    axes = d.axes(shape)
    calls: dict[str, Function] = {
        "flip": copied(lambda xp, x: xp.flip(x, axis=axes)),
        "roll": lambda xp, x: xp.roll(x, tuple(shape[axis] // 3 + 1 for axis in axes), axis=axes),
        "fftshift": lambda xp, x: xp.fft.fftshift(x, axes=axes),
        "ifftshift": lambda xp, x: xp.fft.ifftshift(x, axes=axes),
        "tril": lambda xp, x: xp.tril(x),
        "triu": lambda xp, x: xp.triu(x),
        "diff": lambda xp, x: xp.diff(x, axis=axes[0]),
    }
    return Case([d.operand(shape, dtype)], calls[d.op], f"axes={axes}")


@family("broadcast_to broadcast_arrays meshgrid tile repeat")
def repeated(d: Draw) -> Case:
    dtype, times = d.pick(NUMBERS), d.length(2, 64)
    shape = d.shape(dtype, (1,) if d.op == "meshgrid" else (1, 2, 2, 3), parts=times)
    axis = d.axis(shape)
    wide = (*shape[:axis], times, *shape[axis:])
    calls: dict[str, Function] = {
        "broadcast_to": copied(lambda xp, x: xp.broadcast_to(xp.expand_dims(x, axis=axis), wide)),
        "broadcast_arrays": copied(lambda xp, x: xp.broadcast_arrays(x[..., None], xp.reshape(x, (-1,))[:times])[0]),
        "meshgrid": copied(lambda xp, x: xp.meshgrid(x, x[:times])[0]),
        "tile": lambda xp, x: xp.tile(x, tuple(times if other == axis else 1 for other in range(len(shape)))),
        "repeat": lambda xp, x: xp.repeat(x, times, axis=axis),
    }
    return Case([d.operand(shape, dtype)], calls[d.op], f"axis={axis} times={times}")


@family("concat stack")
def joined(d: Draw) -> Case:
    dtype, count = d.pick(NUMBERS), d.pick([2, 2, 3, 4, 8])
    shape = d.shape(dtype, (1, 2, 2, 3), parts=count)
    axis = d.axis(shape if d.op == "concat" else (*shape, count))
    operands = [d.operand(shape, dtype), *(Operand(d.numbers(shape, dtype)) for _ in range(count - 1))]
    return Case(operands, lambda xp, *arrays: getattr(xp, d.op)(arrays, axis=axis), f"axis={axis}")


@family("pad")
def pad(d: Draw) -> Case:
    dtype, mode = d.pick(REALS), d.pick(["constant", "constant", "edge", "reflect", "wrap"])
    shape = d.shape(dtype, (1, 2, 2, 3), least=8)
    width = d.length(1, min(shape) // 4)
    torch: Function = lambda xp, x: native(xp).nn.functional.pad(x, (width,) * 2 * len(shape))  # noqa: E731
    spellings = {"torch": torch if mode == "constant" else None}
    return Case([d.operand(shape, dtype)], lambda xp, x: xp.pad(x, width, mode), f"{width} {mode}", spellings)


@family("frame")
def frame(d: Draw) -> Case:
    dtype, hop, overlap = d.pick(FLOATS), d.length(1, 1024), d.pick([1, 2, 4])
    size, lines = hop * overlap, d.length(1, 64)
    x = d.operand((lines, max(size, d.elements(dtype) // overlap // lines)), dtype)

    def windows(xp: Any, x: Any) -> Any:
        return native(xp).lib.stride_tricks.sliding_window_view(x, size, axis=-1)[:, ::hop] * 2

    spellings = {"jax": None, "torch": lambda xp, x: x.unfold(-1, size, hop) * 2, "cupy": windows, "numpy": windows}
    return Case([x], copied(lambda xp, x: xp.frame(x, size, hop=hop)), f"size={size} hop={hop}", spellings)


@family("take take_along_axis index")
def gathered(d: Draw) -> Case:
    dtype = d.pick(NUMBERS)
    shape = d.shape("int64" if d.op == "take_along_axis" else dtype)
    axis = d.axis(shape)
    indices = Operand(d.rng.integers(0, shape[axis], shape if d.op == "take_along_axis" else shape[axis]))
    operands = [d.operand(shape, dtype), indices]
    if d.op == "index":
        return Case(operands, lambda xp, x, i: x[(slice(None),) * axis + (i,)], f"axis={axis}")
    return Case(operands, lambda xp, x, i: getattr(xp, d.op)(x, i, axis=axis), f"axis={axis}")


@family("assign scatter_add")
def scattered(d: Draw) -> Case:
    dtype = d.pick([*FLOATS, "int32"])
    shape = d.shape(dtype, (1, 2, 2, 3))
    axis = d.axis(shape)
    count = max(1, shape[axis] // d.pick([1, 2, 8]))
    # The peers leave it open which of two assignments to one place wins.
    indices = d.rng.permutation(shape[axis])[:count] if d.op == "assign" else d.rng.integers(0, shape[axis], count)
    values = d.numbers((*shape[:axis], count, *shape[axis + 1 :]), dtype)
    operands = [d.operand(shape, dtype), Operand(indices), Operand(values)]
    before = (slice(None),) * axis

    def assign(xp: Any, x: Any, i: Any, values: Any) -> Any:
        x = xp.asarray(x, copy=True)
        x[(*before, i)] = values
        return x

    def add_at(xp: Any, x: Any, i: Any, values: Any) -> Any:
        x = x.copy()
        xp.add.at(x, (*before, i), values)
        return x

    if d.op == "assign":
        return Case(operands, assign, f"axis={axis}", {"jax": lambda xp, x, i, v: x.at[(*before, i)].set(v)})
    spellings: dict[str, Function | None] = {
        "jax": lambda xp, x, i, values: x.at[(*before, i)].add(values),
        "torch": lambda xp, x, i, values: x.index_add(axis, i, values),
        "warpline": lambda xp, x, i, values: xp.scatter_add(x, i, values, axis=axis),
    }
    return Case(operands, add_at, f"axis={axis}", spellings)
