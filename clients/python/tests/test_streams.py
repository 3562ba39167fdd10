"""save_stream. This service has no broker, so the streams are only tried."""

import numpy as np
import pytest

import warpline as wl
from service import request


def stream(**fields):
    return {
        "pipeline": "echo",
        "source": {"topic": "in", "format": "json"},
        "inputs": {"x": {"field": "/x"}},
        "state": {"held": {"initial": 0, "next": "held"}},
        "sinks": [{"topic": "out", "outputs": ["y", "held"]}],
    } | fields


@pytest.fixture
def tried():
    """Saves a stream whose pipeline returns its state, and gives the result of one record."""

    def tried(held, x, **fields):
        def echo(x, held, *, gain=1.0):
            return {"y": gain * x, "held": held}

        wl.save_pipeline("echo", echo, x=("int16", (-1,)), held=held)
        wl.save_stream("echo", stream(**fields))
        [sink] = request("POST", "/v1/streams/echo/try", {"x": x})["sinks"]
        return sink["value"]

    yield tried
    request("DELETE", "/v1/streams/echo")


@pytest.mark.parametrize(
    ("initial", "dtype", "shape", "written"),
    [
        (np.arange(6, dtype=">i2").reshape(3, 2).T, "int16", [2, 3], [[0, 2, 4], [1, 3, 5]]),
        (np.uint64([2**64 - 1]), "uint64", [1], [2**64 - 1]),
        (np.float32([np.nan, -np.inf, 0.5]), "float32", [3], ["NaN", "-Infinity", 0.5]),
        (np.complex64([1 + 2j]), "complex64", [1], [[1, 2]]),
        (np.zeros((0, 3), "f2"), "float16", [0, 3], []),
        (np.float64(1.5), "float64", [], 1.5),
        (np.True_, "bool", [], True),
        (2j, "complex128", [], [0, 2]),
        (wl.arange(3, dtype=wl.int8) * 2, "int8", [3], [0, 2, 4]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_initial_keeps_its_dtype_and_shape(tried, initial, dtype, shape, written):
    state = {"held": {"initial": initial, "next": "held", "finite": np.False_}}
    assert tried((dtype, shape), [1], state=state)["held"] == written
    saved = request("GET", "/v1/streams/echo")["state"]["held"]["initial"]
    assert (saved["dtype"], saved["shape"]) == (dtype, shape)


@pytest.mark.parametrize("dtype", [np.int16, wl.int16, np.dtype("<i2")], ids=repr)
def test_other_fields_take_numpys_values_as_plain_ones(tried, dtype):
    packed = {"field": "/x", "dtype": dtype, "shape": np.array([-1]), "offset": np.int64(1)}
    fields = {"inputs": {"x": packed}, "params": {"gain": wl.sum(wl.ones(3))}, "state_ttl": np.float32(60)}
    # The bytes 9, 1, 0, 2, 0
    assert tried(("float32", (2,)), "CQEAAgA=", **fields) == {"y": [3, 6], "held": [0, 0]}


def test_a_mistake_is_named():
    with pytest.raises(TypeError, match=r"document\['sinks'\]\[0\]\['outputs'\] cannot be of type set"):
        wl.save_stream("bad", stream(sinks=[{"topic": "out", "outputs": {"y"}}]))
    with pytest.raises(ValueError, match="Give int16 with the byte_order 'big'"):
        wl.save_stream("bad", stream(inputs={"x": {"dtype": np.dtype(">i2")}}))
    with pytest.raises(wl.InvalidArgumentError, match="alram"):
        wl.save_stream("bad", stream(pipeline="abs", state={}, sinks=[{"topic": "out", "when": "alram"}]))
