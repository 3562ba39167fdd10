"""Jobs with the most steps, inputs and outputs, in every format."""

import io
import json

import numpy as np
import pytest

from client import RefusedError, close, get, npy, request, run, save, send, step

MAX_STEPS = 10_000
MAX_TENSORS = 1024
NAMES = [f"x{index}" for index in range(MAX_TENSORS)]
INPUTS = {name: np.array([index, 0.5]) for index, name in enumerate(NAMES)}
STEPS = [step(f"minus-{name}", "negative", x=name) for name in NAMES]
OUTPUTS = [{"name": name, "from": f"minus-{name}"} for name in NAMES]
DOCUMENT = {"steps": STEPS, "outputs": OUTPUTS}
AS_JSON = {name: x.tolist() for name, x in INPUTS.items()}
NEGATED = {name: (-x).tolist() for name, x in INPUTS.items()}


@pytest.fixture(scope="module")
def widest():
    save("widest", NAMES, *STEPS, outputs=OUTPUTS)
    return "widest"


def data_of(content):
    return {name: output["data"] for name, output in json.loads(content)["outputs"].items()}


def refusal(method, path, body):
    with pytest.raises(RefusedError) as caught:
        request(method, path, body)
    return caught.value.problem["detail"]


def chain(length):
    """Adds 1 in each step. The names are as long as they may be."""
    names = ["x", *(f"{index:064}" for index in range(length))]
    return [step(name, "add", a=before, b=1) for before, name in zip(names, names[1:], strict=False)]


def test_json():
    assert data_of(send("/v1/jobs", DOCUMENT | {"inputs": AS_JSON})) == NEGATED


@pytest.mark.parametrize("prefer", ["", "respond-async, wait=200"])
def test_npy(widest, prefer):
    response, content = request("POST", f"/v1/ops/{widest}", npy(*INPUTS.values()), Prefer=prefer)
    files = io.BytesIO(content)
    assert {name: np.load(files).tolist() for name in response.headers["Warpline-Outputs"].split(",")} == NEGATED


def test_npz(widest):
    archive = io.BytesIO()
    np.savez(archive, **INPUTS)
    outputs = np.load(io.BytesIO(send(f"/v1/ops/{widest}", archive.getvalue())))
    assert {name: y.tolist() for name, y in outputs.items()} == NEGATED


def test_a_form():
    parts = {"job": json.dumps(DOCUMENT).encode()} | {name: npy(x) for name, x in INPUTS.items()}
    head = '--edge\r\nContent-Disposition: form-data; name="{}"\r\n\r\n'
    body = b"".join(head.format(name).encode() + content + b"\r\n" for name, content in parts.items()) + b"--edge--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=edge", "Accept": "application/json"}
    assert data_of(request("POST", "/v1/jobs", body, **headers)[1]) == NEGATED


def test_the_inference_protocol(widest):
    inputs = [{"name": name, "datatype": "FP64", "shape": [2], "data": x} for name, x in AS_JSON.items()]
    reply = send(f"/v2/models/{widest}/infer", {"inputs": inputs, "outputs": [{"name": name} for name in NAMES[::-1]]})
    assert {output["name"]: output["data"] for output in json.loads(reply)["outputs"]} == NEGATED


def test_every_output_kept_and_read_again(widest):
    kept = {name: f"widest-{name}" for name in NAMES}
    assert data_of(send("/v1/jobs", {"op": widest, "inputs": AS_JSON, "store": kept})) == {}
    close(get("widest-x7"), [-7, -0.5])
    assert data_of(send(f"/v1/ops/{widest}", {name: {"tensor": kept[name]} for name in NAMES})) == AS_JSON


def test_names_too_long_for_a_header_are_left_out_of_it():
    outputs = {f"{index:064}": "y" for index in range(MAX_TENSORS)}
    response, content = request("POST", "/v1/jobs", {"steps": [step("y", "abs", x=-1)], "outputs": outputs})
    assert "Warpline-Outputs" not in response.headers
    assert data_of(content) == dict.fromkeys(outputs, 1)


@pytest.mark.slow
def test_the_longest_pipeline_can_be_saved():
    document = {"inputs": [{"name": "x", "dtype": "float64", "shape": [2]}], "steps": chain(MAX_STEPS)}
    request("PUT", "/v1/pipelines/longest", json.dumps(document, indent=4))
    close(run("longest", np.array([0.0, 0.5])), [MAX_STEPS, MAX_STEPS + 0.5])
    longer = {"inputs": {"x": 1}, "steps": [step("y", "longest", x="x"), step("z", "abs", x="y")]}
    assert "10000 steps" in refusal("POST", "/v1/jobs", longer)
    request("DELETE", "/v1/pipelines/longest")


def test_one_more_is_refused():
    assert "10000 steps" in refusal("POST", "/v1/jobs", {"inputs": {"x": 1}, "steps": chain(MAX_STEPS + 1)})
    assert "1024 inputs" in refusal("POST", "/v1/jobs", DOCUMENT | {"inputs": AS_JSON | {"more": 1}})
    assert "1024 inputs" in refusal("PUT", "/v1/pipelines/wider", DOCUMENT | {"inputs": [*NAMES, "more"]})
    wider = {"inputs": AS_JSON, "steps": STEPS, "outputs": [*OUTPUTS, {"name": "more", "from": "x0"}]}
    assert "1024 outputs" in refusal("POST", "/v1/jobs", wider)


def test_calls_of_a_wide_pipeline_have_a_limit_together(widest):
    def calling(count):
        calls = [step(f"call{index}", "fanning", x="x") for index in range(count)]
        return {"inputs": {"x": -1}, "steps": calls, "outputs": {"y": "call0.x7"}}

    save("fanning", ["x"], step("y", "abs", x="x"), outputs=dict.fromkeys(NAMES, "y"))
    assert data_of(send("/v1/jobs", calling(100))) == {"y": 1}
    assert "200000 inputs and outputs" in refusal("POST", "/v1/jobs", calling(MAX_STEPS))

    save("laden", [], step("y", widest, **AS_JSON), outputs={"y": "y.x0"})
    assert "4096 tensors" in refusal("POST", "/v1/jobs", {"steps": [step(name, "laden") for name in "abcde"]})
