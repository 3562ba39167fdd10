import numpy as np
import pytest
import scipy.sparse

from client import DTYPES, SEED, close, floats, random, refused, run, wide

# How many entries each row has.
ROWS = {
    "spanning tiles": [4095, 4096, 0, 4097, 1, 6143, *[3] * 700, 80_000, 6144, 0, 0, 9000],
    "even": [5] * 1000,
    "one": [1],
    "mostly empty": [0] * 3000 + [2] + [0] * 1500,
    "long": [300] * 20,
    "around a tile": [2047, 2048, 2049, 0, 2046, 1],
    "uneven": [1] * 700 + [50_000, 0, 3, 900] + [2] * 300 + [4000],
}


def pattern(lengths, depth=400, dtype="int32"):
    """With indices that repeat and are in no order."""
    indptr = np.cumsum([0, *lengths]).astype(dtype)
    return indptr, np.random.default_rng(SEED).integers(0, depth, indptr[-1]).astype(dtype)


def product(indptr, indices, data, x):
    return scipy.sparse.csr_array((wide(data), indices, indptr), (len(indptr) - 1, len(x))) @ wide(x)


@pytest.mark.parametrize(("dtype", "index"), [("float32", "int32"), ("float64", "int32"), ("complex128", "int64")])
@pytest.mark.parametrize("columns", [(), (3,), (9,), (40,)])
@pytest.mark.parametrize("rows", ROWS)
def test_sparse_matmul(rows, columns, dtype, index):
    indptr, indices = pattern(ROWS[rows], dtype=index)
    arrays = indptr, indices, random(indices.shape, dtype), random((400, *columns), dtype, salt=1)
    close(run("sparse_matmul", *arrays), product(*arrays), dtype, 1 if dtype == "float32" else 500)


@pytest.mark.parametrize("dtype", DTYPES)
def test_sparse_matmul_takes_every_dtype(dtype):
    indptr, indices = pattern([3, 0, 70, 2], dtype="uint16")
    data, x = random((75,), dtype), random((400, 2), dtype, salt=1)
    close(run("sparse_matmul", indptr, indices, data, x, integers="numpy"), product(indptr, indices, data, x), dtype)


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_sparse_matmul_takes_batches(dtype):
    indptr, indices = pattern([4] * 600)
    data, x = random((2, 1, 2400), dtype), random((3, 400), dtype, salt=1)
    want = [[product(indptr, indices, one[0], vector) for vector in x] for one in data]
    close(run("sparse_matmul", indptr, indices, data, x, rhs="vector", integers="numpy"), want)


def test_entries_of_no_row_are_ignored():
    arrays = np.int32([1, 2, 4]), np.int32([-7, 1, 0, 1, 99]), np.array([np.nan, 2, 3, 4, np.inf]), np.array([1.0, 10])
    close(run("sparse_matmul", *arrays), [20.0, 43.0])


def test_an_empty_sparse_matmul():
    none = np.zeros(0, "int32")
    close(run("sparse_matmul", np.int32([0, 0, 0]), none, np.ones(0), np.ones((0, 3))), np.zeros((2, 3)))
    close(run("sparse_matmul", np.int32([0]), none, np.ones(0), np.ones(4)), np.zeros(0))
    close(run("sparse_matmul", np.int32([0, 1]), np.int32([0]), np.ones(1), np.ones((4, 0))), np.zeros((1, 0)))


@pytest.mark.parametrize("columns", [(), (9,)])
@pytest.mark.parametrize("wild", [-1, 4001, 2**32, -(2**63), 2**63 - 1])
@pytest.mark.parametrize("name", ["indptr", "indices"])
def test_a_wild_index_is_refused(name, wild, columns):
    arrays = dict(zip(["indptr", "indices"], pattern([4] * 1000, dtype="int64"), strict=True))
    arrays[name][500] = wild
    assert f"'{name}'" in refused("sparse_matmul", *arrays.values(), np.ones(4000), np.ones((400, *columns)))["detail"]


def test_a_sparse_matrix_of_the_wrong_form_is_refused():
    indptr, indices, data, x = np.int32([0, 2]), np.int32([0, 1]), np.ones(2), np.ones(2)
    for name, *arrays in [
        ("indptr", indptr[:0], indices, data, x),
        ("indptr", indptr * 1.0, indices, data, x),
        ("indices", indptr, indices[:1], data, x),
        ("indices", indptr, indices, data, x[:1]),
    ]:
        assert f"'{name}'" in refused("sparse_matmul", *arrays)["detail"]


