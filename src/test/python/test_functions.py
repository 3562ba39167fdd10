"""The standard's element-wise functions, number by number, at special values and over the whole range of each dtype."""

import itertools

import numpy as np
import pytest

from client import INTEGERS, SEED, dtypes, prepare, refused, run, save, step

words = str.split
UNARY = words("""
    abs acos acosh asin asinh atan atanh bitwise_invert ceil conj cos cosh exp expm1 floor imag isfinite isinf isnan log
    log10 log1p log2 logical_not negative positive real reciprocal round sign signbit sin sinh sqrt square tan
    tanh trunc
""")
COMPARISONS = ["equal", "not_equal", "greater", "greater_equal", "less", "less_equal"]
BINARY = COMPARISONS + words("""
    add atan2 bitwise_and bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor copysign divide floor_divide
    hypot logaddexp logical_and logical_or logical_xor maximum minimum multiply nextafter pow remainder subtract
""")
EXACT = words("""
    add ceil conj copysign floor imag maximum minimum negative nextafter positive real remainder round subtract trunc
""")
# The standard leaves their complex infinities open, and test_scales.py has their extremes.
COMPLEX_PRODUCTS = ["multiply", "square", "divide", "reciprocal", "pow"]
MIXED = [("int8", "uint8"), ("uint64", "int64"), ("bool", "float16"), ("int16", "float16"), ("float64", "complex64")]
ROUNDINGS = 6
inf, nan = np.inf, np.nan


