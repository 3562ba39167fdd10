"""What a case is, and the random choices that all families share."""

import importlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from program_rows import Data, Function

Shape = tuple[int, ...]

# Each dtype is listed as many times as its weight.
FLOATS = ["float32"] * 6 + ["float64"] * 3
INEXACT = [*FLOATS, "complex64", "complex64", "complex128"]
INTEGERS = ["int32", "int32", "int64", "int64", "int16", "uint8"]
REALS = [*FLOATS, "float16", "int32", "int64", "uint8"]
NUMBERS = [*REALS, "complex64"]

LONGEST_AXIS = 4096
SCIPY_OF = {"warpline": "warpline", "jax": "jax.scipy", "cupy": "cupyx.scipy", "numpy": "scipy"}


@dataclass
class Operand:
    """An array as it is stored, and the view of it that the operation gets."""

    stored: Data
    layout: str = ""
    view: Function = lambda xp, x: x

    def __str__(self) -> str:
        return f"{self.stored.dtype}{list(self.stored.shape)}{self.layout}".replace(" ", "")


@dataclass
class Case:
    """``spellings`` has the function for each engine that calls it otherwise, or None if that has none.

    ``comparable`` leaves out of the outputs what an engine is free to choose, such as the signs of eigenvectors.
    Where ``peers_drift``, the answer is checked against NumPy's in float64 instead.
    """

    operands: list[Operand]
    function: Function
    options: str = ""
    spellings: dict[str, Function | None] = field(default_factory=dict)
    comparable: Callable[[list[Data]], list[Data]] = lambda outputs: outputs
    peers_drift: bool = False


class Draw:
    """The choices of one case, whose largest array has about ``size_bytes``."""

    def __init__(self, rng: np.random.Generator, op: str, size_bytes: int) -> None:
        self.rng, self.op, self.size_bytes = rng, op, size_bytes

    def pick[T](self, choices: Sequence[T]) -> T:
        return choices[int(self.rng.integers(len(choices)))]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def length(self, least: int = 1, most: float = LONGEST_AXIS) -> int:
        """As likely to be from 1 to 10 as from 100 to 1,000. A third are rounded to a power of two."""
        most = max(least, int(most))
        length = int(math.exp(self.rng.uniform(math.log(least), math.log(most + 1))))
        return min(most, max(least, 1 << round(math.log2(length)) if self.chance(1 / 3) else length))

    def elements(self, dtype: str) -> int:
        return self.size_bytes // np.dtype(dtype).itemsize

    def shape(self, dtype: str, ranks: Sequence[int] = (1, 2, 2, 2, 3, 3, 4), least: int = 1, parts: int = 1) -> Shape:
        """One axis, mostly the first, takes what the others leave of the size, or of one of its ``parts``."""
        left = max(1, self.elements(dtype) // parts)
        lengths: list[int] = []
        for _ in range(self.pick(ranks) - 1):
            lengths.append(self.length(least, min(LONGEST_AXIS, left // least)))
            left //= lengths[-1]
        lengths.insert(0 if self.chance(0.7) else self.pick(range(len(lengths) + 1)), max(least, left))
        return tuple(lengths)

    def axis(self, shape: Shape) -> int:
        return len(shape) - 1 if self.chance(0.4) else self.pick(range(len(shape)))

    def axes(self, shape: Shape) -> tuple[int, ...]:
        count = self.pick(range(1, len(shape) + 1)) if self.chance(0.35) else 1
        return tuple(sorted(self.rng.permutation(len(shape))[:count].tolist()))

    def numbers(self, shape: Shape, dtype: str) -> Data:
        kind = np.dtype(dtype).kind
        if kind == "b":
            return self.rng.integers(0, 2, shape, np.uint8).view(bool)
        if kind in "iu":
            return self.rng.integers(1, min(np.iinfo(dtype).max, 1 << 20), shape, np.dtype(dtype))
        if kind == "c":
            return self.rng.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0].astype(dtype)
        return self.rng.standard_normal(shape, np.float32).astype(dtype, copy=False)

    def operand(self, shape: Shape, dtype: str) -> Operand:
        return self.laid_out(self.numbers(shape, dtype))

    def laid_out(self, values: Data) -> Operand:
        """Three in ten are views: transposed, of every other element, or without the first."""
        layout = self.pick(["dense"] * 14 + ["transposed"] * 4 + ["stepped", "cropped"])
        if layout == "transposed" and values.ndim > 1:
            return Operand(np.ascontiguousarray(values.mT), ".mT", lambda xp, x: x.mT)
        if layout == "stepped":
            return Operand(np.repeat(values, 2, -1), "[...,::2]", lambda xp, x: x[..., ::2])
        if layout == "cropped":
            return Operand(np.concatenate([values[..., :1], values], -1), "[...,1:]", lambda xp, x: x[..., 1:])
        return Operand(np.ascontiguousarray(values))


Family = Callable[[Draw], Case]
FAMILIES: dict[str, Family] = {}


def family(ops: str) -> Callable[[Family], None]:
    return lambda draw: FAMILIES.update(dict.fromkeys(ops.split(), draw))


def engine_of(xp: Any) -> str:
    return str(next(part for part in xp.__name__.split(".") if part in (*SCIPY_OF, "torch")))


def native(xp: Any) -> Any:
    """The engine's own module, for what the Array API lacks."""
    return importlib.import_module(engine_of(xp))


def scipy_of(xp: Any, module: str) -> Any:
    """The engine's counterpart of one of SciPy's modules. PyTorch has none."""
    return importlib.import_module(f"{SCIPY_OF[engine_of(xp)]}.{module}")
