"""Functions from ``scipy.special``."""

from ._api.array import Array
from ._api.dtypes import inexact
from ._api.operands import Operand, node_of
from ._api.shapes import Axes
from ._api.statistics import reduction

__all__ = ["logsumexp"]


def logsumexp(a: Operand, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The logarithm of the sum of the exponentials, without overflow."""
    node = node_of(a)
    return reduction("logsumexp", node, axis, keepdims, inexact(node.dtype))
