"""Functions of square matrices."""

from warpline._graph.building import add_node
from warpline.errors import LinAlgError

from .array import Array
from .dtypes import working
from .operands import Operand, node_of
from .shapes import require_rank

__all__ = ["expm"]


def expm(A: Operand) -> Array:
    """The matrix exponential."""
    node = require_rank("expm", node_of(A), 2)
    if node.shape[-1] != node.shape[-2]:
        raise LinAlgError(f"expm needs square matrices, but the array has shape {node.shape}.")
    return Array(add_node("expm", [node], working(node.dtype), node.shape))
