"""Reductions, statistics, running sums, sorts and searches."""

import math
from typing import Any

import numpy as np

from program_rows import Function

from .drawing import FLOATS, INEXACT, REALS, Case, Draw, Operand, family, native, scipy_of

SUMMED = [*INEXACT, "int32", "int64"]
REDUCED = {
    "sum count_nonzero": SUMMED,
    "mean": INEXACT,
    "min max argmin argmax": REALS,
    "any all": ["bool"],
    "prod var std nansum nanmean nanmin nanmax nanvar nanstd vector_norm": FLOATS,
}
DTYPES_OF = {op: dtypes for ops, dtypes in REDUCED.items() for op in ops.split()}


@family(" ".join(REDUCED))
def reduction(d: Draw) -> Case:
    dtype = d.pick(DTYPES_OF[d.op])
    shape = d.shape(dtype)
    axis = d.axis(shape) if d.op.startswith("arg") else d.axes(shape)
    values = d.numbers(shape, dtype)
    x = d.laid_out(1 + values / math.sqrt(values.size) if d.op == "prod" else values)
    if d.op == "vector_norm":
        order = d.pick([1, 2, 2, math.inf])
        return Case([x], lambda xp, x: xp.linalg.vector_norm(x, axis=axis, ord=order), f"axis={axis} ord={order}")
    # In float32, a product of millions of numbers near 1 drifts by several percent.
    return Case([x], lambda xp, x: getattr(xp, d.op)(x, axis=axis), f"axis={axis}", peers_drift=d.op == "prod")


@family("logsumexp softmax log_softmax")
def exponentials(d: Draw) -> Case:
    dtype = d.pick(FLOATS)
    shape = d.shape(dtype, least=2)
    axis = d.axis(shape)
    return Case(
        [d.operand(shape, dtype)],
        lambda xp, x: getattr(scipy_of(xp, "special"), d.op)(x, axis=axis),
        f"axis={axis}",
        {"torch": lambda xp, x: getattr(native(xp), d.op)(x, axis)},
    )


