"""Sends one job, and gives its nodes their values."""

import json
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlencode

from numpy.typing import NDArray

from warpline._service.bodies import NPY, job_body, npy_body, read_arrays
from warpline._service.client import read_nothing
from warpline._service.connection import Answer
from warpline._service.current import current_client, current_keeper
from warpline._service.keeper import Keeper, Kept
from warpline._shared.jobs import Fields, Reply, send_shared
from warpline._shared.regions import Placed
from warpline.errors import LostArrayError, ServiceError

from .documents import located
from .lengths import Shape, is_known
from .nodes import MAX_SMALL_BYTES, Node
from .origin import Origin

# Larger inputs get a request each, whose bytes the service does not have to search for the end of a form's part.
MAX_FORM_BYTES = 16 << 20
# Half of what the service sends or takes at once, by default.
MAX_TRANSFER_BYTES = 1 << 30

_COPY = "builtin:astype"


class Job:
    """A job's inputs and outputs, by name. An output either comes back with the answer, or stays on the service."""

    def __init__(self, inputs: Mapping[str, Node], origins: Mapping[str, Origin]) -> None:
        self._keeper = current_keeper()
        self._inputs = inputs
        self._origins = origins
        self._returned: list[Node] = []
        self._stored: dict[str, tuple[Node | None, Kept]] = {}

    def add_output(self, name: str, node: Node | None, *, is_returned: bool) -> None:
        """Call it in the outputs' order. One that nobody needs has no node."""
        if node is not None and is_returned:
            self._returned.append(node)
        else:
            self._stored[name] = node, self._keeper.reserve()

    def run(self, fields: dict[str, Any], encode: Callable[[dict[str, Any]], bytes], *, compiled: bool = False) -> None:
        """``fields`` says what to compute. With ``compiled``, the job waits for its fused kernels."""
        if self._stored:
            fields |= {"store": {name: kept.name for name, (_, kept) in self._stored.items()}, "ttl": self._keeper.ttl}
        while True:
            tensors, arrays = _place(self._inputs, self._keeper)
            references = {name: {"tensor": kept.name} for name, kept in tensors.items()}
            headers = {"Accept": NPY, **self._keeper.take_header(), **({"Prefer": "compiled"} if compiled else {})}
            try:
                reply = self._send(fields, references, arrays, encode, headers)
                break
            except ServiceError as error:
                lost = [self._inputs[name] for name, kept in tensors.items() if kept.name == error.missing]
                if not lost:
                    raise located(error, self._origins) from None
                if lost[0].host is None:
                    raise _lost(lost[0]) from None
                lost[0].kept = None
        self._deliver(reply.values, _stored_shapes(reply.headers))

    def _send(
        self,
        fields: Fields,
        references: Fields,
        arrays: dict[str, NDArray[Any]],
        encode: Callable[[Fields], bytes],
        headers: Mapping[str, str],
    ) -> Reply:
        def write(tensors: list[Fields], more: Fields) -> bytes:
            return encode(fields | more | {"inputs": references | dict(zip(arrays, tensors, strict=True))})

        client = self._keeper.client
        sizes = (node.size_bytes for node in self._returned if is_known(node.shape))
        return send_shared(client, list(arrays.values()), write, headers, output_sizes=sizes) or client.request(
            "POST", "/v1/jobs", job_body(encode(fields | {"inputs": references}), arrays), _read_reply, headers
        )

    def _deliver(self, values: list[NDArray[Any]], stored_shapes: dict[str, Shape]) -> None:
        for node, value in zip(self._returned, values, strict=True):
            _set_host(node, value)
            node.step = None
        for name, shape in stored_shapes.items():
            if (counted := self._stored[name][0]) is not None:
                counted.shape = shape
        stored = [(node, kept) for node, kept in self._stored.values() if node is not None]
        if unmeasured := [(node, kept) for node, kept in stored if not is_known(node.shape)]:
            shapes = self._keeper.shapes_of([kept for _, kept in unmeasured])
            for (node, _), shape in zip(unmeasured, shapes, strict=True):
                node.shape = shape
        for node, kept in stored:
            node.kept, node.has_true_length, node.step = kept, False, None


