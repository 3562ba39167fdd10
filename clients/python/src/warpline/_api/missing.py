"""What to tell someone who asks for a name of NumPy's that is not here."""

_INSTEAD = {
    "allclose": "numpy.allclose(a, b), which fetches them",
    "append": "concat([a, b])",
    "argpartition": "topk or argsort",
    "argwhere": "stack(nonzero(x), axis=1)",
    "around": "round",
    "array_equal": "all(a == b)",
    "array_split": "slices, or unstack",
    "asanyarray": "asarray",
    "ascontiguousarray": "asarray",
    "average": "mean, or sum(x * weights) / sum(weights)",
    "bool_": "bool",
    "convolve": "signal.convolve",
    "copy": "x.copy()",
    "correlate": "signal.correlate",
    "cross": "linalg.cross",
    "deg2rad": "x * (pi / 180)",
    "digitize": "searchsorted(bins, x, side='right')",
    "dstack": "stack or concat, with axis=2",
    "fabs": "abs",
    "fill": "x[...] = value",
    "fill_diagonal": "x[arange(n), arange(n)] = value",
    "flat": "x.ravel()",
    "flatnonzero": "nonzero(ravel(x))[0]",
    "fliplr": "flip(x, axis=1)",
    "flipud": "flip(x, axis=0)",
    "inner": "tensordot(a, b, axes=([-1], [-1]))",
    "isclose": "abs(a - b) <= atol + rtol * abs(b)",
    "issubdtype": "isdtype",
    "nan_to_num": "where(isnan(x), 0, x)",
    "ndarray": "Array",
    "ndim": "x.ndim",
    "partition": "topk or sort",
    "put": "x[indices] = values",
    "rad2deg": "x * (180 / pi)",
    "rint": "round",
    "shape": "x.shape",
    "size": "x.size",
    "sort": "x = warpline.sort(x)",
    "split": "slices, or unstack",
    "unique": "unique_values, unique_counts, unique_inverse or unique_all",
    "vdot": "vecdot(ravel(a), ravel(b))",
}


def missing(owner: str, name: str) -> AttributeError:
    """The error for a name that a module or an array lacks. Python itself adds the near misses."""
    advice = f". Use {_INSTEAD[name]}." if name in _INSTEAD else ""
    return AttributeError(f"{owner} has no attribute {name!r}{advice}")
