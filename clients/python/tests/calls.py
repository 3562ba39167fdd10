"""Random valid calls of every function of the standard. NumPy's arrays in them stand for a namespace's own."""

import math

import numpy as np

BOOL = ["bool"]
INTEGER = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOAT = ["float32", "float64"]
COMPLEX = ["complex64", "complex128"]
INEXACT = FLOAT + COMPLEX
REAL = INTEGER + FLOAT
NUMERIC = REAL + COMPLEX
ANY = BOOL + NUMERIC


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def int(self, least, most):
        return int(self.rng.integers(least, most, endpoint=True))

    def one(self, *choices):
        return choices[self.int(0, len(choices) - 1)]

    def flag(self):
        return self.one(False, True)

    def shape(self, least_rank=0, least=0):
        lengths = [least, 1, 2, 3, 3, 4, 5, 7]
        return tuple(max(least, self.one(*lengths)) for _ in range(self.int(least_rank, max(3, least_rank))))

    def smaller(self, shape):
        """A shape that broadcasts to this one."""
        return tuple(self.one(length, length, 1) for length in shape[self.int(0, len(shape)) :])

    def dtype(self, names):
        return np.dtype(self.one(*names))

    def partner(self, dtype, names):
        """A dtype that the standard promotes with this one."""
        group = [one for one in names if np.dtype(one).kind in ("fc" if dtype.kind in "fc" else dtype.kind)]
        return self.dtype(group)

    def array(self, names, shape=None, special=False):
        dtype = names if isinstance(names, np.dtype) else self.dtype(names)
        shape = self.shape() if shape is None else shape
        if dtype.kind in "biu":
            values = self.rng.integers(-6 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 7, shape).astype(
                dtype
            )
            extremes = [np.iinfo(dtype).min, np.iinfo(dtype).max] if dtype.kind != "b" else [False]
        else:
            values = np.round(self.rng.standard_normal((*shape, 2)) * 2, 1).view("c16")[..., 0]
            values = (values if dtype.kind == "c" else values.real).astype(dtype)
            extremes = [0.0, -0.0, 1.0] + [math.nan, math.inf, -math.inf] * (dtype.kind == "f")
        values = np.array(values)
        if special and self.flag():
            spots = self.rng.random(shape) < 0.2
            values[spots] = self.rng.choice(np.array(extremes, dtype), int(spots.sum()))
        return values

    def axis(self, x):
        return self.int(-x.ndim, x.ndim - 1)

    def axes(self, x, least=0):
        chosen = self.rng.permutation(x.ndim)[: self.int(least, x.ndim)]
        return tuple(int(axis) - self.one(0, x.ndim) for axis in chosen)

    def pair(self, names, special=True):
        """Two operands that broadcast, one of which may be a Python number."""
        shape = self.shape()
        a = self.array(names, shape, special)
        b = self.array(self.partner(a.dtype, names), self.smaller(shape), special)
        if self.int(0, 3) == 0:
            b = self.array(a.dtype, ()).item()
        return self.one((a, b), (b, a))

    def matrices(self, names=INEXACT, square=True):
        """Well conditioned, with singular values that lie apart."""
        m = self.int(1, 5)
        n = m if square else self.int(1, 5)
        x = self.array(names, (*self.shape()[:2], m, n))
        return x + (20 * np.eye(m, n) * np.arange(1, n + 1)).astype(x.dtype)

    def hermitian(self):
        x = self.matrices()
        return x + x.mT.conj()


def random_key(draw, shape):
    """Of every kind that NumPy takes, which is more than the standard has."""
    items, axis, joint = [], 0, draw.one((), (2,), (3, 1), (0,))
    while axis < len(shape):
        length, kind = shape[axis], draw.one("slice", "slice", "int", "array", "mask", "new", "rest")
        if kind == "new":
            items.append(None)
            continue
        if kind == "rest" and not any(item is ... for item in items):
            items.append(...)
            axis += draw.int(0, len(shape) - axis)
            continue
        has_arrays = any(isinstance(item, np.ndarray) for item in items)
        if kind == "mask" and not has_arrays:
            rank = draw.int(1, len(shape) - axis)
            items.append(draw.rng.random(shape[axis : axis + rank]) < 0.5)
            axis, joint = axis + rank, ()
            continue
        if kind == "int" and length:
            items.append(draw.int(-length, length - 1))
        elif kind == "array" and length:
            items.append(np.asarray(draw.rng.integers(-length, length, draw.smaller(joint))))
        else:
            items.append(
                slice(draw.one(None, draw.int(-8, 8)), draw.one(None, draw.int(-8, 8)), draw.one(None, 2, -1, -3))
            )
        axis += 1
    return tuple(items)