@family("trace")
def trace(d: Draw) -> Case:
    dtype, order = d.pick(SUMMED), d.length(1, 16)
    return Case([d.operand((d.elements(dtype) // order**2, order, order), dtype)], lambda xp, x: xp.linalg.trace(x))


@family("median nanmedian quantile nanquantile")
def quantiles(d: Draw) -> Case:
    dtype = d.pick(FLOATS)
    shape = d.shape(dtype, parts=4)
    axis, q = d.axis(shape), [0.3] * d.op.endswith("quantile")
    return Case(
        [d.operand(shape, dtype)],
        lambda xp, x: getattr(xp, d.op)(x, *q, axis=axis),
        f"axis={axis}",
        # PyTorch's own median is the lower of the middle two.
        {"torch": lambda xp, x: getattr(xp, d.op.replace("median", "quantile"))(x, *q or [0.5], axis)},
    )


@family("cov corrcoef")
def covariances(d: Draw) -> Case:
    dtype, variables = d.pick(FLOATS), d.length(2)
    x = d.operand((variables, max(3, d.elements(dtype) // variables)), dtype)
    in_dtype = {"warpline": lambda xp, x: getattr(xp, d.op)(x, dtype=dtype)}
    return Case([x], lambda xp, x: getattr(xp, d.op)(x), spellings=dict(in_dtype))


@family("cumulative_sum cumulative_prod")
def running(d: Draw) -> Case:
    dtype = d.pick(SUMMED if d.op == "cumulative_sum" else FLOATS)
    shape = d.shape(dtype)
    axis, values = d.axis(shape), d.numbers(shape, dtype)
    x = d.laid_out(1 + values / shape[axis] if d.op == "cumulative_prod" else values)
    drifts = d.op == "cumulative_prod"
    return Case([x], lambda xp, x: getattr(xp, d.op)(x, axis=axis), f"axis={axis}", peers_drift=drifts)


@family("segment_sum")
def segment_sum(d: Draw) -> Case:
    dtype = d.pick(FLOATS)
    shape = d.shape(dtype, (1, 1, 2))
    count = max(1, shape[0] // d.length())
    offsets = np.concatenate([[0], np.sort(d.rng.integers(0, shape[0], count - 1)), [shape[0]]])
    segments = np.repeat(np.arange(count, dtype="int32"), np.diff(offsets))

    def add_at(xp: Any, x: Any, _: Any, segments: Any) -> Any:
        sums = xp.zeros((count, *shape[1:]), dtype)
        xp.add.at(sums, segments, x)
        return sums

    spellings: dict[str, Function | None] = {
        "jax": lambda xp, x, _, segments: native(xp).ops.segment_sum(x, segments, count, indices_are_sorted=True),
        "torch": lambda xp, x, offsets, _: native(xp).segment_reduce(x, "sum", offsets=offsets, unsafe=True),
        "warpline": lambda xp, x, offsets, _: xp.segment_sum(x, offsets),
    }
    return Case([d.operand(shape, dtype), Operand(offsets), Operand(segments)], add_at, spellings=spellings)


@family("histogram")
def histogram(d: Draw) -> Case:
    dtype, bins = d.pick(FLOATS), d.length(2)
    return Case(
        [d.operand(d.shape(dtype), dtype)],
        lambda xp, x: xp.histogram(x, bins, (-4, 4))[0],
        f"bins={bins}",
        {"torch": lambda xp, x: xp.histc(x, bins, -4, 4)},
    )


@family("bincount")
def bincount(d: Draw) -> Case:
    dtype, bins = d.pick(["int32", "int64"]), d.length(2)
    operands = [Operand(d.rng.integers(0, bins, d.elements(dtype), np.dtype(dtype)))]
    operands += [Operand(d.numbers((d.elements(dtype),), "float64")) for _ in range(d.chance(0.3))]
    spellings: dict[str, Function | None] = {
        "jax": lambda xp, *arrays: xp.bincount(*arrays, length=bins),
        "warpline": lambda xp, *arrays: xp.bincount(*arrays, size=bins),
    }
    return Case(operands, lambda xp, *arrays: xp.bincount(*arrays, minlength=bins), f"bins={bins}", spellings)


@family("sort argsort")
def sort(d: Draw) -> Case:
    dtype = d.pick(REALS)
    shape = d.shape("int64")
    axis = d.axis(shape)
    return Case([d.operand(shape, dtype)], lambda xp, x: getattr(xp, d.op)(x, axis=axis, stable=True), f"axis={axis}")


@family("topk")
def topk(d: Draw) -> Case:
    dtype = d.pick(FLOATS)
    shape = d.shape(dtype, least=2)
    k = d.length(1, min(1024, shape[-1] // 2))
    spellings: dict[str, Function | None] = {
        "jax": lambda xp, x: tuple(native(xp).lax.top_k(x, k)),
        "numpy": lambda xp, x: np.sort(x)[..., ::-1][..., :k],
        "cupy": None,
    }
    return Case([d.operand(shape, dtype)], lambda xp, x: xp.topk(x, k), f"k={k}", spellings, lambda all: all[:1])


@family("searchsorted isin interp")
def searches(d: Draw) -> Case:
    dtype = d.pick({"isin": ["int32", "int64"], "interp": ["float64"]}.get(d.op, [*FLOATS, "int32", "int64"]))
    table = np.unique(d.numbers((d.length(2, 1 << 20),), dtype))
    calls: dict[str, Function] = {
        "searchsorted": lambda xp, table, x: xp.searchsorted(table, x),
        "isin": lambda xp, table, x: xp.isin(x, table),
        "interp": lambda xp, table, x: xp.interp(x, table, -table),
    }
    # JAX would compare every pair.
    by_search = {"jax": lambda xp, table, x: xp.isin(x, table, method="binary_search")} if d.op == "isin" else {}
    return Case([Operand(table), d.operand(d.shape("int64"), dtype)], calls[d.op], spellings=dict(by_search))


@family("nonzero unique_values unique_counts unique_inverse unique_all")
def sets(d: Draw) -> Case:
    """The length of the result depends on the data, which JAX cannot compile."""
    if d.op == "nonzero":
        mask = d.rng.random(d.shape("int64", (1, 1, 2, 3)), np.float32) < d.pick([0.01, 0.1, 0.5])
        return Case([d.laid_out(mask)], lambda xp, x: xp.nonzero(x), spellings={"jax": None})
    dtype, kinds = d.pick(["int32", "int64", "float32"]), d.length(2, 1 << 20)
    x = d.laid_out(d.rng.integers(0, kinds, d.shape("int64", (1, 1, 2))).astype(dtype))
    return Case(
        [x], lambda xp, x: getattr(xp, d.op)(x), f"of {kinds}", {"jax": None}, lambda all: [np.sort(all[0]), *all[1:]]
    )
