import itertools

import numpy as np
import pytest

from client import agrees, close, floats, random, refused, run, wide

# On both sides of each size at which the GPU changes its method.
SQUARE = [(5, 1), (70, 2), (9, 4), (9, 6), (40, 8), (9, 9), (3, 17), (3, 32), (3, 33), (2, 128), (1, 130), (9, 130)]
SQUARE += [(2, 256), (2, 257), (2, 512)]
RECTANGULAR = [*((count, n, n) for count, n in SQUARE), (3, 9, 2), (3, 2, 9), (2, 33, 70), (1, 200, 140), (1, 140, 200)]
squares = pytest.mark.parametrize(("count", "n"), SQUARE)
FALLIBLE = [
    "inv",
    "cholesky",
    "qr",
    "eigh",
    "eigvalsh",
    "eig",
    "eigvals",
    "svd",
    "svdvals",
    "pinv",
    "matrix_rank",
    "lu_factor",
]


def adjoint(x):
    return wide(x).conj().mT


def regular(shape, dtype):
    return (random(shape, dtype) + (4 + 4 * shape[-1] ** 0.5) * np.eye(shape[-1])).astype(dtype)


def negligible(residual, beside, dtype):
    """LAPACK's test ratio is under 30 for every item."""
    unit = np.abs(wide(beside)).max(axis=(-2, -1), keepdims=True, initial=0).clip(min=1e-307)
    norms = [np.linalg.norm(x / unit, axis=(-2, -1)) for x in (residual, wide(beside))]
    assert np.all(norms[0] <= 30 * max(beside.shape[-2:]) * float(np.finfo(dtype).eps) * norms[1])


def orthonormal(q):
    identity = np.broadcast_to(np.eye(q.shape[-1]), (*q.shape[:-2], q.shape[-1], q.shape[-1]))
    negligible((adjoint(q) @ q - identity) * q.shape[-1] / max(q.shape[-2], 1), identity, q.dtype)


def check_qr(a, mode):
    q, r = run("qr", a, mode=mode)
    assert [(x.shape, x.dtype) for x in (q, r)] == [(x.shape, x.dtype) for x in np.linalg.qr(a * 0, mode)]
    assert not np.tril(r, -1).any()
    negligible(wide(q) @ r - a, a, a.dtype)
    orthonormal(q)


def check_svd(a, full):
    u, s, vh = run("svd", a, full_matrices=full)
    k = s.shape[-1]
    assert [(x.shape, x.dtype) for x in (u, s, vh)] == [(x.shape, x.dtype) for x in np.linalg.svd(a * 0, full)]
    assert np.all(np.diff(s) <= 0)
    assert np.all(s >= 0)
    negligible(wide(u[..., :k]) * s[..., None, :] @ vh[..., :k, :] - a, a, a.dtype)
    orthonormal(u)
    orthonormal(vh.mT)
    close(run("svdvals", a), s, roundings=30 * k)


def check_eigh(a):
    values, vectors = run("eigh", a)
    assert np.all(np.diff(values) >= 0)
    negligible(wide(a) @ vectors - vectors * wide(values)[..., None, :], a, a.dtype)
    orthonormal(vectors)
    close(run("eigvalsh", a, UPLO="U"), values, a.real.dtype, roundings=30 * a.shape[-1])


def check_eig(a):
    values, vectors = run("eig", a)
    negligible(wide(a) @ vectors - vectors * wide(values)[..., None, :], a, a.dtype)
    close(np.linalg.norm(vectors, axis=-2), np.ones(a.shape[:-1]), a.real.dtype, roundings=64)


def check_lu(a):
    lu, piv = run("lu_factor", a)
    assert piv.dtype == np.int32
    k = min(a.shape[-2:])
    swapped = a.copy()
    for matrix, pivots in zip(swapped, piv, strict=True):
        for row, other in enumerate(pivots):
            matrix[[row, other]] = matrix[[other, row]]
    lower = np.tril(wide(lu[..., :k]), -1) + np.eye(a.shape[-2], k)
    negligible(lower @ np.triu(lu[..., :k, :]) - swapped, a, a.dtype)