def call(*args, **kwargs):
    return args, kwargs


def _reduction(names, least=0, special=True, **more):
    def draw(d):
        x = d.array(names, d.shape(least=least), special)
        return call(x, axis=d.one(None, d.axes(x)), keepdims=d.flag(), **{key: value(d) for key, value in more.items()})

    return draw


def _along(names, least=0, special=True, **flags):
    def draw(d):
        x = d.array(names, d.shape(1, least), special)
        return call(x, axis=d.axis(x), **{key: d.flag() for key in flags})

    return draw


def _join(is_stack):
    def draw(d):
        first = d.array(ANY, d.shape(0 if is_stack else 1))
        axis = d.int(-first.ndim - is_stack, first.ndim - 1 + is_stack)
        shapes = [list(first.shape) for _ in range(d.int(0, 4))]
        for shape in shapes if not is_stack else []:
            shape[axis] = d.int(0, 3)
        others = [d.array(d.partner(first.dtype, ANY), tuple(shape)) for shape in shapes]
        return call([first, *others], axis=axis if is_stack else d.one(axis, axis, None))

    return draw


def _transform(names, is_many):
    def draw(d):
        x = d.array(names, d.shape(1, 2))
        norm = d.one("backward", "ortho", "forward")
        if not is_many:
            return call(x, n=d.one(None, d.int(1, 9)), axis=d.axis(x), norm=norm)
        axes = d.axes(x, 1)
        return call(x, s=d.one(None, tuple(d.int(1, 6) for _ in axes)), axes=axes, norm=norm)

    return draw


def _take(d):
    x = d.array(ANY, d.shape(1, 1))
    axis = d.axis(x)
    return call(x, d.rng.integers(-x.shape[axis], x.shape[axis], d.int(0, 6)), axis=axis)


def _take_along_axis(d):
    x = d.array(ANY, d.shape(1, 1))
    axis, shape = d.axis(x), list(x.shape)
    shape[axis] = d.int(0, 4)
    return call(x, d.rng.integers(0, x.shape[axis], shape), axis=axis)


def _repeat(d):
    x = d.array(ANY, d.shape(1))
    axis = d.one(None, d.axis(x))
    counts = d.rng.integers(0, 4, d.one(1, x.size if axis is None else x.shape[axis]))
    return call(x, d.one(d.int(0, 3), counts), axis=axis)


def _roll(d):
    x = d.array(ANY, d.shape(1))
    axes = d.axes(x, 1)
    return d.one(call(x, d.int(-9, 9)), call(x, tuple(d.int(-9, 9) for _ in axes), axis=axes))


def _searchsorted(d):
    x = d.array(REAL, (d.int(0, 9),), special=True)
    values, side = d.array(x.dtype, special=True), d.one("left", "right")
    return d.one(call(np.sort(x), values, side=side), call(x, values, side=side, sorter=np.argsort(x)))


def _diff(d):
    x = d.array(NUMERIC, d.shape(1))
    axis, shape = d.axis(x), list(x.shape)
    shape[axis] = d.int(1, 2)
    ends = {end: d.array(x.dtype, tuple(shape)) for end in ["prepend", "append"] if d.flag()}
    return call(x, axis=axis, n=d.int(1, 3), **ends)


def _matmul(d):
    batch, (m, k, n) = d.shape()[:2], (d.int(0, 4) for _ in range(3))
    a = d.array(NUMERIC, d.one((k,), (*batch, m, k)))
    return call(a, d.array(d.partner(a.dtype, NUMERIC), d.one((k,), (*d.smaller(batch), k, n))))


def _tensordot(d):
    a = d.array(NUMERIC)
    axes = d.axes(a)
    b = d.array(a.dtype, (*(a.shape[axis] for axis in axes), *d.shape()[:2]))
    return call(a, b, axes=(axes, tuple(range(len(axes)))))


def _vectors(length):
    def draw(d):
        batch = d.shape()[:2]
        a = d.array(NUMERIC, (*batch, length))
        return call(a, d.array(a.dtype, (*d.smaller(batch), length)))

    return draw


def _solve(d):
    a = d.matrices()
    return call(a, d.array(a.dtype, d.one((a.shape[-1],), (*d.smaller(a.shape[:-2]), a.shape[-1], d.int(0, 3)))))


