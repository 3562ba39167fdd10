"""Numbers that come without a dtype, and steps that do not run."""

import json

import numpy as np
import pytest

from client import RefusedError, save, send, step

TIME = 1_798_520_952_065_000_001


def typed(dtype, data):
    return {"dtype": dtype, "data": data}


def outputs_of(path, body):
    return {name: (out["dtype"], out["data"]) for name, out in json.loads(send(path, body))["outputs"].items()}


def as_input(op, a, b):
    return outputs_of(f"/v1/ops/{op}", {"a": a, "b": b})["result"]


def in_a_step(op, a, b):
    return outputs_of("/v1/jobs", {"steps": [step("y", op, a=a, b=b)]})["result"]


def as_parameter(op, a, b):
    return outputs_of("/v1/jobs", {"params": {"b": b}, "steps": [step("y", op, a=a, b="$b")]})["result"]


def problem_of(call, *arguments):
    with pytest.raises(RefusedError) as caught:
        call(*arguments)
    return caught.value.problem


everywhere = pytest.mark.parametrize("call", [as_input, in_a_step, as_parameter])


@everywhere
@pytest.mark.parametrize(
    ("op", "a", "b", "want"),
    [
        ("greater", typed("int64", 2**53 + 1), 2**53, ("bool", True)),
        ("subtract", typed("int64", TIME), TIME - 100, ("int64", 100)),
        ("subtract", typed("uint64", 2**64 - 1), 2**64 - 3, ("uint64", 2)),
        ("add", typed("int64", 1), 2.0, ("float64", 3)),
        ("add", typed("int32", 1), 2, ("float64", 3)),
        ("multiply", typed("float16", 1), 0.1, ("float16", pytest.approx(float(np.float16(0.1)), rel=1e-7))),
        ("add", typed("float64", 0), 123456789012345680000, ("float64", 1.2345678901234568e20)),
        ("add", typed("float64", 0), 2**70, ("float64", 2.0**70)),
        ("greater", typed("uint64", 2**64 - 1), -1, ("bool", True)),
        ("less", typed("int64", 2**63 - 1), 2**63, ("bool", True)),
        ("divide", typed("uint64", 6), -2, ("float64", -3)),
        ("divide", typed("float64", 1), -0.0, ("float64", "-Infinity")),
    ],
)
def test_a_number_takes_the_dtype_that_keeps_its_digits(call, op, a, b, want):
    assert call(op, a, b) == want


@everywhere
@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (typed("float64", 1), TIME, "Give it a dtype"),
        (typed("int32", 1), TIME, "lose digits"),
        (typed("uint64", 1), -1, "cannot hold"),
        (typed("int64", 1), 2**63, "cannot hold"),
        (typed("float16", 1), 1e6, "cannot hold"),
    ],
)
def test_a_number_that_would_change_is_refused(call, a, b, cause):
    assert cause in problem_of(call, "add", a, b)["detail"]


@pytest.mark.parametrize("number", ["1e999", "-1e999999999", "9" * 400])
@pytest.mark.parametrize("op", ["add", "take"])
def test_a_parameter_does_not_overflow_to_infinity(op, number):
    inputs = {"add": {"a": 1, "b": "$b"}, "take": {"x": [1], "indices": "$b"}}[op]
    job = {"params": {"b": number}, "steps": [step("y", op, **inputs)]}
    assert problem_of(outputs_of, "/v1/jobs", job)["code"] == "invalid-argument"
    assert as_parameter("add", 1, "-inf") == ("float64", "-Infinity")


@pytest.mark.parametrize("number", ["1e-9999999999", "0e9999999999"])
def test_an_exponent_past_all_ranges_is_refused(number):
    job = json.dumps({"steps": [step("y", "abs", x="NUMBER")]}).replace('"NUMBER"', number)
    assert "exponent" in problem_of(send, "/v1/jobs", job.encode())["detail"]


def test_numbers_are_complex_where_a_pipeline_declares_that():
    declared = [{"name": "x", "dtype": "complex64"}]
    save("complex-root", declared, step("root", "sqrt", x="x"), step("y", "imag", x="root"))
    save("passing-complex", declared, step("y", "complex-root", x="x"))
    for name in "complex-root", "passing-complex":
        assert outputs_of(f"/v1/ops/{name}", {"x": [-4]})["result"] == ("float32", [2])


def test_a_list_is_whole_only_if_all_of_it_is():
    assert as_input("add", typed("int64", 1), [TIME, -1]) == ("int64", [TIME + 1, 0])
    assert as_input("add", typed("int64", 1), [1, 0.5]) == ("float64", [2, 1.5])
    assert "'b'" in problem_of(as_input, "add", typed("int64", 1), [TIME, 0.5])["detail"]


def test_indices_and_conditions_make_no_other_number_whole():
    indices = typed("int64", [1])
    assert outputs_of("/v1/ops/take", {"x": [1, 2], "indices": indices})["result"] == ("float64", [2])
    assert outputs_of("/v1/ops/where", {"condition": indices, "a": 1, "b": 2})["result"] == ("float64", [1])


@pytest.mark.parametrize("order", [1, -1])
def test_one_input_has_a_dtype_for_each_use(order):
    steps = [
        step("picked", "take", x=typed("int8", [7, 8, 9]), indices="k"),
        step("half", "add", a=typed("float16", 0), b="k"),
        step("whole", "add", a=typed("uint64", 0), b="k"),
    ]
    names = {name: name for name in ("picked", "half", "whole", "k")}
    assert outputs_of("/v1/jobs", {"inputs": {"k": [2]}, "steps": steps[::order], "outputs": names}) == {
        "picked": ("int8", [9]),
        "half": ("float16", [2]),
        "whole": ("uint64", [2]),
        "k": ("float64", [2]),
    }


def test_a_dead_step_is_checked_but_cannot_fail():
    def beside(dead, **inputs):
        return outputs_of("/v1/jobs", {"inputs": inputs, "steps": [dead, step("y", "abs", x=-1)]})

    assert beside(step("dead", "take", x=[1], indices=5)) == {"result": ("float64", 1)}
    assert beside(step("kept", "inv", {"on_error": "nan"}, a=[[0]]))["kept.status"] == ("int32", 1)
    assert problem_of(beside, step("dead", "inv", a=[1]))["step"] == "dead"
    assert "cannot hold" in problem_of(beside, step("dead", "real", x=typed("int8", 300)))["detail"]


def test_jobs_that_share_a_plan_fail_under_their_own_names():
    for name in "first", "second":
        problem = problem_of(outputs_of, "/v1/jobs", {"steps": [step(name, "inv", a=[[0]])]})
        assert (problem["code"], problem["step"]) == ("singular", name)
