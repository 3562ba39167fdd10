"""Plans without a run, profiles, and waiting for compiled kernels."""

import io
import json
import re

import numpy as np
import pytest

from client import RefusedError, close, get, npy, put, random, request, save, step

STEPS = [
    step("size", "abs", x="x"),
    step("gram", "matmul", a="size", b="size"),
    step("unused", "inv", a="gram"),
    step("total", "sum", {"axis": 0}, x="gram"),
]
DOCUMENT = {"steps": STEPS, "outputs": {"result": "total"}}
X = random((40, 40))


def typed(dtype, *shape):
    return {"dtype": dtype, "shape": list(shape)}


def plan_of(document):
    response, content = request("POST", "/v1/plans", document)
    assert response.getheader("Content-Type") == "application/json"
    return json.loads(content)


def coverage(kernels):
    return [(kernel["kind"], kernel["steps"]) for kernel in kernels]


def accepted_jobs():
    return json.loads(request("GET", "/v1/status")[1])["jobs"]["accepted"]


def test_a_plan_has_each_step_and_kernel_and_is_no_job():
    before = accepted_jobs()
    plan = plan_of(DOCUMENT | {"inputs": {"x": typed("complex64", 40, 40)}})

    square = {"result": typed("float32", 40, 40)}
    assert [(entry["id"], entry["op"], entry["outputs"]) for entry in plan["steps"]] == [
        ("size", "abs", square),
        ("gram", "matmul", square),
        ("unused", "inv", square),
        ("total", "sum", {"result": typed("float32", 40)}),
    ]
    assert coverage(plan["kernels"]) == [("map", ["size"]), ("gemm", ["gram"]), ("reduce", ["total"])]
    assert 0 < sum(kernel["estimated_seconds"] for kernel in plan["kernels"]) <= plan["estimated_seconds"]
    assert plan["device_bytes"] >= 40 * 40 * (8 + 4)
    assert (plan["parts"], accepted_jobs()) == (1, before)


def test_of_equal_steps_a_kernel_names_the_first_that_runs():
    steps = [step("dead", "matrix_transpose", x="w"), step("m0", "abs", x="w")]
    for trip in 1, 2, 3:
        steps += [
            step(f"t{trip}", "matrix_transpose", x="w"),
            step(f"m{trip}", "matmul", a=f"m{trip - 1}", b=f"t{trip}"),
        ]
    kernels = plan_of({"inputs": {"w": typed("float32", 40, 40)}, "steps": steps})["kernels"]
    assert {name for kernel in kernels for name in kernel["steps"]} == {"m0", "t1", "m1", "m2", "m3"}


@pytest.mark.parametrize(
    ("op", "x", "params", "shape"),
    [
        ("frame", typed("int8", 2**25), {"size": 2**24, "hop": 2**24}, [2, 2**24]),
        ("diagonal", typed("int8", 66_000, 66_000), {}, [66_000]),
    ],
)
def test_a_view_of_a_long_axis_is_planned(op, x, params, shape):
    job = {"inputs": {"x": x}, "steps": [step("unused", op, params, x="x"), step("y", "abs", x=1)]}
    assert plan_of(job)["steps"][0]["outputs"]["result"]["shape"] == shape


def test_data_stored_tensors_and_saved_pipelines_are_planned_too():
    save("planned", ["x"], *STEPS)
    inputs = [typed("float64", 40, 40), X.tolist(), put("planned-input", X)]
    plans = [plan_of({"op": "planned", "inputs": {"x": x}}) for x in inputs]
    assert [plan["steps"][-1]["outputs"] for plan in plans] == 3 * [{"result": typed("float64", 40)}]


@pytest.mark.parametrize(
    ("document", "code", "words"),
    [
        (DOCUMENT | {"inputs": {"x": typed("float32", 4, 3)}}, "invalid-argument", "3 columns"),
        ({"op": "eigh", "inputs": {"a": typed("float32", 100_000, 4000, 4000)}}, "too-large", "WARPLINE_"),
        ({"op": "sun", "inputs": {"x": 1}}, "not-found", "sum"),
        (b"{", "malformed", "JSON"),
    ],
)
def test_a_plan_is_refused_as_its_job_would_be(document, code, words):
    with pytest.raises(RefusedError, match=words) as caught:
        plan_of(document)
    assert caught.value.problem["code"] == code


def test_plans_are_only_posted():
    with pytest.raises(RefusedError, match="POST") as caught:
        request("GET", "/v1/plans")
    assert caught.value.problem["status"] == 405


