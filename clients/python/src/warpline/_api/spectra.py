"""Windows, and the analysis of signals by their spectra."""

__all__: list[str] = []
