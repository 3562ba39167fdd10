"""NumPy arrays in shared memory."""

import math
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from warpline._api.dtypes import dtype_of
from warpline._service.current import current_client

from .regions import Placed, Region


def shared_empty(shape: SupportsIndex | Sequence[SupportsIndex], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A NumPy array in memory that the service has mapped and pinned, so that a GPU copies it directly.

    ``run`` and ``asarray`` pass it, or any contiguous part of it, without a copy, and ``run(..., out=)`` writes into
    it. Making one takes longer than a job does, so reuse it. The memory is freed when no array is left in it.
    """
    client = current_client()
    if not client.is_local:
        raise ValueError(
            f"Memory can be shared only over a Unix socket, but the service's URL is {client.url}. Start the service "
            "with WARPLINE_SOCKET=PATH, and connect to unix:PATH."
        )
    lengths = np.broadcast_shapes(shape)
    element = dtype_of(dtype)
    region = Region.create(math.prod(lengths) * element.itemsize)
    region.attach(client)
    return Placed.at(region, 0, element, lengths).array
