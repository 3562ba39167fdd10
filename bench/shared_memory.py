#!/usr/bin/env python3
"""Bulk jobs through shared memory, one at a time, beside the bus, TCP, and PyTorch in the client's own process.

    shared_memory.py --socket PATH [--port 8080] [--only bulk-fft]

    bus       PyTorch copies the inputs from pinned memory while it copies an output back, and computes nothing
    shared    `warpline.run` from arrays of `shared_empty`, and into one
    ordinary  `warpline.run` over the same socket, from and to ordinary NumPy arrays
    tcp       A bare client that sends .npy, and reads each answer into the same memory
    torch     PyTorch on the same GPU, from and to ordinary NumPy arrays

Each figure is a median, in milliseconds, and each answer is checked against NumPy. Needs PyTorch and the package.
"""

import argparse
from collections.abc import Callable

import numpy as np
import warpline as wl

from baseline_server import TorchEngine
from clients import Connection
from in_process import median_millis
from package_traffic import shared_copy
from workloads import WORKLOADS, Job, read_npy

WARM_UP_SECONDS = 2
SAMPLE_SECONDS = 0.5


def bus_copies(job: Job, engine: TorchEngine) -> Callable[[], None]:
    torch = engine.torch
    sizes = sum(array.nbytes for array in job.arrays), job.expected.nbytes
    inputs, output = (torch.zeros(size, dtype=torch.uint8, pin_memory=True) for size in sizes)
    uploaded, computed = inputs.cuda(), output.cuda()
    up, down = torch.cuda.Stream(), torch.cuda.Stream()

    def copy() -> None:
        with torch.cuda.stream(up):
            uploaded.copy_(inputs, non_blocking=True)
        with torch.cuda.stream(down):
            output.copy_(computed, non_blocking=True)
        torch.cuda.synchronize()

    return copy


def measure(job: Job, port: int, engine: TorchEngine) -> dict[str, float]:
    op, params = job.name, job.params
    arrays = [np.ascontiguousarray(array) for array in job.arrays]
    shared = [shared_copy(array) for array in arrays]
    out = wl.shared_empty(job.expected.shape, job.expected.dtype)
    connection = Connection(port, job)
    ways: dict[str, Callable[[], np.ndarray]] = {
        "shared": lambda: wl.run(op, *shared, out=out, **params),
        "ordinary": lambda: wl.run(op, *arrays, out=None, **params),
        "torch": lambda: engine.run(op, arrays),
    }
    median_millis(ways["shared"], WARM_UP_SECONDS)
    millis = {"bus": median_millis(bus_copies(job, engine), SAMPLE_SECONDS)}
    for name, way in ways.items():
        millis[name] = median_millis(way, SAMPLE_SECONDS)
        out[...] = 0
        job.require_right(way())
    job.require_right(read_npy(connection.call()))
    return millis | {"tcp": median_millis(connection.call, SAMPLE_SECONDS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--socket", required=True, help="the service's WARPLINE_SOCKET")
    parser.add_argument("--port", type=int, default=8080, help="its port on 127.0.0.1")
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    wl.connect(f"unix:{args.socket}")
    engine = TorchEngine()
    columns = ["bus", "shared", "ordinary", "tcp", "torch"]
    print(f"{'ms':12}", *(f"{title:>10}" for title in [*columns, "shared/bus", "tcp/shared"]))
    for load in WORKLOADS.values():
        if load.bulk and (not args.only or load.name in args.only.split(",")):
            millis = measure(load.jobs[0], args.port, engine)
            ratios = millis["shared"] / millis["bus"], millis["tcp"] / millis["shared"]
            print(f"{load.name:12}", *(f"{figure:10.2f}" for figure in [*map(millis.get, columns), *ratios]))


if __name__ == "__main__":
    main()