def _clip(d):
    x = d.array(REAL, special=True)
    low, high = (limit(d.array(x.dtype, d.smaller(x.shape)), 2) for limit in (np.minimum, np.maximum))
    return call(x, d.one(None, low, 1), d.one(None, high, 3))


def _unsigned(pair):
    """Makes the second no less than 0, as a shift or an integer's power needs."""
    a, b = pair
    return call(a, abs(b) if np.asarray(b).dtype.kind == "i" else b)


def _like(d):
    return call(d.array(ANY), dtype=d.one(None, d.dtype(ANY)))


UNARY = {
    "abs conj negative positive real round sign square isfinite isinf isnan": NUMERIC,
    "acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh": INEXACT,
    "exp expm1 log log1p log2 log10 reciprocal sqrt": INEXACT,
    "ceil floor trunc": REAL,
    "bitwise_invert": BOOL + INTEGER,
    "imag": COMPLEX,
    "logical_not": BOOL,
    "signbit": FLOAT,
}
BINARY = {
    "add subtract multiply": NUMERIC,
    "atan2 copysign hypot logaddexp nextafter": FLOAT,
    "bitwise_and bitwise_or bitwise_xor": BOOL + INTEGER,
    "equal not_equal": ANY,
    "greater greater_equal less less_equal maximum minimum remainder": REAL,
    "logical_and logical_or logical_xor": BOOL,
}

