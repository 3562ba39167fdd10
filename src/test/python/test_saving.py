"""What is checked when a pipeline is saved or deleted."""

import json
import uuid

import numpy as np
import pytest

from client import RefusedError, close, npy, put, request, run, save, send, step

MATRIX = [{"name": "x", "dtype": "float32", "shape": [4, 3]}]


@pytest.fixture
def name():
    return f"saving-{uuid.uuid4().hex}"


def problem_of(call, *arguments, **fields):
    with pytest.raises(RefusedError) as caught:
        call(*arguments, **fields)
    return caught.value.problem


def test_inputs_declared_in_full_are_checked(name):
    square = step("y", "matmul", a="x", b="x")
    problem = problem_of(save, name, MATRIX, square)
    assert (problem["code"], problem["step"]) == ("invalid-argument", "y")
    assert problem_of(request, "GET", f"/v1/pipelines/{name}")["code"] == "not-found"
    for partly in {"shape": [4, 3]}, {"dtype": "float32"}, {"dtype": "float32", "shape": [-1, 3]}:
        assert save(name, [{"name": "x", **partly}], square).status in (200, 201)


def test_the_check_uses_defaults_and_follows_calls(name):
    total = step("y", "sum", {"axis": "$axis"}, x="x")
    assert problem_of(save, name, MATRIX, total, params={"axis": 2})["step"] == "y"
    save(name, ["x"], total, params={"axis": 2})
    assert problem_of(save, f"{name}-outer", MATRIX, step("call", name, x="x"))["step"] == "call.y"


def test_a_stored_tensor_is_checked_if_its_type_is_known(name):
    product = step("y", "matmul", a="x", b={"tensor": name})
    assert save(name, MATRIX, product).status == 201
    put(name, np.ones((2, 2), "float32"))
    assert problem_of(save, name, MATRIX, product)["step"] == "y"

    coming = {"tensor": name, "dtype": "float32", "shape": [3]}
    assert save(name, MATRIX, step("y", "matmul", a="x", b=coming)).status == 200
    assert problem_of(save, name, MATRIX, step("y", "matmul", a="x", b=coming | {"shape": [4]}))["step"] == "y"
    put(name, np.ones(3, "float32"))
    close(run(name, np.ones((4, 3), "float32")), np.full(4, 3, "float32"))


def test_a_pipeline_that_is_called_is_not_deleted(name):
    save(name, ["x"], step("y", "abs", x="x"))
    save(f"{name}-outer", ["x"], step("y", name, x="x"))
    problem = problem_of(request, "DELETE", f"/v1/pipelines/{name}")
    assert (problem["status"], problem["code"]) == (409, "conflict")
    assert f"'{name}-outer'" in problem["detail"]
    close(run(f"{name}-outer", np.array([-1.0])), [1.0])
    for deleted in f"{name}-outer", name:
        assert request("DELETE", f"/v1/pipelines/{deleted}")[0].status == 204


def test_a_parameter_may_be_named_profile(name):
    save(name, ["x"], step("y", "multiply", a="x", b="$profile"), params={"profile": 2})
    close(run(name, np.ones(1)), [2.0])
    close(run(name, np.ones(1), profile=5), [5.0])
    later = {"Prefer": "respond-async, wait=200", "Accept": "application/json"}
    answer = request("POST", f"/v1/ops/{name}?profile=1", npy(np.full(1, 7.0)), **later)[1]
    assert json.loads(answer)["outputs"]["result"]["data"] == [7]
    assert "profile" in problem_of(request, "POST", "/v1/ops/abs?profile=true", {"x": 1}, **later)["detail"]
    both = {"op": name, "inputs": {"x": 1}, "params": {"profile": 3}, "profile": True}
    assert json.loads(send("/v1/jobs", both))["outputs"]["result"]["data"] == 3
