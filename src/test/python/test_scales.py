"""Factorisations and solves at the ends of the range, and with rows and columns in different units.

Each matrix is a well-conditioned one of small integers, whose rows and columns are multiplied by powers of two. That is
exact, so an answer can be taken back to plain units, where every entry counts, and compared there.
"""

from typing import NamedTuple

import numpy as np
import pytest
import scipy.linalg

from client import close, floats, random, run, wide

# On a GPU: in one thread, in a few, in panels and in the batched libraries. A lone large matrix goes to cuSOLVER.
sizes = pytest.mark.parametrize(("n", "alone"), [*((n, False) for n in (2, 3, 8, 24, 33, 70, 260)), (260, True)])
orthogonal_sizes = pytest.mark.parametrize(("n", "alone"), [(3, False), (12, False), (40, False), (132, True)])


class Units(NamedTuple):
    """For each item of a batch, the exponents of its rows' and its columns' units."""

    rows: np.ndarray
    columns: np.ndarray

    def of(self, plain, dtype):
        return shifted(plain, self.rows + self.columns).astype(dtype)

    def where(self, kept):
        return Units(self.rows[kept], self.columns[kept])

    def within(self, bound):
        return self.where(np.abs(self.rows + self.columns).max(axis=(1, 2)) < bound)


def shifted(x, exponents):
    x = wide(np.asarray(x))
    with np.errstate(over="ignore"):
        if x.dtype.kind != "c":
            return np.ldexp(x, exponents)
        return np.stack([np.ldexp(part, exponents) for part in (x.real, x.imag)], -1).view(x.dtype)[..., 0]


def integers(shape, dtype, salt=0):
    parts = random((2, *shape), "int8", salt).astype(float)
    return parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]


def dominant(n, dtype):
    return integers((n, n), dtype) + 2.0 ** np.ceil(np.log2(32 * n**0.5)) * np.eye(n)


def shuffled(a):
    return a[random(a.shape[:1]).argsort()]


def scales_for(plain, dtype):
    """From where the largest entry just fits to where 1 is the least subnormal number."""
    limits = np.finfo(dtype)
    top = limits.maxexp - np.frexp(max(np.abs(plain.real).max(), np.abs(plain.imag).max()))[1]
    shares = [round(share * limits.maxexp) for share in (0.7, 0.5, 0.2, -0.2, -0.55, -0.7)]
    return np.array([0, top, *shares, limits.minexp - 4, limits.minexp - limits.nmant])


def units_for(plain, dtype):
    """Each scale, then rows in different units, then columns, and then both. The last have their units in order."""
    m, n = plain.shape
    reach = np.finfo(dtype).maxexp
    down, across = (np.linspace(-1, 1, k)[random((k,), salt=salt).argsort()] for k, salt in ((m, 1), (n, 2)))
    pairs = [(scale + 0 * down, 0 * across) for scale in scales_for(plain, dtype)]
    for spread in 10, 0.3 * reach, 0.85 * reach:
        pairs += [(spread * down, 0 * across), (0 * down, spread * across), (spread / 2 * down, spread / 2 * across)]
    rising = np.sort(down) * 0.85 * reach, np.sort(across) * 0.85 * reach
    for sign in 1, -1:
        pairs += [(sign * rising[0], 0 * across), (0 * down, sign * rising[1])]
    rows, columns = (np.round(part).astype(int) for part in zip(*pairs, strict=True))
    return Units(rows[:, :, None], columns[:, None, :])


def answers(op, *batches, alone, **params):
    if not alone:
        return run(op, *batches, **params)
    each = [run(op, *(batch[k : k + 1] for batch in batches), **params) for k in range(len(batches[0]))]
    return list(map(np.concatenate, zip(*each, strict=True))) if isinstance(each[0], list) else np.concatenate(each)


def each_close(got, exponents, want, roundings=64):
    """Once it is shifted, every item is `want`, but for what subnormal numbers cannot hold."""
    limits = np.finfo(got.dtype)
    grain = shifted(np.full(got.shape, float(limits.smallest_subnormal)), exponents)
    errors = (np.abs(shifted(got, exponents) - want) - 2 * grain) / (float(limits.eps) * np.abs(want).max())
    worst = errors.reshape(len(got), -1).max(axis=1)
    assert np.all(worst <= roundings), {item: error for item, error in enumerate(worst) if not error <= roundings}


def check_solves(op, plain, dtype, alone, **params):
    units = units_for(plain, dtype)
    for columns in 1, 19:
        b = integers((len(plain), columns), dtype, salt=3)
        sides = shifted(b, units.rows).astype(dtype)
        x = answers(op, units.of(plain, dtype), sides, alone=alone, rhs="matrix", **params)
        each_close(x, units.columns.mT, np.linalg.solve(plain, b))


