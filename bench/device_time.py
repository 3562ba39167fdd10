"""Times a case on the GPU: in PyTorch and CuPy with events, and in Warpline by its Server-Timing."""

import json
import math
import re
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

import cupy as cp
import torch

from clients import PATIENCE_SECONDS, fetch
from device_cases import Case, Peer, noise
from workloads import npy_of, read_npy

MAX_SAMPLES = 30
MAX_RELATIVE_ERROR = 1e-3


class Times(NamedTuple):
    """In milliseconds. `floor` is what a device copy takes for the bytes that must be read and written."""

    floor: float
    torch: float
    cupy: float
    warpline: float
    wall: float

    def ratio(self) -> float:
        return min(peer for peer in (self.torch, self.cupy) if not math.isnan(peer)) / self.warpline


class Stopwatch:
    def __init__(self, port: int, seconds: float) -> None:
        """Each figure is the median of what fits in `seconds`, after one call to warm up."""
        self.port, self.seconds = port, seconds
        block = noise(1 << 28)
        self.bytes_per_ms: float = 2 * block.nbytes / self.time_peer(torch.empty_like(block).copy_, [block])

    def describe(self) -> str:
        return f"{torch.cuda.get_device_name()}, device copy {self.bytes_per_ms / 1e9:.2f} TB/s; times in ms"

    def measure(self, case: Case) -> Times:
        inputs = {name: value.contiguous() for name, value in case.make().items()}
        tensors, arrays = list(inputs.values()), [cp.asarray(value) for value in inputs.values()]
        result = case.with_cupy(*arrays)
        outputs = [torch.as_tensor(output) for output in (result if isinstance(result, tuple) else [result])]
        return Times(
            sum(tensor.nbytes for tensor in tensors + outputs) / self.bytes_per_ms,
            self.time_peer(case.with_torch, tensors) if case.with_torch else math.nan,
            self.time_peer(case.with_cupy, arrays),
            *self.time_warpline(case, inputs, outputs[case.checked[1]]),
        )

    def median(self, sample: Callable[[], float]) -> float:
        sample()
        until = time.perf_counter() + self.seconds
        times = [sample()]
        while time.perf_counter() < until and len(times) < MAX_SAMPLES:
            times.append(sample())
        return statistics.median(times)

    def time_peer(self, peer: Peer, arguments: list[Any]) -> float:
        def sample() -> float:
            start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            start.record()
            peer(*arguments)
            stop.record()
            torch.cuda.synchronize()
            return float(start.elapsed_time(stop))

        return self.median(sample)

    def time_warpline(self, case: Case, inputs: dict[str, Any], expected: Any) -> tuple[float, float]:
        for name, value in inputs.items():
            fetch(self.port, f"/v1/tensors/bench-{name}", npy_of(value.cpu().numpy()), "PUT")
        job = case.job | {"inputs": {name: {"tensor": f"bench-{name}"} for name in inputs}, "store": "bench-out"}
        request = Request(f"http://127.0.0.1:{self.port}/v1/jobs", json.dumps(job).encode(), {"Prefer": "compiled"})
        walls: list[float] = []
        stored: dict[str, Any] = {}

        def sample() -> float:
            began = time.perf_counter()
            with urlopen(request, timeout=PATIENCE_SECONDS) as response:
                stored.update(json.load(response)["outputs"])
            walls.append((time.perf_counter() - began) * 1e3)
            return float(re.findall(r"compute;dur=([\d.]+)", response.headers["Server-Timing"])[0])

        compute = self.median(sample)
        got = torch.from_numpy(read_npy(fetch(self.port, f"/v1/tensors/{stored[case.checked[0]]['tensor']}"))).cuda()
        for name in [f"bench-{name}" for name in inputs] + [output["tensor"] for output in stored.values()]:
            fetch(self.port, f"/v1/tensors/{name}", method="DELETE")
        difference = got - expected if case.signed else got.abs() - expected.abs()
        error = float(difference.abs().double().norm() / expected.abs().double().norm())
        if got.shape != expected.shape or not error < MAX_RELATIVE_ERROR:
            raise RuntimeError(f"wrong answer to {case.job}: relative error {error:.1e}")
        return compute, statistics.median(walls[1:])
