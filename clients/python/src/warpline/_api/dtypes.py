"""Dtypes, which are NumPy's own, and the functions that ask about them."""

import builtins
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from warpline._graph.nodes import DType, Handle

from .number import Number

__all__ = [
    "bool",
    "can_cast",
    "complex64",
    "complex128",
    "finfo",
    "float16",
    "float32",
    "float64",
    "iinfo",
    "int8",
    "int16",
    "int32",
    "int64",
    "isdtype",
    "result_type",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

bool: DType = np.dtype(np.bool)
int8: DType = np.dtype(np.int8)
int16: DType = np.dtype(np.int16)
int32: DType = np.dtype(np.int32)
int64: DType = np.dtype(np.int64)
uint8: DType = np.dtype(np.uint8)
uint16: DType = np.dtype(np.uint16)
uint32: DType = np.dtype(np.uint32)
uint64: DType = np.dtype(np.uint64)
float16: DType = np.dtype(np.float16)
float32: DType = np.dtype(np.float32)
float64: DType = np.dtype(np.float64)
complex64: DType = np.dtype(np.complex64)
complex128: DType = np.dtype(np.complex128)

STANDARD = (bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64, complex64, complex128)
_SUPPORTED = {dtype: dtype for dtype in (*STANDARD, float16)}


@dataclass(frozen=True)
class FloatInfo:
    """The limits of a floating-point dtype."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        """NumPy's other name for ``smallest_normal``."""
        return self.smallest_normal


@dataclass(frozen=True)
class IntegerInfo:
    """The limits of an integer dtype."""

    bits: int
    max: int
    min: int
    dtype: DType


def can_cast(from_: DTypeLike | Handle, to: DTypeLike, /) -> builtins.bool:
    """Whether NumPy's rules promote one dtype to another."""
    return np.can_cast(dtype_of(from_), dtype_of(to))


def finfo(type: DTypeLike | Handle, /) -> FloatInfo:
    """The limits of a floating-point dtype, or of the parts of a complex one."""
    info = np.finfo(dtype_of(type))
    eps, greatest, least, smallest = map(float, [info.eps, info.max, info.min, info.smallest_normal])
    return FloatInfo(info.bits, eps, greatest, least, smallest, info.dtype)


def iinfo(type: DTypeLike | Handle, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    info = np.iinfo(dtype_of(type))
    return IntegerInfo(info.bits, info.max, info.min, info.dtype)


def isdtype(dtype: DTypeLike, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether a dtype is a given one, or of a kind such as ``"integral"`` or ``"real floating"``."""
    return np.isdtype(np.dtype(dtype), kind)


def result_type(*arrays_and_dtypes: DTypeLike | Handle | complex) -> DType:
    """The dtype that these promote to. As in NumPy, a Python number does not widen an array of its own kind."""
    return dtype_of(np.result_type(*map(_promotable, arrays_and_dtypes)))


def dtype_of(given: Any) -> DType:
    """The dtype of an array, or the one that NumPy reads from a name or a type, in this machine's byte order."""
    dtype = given._node.dtype if isinstance(given, Handle) else np.dtype(given)
    if (found := _SUPPORTED.get(dtype if dtype.isnative else dtype.newbyteorder("="))) is not None:
        return found
    raise TypeError(f"Warpline has no dtype {dtype}. It has bool, integers, and real and complex floats.")


def dtype_or(given: DTypeLike | None, default: DType) -> DType:
    """The dtype that was asked for, if any."""
    return default if given is None else dtype_of(given)


def inexact(dtype: DType) -> DType:
    """Of a mean or a norm: integers become float64."""
    return dtype if dtype.kind in "fc" else float64


def working(*dtypes: DType) -> DType:
    """Of a factorisation or a transform: float16 becomes float32 too."""
    return np.result_type(float32, *map(inexact, dtypes))


def real_of(dtype: DType) -> DType:
    """Of a complex number's parts."""
    return {complex64: float32, complex128: float64}.get(dtype, dtype)


def complex_of(dtype: DType) -> DType:
    """Of a spectrum."""
    return np.result_type(inexact(dtype), complex64)


def summed(dtype: DType) -> DType:
    """Of a sum or a product: integers get 64 bits."""
    return {"b": int64, "i": int64, "u": uint64}.get(dtype.kind, dtype)


def _promotable(given: Any) -> Any:
    if isinstance(given, Number):
        return given.sample
    return given._node.dtype if isinstance(given, Handle) else given
