"""Filters and spectral analysis, as in ``scipy.signal``."""

from ._api import filters as _filters
from ._api import spectra as _spectra
from ._api.filters import *
from ._api.spectra import *

__all__: list[str] = []
__all__ += _filters.__all__
__all__ += _spectra.__all__
