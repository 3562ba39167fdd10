"""Releasing, renewing and describing kept tensors, as a client does that keeps its arrays on the service."""

import json

import numpy as np
import pytest

from client import RefusedError, get, put, request, send, step

MAX_KEPT = 20_000


def keep(*names):
    """One job keeps the number 1 under each."""
    outputs = {f"o{place}": "y" for place in range(len(names))}
    job = {"inputs": {"x": -1}, "steps": [step("y", "abs", x="x")], "outputs": outputs}
    send("/v1/jobs", job | {"store": dict(zip(outputs, names, strict=True))})


def update(**lists):
    return json.loads(request("POST", "/v1/kept", lists)[1])["missing"]


def problem_of(*arguments, **headers):
    with pytest.raises(RefusedError) as caught:
        request(*arguments, **headers)
    return caught.value.problem


def test_only_kept_tensors_are_released_and_unknown_names_are_no_error():
    keep("goes", "stays")
    put("was-put", np.array([1.0]))
    everything = ["goes", "stays", "was-put", "never-was", "no name at all"]
    assert update(release=["goes", "goes", "was-put", "never-was"], renew=everything) == ["goes", *everything[3:]]
    assert update() == update(release=None, renew=[]) == []
    assert (get("stays"), get("was-put")) == (1, 1)


def test_the_types_of_tensors_are_described():
    keep("described", "dropped")
    put("described-too", np.zeros((2, 0), "int8"))
    lists = {
        "release": ["dropped"],
        "renew": ["dropped"],
        "describe": ["described", "dropped", "described-too", "none"],
    }
    assert json.loads(request("POST", "/v1/kept", lists)[1]) == {
        "missing": ["dropped", "none"],
        "tensors": {
            "described": {"tensor": "described", "dtype": "float64", "shape": []},
            "described-too": {"tensor": "described-too", "dtype": "int8", "shape": [2, 0]},
        },
    }


def test_a_missing_tensor_is_named_wherever_it_is_asked_for():
    gone = {"tensor": "gone.1"}
    for problem in [
        problem_of("GET", "/v1/tensors/gone.1"),
        problem_of("DELETE", "/v1/tensors/gone.1"),
        problem_of("POST", "/v1/ops/abs", {"x": gone}),
        problem_of("POST", "/v1/ops/abs", {"x": gone}, Prefer="respond-async"),
        problem_of("POST", "/v1/plans", {"op": "abs", "inputs": {"x": gone}}),
        problem_of("POST", "/v1/jobs", {"inputs": {"x": 1}, "steps": [step("y", "add", a="x", b=gone)], "store": "y"}),
    ]:
        assert (problem["status"], problem["missing"]) == (404, "gone.1")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/ops/abs", {"x": {"tensor": "header.a"}}),
        ("/v1/ops/unheard-of", {"x": 1}),
        ("/v1/ops/abs?axis=%zz", {"x": 1}),
        ("/v1/jobs", b"{"),
    ],
)
def test_the_header_releases_before_the_job_is_read(path, body):
    keep("header.a", "header.b", "header.c")
    problem_of("POST", path, body, **{"Warpline-Release": "header.a, never-was,,header.b"})
    assert update(renew=["header.a", "header.b", "header.c"]) == ["header.a", "header.b"]


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/v1/kept", b"", 400, "empty"),
        ("/v1/kept", b"[]", 400, "object"),
        ("/v1/kept", {"release": ["spared"], "renw": []}, 400, "Did you mean 'renew'"),
        ("/v1/kept", {"release": "spared"}, 400, "array"),
        ("/v1/kept", {"release": ["spared", {}]}, 400, "single value"),
        ("/v1/kept?ttl=1", {"release": ["spared"]}, 400, "no query"),
        ("/v1/kept", {"release": ["spared"] * (MAX_KEPT + 1)}, 413, "several requests"),
        ("/v1/kept", b" " * (17 << 20), 413, "16.00 MiB"),
    ],
    ids=["empty", "list", "misspelt", "text", "nested", "query", "many", "long"],
)
def test_a_request_that_is_refused_releases_nothing(path, body, status, words):
    keep("spared")
    problem = problem_of("POST", path, body)
    assert (problem["status"], words in problem["detail"]) == (status, True), problem
    assert get("spared") == 1


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2)], ids=str)
def test_a_kept_tensor_may_have_no_axes_or_no_elements(shape):
    x = np.full(shape, -2, "float32")
    send("/v1/jobs", {"op": "abs", "inputs": {"x": put("thin", x)}, "store": {"result": "thin.1"}})
    both = {"a": {"tensor": "thin.1"}, "b": {"tensor": "thin.1"}}
    send("/v1/jobs", {"op": "add", "inputs": both, "store": {"result": "thin.2"}})
    np.testing.assert_array_equal(get("thin.2"), np.full(shape, 4, "float32"), strict=True)
    assert update(release=["thin.1"], renew=["thin.1", "thin.2"]) == ["thin.1"]


@pytest.mark.slow
def test_ten_thousand_are_renewed_and_released_in_one_request():
    names = [f"many.{number}" for number in range(10_000)]
    try:
        for first in range(0, len(names), 100):
            keep(*names[first : first + 100])
        assert update(renew=names) == []
        assert get(names[0]) == get(names[-1]) == 1
    finally:
        missing = update(release=names, renew=names)
    assert missing == names
