"""Looks at the service from outside the package."""

import contextlib
import json
import os
import time
import urllib.request

import numpy as np

import warpline as wl

URL = os.environ["WARPLINE_URL"]
SEED = int(os.environ.get("SEED", 1))
PATIENCE_SECONDS = 240


def request(method, path, document=None):
    body = None if document is None else json.dumps(document).encode()
    headers = {"Accept": "text/plain" if "metrics" in path else "application/json"}
    with urllib.request.urlopen(urllib.request.Request(URL + path, body, headers, method=method)) as answer:
        text = answer.read().decode()
        return json.loads(text) if "json" in answer.headers.get_content_type() else text


def metric(name):
    return sum(
        float(line.rsplit(" ", 1)[1]) for line in request("GET", "/q/metrics").splitlines() if line.startswith(name)
    )


def tensors():
    return {entry["tensor"] for entry in request("GET", "/v1/tensors")["tensors"]}


@contextlib.contextmanager
def jobs(count):
    """Asserts that exactly so many are sent."""
    before = metric("warpline_jobs_accepted_total")
    yield
    assert metric("warpline_jobs_accepted_total") - before == count


def steps_of(x):
    return [step["op"] for step in wl.explain(x).plan["steps"]]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def noise(*shape, dtype="f8"):
    return np.random.default_rng([SEED, *shape]).standard_normal(shape).astype(dtype)


def same(got, want, roundings=200):
    """The same dtype and shape, as announced and as fetched, and the same values but for rounding."""
    want = np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    got = np.asarray(got)
    if want.dtype.kind in "fc":
        tolerance = roundings * float(np.finfo(want.dtype).eps)
        scale = float(np.abs(want[np.isfinite(want)]).max(initial=0))
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance * scale, strict=True)
    else:
        np.testing.assert_array_equal(got, want, strict=True)
