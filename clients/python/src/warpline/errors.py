"""The errors that come from the service. A mistake that shapes and dtypes reveal is a plain ValueError or TypeError."""

import numpy as np

__all__ = [
    "IndexOutOfRangeError",
    "InvalidArgumentError",
    "LinAlgError",
    "LostArrayError",
    "NoConvergenceError",
    "ServiceError",
    "UnreachableError",
]


class ServiceError(Exception):
    """The service refused a request, or a job failed."""

    code: str = ""
    """The problem's code, such as ``too-large``."""

    status: int = 0
    """The HTTP status, or 0 if there was no answer."""

    step: str | None = None
    """The id of the step that failed."""

    items: tuple[int, ...] = ()
    """The flat batch indices of the first matrices that failed."""

    missing: str | None = None
    """The tensor or pipeline that the service does not have."""


class UnreachableError(ServiceError, ConnectionError):
    """No answer came from the service."""


class InvalidArgumentError(ServiceError, ValueError):
    """An input or a parameter is not valid."""


class IndexOutOfRangeError(ServiceError, IndexError):
    """An array of indices does not fit the array that it indexes."""


class LinAlgError(ServiceError, np.linalg.LinAlgError):
    """A matrix is singular, is not positive definite, is not finite, or did not converge."""


class NoConvergenceError(ServiceError, RuntimeError):
    """A loop's condition still held after its ``max_trips``."""


class LostArrayError(ServiceError):
    """The service no longer has an array's values, most likely because it was restarted."""
