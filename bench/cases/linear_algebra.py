"""Products, solves and factorisations."""

import math
from typing import Any

import numpy as np

from algorithm_rows import library_of
from program_rows import Data, Function

from .drawing import FLOATS, INEXACT, LONGEST_AXIS, Case, Draw, Operand, Shape, family, native, scipy_of

# These keep the slowest peer's call under about a second.
MAX_PRODUCTS = 1 << 37
MAX_ELIMINATION_PRODUCTS = 1 << 35
MAX_ITERATED_ORDER = 1024
MAX_EIG_ORDER = 256
MAX_LOOPED_COLUMNS = 1 << 13
MAX_BATCHED_EIGH = 1 << 14


def batch_of(d: Draw, most: float) -> Shape:
    """A lone matrix, a batch of any size, or the largest."""
    count = d.pick([1, d.length(1, most), d.length(1, most), max(1, int(most))])
    return () if count == 1 else (count,)


def dominant(d: Draw, dtype: str, order: int, most: float = math.inf) -> Data:
    """Square matrices that are well conditioned, and whose determinants are near 1."""
    batch = batch_of(d, min(most, d.elements(dtype) / order**2, MAX_ELIMINATION_PRODUCTS / order**3))
    return d.numbers((*batch, order, order), dtype) / (6 * math.sqrt(order)) + np.eye(order, dtype=dtype)


def hermitian(a: Data) -> Data:
    return np.asarray((a + a.mT.conj()) / 2)


def sides_of(d: Draw, a: Data) -> Operand:
    most = min(LONGEST_AXIS, d.elements(a.dtype.name) * a.shape[-1] / a.size)
    return d.operand((*a.shape[:-1], 1 if d.chance(0.4) else d.length(1, most)), a.dtype.name)


