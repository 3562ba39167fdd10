"""Listed, optional and further inputs, NumPy's integers, and lengths as values."""

import io
import json
import string
import uuid

import numpy as np
import pytest

from client import RefusedError, close, declaration_of, npy, request, run, save, send

COLUMNS = [first + second for first in ["", *string.ascii_lowercase] for second in string.ascii_lowercase]


@pytest.fixture
def name():
    return f"language-{uuid.uuid4().hex}"


def listed(name, op, *inputs, **params):
    return {"id": name, "op": op, "inputs": inputs, "params": params}


def typed(dtype, data):
    return {"dtype": dtype, "data": data}


def outputs_of(path, body):
    return {name: (out["dtype"], out["data"]) for name, out in json.loads(send(path, body))["outputs"].items()}


def result_of(*steps, **fields):
    return outputs_of("/v1/jobs", {"steps": steps, **fields})["result"]


def detail_of(call, *arguments, code="invalid-argument", **fields):
    with pytest.raises(RefusedError) as caught:
        call(*arguments, **fields)
    assert caught.value.problem["code"] == code, caught.value
    return caught.value.problem["detail"]


def test_a_list_has_the_inputs_in_their_order(name):
    save(name, ["q", "p"], listed("y", "subtract", "q", "p"))
    assert result_of(listed("y", "subtract", 5, [1, 2]), listed("z", name, "y", 1)) == ("float64", [3, 2])


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (listed("y", "add", 1), "'b' is missing"),
        (listed("y", "add", None, 1), "'a' is missing"),
        (listed("y", "add", 1, 2, 3), "too many"),
        (listed("y", "zeros", 1, shape=[1]), "too many"),
        (listed("y", "concat", [1], None, [2]), "'b' is missing"),
        (listed("y", "concat"), "'a' is missing"),
        (listed("y", "add", 1, [[1], 2]), "'#2'"),
        ({"id": "y", "op": "concat", "inputs": {"a": [1], "b2": [2]}}, "'b2'"),
        ({"id": "y", "op": "concat", "inputs": {"a": [1], "A": [2]}}, "twice"),
    ],
)
def test_wrong_inputs_are_named(step, cause):
    assert cause in detail_of(result_of, step)


def test_optional_inputs_are_left_out():
    assert result_of(listed("y", "clip", [1, 5, 9], None, 4))[1] == [1, 4, 4]
    assert result_of(listed("y", "clip", [1, 5, 9], 4))[1] == [4, 5, 9]
    assert outputs_of("/v1/ops/clip", {"x": [1, 5, 9], "max": 4})["result"][1] == [1, 4, 4]
    assert outputs_of("/v1/ops/clip", {"x": [1, 5, 9], "min": 4})["result"][1] == [4, 5, 9]
    assert declaration_of("clip")["optional_inputs"] == ["min", "max"]


def test_a_job_needs_no_inputs():
    assert result_of({"id": "y", "op": "ones", "params": {"shape": [2]}}) == ("float64", [1, 1])
    close(np.load(io.BytesIO(request("POST", "/v1/ops/eye?n_rows=2", Accept="application/x-npy")[1])), np.eye(2))
    assert outputs_of("/v1/ops/ones?shape=1", {})["result"][1] == [1]
    later = request("POST", "/v1/ops/ones?shape=2", Prefer="respond-async, wait=60")[1]
    assert json.loads(later)["outputs"]["result"]["data"] == [1, 1]
    assert json.loads(send("/v2/models/ones/infer", {"parameters": {"shape": 2}}))["outputs"][0]["data"] == [1, 1]
    assert "empty" in detail_of(run, "abs", code="malformed")


def test_any_number_of_inputs_come_in_every_format():
    parts = [np.array([float(number)]) for number in range(30)]
    named = dict(reversed(list(zip(COLUMNS, parts, strict=False))))
    close(run("concat", *parts), np.arange(30.0))
    for arrays, names in (parts, {}), ([], named):
        archive = io.BytesIO()
        np.savez(archive, *arrays, **names)
        answer = request("POST", "/v1/ops/concat", archive.getvalue(), Accept="application/x-npy")[1]
        close(np.load(io.BytesIO(answer)), np.arange(30.0))
    assert outputs_of("/v1/ops/concat", {key: x.tolist() for key, x in named.items()})["result"][1] == list(range(30))
    head = '--edge\r\nContent-Disposition: form-data; name="{}"\r\n\r\n'
    form = b"".join(head.format(key).encode() + npy(x) + b"\r\n" for key, x in named.items()) + b"--edge--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=edge", "Accept": "application/x-npy"}
    close(np.load(io.BytesIO(request("POST", "/v1/ops/concat", form, **headers)[1])), np.arange(30.0))
    inputs = [{"name": key, "datatype": "FP64", "shape": [1], "data": x.tolist()} for key, x in named.items()]
    assert json.loads(send("/v2/models/concat/infer", {"inputs": inputs}))["outputs"][0]["data"] == list(range(30))