@pytest.mark.parametrize("options", [{}, {"store": "profiled"}, {"store": {"result": "profiled"}}])
def test_a_profile_times_the_kernels_of_the_plan(options):
    document = DOCUMENT | {"inputs": {"x": X.tolist()}} | options
    response, content = request("POST", "/v1/jobs", document | {"profile": True})

    profile = json.loads(content)["profile"]
    assert coverage(profile["kernels"]) == coverage(plan_of(document)["kernels"])
    assert profile == json.loads(response.getheader("Warpline-Profile"))
    assert all(kernel["seconds"] > 0 and kernel["runs"] == 1 for kernel in profile["kernels"])
    compute_millis = float(re.search(r"compute;dur=([\d.]+)", response.getheader("Server-Timing"))[1])
    assert sum(kernel["seconds"] for kernel in profile["kernels"]) * 1e3 <= compute_millis + 0.01

    response, content = request("POST", "/v1/jobs", document)
    assert ("profile" in json.loads(content), response.getheader("Warpline-Profile")) == (False, None)


def test_a_binary_answer_has_a_bounded_profile_in_a_header():
    names = ["x", *(f"{'long-name-' * 6}{index}" for index in range(60))]
    save("turns", ["x"], *(step(name, "matmul", a=last, b="x") for last, name in zip(names, names[1:], strict=False)))
    turn = np.array([[0.0, -1], [1, 0]])
    response, content = request("POST", "/v1/ops/turns?profile=true", npy(turn))

    close(np.load(io.BytesIO(content)), turn)
    assert len(response.getheader("Warpline-Profile")) <= 3072
    profile = json.loads(response.getheader("Warpline-Profile"))
    shown, omitted = profile["kernels"], profile["omitted"]
    assert len(shown) > 10
    assert len(shown) + omitted["kernels"] == 60
    assert 0 < omitted["seconds"] / omitted["kernels"] <= min(kernel["seconds"] for kernel in shown) * 1.001
    positions = [names.index(kernel["steps"][0]) for kernel in shown]
    assert positions == sorted(positions)


def test_a_header_names_the_last_steps_of_a_kernel():
    names = ["x", *"abcdefg"]
    steps = [step(name, "sqrt", x=last) for last, name in zip(names, names[1:], strict=False)]
    response, content = request("POST", "/v1/jobs?profile=true", {"inputs": {"x": [1, 2]}, "steps": steps})

    assert coverage(json.loads(content)["profile"]["kernels"]) == [("map", names[1:])]
    [kernel] = json.loads(response.getheader("Warpline-Profile"))["kernels"]
    assert (kernel["steps"], kernel["omitted_steps"]) == (names[-4:], 3)


def test_an_inference_can_be_profiled():
    inputs = [{"name": "x", "datatype": "FP32", "shape": [2], "data": [3, 4]}]
    document = {"inputs": inputs, "parameters": {"profile": True}}
    response, content = request("POST", "/v2/models/sum/infer", document, Prefer="compiled")

    assert json.loads(content)["outputs"][0]["data"] == [7]
    assert coverage(json.loads(response.getheader("Warpline-Profile"))["kernels"]) == [("reduce", ["sum"])]


@pytest.mark.parametrize("prefer", ["compiled", "respond-async, wait=200, Compiled"])
def test_a_job_that_waits_for_its_kernels_has_the_same_answer(prefer):
    document = DOCUMENT | {"inputs": {"x": X.tolist()}}
    _, content = request("POST", "/v1/jobs", document, Prefer=prefer, Accept="application/x-npy")
    close(np.load(io.BytesIO(content)), (abs(X) @ abs(X)).sum(axis=0))


def test_a_new_job_is_right_from_its_first_run_and_has_the_same_bits_once_it_is_compiled():
    a, b = random((300, 7, 7)), random((300, 7, 2), salt=1)
    steps = [
        step("gram", "matmul", a="a", b="turned"),
        step("x", "solve", a="gram", b="b"),
        step("total", "sum", {"axis": 1}, x="x"),
    ]
    inputs = {"a": put("drafted-a", a + 9 * np.eye(7)), "turned": put("drafted-turned", a.mT + 9 * np.eye(7))}
    job = {"steps": steps, "inputs": inputs | {"b": put("drafted-b", b)}}
    want = np.linalg.solve(get("drafted-a") @ get("drafted-turned"), b).sum(axis=1)

    def answer(**headers):
        return np.load(io.BytesIO(request("POST", "/v1/jobs", job, Accept="application/x-npy", **headers)[1]))

    for _ in range(20):
        close(answer(), want, roundings=200)
    compiled = answer(Prefer="compiled")
    close(compiled, want, roundings=200)
    assert answer().tobytes() == compiled.tobytes()
