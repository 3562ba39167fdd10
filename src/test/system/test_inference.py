"""The Open Inference Protocol, through NVIDIA's own client."""

import gzip
import json

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from processes import ROOT, service

KEY = {"Authorization": "Bearer key"}
DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
]
rng = np.random.default_rng(0)


@pytest.fixture(scope="module")
def warpline(tmp_path_factory):
    settings = {"WARPLINE_API_KEYS": "default:key", "WARPLINE_PRELOAD_DIR": "seeds/preload"}
    with service(tmp_path_factory.mktemp("inference"), WARPLINE_MAX_REQUEST_SIZE="32M", **settings) as started:
        yield started
        assert "warpline_jobs_in_flight 0.0" in started.scrape()
        assert "ERROR" not in started.log.read_text()


@pytest.fixture
def client(warpline):
    with triton.InferenceServerClient(warpline.address, concurrency=8) as opened:
        yield opened


def inputs_of(arrays, binary=True):
    inputs = []
    for name, array in arrays.items():
        inputs.append(triton.InferInput(name, list(array.shape), np_to_triton_dtype(array.dtype)))
        inputs[-1].set_data_from_numpy(array, binary_data=binary)
    return inputs


def infer(client, model, arrays, binary=True, **options):
    # The client adds to the headers that it is given.
    return client.infer(model, inputs_of(arrays, binary), headers=dict(KEY), **options)


def pairs(array):
    return np.stack([array.real, array.imag], -1)


def test_health_needs_no_key_and_the_rest_does(client):
    assert client.is_server_live()
    assert client.is_server_ready()
    assert client.is_model_ready("solve", "1", headers=KEY)
    assert not client.is_model_ready("solve", "2", headers=KEY)
    assert not client.is_model_ready("absent", headers=KEY)
    assert "binary_tensor_data" in client.get_server_metadata(headers=KEY)["extensions"]
    with pytest.raises(InferenceServerException, match=r"\[401\] Send a key"):
        client.get_server_metadata()


def test_every_operation_and_pipeline_is_a_model(warpline, client):
    operations = json.loads(warpline.send("GET", "/v1/ops", None, KEY)[1])["ops"]
    index = client.get_model_repository_index(headers=KEY)
    assert index == [{"name": op["name"], "version": "1", "state": "READY"} for op in operations]
    for op in operations:
        metadata = client.get_model_metadata(op["name"], headers=KEY)
        config = client.get_model_config(op["name"], "1", headers=KEY)
        for side in ["input", "output"]:
            assert [port["name"] for port in metadata[side + "s"]] == op[side + "s"]
            assert [port["name"] for port in config[side]] == op[side + "s"]
    assert client.get_model_metadata("take", headers=KEY)["inputs"][1]["datatype"] == "INT64"


def test_a_pipelines_declared_inputs_are_its_metadata(warpline, client):
    declared = {"name": "x", "dtype": "complex128", "shape": [-1, 3]}
    document = {"inputs": [declared], "steps": [{"id": "y", "op": "abs", "inputs": {"x": "x"}}]}
    assert warpline.send("PUT", "/v1/pipelines/typed", document, KEY)[0] == 201
    port = {"name": "x", "datatype": "FP64", "shape": [-1, 3, 2]}
    assert client.get_model_metadata("typed", headers=KEY)["inputs"] == [port]
    result = infer(client, "typed", {"x": pairs(np.full((1, 3), 3 + 4j))}, parameters={"complex": True})
    assert result.as_numpy("result").tolist() == [[5, 5, 5]]


