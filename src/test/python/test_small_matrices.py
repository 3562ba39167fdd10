"""Batches that fill several blocks, at sizes on both sides of each change in how the GPU's kernels hold a matrix."""

import numpy as np
import pytest

from client import RefusedError, agrees, close, floats, get, put, random, refused, request, run, wide

ORDERS = [1, 3, 5, 8, 12, 24, 33, 70]
orders = pytest.mark.parametrize("n", ORDERS)


def batch_of(n, columns, dtype, salt=0):
    return random((301 if n < 30 else 5, n, columns), dtype, salt)


def assert_backward_stable(a, x, b):
    residual = np.abs(wide(a) @ wide(x) - b).max(axis=(-2, -1))
    sizes = np.abs(wide(a)).max(axis=(-2, -1)) * np.abs(wide(x)).max(axis=(-2, -1))
    assert np.all(residual <= 8 * a.shape[-1] * float(np.finfo(a.dtype).eps) * sizes)


@floats
@orders
def test_solves_pivot(n, dtype):
    a = batch_of(n, n, dtype)
    for columns in 1, 19:
        b = batch_of(n, columns, dtype, salt=1)
        assert_backward_stable(a, run("solve", a, b), b)


@pytest.mark.parametrize("columns", [0, 3, 1024, 1025])
@pytest.mark.parametrize("n", [5, 33])
def test_any_number_of_sides(n, columns):
    a, b = random((3, n, n), "float32") + 30 * np.eye(n, dtype="float32"), random((3, n, columns), "float32")
    a[1] = 0
    x, status = run("solve", a, b, on_error="nan")
    assert status.tolist() == [0, 1, 0]
    assert np.isnan(x[1]).all()
    close(x[::2], np.linalg.solve(wide(a[::2]), b[::2]), "float32")


@floats
@pytest.mark.parametrize("n", [3, 12, 33])
def test_solves_at_the_ends_of_the_range(n, dtype):
    limits = np.finfo(dtype)
    for scale in float(limits.tiny) * 1e6, float(limits.max) / 1e3:
        a = ((batch_of(n, n, dtype) + 30 * np.eye(n))[:, ::-1] * scale).astype(dtype)
        close(run("solve", a, a[..., :1]), np.broadcast_to(np.eye(n, 1), (len(a), n, 1)), dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("n", [3, 12, 33, 70])
def test_a_zero_column_is_singular_and_only_there(n, dtype):
    a = batch_of(n, n, dtype)
    a[2, :, n // 2] = 0
    status = run("solve", a, batch_of(n, 1, dtype), on_error="nan")[-1]
    assert np.flatnonzero(status).tolist() == [2]


@floats
@orders
def test_determinants_have_the_sign_of_their_permutation(n, dtype):
    a = (batch_of(n, n, dtype) / (4 + 4 * n**0.5) + np.eye(n)).astype(dtype)
    a = np.take_along_axis(a, batch_of(n, 1, "float64").argsort(axis=1), axis=1)
    agrees("det", np.linalg.det, a, roundings=16 * n)


@floats
@pytest.mark.parametrize("n", [3, 12, 33])
def test_only_one_triangle_is_read(n, dtype):
    x = batch_of(n, n, dtype)
    a = (x + x.conj().mT + (9 + 9 * n**0.5) * np.eye(n)).astype(dtype)
    for upper in False, True:
        given = np.where(np.tri(n).T if upper else np.tri(n), a, np.nan).astype(dtype)
        close(run("cholesky", given, upper=upper), np.linalg.cholesky(wide(a), upper=upper), dtype)
        values = run("eigvalsh", given, UPLO="U" if upper else "L")
        close(values, np.linalg.eigvalsh(wide(a)), a.real.dtype, roundings=8 * n)


@floats
@pytest.mark.parametrize(
    "sides", [(1, 1, 1), (3, 3, 3), (4, 4, 4), (70, 8, 2), (5, 16, 15), (9, 17, 3), (13, 48, 20), (3, 52, 4)]
)
def test_products(sides, dtype):
    rows, depth, columns = sides
    a, b = random((70, rows, depth), dtype), random((70, depth, columns), dtype, salt=1)
    agrees("matmul", np.matmul, a, b)
    agrees("matmul", np.matmul, a[:3, None], b)


@pytest.mark.slow
def test_failed_items_are_found_in_a_long_batch():
    a = np.ones((600_000, 1, 1), "float32")
    failed = [0, 262_144, 262_145, 599_999]
    a[failed] = 0
    assert refused("inv", a, code="singular")["items"] == failed


@pytest.mark.parametrize("failed", [[], [0], [700_001, 1_199_999]])
@pytest.mark.slow
def test_failed_items_are_found_in_a_long_batch_that_is_stored(failed):
    a = np.full((1_200_000, 1, 1), 4, "float32")
    a[failed] = 0
    name = f"test-long-{len(failed)}"
    steps = [
        {"id": "clean", "op": "inv", "inputs": {"a": "ones"}},
        {"id": "spoilt", "op": "inv", "inputs": {"a": "a"}},
        {"id": "total", "op": "add", "inputs": {"a": "clean", "b": "spoilt"}},
    ]
    inputs = {"a": put(name, a), "ones": put(f"{name}-ones", np.ones_like(a))}
    job = {"steps": steps, "inputs": inputs, "outputs": {"result": "total"}, "store": f"{name}-out"}
    if failed:
        with pytest.raises(RefusedError) as caught:
            request("POST", "/v1/jobs", job)
        assert (caught.value.problem["code"], caught.value.problem["items"]) == ("singular", failed)
    else:
        request("POST", "/v1/jobs", job)
        close(get(f"{name}-out"), 1 + 1 / a)
