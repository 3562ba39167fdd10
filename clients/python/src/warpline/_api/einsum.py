"""Sums of products in Einstein's notation."""

__all__: list[str] = []