def test_a_preloaded_pipeline_gives_its_seeds_answer(client):
    job, expected = (
        json.loads((ROOT / f"seeds/matched-filter/{name}.json").read_text()) for name in ["job", "expected"]
    )
    given = job["inputs"]["x"]
    result = infer(client, "matched-filter", {"x": np.array(given["data"] if isinstance(given, dict) else given)})
    for name, tensor in expected.items():
        np.testing.assert_allclose(result.as_numpy(name), tensor["data"], atol=1e-5)


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_datatype_comes_back_as_it_went(client, dtype, binary):
    x = rng.integers(0, 100, (3, 4)).astype(dtype)
    if x.dtype.kind in "iu":
        x[0, :2] = np.iinfo(dtype).min, np.iinfo(dtype).max
    elif x.dtype.kind == "f":
        x[0] = np.nan, np.inf, -np.inf, 0.1
    outputs = [triton.InferRequestedOutput("result", binary_data=binary)]
    result = infer(client, "matrix_transpose", {"x": x}, binary, outputs=outputs)
    np.testing.assert_array_equal(result.as_numpy("result"), x.T, strict=True)


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("shape", [(), (0, 3), (300, 1000)])
def test_scalars_and_empty_and_large_tensors(client, shape, binary):
    x = np.asarray(rng.random(shape))
    outputs = [triton.InferRequestedOutput("result", binary_data=binary)]
    result = infer(client, "negative", {"x": x}, binary, outputs=outputs)
    np.testing.assert_array_equal(result.as_numpy("result"), -x, strict=True)


@pytest.mark.parametrize("compression", [None, "gzip", "deflate"])
def test_a_batch_with_parameters_and_compression(client, compression):
    a, b = rng.random((500, 16, 16)) + 16 * np.eye(16), rng.random((500, 16))
    a[7] = 0
    result = infer(
        client,
        "solve",
        {"b": b, "a": a},
        model_version="1",
        request_id="mine",
        priority=1,
        timeout=60_000_000,
        parameters={"rhs": "vector", "on_error": "nan"},
        request_compression_algorithm=compression,
        response_compression_algorithm=compression,
    )
    good = result.as_numpy("status") == 0
    assert np.flatnonzero(~good).tolist() == [7]
    np.testing.assert_allclose(result.as_numpy("result")[good], np.linalg.solve(a[good], b[good, :, None])[..., 0])
    assert result.get_response()["id"] == "mine"


def test_outputs_are_chosen_ordered_and_encoded_one_by_one(client):
    a = rng.random((60, 60))
    outputs = [triton.InferRequestedOutput("Vh", binary_data=False), triton.InferRequestedOutput("S")]
    result = infer(client, "svd", {"a": a}, outputs=outputs)
    assert [(out["name"], "data" in out) for out in result.get_response()["outputs"]] == [("Vh", True), ("S", False)]
    np.testing.assert_allclose(np.linalg.norm(a @ result.as_numpy("Vh").T, axis=0), result.as_numpy("S"))


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_numbers_are_pairs(client, dtype, binary):
    x = (rng.random((3, 8)) + 1j * rng.random((3, 8))).astype(dtype)
    result = infer(client, "fft", {"x": pairs(x)}, binary, parameters={"complex": True, "axis": 0})
    np.testing.assert_allclose(result.as_numpy("result"), pairs(np.fft.fft(x, axis=0)), atol=1e-5, strict=True)
    assert result.get_output("result")["parameters"]["complex"]
    unasked = infer(client, "fft", {"x": pairs(x)}, binary)
    np.testing.assert_allclose(unasked.as_numpy("result"), pairs(np.fft.fft(pairs(x))), atol=1e-5)
    picked = infer(
        client, "take", {"x": pairs(x[0]), "indices": np.array([5, 1])}, binary, parameters={"complex": True}
    )
    np.testing.assert_array_equal(picked.as_numpy("result"), pairs(x[0, [5, 1]]))


