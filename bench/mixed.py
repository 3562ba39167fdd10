#!/usr/bin/env python3
"""The latency of small solves at a fixed rate: alone, and beside the bulk-matmul load of service.py.

    mixed.py [--port 8080] [--rate 5000] [--seconds 5] [--beside bulk-matmul]

Both answers are checked against NumPy first, and any failed request ends the run. The two kinds of sample alternate,
and the row has the one of three whose p99 is the median. It takes about a minute.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clients import check, time_with_threads, time_with_wrk
from workloads import WORKLOADS, Workload

SAMPLES = 3
WARM_UP_SECONDS = 5
LEAD_SECONDS = 2
"""The bulk load lasts this much longer, so that it covers the generator's start."""


def alone(port: int, small: Workload, rate: int, seconds: int) -> dict[str, float]:
    """The generator is a process of its own, so that it never waits for the bulk clients' interpreter."""
    with tempfile.NamedTemporaryFile() as body:
        Path(body.name).write_bytes(small.jobs[0].body)
        generator = [sys.executable, str(Path(__file__).with_name("fixed_rate.py")), small.jobs[0].path, body.name]
        options = [f"--port={port}", f"--rate={rate}", f"--seconds={seconds}"]
        sample: dict[str, float] = json.loads(subprocess.check_output(generator + options))
    return sample


def beside(port: int, small: Workload, bulk: Workload, rate: int, seconds: int) -> dict[str, float]:
    with ThreadPoolExecutor(1) as background:
        load = background.submit(time_with_threads, [port], bulk, seconds + LEAD_SECONDS)
        sample = alone(port, small, rate, seconds)
        if load.done():
            raise RuntimeError(f"the bulk load ended first: {load.result()}")
        return sample | {"bulk jobs/s": load.result()["rate"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1")
    parser.add_argument("--rate", type=int, default=5000, help="small solves a second")
    parser.add_argument("--seconds", type=int, default=5, help="of each sample")
    parser.add_argument("--beside", default="bulk-matmul", choices=[name for name in WORKLOADS if WORKLOADS[name].bulk])
    args = parser.parse_args()
    small, bulk = WORKLOADS["small-solve"], WORKLOADS[args.beside]
    check(args.port, small)
    check(args.port, bulk)
    time_with_wrk([args.port], small, WARM_UP_SECONDS)
    beside(args.port, small, bulk, args.rate, WARM_UP_SECONDS)

    samples: dict[str, list[dict[str, float]]] = {"alone": [], "beside": []}
    for _ in range(SAMPLES):
        samples["alone"].append(alone(args.port, small, args.rate, args.seconds))
        samples["beside"].append(beside(args.port, small, bulk, args.rate, args.seconds))
        for kind, taken in samples.items():
            print(f"  {kind:7}", "  ".join(f"{name} {value:.0f}" for name, value in taken[-1].items()))
    quiet, busy = (sorted(sample["p99"] for sample in taken)[SAMPLES // 2] for taken in samples.values())
    print(
        f"small-solve at {args.rate}/s: p99 {quiet:.0f} us alone, {busy:.0f} us beside {bulk.name}: {busy / quiet:.2f}x"
    )


if __name__ == "__main__":
    main()
