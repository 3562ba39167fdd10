"""Asks the service to compute, now."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from numpy.typing import ArrayLike, NDArray

from warpline._api.array import Array
from warpline._api.dtypes import dtype_of
from warpline._graph.evaluation import keep
from warpline._graph.jobs import encode_call
from warpline._service.bodies import NPY, npy_body, read_arrays
from warpline._service.current import current_client
from warpline._shared.jobs import Fields, send_shared

from .stored import path_of


def eval(*arrays: Array) -> None:
    """Computes the arrays in one job, waits for it, and leaves their values on the service."""
    for array in arrays:
        if not isinstance(array, Array):
            raise TypeError(f"eval takes Warpline's arrays, not {type(array).__name__}. Unpack several with *.")
    keep([array._node for array in arrays])


def run(
    op: str, /, *arrays: ArrayLike, out: NDArray[Any] | tuple[NDArray[Any], ...] | None = None, **params: Any
) -> Any:
    """Runs one operation or saved pipeline, from NumPy arrays to a NumPy array, or a tuple of them.

    The keywords are its parameters, and options such as ``priority`` and ``timeout``. ``out`` is an array to write the
    result into, of its exact dtype and shape, or a tuple with one for each result. If the job fails, it may hold
    anything.
    """
    if "store" in params:
        raise ValueError("run returns its results. To leave one on the service, use Warpline's arrays and eval.")
    values: list[NDArray[Any]] = [np.asarray(array) for array in arrays]
    targets = () if out is None else out if isinstance(out, tuple) else (out,)
    if not all(isinstance(target, np.ndarray) and target.flags.writeable for target in targets):
        raise TypeError("out must be a NumPy array that can be written to, or a tuple of them.")
    for value in (*values, *targets):
        dtype_of(value.dtype)
    client, path = current_client(), path_of("ops", op)
    texts = {name: _text_of(value) for name, value in params.items()}

    def write(tensors: list[Fields], fields: Fields) -> bytes:
        return encode_call({"op": op, "params": texts, "inputs": tensors, **fields})

    if reply := send_shared(client, values, write, {}, out=targets):
        results = reply.values
    else:
        results = client.request("POST", f"{path}?{urlencode(texts)}", npy_body(values), read_arrays, {"Accept": NPY})
        results = _copied_into(targets, results) if targets else results
    return results[0] if len(results) == 1 else tuple(results)


def _copied_into(targets: tuple[NDArray[Any], ...], results: list[NDArray[Any]]) -> list[NDArray[Any]]:
    given, needed = ([f"{each.dtype.name} of shape {each.shape}" for each in arrays] for arrays in (targets, results))
    if given != needed:
        raise ValueError(f"out must be {' and '.join(needed)}, but is {' and '.join(given)}.")
    for target, result in zip(targets, results, strict=True):
        target[...] = result
    return list(targets)


def _text_of(value: Any) -> str:
    if isinstance(value, type):
        return dtype_of(value).name
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{','.join(map(_text_of, value))}]"
    return str(value)
