"""Pipelines and stored tensors."""

import io
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from client import DTYPES, SEED, RefusedError, close, get, npy, put, random, refused, request, run, save, send, step

UNARY = {"abs": np.abs, "negative": np.negative, "square": np.square, "matrix_transpose": np.matrix_transpose}
BINARY = {"add": np.add, "subtract": np.subtract, "maximum": np.maximum, "multiply": np.multiply, "matmul": np.matmul}
ALONG = {"sum": np.sum, "max": np.max, "cumulative_sum": np.cumulative_sum}


def code_of(*call, **headers):
    with pytest.raises(RefusedError) as caught:
        request(*call, **headers)
    return caught.value.problem["code"]


@pytest.mark.parametrize("number", range(12))
def test_random_pipelines(number):
    """Small whole numbers keep the arithmetic exact. The tensors are large enough to share their memory."""
    rng = np.random.default_rng([SEED, number])
    size = int(rng.choice([5, 64]))
    known = {name: rng.integers(-2, 3, (3, size, size)).astype("f8") for name in "abc"}
    stored = put("test-operand", known["c"])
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
    save("test-random", ["a", "b"], *steps, outputs=outputs)
    for got, source in zip(run("test-random", known["a"], known["b"]), wanted, strict=True):
        np.testing.assert_array_equal(got, known[source])


def test_a_fused_step_rounds_and_converts_as_it_would_alone():
    x = random((1000,), "float32") * 100
    steps = [step("h", "astype", {"dtype": "float16"}, x="x"), step("i", "astype", {"dtype": "int32"}, x="h")]
    steps += [step("square", "multiply", a="x", b="x"), step("rest", "subtract", a="square", b="y")]
    save("test-fused", ["x", "y"], *steps, outputs={"a": "i", "b": "rest"})
    whole, rest = run("test-fused", x, x * x)
    close(whole, x.astype("float16").astype("int32"))
    np.testing.assert_array_equal(rest, 0)


@pytest.mark.parametrize("count", [4, 5, 7, 20])
@pytest.mark.parametrize("shape", [(300, 7), (2,) * 6 + (1,) * 24])
def test_a_reduction_of_many_inputs(count, shape):
    arrays = [random(shape, salt=salt) for salt in range(count)]
    steps = [step(f"s{index}", "add", a=f"s{index - 1}", b=f"x{index}") for index in range(1, count)]
    names = ["s0", *(f"x{index}" for index in range(1, count))]
    save("test-many", names, *steps, step("total", "sum", {"axis": 0}, x=steps[-1]["id"]))
    close(run("test-many", *arrays), sum(arrays).sum(0))


def test_parameters_have_defaults_and_declared_inputs_are_enforced():
    declared = {"name": "x", "dtype": "float32", "shape": [-1, 6]}
    steps = [step("f", "rfft", {"n": "$size"}, x="x"), step("g", "multiply", a="f", b="$gain")]
    save("test-declared", [declared], *steps, params={"size": 8, "gain": 1})
    x = random((2, 6), "float32")
    close(run("test-declared", x), np.fft.rfft(x, 8))
    close(run("test-declared", x, SIZE=4, gain=2.5), 2.5 * np.fft.rfft(x, 4))
    assert json.loads(send("/v1/ops/test-declared", {"x": x.tolist()}))["outputs"]["result"]["dtype"] == "complex64"
    assert "float32" in refused("test-declared", x.astype("f8"))["detail"]
    assert "shape" in refused("test-declared", x.T)["detail"]
    assert refused("test-declared", x, size=-1)["step"] == "f"
    refused("Test-Declared", x, code="not-found")


def test_a_pipeline_follows_the_one_that_it_calls():
    save("test-inner", ["x"], step("y", "add", a="x", b=[1, 2]))
    saved = save("test-outer", ["x"], step("one", "test-inner", x="x"), step("two", "multiply", a="one", b=[10, 100]))
    response, _ = request("POST", "/v1/ops/test-outer", npy(np.zeros(2)))
    assert f'"{response.headers["Warpline-Revision"]}"' == saved.headers["ETag"]
    close(run("test-outer", np.zeros(2)), [10.0, 200.0])
    assert save("test-inner", ["x"], step("y", "add", a="x", b=put("test-offset", np.full(2, 3.0)))).status == 200
    close(run("test-outer", np.zeros(2)), [30.0, 300.0])
    request("DELETE", "/v1/tensors/test-offset")
    assert refused("test-outer", np.zeros(2), code="not-found")["step"] == "one.y"
    assert json.loads(request("GET", "/v1/pipelines/test-outer")[1])["inputs"] == ["x"]
    assert b'op="test-outer"' in request("GET", "/q/metrics")[1]
    request("DELETE", "/v1/pipelines/test-outer")
    assert code_of("GET", "/v1/ops/test-outer") == "not-found"


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_tensor_comes_back_as_it_was_saved(dtype):
    x, name = random((2, 3, 4), dtype), f"test-round-trip-{dtype}"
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


def test_stored_outputs_are_named_read_and_reused():
    a = np.stack([2 * np.eye(2), np.zeros((2, 2))])
    kept = json.loads(send("/v1/ops/inv?on_error=nan&store=test-kept", npy(a)))["outputs"]
    assert [output["tensor"] for output in kept.values()] == ["test-kept", "test-kept.status"]
    close(get("test-kept.status"), np.int32([0, 1]))
    send("/v1/ops/nansum?store=test-kept", {"x": kept["result"]})
    close(get("test-kept"), 1.0)
    assert code_of("POST", "/v1/ops/abs", {"x": kept["result"]}) == "invalid-argument"
    assert code_of("POST", "/v1/ops/inv?store=test-kept", npy(a)) == "singular"
    close(get("test-kept"), 1.0)
    put("test-taken", a)
    assert code_of("POST", "/v1/ops/abs?store=test-taken", npy(a)) == "conflict"


@pytest.mark.parametrize("name", ["..", ".hidden", "a/b", "..%2Fx", "a%20b", "x" * 201])
def test_a_name_is_checked(name):
    assert code_of("PUT", f"/v1/tensors/{name}", npy(np.zeros(1))) == "invalid-argument"
    assert code_of("PUT", f"/v1/pipelines/{name}", {"steps": [step("s", "abs", x=1)]}) == "invalid-argument"


def test_jobs_see_one_whole_version_while_it_is_replaced():
    stored = put("test-moving", np.zeros(50_000))
    steps = [step("low", "min", x=stored), step("high", "max", x="x")]
    document = {"inputs": {"x": stored}, "steps": steps, "outputs": {"low": "low", "high": "high"}}

    def work(index):
        if index % 5 == 0:
            put("test-moving", np.full(50_000, float(index)))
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
def test_a_repeated_job_sees_the_present_tensor(op, shape, reference):
    name = f"repeated-{op}"
    for turn in range(12):
        x = random(shape, "complex128", salt=turn)
        send(f"/v1/ops/conj?store={name}", npy(x.conj()))
        send(
            "/v1/jobs",
            {"op": op, "inputs": {"a" if len(shape) == 3 else "x": {"tensor": name}}, "store": f"{name}-out"},
        )
        close(get(f"{name}-out"), reference(x), roundings=1000)
