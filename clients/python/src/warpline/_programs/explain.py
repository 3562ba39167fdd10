"""Shows how the service would compute some arrays."""

import os
from typing import Any

from warpline._api.array import Array
from warpline._graph.documents import Document, located
from warpline._graph.nodes import pending_steps
from warpline._service.bodies import json_body
from warpline._service.client import read_json
from warpline._service.current import current_client
from warpline.errors import ServiceError

MAX_LISTED = 8


class Explanation(str):
    """A table as text, which a prompt shows as it is. ``plan`` holds the service's whole answer."""

    plan: dict[str, Any]

    def __repr__(self) -> str:
        return str(self)


def explain(*arrays: Array) -> Explanation:
    """The kernels that computing these arrays would take, with the lines that each works for. It runs nothing."""
    steps = pending_steps(array._node for array in arrays)
    plan: dict[str, Any] = {"steps": [], "kernels": [], "device_bytes": 0, "estimated_seconds": 0, "parts": 1}
    document = Document(steps)
    if steps:
        outputs = document.outputs({f"o{number}": array._node for number, array in enumerate(arrays)})
        inputs = {name: {"dtype": node.dtype, "shape": node.shape} for name, node in document.inputs.items()}
        for step in steps:
            if step.prepared is not None:
                step.prepared.prepare()
        body = json_body(document.encode({"inputs": inputs, "steps": document.steps(), "outputs": outputs}))
        try:
            plan = current_client().request("POST", "/v1/plans", body, read_json)
        except ServiceError as error:
            raise located(error, document.origins) from None
    rows = [["Kernel", "Estimate", "Operations", "Lines"]]
    for kernel in plan["kernels"]:
        origins = [document.origins[step] for step in kernel["steps"]]
        lines = [f"{os.path.basename(origin.file)}:{origin.line}" for origin in origins]
        rows.append(
            [
                kernel["kind"],
                _time(kernel["estimated_seconds"]),
                _listed([origin.op for origin in origins]),
                _listed(lines),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    total = (
        f"Steps: {len(plan['steps']):,}. Kernels: {len(plan['kernels']):,}. Parts: {plan['parts']:,}. "
        f"Device memory: {plan['device_bytes'] / 2**20:,.1f} MiB. "
        f"Estimate with transfers: {_time(plan['estimated_seconds'])}."
    )
    explanation = Explanation("\n".join([*table, total]))
    explanation.plan = plan
    return explanation


def _time(seconds: float) -> str:
    return f"{seconds * 1e3:,.3f} ms"


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:MAX_LISTED] + ["..."] * (len(distinct) > MAX_LISTED))