def test_there_may_be_1024_inputs_and_outputs():
    parts = [np.array([float(number)]) for number in range(1025)]
    close(run("concat", *parts[:1024]), np.arange(1024.0))
    assert "too many" in detail_of(run, "concat", *parts)
    assert [float(x) for x in run("unstack", np.arange(1024.0))] == list(range(1024))
    assert "1024" in detail_of(result_of, listed("y", "concat", *[[1]] * 1025), code="too-large")


def test_outputs_that_vary_in_number_are_named_like_columns():
    rows = listed("rows", "unstack", [[1, 2], [3, 5]])
    assert list(outputs_of("/v1/ops/unstack", {"x": list(range(28))})) == COLUMNS[:28]
    assert outputs_of("/v1/ops/unstack", {"x": []}) == {}
    assert "no outputs" in detail_of(outputs_of, "/v1/ops/unstack?store=rows", {"x": []})
    assert result_of(rows, listed("y", "subtract", "rows.b", "rows.a"))[1] == [2, 3]
    assert result_of(listed("row", "unstack", [[1, 2]]))[1] == [1, 2]
    for reference in "rows", "rows.c":
        assert "rows.a to rows.b" in detail_of(result_of, rows, listed("y", "abs", reference))


def test_an_output_may_be_an_input_or_come_twice():
    job = {"inputs": {"x": [1, 2]}, "steps": [listed("y", "negative", "x")], "outputs": {"a": "x", "b": "y", "c": "y"}}
    assert [data for _, data in outputs_of("/v1/jobs", job).values()] == [[1, 2], [-1, -2], [-1, -2]]


@pytest.mark.parametrize("place", ["input", "step", "parameter"])
@pytest.mark.parametrize(
    ("op", "a", "b", "want"),
    [
        ("add", typed("int8", 127), 1, ("int8", -128)),
        ("add", typed("bool", True), 1, ("int64", 2)),
        ("add", 2**62, 1, ("int64", 2**62 + 1)),
        ("add", typed("uint8", 1), 0.5, ("float64", 1.5)),
        ("add", typed("float64", 0), 2**60 + 1, ("float64", 2.0**60)),
        ("add", typed("float32", 0), 1e300, ("float32", "Infinity")),
        ("multiply", typed("complex64", [1, 2]), 2, ("complex64", [2, 4])),
        ("less", typed("int8", 127), 1000, ("bool", True)),
        ("greater", typed("uint8", 0), -1, ("bool", True)),
        ("less", typed("uint64", 2**64 - 2), 2**64 - 1, ("bool", True)),
        ("divide", typed("int8", 100), 1000, ("float64", 0.1)),
        ("add", typed("int8", 1), 128, "cannot hold"),
        ("add", typed("uint32", 1), -1, "cannot hold"),
    ],
)
def test_bare_numbers_are_weak_under_numpys_rules(place, op, a, b, want):
    def answer():
        if place == "input":
            return outputs_of(f"/v1/ops/{op}?integers=numpy", {"a": a, "b": b})["result"]
        if place == "step":
            return result_of(listed("y", op, a, b), integers="numpy")
        return result_of(listed("y", op, a, "$b"), params={"b": b}, integers="numpy")

    assert want in detail_of(answer) if isinstance(want, str) else answer() == want


def test_truth_values_are_bool_under_numpys_rules():
    assert result_of(listed("y", "add", typed("int8", 1), True), integers="numpy") == ("int8", 2)
    assert result_of(listed("y", "add", typed("int8", 1), True)) == ("float64", 2)


def test_numpys_rules_reach_what_is_called_and_not_the_caller(name):
    save(f"{name}-plain", ["x"], listed("y", "add", "x", 1))
    save(name, ["x"], listed("y", f"{name}-plain", "x"), integers="numpy")
    x = typed("int8", 127)
    assert outputs_of(f"/v1/ops/{name}-plain", {"x": x})["result"] == ("float64", 128)
    assert outputs_of(f"/v1/ops/{name}-plain?integers=numpy", {"x": x})["result"] == ("int8", -128)
    assert outputs_of(f"/v1/ops/{name}?integers=guarded", {"x": x})["result"] == ("int8", -128)
    assert result_of(listed("y", name, x), listed("z", "subtract", "y", 1)) == ("float64", -129)
    later = request("POST", f"/v1/ops/{name}-plain?integers=numpy", {"x": x}, Prefer="respond-async, wait=60")[1]
    assert json.loads(later)["outputs"]["result"]["data"] == -128
    assert "numpy" in detail_of(outputs_of, "/v1/ops/abs?integers=wrap", {"x": 1})
    assert "numpy" in detail_of(save, name, ["x"], listed("y", "abs", "x"), integers="wrap")


