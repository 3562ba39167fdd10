"""What the service holds for arrays, through collection, loss, threads and forks."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpline as wl
from service import eventually, noise, request, same, tensors
from warpline._service import current, keeper


def kept(scale=1):
    x = wl.arange(10_000.0) * scale
    wl.eval(x)
    return x, x._node.kept.name


def test_a_tensor_goes_with_the_last_array_that_needs_it():
    x, name = kept()
    derived = x + 1
    del x
    wl.eval(derived)
    eventually(lambda: name not in tensors())
    same(derived, np.arange(10_000.0) + 1)


def test_a_tensor_outlives_its_time_to_live_while_its_array_lives(monkeypatch):
    monkeypatch.setattr(current, "_current", None)
    wl.connect(ttl=8)
    x, _ = kept()
    request("POST", "/v1/ops/abs?store=witness&ttl=8", {"x": 1})
    eventually(lambda: "witness" not in tensors())
    same(x, np.arange(10_000.0))


def test_a_program_that_ends_leaves_nothing():
    program = "import warpline as wl; x = wl.ones(9); wl.eval(x); print(x._node.kept.name)"
    environment = os.environ | {"PYTHONPATH": os.path.dirname(wl.__path__[0])}
    done = subprocess.run([sys.executable, "-Werror", "-c", program], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.strip() not in tensors()


@pytest.mark.parametrize("use", [np.asarray, lambda x: np.asarray(x + 1), lambda x: np.asarray(wl.jit(wl.sum)(x))])
def test_a_lost_array_says_so(use):
    x, name = kept()
    request("DELETE", f"/v1/tensors/{name}")
    with pytest.raises(wl.LostArrayError, match="has lost the values"):
        use(x)


def test_one_that_was_fetched_is_sent_again():
    x, name = kept()
    values = np.asarray(x)
    request("DELETE", f"/v1/tensors/{name}")
    same(x + 1, values + 1)


def test_an_array_follows_a_new_connection():
    x, _ = kept()
    wl.connect()
    same(x + 1, np.arange(10_000.0) + 1)


def test_threads_share_arrays_that_are_not_yet_computed():
    a = noise(100, 100)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(10):
            shared = wl.sin(wl.asarray(a)) @ wl.asarray(a)
            for i, got in enumerate(pool.map(lambda i, x=shared: np.asarray(x[i] + i), range(16))):
                same(got, (np.sin(a) @ a)[i] + i)


INHERITED = []


def in_child(scale):
    total = float(wl.sum(INHERITED.pop() + kept(scale)[0]))
    time.sleep(3 * keeper.RELEASE_SECONDS)
    return total


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_uses_its_parents_arrays_and_leaves_them_alone():
    INHERITED.append(kept()[0])
    total = np.arange(10_000.0).sum()
    with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as pool:
        results = pool.map_async(in_child, range(3), chunksize=1)
        while not results.ready():
            same(wl.sum(kept(5)[0]), 5 * total)
        assert results.get() == [total, 2 * total, 3 * total]
    same(wl.sum(INHERITED.pop()), total)