@floats
@pytest.mark.parametrize("shape", [*RECTANGULAR, (1, 5000, 3), (0, 3, 2), (2, 0, 3), (2, 3, 0), (2, 0, 0)])
def test_any_shape(shape, dtype):
    a = random(shape, dtype)
    check_lu(a)
    for full in [False, True] if shape[1] < 1000 else [False]:
        check_qr(a, "complete" if full else "reduced")
        check_svd(a, full)


@floats
def test_qr_has_the_signs_of_numpy(dtype):
    for shape in (3, 5, 4), (2, 3, 6), (130, 130):
        a = (random(shape, dtype) + 30 * np.eye(*shape[-2:])).astype(dtype)
        for got, want in zip(run("qr", a), np.linalg.qr(wide(a)), strict=True):
            close(got, want, dtype, roundings=200)


@floats
@pytest.mark.parametrize("shape", [(2, 65, 9), (2, 1025, 1), (2, 2100, 17), (1, 6000, 48), (1, 577, 64), (1, 600, 100)])
def test_tall_matrices(shape, dtype):
    a = random(shape, dtype)
    for got, want in zip(run("qr", a), np.linalg.qr(wide(a)), strict=True):
        close(got, want, dtype, roundings=200)
    check_svd(a, False)


@floats
def test_tall_matrices_of_any_rank_and_units(dtype):
    a = random((1300, 20), dtype)
    sparse = a * (np.arange(1300) % 600 == 599)[:, None]
    odd = np.stack([0 * a, np.ones_like(a), np.triu(a), sparse, a[:, np.arange(20) % 3]])
    check_qr(odd, "reduced")
    check_svd(odd, False)

    units = (2.0 ** np.linspace(-100, 100, 20).round()).astype(a.real.dtype)
    q, r = run("qr", a * units)
    for got, want in zip((q, r / units), np.linalg.qr(wide(a)), strict=True):
        close(got, want, dtype, roundings=200)

    # The squares beneath the diagonal underflow in single precision, and still decide the signs.
    faint = (np.eye(1300, 20) + 1e-30 * wide(a)).astype(dtype)
    close(run("qr", faint)[1], np.linalg.qr(wide(faint)).R, dtype)


@floats
@squares
def test_hermitian(count, n, dtype):
    x = random((count, n, n), dtype)
    check_eigh((x + adjoint(x)).astype(dtype))
    definite = (x + adjoint(x) + (9 + 9 * n**0.5) * np.eye(n)).astype(dtype)
    agrees("cholesky", np.linalg.cholesky, definite, upper=n % 2 == 0, roundings=64)


@floats
@pytest.mark.parametrize("n", [1, 2, 7, 33, 130])
def test_eig(n, dtype):
    a = random((2, n, n), dtype)
    check_eig(a)
    distances = np.abs(run("eigvals", a)[..., None] - np.linalg.eigvals(wide(a))[..., None, :])
    assert max(distances.min(-1).max(), distances.min(-2).max()) < 1000 * n * np.finfo(dtype).eps


@floats
@squares
def test_solvers(count, n, dtype):
    a, b = regular((count, n, n), dtype), random((2, 1, n, 3), dtype)
    agrees("inv", np.linalg.inv, a[:, ::-1], roundings=200)
    close(run("lu_solve", *run("lu_factor", a[:, ::-1]), b), np.linalg.solve(wide(a[:, ::-1]), b), dtype, roundings=200)
    sign, size = run("slogdet", a[:, ::-1])
    close(sign, np.linalg.slogdet(wide(a[:, ::-1]))[0], dtype, roundings=30 * n)
    close(size, np.linalg.slogdet(wide(a))[1], a.real.dtype, roundings=64)
    for lower, unit in itertools.product([False, True], repeat=2):
        read = np.tri(n, k=-unit, dtype=bool)
        given = np.where(read if lower else read.T, a / (n if unit else 1), np.nan).astype(dtype)
        want = np.linalg.solve(np.nan_to_num(wide(given)) + unit * np.eye(n), b)
        close(run("solve_triangular", given, b, lower=lower, unit_diagonal=unit), want, dtype, roundings=200)


