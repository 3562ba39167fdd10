"""Seeded random calls of every operation in the catalogue, for random_cases.py."""

from . import arrays, linear_algebra, reductions, signals  # noqa: F401 - each adds its families
from .drawing import FAMILIES, Case, Draw, Operand

__all__ = ["FAMILIES", "Case", "Draw", "Operand"]
