"""Concurrent updates of kept tensors, and conditional writes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from client import RefusedError, get, request, send, step

PIPELINE = {"inputs": ["x"], "steps": [step("y", "abs", x="x")]}


def status(method, path, body=None, **headers):
    try:
        return request(method, path, body, **{name.replace("_", "-"): text for name, text in headers.items()})[0].status
    except RefusedError as error:
        assert error.problem["status"] != 412 or error.problem["code"] == "precondition-failed"
        return error.problem["status"]


def etag(path):
    return request("GET", path)[0].headers["ETag"]


def test_no_increment_is_lost():
    send("/v1/ops/abs?store=counter", {"x": [0]})
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: send("/v1/ops/add?store=counter", {"a": {"tensor": "counter"}, "b": 1}), range(200)))
    assert get("counter").tolist() == [200]


@pytest.mark.parametrize("path, body", [("/v1/tensors/guarded", "[1]"), ("/v1/pipelines/guarded", PIPELINE)])
def test_conditional_writes(path, body):
    assert status("PUT", path, body, If_Match="*") == 412
    first = request("PUT", path, body, **{"If-None-Match": "*"})[0].headers["ETag"]
    assert status("PUT", path, body, If_None_Match="*") == 412
    assert status("PUT", path, body, If_Match=first[:-1]) == 412
    assert status("DELETE", path, If_None_Match=f"W/{first}") == 412
    assert etag(path) == first
    with ThreadPoolExecutor(8) as pool:
        racers = pool.map(lambda _: status("PUT", path, body, If_Match=f'"other", {first}'), range(8))
    assert sorted(racers) == [200] + [412] * 7
    assert status("DELETE", path, If_Match=first) == 412
    assert status("DELETE", path, If_Match=etag(path)) == 204
    assert status("DELETE", path, If_Match="*") == 404


def test_a_kept_tensor_has_its_jobs_id_as_its_etag():
    path = "/v1/tensors/tagged"
    old, new = (f'"{json.loads(send("/v1/ops/abs?store=tagged", {"x": [x]}))["id"]}"' for x in (1, 2))
    assert etag(path) == new
    assert status("DELETE", path, If_Match=old) == 412
    assert status("PUT", path, "[3]", If_None_Match="*") == 412
    assert get("tagged").tolist() == [2]
    assert status("PUT", path, "[3]", If_Match=new) == 200
    assert status("DELETE", path) == 204


def test_an_expired_tensor_says_so():
    send("/v1/ops/abs?store=brief&ttl=0.000000001", {"x": [1]})
    for use in lambda: get("brief"), lambda: send("/v1/ops/sum", {"x": {"tensor": "brief"}}):
        with pytest.raises(RefusedError, match=r"'brief' has expired.* ttl") as caught:
            use()
        assert caught.value.problem["code"] == "not-found"
