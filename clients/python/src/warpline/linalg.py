"""Linear algebra. The last two axes hold the matrices, and leading axes are a batch that broadcasts.

A matrix that fails raises ``LinAlgError`` when the result is computed. The error names the line that asked for it.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ._api import dtypes
from ._api.array import Array
from ._api.creation import zeros
from ._api.dtypes import complex_of, dtype_or, inexact, real_of, summed, working
from ._api.manipulation import expand_dims, matrix_transpose, moveaxis
from ._api.operands import Operand, is_weak, node_of
from ._api.parameters import diagonal_number, real_parameter, require_choice, whole
from ._api.products import matmul, tensordot, vecdot
from ._api.shapes import Axes, axes_of, axis_of, broadcast, known, least, replaced, require_rank
from ._api.statistics import reduction
from ._api.structured import solve_tridiagonal, sparse_matmul
from ._graph.building import add_node, add_step
from ._graph.lengths import Shape
from ._graph.nodes import DType, Node, Step
from .errors import LinAlgError

__all__ = [
    "LinAlgError",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "expm",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "solve_tridiagonal",
    "sparse_matmul",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


class EigResult(NamedTuple):
    """Eigenvalues, and their eigenvectors as columns."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """``x = Q @ R``."""

    Q: Array
    R: Array


class SVDResult(NamedTuple):
    """``x = (U * S) @ Vh``."""

    U: Array
    S: Array
    Vh: Array


class SlogdetResult(NamedTuple):
    """``det(x) = sign * exp(logabsdet)``."""

    sign: Array
    logabsdet: Array


class LstsqResult(NamedTuple):
    """The solution, the sum of the squared errors of each column, and the matrix's rank and singular values."""

    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


def solve(x1: Operand, x2: Operand, /) -> Array:
    """Solves ``x1 @ x = x2``. x2 is one vector if its rank is 1, and otherwise holds matrices."""
    return _solution("solve", _square("solve", x1), [], x2)


def solve_triangular(a: Operand, b: Operand, *, lower: bool = False, unit_diagonal: bool = False) -> Array:
    """Solves ``a @ x = b``, reading only one triangle of a."""
    return _solution(
        "solve_triangular", _square("solve_triangular", a), [], b, lower=lower, unit_diagonal=unit_diagonal
    )


def lu_factor(a: Operand) -> tuple[Array, Array]:
    """LU with partial pivoting, packed for ``lu_solve``, and the pivots."""
    node = _matrices("lu_factor", a)
    lu, piv = _outputs(
        add_step("lu_factor", [node], {}), lu=(working(node.dtype), node.shape), piv=(dtypes.int32, _values(node))
    )
    return lu, piv


def lu_solve(lu_and_piv: tuple[Operand, Operand], b: Operand) -> Array:
    """Solves ``a @ x = b`` from what ``lu_factor(a)`` gave."""
    return _solution("lu_solve", _square("lu_solve", lu_and_piv[0]), [node_of(lu_and_piv[1])], b)


