"""Small jobs of many plans at once. On a GPU they share launches, and each must get the bits that it gets alone."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from client import RefusedError, get, npy, put, random, request, run

CLIENTS = 32


def outcome(op, arrays, params):
    try:
        return npy(run(op, *arrays, **params))
    except RefusedError as refusal:
        return refusal.problem["code"], refusal.problem.get("items")


def test_each_job_gets_its_own_answer_or_its_own_failure():
    calls = []
    for salt in range(3):
        for length in (1, 3, 7, 31):
            a, x = random((5, length, length), "float32", salt), random((length, 1000), "float64", salt)
            singular = a * (np.arange(5) != salt)[:, None, None]
            calls += [("inv", [a], {}), ("inv", [singular], {}), ("sum", [x], {"axis": 1}), ("sort", [x], {})]
            calls += [("take", [x[0], np.array([length, 999 + salt])], {}), ("abs", [x[:, :0]], {})]
            calls += [("astype", [random((length,), "int8", salt)], {"dtype": "uint8"}), ("nonzero", [x[0] > 1], {})]
    alone = [outcome(*call) for call in calls]
    assert {result[0] for result in alone if isinstance(result, tuple)} == {"singular", "invalid-argument"}
    order = np.random.default_rng(0).integers(len(calls), size=2000)
    with ThreadPoolExecutor(CLIENTS) as clients:
        together = list(clients.map(lambda index: outcome(*calls[index]), order))
    assert together == [alone[index] for index in order]


def test_jobs_that_read_and_keep_tensors():
    def count_up(client):
        name, step = f"mixed-{client}", put(f"mixed-step-{client}", np.full(client + 1, client))
        request("POST", f"/v1/ops/negative?store={name}", npy(np.zeros(client + 1, int)))
        for _ in range(30):
            job = {"op": "add", "inputs": {"a": {"tensor": name}, "b": step}, "store": name}
            assert json.loads(request("POST", "/v1/jobs", job)[1])["outputs"]["result"]["shape"] == [client + 1]
        total = get(name)
        for tensor in (name, step["tensor"]):
            request("DELETE", f"/v1/tensors/{tensor}")
        return total.tolist()

    with ThreadPoolExecutor(CLIENTS) as clients:
        assert list(clients.map(count_up, range(CLIENTS))) == [[30 * n] * (n + 1) for n in range(CLIENTS)]
