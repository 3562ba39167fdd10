"""Loops that run on the service."""

__all__: list[str] = []