@floats
@sizes
def test_solve(n, alone, dtype):
    check_solves("solve", shuffled(dominant(n, dtype)), dtype, alone)


@floats
@sizes
def test_solve_with_a_band(n, alone, dtype):
    check_solves("solve", shuffled(np.triu(np.tril(dominant(n, dtype), 2), -2)), dtype, alone)


@floats
@pytest.mark.parametrize("n", [12, 64, 144])
def test_solve_with_separate_grids(n, dtype):
    """Two grids of points that share no entry, with their rows shuffled."""
    distances = np.abs(np.subtract.outer(*2 * [np.arange(n // 2)]))
    grid = 320.0 * (distances == 0) - 64 * np.isin(distances, [1, round(n**0.5)])
    check_solves("solve", shuffled(scipy.linalg.block_diag(grid, grid)), dtype, alone=False)


@floats
@pytest.mark.parametrize("n", [8, 40, 260])
@pytest.mark.parametrize(("of_rows", "of_columns"), [(1, 0), (0, 1), (0.5, 0.5)])
def test_solve_with_a_graded_band(of_rows, of_columns, n, dtype):
    """The units change by steps, so a band beside the diagonal can look as large as it, in all but the last line."""
    plain, b = 4 * np.eye(n) + np.eye(n, k=1) + np.eye(n, k=-1), integers((n, 1), dtype)
    grades = np.linspace(-2, 2, 41)[:, None, None] * np.linspace(-40, 40, n)[:, None]
    units = Units(np.round(of_rows * grades).astype(int), np.round(of_columns * grades).astype(int).mT)
    x = run("solve", units.of(plain, dtype), shifted(b, units.rows).astype(dtype), rhs="matrix")
    each_close(x, units.columns.mT, np.linalg.solve(plain, b))


@floats
@sizes
def test_solve_triangular(n, alone, dtype):
    lower = n % 2 == 0
    check_solves("solve_triangular", (np.tril if lower else np.triu)(dominant(n, dtype)), dtype, alone, lower=lower)


@floats
@sizes
def test_inverses(n, alone, dtype):
    plain = shuffled(dominant(n, dtype))
    units = units_for(plain, dtype).within(np.finfo(dtype).maxexp)
    inverses = answers("inv", units.of(plain, dtype), alone=alone)
    each_close(inverses, (units.rows + units.columns).mT, np.linalg.inv(plain))


@floats
@pytest.mark.parametrize("n", [3, 33])
def test_powers_of_a_matrix_in_other_units(n, dtype):
    plain = dominant(n, dtype) / 64
    exponents = np.linspace(-0.4, 0.4, n)[None, :, None] * np.finfo(dtype).maxexp
    units = Units(exponents.astype(int), -exponents.astype(int).mT)
    for power in -3, 5:
        got = run("matrix_power", units.of(plain, dtype), n=power)
        each_close(got, -units.rows - units.columns, np.linalg.matrix_power(plain, power))


@floats
@sizes
def test_determinants(n, alone, dtype):
    plain = shuffled(dominant(n, dtype))
    units = units_for(plain, dtype)
    sign, size = np.linalg.slogdet(plain)
    signs, logarithms = answers("slogdet", units.of(plain, dtype), alone=alone)
    each_close(signs, 0, sign, roundings=16 * n)
    want = size + np.log(2) * (units.rows + units.columns.mT).sum(axis=(1, 2))
    np.testing.assert_allclose(logarithms, want, rtol=64 * np.finfo(dtype).eps, atol=64 * n * np.finfo(dtype).eps)
    # The units that are not alike cancel, so these determinants are near 1.
    unit = shifted(plain, -np.frexp(np.abs(plain).max())[1] + 1)
    mixed = units.where(slice(len(scales_for(plain, dtype)), None))
    values = answers("det", mixed.of(unit, dtype), alone=alone)
    each_close(values, -(mixed.rows + mixed.columns.mT).sum(axis=(1, 2)), np.linalg.det(unit), roundings=16 * n)


@floats
@sizes
def test_lu_factors_and_their_solves(n, alone, dtype):
    """The units of rows choose the pivots here, as in SciPy, so these vary in scale and in their columns only."""
    plain = shuffled(dominant(n, dtype))
    units = units_for(2 * plain, dtype)
    units = units.where(np.ptp(units.rows, axis=(1, 2)) == 0)
    of_upper = np.triu(units.rows + units.columns)
    lu, piv = answers("lu_factor", units.of(plain, dtype), alone=alone)
    want, order = scipy.linalg.lu_factor(plain)
    assert np.all(piv == order)
    each_close(np.tril(lu, -1), 0, np.tril(want, -1), roundings=256)
    each_close(np.triu(lu), -of_upper, np.triu(want))

    # Whole numbers in U, so that subnormal ones hold it too.
    packed = np.tril(want, -1) + np.triu(want).round()
    b = integers((n, 2), dtype, salt=3)
    factors, sides = shifted(packed, of_upper).astype(dtype), shifted(b, units.rows).astype(dtype)
    x = answers("lu_solve", factors, piv, sides, alone=alone, rhs="matrix")
    each_close(x, units.columns.mT, scipy.linalg.lu_solve((packed, order), b))


@floats
@sizes
def test_lu_with_rows_in_different_units(n, alone, dtype):
    """The rows come largest first, so that the diagonal has the pivots in any units."""
    plain = dominant(n, dtype)
    rows = np.round(np.linspace(0.4, -0.4, n) * np.finfo(dtype).maxexp).astype(int)[:, None]
    rows = rows + np.array([0, 0.4, -0.4])[:, None, None] * np.finfo(dtype).maxexp
    units, b = Units(rows.astype(int), np.zeros((3, 1, n), int)), integers((n, 2), dtype, salt=3)
    lu, piv = answers("lu_factor", units.of(plain, dtype), alone=alone)
    assert np.all(piv == np.arange(n))
    x = answers("lu_solve", lu, piv, shifted(b, units.rows).astype(dtype), alone=alone, rhs="matrix")
    each_close(x, 0, np.linalg.solve(plain, b))


@floats
@pytest.mark.parametrize("shape", [(9, 4), (4, 9), (200, 140)])
def test_lu_of_rectangles(shape, dtype):
    plain = dominant(max(shape), dtype)[: shape[0], : shape[1]]
    scales = scales_for(2 * plain, dtype)[:, None, None]
    lu, _ = answers("lu_factor", shifted(plain, scales).astype(dtype), alone=shape[0] > 100)
    want = scipy.linalg.lu_factor(plain)[0]
    each_close(np.tril(lu, -1), 0, np.tril(want, -1), roundings=256)
    each_close(np.triu(lu), -scales, np.triu(want))


@floats
@sizes
def test_cholesky(n, alone, dtype):
    plain = dominant(n, dtype) + dominant(n, dtype).conj().T
    limits = np.finfo(dtype)
    halves = np.tile(scales_for(2 * plain, dtype)[:, None] // 2 + 1, n)
    mixed = np.linspace(halves.min(), halves.max(), n)[random((n,)).argsort()].astype(int)
    exponents = np.vstack([halves, mixed]).clip(max=halves.max() - 1)[:, :, None]
    a = Units(exponents, exponents.mT).of(plain, dtype)
    assert np.abs(a.real).max() > limits.max / 16
    want = np.linalg.cholesky(plain)
    each_close(answers("cholesky", a, alone=alone), -exponents, want)
    each_close(answers("cholesky", a, alone=alone, upper=True).conj().mT, -exponents, want)


@floats
@orthogonal_sizes
def test_qr(n, alone, dtype):
    plain = dominant(n + 1, dtype)[:, :n]
    units = units_for(2 * plain, dtype)
    units = units.where(np.ptp(units.rows, axis=(1, 2)) == 0)
    q, r = answers("qr", units.of(plain, dtype), alone=alone)
    want = np.linalg.qr(plain)
    each_close(q, 0, want.Q)
    each_close(r, -units.rows[:, :n] - units.columns, want.R)


@floats
@orthogonal_sizes
def test_spectra(n, alone, dtype):
    plain = dominant(n, dtype) + dominant(n, dtype).conj().T
    scales = scales_for(4 * plain, dtype)[:, None]
    a, want = shifted(plain, scales[:, None]).astype(dtype), np.linalg.eigvalsh(plain)
    values, vectors = answers("eigh", a, alone=alone)
    each_close(values, -scales, want, roundings=16 * n)
    each_close(vectors * want.astype(values.dtype) @ vectors.conj().mT, 0, plain, roundings=16 * n)
    u, values, vh = answers("svd", a, alone=alone)
    each_close(values, -scales, want[::-1], roundings=16 * n)
    each_close(u * want[::-1].astype(values.dtype) @ vh, 0, plain, roundings=16 * n)
    each_close(np.sort(answers("eigvals", a, alone=alone).real), -scales, want, roundings=16 * n)


@floats
@pytest.mark.parametrize("n", [3, 12])
def test_eigenvalues_do_not_depend_on_units(n, dtype):
    plain = dominant(n, dtype) + dominant(n, dtype).conj().T
    exponents = (np.linspace(-1, 1, n)[:, None] * np.array([10, 50])[:, None, None]).astype(int)
    values = run("eigvals", Units(exponents, -exponents.mT).of(plain, dtype))
    each_close(np.sort(values.real), 0, np.linalg.eigvalsh(plain), roundings=16 * n)


@floats
@orthogonal_sizes
def test_least_squares(n, alone, dtype):
    plain = dominant(n + 2, dtype)[:, :n]
    b = plain[:, :2] + integers((n + 2, 2), dtype, salt=3)
    scales = scales_for(np.hstack([plain, b]), dtype)[:, None, None]
    a, sides = shifted(plain, scales).astype(dtype), shifted(b, scales).astype(dtype)
    x, ranks, _ = answers("lstsq", a, sides, alone=alone, rhs="matrix")
    each_close(x, 0, np.linalg.lstsq(plain, b)[0], roundings=16 * n)
    assert np.all(ranks == n)
    assert np.all(answers("matrix_rank", a, alone=alone) == n)
    each_close(answers("pinv", a[:-1], alone=alone), scales[:-1], np.linalg.pinv(plain), roundings=16 * n)


def padded(corner, n, dtype):
    """A matrix of order n that has this corner, and is the identity elsewhere."""
    return scipy.linalg.block_diag(corner, np.eye(n - len(corner))).astype(dtype)


@floats
@pytest.mark.parametrize("n", [3, 40, 260])
def test_sums_that_pass_the_largest_number(n, dtype):
    large = 2.0 ** (np.finfo(dtype).maxexp - 1)
    a = padded([[large, large], [-large, large]], n, dtype)
    close(run("solve", a, np.eye(n, dtype=dtype)[0] * a[0, 0])[:2], [0.5, 0.5], dtype)
    close(run("slogdet", a)[1], np.log(2) + 2 * np.log(large), a.real.dtype)
    a, b = padded([[4, 4], [-4, 4]], n, dtype), np.full(n, large, dtype)
    close(run("solve", a, b)[:2], [0, large / 4], dtype)
    close(run("lu_solve", *run("lu_factor", a), b)[:2], [0, large / 4], dtype)
    close(run("lstsq", np.ones((n, 1), dtype), b)[0], [large], dtype, roundings=64)


@floats
@pytest.mark.parametrize("n", [3, 40, 260])
@pytest.mark.parametrize("count", [1, 2])
def test_a_subnormal_pivot_among_ordinary_rows_and_columns(count, n, dtype):
    least = float(np.finfo(dtype).smallest_subnormal) * 64
    a = np.stack([padded([[1, 1, 1], [0, least, 1], [0, 2 * least, 1]], n, dtype)] * count)
    close(run("solve", a, a[0, :, 2]), np.tile(np.eye(n)[2], (count, 1)), dtype)
    close(run("det", a), [-least] * count, dtype)
    lu, piv = run("lu_factor", a)
    close(lu[:, 2, 1:3], [[0.5, 0.5]] * count, dtype)
    close(run("lu_solve", lu, piv, a[0, :, 2]), np.tile(np.eye(n)[2], (count, 1)), dtype)


@floats
@pytest.mark.parametrize("n", [3, 40, 260])
def test_small_entries_outlive_the_large_ones_beside_them(n, dtype):
    large = 1e30 if np.finfo(dtype).bits == 32 else 1e300
    a, b = np.eye(n, dtype=dtype), np.resize([large, 1 / large], n).astype(dtype)
    for x in run("solve", a, b), run("solve_triangular", a, b), run("lu_solve", a, np.arange(n), b):
        np.testing.assert_array_equal(x, b)
    middle = large**0.75
    close(run("det", padded([[large, large, 0], [0, 1 / middle, middle], [0, 0, 1]], n, dtype)), large / middle, dtype)


@pytest.mark.parametrize("n", [3, 12, 40])
def test_an_item_is_the_same_beside_extreme_ones(n):
    plain = random((n, n), "float32")
    a = np.stack([plain, plain * np.float32(1e-40), plain * np.nan, plain * 0, plain * np.float32(1e30), plain])
    x, status = run("solve", a, a[..., :1] + a[..., 1:2], rhs="matrix", on_error="nan")
    assert status.tolist() == [0, 0, 3, 1, 0, 0]
    np.testing.assert_array_equal(x[[0, -1]], [run("solve", plain, plain[:, :1] + plain[:, 1:2])] * 2)
