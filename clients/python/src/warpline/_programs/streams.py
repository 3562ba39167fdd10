"""Saves a stream, which runs a pipeline on every record of a Kafka topic."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from warpline._api.array import Array
from warpline._api.dtypes import dtype_of
from warpline._graph.documents import json_elements, json_number
from warpline._service.bodies import json_body
from warpline._service.client import read_nothing
from warpline._service.current import current_client

from .stored import path_of


def save_stream(name: str, document: Mapping[str, Any]) -> None:
    """Saves a stream on the service, which starts it. One of that name is replaced, and keeps its place and state.

    Args:
        name: The stream's name.
        document: The fields of ``PUT /v1/streams/{name}``. They may hold NumPy's arrays, scalars and dtypes, and this
            package's arrays. As the ``initial`` of a state, an array keeps its dtype and shape.
    """
    body = json_body(json.dumps(_written(document, ())).encode())
    current_client().request("PUT", path_of("streams", name), body, read_nothing)


def _written(value: Any, path: tuple[Any, ...]) -> Any:
    """``path`` holds the keys that lead to the value."""
    match value, path:
        case Mapping(), _:
            return {key: _written(item, (*path, key)) for key, item in value.items()}
        case np.ndarray() | np.generic() | Array() | complex(), ("state", _, "initial"):
            array = np.asarray(value)
            return {"dtype": dtype_of(array.dtype).name, "shape": array.shape, "data": json_elements(array)}
        case np.ndarray() | np.generic() | Array(), _:
            return _written(value.tolist(), path)
        case list() | tuple(), _:
            return [_written(item, (*path, place)) for place, item in enumerate(value)]
        case int() | float(), _:
            return json_number(value)
        case str() | None, _:
            return value
        case np.dtype(byteorder=">"), _:
            raise ValueError(f"{_spelled(path)} cannot hold a byte order. Give {value.name} with the byte_order 'big'.")
        case np.dtype() | type(), _:
            return dtype_of(value).name
    raise TypeError(f"{_spelled(path)} cannot be of type {type(value).__name__}.")


def _spelled(path: tuple[Any, ...]) -> str:
    return "document" + "".join(f"[{key!r}]" for key in path)