def _read_reply(answer: Answer) -> Reply:
    return Reply(read_arrays(answer), answer.headers)


def _stored_shapes(headers: Mapping[str, str]) -> dict[str, Shape]:
    """The shapes that the data gave to stored outputs."""
    listed = headers.get("warpline-shapes")
    entries = (entry.split("=") for entry in listed.split(",")) if listed else ()
    return {name: tuple(map(int, shape.split("x"))) for name, shape in entries}


def encode_call(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode()


def is_shared(value: NDArray[Any]) -> bool:
    """Whether the service can take it from where it lies, and that is quicker than to copy it."""
    is_sized = MAX_SMALL_BYTES < value.nbytes <= MAX_TRANSFER_BYTES
    return is_sized and Placed.find(value) is not None and current_client().is_local


def upload(node: Node, value: NDArray[Any]) -> Kept:
    """Sends a node's value in a request of its own. A large one is then not kept on the host as well."""
    keeper = current_keeper()
    kept = keeper.reserve()
    params = {"dtype": node.dtype.name, "store": kept.name, "ttl": keeper.ttl}
    headers = keeper.take_header()

    def write(tensors: list[Fields], _: Fields) -> bytes:
        return encode_call({"op": _COPY, "params": params, "inputs": tensors})

    if not send_shared(keeper.client, [value], write, headers, output_sizes=()):
        keeper.client.request("POST", f"/v1/ops/{_COPY}?{urlencode(params)}", npy_body([value]), read_nothing, headers)
    node.kept = kept
    if value.nbytes > MAX_FORM_BYTES:
        node.host = None
    return kept


def download(node: Node) -> NDArray[Any]:
    """The value of a node that has been computed."""
    value, kept = node.host, node.kept
    if value is None:
        assert kept is not None
        try:
            value = _fetch(node, kept)
        except ServiceError as error:
            raise (_lost(node) if error.missing else error) from None
        _set_host(node, value)
    return value


def _fetch(node: Node, kept: Kept) -> NDArray[Any]:
    def write(_: list[Fields], fields: Fields) -> bytes:
        params = {"dtype": node.dtype.name}
        return encode_call({"op": _COPY, "params": params, "inputs": [{"tensor": kept.name}], **fields})

    client = kept.keeper.client
    # Only a job writes to shared memory, and a job's result has a limit that a tensor's may pass.
    sizes = [node.size_bytes] if node.size_bytes <= MAX_TRANSFER_BYTES else []
    reply = send_shared(client, [], write, {}, output_sizes=sizes) or client.request(
        "GET", f"/v1/tensors/{kept.name}", None, _read_reply, {"Accept": NPY}
    )
    return reply.values[0]


def _place(inputs: Mapping[str, Node], keeper: Keeper) -> tuple[dict[str, Kept], dict[str, NDArray[Any]]]:
    """The inputs that the service has, and those that travel with the job."""
    tensors, arrays = {}, {}
    room_bytes = MAX_FORM_BYTES
    for name, node in inputs.items():
        kept = node.kept
        if kept is not None and kept.keeper is keeper:
            tensors[name] = kept
            continue
        value = download(node)
        if value.nbytes <= room_bytes or node.is_small:
            arrays[name] = value
            room_bytes -= value.nbytes
        else:
            tensors[name] = upload(node, value)
    return tensors, arrays


def _set_host(node: Node, value: NDArray[Any]) -> None:
    if value.dtype != node.dtype or (is_known(node.shape) and value.shape != node.shape):
        raise ServiceError(
            f"The service gave {value.dtype} of shape {value.shape}, where the package expected {node.dtype} of shape "
            f"{node.shape}. They may be of different releases."
        )
    node.shape, node.has_true_length, node.host = value.shape, False, value


def _lost(node: Node) -> LostArrayError:
    error = LostArrayError(
        f"The service has lost the values of an array of {node.dtype} and shape {node.shape}. It may have been "
        "restarted, or another replica may have answered. Compute the array again."
    )
    error.code, error.status = "not-found", 404
    return error
