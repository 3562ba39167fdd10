"""Covariances and correlations. Axes before the last two are batch axes."""

from typing import Any

from numpy.typing import DTypeLike

from warpline._graph.building import add_node
from warpline._graph.lengths import Shape
from warpline._graph.nodes import Node

from .array import Array
from .dtypes import dtype_or, float64, result_type
from .operands import Operand, node_of, require_real
from .parameters import whole
from .shapes import broadcast, require_fit, require_rank

__all__ = ["corrcoef", "cov"]


def cov(
    m: Operand,
    y: Operand | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Operand | None = None,
    aweights: Operand | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariances of the variables in m, and then those in y. They are rows, or columns if rowvar is false.

    The divisor is the number of observations less ``ddof``, which is 1 unless ``bias`` is true. ``fweights`` repeats
    each observation, and ``aweights`` gives its importance. As in NumPy, it works in double precision by default.
    """
    weights = [None if given is None else require_real("cov", node_of(given)) for given in (fweights, aweights)]
    return _compared("cov", m, y, rowvar, dtype, weights, ddof=int(not bias) if ddof is None else whole(ddof))


def corrcoef(x: Operand, y: Operand | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None) -> Array:
    """Pearson's correlations of the variables in x, and then those in y. They lie as for ``cov``."""
    return _compared("corrcoef", x, y, rowvar, dtype, [])


def _compared(
    op: str,
    x: Operand,
    y: Operand | None,
    rowvar: bool,
    dtype: DTypeLike | None,
    weights: list[Node | None],
    **params: Any,
) -> Array:
    tables = [require_rank(op, node_of(given), 1) for given in (x, y) if given is not None]
    shapes = [_as_rows(table.shape, rowvar) for table in tables]
    batch, count = broadcast(*(shape[:-2] for shape in shapes)), sum(shape[-2] for shape in shapes)
    lengths = [shape[-1] for shape in shapes] + [require_rank(op, given, 1).shape[-1] for given in weights if given]
    if any(length != lengths[0] for length in lengths):
        raise ValueError(f"{op} needs equally many observations in all its arrays, but they have {lengths}.")
    for given in filter(None, weights):
        require_fit(given.shape[:-1], batch)
    usual = result_type(float64, *(table.dtype for table in tables))
    result = dtype_or(dtype, usual)
    if result.kind not in ("c", usual.kind):
        raise TypeError(f"{op} cannot give {result} for inputs that are computed as {usual}.")
    is_vector = y is None and len(tables[0].shape) == 1
    inputs = [tables[0], None if y is None else tables[1], *weights]
    shape = () if is_vector else (*batch, count, count)
    matrix = Array(add_node(op, inputs, result, shape, rowvar=bool(rowvar), dtype=result, **params))
    return matrix.reshape(()) if len(shape) == 2 and count == 1 else matrix


def _as_rows(shape: Shape, rowvar: bool) -> Shape:
    if len(shape) == 1:
        return (1, *shape)
    return shape if rowvar else (*shape[:-2], shape[-1], shape[-2])
