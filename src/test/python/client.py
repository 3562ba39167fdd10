"""Calls the service on 127.0.0.1:$WARPLINE_PORT, and compares its answers with a reference's."""

import functools
import http.client
import io
import json
import os
import warnings
from urllib.parse import urlencode

import numpy as np
import pytest

FLOATS = ["float32", "float64", "complex64", "complex128"]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
DTYPES = ["bool", *INTEGERS, "float16", *FLOATS]
SEED = int(os.environ.get("SEED", "1"))
floats = pytest.mark.parametrize("dtype", FLOATS)
dtypes = pytest.mark.parametrize("dtype", DTYPES)


class RefusedError(Exception):
    def __init__(self, problem):
        super().__init__(problem["detail"])
        self.problem = problem


def request(method, path, body=None, **headers):
    """The response and its content. A dict is sent as JSON."""
    connection = http.client.HTTPConnection("127.0.0.1", int(os.environ.get("WARPLINE_PORT", "8080")), timeout=300)
    try:
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        response = connection.getresponse()
        content = response.read()
    finally:
        connection.close()
    if response.status >= 300:
        raise RefusedError(json.loads(content))
    return response, content


def send(path, body, **headers):
    """Without the header, a GPU would answer most of these jobs before their own kernels were compiled."""
    response, content = request("POST", path, body, Prefer="compiled", **headers)
    assert response.status == 200
    return content


def npy(*arrays):
    body = io.BytesIO()
    for array in arrays:
        np.save(body, array)
    return body.getvalue()


def step(name, op, params=None, **inputs):
    return {"id": name, "op": op, "inputs": inputs, "params": params or {}}


def save(name, inputs, *steps, **fields):
    return request("PUT", f"/v1/pipelines/{name}", {"inputs": inputs, "steps": steps, **fields})[0]


def prepare(document):
    return json.loads(request("POST", "/v1/prepared", document)[1])["op"]


def put(name, array):
    request("PUT", f"/v1/tensors/{name}", npy(array))
    return {"tensor": name}


def get(name):
    return np.load(io.BytesIO(request("GET", f"/v1/tensors/{name}")[1]))


def run(op, *arrays, **params):
    query = urlencode({name: str(value) for name, value in params.items()})
    content = send(f"/v1/ops/{op}?{query}", npy(*arrays), Accept="application/x-npy")
    stream, outputs = io.BytesIO(content), []
    while stream.tell() < len(content):
        outputs.append(np.load(stream))
    return outputs[0] if len(outputs) == 1 else outputs


def refused(op, *arrays, code="invalid-argument", **params):
    with pytest.raises(RefusedError) as caught:
        run(op, *arrays, **params)
    assert caught.value.problem["code"] == code, caught.value
    return caught.value.problem


def random(shape, dtype="float64", salt=0):
    """The same for the same arguments, so a test does not depend on which others ran."""
    rng, kind = np.random.default_rng([SEED, salt, *shape]), np.dtype(dtype).kind
    if kind in "biu":
        return np.asarray(rng.integers(-9 if kind == "i" else 0, 2 if kind == "b" else 10, shape)).astype(dtype)
    values = rng.standard_normal(shape)
    return np.asarray(values + 1j * rng.standard_normal(shape) if kind == "c" else values).astype(dtype)


def wide(x):
    return x.astype(np.result_type(x, np.float64)) if x.dtype.kind in "fc" else x


def close(got, want, dtype=None, roundings=16):
    """The same shape, dtype and non-finite parts, and an error of a few roundings of the largest entry."""
    want = np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, np.dtype(dtype or want.dtype))
    if got.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, want)
        return
    with np.errstate(over="ignore"):
        rounded = want.astype(got.dtype)
    limits = np.finfo(got.dtype)
    largest = float(np.abs(wide(rounded)[np.isfinite(rounded)]).max(initial=0))
    allowed = min(roundings, 2 if limits.bits == 16 else roundings) * float(limits.eps) * largest
    for part in np.real, np.imag:
        np.testing.assert_allclose(wide(part(got)), wide(part(rounded)), 0, allowed + float(limits.smallest_subnormal))


@functools.cache
def declaration_of(op):
    return json.loads(request("GET", f"/v1/ops/{op}")[1])


def agrees(op, reference, *arrays, roundings=16, **params):
    """The reference's dtype and its values in double precision, or a 400 where it raises."""
    # Both sides refuse a call that the test has got wrong, which would pass for agreement.
    declared = declaration_of(op)
    assert set(params) <= {param["name"] for param in declared["params"]}, f"{op} lacks one of {list(params)}"
    least = len(declared["inputs"]) - len(declared.get("optional_inputs", []))
    most = len(arrays) if declared.get("more_inputs") else len(declared["inputs"])
    assert least <= len(arrays) <= most, f"{op} takes {declared['inputs']}"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            like = np.asarray(reference(*arrays, **params))
        except (ValueError, TypeError, IndexError):
            refused(op, *arrays, **params)
            return
        close(run(op, *arrays, **params), reference(*map(wide, arrays), **params), like.dtype, roundings)
