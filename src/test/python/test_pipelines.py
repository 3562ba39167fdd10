"""Pipelines and stored tensors."""

import io
import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from client import DTYPES, SEED, RefusedError, close, get, npy, put, random, refused, request, run, save, send, step

UNARY = {"abs": np.abs, "negative": np.negative, "square": np.square, "matrix_transpose": np.matrix_transpose}
BINARY = {"add": np.add, "subtract": np.subtract, "maximum": np.maximum, "multiply": np.multiply, "matmul": np.matmul}
ALONG = {"sum": np.sum, "max": np.max, "cumulative_sum": np.cumulative_sum}


@pytest.fixture
def own():
    """Makes names that no other test has, in this run or another against the same service."""
    suffix = uuid.uuid4().hex[:8]
    return lambda name: f"{name}-{suffix}"


def code_of(*call, **headers):
    with pytest.raises(RefusedError) as caught:
        request(*call, **headers)
    return caught.value.problem["code"]


@pytest.mark.parametrize("number", range(12))
def test_random_pipelines(own, number):
    """Small whole numbers keep the arithmetic exact. The tensors are large enough to share their memory."""
    operand, pipeline = own("operand"), own("random")
    rng = np.random.default_rng([SEED, number])
    size = int(rng.choice([5, 64]))
    known = {name: rng.integers(-2, 3, (3, size, size)).astype("f8") for name in "abc"}
    stored = put(operand, known["c"])
    steps = []
    while len(steps) < 5 + 4 * number:
        name, (first, second) = f"s{len(steps)}", rng.choice(list(known)[-6:] + ["a", "c"], 2).tolist()
        op = str(rng.choice([*UNARY, *BINARY, *BINARY, *ALONG]))
        given = [stored if source == "c" else source for source in (first, second)]
        if op in UNARY:
            value, made = UNARY[op](known[first]), step(name, op, x=given[0])
        elif op in ALONG:
            params = {"axis": 0} if op == "cumulative_sum" else {"axis": 0, "keepdims": True}
            value, made = ALONG[op](known[first], **params), step(name, op, params, x=given[0])
        elif op != "matmul" and rng.random() < 0.3:
            value, made = BINARY[op](known[first], 3.0), step(name, op, a=given[0], b=3)
        else:
            value, made = BINARY[op](known[first], known[second]), step(name, op, a=given[0], b=given[1])
        if np.abs(value).max() < 2**20:
            known[name] = value
            steps.append(made)
    wanted = [steps[-1]["id"], *rng.choice([name for name in known if name != "c"], 3).tolist()]
    outputs = [{"name": f"o{9 - index}", "from": source} for index, source in enumerate(wanted)]
    save(pipeline, ["a", "b"], *steps, outputs=outputs)
    for got, source in zip(run(pipeline, known["a"], known["b"]), wanted, strict=True):
        np.testing.assert_array_equal(got, known[source])


def test_a_fused_step_rounds_and_converts_as_it_would_alone(own):
    pipeline = own("fused")
    x = random((1000,), "float32") * 100
    steps = [step("h", "astype", {"dtype": "float16"}, x="x"), step("i", "astype", {"dtype": "int32"}, x="h")]
    steps += [step("square", "multiply", a="x", b="x"), step("rest", "subtract", a="square", b="y")]
    save(pipeline, ["x", "y"], *steps, outputs={"a": "i", "b": "rest"})
    whole, rest = run(pipeline, x, x * x)
    close(whole, x.astype("float16").astype("int32"))
    np.testing.assert_array_equal(rest, 0)


@pytest.mark.parametrize("count", [4, 5, 7, 20])
@pytest.mark.parametrize("shape", [(300, 7), (2,) * 6 + (1,) * 24])
def test_a_reduction_of_many_inputs(own, count, shape):
    pipeline = own("many")
    arrays = [random(shape, salt=salt) for salt in range(count)]
    steps = [step(f"s{index}", "add", a=f"s{index - 1}", b=f"x{index}") for index in range(1, count)]
    names = ["s0", *(f"x{index}" for index in range(1, count))]
    save(pipeline, names, *steps, step("total", "sum", {"axis": 0}, x=steps[-1]["id"]))
    close(run(pipeline, *arrays), sum(arrays).sum(0))


def test_parameters_have_defaults_and_declared_inputs_are_enforced(own):
    pipeline = own("declared")
    declared = {"name": "x", "dtype": "float32", "shape": [-1, 6]}
    steps = [step("f", "rfft", {"n": "$size"}, x="x"), step("g", "multiply", a="f", b="$gain")]
    save(pipeline, [declared], *steps, params={"size": 8, "gain": 1})
    x = random((2, 6), "float32")
    close(run(pipeline, x), np.fft.rfft(x, 8))
    close(run(pipeline, x, SIZE=4, gain=2.5), 2.5 * np.fft.rfft(x, 4))
    assert json.loads(send(f"/v1/ops/{pipeline}", {"x": x.tolist()}))["outputs"]["result"]["dtype"] == "complex64"
    assert "float32" in refused(pipeline, x.astype("f8"))["detail"]
    assert "shape" in refused(pipeline, x.T)["detail"]
    assert refused(pipeline, x, size=-1)["step"] == "f"
    refused(pipeline.title(), x, code="not-found")


