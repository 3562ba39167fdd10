"""Decides which steps make a job, and which of their results outlive it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

from warpline.errors import ServiceError, UnreachableError

from .backlog import Backlog
from .documents import MAX_STEPS, MAX_TENSORS, Document
from .jobs import MAX_FORM_BYTES, MAX_TRANSFER_BYTES, Job, download, encode_call, upload
from .lengths import is_known
from .nodes import Node, Step, pending_steps

_backlog = Backlog()


def fetch(node: Node) -> NDArray[Any]:
    """The node's value on the host. The caller must not write to it."""
    if node.host is None:
        compute([node], bring_back=True)
    return download(node)


def keep(nodes: Sequence[Node]) -> None:
    """Leaves the nodes' values on the service."""
    uploads = {}
    for node in nodes:
        value = node.host
        if value is not None and node.kept is None and node.step is None:
            if value.nbytes > MAX_FORM_BYTES:
                upload(node, value)
            else:
                copy = Step("astype", [Node.of_host(value)], {"dtype": node.dtype})
                uploads[node] = copy.add_output(node.dtype, node.shape)
    compute([*nodes, *uploads.values()], bring_back=False)
    for node, copied in uploads.items():
        node.kept = copied.kept


def compute(nodes: Sequence[Node], *, bring_back: bool | None = None) -> None:
    """Runs what the nodes wait for. They come back to the host, or stay on the service, or by default go by size."""
    if any(node.is_traced for node in nodes):
        raise TypeError(
            "This array has no values, because it depends on an argument of a function that jit, save_pipeline or "
            "a loop traces. Use wl.where in place of `if`, and return the array to read it."
        )
    wanted: dict[Node, bool | None] = dict.fromkeys(nodes, bring_back)
    count = len(wanted)
    try:
        _run_jobs(wanted, _backlog)
    except ServiceError as error:
        if len(wanted) == count or isinstance(error, UnreachableError):
            raise
        # The failure may be that of an array which nobody has asked for.
        _run_jobs(dict.fromkeys(nodes, bring_back), None)


def _run_jobs(wanted: dict[Node, bool | None], backlog: Backlog | None) -> None:
    limit = MAX_STEPS
    while steps := pending_steps(wanted):
        if calls := [step for step in steps if step.prepared is not None]:
            for call in calls:
                _run_call(call, wanted, backlog)
            continue
        steps = steps[:limit]
        document = Document(steps)
        outputs = _outputs_of(steps, document, wanted)
        if _wants_more(outputs, wanted, backlog):
            continue
        if len(steps) > 1 and (
            document.step_count > MAX_STEPS or max(len(document.inputs), len(outputs)) > MAX_TENSORS
        ):
            limit = len(steps) // 2
            continue
        try:
            if outputs:
                _send(document, outputs, wanted)
        except ServiceError as error:
            if error.code != "too-large":
                raise
            if len(steps) > 1 and "several jobs" in str(error):
                limit = len(steps) // 2
            elif not _run_without_extras(steps, wanted):
                raise


def _wants_more(outputs: Iterable[Node], wanted: dict[Node, bool | None], backlog: Backlog | None) -> bool:
    """Adds the arrays that are due to those that are wanted, and says whether there were any."""
    count = len(wanted)
    for node in backlog.due_with(outputs) if backlog else ():
        wanted.setdefault(node, None)
    return len(wanted) > count


def _run_call(call: Step, wanted: dict[Node, bool | None], backlog: Backlog | None) -> None:
    prepared = call.prepared
    assert prepared is not None
    outputs = {node.output: node for node in call.pending_outputs()}
    for source in call.sources:
        if not source.is_small and source.kept is None and source.host is not None and source.is_needed_outside([call]):
            upload(source, source.host)
    job = Job({f"i{number}": source for number, source in enumerate(call.sources)}, prepared.origins)
    for name in prepared.outputs:
        node = outputs.get(name)
        job.add_output(name, node, is_returned=node is not None and _comes_back(node, wanted))
    prepared.call(lambda: job.run({"op": prepared.name()}, encode_call, compiled=True))
    _wants_more(outputs.values(), wanted, backlog)


def _outputs_of(steps: list[Step], document: Document, wanted: dict[Node, bool | None]) -> list[Node]:
    """What is wanted, and what something else will need after a job of these steps."""
    inside = set(steps)
    outputs = steps[-1].pending_outputs()
    for step in reversed(steps[:-1]):
        for node in step.pending_outputs():
            if node in wanted:
                outputs.append(node)
            elif node.is_needed_outside(inside):
                if step.is_view and not node.is_small:
                    # It stays a step, so what it reads is needed.
                    inside.discard(step)
                else:
                    outputs.append(node)
    outputs += [
        node
        for node in document.inputs.values()
        if node.kept is None
        and not node.is_small
        and node.size_bytes <= MAX_FORM_BYTES
        and node.is_needed_outside(inside)
    ]
    return outputs


def _run_without_extras(steps: list[Step], wanted: dict[Node, bool | None]) -> bool:
    """Keeps nothing that was not asked for, since such an array may be too large to exist outside a fused kernel."""
    outputs = [node for step in steps for node in step.pending_outputs() if node in wanted]
    if outputs:
        _send(Document(steps), outputs, wanted)
    return bool(outputs)


def _send(document: Document, nodes: Collection[Node], wanted: dict[Node, bool | None]) -> None:
    outputs = {f"o{number}": node for number, node in enumerate(nodes)}
    fields = {"steps": document.steps(), "outputs": document.outputs(outputs)}
    job = Job(document.inputs, document.origins)
    for name, node in outputs.items():
        job.add_output(name, node, is_returned=_comes_back(node, wanted))
    job.run(fields, document.encode)


def _comes_back(node: Node, wanted: dict[Node, bool | None]) -> bool:
    bring_back = wanted.get(node)
    if bring_back is None:
        return node.is_small
    return bring_back and (not is_known(node.shape) or node.size_bytes <= MAX_TRANSFER_BYTES)