def test_statistics_count_concurrent_requests(client):
    pending = [client.async_infer("prod", inputs_of({"x": np.array([n, 2.0])}), headers=dict(KEY)) for n in range(20)]
    assert [request.get_result().as_numpy("result") for request in pending] == list(range(0, 40, 2))
    with pytest.raises(InferenceServerException):
        infer(client, "prod", {"x": np.ones(2)}, parameters={"axis": 5})
    (counted,) = client.get_inference_statistics("prod", headers=KEY)["model_stats"]
    assert counted["inference_count"] == counted["inference_stats"]["queue"]["count"] == 20
    assert counted["inference_stats"]["fail"]["count"] == 1
    assert 1 <= counted["execution_count"] <= 20
    assert counted in client.get_inference_statistics(headers=KEY)["model_stats"]


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("invv", {}, r"\[404\].*'inv'"),
        ("inv", {"model_version": "2"}, r"\[404\].*only version 1"),
        ("inv", {}, r"\[422\].*singular"),
        ("inv", {"parameters": {"on_eror": "nan"}}, r"\[400\].*'on_error'"),
        ("inv", {"parameters": {"store": "kept"}}, r"\[400\].*/v1/ops"),
        ("inv", {"parameters": {"complex": "perhaps"}}, r"\[400\].*complex"),
        ("inv", {"outputs": [triton.InferRequestedOutput("reslt")]}, r"\[400\].*'result'"),
        ("inv", {"outputs": [triton.InferRequestedOutput("result", class_count=2)]}, r"\[400\].*classification"),
        ("solve", {}, r"\[400\].*'b' is missing"),
    ],
)
def test_the_client_raises_the_cause(client, model, options, message):
    with pytest.raises(InferenceServerException, match=message):
        infer(client, model, {"a": np.zeros((2, 2))}, **options)


def test_what_other_clients_add_is_ignored_and_what_they_need_is_there(warpline):
    note = {"parameters": {"content_type": "np", "headers": None}}
    request = {
        "model_name": "sum",
        "model_version": "1",
        **note,
        "inputs": [{"name": "x", "datatype": "float32", "shape": [2], "data": [1, 2]} | note],
        "outputs": [{"name": "result"} | note],
    }
    status, body = warpline.send("POST", "/v2/models/sum/infer", json.dumps(request).encode(), KEY)
    assert status == 200
    assert json.loads(body)["outputs"] == [{"name": "result", "datatype": "FP32", "shape": [], "data": [3]}]
    assert json.loads(warpline.send("GET", "/v2/models/sum/ready", None, KEY)[1]) == {"name": "sum", "ready": True}


def raw(size=8, **fields):
    described = {"name": "x", "datatype": "FP32", "shape": [2], "parameters": {"binary_data_size": size}}
    return json.dumps({"inputs": [described | fields]}).encode()


@pytest.mark.parametrize(
    ("header", "rest", "headers", "status", "words"),
    [
        (raw(), bytes(7), {}, 400, "only 7 more"),
        (raw(), bytes(9), {}, 400, "1 bytes follow"),
        (raw(4), bytes(4), {}, 400, "takes 8 bytes"),
        (raw(-8), b"", {}, 400, "from 0"),
        (raw(datatype="BYTES"), bytes(8), {}, 400, "datatype"),
        (raw(data=[1, 2]), bytes(8), {}, 400, "either"),
        (raw(parameters=None, data=[1, 2, 3]), b"", {}, 400, "shape"),
        (raw(), bytes(8), {"Inference-Header-Content-Length": "9999"}, 400, "9999"),
        (raw(), bytes(8), {"Inference-Header-Content-Length": "0"}, 400, "Inference-Header-Content-Length"),
        (raw(parameters=None, data=["AACAPwAAAEA="]), b"", {}, 400, "Base64"),
        (raw(), bytes(8), {"Content-Encoding": "br"}, 415, "gzip"),
        (gzip.compress(raw())[:-5], b"", {"Content-Encoding": "gzip"}, 400, "not whole gzip"),
        (gzip.compress(bytes(33 << 20)), b"", {"Content-Encoding": "gzip"}, 413, "WARPLINE_MAX_REQUEST_SIZE"),
        (b"", b"", {}, 400, "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_body_gets_an_error_that_names_the_fault(warpline, header, rest, headers, status, words):
    headers = KEY | {"Inference-Header-Content-Length": str(len(header))} | headers
    got, body = warpline.send("POST", "/v2/models/sum/infer", header + rest, headers)
    assert got == status
    assert words in json.loads(body)["error"]
