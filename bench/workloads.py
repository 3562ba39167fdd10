"""The jobs that the benchmarks send, and what NumPy answers to each."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qsl

import numpy as np

MAX_RELATIVE_ERROR = 2e-5
PIPELINE_NAME = "power-spectrum"
PIPELINE = {
    "summary": "The logarithm of the mean power spectrum of some frames.",
    "inputs": ["x"],
    "steps": [
        {"id": "bins", "op": "rfft", "inputs": {"x": "x"}},
        {"id": "magnitude", "op": "abs", "inputs": {"x": "bins"}},
        {"id": "power", "op": "square", "inputs": {"x": "magnitude"}},
        {"id": "mean", "op": "mean", "inputs": {"x": "power"}, "params": {"axis": -2}},
        {"id": "level", "op": "log10", "inputs": {"x": "mean"}},
    ],
    "outputs": {"result": "level"},
}
REFERENCE: dict[str, Callable[..., np.ndarray]] = {
    "solve": np.linalg.solve,
    "inv": np.linalg.inv,
    "matmul": np.matmul,
    "fft": np.fft.fft,
    "ifft": np.fft.ifft,
    "rfft": np.fft.rfft,
    "fft2": np.fft.fft2,
    "sum?axis=-1": lambda x: x.sum(-1),
    "mean?axis=-1": lambda x: x.mean(-1),
    "max?axis=-1": lambda x: x.max(-1),
    PIPELINE_NAME: lambda x: np.log10(np.square(np.abs(np.fft.rfft(x))).mean(-2)),
}

rng = np.random.default_rng()


def npy_of(*arrays: np.ndarray) -> bytes:
    out = io.BytesIO()
    for array in arrays:
        np.save(out, np.ascontiguousarray(array))
    return out.getvalue()


def read_npy(answer: bytes | memoryview) -> np.ndarray:
    return np.asarray(np.load(io.BytesIO(answer)))


class Job:
    """`op` may have a query."""

    def __init__(self, op: str, *arrays: np.ndarray) -> None:
        self.op, self.arrays, self.path = op, arrays, f"/v1/ops/{op}"
        self.name, _, query = op.partition("?")
        self.params = dict(parse_qsl(query))

    @cached_property
    def expected(self) -> np.ndarray:
        return REFERENCE[self.op](*self.arrays)

    @cached_property
    def body(self) -> bytes:
        return npy_of(*self.arrays)

    def require_right(self, got: np.ndarray) -> None:
        if got.shape != self.expected.shape:
            raise RuntimeError(f"wrong answer to {self.op}: shape {got.shape}")
        error = np.linalg.norm(got - self.expected) / np.linalg.norm(self.expected)
        if not error < MAX_RELATIVE_ERROR:
            raise RuntimeError(f"wrong answer to {self.op}: relative error {error:.1e}")


def real(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape, np.float32)


def signal_of(*shape: int) -> np.ndarray:
    return real(*shape, 2).view(np.complex64)[..., 0]


def matrices(*batch: int, order: int = 32) -> np.ndarray:
    """Well conditioned, with rows reversed so that pivoting is needed."""
    return (real(*batch, order, order) + 16 * np.eye(order, dtype=np.float32))[..., ::-1, :]


def solve(*batch: int, order: int = 32) -> Job:
    return Job("solve", matrices(*batch, order=order), real(*batch, order, 1))


def product(order: int) -> Job:
    return Job("matmul", real(order, order), real(order, order))


def row_sums(*shape: int) -> Job:
    return Job("sum?axis=-1", real(*shape))


def fifty_signatures() -> list[Job]:
    """No two of them can share a launch."""
    singles = [
        *(solve(order=order) for order in (4, 8, 12, 16, 24, 28, 32)),
        *(product(order) for order in (4, 8, 12, 16, 24, 32)),
        *(Job("fft", signal_of(length)) for length in (64, 128, 256, 500, 512, 1024)),
        *(row_sums(rows, length) for rows, length in ((4, 100), (4, 256), (8, 64), (16, 100), (4, 1024), (64, 32))),
    ]
    doubles = [Job(job.op, *(a.astype(np.promote_types(a.dtype, np.float64)) for a in job.arrays)) for job in singles]
    return singles + doubles


@dataclass
class Workload:
    """A row of the table. Each request is one of its jobs, drawn at random."""

    name: str
    connections: int
    make: Callable[[], list[Job]]

    @cached_property
    def jobs(self) -> list[Job]:
        return self.make()

    @property
    def bulk(self) -> bool:
        return self.name.startswith("bulk")


WORKLOADS = {
    load.name: load
    for load in [
        Workload("small-solve", 256, lambda: [solve()]),
        Workload("small-fft", 256, lambda: [Job("fft", signal_of(1024))]),
        Workload("small-sum", 256, lambda: [row_sums(4, 1024)]),
        Workload("medium-solve", 64, lambda: [solve(64)]),
        Workload("medium-matmul", 64, lambda: [product(256)]),
        Workload("single-solve", 1, lambda: [solve()]),
        Workload("signatures", 256, fifty_signatures),
        Workload("pipeline", 256, lambda: [Job(PIPELINE_NAME, real(8, 512))]),
        Workload("bulk-solve", 4, lambda: [solve(16384)]),
        Workload("bulk-fft", 4, lambda: [Job("fft", signal_of(8192, 1024))]),
        Workload("bulk-matmul", 4, lambda: [product(4096)]),
        Workload("bulk-sum", 4, lambda: [row_sums(16384, 4096)]),
    ]
}
