"""Results whose length depends on the data."""

import io
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from client import RefusedError, close, get, npy, random, request, run, save, send, step

X = [[0, 3, 0], [4, 0, 5]]
WHERE = [[0, 1, 1], [1, 0, 2]]


@pytest.fixture
def name():
    return f"counted-{uuid.uuid4().hex}"


def data_of(content):
    return {name: output["data"] for name, output in json.loads(content)["outputs"].items()}


def problem_of(path, body):
    with pytest.raises(RefusedError) as caught:
        send(path, body)
    return caught.value.problem


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("kept", [[], [2], [0, 3], [0, 1, 2, 3]])
def test_a_result_is_compact_along_any_axis(axis, kept):
    x, mask = random((4, 4, 4), "complex64"), np.isin(np.arange(4), kept)
    close(run("index", x, mask, key=":," * axis + "a"), x.compress(mask, axis))


@pytest.mark.parametrize(("size", "want"), [(0, [[], []]), (2, [[0, 1], [1, 0]]), (7, [r + [0] * 4 for r in WHERE])])
def test_a_size_cuts_or_pads_it_and_adds_the_count(size, want):
    assert data_of(send(f"/v1/ops/nonzero?size={size}", {"x": X})) == {"result": want, "count": 3}
    steps = [step("s", "nonzero", {"size": size}, x=X), step("y", "add", a="s", b="s.count")]
    assert data_of(send("/v1/jobs", {"steps": steps}))["result"] == [[at + 3 for at in row] for row in want]


def test_the_size_may_be_a_length():
    steps = [step("n", "size", {"axis": 0}, x=X), step("s", "nonzero", {"size": "@n"}, x=X)]
    job = {"steps": steps, "outputs": {"s": "s", "count": "s.count"}}
    assert data_of(send("/v1/jobs", job)) == {"s": [[0, 1], [1, 0]], "count": 3}


@pytest.mark.parametrize("reader", [step("y", "abs", x="s"), step("y", "size", x="s")])
def test_a_step_cannot_read_one_without_a_size(reader):
    problem = problem_of("/v1/jobs", {"steps": [step("s", "nonzero", x=X), reader]})
    assert (problem["status"], problem["step"]) == (400, "y")
    assert "'size'" in problem["detail"]


def test_a_size_must_make_sense():
    assert "'size'" in problem_of("/v1/ops/nonzero?size=-1", {"x": X})["detail"]
    assert "'size'" in problem_of("/v1/ops/index?key=0&size=1", {"x": X})["detail"]
    assert problem_of(f"/v1/ops/nonzero?size={2**40}", {"x": X})["code"] == "too-large"


def test_it_comes_through_every_door(name):
    save(name, ["x"], step("s", "nonzero", x="x"))
    body = npy(np.array(X))
    assert data_of(send("/v1/jobs", {"steps": [step("y", name, x=X)]})) == {"result": WHERE}
    response, archive = request("POST", f"/v1/ops/{name}", body, Accept="application/x-npz")
    assert response.headers["Warpline-Outputs"] == "result"
    assert {key: x.tolist() for key, x in np.load(io.BytesIO(archive)).items()} == {"result": WHERE}
    later = request("POST", f"/v1/ops/{name}", body, Prefer="respond-async, wait=60")[1]
    assert np.load(io.BytesIO(later)).tolist() == WHERE
    inputs = [{"name": "x", "datatype": "INT32", "shape": [2, 3], "data": X}]
    (output,) = json.loads(send(f"/v2/models/{name}/infer", {"inputs": inputs}))["outputs"]
    assert (output["shape"], output["data"]) == ([2, 3], WHERE[0] + WHERE[1])
    assert data_of(send(f"/v1/ops/{name}?profile=true", {"x": X})) == {"result": WHERE}
    plan = json.loads(send("/v1/plans", {"op": name, "inputs": {"x": {"dtype": "bool", "shape": [2, 3]}}}))
    assert plan["steps"][0]["outputs"] == {"result": {"dtype": "int64", "shape": [2, -1]}}


def test_it_is_kept_at_its_true_size(name):
    steps = [step("at", "nonzero", x=X), step("unique", "unique_inverse", x=X), step("total", "sum", x=X)]
    outputs = {"a": "at", "b": "total", "c": "unique.values", "d": "unique.inverse_indices", "e": "at"}
    job = {"steps": steps, "outputs": outputs}
    returned = data_of(send("/v1/jobs", job | {"store": {key: f"{name}-{key}" for key in "abd"}}))
    assert returned == {"c": [0, 3, 4, 5], "e": WHERE}
    assert [get(f"{name}-{key}").tolist() for key in "abd"] == [WHERE, 12, [[0, 1, 0], [2, 0, 3]]]
    assert data_of(send("/v1/ops/sum", {"x": {"tensor": f"{name}-a"}})) == {"result": 5}
    receipt = json.loads(send(f"/v1/ops/nonzero?store={name}", {"x": [0, 0]}))["outputs"]
    assert receipt["result"]["shape"] == [1, 0]
    assert get(name).shape == (1, 0)


def test_jobs_that_run_together_each_have_their_own_length():
    masks = [random((3, 40), "bool", salt) for salt in range(64)]
    with ThreadPoolExecutor(16) as pool:
        for mask, got in zip(masks, pool.map(lambda mask: run("nonzero", mask), masks), strict=True):
            close(got, np.array(np.nonzero(mask)))


def test_the_answer_has_the_shapes_that_the_data_gave_to_stored_outputs(name):
    steps = [step("at", "nonzero", x=X), step("unique", "unique_inverse", x=X)]
    outputs = {"a": "unique.values", "b": "unique.inverse_indices", "c": "at", "d": "unique.values"}
    job = {"steps": steps, "outputs": outputs, "store": {key: f"{name}-{key}" for key in "bcd"}}
    assert request("POST", "/v1/jobs", job)[0].headers["Warpline-Shapes"] == "c=2x3,d=4"


@pytest.mark.parametrize("share", [0, 0.01, 0.6, 1])
@pytest.mark.parametrize("shape", [(700_001,), (9001, 1, 7, 11)], ids=str)
def test_a_large_result_is_whole_up_to_its_length(shape, share):
    x = random(shape, "float32")
    mask = np.random.default_rng(1).random(shape) < share
    # A client's bool may be any byte.
    mask.view("uint8")[::3] *= 0x80
    close(run("nonzero", mask), np.array(np.nonzero(mask)))
    close(run("nonzero", mask, axis=-1), np.nonzero(mask)[-1])
    close(run("index", x, mask, key="a"), x[mask], roundings=0)
    rows = mask.reshape(len(mask), -1)[:, 0]
    close(run("index", x, rows, key="a"), x[rows], roundings=0)
