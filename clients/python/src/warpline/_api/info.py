"""What the namespace says about itself."""

from typing import Any

from warpline._graph.nodes import DType

from . import dtypes
from .shapes import MAX_RANK

__all__ = ["Device", "__array_namespace_info__"]


class Device:
    """The one device that arrays are on: the service, which chooses among its GPUs for each job."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device)

    def __hash__(self) -> int:
        return hash(Device)

    def __repr__(self) -> str:
        return "warpline"


def check_device(device: object) -> None:
    """Refuses any device but the service."""
    if device is not None and not isinstance(device, Device):
        raise ValueError(f"Warpline's arrays are on the service, not on {device!r}. numpy.asarray(x) fetches one.")


class Info:
    """The standard's inspection namespace."""

    def capabilities(self) -> dict[str, Any]:
        """Which of the standard's optional features there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_RANK}

    def default_device(self) -> Device:
        """The service."""
        return Device()

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        """The dtypes that Python's numbers get."""
        check_device(device)
        return {
            "real floating": dtypes.float64,
            "complex floating": dtypes.complex128,
            "integral": dtypes.int64,
            "indexing": dtypes.int64,
        }

    def dtypes(self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None) -> dict[str, DType]:
        """The standard's dtypes by name, or those of a kind."""
        check_device(device)
        return {dtype.name: dtype for dtype in dtypes.STANDARD if kind is None or dtypes.isdtype(dtype, kind)}

    def devices(self) -> tuple[Device, ...]:
        """Only the service."""
        return (Device(),)


def __array_namespace_info__() -> Info:
    """The namespace's capabilities, devices and dtypes."""
    return Info()
