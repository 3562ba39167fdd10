"""Sparse and tridiagonal matrices."""

__all__: list[str] = []