def special(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        near = [0, 1, 2, 3, 7, limits.bits - 1, limits.bits, 64, 65, limits.max - 1, limits.max, limits.max // 2 + 1]
        return np.array(near + ([-1, -2, -7, limits.min, limits.min + 1] if limits.min else []), dtype)
    limits = np.finfo(dtype)
    tiny = [0, limits.smallest_subnormal, limits.smallest_normal, limits.eps]
    edge = np.log(limits.max)
    sizes = [*tiny, 0.1, 0.5, 1 - limits.eps, 1, 1 + limits.eps, 1.5, 2, 2.5, 3, 30, edge + 0.5, limits.max, inf, nan]
    parts = np.array([*sizes, *np.negative(sizes)], limits.dtype)
    return np.array(list(itertools.product(parts, parts))).view(dtype).ravel() if dtype.kind == "c" else parts


def spread(dtype, count, salt):
    """Any bits at all, and as many numbers of ordinary sizes."""
    rng, dtype = np.random.default_rng([SEED, salt]), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(2 * count) < 0.5
    anything = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)
    parts = rng.standard_normal((2, count)) * 10 ** rng.uniform(-2, 2, (2, count))
    ordinary = {"c": parts[0] + 1j * parts[1], "f": parts[0]}.get(dtype.kind, parts[0].astype(int))
    return np.concatenate([anything[~np.isnan(anything)], ordinary.astype(dtype)])


def complex_of(real, imaginary):
    z = real.astype(np.result_type(real, np.complex64))
    z.imag = imaginary
    return z


def times_i(z):
    return complex_of(-z.imag, z.real)


def standard(op, *arrays):
    """NumPy's answer, except where the standard has another, or NumPy loses digits."""
    x, kind = arrays[0], np.result_type(*arrays).kind
    want = getattr(np, op)(*arrays)
    match op, kind:
        case "floor_divide", "f":
            return np.where(np.isinf(x) | np.isinf(arrays[1]), x / arrays[1], want)
        case "nextafter", _:
            return np.where(x == arrays[1], arrays[1], want).astype(want.dtype)
        case "reciprocal", "b" | "i" | "u":
            return np.where(x == 0, 0, want).astype(want.dtype)
        case "sign", "c":
            return np.where(np.isnan(x), complex(nan, nan), want)
        case "tanh", "c":
            return np.where(np.isinf(x.real), complex_of(np.sign(x.real), np.copysign(0, x.imag)), want)
        case "acosh", "c":
            return np.where((x.real == 0) & np.isnan(x.imag), complex(nan, np.pi / 2), want)
        case "tan", "c":
            return -times_i(standard("tanh", times_i(x)))
        case "expm1", "c":
            return np.where(abs(x.real) < 1, complex_of(want.real + 0, want.imag), np.exp(x) - 1)
        case "log1p", "c":
            size = np.log1p(x.real * (2 + x.real) + x.imag**2) / 2
            return np.where(abs(x) < 0.5, complex_of(size, want.imag), want)
    return want


def expected(op, *arrays):
    """In NumPy's dtype, but worked with more digits wherever a result must be rounded."""
    want = standard(op, *arrays)
    if want.dtype.kind not in "fc" or op in EXACT:
        return want
    worked = [x.astype(np.result_type(x, want.real) if op != "divide" else np.result_type(x, want)) for x in arrays]
    return standard(op, *(x.astype(np.result_type(x, np.longdouble)) for x in worked)).astype(want.dtype)


def has_settled_signs(op, want, x):
    """Where the standard says which zero it is. The signs that it gives beside NaN are in the table below."""
    if want.dtype.kind == "c" and op in ("exp", "expm1"):
        return np.isfinite(x.imag) if op == "exp" else x.imag == 0
    return ~np.isnan(x) & (op not in ("maximum", "minimum", *(COMPLEX_PRODUCTS if want.dtype.kind == "c" else ())))


def wrong_places(op, got, want, arrays):
    if want.dtype.kind not in "fc":
        return got != want
    limits, is_complex = np.finfo(want.dtype), want.dtype.kind == "c"
    size = np.maximum(*(np.where(np.isfinite(part), abs(part), 0) for part in (want.real, want.imag)))
    if op == "logaddexp":
        size = np.maximum(size, np.minimum(abs(np.maximum(*arrays)), 1))
    roundings = 0 if op in EXACT else 1 if limits.bits == 16 else 64 if is_complex and op == "pow" else ROUNDINGS
    allowed = roundings * (limits.eps * size + limits.smallest_subnormal)
    wrong = np.zeros(want.shape, bool)
    has_sign = has_settled_signs(op, want, arrays[0])
    for parts in (got.real, want.real), (got.imag, want.imag):
        ours, theirs = (np.where(np.isnan(want), abs(part), part) for part in parts)
        wrong |= ~((ours == theirs) | (np.isnan(ours) & np.isnan(theirs)) | (abs(ours - theirs) <= allowed))
        wrong |= has_sign & (ours == 0) & (theirs == 0) & (np.signbit(ours) != np.signbit(theirs))
    if is_complex and op in COMPLEX_PRODUCTS:
        for x in arrays:
            wrong &= (abs(x) > 0.01) & (abs(x) < (4 if op == "pow" else 1000))
    return wrong


def check(op, got, *arrays):
    """What is wrong, as lines of text."""
    want = expected(op, *arrays)
    assert (op, got.dtype, got.shape) == (op, want.dtype, want.shape)
    places = np.flatnonzero(wrong_places(op, got, want, arrays))
    return [f"{op}({', '.join(str(x[at]) for x in arrays)}) is {got[at]!s}, not {want[at]!s}" for at in places[:5]]


def takes(op, arrays):
    try:
        getattr(np, op)(*arrays)
    except TypeError:
        refused(op, *arrays, integers="numpy")
        return False
    return True


def check_all(ops, **inputs):
    """One job has them all, so that a GPU compiles their kernels side by side."""
    arrays = list(inputs.values())
    with np.errstate(all="ignore"):
        taken = [op for op in sorted(ops) if takes(op, [x[:0] for x in arrays])]
        steps = [step(f"of_{op}", op, **{name: name for name in inputs}) for op in taken]
        pipeline = {"inputs": list(inputs), "steps": steps, "outputs": {op: f"of_{op}" for op in taken}}
        results = run(prepare(pipeline), *arrays, integers="numpy")
        results = results if len(taken) > 1 else [results]
        faults = [line for op, got in zip(taken, results, strict=True) for line in check(op, got, *arrays)]
    assert not faults, "\n".join(faults)


def singles(dtype):
    return np.concatenate([special(dtype), spread(dtype, 2000, 0)])


def pairs(left, right):
    first, second = (special(dtype)[:: 13 if "complex" in dtype else 1] for dtype in (left, right))
    grid = np.meshgrid(first, second)
    return [
        np.concatenate([grid[side].ravel(), spread(dtype, 1000, side)[-1500:]])
        for side, dtype in enumerate((left, right))
    ]


def test_all_of_the_standard_s_functions_are_here():
    assert len({*UNARY, *BINARY, "clip"}) == 67


@dtypes
def test_functions_of_one_number(dtype):
    check_all(UNARY, x=singles(dtype))


@dtypes
def test_functions_of_two_numbers(dtype):
    a, b = pairs(dtype, dtype)
    if b.dtype.kind == "i":
        check_all(["pow"], a=a[b >= 0], b=b[b >= 0])
    check_all([op for op in BINARY if op != "pow" or b.dtype.kind != "i"], a=a, b=b)


@pytest.mark.parametrize(("left", "right"), MIXED)
def test_mixed_dtypes_promote(left, right):
    a, b = pairs(left, right)
    check_all(["floor_divide", "atan2", "copysign", "nextafter", "bitwise_or", "logical_xor", "equal"], a=a, b=b)


@pytest.mark.parametrize(("left", "right"), [("uint64", "int64"), ("int64", "uint64"), ("int8", "uint64")])
def test_signed_and_unsigned_integers_compare_exactly(left, right):
    a, b = pairs(left, right)
    check_all(COMPARISONS, a=a, b=b)


def test_every_float16_has_its_neighbours():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    for target in inf, -inf:
        check_all(["nextafter"], a=x, b=np.full_like(x, target))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_nan_has_a_sign(dtype):
    x = np.array([nan, -nan, 1, -1], dtype)
    assert run("signbit", x).tolist() == [False, True, False, True]
    assert np.signbit(run("copysign", x[:, None], x)).tolist() == [[False, True, False, True]] * 4


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_logarithms_of_powers_are_whole(dtype):
    limits = np.finfo(dtype)
    powers = np.arange(limits.minexp - limits.nmant, limits.maxexp)
    np.testing.assert_array_equal(run("log2", np.ldexp(np.ones(1, dtype), powers)), powers)
    powers = np.arange(np.ceil(np.log10(limits.smallest_normal)), np.log10(limits.max), dtype=int)
    np.testing.assert_array_equal(run("log10", np.array([f"1e{power}" for power in powers], dtype)), powers)


@pytest.mark.parametrize(
    ("op", "arguments", "result"),
    [
        ("floor_divide", [inf, 2.0], inf),
        ("floor_divide", [inf, -2.0], -inf),
        ("floor_divide", [2.0, -inf], -0.0),
        ("floor_divide", [-2.0, inf], -0.0),
        ("floor_divide", [1.0, 0.1], 9.0),
        ("nextafter", [np.float16(0), np.float16(-0.0)], np.float16(-0.0)),
        ("expm1", [complex(-0.0, 0)], 0j),
        ("expm1", [complex(inf, 0)], complex(inf, 0)),
        ("expm1", [complex(nan, 0)], complex(nan, 0)),
        ("expm1", [complex(inf, nan)], complex(inf, nan)),
        ("expm1", [complex(-inf, inf)], complex(-1, 0)),
        ("tanh", [complex(inf, 2)], complex(1, 0)),
        ("tanh", [complex(0, inf)], complex(0, nan)),
        ("tanh", [complex(0, nan)], complex(0, nan)),
        ("tanh", [complex(nan, 0)], complex(nan, 0)),
        ("sign", [complex(inf, nan)], complex(nan, nan)),
        ("acos", [complex(nan, inf)], complex(nan, -inf)),
        ("acosh", [complex(nan, inf)], complex(inf, nan)),
        ("asinh", [complex(nan, 0)], complex(nan, 0)),
        ("atanh", [complex(inf, nan)], complex(0, nan)),
        ("cosh", [complex(inf, nan)], complex(inf, nan)),
        ("exp", [complex(nan, 0)], complex(nan, 0)),
        ("sinh", [complex(nan, 0)], complex(nan, 0)),
        ("sqrt", [complex(nan, inf)], complex(inf, inf)),
    ],
)
def test_special_cases_of_the_standard(op, arguments, result):
    assert str(run(op, *map(np.asarray, arguments)).item()) == str(np.asarray(result).item())


@pytest.mark.parametrize("dtype", INTEGERS)
def test_what_can_wrap_is_guarded_in_narrow_integers(dtype):
    x = np.ones(1, dtype)
    for op in "bitwise_left_shift", "floor_divide":
        if x.itemsize < 4 and (op == "bitwise_left_shift" or x.dtype.kind == "i"):
            assert "integers=numpy" in refused(op, x, x)["detail"]
        else:
            assert run(op, x, x).dtype == dtype
    for op in "bitwise_right_shift", "bitwise_and", "remainder":
        assert run(op, x, x).dtype == dtype


def run_with(op, x, **numbers):
    name = "x" if op == "clip" else "a"
    save("test-numbers", ["x"], step("result", op, **{name: "x"}, **numbers))
    return run("test-numbers", x)


def test_bare_numbers_beside_bits_are_integers():
    x = np.int16([-1, 300])
    np.testing.assert_array_equal(run_with("bitwise_and", x, b=255), x & 255, strict=True)


@dtypes
def test_clip(dtype):
    values = special(dtype)[:: 61 if "complex" in dtype else 1]
    x, least, most = values[:, None, None], values[:, None], values
    np.testing.assert_array_equal(run("clip", x, least, most), np.minimum(np.maximum(x, least), most), strict=True)


@pytest.mark.parametrize(
    ("x", "bounds", "result"),
    [
        (np.float32([-1, nan, 3]), {}, [-1, nan, 3]),
        (np.float32([-1, nan, 3]), {"min": 0}, [0, nan, 3]),
        (np.float32([-1, nan, 3]), {"max": "NaN"}, [nan, nan, nan]),
        (np.uint8([0, 9, 255]), {"min": -1, "max": 300}, [0, 9, 255]),
        (np.uint8([0, 9, 255]), {"min": 300}, [255, 255, 255]),
        (np.int8([-128, 2, 127]), {"min": 0.5, "max": 2.5}, [1, 2, 2]),
        (np.int64([-(2**63), 2**62 + 1, 2**63 - 1]), {"min": "NaN", "max": 1e30}, [-(2**63), 2**62 + 1, 2**63 - 1]),
        (np.uint64([0, 2**64 - 1]), {"min": -5, "max": 2**64 - 2}, [0, 2**64 - 2]),
    ],
)
def test_clip_keeps_the_dtype(x, bounds, result):
    np.testing.assert_array_equal(run_with("clip", x, **bounds), np.array(result, x.dtype), strict=True)


def test_a_real_number_has_no_complex_bound():
    assert "must be real" in refused("clip", np.ones(1), np.ones(1, complex))["detail"]
