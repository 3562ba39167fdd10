"""Views in any order and direction, large enough that a back end works on them piece by piece."""

import io
import math

import numpy as np
import pytest

from client import DTYPES, SEED, close, random, request, run, step, wide

FOLDS = {"sum": np.sum, "max": np.max, "argmin": np.argmin, "cumulative_sum": np.cumulative_sum}


def through(steps, **inputs):
    """Whole numbers in JSON, which every dtype here holds exactly."""
    sent = {name: {"dtype": x.dtype.name, "shape": x.shape, "data": parts(x)} for name, x in inputs.items()}
    content = request("POST", "/v1/jobs", {"inputs": sent, "steps": steps}, Accept="application/x-npy")[1]
    return np.load(io.BytesIO(content))


def parts(x):
    return (np.stack([x.real, x.imag], -1) if x.dtype.kind == "c" else x).tolist()


def whole(rng, shape, dtype):
    x = rng.integers(0, 9, shape)
    return (x + 1j * rng.integers(0, 9, shape) if np.dtype(dtype).kind == "c" else x).astype(dtype)


def view_of(rng, x):
    """Steps that slice and permute the input x, and what they give."""
    steps, name = [], "x"
    for axis in range(x.ndim):
        stride = int(rng.choice([1, 1, 1, -1, 2, -3]))
        start = int(rng.integers(2)) if stride > 0 and x.shape[axis] > 1 else None
        steps.append(step(f"cut{axis}", "slice", {"axis": axis, "start": start, "step": stride}, x=name))
        x, name = x[(slice(None),) * axis + (slice(start, None, stride),)], f"cut{axis}"
    order = rng.permutation(x.ndim).tolist()
    return [*steps, step("view", "permute_dims", {"axes": order}, x=name)], x.transpose(order)


@pytest.mark.parametrize("number", range(42))
def test_random_views(number):
    rng, dtype = np.random.default_rng([SEED, number]), DTYPES[number % len(DTYPES)]
    shape = rng.choice([1, 2, 3, 5, 17, 33], rng.integers(0, 3)).tolist()
    shape.insert(rng.integers(len(shape) + 1), 20_000 // math.prod(shape) + 1)
    x = whole(rng, shape, dtype)
    steps, view = view_of(rng, x)
    other = whole(rng, [length if rng.random() < 0.5 else 1 for length in view.shape], dtype)
    steps.append(step("both", "maximum", a="view", b="other"))
    both = np.maximum(view, other)
    close(through(steps, x=x, other=other), both)
    op, axis = str(rng.choice(list(FOLDS))), int(rng.integers(view.ndim))
    got = through([*steps, step("fold", op, {"axis": axis}, x="both")], x=x, other=other)
    with np.errstate(over="ignore"):
        close(got, FOLDS[op](wide(both), axis=axis), FOLDS[op](both, axis=axis).dtype, roundings=0)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("sides", [(2, 3, 4), (1, 90, 70), (70, 90, 1), (1, 200, 1), (9, 1, 30), (3000, 9, 11)])
def test_products_of_transposed_matrices(sides, dtype):
    rows, depth, columns = sides
    rng = np.random.default_rng([SEED, *sides])
    a, b = whole(rng, (2, rows, depth), dtype), whole(rng, (2, depth, columns), dtype)
    turned = [step("at", "matrix_transpose", x="a"), step("bt", "matrix_transpose", x="b")]
    close(through([turned[0], step("y", "matmul", a="at", b="b")], a=a.mT, b=b), a @ b, roundings=0)
    close(through([turned[1], step("y", "matmul", a="a", b="bt")], a=a, b=b.mT), a @ b, roundings=0)
    close(through([*turned, step("y", "matmul", a="at", b="bt")], a=a.mT, b=b.mT), a @ b, roundings=0)


@pytest.mark.parametrize("length", [2, 6, 14, 22, 26, 34, 98, 120, 2 * 3 * 5 * 7 * 11 * 13, 2**17 + 2**16])
def test_transforms_of_every_radix(length):
    x = random((max(2, 1500 // length), length), "complex128")
    close(run("fft", x), np.fft.fft(x))
    close(run("ifft", x), np.fft.ifft(x))
    close(run("rfft", x.real), np.fft.rfft(x.real))
    close(run("irfft", x, n=length), np.fft.irfft(x, n=length))


@pytest.mark.parametrize("shape", [(700, 10, 19), (9, 2, 3, 401, 7)], ids=str)
@pytest.mark.parametrize("op", ["sum", "argmin"])
def test_reductions_over_a_batch_of_transposed_matrices(op, shape):
    x = np.round(random(shape, "float32") * 9)
    got = through([step("t", "matrix_transpose", x="x"), step("y", op, {"axis": 0}, x="t")], x=x)
    close(got, FOLDS[op](x.mT, axis=0), roundings=0)