def cho_factor(
    a: Operand, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The upper, or lower, Cholesky factor from that triangle of a, and ``lower``, as ``cho_solve`` takes them.

    The last two arguments only permit shortcuts, and none is taken: a is never changed, and is always checked.
    """
    return cholesky(a, upper=not lower), bool(lower)


def cho_solve(
    c_and_lower: tuple[Operand, bool], b: Operand, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves ``a @ x = b`` from what ``cho_factor(a)`` gave.

    Whatever the last two arguments say, b is never changed, the factor is checked, and NaN in b spreads to x.
    """
    c, lower = c_and_lower
    # For a batch, SciPy's cho_factor repeats the flag for each matrix.
    if np.any(lower) != np.all(lower):
        raise ValueError("cho_solve needs the factors of a batch to be all lower or all upper.")
    return _solution("cho_solve", _square("cho_solve", c), [], b, lower=bool(np.all(lower)))


def lstsq(a: Operand, b: Operand, rcond: float | None = None) -> LstsqResult:
    """The shortest x that brings ``a @ x`` nearest to b.

    Unlike NumPy's, it takes batches, and gives residuals whenever a has more rows than columns, whatever its rank.
    """
    node, right = _matrices("lstsq", a), node_of(b)
    dtype = working(node.dtype, right.dtype)
    step = add_step(
        "lstsq", [node, right], {"rcond": None if rcond is None else real_parameter(rcond), "rhs": _kind_of(right)}
    )
    solution, rank, singular_values = _outputs(
        step,
        solution=(dtype, _solved("lstsq", node, right)),
        rank=(dtypes.int32, node.shape[:-2]),
        singular_values=(real_of(dtype), _values(node)),
    )
    if node.shape[-2] <= node.shape[-1]:
        batch = solution.shape[: -min(len(right.shape), 2)]
        return LstsqResult(solution, zeros((*batch, 0), real_of(dtype)), rank, singular_values)
    columns = (..., None) if len(right.shape) == 1 else ...
    errors = Array(node) @ solution[columns] - Array(right)[columns]
    return LstsqResult(solution, vector_norm(errors, axis=-2) ** 2, rank, singular_values)


def inv(x: Operand, /) -> Array:
    """The inverse."""
    node = _square("inv", x)
    return Array(add_node("inv", [node], working(node.dtype), node.shape))


def expm(A: Operand) -> Array:
    """The matrix exponential."""
    node = _square("expm", A)
    return Array(add_node("expm", [node], working(node.dtype), node.shape))


def pinv(x: Operand, /, *, rtol: Operand | None = None) -> Array:
    """The pseudo-inverse. Singular values up to rtol times the greatest count as zero."""
    node = _matrices("pinv", x)
    return _with_tolerance("pinv", node, rtol, working(node.dtype), node.shape[:-3:-1])


def matrix_rank(x: Operand, /, *, rtol: Operand | None = None) -> Array:
    """The number of singular values above rtol times the greatest."""
    return _with_tolerance("matrix_rank", _matrices("matrix_rank", x), rtol, dtypes.int64, ())


def matrix_power(x: Operand, n: int, /) -> Array:
    """Each matrix to a whole power. A negative one inverts it first."""
    node = _square("matrix_power", x)
    return Array(
        add_node("matrix_power", [node], working(node.dtype) if known(n) < 0 else node.dtype, node.shape, n=whole(n))
    )


def det(x: Operand, /) -> Array:
    """The determinant."""
    node = _square("det", x)
    return Array(add_node("det", [node], working(node.dtype), node.shape[:-2]))


def slogdet(x: Operand, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its absolute value."""
    node = _square("slogdet", x)
    dtype, batch = working(node.dtype), node.shape[:-2]
    return SlogdetResult(
        *_outputs(add_step("slogdet", [node], {}), sign=(dtype, batch), logabsdet=(real_of(dtype), batch))
    )


def cholesky(x: Operand, /, *, upper: bool = False) -> Array:
    """The lower, or upper, Cholesky factor of a Hermitian, positive definite matrix."""
    node = _square("cholesky", x)
    return Array(add_node("cholesky", [node], working(node.dtype), node.shape, upper=bool(upper)))


def qr(x: Operand, /, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Q with orthonormal columns, and an upper triangular R. With "complete", Q is square."""
    require_choice("mode", mode, ["reduced", "complete"])
    node = _matrices("qr", x)
    *batch, m, n = node.shape
    dtype, k = working(node.dtype), m if mode == "complete" else least(m, n)
    return QRResult(
        *_outputs(add_step("qr", [node], {"mode": mode}), Q=(dtype, (*batch, m, k)), R=(dtype, (*batch, k, n)))
    )


def svd(x: Operand, /, full_matrices: bool = True) -> SVDResult:
    """The singular value decomposition, with the greatest value first."""
    node = _matrices("svd", x)
    *batch, m, n = node.shape
    dtype, k = working(node.dtype), least(m, n)
    return SVDResult(
        *_outputs(
            add_step("svd", [node], {"full_matrices": bool(full_matrices)}),
            U=(dtype, (*batch, m, m if full_matrices else k)),
            S=(real_of(dtype), (*batch, k)),
            Vh=(dtype, (*batch, n if full_matrices else k, n)),
        )
    )


def svdvals(x: Operand, /) -> Array:
    """The singular values, greatest first."""
    node = _matrices("svdvals", x)
    return Array(add_node("svdvals", [node], real_of(working(node.dtype)), _values(node)))


def eigh(x: Operand, /) -> EigResult:
    """The eigenvalues of a Hermitian matrix, least first, and its eigenvectors. It reads the lower triangle."""
    node = _square("eigh", x)
    dtype, step = working(node.dtype), add_step("eigh", [node], {})
    return EigResult(*_outputs(step, eigenvalues=(real_of(dtype), _values(node)), eigenvectors=(dtype, node.shape)))


def eigvalsh(x: Operand, /) -> Array:
    """The eigenvalues of a Hermitian matrix, least first. It reads the lower triangle."""
    node = _square("eigvalsh", x)
    return Array(add_node("eigvalsh", [node], real_of(working(node.dtype)), _values(node)))


def eig(x: Operand, /) -> EigResult:
    """The eigenvalues, in no set order, and the eigenvectors. Both are always complex."""
    node = _square("eig", x)
    dtype, step = complex_of(node.dtype), add_step("eig", [node], {})
    return EigResult(*_outputs(step, eigenvalues=(dtype, _values(node)), eigenvectors=(dtype, node.shape)))


def eigvals(x: Operand, /) -> Array:
    """The eigenvalues, in no set order. They are always complex."""
    node = _square("eigvals", x)
    return Array(add_node("eigvals", [node], complex_of(node.dtype), _values(node)))


def diagonal(x: Operand, /, *, offset: int = 0) -> Array:
    """A diagonal of each matrix. A positive offset is above the main one."""
    node = _matrices("diagonal", x)
    *batch, m, n = node.shape
    length = least(m + least(known(offset), 0), n + least(-known(offset), 0))
    return Array(
        add_node("diagonal", [node], node.dtype, (*batch, 0 if length < 0 else length), offset=diagonal_number(offset))
    )


def trace(x: Operand, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix."""
    node = _matrices("trace", x)
    result = dtype_or(dtype, summed(node.dtype))
    return Array(
        add_node(
            "trace",
            [node],
            result,
            node.shape[:-2],
            offset=diagonal_number(offset),
            dtype=None if dtype is None else result,
        )
    )


def outer(x1: Operand, x2: Operand, /) -> Array:
    """Each element of one vector times each of another."""
    a, b = node_of(x1), node_of(x2)
    if len(a.shape) != 1 or len(b.shape) != 1:
        raise ValueError(f"outer needs two vectors, but the shapes are {a.shape} and {b.shape}.")
    return Array(add_node("outer", [a, b], np.result_type(a.dtype, b.dtype), a.shape + b.shape))


def cross(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Array:
    """The cross product of the vectors of length 3 along an axis."""
    a, b = node_of(x1), node_of(x2)
    first, second = axis_of(axis, len(a.shape)), axis_of(axis, len(b.shape))
    if a.shape[first] != 3 or b.shape[second] != 3:
        raise ValueError(
            f"cross needs vectors of length 3 along axis {axis}, but the shapes are {a.shape} and {b.shape}."
        )
    if a.dtype.kind == b.dtype.kind == "b":
        raise TypeError("cross does not take bool and bool.")
    shape = list(broadcast(replaced(a.shape, first), replaced(b.shape, second)))
    shape.insert(axis_of(axis, len(shape) + 1), 3)
    return Array(add_node("cross", [a, b], np.result_type(a.dtype, b.dtype), tuple(shape), axis=whole(axis)))


def vector_norm(x: Operand, /, *, axis: Axes | None = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The norm of order ``ord`` of the elements along some axes, or all."""
    node = node_of(x)
    return reduction("vector_norm", node, axis, keepdims, real_of(inexact(node.dtype)), ord=real_parameter(ord))


def matrix_norm(x: Operand, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] | None = "fro") -> Array:
    """The norm of each matrix: Frobenius, nuclear, or of order 1, 2 or inf or their negatives."""
    order = _matrix_order("ord", ord, "fro")
    node = _matrices("matrix_norm", x)
    dtype = real_of(working(node.dtype) if order in ("nuc", "2", "-2") else inexact(node.dtype))
    shape = node.shape[:-2] + (1, 1) * bool(keepdims)
    return Array(add_node("matrix_norm", [node], dtype, shape, ord=order, keepdims=bool(keepdims)))


def norm(
    x: Operand, /, ord: float | Literal["fro", "nuc"] | None = None, axis: Axes | None = None, keepdims: bool = False
) -> Array:
    """NumPy's norm: ``vector_norm`` along one axis, ``matrix_norm`` over two, and by default of all the elements."""
    array = Array(node_of(x))
    axes = axes_of(axis, array.ndim)
    if ord is None or (len(axes) == 1 and not isinstance(ord, str)):
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if len(axes) != 2:
        raise ValueError(f"The norm of order {ord!r} cannot be taken over {len(axes)} axes.")
    result = matrix_norm(moveaxis(array, axes, (-2, -1)), ord=ord)
    return expand_dims(result, axes) if keepdims else result


def cond(x: Operand, p: float | Literal["fro", "nuc"] | None = None) -> Array:
    """The norm of order p, or 2, of each matrix times that of its inverse. For a singular one it is infinite."""
    order = _matrix_order("p", p, "2")
    node = node_of(x)
    if len(node.shape) < 2 or node.shape[-1] == 0 or node.shape[-2] == 0:
        raise LinAlgError(f"cond needs matrices with at least one element, but the array has shape {node.shape}.")
    if order not in ("2", "-2"):
        _square("cond", Array(node))
    return Array(add_node("cond", [node], real_of(working(node.dtype)), node.shape[:-2], p=order))


def _matrix_order(name: str, given: float | str | None, default: str) -> str:
    require_choice(name, given, ["fro", "nuc", None, 1, -1, 2, -2, math.inf, -math.inf])
    return default if given is None else given if isinstance(given, str) else f"{given:g}"


def _matrices(op: str, x: Operand) -> Node:
    return require_rank(op, node_of(x), 2)


def _square(op: str, x: Operand) -> Node:
    node = _matrices(op, x)
    if node.shape[-1] != node.shape[-2]:
        raise LinAlgError(f"{op} needs square matrices, but the array has shape {node.shape}.")
    return node


def _values(matrices: Node) -> Shape:
    """The shape of their singular values."""
    return (*matrices.shape[:-2], least(*matrices.shape[-2:]))


def _outputs(step: Step, **types: tuple[DType, Shape]) -> list[Array]:
    return [Array(step.add_output(dtype, shape, name)) for name, (dtype, shape) in types.items()]


def _solved(op: str, a: Node, b: Node) -> Shape:
    rows, *columns = require_rank(op, b, 1).shape[-2:]
    if rows != a.shape[-2]:
        raise ValueError(f"{op} needs as many rows in shape {b.shape} as the matrices of shape {a.shape} have.")
    return (*broadcast(a.shape[:-2], b.shape[:-2]), a.shape[-1], *columns)


def _kind_of(b: Node) -> str:
    return "vector" if len(b.shape) == 1 else "matrix"


def _solution(op: str, a: Node, more: list[Node], b: Operand, **params: Any) -> Array:
    right = node_of(b)
    return Array(
        add_node(
            op, [a, *more, right], working(a.dtype, right.dtype), _solved(op, a, right), rhs=_kind_of(right), **params
        )
    )


def _with_tolerance(op: str, x: Node, rtol: Operand | None, dtype: DType, item: Shape) -> Array:
    if rtol is None or is_weak(rtol):
        return Array(add_node(op, [x], dtype, x.shape[:-2] + item, rtol=None if rtol is None else real_parameter(rtol)))
    tolerance = node_of(rtol)
    return Array(add_node(op, [x, tolerance], dtype, broadcast(x.shape[:-2], tolerance.shape) + item))
