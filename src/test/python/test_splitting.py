"""Batches of four times a device's memory ceiling. They need a low one, such as WARPLINE_DEVICE_MEMORY=16M."""

import json
import math

import numpy as np
import pytest

from client import close, get, npy, put, random, refused, request, run, save, send, step

MAX_CEILING = 512 << 20
DEVICES = json.loads(request("GET", "/v1/devices")[1])["devices"]
CEILING = max(device["memory"]["limit_bytes"] for device in DEVICES)
pytestmark = pytest.mark.skipif(CEILING > MAX_CEILING, reason="the device memory ceiling is too high")


def batch(*item, dtype="float32"):
    return random((4 * CEILING // (math.prod(item) * np.dtype(dtype).itemsize) + 1, *item), dtype)


@pytest.fixture(autouse=True)
def within_the_ceiling():
    yield
    for device in json.loads(request("GET", "/v1/devices")[1])["devices"]:
        assert device["memory"]["held_bytes"] <= device["memory"]["limit_bytes"]


def test_solve():
    a = batch(32, 32) + 16 * np.eye(32, dtype="f4")
    b = random((len(a), 32, 1), "f4")
    x = run("solve", a, b)
    close(x, np.linalg.solve(a, b), roundings=64)
    np.testing.assert_array_equal(x[-100:], run("solve", a[-100:], b[-100:]))
    a[[7, -1]] = 0
    assert refused("solve", a, b, code="singular")["items"] == [7, len(a) - 1]


def test_a_transform_of_rows_or_columns():
    x = batch(512, dtype="complex64")
    want = np.fft.fft(x)
    close(run("fft", x), want)
    close(run("fft", np.ascontiguousarray(x.T), axis=0), want.T)


def test_reductions_over_the_split_axis():
    x = batch(1) + 100
    for op in "sum", "mean", "std":
        close(run(op, x), getattr(np, op)(x, dtype="f8"), "f4")
    close(run("argmax", x), np.argmax(x))


def test_a_pipeline_with_a_stored_matrix_and_a_mean():
    x, weights = batch(256), random((256, 8), "f4")
    steps = [step("y", "matmul", a="x", b=put("test-weights", weights)), step("size", "abs", x="y")]
    steps.append(step("mean", "mean", {"axis": 0}, x="size"))
    save("test-project", ["x"], *steps, outputs={"a": "y", "b": "mean"})
    y, mean = run("test-project", x)
    close(y, x @ weights)
    close(mean, np.abs(x @ weights).mean(0, dtype="f8"), "f4")


def test_stored_tensors_may_be_larger_than_the_device():
    x = batch(100)
    send("/v1/ops/negative?store=test-huge-output", {"x": put("test-huge", x)})
    np.testing.assert_array_equal(get("test-huge-output"), -x)
    for name in "test-huge", "test-huge-output":
        request("DELETE", f"/v1/tensors/{name}")


def test_stored_outputs_leave_the_device_and_return():
    names = [f"test-output-{number}" for number in range(12)]
    for number, name in enumerate(names):
        send(f"/v1/ops/abs?store={name}", npy(np.full(CEILING // 64, float(number))))
    for number, name in enumerate(names):
        assert json.loads(send("/v1/ops/mean", {"x": {"tensor": name}}))["outputs"]["result"]["data"] == number
        request("DELETE", f"/v1/tensors/{name}")


def test_what_cannot_be_cut_is_refused():
    assert "WARPLINE_DEVICE_MEMORY" in refused("cumulative_sum", batch(1)[:, 0], code="too-large")["detail"]


def test_a_profile_adds_up_the_parts_that_the_plan_foretold():
    x = batch(100)
    save("energy", ["x"], step("power", "square", x="x"), step("total", "sum", {"axis": 0}, x="power"))
    inputs = {"x": {"dtype": "float32", "shape": x.shape}}
    plan = json.loads(request("POST", "/v1/plans", {"op": "energy", "inputs": inputs})[1])
    response, _ = request("POST", "/v1/ops/energy?profile=true", npy(x))

    profile = json.loads(response.getheader("Warpline-Profile"))
    assert profile["parts"] == plan["parts"] > 4
    assert plan["device_bytes"] <= CEILING
    first, *_, last = profile["kernels"]
    assert (first["steps"], first["runs"]) == (["power", "total"], profile["parts"])
    assert (last["steps"], last["runs"]) == (["total"], 1)
