"""Requests as NumPy and other clients write them, on every route that reads one."""

import gzip
import io
import json
import uuid
import zlib
from urllib.parse import quote

import numpy as np
import pytest

from client import DTYPES, RefusedError, get, npy, request, send, step

SPELLINGS = [
    *(name for name, kind in np.sctypeDict.items() if np.dtype(kind).name in DTYPES),
    *(order + code for order in ["", *"<>=|"] for code in np.typecodes["All"] if np.dtype(code).name in DTYPES),
    *(order + np.dtype(name).str[1:] for order in ["", *"<>=|"] for name in DTYPES),
]


def post(path, body, **headers):
    return request("POST", path, body, **headers)[1]


def result(content):
    return json.loads(content)["outputs"]["result"]


def test_every_spelling_of_a_dtype_is_read_as_numpy_reads_it():
    for spelling in SPELLINGS:
        dtype = np.dtype(spelling)
        header = f"{{'descr': {spelling!r}, 'fortran_order': False, 'shape': (2,)}}\n".encode()
        file = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + np.array([1, 0], dtype).tobytes()
        echoed = np.load(io.BytesIO(post("/v1/ops/reshape?shape=2", file)))
        assert (echoed.dtype.name, echoed.tolist()) == (dtype.name, np.load(io.BytesIO(file)).tolist()), spelling
        empty = {"x": {"dtype": spelling, "data": []}}
        assert result(post("/v1/ops/reshape?shape=0", empty))["dtype"] == dtype.name, spelling


@pytest.mark.parametrize(("spelling", "name"), [("FP32", "float32"), ("double", "float64"), ("<f4", "float32")])
def test_parameters_tensors_and_pipelines_take_the_same_spellings(spelling, name):
    assert result(post(f"/v1/ops/astype?dtype={quote(spelling)}", {"x": [1]}))["dtype"] == name
    request("PUT", "/v1/tensors/spelt", {"dtype": spelling, "data": [1, None, "-Inf"]})
    np.testing.assert_array_equal(get("spelt"), np.array([1, np.nan, -np.inf], name), strict=True)
    inputs = [{"name": "x", "dtype": spelling}]
    request("PUT", "/v1/pipelines/spelt", {"inputs": inputs, "steps": [step("s", "abs", x="x")]})
    assert result(post("/v1/ops/spelt", {"x": [-1]})) == {"dtype": name, "shape": [1], "data": [1]}
    request("DELETE", "/v1/pipelines/spelt")
    request("DELETE", "/v1/tensors/spelt")


@pytest.mark.parametrize(
    ("headers", "encode"),
    [
        ({"Content-Type": "text/plain;charset=UTF-8"}, bytes),
        ({"Content-Encoding": "gzip"}, gzip.compress),
        ({"Content-Encoding": "deflate"}, zlib.compress),
        ({"Content-Encoding": "X-GZIP"}, lambda body: iter([gzip.compress(body[:5]), gzip.compress(body[5:])])),
    ],
    ids=["text", "gzip", "deflate", "gzip in chunks"],
)
def test_every_route_reads_it(headers, encode):
    def send(method, path, body, **more):
        sent = body if isinstance(body, bytes) else json.dumps(body).encode()
        return request(method, path, encode(sent), **headers, **more)

    x = np.arange(100_000.0)
    assert np.load(io.BytesIO(send("POST", "/v1/ops/sum", npy(x))[1])) == x.sum()
    name = f"encoded-{uuid.uuid4()}"
    send("PUT", f"/v1/tensors/{name}", [1, 2])
    send("PUT", f"/v1/pipelines/{name}", {"inputs": ["x"], "steps": [step("s", "sum", x="x")]})
    job = {"op": name, "inputs": {"x": {"tensor": name}}}
    assert result(send("POST", "/v1/jobs", job)[1])["data"] == 3
    location = send("POST", "/v1/jobs", job, Prefer="respond-async")[0].headers["Location"]
    request("GET", f"{location}?wait=60")
    assert result(request("GET", f"{location}/result")[1])["data"] == 3
    inference = {"inputs": [{"name": "x", "datatype": "FP64", "shape": [2], "data": [1, 2]}]}
    assert json.loads(send("POST", "/v2/models/sum/infer", inference)[1])["outputs"][0]["data"] == [3]
    for path in location, f"/v1/pipelines/{name}", f"/v1/tensors/{name}":
        request("DELETE", path)


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1"])
def test_another_sites_page_is_refused_though_text_is_read(origin):
    with pytest.raises(RefusedError) as caught:
        post("/v1/ops/sum", {"x": [1]}, Origin=origin, **{"Content-Type": "text/plain"})
    assert caught.value.problem["code"] == "forbidden"


def test_an_empty_value_names_both_things_it_could_mean():
    with pytest.raises(RefusedError, match=r"none.*\[\]"):
        post("/v1/ops/sum?axis=", {"x": [1, 2]})
    assert result(post("/v1/ops/sum?axis=none", {"x": [1, 2]}))["data"] == 3
    assert result(post("/v1/ops/sum?axis=[]", {"x": [1, 2]}))["data"] == [1, 2]
    assert result(post("/v1/jobs", {"op": "sum", "params": {"axis": []}, "inputs": {"x": [1, 2]}}))["data"] == [1, 2]


def test_the_example_of_every_built_in_is_a_short_job_that_runs():
    built_ins = [entry for entry in json.loads(request("GET", "/v1/ops")[1])["ops"] if "revision" not in entry]
    assert len(built_ins) > 100
    for entry in built_ins:
        assert entry["family"] and len(json.dumps(entry["example"])) < 2000, entry["name"]
        outputs = json.loads(send("/v1/jobs", entry["example"]))["outputs"]
        assert list(outputs)[: len(entry["outputs"])] == entry["outputs"]
        for output in outputs.values():
            assert np.isfinite(np.array(output["data"], float)).all(), entry["name"]
