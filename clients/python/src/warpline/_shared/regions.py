"""Sealed memory files, mapped here and by the service."""

import ctypes
import mmap
import os
import sys
import weakref
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from warpline._service.client import Client

# Many builds of Python lack os.memfd_create and these constants, so the C library is called.
_MFD_CLOEXEC_AND_ALLOW_SEALING = 0x1 | 0x2
_F_ADD_SEALS = 1033
_F_SEAL_SHRINK_AND_GROW = 0x2 | 0x4

_attachments: weakref.WeakSet["Attachment"] = weakref.WeakSet()


class Attachment:
    """A region as one service knows it. The service lets go of the memory when this object is collected."""

    def __init__(self, client: Client, descriptor: int, *, is_retried: bool) -> None:
        self.client = client
        self.id, connection = client.share(descriptor, is_retried=is_retried)
        self.close = weakref.finalize(self, connection.close)
        _attachments.add(self)


class Region(mmap.mmap):
    """Arrays that lie in it keep it alive."""

    address: int
    _descriptor: int
    _attachment: Attachment | None = None

    @classmethod
    def create(cls, size_bytes: int) -> Self:
        if sys.platform != "linux":
            raise NotImplementedError("Shared memory needs Linux.")
        libc = ctypes.CDLL(None, use_errno=True)
        descriptor = _checked(libc.memfd_create(b"warpline", _MFD_CLOEXEC_AND_ALLOW_SEALING))
        try:
            os.ftruncate(descriptor, max(size_bytes, 1))
            _checked(libc.fcntl(descriptor, _F_ADD_SEALS, _F_SEAL_SHRINK_AND_GROW))
            region = cls(descriptor, 0)
        except BaseException:
            os.close(descriptor)
            raise
        # It stays open at exit, for the program's own handlers. The stubs lack the property's setter.
        weakref.finalize(region, os.close, descriptor).atexit = False  # type: ignore[misc]
        region._descriptor, region.address = descriptor, np.frombuffer(region, np.uint8).ctypes.data
        return region

    def attach(self, client: Client, *, is_retried: bool = True) -> Attachment:
        """Shares it, unless that service has it. Hold the result while a job names it: a thread may replace it."""
        attachment = self._attachment
        if attachment is None or attachment.client is not client or not attachment.close.alive:
            attachment = self._attachment = Attachment(client, self._descriptor, is_retried=is_retried)
        return attachment

    def detach(self) -> None:
        """For when the service has lost it."""
        self._attachment = None


class Placed(NamedTuple):
    """An array whose elements lie side by side in a region."""

    array: NDArray[Any]
    region: Region
    offset: int

    @staticmethod
    def at(region: Region, offset: int, dtype: np.dtype[Any], shape: tuple[int, ...]) -> "Placed":
        return Placed(np.ndarray(shape, dtype, region, offset), region, offset)

    @staticmethod
    def find(array: NDArray[Any]) -> "Placed | None":
        """None unless the service can use the array where it lies."""
        owner: object = array
        while isinstance(owner, np.ndarray | memoryview):
            owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
        if isinstance(owner, Region) and array.flags.c_contiguous and array.dtype.isnative and array.size:
            return Placed(array, owner, array.ctypes.data - owner.address)
        return None


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Shared memory cannot be made: {os.strerror(ctypes.get_errno())}")
    return result


def _after_fork() -> None:
    """A child that kept the parent's connections would keep its regions on the service. It shares them anew."""
    for attachment in list(_attachments):
        attachment.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