@family("matmul tensordot einsum")
def products(d: Draw) -> Case:
    dtype = d.pick([*INEXACT, "float16"])
    rows, depth, columns = d.length(), d.length(), d.length()
    each = max(rows * depth, depth * columns, rows * columns)
    count = max(1, min(d.elements(dtype) // each, MAX_PRODUCTS // (rows * depth * columns)))
    # What is left of the size goes to a batch of both factors or of one, or to one of the sides.
    shapes = [
        ((count, rows, depth), (count, depth, columns)),
        ((count, rows, depth), (depth, columns)),
        ((rows, count * depth), (count * depth, columns)),
        ((rows, depth), (depth, count * columns)),
    ]
    a, b = d.pick(shapes[1:] if d.op == "tensordot" else shapes[:1] + shapes)
    calls: dict[str, Function] = {
        "matmul": lambda xp, a, b: a @ b,
        "tensordot": lambda xp, a, b: xp.tensordot(a, b, axes=1),
        "einsum": lambda xp, a, b: xp.einsum("...ij,...jk->...ik", a, b),
    }
    return Case([d.operand(a, dtype), d.laid_out(d.numbers(b, dtype) / 16)], calls[d.op])


@family("vecdot cross outer")
def vector_products(d: Draw) -> Case:
    dtype = d.pick(INEXACT)
    if d.op == "outer":
        operands = [d.operand((length,), dtype) for length in d.shape(dtype, (2,))]
    else:
        shape = d.shape(dtype) if d.op == "vecdot" else (d.elements(dtype) // 3, 3)
        operands = [d.operand(shape, dtype), d.operand(shape, dtype)]
    return Case(operands, lambda xp, a, b: getattr(xp.linalg, d.op)(a, b))


@family("inv det slogdet cholesky lu_factor matrix_power expm")
def square(d: Draw) -> Case:
    a = dominant(d, d.pick(INEXACT), d.length(1, MAX_ITERATED_ORDER if d.op == "expm" else LONGEST_AXIS))
    operands = [d.laid_out(hermitian(a) if d.op == "cholesky" else a)]
    if d.op == "matrix_power":
        power = d.length(2, 16)
        return Case(operands, lambda xp, a: xp.linalg.matrix_power(a, power), f"n={power}")
    if d.op in ("lu_factor", "expm"):
        torch: Function = lambda xp, a: getattr(native(xp).linalg, d.op.replace("expm", "matrix_exp"))(a)  # noqa: E731
        function: Function = lambda xp, a: getattr(scipy_of(xp, "linalg"), d.op)(a)  # noqa: E731
        return Case(operands, function, spellings={"torch": torch}, comparable=lambda all: all[:1])
    return Case(operands, lambda xp, a: getattr(xp.linalg, d.op)(a))


@family("solve solve_triangular cho_solve lu_solve")
def solves(d: Draw) -> Case:
    """Any such matrix can stand for factors."""
    a = dominant(d, d.pick(INEXACT), d.length())
    if d.op == "cho_solve":
        np.einsum("...ii->...i", a)[...] = 1
    operands = [d.laid_out(a), sides_of(d, a)]
    if d.op == "solve":
        return Case(operands, lambda xp, a, b: xp.linalg.solve(a, b))
    if d.op == "solve_triangular":
        lower = d.chance(0.5)
        return Case(
            operands,
            lambda xp, a, b: scipy_of(xp, "linalg").solve_triangular(a, b, lower=lower),
            f"lower={lower}",
            {"torch": lambda xp, a, b: native(xp).linalg.solve_triangular(a, b, upper=not lower)},
        )
    if d.op == "cho_solve":
        return Case(
            operands,
            lambda xp, c, b: scipy_of(xp, "linalg").cho_solve((c, True), b),
            spellings={"torch": lambda xp, c, b: xp.cholesky_solve(b, c)},
        )
    pivots = d.rng.integers(np.arange(a.shape[-1]), a.shape[-1], a.shape[:-1]).astype("int32")
    return Case(
        [*operands, Operand(pivots), Operand(pivots + 1)],
        lambda xp, lu, b, pivots, _: scipy_of(xp, "linalg").lu_solve((lu, pivots), b),
        spellings={"torch": lambda xp, lu, b, _, from_one: native(xp).linalg.lu_solve(lu, from_one, b)},
    )


@family("eigh eigvalsh")
def symmetric(d: Draw) -> Case:
    order = d.length(1, 2 * MAX_ITERATED_ORDER)
    a = dominant(d, d.pick(INEXACT), order, MAX_BATCHED_EIGH if order <= 32 else MAX_LOOPED_COLUMNS / order)
    return Case([d.laid_out(hermitian(a))], lambda xp, a: getattr(xp.linalg, d.op)(a), comparable=lambda all: all[:1])


@family("eig eigvals")
def general(d: Draw) -> Case:
    order = d.length(1, MAX_EIG_ORDER)
    a = dominant(d, d.pick(INEXACT), order, MAX_LOOPED_COLUMNS / 4 / max(order, 8))
    return Case(
        [d.laid_out(a)], lambda xp, a: getattr(xp.linalg, d.op)(a), comparable=lambda all: [np.sort(np.abs(all[0]))]
    )


def rectangles(d: Draw) -> Data:
    """Square, wide or tall. A lone tall one may be as tall as the size allows."""
    dtype, short = d.pick(INEXACT), d.length(1, MAX_ITERATED_ORDER)
    long = d.pick([short, d.length(short), d.length(short, d.elements(dtype) / short / 4)])
    most = min(d.elements(dtype) / (short * long), MAX_LOOPED_COLUMNS / 2 / max(short, 4))
    a = d.numbers((*batch_of(d, most), long, short), dtype) / (6 * math.sqrt(long)) + np.eye(long, short, dtype=dtype)
    return a.mT if d.chance(0.2) else a


@family("qr svd svdvals pinv matrix_rank cond")
def orthogonal(d: Draw) -> Case:
    operands = [d.laid_out(rectangles(d))]
    if d.op == "svd":
        return Case(operands, lambda xp, a: xp.linalg.svd(a, full_matrices=False), comparable=lambda all: all[1:2])
    if d.op == "qr":
        return Case(operands, lambda xp, a: xp.linalg.qr(a), comparable=lambda all: [np.abs(x) for x in all])
    return Case(operands, lambda xp, a: getattr(xp.linalg, d.op)(a))


@family("lstsq")
def lstsq(d: Draw) -> Case:
    """PyTorch's is left out, as on a GPU it is wrong unless the matrix has full rank."""
    a = rectangles(d)

    def mapped(xp: Any, a: Any, b: Any) -> Any:
        return (native(xp).vmap(xp.linalg.lstsq) if a.ndim > 2 else xp.linalg.lstsq)(a, b)[0]

    operands = [d.laid_out(a), d.operand((*a.shape[:-1], d.pick([1, 1, 2, 8])), a.dtype.name)]
    return Case(operands, lambda xp, a, b: xp.linalg.lstsq(a, b)[0], spellings={"jax": mapped, "torch": None})


@family("matrix_norm")
def matrix_norm(d: Draw) -> Case:
    dtype, order = d.pick(INEXACT), d.pick(["fro", "fro", 1, math.inf])
    x = d.operand(d.shape(dtype, (2, 3, 3)), dtype)
    return Case([x], lambda xp, x: xp.linalg.matrix_norm(x, ord=order), f"ord={order}")


@family("sparse_matmul")
def sparse_matmul(d: Draw) -> Case:
    dtype, mean, is_skewed = d.pick(FLOATS), d.length(2, 256), d.chance(0.3)
    rows = d.elements(dtype) // mean // 2
    lengths = np.minimum(rows, d.rng.pareto(1.5, rows) * mean / 2) if is_skewed else d.rng.poisson(mean, rows)
    offsets = np.concatenate([[0], np.cumsum(lengths.astype("int32"))]).astype("int32")
    indices = d.rng.integers(0, rows, offsets[-1], np.int32)
    arrays = [offsets, indices, d.numbers(indices.shape, dtype), d.numbers((rows,), dtype)]
    return Case(
        [Operand(array) for array in arrays],
        lambda xp, offsets, indices, data, x: library_of(xp).sparse(offsets, indices, data)(x),
        "skewed" if is_skewed else "",
    )


@family("solve_tridiagonal")
def solve_tridiagonal(d: Draw) -> Case:
    dtype, order = d.pick(FLOATS), d.length(3, 1 << 17)
    shape = (*batch_of(d, d.elements(dtype) / order / 4), order)
    below, diagonal, above = d.numbers(shape, dtype), d.numbers(shape, dtype) + 16, d.numbers(shape, dtype)
    below[..., 0] = above[..., -1] = 0
    spellings: dict[str, Function | None] = {
        "jax": lambda xp, *arrays: native(xp).lax.linalg.tridiagonal_solve(*arrays),
        "torch": None,
        "cupy": None,
    }
    return Case(
        [Operand(array) for array in (below, diagonal, above, d.numbers((*shape, 1), dtype))],
        lambda xp, below, diagonal, above, b: xp.linalg.solve_tridiagonal(below[..., 1:], diagonal, above[..., :-1], b),
        spellings=spellings,
    )
