import collections
import dataclasses
import importlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpline as wl
from service import jobs, noise, same

Pair = collections.namedtuple("Pair", "low high")
X = noise(5, 4)


def test_it_traces_once_for_each_signature():
    seen = []
    scale = wl.jit(lambda x, by=2: seen.append((x.shape, by)) or x * by)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda i: int(scale(wl.asarray(i))), range(20))) == list(range(0, 40, 2))
    same(scale(np.int64([1]), 1), [1])
    same(scale(np.int64([1]), 1.0), [1.0])
    assert np.signbit([float(scale(wl.ones(()), zero)) for zero in (0.0, -0.0, 0.0)]).tolist() == [False, True, False]
    assert [shape for shape, _ in seen] == [(), (1,), (1,), (), ()]


def test_arrays_may_lie_in_containers():
    @wl.jit
    def spread(data, *, name):
        return {name: Pair(wl.min(data["x"]), wl.max(data["x"])), "same": [data["x"], 7, wl.eye(2)]}

    result = spread({"x": wl.asarray(X)}, name="range")
    with jobs(1):
        assert (float(result["range"].low), float(result["range"].high)) == (X.min(), X.max())
    same(result["same"][0], X)
    assert result["same"][1] == 7
    same(result["same"][2], np.eye(2))


def test_and_in_dataclasses():
    @dataclasses.dataclass(frozen=True)
    class Body:
        place: wl.Array
        speed: float

    move = wl.jit(lambda body: dataclasses.replace(body, place=body.place + body.speed))
    moved = move(move(Body(wl.asarray(X), 0.5)))
    same(moved.place, X + 1)
    assert moved.speed == 0.5


def test_assigning_to_an_argument_changes_the_callers_array():
    @wl.jit
    def advance(place, speed):
        speed[0] = 0
        place += speed

    place, speed = wl.zeros(3), wl.ones(3)
    for _ in range(2):
        advance(place, speed)
    same(place, [0.0, 2, 2])
    same(speed, [0.0, 1, 1])


def test_an_array_from_outside_is_computed_once():
    weights = wl.exp(wl.asarray(noise(4, 3000)))
    inner = wl.jit(lambda x: x @ weights)
    outer = wl.jit(lambda x: wl.sum(inner(x) + inner(x * 2), axis=1))
    same(outer(wl.asarray(X)), np.sum(3 * X @ np.exp(noise(4, 3000)), axis=1), 5000)
    with jobs(1):
        assert "exp" not in wl.explain(result := outer(wl.asarray(X)))
        np.asarray(result)


def test_each_call_of_a_chain_is_one_job():
    step, x = wl.jit(lambda x: (x + 1, x * 2)), wl.asarray(noise(10_000))
    wl.eval(x)
    with jobs(5):
        for _ in range(5):
            x, _ = step(x)
        same(x, noise(10_000) + 5)


def test_many_results_may_each_have_a_length_of_their_own():
    limits = np.linspace(-2, 2, 20)
    above = wl.jit(lambda x: [x[x > limit] for limit in limits])(wl.asarray(X))
    assert [part.shape for part in above] == [X[limit < X].shape for limit in limits]


def test_a_result_may_have_a_length_that_depends_on_the_data():
    positive = wl.jit(lambda x: (x[x > 0], *wl.nonzero(x > 0)))
    for a in X, -X, 0 * X:
        for got, want in zip(positive(wl.asarray(a)), (a[a > 0], *np.nonzero(a > 0)), strict=True):
            same(got + 1, want + 1)
    same(wl.jit(lambda x: wl.nonzero(x, size=3)[0] + 1)(wl.asarray([0, 5, 5])), [2, 3, 1])


@pytest.mark.parametrize(
    ("words", "function"),
    [("has no values", lambda x: x if wl.sum(x) > 0 else -x), ("size=", lambda x: wl.sum(x[x > 0]))],
)
def test_what_needs_values_is_refused(words, function):
    with pytest.raises(TypeError, match=words):
        wl.jit(function)(wl.asarray(X))


def test_a_failure_names_the_line_inside_the_function():
    @wl.jit
    def invert(x):
        return wl.linalg.inv(x)

    with pytest.raises(wl.LinAlgError, match=r"return wl.linalg.inv\(x\)"):
        np.asarray(invert(wl.zeros((2, 2))))
    same(invert(wl.eye(2)), np.eye(2))


def test_a_function_longer_than_a_job_runs_in_parts(monkeypatch):
    monkeypatch.setattr(importlib.import_module("warpline._programs.jit"), "MAX_STEPS", 8)

    def long(x):
        first = x * 2
        for _ in range(20):
            x = x + first
        return x, first

    with jobs(4):
        got = wl.jit(long)(wl.asarray(X))
        wl.eval(got[0])
    for one, other in zip(got, long(X), strict=True):
        same(one, other)
