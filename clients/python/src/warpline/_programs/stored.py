"""Tensors that are saved on the service under a name."""

import json
from typing import Any
from urllib.parse import quote

from numpy.typing import NDArray

from warpline._api.array import Array
from warpline._api.dtypes import dtype_of
from warpline._api.operands import Operand, node_of
from warpline._graph.evaluation import fetch
from warpline._graph.nodes import Node
from warpline._service.bodies import json_body, npy_body
from warpline._service.client import read_json, read_nothing
from warpline._service.current import current_client, current_keeper


def save(name: str, x: Operand) -> None:
    """Saves an array's values on the service's disk, in the place of any tensor of that name. Any client can use it."""
    put_tensor(name, fetch(node_of(x)))


def load(name: str) -> Array:
    """The values that a stored tensor has now. They do not leave the service."""
    keeper = current_keeper()
    # A copy, so that the array keeps its values when the name is given others.
    kept = keeper.reserve()
    job = {
        "inputs": {"x": {"tensor": name}},
        "steps": [{"id": "copy", "op": "builtin:flip", "inputs": ["x"], "params": {"axis": []}}],
        "store": kept.name,
        "ttl": keeper.ttl,
    }
    answer = keeper.client.request(
        "POST", "/v1/jobs", json_body(json.dumps(job).encode()), read_json, keeper.take_header()
    )
    (found,) = answer["outputs"].values()
    node = Node(dtype_of(found["dtype"]), tuple(found["shape"]))
    node.kept, node.name = kept, name
    return Array(node)


def put_tensor(name: str, value: NDArray[Any]) -> None:
    current_client().request("PUT", path_of("tensors", name), npy_body([value]), read_nothing)


def path_of(collection: str, name: str) -> str:
    """The route of a named thing. No name can lead to another route."""
    if not name.strip("."):
        raise ValueError(f"{name!r} is not a name.")
    return f"/v1/{collection}/{quote(name, safe=':')}"
