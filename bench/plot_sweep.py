#!/usr/bin/env python3
"""Draws the CSV of sweep.py: for each operation and dtype, the time per matrix against its size."""

import argparse
import csv
import itertools
from pathlib import Path

import matplotlib.pyplot as plt

LINES = {
    "torch": ("PyTorch", "o-", "tab:orange"),
    "cupy": ("CuPy", "s-", "tab:green"),
    "warpline": ("Warpline", "D-", "tab:blue"),
    "floor": ("Copying the bytes", "--", "gray"),
}
COLUMNS = 2
TICKS = [1, 2, 4, 8, 16, 32, 64, 128]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    rows = csv.DictReader(args.sweep.read_text().splitlines())
    panels = {
        title: list(group) for title, group in itertools.groupby(rows, lambda row: f"{row['op']}, {row['dtype']}")
    }

    down = -(-len(panels) // COLUMNS)
    figure = plt.figure(figsize=(5 * COLUMNS, 3.6 * down), layout="constrained")
    for number, (title, points) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(down, COLUMNS, number, title=title, xlabel="Order", ylabel="Nanoseconds per matrix")
        sizes = [int(point["size"]) for point in points]
        for column, (label, style, colour) in LINES.items():
            nanos = [float(point[column]) * 1e6 / int(point["batch"]) for point in points]
            axes.loglog(sizes, nanos, style, color=colour, label=label, markersize=3)
        axes.set_xticks(TICKS, [str(tick) for tick in TICKS])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(args.picture)


if __name__ == "__main__":
    main()
