"""Steps as the JSON of a job or a pipeline."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warpline.errors import IndexOutOfRangeError, InvalidArgumentError, NoConvergenceError, ServiceError

from .nodes import Handle, Node, Step
from .origin import Origin

# The service's limits on one job or pipeline.
MAX_STEPS = 10_000
MAX_TENSORS = 1024

_INDEXING = frozenset(["index", "assign", "take", "take_along_axis", "scatter_add"])


class Key:
    """The parameter that holds what stands between an index's brackets. A string in it names an input."""

    def __init__(self, items: Sequence[Any]) -> None:
        self.items = items


class Document:
    """Names some steps, and the nodes from outside them that they read. Equal graphs get equal names."""

    def __init__(self, steps: Sequence[Step], names: Mapping[Node, str] | None = None) -> None:
        """``names`` is for the inputs that must not be numbered."""
        self._steps = steps
        self._ids: dict[Step, str] = {}
        self._references = dict(names or {})
        self.inputs: dict[str, Node] = {}
        self.origins: dict[str, Origin] = {}
        self._name(steps, "")

    @property
    def step_count(self) -> int:
        """Those within loops count too."""
        return len(self._ids)

    def reference(self, node: Node) -> str:
        """A node that no step makes becomes an input."""
        name = self._references.get(node)
        if name is None:
            name = self._references[node] = f"i{len(self.inputs)}"
            self.inputs[name] = node
        return name

    def outputs(self, nodes: Mapping[str, Node]) -> list[dict[str, str]]:
        return [{"name": name, "from": self.reference(node)} for name, node in nodes.items()]

    def steps(self) -> list[dict[str, Any]]:
        return [self._write(step) for step in self._steps]

    def encode(self, fields: Mapping[str, Any]) -> bytes:
        return json.dumps({**fields, "integers": "numpy"}, separators=(",", ":"), default=self._spell).encode()

    def _name(self, steps: Sequence[Step], outer: str) -> None:
        """``outer`` is what the service puts before their ids: those of the loops around them."""
        for step in steps:
            step_id = self._ids[step] = f"s{len(self._ids)}"
            for source in step.sources:
                self.reference(source)
            self.origins[outer + step_id] = step.origin
            if step.prepared is not None:
                self.origins.update({f"{step_id}.{inner}": at for inner, at in step.prepared.origins.items()})
            # An inner loop's names must not hide an outer one's.
            own = "" if step.body is None else step_id
            if step.body is not None:
                self._references.update({node: f"{own}v{place}" for place, node in enumerate(step.body.carried)})
                self._name(step.body.steps, f"{outer}{step_id}.")
            for node in step.pending_outputs():
                self._references[node] = step_id if node.output is None else f"{step_id}.{own}{node.output}"

    def _write(self, step: Step) -> dict[str, Any]:
        names, body = self._references, step.body
        inputs = [names[given] if isinstance(given, Node) else given for given in step.inputs]
        if body is None:
            op = f"builtin:{step.origin.op}" if step.prepared is None else step.prepared.name()
            return {
                "id": self._ids[step],
                "op": op,
                "inputs": inputs,
                **({"params": step.params} if step.params else {}),
            }
        return {
            "id": self._ids[step],
            "inputs": {names[node]: first for node, first in zip(body.carried, inputs, strict=True)},
            "params": step.params,
            "steps": [self._write(inner) for inner in body.steps],
            **({} if body.condition is None else {"while": names[body.condition]}),
            "next": {names[node]: names[value] for node, value in zip(body.carried, body.following, strict=True)},
        }

    def _spell(self, value: object) -> str:
        match value:
            case np.dtype():
                return value.name
            case Handle():
                name = self._references[value._node]
                return name if name.startswith("$") else f"@{name}"
            case Key(items=items):
                return ", ".join(map(self._spell, items)) or "()"
            case slice(start=start, stop=stop, step=step):
                return ":".join("" if bound is None else self._spell(bound) for bound in (start, stop, step))
            case int() | str() | None:
                return str(value)
            case _ if value is ...:
                return "..."
        raise TypeError(f"A parameter cannot be of type {type(value).__name__}.")


def json_number(value: int | float) -> int | float | str:
    """JSON has no NaN and no infinities, so the service reads their names."""
    return value if isinstance(value, int) or math.isfinite(value) else json.dumps(value)


def json_elements(value: NDArray[Any]) -> list[Any]:
    """A tensor's ``data``, flat."""
    if value.dtype.kind == "c":
        return [[json_number(z.real), json_number(z.imag)] for z in value.reshape(-1).tolist()]
    return [json_number(number) for number in value.reshape(-1).tolist()]


def located(error: ServiceError, origins: Mapping[str, Origin]) -> ServiceError:
    """The same error, with the line that asked for the step that failed."""
    origin = origins.get(error.step or "")
    if origin is None:
        return error
    # The package's functions do not have this parameter.
    detail = str(error).partition(" Mend it, or pass on_error=")[0]
    is_index = isinstance(error, InvalidArgumentError) and origin.op in _INDEXING and "out of range" in str(error)
    is_loop = origin.op == "while_loop" and error.code == "no-convergence"
    kind = IndexOutOfRangeError if is_index else NoConvergenceError if is_loop else type(error)
    found = kind(f"{detail}\n{origin.describe()}")
    vars(found).update(vars(error))
    return found
