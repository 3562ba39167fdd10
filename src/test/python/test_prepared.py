"""Prepared pipelines, and the spelling builtin:NAME."""

import hashlib
import json

import numpy as np
import pytest

from client import RefusedError, get, prepare, put, request, run, save, send, step

ASYNC = {"Prefer": "respond-async"}


def scaling(factor, op="builtin:multiply"):
    return {"inputs": ["x"], "steps": [step("y", op, a="x", b=factor)]}


def result_of(job):
    return json.loads(send("/v1/jobs", job))["outputs"]["result"]["data"]


def problem_of(*arguments, **headers):
    with pytest.raises(RefusedError) as caught:
        request(*arguments, **headers)
    return caught.value.problem


@pytest.mark.parametrize("op", ["builtin:abs", "builtin%3Aabs", "Builtin%3aABS"])
def test_an_address_may_name_a_built_in_with_its_prefix(op):
    assert run(op, np.array([-2.0])).tolist() == [2]
    assert json.loads(request("GET", f"/v1/ops/{op}")[1])["name"] == "abs"
    inference = {"inputs": [{"name": "x", "datatype": "FP64", "shape": [1], "data": [-2]}]}
    assert json.loads(send(f"/v2/models/{op}/infer", inference))["outputs"][0]["data"] == [2]


def test_the_prefix_reaches_no_saved_pipeline():
    request("PUT", "/v1/pipelines/not-built-in", scaling(2))
    assert problem_of("POST", "/v1/ops/builtin:not-built-in", {"x": 1})["status"] == 404
    assert "Did you mean 'matmul'" in problem_of("POST", "/v1/ops/builtin:matmull", {"x": 1})["detail"]
    assert "not valid" in problem_of("PUT", "/v1/pipelines/builtin:abs", scaling(2))["detail"]


def test_a_prepared_pipeline_runs_as_a_job_a_step_an_address_and_a_plan():
    body = json.dumps(scaling("$gain") | {"params": {"gain": 3}}, indent=2).encode()
    op = prepare(body)
    assert op == prepare(body) == "prepared:" + hashlib.sha256(body).hexdigest()
    assert result_of({"op": op, "inputs": {"x": [1, 2]}}) == [3, 6]
    assert result_of({"inputs": {"x": [1]}, "steps": [step("a", op, x="x"), step("b", op, {"gain": 5}, x="a")]}) == [15]
    assert run(op, np.array([1.0]), gain=7).tolist() == [7]
    plan = request("POST", "/v1/plans", {"op": op, "inputs": {"x": {"dtype": "float32", "shape": [4]}}})[1]
    assert json.loads(plan)["steps"][0]["outputs"] == {"result": {"dtype": "float32", "shape": [4]}}
    assert json.loads(request("GET", f"/v1/ops/{op}")[1])["inputs"] == ["x"]


def test_it_is_in_no_listing_and_no_metric():
    op = prepare(scaling(11))
    assert result_of({"op": op, "inputs": {"x": 1}}) == 11
    for path in ["/v1/ops", "/v1/pipelines", "/v2/models/stats", "/v1/status", "/q/metrics"]:
        assert op.removeprefix("prepared:") not in request("GET", path)[1].decode()
    for method in ["GET", "DELETE"]:
        assert problem_of(method, f"/v1/pipelines/{op}")["status"] == 404


def test_an_unknown_one_is_named_as_missing():
    op = "prepared:" + "0" * 64
    for path in ["/v1/jobs", "/v1/plans"]:
        for job in [{"op": op}, {"steps": [step("y", op, x="x")]}]:
            problem = problem_of("POST", path, job | {"inputs": {"x": 1}})
            assert (problem["status"], problem["code"], problem["missing"]) == (404, "not-found", op)
    assert problem_of("GET", f"/v1/ops/{op}")["missing"] == op
    assert "missing" not in problem_of("POST", "/v1/ops/unheard-of", {"x": 1})


def test_nothing_that_lasts_may_name_one():
    op = prepare(scaling(2))
    caller = {"inputs": ["x"], "steps": [step("y", op, x="x")]}
    for problem in [
        problem_of("PUT", "/v1/pipelines/calls-prepared", caller),
        problem_of("POST", "/v1/prepared", caller),
        problem_of("POST", "/v1/jobs", caller | {"inputs": {"x": 1}}, **ASYNC),
        problem_of("POST", "/v1/jobs", {"op": op, "inputs": {"x": 1}}, **ASYNC),
        problem_of("POST", f"/v1/ops/{op}", {"x": 1}, **ASYNC),
    ]:
        assert (problem["status"], "synchronous" in problem["detail"]) == (400, True), problem


@pytest.mark.parametrize(
    "document",
    [
        b"",
        b"{",
        {"inputs": ["x"], "steps": []},
        scaling(2, op="unheard-of"),
        {"inputs": ["x"], "steps": [step("y", "abs", x="z")]},
        {"inputs": [{"name": "x", "dtype": "float32", "shape": [4, 3]}], "steps": [step("y", "matmul", a="x", b="x")]},
        b" " * (9 << 20),
    ],
    ids=["empty", "malformed", "no-steps", "unknown-op", "unknown-reference", "misshapen", "too-large"],
)
def test_it_is_refused_as_a_put_would_be(document):
    body = json.dumps(document).encode() if isinstance(document, dict) else document
    problem, of_put = problem_of("POST", "/v1/prepared", body), problem_of("PUT", "/v1/pipelines/refused", body)
    assert (problem["code"], problem.get("step")) == (of_put["code"], of_put.get("step"))
    assert problem_of("POST", f"/v1/ops/prepared:{hashlib.sha256(body).hexdigest()}", {"x": 1})["status"] == 404


def test_it_follows_the_saved_pipelines_that_it_calls():
    save("followed", ["x"], step("y", "multiply", a="x", b=2))
    job = {"op": prepare({"inputs": ["x"], "steps": [step("y", "followed", x="x")]}), "inputs": {"x": 1}}
    assert result_of(job) == 2
    save("followed", ["x"], step("y", "multiply", a="x", b=3))
    assert result_of(job) == 3
    request("DELETE", "/v1/pipelines/followed")
    assert "'followed'" in problem_of("POST", "/v1/jobs", job)["detail"]


def test_calls_can_be_chained_through_new_names():
    op, name = prepare(scaling(2)), put("chained.0", np.array([1.0]))["tensor"]
    for call in range(1, 11):
        job = {"op": op, "inputs": {"x": {"tensor": name}}, "store": {"result": f"chained.{call}"}, "ttl": 3600}
        request("POST", "/v1/jobs", job, Prefer="compiled", **{"Warpline-Release": f"chained.{call - 2}"})
        name = f"chained.{call}"
    assert get(name).tolist() == [1024]
    stored = {entry["tensor"] for entry in json.loads(request("GET", "/v1/tensors")[1])["tensors"]}
    assert {name for name in stored if name.startswith("chained.")} == {"chained.0", "chained.9", "chained.10"}
