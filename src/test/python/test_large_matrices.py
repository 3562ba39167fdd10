"""Orders on both sides of each change in how a GPU factorises, and matrices that are hard for an eigensolver."""

import numpy as np
import pytest
import scipy.linalg

from client import close, floats, random, run, wide


def roundings(count, dtype):
    return count * float(np.finfo(dtype).eps)


def largest(x):
    return np.abs(x).max(initial=0)


@floats
@pytest.mark.parametrize(
    "shape", [(70, 3, 3), (3, 2, 9), (3, 13, 40), (2, 32, 32), (2, 70, 33), (1, 1030, 40)], ids=str
)
def test_lu_factors_multiply_to_the_swapped_rows(shape, dtype):
    a = random(shape, dtype)
    a[0, :, 1] = 0
    steps = min(shape[1:])
    for given, lu, pivots in zip(a, *run("lu_factor", a), strict=True):
        for row, pivot in enumerate(pivots):
            given[[row, pivot]] = given[[pivot, row]]
        lower = np.tril(wide(lu), -1)[:, :steps] + np.eye(len(lu), steps)
        assert largest(lower) < 1.5
        assert largest(lower @ np.triu(lu)[:steps] - given) <= roundings(8 * steps, dtype) * largest(lu)


@pytest.mark.parametrize("n", [7, 40])
def test_the_first_of_equal_entries_is_the_pivot(n):
    signs = np.sign(random((3, n, 2)))
    assert run("lu_factor", signs)[1].tolist() == [scipy.linalg.lu_factor(a)[1].tolist() for a in signs]


@floats
@pytest.mark.parametrize(
    ("count", "n", "sides"),
    [(70, 3, 1), (5, 4, 37), (3, 32, 3), (300, 40, 19), (1, 1100, 2), (2, 513, 1), (70, 65, 31), (3, 203, 700)],
)
def test_substitutions(count, n, sides, dtype):
    a, b = random((count, n, n), dtype), random((count, n, sides), dtype, salt=1)
    lu, pivots = map(np.stack, zip(*map(scipy.linalg.lu_factor, a), strict=True))
    x = run("lu_solve", lu, pivots, b)
    assert largest(wide(a) @ x - b) <= roundings(16 * n, dtype) * largest(x)
    a = a / (4 * n) + np.eye(n, dtype=dtype)
    for lower, triangle in (True, np.tril(a)), (False, np.triu(a)):
        close(run("solve_triangular", a, b, lower=lower), np.linalg.solve(wide(triangle), b), dtype)


@floats
@pytest.mark.parametrize(("count", "n"), [(1, 290), (4, 290), (4, 520)])
def test_cholesky_of_few_large_matrices_and_of_several(count, n, dtype):
    x = random((count, n, n), dtype)
    a = x @ x.conj().mT / n + np.eye(n, dtype=dtype)
    close(run("cholesky", a), np.linalg.cholesky(wide(a)), dtype)


def hard_matrices(n, dtype):
    x, above = random((n, n), dtype), np.eye(n, k=1)
    units, cycle = 10.0 ** np.round(20 * random((n,))), np.roll(np.eye(n), 1, 0)
    swaps = np.kron(np.eye(n), [[0, 1], [1, 0]])[:n, :n]
    structured = [0 * x, np.eye(n), np.ones((n, n)), np.eye(n) + above, above.T, above - above.T, np.tril(x), x - x.T]
    companion, graded = np.vstack([x[:1], np.eye(n - 1, n)]), x * np.outer(*[0.01 ** np.arange(n)] * 2)
    scaled = [x * 1e300, x * 1e-300, x * units[:, None] / units]
    return np.stack([x, *structured, cycle, swaps + 1e-9 * cycle, companion, graded, *scaled]).astype(dtype)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 8, 17, 40])
def test_eig_of_hard_matrices(n, dtype):
    matrices = hard_matrices(n, dtype)
    for a, alone, values, vectors in zip(matrices, run("eigvals", matrices), *run("eig", matrices), strict=True):
        size = largest(a) or 1
        assert largest(a / size @ vectors - vectors * (values / size)) <= roundings(30 * n, dtype)
        close(np.linalg.norm(vectors, axis=0), np.ones(n))
        wanted = np.linalg.eigvals(a / size) * size
        for found in alone, values:
            distances = np.abs(found[:, None] - wanted)
            assert max(largest(distances.min(0)), largest(distances.min(1))) <= 1e-9 * largest(wanted)
        if dtype == "float64":
            assert np.array_equal(np.sort_complex(values), np.sort_complex(values.conj()))


@floats
def test_eigenvalues_of_large_hermitian_matrices(dtype):
    x, steps = random((131, 131), dtype), np.arange(131) - 3
    a = np.stack([x + x.conj().T, np.ones_like(x), np.diag(steps), 0 * x]).astype(dtype)
    values = run("eigvalsh", a)
    for found, wanted in zip(values, np.linalg.eigvalsh(wide(a)), strict=True):
        assert largest(found - wanted) <= roundings(64, dtype) * largest(wanted)
    assert values[2].tolist() == steps.tolist()


@floats
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("m", "n"), [(50, 50), (90, 66), (52, 70)])
def test_svd_of_large_matrices_of_any_rank(m, n, full, dtype):
    x, k = random((m, n), dtype), min(m, n)
    graded = x * 0.5 ** np.arange(n) @ np.linalg.qr(random((n, n), dtype, salt=1))[0]
    a = np.stack([x, np.ones_like(x), 0 * x, graded]).astype(dtype)
    for given, alone, u, s, vh in zip(a, run("svdvals", a), *run("svd", a, full_matrices=full), strict=True):
        wanted = np.linalg.svdvals(wide(given))
        for error in alone - wanted, s - wanted, wide(u[:, :k]) * s @ vh[:k] - given:
            assert largest(error) <= roundings(32, dtype) * wanted[0]
        for basis in wide(u), wide(vh).conj().T:
            assert largest(basis.conj().T @ basis - np.eye(basis.shape[1])) <= roundings(64, dtype)