def bands(batch, order, dtype="float64"):
    return [random((*batch, max(order - short, 0)), dtype, salt) for salt, short in enumerate([1, 0, 1])]


def times(dl, d, du, x):
    result = d[..., None] * x
    result[..., 1:, :] += dl[..., None] * x[..., :-1, :]
    result[..., :-1, :] += du[..., None] * x[..., 1:, :]
    return result


@floats
@pytest.mark.parametrize(
    ("batch", "order", "columns"),
    [((), 1, 1), ((70,), 2, 1), ((2, 3), 9, 4), ((), 100, 70), ((), 5000, 1), ((2,), 0, 3), ((0,), 4, 1), ((2,), 3, 0)],
)
def test_solve_tridiagonal_is_backward_stable(batch, order, columns, dtype):
    matrix, b = bands(batch, order, dtype), random((*batch, order, columns), dtype, salt=5)
    x = run("solve_tridiagonal", *matrix, b, rhs="matrix")
    assert (x.shape, x.dtype) == (b.shape, dtype)
    bound = times(*map(np.abs, matrix), np.abs(x)).max(axis=-2, keepdims=True, initial=0)
    assert (np.abs(times(*map(wide, matrix), wide(x)) - b) <= 30 * np.finfo(dtype).eps * bound).all()


@floats
@pytest.mark.parametrize(("order", "columns"), [(96, 1), (129, 3), (513, 1), (20_003, 2)])
def test_long_systems_are_stable_whether_or_not_the_diagonal_dominates(order, columns, dtype):
    dl, d, du = bands((7,), order, dtype)
    d[:2] += 20
    for band in dl, d, du:
        band[1] *= np.finfo(dtype).tiny ** 0.8
    dl[2:6], d[2:6], du[2:6] = -1, 2, -1
    # Insulated ends make the whole singular, or the part before a gap.
    d[3, 0] = d[3, -1] = d[4, 0] = d[4, 40] = 1
    dl[4, 40] = du[4, 40] = 0
    d[5, order // 2] = np.nan
    b = random((7, order, columns), dtype, salt=5)
    x, status = run("solve_tridiagonal", dl, d, du, b, rhs="matrix", on_error="nan")
    assert status.tolist() == [0, 0, 0, 1, 1, 3, 0] and np.isnan(x[3:6]).all()
    fine = [0, 1, 2, 6]
    matrix, x, b = (dl[fine], d[fine], du[fine]), x[fine], b[fine]
    bound = times(*map(np.abs, matrix), np.abs(x)).max(axis=-2, keepdims=True)
    assert (np.abs(times(*map(wide, matrix), wide(x)) - b) <= 30 * np.finfo(dtype).eps * bound).all()


def test_solve_tridiagonal_pivots_and_broadcasts():
    dl, du, b = np.ones(5, "int16"), random((2, 1, 5)) + 4, random((3, 6))
    dense = np.diag(dl, -1) + np.eye(6, k=1) * np.pad(du, [(0, 0), (0, 0), (0, 1)])[..., None]
    got = run("solve_tridiagonal", dl, np.zeros(6), du, b, rhs="vector")
    close(got, np.linalg.solve(dense, b[..., None])[..., 0], roundings=200)


@floats
def test_solve_tridiagonal_reports_failed_items(dtype):
    dl, d, du = np.ones((5, 3), dtype), np.full((5, 4), 4, dtype), np.ones((5, 3), dtype)
    d[1, 0] = dl[1, 0] = d[2, 3] = dl[2, 2] = 0
    du[3, 2] = np.inf
    x, status = run("solve_tridiagonal", dl, d, du, np.ones((4, 2), dtype), on_error="nan")
    assert status.tolist() == [0, 1, 1, 3, 0]
    assert np.isnan(x[1:4]).all() and np.isfinite(x[[0, 4]]).all()
    assert refused("solve_tridiagonal", dl, d, du, np.ones(4), code="singular")["items"] == [1, 2, 3]


def test_diagonals_of_the_wrong_length_are_refused():
    dl, d, du = bands((), 4)
    assert "'du'" in refused("solve_tridiagonal", dl, d, d, d)["detail"]
    assert "4 rows" in refused("solve_tridiagonal", dl, d, du, du)["detail"]
