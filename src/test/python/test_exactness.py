"""Element-wise results that must be exact, or must not overflow on the way."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from client import random, run, wide

complexes = pytest.mark.parametrize("dtype", ["complex64", "complex128"])


def is_held(value, dtype):
    limits = np.finfo(dtype)
    return abs(value) <= Fraction(float(limits.max)) and Fraction(float(np.array(float(value), dtype))) == value


def each_close(got, want, roundings=4):
    """Every element, against its own larger part."""
    limits = np.finfo(got.dtype)
    size = np.maximum(np.abs(want.real), np.abs(want.imag))
    for part in np.real, np.imag:
        error = np.abs(wide(part(got)) - part(want))
        right = error <= roundings * (float(limits.eps) * size + float(limits.smallest_subnormal))
        assert np.all(right), list(zip(np.extract(~right, got), np.extract(~right, want), strict=True))[:3]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_whole_powers_are_exact_where_they_can_be_held(dtype):
    bases = [Fraction(k, d) for k in range(-40, 200) for d in (1, 8) if k != 0]
    pairs = [*itertools.product(bases, range(-3, 36)), *itertools.product([2, -2, 0.5, 4], range(-1100, 1100))]
    pairs += itertools.product([1, -1], [2047, -2047, 2048])
    exact = [(Fraction(base), n, Fraction(base) ** n) for base, n in pairs]
    base, n, want = np.array([row for row in exact if is_held(row[2], dtype)], float).astype(dtype).T
    np.testing.assert_array_equal(run("pow", base, n), want)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_other_whole_powers_are_within_a_rounding(dtype):
    limits = np.finfo(dtype)
    base = np.array([0, -0.0, np.inf, -np.inf, np.nan, 1.001, -0.9, 1.49, 1.51, 10, limits.max, limits.tiny / 8], dtype)
    n = np.array([0, 1, -1, 2, -2, 3, -3, 23, -23, 308, 1074, -1074, 1075, 5001], dtype)
    with np.errstate(all="ignore"):
        want = np.pow(wide(base)[:, None], n).astype(dtype)
    got = run("pow", base[:, None], n)
    np.testing.assert_allclose(got, want, rtol=2 * limits.eps, atol=limits.smallest_subnormal)
    np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


@complexes
def test_whole_powers_of_complex_numbers_are_exact(dtype):
    rows = []
    for re, im in itertools.product(range(-3, 4), [1, 2, 7]):
        x, y = Fraction(1), Fraction(0)
        for n in range(1, 260):
            x, y = x * re - y * im, x * im + y * re
            for power, parts in (n, (x, y)), (-n, (x / (x * x + y * y), -y / (x * x + y * y))):
                if all(is_held(part, np.finfo(dtype).dtype) for part in parts):
                    rows.append((complex(re, im), power, complex(*parts)))
    base, n, want = np.array(rows, dtype).T
    np.testing.assert_array_equal(run("pow", base, n), want)


def test_whole_powers_of_integers_are_exact():
    np.testing.assert_array_equal(run("pow", np.int64(3), np.arange(40)), [3**n for n in range(40)])
    np.testing.assert_array_equal(run("pow", np.uint64(10), np.uint64([19])), np.uint64([10**19]))
    np.testing.assert_array_equal(run("pow", np.float32(10), np.arange(23)), [float(10**n) for n in range(23)])


@pytest.mark.parametrize("target", ["float32", "complex64", "float64"])
@pytest.mark.parametrize("source", ["int64", "uint64"])
def test_integers_round_once(source, target):
    digits = np.finfo(target).nmant + 1
    tops = range(54, 63 if source == "int64" else 64)
    # Just beside the middle between two neighbours, each with the neighbour that is nearer.
    cases = [(2**top + 2 ** (top - digits) + 1, 2**top + 2 ** (top - digits + 1)) for top in tops]
    cases += [(2**top + 3 * 2 ** (top - digits) - 1, 2**top + 2 ** (top - digits + 1)) for top in tops]
    cases += [(-given, -want) for given, want in cases if source == "int64"]
    given, want = zip(*cases, strict=True)
    np.testing.assert_array_equal(run("astype", np.array(given, source), dtype=target), np.array(want, float))


def test_doubles_round_to_half_precision_once():
    given = np.array([1 + 2.0**-11 + 2.0**-40, 1 + 3 * 2.0**-11 - 2.0**-40, 2.0**-25 + 2.0**-70, 65520 - 2.0**-30])
    for x in given, given + 0j:
        np.testing.assert_array_equal(run("astype", x, dtype="float16"), [1 + 2.0**-10, 1 + 2.0**-10, 2.0**-24, 65504])


def extremes_of(dtype):
    limits = np.finfo(dtype)
    parts = [limits.max, limits.max / 3, limits.max**0.6, 1, limits.tiny**0.6, limits.tiny, limits.tiny / 1024, 0]
    numbers = np.array(
        [complex(re * sign, im) for re, im in itertools.product(parts, parts) for sign in (1, -1)], dtype
    )
    return numbers[numbers != 0]


@complexes
@pytest.mark.parametrize("op", ["abs", "sqrt", "log", "log10", "angle"])
def test_functions_at_the_ends_of_the_range(op, dtype):
    x = extremes_of(dtype)
    with np.errstate(over="ignore"):
        want = getattr(np, op)(x.astype(np.clongdouble))
        fits = np.isfinite(want.astype(dtype))
    each_close(run(op, x[fits]), want[fits])


@complexes
@pytest.mark.parametrize("op", ["multiply", "divide"])
def test_arithmetic_at_the_ends_of_the_range(op, dtype):
    root = float(np.finfo(dtype).max) ** 0.5
    x = np.append(extremes_of(dtype), np.array([root * (1.05 + 0.4j)], dtype))
    a, b = (each.ravel() for each in np.meshgrid(x, x))
    want = getattr(np, op)(a.astype(np.clongdouble), b)
    fits = np.maximum(np.abs(want.real), np.abs(want.imag)) < 0.99 * np.finfo(dtype).max
    each_close(run(op, a[fits], b[fits]), want[fits])


@complexes
def test_exponentials_that_just_fit(dtype):
    limits = np.finfo(dtype)
    top = np.log(float(limits.max))
    x = np.array([top + 0.2 + 0.8j, top + 0.3 - 2.35j, np.log(float(limits.tiny)) - 3 + 1j], dtype)
    each_close(run("exp", x), np.exp(x.astype(np.clongdouble)))
    # The real part overflows, and a tiny sine brings the imaginary one back.
    x = np.array([1.9 * top + 1j * float(limits.tiny)], dtype)
    got = run("exp", x)
    assert got.real == np.inf
    each_close(got.imag, np.exp(x.astype(np.clongdouble)).imag)


@complexes
def test_powers_that_just_fit(dtype):
    limits = np.finfo(dtype)
    root = float(limits.max) ** 0.5
    base = np.array([root * (1.05 + 0.4j), root * (4 + 1j), float(limits.max) * (0.9 + 0.9j)], dtype)
    for a, n in zip(base, [2, -2, -1], strict=True):
        each_close(run("pow", a, np.array(n, dtype)), a.astype(np.clongdouble) ** n)
    each_close(run("pow", base, np.array(0.5, dtype)), np.sqrt(base.astype(np.clongdouble)), roundings=limits.maxexp)


def delicate_numbers():
    """Ordinary ones, and those near where a function has a zero, a pole, a cut or a branch point."""
    z, size = random((20_000,), "complex128"), 10 ** (2 * random((20_000,), salt=1))
    near = z * np.minimum(size, 1) / 9
    centres = [1, -1, 1j, -1j, np.pi, np.pi / 2, 1j * np.pi, 0.5j * np.pi, np.exp(1j * z.real), np.exp(1j * z.real) - 1]
    axes = [z.real * 3 + 0j, np.conj(z.real * 3 + 0j), z.imag * 3j, np.conj(z.imag * 3j) * -1]
    return np.concatenate([z, z * 9, z * size, *(centre + near for centre in centres), *axes]).astype("complex64")


@pytest.mark.parametrize(
    "op",
    ["sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "angle"]
    + [f"{a}{name}{h}" for a in ("", "a") for name in ("sin", "cos", "tan") for h in ("", "h")],
)
def test_functions_of_complex64_are_within_six_roundings(op):
    x = delicate_numbers()
    with np.errstate(all="ignore"):
        want = getattr(np, op)(x.astype(np.clongdouble))
        fits = np.isfinite(want.astype(x.dtype))
    each_close(run(op, x[fits]), want[fits], roundings=6)


def test_complex_logarithms_are_whole_at_the_powers_of_their_base():
    powers = np.arange(-20, 21)
    assert np.array_equal(run("log2", (2.0**powers).astype("complex64")), powers)
    assert np.array_equal(run("log10", (10.0**powers).astype("complex64")), powers)
