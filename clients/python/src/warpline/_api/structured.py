"""Sparse and tridiagonal matrices."""

import numpy as np

from warpline._graph.building import add_node

from .array import Array
from .dtypes import working
from .operands import Operand, node_of
from .shapes import broadcast, differ, require_rank

__all__ = ["solve_tridiagonal", "sparse_matmul"]


def sparse_matmul(indptr: Operand, indices: Operand, data: Operand, x: Operand) -> Array:
    """``a @ x`` for the matrix a in compressed rows, whose three arrays are those of a ``scipy.sparse.csr_array``.

    x is one vector if its rank is 1, and otherwise holds matrices. Leading axes of data and x are a batch.
    """
    offsets, columns = node_of(indptr), node_of(indices)
    values, right = (require_rank("sparse_matmul", node_of(given), 1) for given in (data, x))
    if offsets.dtype.kind not in "iu" or columns.dtype.kind not in "iu":
        raise TypeError(f"indptr and indices must hold integers, but are {offsets.dtype} and {columns.dtype}.")
    if len(offsets.shape) != 1 or offsets.shape[0] == 0:
        raise ValueError(f"indptr needs one entry more than the matrix has rows, but has shape {offsets.shape}.")
    if differ(columns.shape, values.shape[-1:]):
        raise ValueError(
            f"indices, of shape {columns.shape}, must match the last axis of data, of shape {values.shape}."
        )
    shape = (*broadcast(values.shape[:-1], right.shape[:-2]), offsets.shape[0] - 1, *right.shape[1:][-1:])
    dtype = np.result_type(values.dtype, right.dtype)
    return Array(add_node("sparse_matmul", [offsets, columns, values, right], dtype, shape))


def solve_tridiagonal(dl: Operand, d: Operand, du: Operand, b: Operand) -> Array:
    """Solves ``a @ x = b``, where a has the diagonal d, with dl below it and du above it. Those are one shorter.

    b is one vector if its rank is 1, and otherwise holds matrices. Leading axes of all four are a batch.
    """
    below, diagonal, above, right = nodes = [
        require_rank("solve_tridiagonal", node_of(given), 1) for given in (dl, d, du, b)
    ]
    order, item = diagonal.shape[-1], right.shape[-2:]
    beside = 0 if order == 0 else order - 1
    if below.shape[-1] != beside or above.shape[-1] != beside:
        raise ValueError(
            f"dl and du, of shapes {below.shape} and {above.shape}, must be one shorter than d, which has {order}."
        )
    if item[0] != order:
        raise ValueError(f"solve_tridiagonal needs {order} rows in b, but it has shape {right.shape}.")
    batch = broadcast(below.shape[:-1], diagonal.shape[:-1], above.shape[:-1], right.shape[:-2])
    dtype = working(*(node.dtype for node in nodes))
    return Array(
        add_node("solve_tridiagonal", nodes, dtype, batch + item, rhs="vector" if len(item) == 1 else "matrix")
    )
