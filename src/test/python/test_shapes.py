import itertools
import json

import numpy as np
import pytest

from client import agrees, close, dtypes, random, refused, run, send

CUBE = (4, 5, 6)


def frames(x, size, hop):
    if size > x.shape[-1]:
        return np.empty((*x.shape[:-1], 0, size), x.dtype)
    return np.lib.stride_tricks.sliding_window_view(x, size, axis=-1)[..., ::hop, :]


CASES = [
    *(("reshape", np.reshape, {"shape": shape}) for shape in [(-1,), (2, -1, 3), (7, -1), (-1, -1), (0, -1), ()]),
    *(("permute_dims", np.permute_dims, {"axes": axes}) for axes in [None, (-1, 0, 1), (0, 0, 1), (1, 0)]),
    *(("expand_dims", np.expand_dims, {"axis": axis}) for axis in [0, -1, (0, -2), (1, 1), 4]),
    *(("diagonal", np.linalg.diagonal, {"offset": offset}) for offset in [0, 2, -1, 9, -9]),
    *(("trace", np.linalg.trace, {"offset": offset}) for offset in [0, -2, 9]),
    *(
        (f.__name__, f, {"axes": axes})
        for f in [np.fft.fftshift, np.fft.ifftshift]
        for axes in [(0,), (1, -1, 1), (3,)]
    ),
    ("matrix_transpose", np.linalg.matrix_transpose, {}),
]


@pytest.mark.parametrize(("op", "reference", "params"), CASES)
def test_rearranging(op, reference, params):
    for shape in CUBE, (3, 0, 2), (1, 1), (5,):
        for order in "CF":
            agrees(op, reference, np.asarray(random(shape), order=order), **params)


@dtypes
def test_transposes_across_tiles(dtype):
    for shape in (16, 16), (2, 33, 65), (100, 15):
        agrees("matrix_transpose", np.linalg.matrix_transpose, random(shape, dtype))
    agrees("permute_dims", np.permute_dims, random((17, 3, 2, 40), dtype), axes=(2, 3, 1, 0))


def test_slices_and_frames():
    x = random(CUBE)
    for start, stop, step in itertools.product([None, 1, -2, 9, -9], [None, 0, -1, 9, -9], [None, 2, -1, -3, 2**62]):
        close(run("slice", x, axis=-2, start=start, stop=stop, step=step), x[:, start:stop:step])
    refused("slice", x, step=0)
    for size, hop in (1, 1), (4, 2), (2, 5), (6, 9), (7, 1):
        agrees("frame", frames, np.asfortranarray(x), size=size, hop=hop)
    refused("frame", x, size=2, hop=0)


@pytest.mark.parametrize("axis", [0, -1, None, 2])
def test_concat(axis):
    for left, right in ((2, 3), (2, 3)), ((0, 3), (4, 3)), ((2, 3), (3,)), ((), ()):
        a, b = random(left, "int16"), random(right, "float32")
        agrees("concat", lambda a, b, axis: np.concat([a, b], axis=axis), a, b, axis=axis)


@pytest.mark.parametrize("axis", [None, 0, 1, -1, 3])
@pytest.mark.parametrize("index_dtype", ["int8", "uint32", "int64"])
def test_take(axis, index_dtype):
    x = np.asfortranarray(random(CUBE, "complex64"))
    for indices in 3, [0, -4, 2], [[1], [3]], [], [4], [-6]:
        agrees("take", np.take, x, np.array(indices).astype(index_dtype), axis=axis)
    for shape in (4, 5, 6), (1, 5, 2), (4, 9, 1), (7,):
        agrees("take_along_axis", np.take_along_axis, x, random(shape, index_dtype) // 3, axis=axis)


def test_indices_are_checked():
    x = random((5,))
    for wild in np.int64([-(2**63)]), np.int64([2**63 - 1]), np.uint64([2**64 - 1]), np.float64([1]):
        for op in "take", "take_along_axis":
            assert "indices" in refused(op, x, wild)["detail"]
    refused("take", np.zeros(0), np.int64([0]))


def test_documents_carry_indices_and_nested_parameters():
    def result(**job):
        return json.loads(send("/v1/jobs", json.dumps(job)))["outputs"]["result"]["data"]

    assert result(op="take", inputs={"x": {"dtype": "float16", "data": [5, 6]}, "indices": [1.0, -2]}) == [6, 5]
    assert result(op="tensordot", params={"axes": [[0], [1]]}, inputs={"a": [1, 2], "b": [[3, 4]]}) == [11]
