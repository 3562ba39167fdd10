"""Compares operations that only move elements, or compute integers, with NumPy: no rounding is allowed."""

import io
import json
import warnings

import numpy as np

from client import random, refused, run, send


def distinct(shape, dtype="float64"):
    """Elements that show where they came from, in all the bits of an integer dtype."""
    if np.dtype(dtype).kind not in "iu":
        return random(shape, dtype)
    limits = np.iinfo(dtype)
    return np.asarray(np.random.default_rng(shape).integers(limits.min, limits.max, shape, dtype, endpoint=True))


def equal(got, want, note=""):
    if isinstance(want, tuple | list):
        for one, other in zip(got if isinstance(got, list) else [got], want, strict=True):
            equal(one, other, note)
    else:
        np.testing.assert_array_equal(got, np.asarray(want), err_msg=str(note), strict=True)


def same(op, reference, *arrays, **params):
    """What the reference gives for the same arguments, or a 400 where it raises."""
    note = f"{op} {params} of {[(x.dtype.name, x.shape) for x in arrays]}"
    try:
        with warnings.catch_warnings(action="ignore"):
            want = reference(*arrays, **{name: value for name, value in params.items() if name != "integers"})
    except (ValueError, TypeError, IndexError, OverflowError, ZeroDivisionError):
        refused(op, *arrays, **params)
    else:
        equal(run(op, *arrays, **params), want, note)


def document(x):
    return {"dtype": x.dtype.name, "shape": x.shape, "data": x.tolist()}


def step(name, op, *inputs, **params):
    return {"id": name, "op": op, "inputs": inputs, "params": params}


def last_of(*steps, **inputs):
    """The result of the last step."""
    job = {"inputs": {name: document(x) for name, x in inputs.items()}, "steps": steps}
    return np.load(io.BytesIO(send("/v1/jobs", job, Accept="application/x-npy")))


def kernels_of(*steps, **inputs):
    types = {name: {"dtype": x.dtype.name, "shape": x.shape} for name, x in inputs.items()}
    plan = json.loads(send("/v1/plans", {"inputs": types, "steps": steps}))
    return [kernel["kind"] for kernel in plan["kernels"]]