def test_a_pipeline_follows_the_one_that_it_calls(own):
    inner, outer, offset = own("inner"), own("outer"), own("offset")
    save(inner, ["x"], step("y", "add", a="x", b=[1, 2]))
    saved = save(outer, ["x"], step("one", inner, x="x"), step("two", "multiply", a="one", b=[10, 100]))
    response, _ = request("POST", f"/v1/ops/{outer}", npy(np.zeros(2)))
    assert f'"{response.headers["Warpline-Revision"]}"' == saved.headers["ETag"]
    close(run(outer, np.zeros(2)), [10.0, 200.0])
    assert save(inner, ["x"], step("y", "add", a="x", b=put(offset, np.full(2, 3.0)))).status == 200
    close(run(outer, np.zeros(2)), [30.0, 300.0])
    request("DELETE", f"/v1/tensors/{offset}")
    assert refused(outer, np.zeros(2), code="not-found")["step"] == "one.y"
    assert json.loads(request("GET", f"/v1/pipelines/{outer}")[1])["inputs"] == ["x"]
    assert f'op="{outer}"'.encode() in request("GET", "/q/metrics")[1]
    request("DELETE", f"/v1/pipelines/{outer}")
    assert code_of("GET", f"/v1/ops/{outer}") == "not-found"


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_tensor_comes_back_as_it_was_saved(own, dtype):
    x, name = random((2, 3, 4), dtype), own("round-trip")
    for array in x, np.asfortranarray(x), x.astype(x.dtype.newbyteorder()), x[0, 0, 0], x[:, :0]:
        want = np.asarray(array, dtype)
        put(name, array)
        close(get(name), want, roundings=0)
        text = request("GET", f"/v1/tensors/{name}", Accept="application/json")[1]
        request("PUT", f"/v1/tensors/{name}", text)
        archive = request("GET", f"/v1/tensors/{name}", Accept="application/x-npz")[1]
        close(np.load(io.BytesIO(archive))[name], want, roundings=0)
        request("PUT", f"/v1/tensors/{name}", archive)
        close(get(name), want, roundings=0)


def test_stored_outputs_are_named_read_and_reused(own):
    name, taken = own("kept"), own("taken")
    a = np.stack([2 * np.eye(2), np.zeros((2, 2))])
    kept = json.loads(send(f"/v1/ops/inv?on_error=nan&store={name}", npy(a)))["outputs"]
    assert [output["tensor"] for output in kept.values()] == [name, f"{name}.status"]
    close(get(f"{name}.status"), np.int32([0, 1]))
    send(f"/v1/ops/nansum?store={name}", {"x": kept["result"]})
    close(get(name), 1.0)
    assert code_of("POST", "/v1/ops/abs", {"x": kept["result"]}) == "invalid-argument"
    assert code_of("POST", f"/v1/ops/inv?store={name}", npy(a)) == "singular"
    close(get(name), 1.0)
    put(taken, a)
    assert code_of("POST", f"/v1/ops/abs?store={taken}", npy(a)) == "conflict"


@pytest.mark.parametrize("name", ["..", ".hidden", "a/b", "..%2Fx", "a%20b", "x" * 201])
def test_a_name_is_checked(name):
    assert code_of("PUT", f"/v1/tensors/{name}", npy(np.zeros(1))) == "invalid-argument"
    assert code_of("PUT", f"/v1/pipelines/{name}", {"steps": [step("s", "abs", x=1)]}) == "invalid-argument"


@pytest.mark.slow
def test_jobs_see_one_whole_version_while_it_is_replaced(own):
    moving = own("moving")
    stored = put(moving, np.zeros(50_000))
    steps = [step("low", "min", x=stored), step("high", "max", x="x")]
    document = {"inputs": {"x": stored}, "steps": steps, "outputs": {"low": "low", "high": "high"}}

    def work(index):
        if index % 5 == 0:
            put(moving, np.full(50_000, float(index)))
        return json.loads(send("/v1/jobs", document))["outputs"]

    with ThreadPoolExecutor(8) as pool:
        for outputs in pool.map(work, range(300)):
            assert outputs["low"] == outputs["high"]


@pytest.mark.parametrize(
    ("op", "shape", "reference"),
    [
        ("inv", (40, 4, 4), np.linalg.inv),
        ("eigvalsh", (5, 12, 12), np.linalg.eigvalsh),
        ("ifft", (3, 128), np.fft.ifft),
        ("fft", (3, 128), np.fft.fft),
        ("sum", (300_000,), np.sum),
    ],
)
def test_a_repeated_job_sees_the_present_tensor(own, op, shape, reference):
    name = own("repeated")
    for turn in range(12):
        x = random(shape, "complex128", salt=turn)
        send(f"/v1/ops/conj?store={name}", npy(x.conj()))
        send(
            "/v1/jobs",
            {"op": op, "inputs": {"a" if len(shape) == 3 else "x": {"tensor": name}}, "store": f"{name}-out"},
        )
        close(get(f"{name}-out"), reference(x), roundings=1000)
