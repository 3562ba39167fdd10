"""save_pipeline, run, save and load."""

import numpy as np
import pytest

import warpline as wl
from service import noise, request, same, tensors


def test_a_function_becomes_a_pipeline_with_parameters():
    def level(x, *, floor=0.5, gain=2, order=2, label="unused"):
        """How loud each row is.

        More words.
        """
        rms = wl.linalg.vector_norm(x, axis=-1, ord=order) / x.shape[-1] ** 0.5
        return {"level": wl.maximum(gain * rms, 2 * floor), "is_loud": rms > floor}

    wl.save_pipeline("level", level, x=("float32", (-1, -1)))
    described = request("GET", "/v1/ops/level")
    assert described["summary"] == "How loud each row is."
    assert sorted(param["name"] for param in described["params"]) == ["floor", "gain", "order"]
    for shape, params in [((1, 4), {}), ((7, 9), {"floor": 1, "gain": 2.5, "order": 1})]:
        x = noise(*shape, dtype="f4")
        for got, want in zip(wl.run("level", x, **params), level(wl.asarray(x), **params).values(), strict=True):
            same(got, want)
    assert request("POST", "/v1/ops/level", {"x": [[2, 2]]})["outputs"]["level"]["data"] == pytest.approx([4])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x,
        lambda x: wl.reshape(x, (x.shape[0], 2, -1)),
        lambda x: x[:, : x.shape[1] // 2] - x[:, x.shape[1] // 2 :],
        lambda x: x[1:, ::-1] - x[:-1] + x[x.shape[0] - 1],
        lambda x: wl.zeros_like(x) + wl.arange(x.shape[1]) / x.size,
        lambda x: wl.abs(wl.fft.rfft(x)) * wl.fft.rfftfreq(x.shape[1], d=1 / x.shape[0]),
        lambda x: wl.fft.irfft(wl.fft.rfft(x, n=2 * x.shape[1])),
        lambda x: wl.linalg.solve(x @ x.T + wl.eye(x.shape[0]), x),
        lambda x: wl.concat([x, wl.ones((1, x.shape[1]))]) * wl.linspace(0, 1, x.shape[1]),
        lambda x: wl.stack(wl.meshgrid(x[0], x[:, 0])),
        lambda x: wl.diff(wl.sort(x)) / (x.shape[0] - 1),
        lambda x: wl.linalg.svd(x, full_matrices=False).S,
        lambda x: wl.tile(wl.roll(x, x.shape[0], axis=1), (2, 1)),
        lambda x: wl.where(wl.arange(x.shape[1]) < x.shape[0], x, 0),
        lambda x: x[x > 0],
        lambda x: wl.nonzero(x > 0)[1],
        lambda x: wl.unique_values(wl.round(x)),
    ],
)
def test_an_open_length_follows_each_job(function):
    wl.save_pipeline("open", function, x=("float64", (-1, -1)))
    for x in noise(3, 8), noise(5, 4):
        same(wl.run("open", x), function(wl.asarray(x)))


def test_inputs_are_in_the_functions_order_and_integers_are_numpys():
    wl.save_pipeline("wrap", lambda a, b: (a - b, a * 2), b=("int8", (1,)), a=(wl.int8, (1,)))
    assert [result.tolist() for result in wl.run("wrap", np.int8([100]), np.int8([-100]))] == [[-56], [-56]]


def test_arrays_from_outside_are_saved_with_it():
    small = np.complex64([np.nan, 1j, -np.inf])
    for scale in 1, 2:
        large = wl.asarray(noise(5000, 3)) * scale
        wl.save_pipeline(
            "constants", lambda x, large=large: (large @ x, wl.asarray(small), x > 2**62), x=("int64", (3,))
        )
    product, returned, _ = wl.run("constants", np.int64([1, 2, 3]))
    same(product, 2 * noise(5000, 3) @ [1, 2, 3])
    same(returned, small)
    assert sum(name.startswith("constants.") for name in tensors()) == 1


def test_a_loaded_array_keeps_its_values_but_a_pipeline_follows_its_name():
    wl.save("gains", wl.arange(3.0))
    gains = wl.load("gains")
    assert gains.tolist() == [0, 1, 2]
    wl.save_pipeline("gained", lambda x: x * gains[1:], x=("float64", ()))
    unread = wl.load("gains")
    wl.save("gains", unread + 1)
    same(unread, [0.0, 1, 2])
    same(wl.run("gained", 2.0), [4.0, 6])


def test_a_pipeline_is_checked_when_it_is_saved():
    with pytest.raises(TypeError, match="missing a required argument: 'b'"):
        wl.save_pipeline("bad", lambda a, b: a + b, a=("float32", ()))
    with pytest.raises(TypeError, match="Python cannot know its value"):
        wl.save_pipeline("bad", lambda x: sum(row for row in x), x=("float32", (-1,)))
    with pytest.raises(wl.InvalidArgumentError, match="name"):
        wl.save_pipeline("../tensors/bad", lambda x: x, x=("float32", ()))


def test_run_takes_numpys_parameters():
    x = noise(3, 4)
    same(wl.run("sum", x.T, axis=(0, 1), keepdims=True), x.sum(keepdims=True))
    same(wl.run("sum", x, axis=None), x.sum())
    same(wl.run("astype", x, dtype=np.float32), x.astype("f4"))
    same(wl.run("tensordot", x, x, axes=([0], [0])), x.T @ x)
    same(wl.run("eye", n_rows=2), np.eye(2))
    assert [part.shape for part in wl.run("qr", x)] == [(3, 3), (3, 4)]
    with pytest.raises(wl.ServiceError, match="no-such") as caught:
        wl.run("no-such", x)
    assert caught.value.status == 404
