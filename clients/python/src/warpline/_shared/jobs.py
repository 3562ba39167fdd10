"""Sends a job whose arrays travel through shared memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from warpline._service.bodies import JSON, NPY, json_body, read_arrays
from warpline._service.client import Client, read_json
from warpline._service.connection import Answer
from warpline.errors import ServiceError

from .regions import Placed, Region
from .staging import pool

# Less than this crosses the socket as quickly.
MIN_STAGED_BYTES = 512 << 10
# The service lays outputs out so.
ALIGNMENT = 256

Fields = dict[str, Any]
# Writes the job's document, given a tensor for each input and further fields.
Writer = Callable[[list[Fields], Fields], bytes]


class Reply(NamedTuple):
    values: list[NDArray[Any]]
    headers: Mapping[str, str]


def send_shared(
    client: Client,
    inputs: Sequence[NDArray[Any]],
    write: Writer,
    headers: Mapping[str, str],
    *,
    out: Sequence[NDArray[Any]] = (),
    output_sizes: Iterable[int] | None = None,
) -> Reply | None:
    """Returns None, with nothing sent, if the arrays should go in the body.

    Args:
        out: The arrays to write the outputs into. They are then the reply's values.
        output_sizes: Without those, the bytes of each output, if they are known.
    """
    if not client.is_local:
        return None
    found = [Placed.find(array) for array in inputs]
    # The service would overwrite an input that it has yet to read.
    found += [None if _overlaps(array, found) else Placed.find(array) for array in out]
    arrays = [*inputs, *out]
    staged_bytes = sum(_aligned(array.nbytes) for array, placed in zip(arrays, found, strict=True) if placed is None)
    room_bytes = sum(map(_aligned, output_sizes or ()))
    if not any(found) and staged_bytes + room_bytes < MIN_STAGED_BYTES:
        return None
    is_guess = not out and output_sizes is None
    if is_guess:
        room_bytes = pool.room_bytes

    staging = pool.borrow(staged_bytes + room_bytes) if room_bytes or not all(found) else None
    if staging is not None and not _try_attach(staging, client):
        pool.room_bytes = 0
        return None
    job = _SharedJob(client, staging)
    places = [placed or job.stage(array) for array, placed in zip(arrays, found, strict=True)]
    reply = job.send(inputs, places[: len(inputs)], out, places[len(inputs) :], write, headers)
    if is_guess and (needed_bytes := sum(_aligned(value.nbytes) for value in reply.values)) >= MIN_STAGED_BYTES:
        pool.room_bytes = max(pool.room_bytes, needed_bytes)
    # After a failure it is dropped, since the service may still be writing to it.
    if staging is not None:
        pool.give_back(staging)
    return reply


class _SharedJob:
    def __init__(self, client: Client, staging: Region | None) -> None:
        self._client = client
        self._staging = staging
        self._used_bytes = 0

    def stage(self, array: NDArray[Any]) -> Placed:
        """The next place in the staging region, for an array like this one."""
        assert self._staging is not None
        placed = Placed.at(self._staging, self._used_bytes, array.dtype.newbyteorder("="), array.shape)
        self._used_bytes += _aligned(array.nbytes)
        return placed

    def send(
        self,
        inputs: Sequence[NDArray[Any]],
        sources: list[Placed],
        out: Sequence[NDArray[Any]],
        targets: list[Placed],
        write: Writer,
        headers: Mapping[str, str],
    ) -> Reply:
        for array, source in zip(inputs, sources, strict=True):
            if source.array is not array:
                source.array[...] = array
        regions = {placed.region for placed in (*sources, *targets)}
        if self._staging is not None:
            regions.add(self._staging)
        try:
            reply = self._request(regions, sources, targets, write, headers)
        except _Lost:
            for region in regions:
                region.detach()
            reply = self._request(regions, sources, targets, write, headers, is_last=True)
        for array, target in zip(out, targets, strict=True):
            if target.array is not array:
                array[...] = target.array
        return reply._replace(values=list(out)) if out else reply

    def _request(
        self,
        regions: set[Region],
        sources: list[Placed],
        targets: list[Placed],
        write: Writer,
        headers: Mapping[str, str],
        *,
        is_last: bool = False,
    ) -> Reply:
        attachments = {region: region.attach(self._client) for region in regions}

        def tensor_of(placed: Placed) -> Fields:
            array, region, offset = placed
            return {"region": attachments[region].id, "offset": offset, "dtype": array.dtype.name, "shape": array.shape}

        fields: Fields = {}
        if targets:
            fields["into"] = [tensor_of(target) for target in targets]
        elif self._staging is not None:
            room_bytes = len(self._staging) - self._used_bytes
            fields["into"] = {"region": attachments[self._staging].id, "offset": self._used_bytes, "size": room_bytes}
        document = write([tensor_of(source) for source in sources], fields)
        read = _read_headers if targets else self._read_outputs
        try:
            return self._client.request("POST", "/v1/jobs", json_body(document), read, {**headers, "Accept": NPY})
        except ServiceError as error:
            if not is_last and any(error.missing == attachment.id for attachment in attachments.values()):
                raise _Lost from None
            raise

    def _read_outputs(self, answer: Answer) -> Reply:
        """They are in the room, or stored, unless they come in the answer."""
        if not answer.headers.get("content-type", "").startswith(JSON):
            return Reply(read_arrays(answer), answer.headers)
        entries = [entry for entry in read_json(answer)["outputs"].values() if "region" in entry]
        values = [
            np.ndarray(entry["shape"], entry["dtype"], self._staging, entry["offset"]).copy() for entry in entries
        ]
        return Reply(values, answer.headers)


class _Lost(Exception):
    """The service no longer has a region, as after a restart."""


def _read_headers(answer: Answer) -> Reply:
    return Reply([], answer.headers)


def _try_attach(staging: Region, client: Client) -> bool:
    """A job that would fit the service's memory by itself should not fail for want of room for a staging region."""
    try:
        staging.attach(client, is_retried=False)
    except ServiceError as error:
        if error.code not in ("overloaded", "too-large", "unavailable"):
            raise
        return False
    return True


def _overlaps(array: NDArray[Any], inputs: Sequence[Placed | None]) -> bool:
    return any(placed is not None and np.may_share_memory(array, placed.array) for placed in inputs)


def _aligned(size_bytes: int) -> int:
    return -(-size_bytes // ALIGNMENT) * ALIGNMENT
