"""Asks the service to compute, now."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warpline._api.array import Array
from warpline._api.dtypes import dtype_of
from warpline._graph.evaluation import keep
from warpline._service.bodies import NPY, npy_body, read_arrays
from warpline._service.current import current_client

from .stored import path_of


def eval(*arrays: Array) -> None:
    """Computes the arrays in one job, waits for it, and leaves their values on the service."""
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeError(f"eval takes Warpline's arrays, not {type(array).__name__}. Unpack several with *.")
    keep([array._node for array in arrays])


def run(op: str, /, *arrays: ArrayLike, **params: Any) -> Any:
    """Runs one operation or saved pipeline, from NumPy arrays to a NumPy array, or a tuple of them.

    The keywords are its parameters, and options such as ``priority`` and ``timeout``.
    """
    if "store" in params:
        raise ValueError("run returns its results. To leave one on the service, use Warpline's arrays and eval.")
    values: list[NDArray[Any]] = [np.asarray(array) for array in arrays]
    for value in values:
        dtype_of(value.dtype)
    query = urlencode({name: _text_of(value) for name, value in params.items()})
    results = current_client().request(
        "POST", f"{path_of('ops', op)}?{query}", npy_body(values), read_arrays, {"Accept": NPY}
    )
    return results[0] if len(results) == 1 else tuple(results)


def _text_of(value: Any) -> str:
    if isinstance(value, type):
        return dtype_of(value).name
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{','.join(map(_text_of, value))}]"
    return str(value)
