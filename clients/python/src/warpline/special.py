"""Functions from ``scipy.special``."""

from ._api.array import Array
from ._api.dtypes import float16, float32, inexact, result_type
from ._api.operands import Operand, node_of, require_real
from ._api.shapes import Axes, axes_of
from ._api.statistics import reduction, with_elements
from ._graph.building import add_node

__all__ = ["erf", "erfc", "log_softmax", "logsumexp", "softmax"]


def erf(z: Operand, /) -> Array:
    """The error function of real numbers."""
    return _of_reals("erf", z)


def erfc(x: Operand, /) -> Array:
    """``1 - erf(x)``, accurate for large x."""
    return _of_reals("erfc", x)


def softmax(x: Operand, axis: Axes | None = None) -> Array:
    """``exp(x)`` over its sum along some axes, or all, without overflow."""
    return _shares("softmax", x, axis)


def log_softmax(x: Operand, axis: Axes | None = None) -> Array:
    """The logarithm of ``softmax``, without underflow."""
    return _shares("log_softmax", x, axis)


def logsumexp(a: Operand, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """The logarithm of the sum of the exponentials, without overflow."""
    node = node_of(a)
    return reduction("logsumexp", node, axis, keepdims, inexact(node.dtype))


def _of_reals(op: str, x: Operand) -> Array:
    node = require_real(op, node_of(x))
    return Array(add_node(op, [node], result_type(node.dtype, float32), node.shape))


def _shares(op: str, x: Operand, axis: Axes | None) -> Array:
    node = require_real(op, with_elements(op, x, axis))
    axes = axes_of(axis, len(node.shape))
    return Array(add_node(op, [node], result_type(node.dtype, float16), node.shape, axis=axes))
