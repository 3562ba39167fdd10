"""Write NumPy, run it on Warpline: a lazy Array API namespace whose arrays live on the service.

    import numpy as np
    import warpline as wl

    x = wl.asarray(np.random.rand(100, 1024))
    power = wl.mean(wl.abs(wl.fft.rfft(x)) ** 2, axis=0)  # nothing has been sent yet
    print(np.asarray(power))  # one job

The service is at ``WARPLINE_URL``, with the key in ``WARPLINE_KEY``, unless ``connect`` names another.
"""

import typing as _typing
from math import e, inf, nan, pi

from . import errors, fft, linalg, random, signal, special
from ._api import covariances as _covariances
from ._api import creation as _creation
from ._api import dtypes as _dtypes
from ._api import einsum as _einsum
from ._api import elementwise as _elementwise
from ._api import info as _info
from ._api import manipulation as _manipulation
from ._api import numpy_names as _numpy_names
from ._api import padding as _padding
from ._api import products as _products
from ._api import quantiles as _quantiles
from ._api import searching as _searching
from ._api import sets as _sets
from ._api import statistics as _statistics
from ._api.array import Array
from ._api.covariances import *
from ._api.creation import *
from ._api.dtypes import *
from ._api.einsum import *
from ._api.elementwise import *
from ._api.info import *
from ._api.manipulation import *
from ._api.missing import missing as _missing
from ._api.numpy_names import *
from ._api.padding import *
from ._api.products import *
from ._api.quantiles import *
from ._api.searching import *
from ._api.sets import *
from ._api.statistics import *
from ._programs import loops as _loops
from ._programs.explain import explain
from ._programs.jit import jit
from ._programs.loops import *
from ._programs.pipelines import save_pipeline
from ._programs.running import eval, run
from ._programs.stored import load, save
from ._programs.streams import save_stream
from ._service.current import connect
from ._shared.arrays import shared_empty
from .errors import *

__version__ = "0.1.0"
__array_api_version__ = "2025.12"

newaxis = None

__all__ = [
    "Array",
    "connect",
    "e",
    "errors",
    "eval",
    "explain",
    "fft",
    "inf",
    "jit",
    "linalg",
    "load",
    "nan",
    "newaxis",
    "pi",
    "random",
    "run",
    "save",
    "save_pipeline",
    "save_stream",
    "shared_empty",
    "signal",
    "special",
]
__all__ += _covariances.__all__
__all__ += _creation.__all__
__all__ += _dtypes.__all__
__all__ += _einsum.__all__
__all__ += _elementwise.__all__
__all__ += _info.__all__
__all__ += _loops.__all__
__all__ += _manipulation.__all__
__all__ += _numpy_names.__all__
__all__ += _padding.__all__
__all__ += _products.__all__
__all__ += _quantiles.__all__
__all__ += _searching.__all__
__all__ += _sets.__all__
__all__ += _statistics.__all__
__all__ += errors.__all__

# Type checkers would take any name for an attribute.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise _missing("module 'warpline'", name)
