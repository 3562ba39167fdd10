"""Arrays as .npy files in the bodies of requests and answers. Their elements are not copied on the way."""

import io
import secrets
from collections.abc import Iterable, Mapping
from http.client import HTTPResponse, IncompleteRead
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from .progress import PIECE_BYTES, Progress

JSON = "application/json"
NPY = "application/x-npy"


class Body(NamedTuple):
    content_type: str
    parts: list[bytes | memoryview]


def json_body(document: bytes) -> Body:
    return Body(JSON, [document])


def npy_body(arrays: Iterable[NDArray[Any]]) -> Body:
    return Body(NPY, [part for array in arrays for part in _file_of(array)])


def job_body(document: bytes, arrays: Mapping[str, NDArray[Any]]) -> Body:
    """A job document, in a form with these inputs if there are any."""
    if not arrays:
        return json_body(document)
    boundary = secrets.token_hex(16)
    files: dict[str, list[bytes | memoryview]] = {"job": [document]}
    files.update((name, _file_of(array)) for name, array in arrays.items())
    parts: list[bytes | memoryview] = []
    for name, file in files.items():
        parts += [f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n'.encode(), *file, b"\r\n"]
    return Body(f"multipart/form-data; boundary={boundary}", [*parts, f"--{boundary}--\r\n".encode()])


def read_arrays(answer: HTTPResponse) -> list[NDArray[Any]]:
    """The .npy files of an answer, which lie back to back."""
    arrays = []
    with Progress("Fetching", answer.length or 0) as progress:
        while magic := answer.read(npy.MAGIC_LEN):
            version = npy.read_magic(io.BytesIO(magic))
            read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
            shape, is_fortran, dtype = read_header(answer)
            array = np.empty(shape[::-1] if is_fortran else shape, dtype)
            rest = _bytes_of(array)
            while rest:
                count = answer.readinto(rest[:PIECE_BYTES])
                if count == 0:
                    raise IncompleteRead(b"", len(rest))
                rest = rest[count:]
                progress.advance(count)
            arrays.append(array.T if is_fortran else array)
    return arrays


def _file_of(array: NDArray[Any]) -> list[bytes | memoryview]:
    array = np.asarray(array, order="C")
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape})
    return [header.getvalue(), _bytes_of(array)]


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