CALLS = {
    **{
        name: lambda d, n=names: call(d.array(n, special=True))
        for group, names in UNARY.items()
        for name in group.split()
    },
    **{name: lambda d, n=names: call(*d.pair(n)) for group, names in BINARY.items() for name in group.split()},
    # NumPy, which array-api-strict rests on, departs from the standard at some of their special values.
    "divide": lambda d: call(*d.pair(INEXACT, special=False)),
    "floor_divide": lambda d: call(*d.pair(REAL, special=False)),
    "pow": lambda d: _unsigned(d.pair(REAL, special=False)),
    "bitwise_left_shift": lambda d: _unsigned(d.pair(INTEGER, special=False)),
    "bitwise_right_shift": lambda d: _unsigned(d.pair(INTEGER, special=False)),
    "clip": _clip,
    "where": lambda d: call(d.array(BOOL, d.one((), (1,))), *d.pair(ANY)),
    "astype": lambda d: call(np.abs(d.array(BOOL + REAL)), d.dtype(ANY)),
    "arange": lambda d: d.one(call(d.int(-3, 9)), call(d.int(-9, 9), d.int(-9, 9), d.one(-3, -1, 2, 0.3, -0.75))),
    "linspace": lambda d: call(d.int(-3, 3), d.one(4, 2.5, 1 + 2j), d.int(0, 9), endpoint=d.flag()),
    "eye": lambda d: call(d.int(0, 5), d.one(None, d.int(0, 5)), k=d.int(-6, 6), dtype=d.dtype(ANY)),
    "full": lambda d: call(d.shape(), d.array(ANY[:5] + INEXACT, (), special=True).item()),
    "zeros": lambda d: call(d.shape(), dtype=d.one(None, d.dtype(ANY))),
    "ones": lambda d: call(d.shape(), dtype=d.one(None, d.dtype(ANY))),
    "zeros_like": _like,
    "ones_like": _like,
    "full_like": lambda d: call(d.array(NUMERIC), 3, dtype=d.one(None, d.dtype(NUMERIC))),
    "meshgrid": lambda d: call(*(d.array(FLOAT[:1], (n,)) for n in d.shape(1)), indexing=d.one("xy", "ij")),
    "tril": lambda d: call(d.array(ANY, d.shape(2), special=True), k=d.int(-4, 4)),
    "triu": lambda d: call(d.array(ANY, d.shape(2), special=True), k=d.int(-4, 4)),
    "broadcast_arrays": lambda d: call(*(d.array(ANY, d.smaller(s)) for s in [d.shape()] * 3)),
    "broadcast_to": lambda d: call(d.array(ANY, d.smaller(shape := d.shape())), shape),
    "concat": _join(is_stack=False),
    "stack": _join(is_stack=True),
    "unstack": _along(ANY),
    "expand_dims": lambda d: call(x := d.array(ANY), d.int(-x.ndim - 1, x.ndim)),
    "squeeze": lambda d: call(d.array(ANY, (1, *d.shape(), 1)), d.one(0, -1, (0, -1))),
    "flip": lambda d: call(x := d.array(ANY), axis=d.one(None, d.axes(x))),
    "moveaxis": lambda d: call(x := d.array(ANY, d.shape(1)), d.axis(x), d.axis(x)),
    "permute_dims": lambda d: call(x := d.array(ANY), d.axes(x, x.ndim)),
    "matrix_transpose": lambda d: call(d.array(ANY, d.shape(2))),
    "reshape": lambda d: call(x := d.array(ANY, d.shape(least=1)), d.one((-1,), x.shape[::-1], (1, -1, 1))),
    "repeat": _repeat,
    "roll": _roll,
    "tile": lambda d: call(d.array(ANY), d.shape()[:2]),
    "take": _take,
    "take_along_axis": _take_along_axis,
    "nonzero": lambda d: call(d.array(ANY, d.shape(1), special=True)),
    "count_nonzero": _reduction(ANY),
    "searchsorted": _searchsorted,
    # array-api-strict ignores `invert`.
    "isin": lambda d: call(x := d.array(INTEGER), d.array(d.partner(x.dtype, INTEGER))),
    "sort": _along(REAL, descending=True),
    "argsort": _along(REAL, descending=True),
    "argmax": _along(REAL, least=1, keepdims=True),
    "argmin": _along(REAL, least=1, keepdims=True),
    **{f"unique_{name}": lambda d: call(d.array(ANY)) for name in ["all", "counts", "inverse", "values"]},
    "all": _reduction(ANY),
    "any": _reduction(ANY),
    "max": _reduction(REAL, least=1),
    "min": _reduction(REAL, least=1),
    "sum": _reduction(NUMERIC),
    "prod": _reduction(INTEGER + ["float64", "complex128"], special=False),
    "mean": _reduction(INEXACT),
    "var": _reduction(FLOAT, correction=lambda d: d.one(0, 1, 0.5)),
    "std": _reduction(FLOAT, correction=lambda d: d.one(0, 1, 0.5)),
    "cumulative_sum": _along(NUMERIC, include_initial=True),
    "cumulative_prod": _along(NUMERIC, special=False, include_initial=True),
    "diff": _diff,
    "matmul": _matmul,
    "tensordot": _tensordot,
    "vecdot": _vectors(4),
    "linalg.cross": _vectors(3),
    "linalg.outer": lambda d: call(x := d.array(NUMERIC, (d.int(0, 4),)), d.array(x.dtype, (d.int(0, 4),))),
    "linalg.diagonal": lambda d: call(d.array(ANY, d.shape(2)), offset=d.int(-4, 4)),
    "linalg.trace": lambda d: call(d.array(NUMERIC, d.shape(2)), offset=d.int(-4, 4)),
    "linalg.solve": _solve,
    "linalg.matrix_power": lambda d: call(d.matrices(), d.int(-2, 3)),
    "linalg.cholesky": lambda d: call(d.hermitian(), upper=d.flag()),
    "linalg.matrix_norm": lambda d: call(
        d.matrices(square=False), keepdims=d.flag(), ord=d.one("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf)
    ),
    "linalg.vector_norm": lambda d: call(
        x := d.array(INEXACT, d.shape(1, 1)), axis=d.one(None, d.axes(x, 1)), ord=d.one(0, 1, 2, 3, math.inf, -math.inf)
    ),
    "linalg.qr": lambda d: call(d.matrices(square=False), mode="reduced"),
    "linalg.svd": lambda d: call(d.matrices(square=False), full_matrices=False),
    **{f"linalg.{name}": lambda d: call(d.matrices()) for name in ["det", "slogdet", "inv", "eig", "eigvals"]},
    **{f"linalg.{name}": lambda d: call(d.hermitian()) for name in ["eigh", "eigvalsh"]},
    **{f"linalg.{name}": lambda d: call(d.matrices(square=False)) for name in ["svdvals", "pinv", "matrix_rank"]},
    **{
        f"fft.{name}": _transform(COMPLEX, name.endswith("n"))
        for name in ["fft", "ifft", "fftn", "ifftn", "irfft", "irfftn", "hfft"]
    },
    **{f"fft.{name}": _transform(FLOAT, name.endswith("n")) for name in ["rfft", "rfftn", "ihfft"]},
    **{f"fft.{name}": lambda d: call(d.int(1, 9), d=d.one(1.0, 0.3)) for name in ["fftfreq", "rfftfreq"]},
    **{
        f"fft.{name}": lambda d: call(x := d.array(INEXACT, d.shape(1)), axes=d.one(None, d.axes(x, 1)))
        for name in ["fftshift", "ifftshift"]
    },
}
