"""Jobs that keep some outputs and return the rest."""

import io
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from client import RefusedError, close, get, put, request, send, step

STEPS = [step("b", "multiply", a="x", b=2), step("a", "sum", x="b"), step("c", "negative", x="b")]
JOB = {"inputs": {"x": [1, 2]}, "steps": STEPS, "outputs": {"a": "a", "b": "b", "c": "c"}}


@pytest.fixture
def name():
    return f"kept-{uuid.uuid4().hex}"


def problem_of(path, body, **headers):
    with pytest.raises(RefusedError) as caught:
        request("POST", path, body, **headers)
    return caught.value.problem


def test_the_others_come_in_every_format(name):
    job = JOB | {"store": {"b": name}, "ttl": 500}
    outputs = json.loads(send("/v1/jobs", job))["outputs"]
    assert {key: output["data"] for key, output in outputs.items()} == {"a": 6, "c": [-2, -4]}
    response, files = request("POST", "/v1/jobs", job, Accept="application/x-npy")
    stream = io.BytesIO(files)
    assert response.headers["Warpline-Outputs"] == "a,c"
    assert [np.load(stream).tolist(), np.load(stream).tolist(), stream.read()] == [6, [-2, -4], b""]
    assert list(np.load(io.BytesIO(request("POST", "/v1/jobs", job, Accept="application/x-npz")[1]))) == ["a", "c"]
    close(get(name), [2.0, 4.0])
    listed = json.loads(request("GET", "/v1/tensors")[1])["tensors"]
    assert [entry["ttl"] for entry in listed if entry["tensor"] == name] == [500]


def test_all_or_none_may_be_named(name):
    job = JOB | {"store": {key: f"{name}-{key}" for key in "cab"}}
    assert json.loads(send("/v1/jobs", job))["outputs"] == {}
    assert request("POST", "/v1/jobs", job, Accept="application/x-npy")[1] == b""
    assert list(np.load(io.BytesIO(request("POST", "/v1/jobs", job, Accept="application/x-npz")[1]))) == []
    assert [get(f"{name}-{key}").tolist() for key in "abc"] == [6, [2, 4], [-2, -4]]
    assert list(json.loads(send("/v1/jobs", JOB | {"store": {}}))["outputs"]) == ["a", "b", "c"]


def test_an_operation_can_keep_its_result_and_return_its_status(name):
    job = {"op": "inv", "params": {"on_error": "nan"}, "inputs": {"a": [[[2]], [[0]]]}, "store": {"result": name}}
    assert json.loads(send("/v1/jobs", job))["outputs"]["status"]["data"] == [0, 1]
    close(get(name), [[[0.5]], [[np.nan]]])


def test_each_update_returns_its_own_count(name):
    send(f"/v1/ops/abs?store={name}", {"x": 0})
    steps = [step("next", "add", a={"tensor": name}, b=1)]
    job = {"steps": steps, "outputs": {"state": "next", "seen": "next"}, "store": {"state": name}}
    with ThreadPoolExecutor(8) as pool:
        seen = pool.map(lambda _: json.loads(send("/v1/jobs", job))["outputs"]["seen"]["data"], range(60))
    assert sorted(seen) == list(range(1, 61))


@pytest.mark.parametrize(
    ("query", "store", "cause"),
    [
        ("", {"B": "x"}, "Did you mean 'b'"),
        ("", {"a": "same", "b": "same"}, "two outputs"),
        ("", {"a": "../x"}, "not valid"),
        ("", {"a": None}, "as a string"),
        ("?store=x", {"a": "y"}, "twice"),
    ],
)
def test_a_mistake_is_named(query, store, cause):
    problem = problem_of(f"/v1/jobs{query}", JOB | {"store": store})
    assert problem["code"] == "invalid-argument"
    assert cause in problem["detail"]


def test_a_refused_job_keeps_nothing(name):
    put(f"{name}-saved", np.ones(1))
    assert problem_of("/v1/jobs", JOB | {"store": {"a": name, "b": f"{name}-saved"}})["code"] == "conflict"
    assert "synchronous" in problem_of("/v1/jobs", JOB | {"store": {"a": name}}, Prefer="respond-async")["detail"]
    assert problem_of("/v1/ops/abs", {"x": {"tensor": name}})["code"] == "not-found"