def test_a_pipeline_may_have_a_parameter_named_integers(name):
    save(name, ["x"], listed("y", "add", "x", "$integers"), params={"integers": 1})
    inputs = {"x": typed("int8", 1)}
    assert outputs_of(f"/v1/ops/{name}?integers=3", inputs)["result"] == ("float64", 4)
    job = {"op": name, "inputs": inputs, "params": {"integers": 3}, "integers": "numpy"}
    assert outputs_of("/v1/jobs", job)["result"] == ("int8", 4)


@pytest.mark.parametrize(
    ("value", "dtype", "want"),
    [
        (2**64 - 1, "uint64", 2**64 - 1),
        (-(2**63) + 1, "int64", -(2**63) + 1),
        (1, "bool", True),
        (2.5, "complex64", [2.5, 0]),
        ("NaN", "float32", "NaN"),
        ("-Infinity", "float16", "-Infinity"),
    ],
)
def test_a_value_is_read_in_the_dtype_that_is_asked_for(value, dtype, want):
    assert result_of(listed("y", "full", value, shape=[], dtype=dtype)) == (dtype, want)


def test_a_negative_zero_keeps_its_sign():
    zero = listed("zero", "full", -0.0, shape=[], dtype="float32")
    assert result_of(zero, listed("y", "divide", 1, "zero"))[1] == "-Infinity"


def test_a_saved_pipeline_follows_its_inputs_lengths(name):
    steps = [
        listed("n", "size", "x"),
        listed("half-n", "floor_divide", "n", "$parts"),
        listed("y", "reshape", "x", shape=["@half-n", -1]),
    ]
    save(name, ["x"], *steps, params={"parts": 2})
    for length, parts in (4, 2), (6, 2), (6, 3):
        close(run(name, np.arange(float(length)), parts=parts), np.arange(float(length)).reshape(-1, parts))


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        *[(op, ["n", -4]) for op in ["add", "subtract", "multiply", "floor_divide", "remainder", "minimum", "maximum"]],
        *[(op, ["n", -2.5]) for op in ["add", "multiply", "divide", "floor_divide", "remainder", "pow", "maximum"]],
        *[(op, ["n"]) for op in ["negative", "abs", "sqrt"]],
        ("pow", ["n", 3]),
        ("floor_divide", ["n", 0]),
        ("multiply", ["n", 2**62]),
    ],
)
@pytest.mark.parametrize("dtype", ["int8", "float32", "float64"])
def test_a_planned_value_is_the_one_that_a_device_computes(op, inputs, dtype):
    steps = [
        listed("n", "size", [0] * 7),
        listed("made", op, *inputs),
        listed("cast", "astype", "made", dtype=dtype),
        listed("value", "astype", "cast", dtype="float64"),
        listed("planned", "arange", start="@value", stop=1e30, step=1e31, dtype="float64"),
    ]
    outputs = outputs_of("/v1/jobs", {"steps": steps, "outputs": {"value": "value", "planned": "planned"}})
    assert outputs["planned"][1] == [pytest.approx(outputs["value"][1], rel=1e-14)]


def test_a_value_means_the_step_where_it_was_written(name):
    steps = [listed("n", "size", [0]), listed("a", "ones", shape="$rows, @n"), listed("y", "multiply", "a", "$rows")]
    save(name, [], *steps, params={"rows": 1, "note": "ops@n"})
    call = listed("y", name, rows="@n", note="me@example.com")
    assert result_of(listed("n", "size", [0, 0]), call)[1] == [[2], [2]]
    assert "'@n'" in detail_of(outputs_of, f"/v1/ops/{name}?rows=@n", {})


def test_a_step_that_is_only_measured_does_not_run():
    steps = [listed("bad", "inv", [[0, 0], [0, 0]]), listed("n", "size", "bad")]
    assert result_of(*steps) == ("int64", 4)
    assert result_of(*steps, listed("y", "ones", shape="@n"))[1] == [1] * 4


@pytest.mark.parametrize(
    ("reference", "cause"),
    [("@total", "lengths and numbers"), ("@x", "lengths and numbers"), ("@later", "no earlier"), ("@", "no earlier")],
)
def test_other_values_are_refused(reference, cause):
    steps = [listed("total", "sum", [1, 2]), listed("y", "ones", shape=reference), listed("later", "size", "y")]
    assert cause in detail_of(result_of, *steps, inputs={"x": 2})


def test_a_long_chain_of_values_is_followed():
    chain = [listed(f"n{link + 1}", "subtract", 7, f"n{link}") for link in range(9000)]
    assert result_of(listed("n0", "size", [0, 0]), *chain, listed("y", "ones", shape="@n9000"))[1] == [1, 1]


def test_a_pipeline_with_values_is_checked_when_it_is_saved(name):
    steps = [listed("n", "size", "x"), listed("y", "reshape", "x", shape=["@n", 2])]
    assert "shape" in detail_of(save, name, [{"name": "x", "dtype": "float32", "shape": [3]}], *steps)
    assert "keepdims" in detail_of(save, name, ["x"], steps[0], listed("y", "sum", "x", axis="@n", keepdims="maybe"))
