"""The array."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

import warpline as wl
from warpline._graph.evaluation import fetch
from warpline._graph.lengths import UNKNOWN, is_known
from warpline._graph.nodes import DType

from .indexing import Slice, assign, select
from .info import Device, check_device
from .keys import Selection
from .methods import Methods
from .missing import missing
from .number import Number
from .operands import Operand

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
_DLPACK_CPU = (1, 0)
_NUMPY_DELEGATES = frozenset([*vars(Methods), "amax", "amin", "around"])


class Array(Methods):
    """An array that lives on the service. Make one with ``asarray`` or another function.

    Its dtype and shape are known at once. Its values are computed when something asks for them: ``numpy.asarray``,
    ``float``, ``bool``, ``repr`` or ``warpline.eval``. An assignment leaves the arrays that were derived from this one
    as they are. As in NumPy, it reaches the array that this one is a slice, a transpose or a reshape of.
    """

    __slots__ = ()
    # With this, NumPy's arrays leave operators to ours.
    __array_priority__ = 100

    @property
    def dtype(self) -> DType:
        """The type of its elements."""
        return self._node.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis. In a pipeline, a length that was left open is a number that the service fills in."""
        node = self._node
        if is_known(node.shape):
            return node.shape
        lengths = (Number.length_of(node, axis) if n is UNKNOWN else n for axis, n in enumerate(node.shape))
        return cast(tuple[int, ...], tuple(lengths))

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._node.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        node = self._node
        return math.prod(node.shape) if is_known(node.shape) else cast(int, Number.length_of(node, None))

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes of all its elements."""
        return self.size * self.itemsize

    @property
    def device(self) -> Device:
        """The service."""
        return Device()

    @property
    def T(self) -> Array:
        """With its axes reversed."""
        return wl.permute_dims(self, tuple(reversed(range(self.ndim))))

    @property
    def mT(self) -> Array:
        """With its last two axes swapped."""
        return wl.matrix_transpose(self)

    @property
    def real(self) -> Array:
        """The real part."""
        return wl.real(self)

    @property
    def imag(self) -> Array:
        """The imaginary part."""
        return wl.imag(self)

    def copy(self) -> Array:
        """Another array with the same values. It costs nothing."""
        return Array(self._node)

    def view(self, dtype: DTypeLike | None = None) -> Array:
        """``x[...]``. NumPy's can also read the bytes as another dtype, which is refused here."""
        if dtype is not None and np.dtype(dtype) != self.dtype:
            raise TypeError(f"The bytes of {self.dtype} cannot be read as {np.dtype(dtype)}. astype converts values.")
        return self[...]

    def item(self) -> Any:
        """Its only element, as a Python number."""
        return fetch(self._node).item()

    def tolist(self) -> Any:
        """Its elements, as nested lists."""
        return fetch(self._node).tolist()

    def to_device(self, device: Device, /, *, stream: None = None) -> Array:
        """Itself, since there is only one device."""
        check_device(device)
        return self

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(
                f"Warpline has the versions {', '.join(API_VERSIONS)} of the standard, not {api_version!r}."
            )
        return wl

    def __getitem__(self, key: Any, /) -> Array:
        selection = Selection(key, self._node.shape)
        part = Array(select(self._node, selection))
        return part._taken_from(self, Slice(selection, key)) if selection.is_view() else part

    def __setitem__(self, key: Any, value: Operand, /) -> None:
        selection = Selection(key, self._node.shape)
        if selection.is_basic and isinstance(value, Array):
            whole, view = value._view_of()
            # Python ends `x[key] += v` by assigning the part, whose change has already reached x.
            if whole is self and isinstance(view, Slice) and view.key is key:
                return
        self._change(lambda node: assign(node, selection, value))

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("An array of rank 0 has no length.")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        length = len(self)
        if self.ndim == 1 and not self._node.is_traced:
            # Single elements are usually read next, which would take a job for each.
            fetch(self._node)
        return (self[index] for index in range(length))

    def __contains__(self, value: Operand) -> bool:
        return bool(wl.any(wl.equal(self, value)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is not False:
            return np.array(fetch(self._node), dtype)
        shared = np.asarray(fetch(self._node), dtype, copy=False).view()
        shared.flags.writeable = False
        return shared

    def __array_function__(self, function: Callable[..., Any], _: object, args: Any, kwargs: Any) -> Any:
        # NumPy hands some functions to the method of their name, with keywords that ours do not have.
        if function.__name__ in _NUMPY_DELEGATES:
            args = (*map(_fetched, args[:1]), *args[1:])
            kwargs = {name: value if name == "out" else _fetched(value) for name, value in kwargs.items()}
        return np.empty(0).__array_function__(function, (np.ndarray,), args, kwargs)

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        # Before version 1, DLPack cannot mark memory as read-only.
        is_shared = copy is False and max_version is not None and max_version >= (1, 0)
        value = self.__array__(copy=not is_shared)
        return value.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device)

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return _DLPACK_CPU

    def __bool__(self) -> bool:
        if math.prod(self._node.shape) != 1:
            raise ValueError(f"An array of shape {self._node.shape} is neither true nor false. Use any or all.")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._scalar(), ndigits)

    def __trunc__(self) -> int:
        return int(self)

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"An array of {self.dtype} cannot be used as an integer.")
        return int(self)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, _: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return wl.asarray, (fetch(self._node),)

    def __repr__(self) -> str:
        if self._node.is_traced:
            return f"Array(<traced>, shape={self._node.shape}, dtype={self.dtype})"
        value = fetch(self._node)
        is_abridged = value.size > np.get_printoptions()["threshold"] or (value.size == 0 and value.ndim > 1)
        suffix = f", {f'shape={value.shape}, ' if is_abridged else ''}dtype={self.dtype})"
        return f"Array({np.array2string(value, separator=', ', prefix='Array(', suffix=',')}{suffix}"

    def __str__(self) -> str:
        return repr(self) if self._node.is_traced else str(fetch(self._node))

    def __format__(self, format_spec: str) -> str:
        return format(self._scalar(), format_spec) if format_spec else str(self)

    # Type checkers would take any name for an attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise missing("'Array' object", name)

    def _scalar(self) -> Any:
        if math.prod(self._node.shape) != 1:
            raise TypeError(
                f"Only an array of one element is a Python number, but this one has shape {self._node.shape}."
            )
        return self.item()


def _fetched(given: object) -> object:
    return np.asarray(given) if isinstance(given, Array) else given
