"""Saves a function as a pipeline, which any client can then call by its name."""

import hashlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from warpline._api.array import Array
from warpline._api.dtypes import dtype_of, float64, int64
from warpline._api.number import Number
from warpline._api.operands import node_of, scalar
from warpline._graph.building import add_node, tracing
from warpline._graph.documents import Document, json_elements, located
from warpline._graph.evaluation import fetch
from warpline._graph.lengths import UNKNOWN
from warpline._graph.nodes import Node, pending_steps
from warpline._service.bodies import json_body
from warpline._service.client import read_json, read_nothing
from warpline._service.current import current_client
from warpline.errors import ServiceError

from .stored import path_of, put_tensor


def save_pipeline(name: str, function: Callable[..., Any], /, **inputs: tuple[DTypeLike, Sequence[int]]) -> None:
    """Saves a function on the service, where curl, Kafka and ``run`` call it by its name. It replaces one of that name.

    Args:
        name: The pipeline's name.
        function: It takes arrays, and returns one, a tuple, or a dict that names them. Its keyword-only numbers become
            the pipeline's parameters, and the first line of its docstring the summary. An array from ``load`` is read
            anew by each job. Any other array from outside is saved with the values that it has now.
        inputs: The dtype and shape of each argument, as in ``x=("float32", (-1, 16))``, where -1 is any length.
    """
    signature = inspect.signature(function)
    try:
        signature.bind(**inputs) if _takes_names(signature) else signature.bind(*inputs)
    except TypeError as error:
        raise TypeError(
            f"save_pipeline needs a dtype and a shape for each array that the function takes: {error}."
        ) from None
    order = [argument for argument in signature.parameters if argument in inputs]
    order += [argument for argument in inputs if argument not in order]
    declared = {argument: _declaration(argument, *inputs[argument]) for argument in order}
    defaults = {
        parameter.name: parameter.default
        for parameter in signature.parameters.values()
        if parameter.kind is parameter.KEYWORD_ONLY
        and type(parameter.default) in (int, float)
        and parameter.name not in inputs
    }
    with tracing() as start:
        arrays = {argument: Array(_placeholder(**declaration)) for argument, declaration in declared.items()}
        parameters = {
            parameter: Node.placeholder(f"${parameter}", _dtype_of(default), ())
            for parameter, default in defaults.items()
        }
        names = {node: node.name or "" for node in [*(array._node for array in arrays.values()), *parameters.values()]}
        # A float stays one when a caller writes it without a point.
        numbers = {
            parameter: Number(scalar(Number(node), float64) if node.dtype == float64 else node)
            for parameter, node in parameters.items()
        }
        result = function(**arrays, **numbers) if _takes_names(signature) else function(*arrays.values(), **numbers)
        outputs = {output: _through_step(node_of(value)) for output, value in _named(result).items()}
    document = Document(pending_steps(outputs.values(), start), names)
    constants = {reference: _constant(name, node) for reference, node in document.inputs.items()}
    fields = {
        "summary": (inspect.getdoc(function) or "").partition("\n")[0],
        "inputs": list(declared.values()),
        "params": {
            parameter: default if np.isfinite(default) else str(default) for parameter, default in defaults.items()
        },
        "steps": [_step_of(reference, tensor) for reference, tensor in constants.items()] + document.steps(),
        "outputs": document.outputs(outputs),
    }
    try:
        current_client().request("PUT", path_of("pipelines", name), json_body(document.encode(fields)), read_nothing)
    except ServiceError as error:
        raise located(error, document.origins) from None
    _delete_other_constants(name, {tensor.get("tensor") for tensor in constants.values()})


def _takes_names(signature: inspect.Signature) -> bool:
    return not any(one.kind in (one.POSITIONAL_ONLY, one.VAR_POSITIONAL) for one in signature.parameters.values())


def _declaration(name: str, dtype: DTypeLike, shape: Sequence[int]) -> dict[str, Any]:
    lengths = [int(length) for length in shape]
    if any(length < -1 for length in lengths):
        raise ValueError(f"The shape of {name} may hold lengths, and -1 for any length, but is {tuple(lengths)}.")
    return {"name": name, "dtype": dtype_of(dtype), "shape": lengths}


def _placeholder(name: str, dtype: Any, shape: list[int]) -> Node:
    return Node.placeholder(name, dtype, tuple(UNKNOWN if length == -1 else length for length in shape))


def _dtype_of(default: int | float) -> Any:
    return float64 if isinstance(default, float) else int64


def _named(result: Any) -> Mapping[str, Any]:
    if isinstance(result, Mapping):
        return result
    if not isinstance(result, tuple):
        return {"result": result}
    return dict(
        zip(getattr(result, "_fields", [f"result{number}" for number in range(len(result))]), result, strict=True)
    )


def _through_step(node: Node) -> Node:
    """A pipeline needs at least one step, even if it returns only its input or a constant."""
    return (
        node
        if node.is_traced and node.step is not None
        else add_node("astype", [node], node.dtype, node.shape, dtype=node.dtype)
    )


def _constant(pipeline: str, node: Node) -> dict[str, Any]:
    """A small one is written into the pipeline. A large one is saved as a tensor, and named after its content."""
    described = {"dtype": node.dtype, "shape": node.shape}
    if node.name is not None and not node.is_traced:
        return {"tensor": node.name, **described}
    value = np.ascontiguousarray(fetch(node))
    if node.is_small:
        return {**described, "data": json_elements(value)}
    digest = hashlib.sha256(f"{node.dtype}{node.shape}".encode())
    digest.update(value.data)
    tensor = _prefix_of(pipeline) + digest.hexdigest()[:16]
    put_tensor(tensor, value)
    return {"tensor": tensor, **described}


def _step_of(reference: str, tensor: dict[str, Any]) -> dict[str, Any]:
    return {"id": reference, "op": "builtin:astype", "inputs": [tensor], "params": {"dtype": tensor["dtype"]}}


def _prefix_of(pipeline: str) -> str:
    return f"{pipeline}.constant-"


def _delete_other_constants(pipeline: str, used: set[str | None]) -> None:
    """Those of the version that has been replaced."""
    client = current_client()
    for entry in client.request("GET", "/v1/tensors", None, read_json)["tensors"]:
        if entry["tensor"].startswith(_prefix_of(pipeline)) and entry["tensor"] not in used:
            client.request("DELETE", path_of("tensors", entry["tensor"]), None, read_nothing)
