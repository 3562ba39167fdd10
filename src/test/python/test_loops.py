"""Loops in a pipeline's document: their names, their limits and their mistakes."""

import json
import time

import numpy as np
import pytest

from client import RefusedError, request, run, save, send, step


def loop(name="count", *steps, **fields):
    """Adds 1 to x while it is under 5, unless the fields say otherwise. None leaves one out."""
    steps = steps or [step("small", "less", a="x", b=5), step("more", "add", a="x", b=1)]
    usual = {"inputs": {"x": 0}, "params": {"max_trips": 9}, "while": "small", "next": {"x": "more"}}
    return {key: value for key, value in {"id": name, "steps": steps, **usual, **fields}.items() if value is not None}


def counted(name, trips, *steps, **fields):
    return loop(name, *steps, **{"while": None, "params": {"trips": trips}, **fields})


def outputs_of(*steps, **fields):
    outputs = json.loads(send("/v1/jobs", {"steps": steps, **fields}))["outputs"]
    return {name: output["data"] for name, output in outputs.items()}


def problem_of(*steps, **fields):
    with pytest.raises(RefusedError) as caught:
        outputs_of(*steps, **fields)
    return caught.value.problem


def test_a_loop_that_carries_one_value_has_it_as_its_result():
    assert outputs_of(loop()) == {"result": 5}
    assert outputs_of(loop(), outputs={"x": "count.x"}) == {"x": 5}


def test_a_carried_name_hides_an_outer_one_only_within_the_loop():
    after = step("both", "concat", a="x", b="second")
    loops = counted("first", 2, inputs={"x": "x"}), counted("second", 3, inputs={"x": "first"})

    assert outputs_of(*loops, after, inputs={"x": [10]}) == {"result": [10, 15]}


def test_tensors_are_written_in_and_around_a_loop_in_any_order():
    inner = step("more", "multiply", a="x", b=[2, 3])
    fields = counted("scale", 2, inner, inputs={"x": [5, 7]})

    for written in fields, dict(reversed(fields.items())):
        assert outputs_of(written, step("last", "add", a="scale", b=[1, 0])) == {"result": [21, 63]}


def test_trips_may_be_a_parameter_or_a_length():
    assert outputs_of(counted("count", "$n"), params={"n": 4}) == {"result": 4}
    assert outputs_of(step("n", "size", x=[1, 2, 3]), counted("count", "@n")) == {"result": 3}


def test_a_loop_calls_a_saved_pipeline_that_has_one():
    save("loops-thrice", ["y"], counted("count", 3, step("more", "add", a="x", b=[1]), inputs={"x": "y"}))
    save("loops-outer", ["y"], counted("count", 4, step("more", "loops-thrice", y="x"), inputs={"x": "y"}))

    assert run("loops-outer", np.array([0.5])).tolist() == [12.5]
    with pytest.raises(RefusedError, match="loops-outer"):
        request("DELETE", "/v1/pipelines/loops-thrice")


def test_a_status_is_the_first_failure_of_any_trip():
    steps = step("inverse", "inv", {"on_error": "nan"}, a="x"), step("less", "subtract", a="x", b=1)
    inner = counted("more", 3, *steps, inputs={"x": "x"}, next={"x": "less"})

    outputs = outputs_of(counted("outer", 1, inner, inputs={"x": [[[1]], [[3]]]}))

    assert outputs == {"result": [[[-2]], [[0]]], "outer.more.inverse.status": [1, 0]}


def test_a_loop_that_no_output_needs_does_not_run():
    assert outputs_of(loop(params={"max_trips": 1}), step("other", "negative", x=1)) == {"result": -1}


def test_passing_the_limit_is_no_convergence():
    problem = problem_of(loop(params={"max_trips": 4}))

    assert (problem["code"], problem["step"]) == ("no-convergence", "count")


@pytest.mark.parametrize(
    ("steps", "where", "cause"),
    [
        ([loop(params=None)], "count", "'max_trips'"),
        ([loop(params={"trips": 3})], "count", "'max_trips'"),
        ([loop(**{"while": None})], "count", "'trips'"),
        ([loop(params={"max_trips": -1})], "count", "from 0 to"),
        ([loop(params={"max_trips": 1.5})], "count", "integer"),
        ([loop(op="add")], "count", "either 'op'"),
        ([loop(next=None)], "count", "'next'"),
        ([loop(inputs=[0])], "count", "must be an object"),
        ([loop(inputs={"x": 0, "a.b": 0})], "count", "a.b"),
        ([loop(next={"y": "more"})], "count", "carried value"),
        ([loop(next={"x": "mor"})], "count", "more"),
        ([loop(next={"x": "small"})], "count", "must keep its dtype and shape"),
        ([loop(**{"while": "more"})], "count", "one bool"),
        ([loop(inputs={"x": [0, 1]})], "count", "one bool"),
        ([loop(), step("after", "negative", x="more")], "after", "more"),
        ([step("more", "negative", x=1), loop()], "count.more", "used twice"),
        ([counted("count", 1, step("more", "ad", a="x", b=1))], "count.more", "add"),
        ([counted("count", 1, step("more", "matmul", a="x", b="x"))], "count.more", "rank"),
        ([counted("count", 1, step("more", "full", {"shape": "@x"}, value=1))], "count.more", "@x"),
    ],
)
def test_a_mistake_names_its_step_and_its_cause(steps, where, cause):
    problem = problem_of(*steps)

    assert problem["step"] == where and cause in problem["detail"], problem


def test_every_trip_counts_against_the_bound_on_work():
    problem = problem_of(loop(params={"max_trips": 10**11}))

    assert problem["code"] == "too-large" and "max_trips" in problem["detail"]


def test_loops_lie_up_to_sixteen_deep():
    def nest(depth):
        inner = nest(depth - 1) if depth > 1 else step("l0", "add", a="x", b=1)
        return counted(f"l{depth}", 1, inner, inputs={"x": "x"}, next={"x": f"l{depth - 1}"})

    assert outputs_of(nest(16), inputs={"x": 1}) == {"result": 2}
    assert "16 deep" in problem_of(nest(17), inputs={"x": 1})["detail"]


def test_steps_within_loops_count_against_the_limit():
    steps = [step(f"s{number}", "negative", x="x") for number in range(9_999)]

    assert "10000 steps" in problem_of(counted("count", 1, *steps, step("more", "negative", x="x")))["detail"]


def test_long_loops_let_other_long_jobs_run_and_stop_when_they_are_cancelled():
    """Each would take minutes, and there are more of them than lanes."""

    def state_of(path):
        return json.loads(request("GET", path)[1])["state"]

    def document(trips):
        return {"steps": [counted("count", trips, step("more", "cos", x="x"), inputs={"x": [0] * 100})]}

    paths = [
        request("POST", "/v1/jobs", document(2 * 10**7), Prefer="respond-async")[0].headers["Location"]
        for _ in range(6)
    ]
    try:
        while "running" not in map(state_of, paths):
            time.sleep(0.05)
        assert outputs_of(*document(10**5)["steps"])["result"][0] == pytest.approx(0.739085133)
        assert "running" in map(state_of, paths)
    finally:
        for path in paths:
            request("DELETE", path)
    assert outputs_of(loop(params={"max_trips": 2 * 10**7})) == {"result": 5}