@floats
@pytest.mark.parametrize("n", [2, 6, 32, 33, 40, 130])
def test_awkward_matrices(n, dtype):
    x, limits = random((n, n), dtype), np.finfo(dtype)
    grades = np.logspace(0, np.log10(float(limits.tiny)) / 2, n)
    awkward = [0 * x, np.ones((n, n)), np.eye(n), np.eye(n)[::-1], np.eye(n, k=1), x[:, :1] @ x[:1], np.tri(n)]
    awkward += [x * grades, x * grades * grades[:, None], x * (limits.max / 50 / n), x * (limits.tiny * 1e6)]
    first = np.arange(n) == 0
    awkward += [np.indices((n, n)).sum(0) % 2, np.kron(np.eye(2), np.ones((n, n)))[n // 2 :, n // 2 :][:n, :n]]
    awkward += [np.where(first | first[:, None], x * float(limits.tiny) ** 0.52, x)]
    a = np.stack(awkward).astype(dtype)
    check_qr(a, "reduced")
    check_svd(a, full=True)
    check_svd(a[:, :, 1:], full=True)
    check_eigh((a + adjoint(a)).astype(dtype))
    check_eig(a[:7])
    check_lu(a[:7])
    check_lu(a[:7, 1:])


@floats
@pytest.mark.parametrize("shape", [(6, 4), (4, 6), (40, 35), (0, 3), (3, 0)])
def test_ranks(shape, dtype):
    full = random(shape, dtype)
    deficient = (random((shape[0], 2), "int8") @ random((2, shape[1]), "int8", salt=1)).astype(dtype)
    b = random((shape[0], 2), dtype, salt=2)
    for a in full, deficient, 0 * full:
        agrees("pinv", np.linalg.pinv, a, rtol=1e-10, roundings=2000)
        close(run("matrix_rank", a), np.linalg.matrix_rank(a) if a.size else 0, "int64")
        for sides in b, b[:, 0]:
            solution, rank, values = run("lstsq", a, sides)
            want = np.linalg.lstsq(wide(a), wide(sides))
            close(solution, want[0], dtype, roundings=2000)
            close(values, want[3], a.real.dtype, roundings=200)
            assert rank == want[2]


def test_tolerances():
    a = np.diag(np.float32([1, 1e-3, 1e-9]))
    for params in {}, {"rtol": None}, {"rtol": 0.01}:
        close(run("pinv", a, **params), np.linalg.pinv(a, **params))
        close(run("matrix_rank", a, **params), np.linalg.matrix_rank(a, **params))
    for rcond in None, -1, 0.01:
        close(
            run("lstsq", a, np.float32([1, 1, 1]), rcond=rcond)[0], np.linalg.lstsq(a, np.float32([1, 1, 1]), rcond)[0]
        )
    assert [run("matrix_rank", np.float64(x)) for x in ([0, 0], [0, 2], 3)] == [0, 1, 1]


def test_determinants():
    a = np.float64([[[1, 2], [2, 4]], [[0, 1], [1, 0]], [[1, np.nan], [0, 1]]])
    close(run("det", a), [0, -1, np.nan])
    for got, want in zip(run("slogdet", a), [[0, -1, np.nan], [-np.inf, 0, np.nan]], strict=True):
        close(got, want)
    close(run("det", np.diag([1e300, 1e300, 1e-300, 1e-300])), 1.0)
    close(run("det", np.float16([[2, 0], [0, 3]])), np.float32(6))
    assert [x.tolist() for x in run("slogdet", np.zeros((2, 0, 0)))] == [[1, 1], [0, 0]]


@pytest.mark.parametrize("op", FALLIBLE)
def test_empty_and_integer_matrices(op):
    for shape in (0, 0), (0, 3, 3), (2, 0, 0):
        *outputs, status = run(op, np.zeros(shape), on_error="nan")
        close(status, np.zeros(shape[:-2], "int32"))
        assert op == "matrix_rank" or not any(x.size for x in outputs)
    a = np.int16([[5, 1], [1, 3]])
    for got, want in zip(run(op, a, on_error="nan"), run(op, np.float64(a), on_error="nan"), strict=True):
        close(got, want, roundings=0)


@pytest.mark.parametrize("n", [3, 40, 512])
@pytest.mark.parametrize("op", FALLIBLE)
def test_only_bad_items_fail(op, n):
    a = np.tile(np.diag(np.arange(1, n + 1, dtype="float32")), (3, 1, 1))
    a[1, -1, -1] = np.inf
    *outputs, status = run(op, a, on_error="nan")
    assert status.tolist() == [0, 3, 0]
    for output, alone in zip(outputs, run(op, a[0], on_error="nan"), strict=False):
        assert np.all(np.isnan(output[1]) if output.dtype.kind in "fc" else output[1] == 0)
        close(output[2], alone)
    assert refused(op, a, code="non-finite")["items"] == [1]


@pytest.mark.parametrize("n", [2, 40, 512])
def test_each_failure_has_its_status(n):
    a, b = np.tile(np.eye(n), (4, 1, 1)), np.ones(n)
    a[1, -1, -1], a[3, 0, 0] = 0, -1
    piv = np.tile(np.arange(n), (4, 1))
    assert run("cholesky", a, on_error="nan")[-1].tolist() == [0, 2, 0, 2]
    assert run("lu_factor", a, on_error="nan")[-1].tolist() == [0, 0, 0, 0]
    for op, arrays in ("inv", [a]), ("solve_triangular", [a, b]), ("lu_solve", [a, piv, b]):
        assert run(op, *arrays, on_error="nan")[-1].tolist() == [0, 1, 0, 0]
    assert refused("matrix_power", a, n=-2, code="singular")["items"] == [1]
    for wild in piv + 1, piv - 1, piv * 2**40:
        assert "piv" in refused("lu_solve", a, wild, b)["detail"]


@pytest.mark.slow
def test_more_items_than_a_grid_axis():
    a, b = regular((66_000, 2, 2), "float32"), random((66_000, 2, 1), "float32")
    agrees("det", np.linalg.det, a)
    agrees("cholesky", np.linalg.cholesky, a @ a.mT)
    close(run("lu_solve", *run("lu_factor", a), b), np.linalg.solve(wide(a), b), "float32", roundings=64)
    close(run("solve_triangular", a, b), np.linalg.solve(np.triu(wide(a)), b), "float32", roundings=64)
    check_qr(a, "reduced")
    check_svd(a, full=False)


@pytest.mark.parametrize("columns", [4096, 66_000])
def test_more_right_hand_sides_than_a_grid_axis(columns):
    a, b = regular((2, 3, 3), "float32"), random((2, 3, columns), "float32")
    close(run("lu_solve", *run("lu_factor", a), b), np.linalg.solve(wide(a), b), "float32", roundings=64)
    close(run("solve_triangular", a, b), np.linalg.solve(np.triu(wide(a)), b), "float32", roundings=64)
    close(run("lstsq", a, b)[0], np.linalg.solve(wide(a), b), "float32")


@pytest.mark.parametrize(("count", "n"), [(2_200_000, 2), (600, 33)])
@pytest.mark.slow
def test_more_hermitian_matrices_than_one_workspace_holds(count, n):
    x = random((count, n, n), "float32")
    agrees("eigvalsh", np.linalg.eigvalsh, x, roundings=200)
