"""Functions of square matrices."""

__all__: list[str] = []
