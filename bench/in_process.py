#!/usr/bin/env python3
"""One job at a time through Warpline, beside the same call in the client's own process.

    in_process.py [--port 8080]

NumPy has every core. PyTorch runs on the GPU: once from and to ordinary host memory, and once on tensors that are on
the device and stay there. Each figure is a median, in milliseconds. Needs what service.py needs.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np

from baseline_server import TorchEngine
from clients import Connection, check, save_pipeline
from workloads import REFERENCE, WORKLOADS, Job

ROWS = ["small-solve", "small-fft", "pipeline", "medium-solve", "medium-matmul"]
MIN_CALLS = 3
MIN_SECONDS = 0.2
WARM_UP_SECONDS = 3


def median_millis(call: Callable[[], object], seconds: float = MIN_SECONDS) -> float:
    call()
    taken: list[float] = []
    until = time.perf_counter() + seconds
    while (began := time.perf_counter()) < until or len(taken) < MIN_CALLS:
        call()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken) * 1e3


def ways_to_run(job: Job, port: int, engine: TorchEngine) -> list[Callable[[], object]]:
    op = job.name
    arrays = [np.ascontiguousarray(array) for array in job.arrays]
    resident = [engine.torch.from_numpy(array).cuda() for array in arrays]
    job.require_right(engine.run(op, arrays))

    def on_device() -> None:
        engine.ops[op](*resident)
        engine.torch.cuda.synchronize()

    return [Connection(port, job).call, lambda: REFERENCE[job.op](*arrays), lambda: engine.run(op, arrays), on_device]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    args = parser.parse_args()
    engine = TorchEngine()
    save_pipeline(args.port)
    median_millis(Connection(args.port, WORKLOADS[ROWS[0]].jobs[0]).call, WARM_UP_SECONDS)
    print(f"{'ms':14}", *(f"{way:>16}" for way in ["warpline", "numpy", "torch, from host", "torch, on device"]))
    for load in WORKLOADS.values():
        if load.name in ROWS or load.bulk:
            check(args.port, load)
            ways = ways_to_run(load.jobs[0], args.port, engine)
            print(f"{load.name:14}", *(f"{median_millis(way):16.3f}" for way in ways))


if __name__ == "__main__":
    main()
