"""Arrays as .npy files in the bodies of requests and answers. Their elements are not copied on the way."""

import functools
import io
import secrets
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from .connection import Answer
from .progress import PIECE_BYTES, Progress

JSON = "application/json"
NPY = "application/x-npy"

# NumPy takes longer over a header than a small job takes, and loops repeat theirs.
MAX_CACHED_HEADERS = 1024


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


def read_arrays(answer: Answer) -> list[NDArray[Any]]:
    """The .npy files of an answer, which lie back to back."""
    arrays: list[NDArray[Any]] = []
    if answer.size_bytes == 0:
        return arrays
    with Progress("Fetching", answer.size_bytes or 0) as progress:
        while magic := answer.read(npy.MAGIC_LEN):
            length = answer.read(2 if npy.read_magic(io.BytesIO(magic)) == (1, 0) else 4)
            shape, is_fortran, dtype = _parsed(length, answer.read(int.from_bytes(length, "little")))
            array = np.empty(shape[::-1] if is_fortran else shape, dtype)
            elements = _bytes_of(array)
            for start in range(0, len(elements), PIECE_BYTES):
                answer.fill(piece := elements[start : start + PIECE_BYTES])
                progress.advance(len(piece))
            arrays.append(array.T if is_fortran else array)
    return arrays


@functools.lru_cache(MAX_CACHED_HEADERS)
def _parsed(length: bytes, header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    read_header = npy.read_array_header_1_0 if len(length) == 2 else npy.read_array_header_2_0
    return read_header(io.BytesIO(length + header))


def _file_of(array: NDArray[Any]) -> list[bytes | memoryview]:
    array = np.asarray(array, order="C")
    return [_header_of(array.dtype, array.shape), _bytes_of(array)]


@functools.lru_cache(MAX_CACHED_HEADERS)
def _header_of(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return header.getvalue()


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
