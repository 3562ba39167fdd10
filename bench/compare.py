#!/usr/bin/env python3
"""The rows of service.py on two builds of Warpline, in alternating samples, so that drift favours neither.

    compare.py OLD_JAR [--jar JAR] [--only small-solve,bulk-fft] [--samples 5]

Each cell has the median of the one-second samples, and their range. Both services run throughout, so on a GPU set
WARPLINE_DEVICE_MEMORY to leave room for two.
"""

import argparse
from pathlib import Path
from statistics import median

from clients import check, save_pipeline, time_with_threads, time_with_wrk
from launcher import add_jar_option, launched
from workloads import WORKLOADS, Workload

FIRST_WARM_UP_SECONDS = 8
WARM_UP_SECONDS = 2


def rates_of(load: Workload, ports: list[int], warm_up_seconds: int, samples: int) -> list[list[float]]:
    timer = time_with_threads if load.bulk else time_with_wrk
    rates: dict[int, list[float]] = {port: [] for port in ports}
    for port in ports:
        check(port, load)
        timer([port], load, warm_up_seconds)
    for sample in range(samples):
        for port in reversed(ports) if sample % 2 else ports:
            rates[port].append(timer([port], load, 1)["rate"])
    return list(rates.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old_jar", type=Path)
    add_jar_option(parser)
    parser.add_argument("--only", default="")
    parser.add_argument("--samples", type=int, default=5)
    args = parser.parse_args()
    loads = [load for load in WORKLOADS.values() if not args.only or load.name in args.only.split(",")]
    with launched(args.old_jar) as old, launched(args.jar) as new:
        ports = [old.port, new.port]
        for port in ports:
            save_pipeline(port)
        print(f"{'jobs/s':14} {'old':>32} {'new':>32} {'ratio':>6}")
        for index, load in enumerate(loads):
            before, after = rates_of(load, ports, WARM_UP_SECONDS if index else FIRST_WARM_UP_SECONDS, args.samples)
            cells = (f"{median(rates):,.1f} ({min(rates):,.0f} to {max(rates):,.0f})" for rates in (before, after))
            print(f"{load.name:14}", *(f"{cell:>32}" for cell in cells), f"{median(after) / median(before):6.2f}")


if __name__ == "__main__":
    main()
