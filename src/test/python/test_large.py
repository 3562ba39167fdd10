"""Needs a GPU, 16 GiB of memory, and a service with WARPLINE_MAX_REQUEST_SIZE=4G. LARGE=1 turns it on."""

import itertools
import os
import subprocess

import numpy as np
import pytest

from client import close, random, run, save, step

pytestmark = pytest.mark.skipif(not os.environ.get("LARGE"), reason="LARGE is not set")


def test_more_elements_than_an_int_counts():
    x = np.ones(2**31 + 1001, "int8")
    x[2**31 + 7] = 9
    assert run("sum", x) == x.size + 8
    assert run("argmax", x) == 2**31 + 7
    assert run("topk", x, k=2)[1].tolist() == [2**31 + 7, 0]
    assert run("histogram", x, bins=2)[0].tolist() == [x.size - 1, 1]
    assert run("segment_sum", x, np.int64([0, 2**31 + 1, x.size])).tolist() == [2**31 + 1, 1008]
    assert run("take", x, np.int64([2**31 + 7])).tolist() == [9]


def used_mib():
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return sum(map(int, subprocess.check_output(query).split()))


def readings_over(shapes):
    readings = [used_mib()]
    for group in np.split(np.random.default_rng(1).permutation(shapes), 8):
        for shape, dtype in itertools.product(group.tolist(), ["complex64", "complex128"]):
            x = random(shape, dtype)
            close(run("fft", x), np.fft.fft(np.complex128(x)), dtype, roundings=64)
        readings.append(used_mib())
    print("MiB in use after each eighth:", readings)
    return readings


def test_device_memory_is_level_over_ever_new_lengths():
    """The first eighth loads the kernels."""
    readings = readings_over([(length,) for length in range(2, 2002)])
    assert readings[-1] - readings[1] <= 32, readings


def test_device_memory_is_level_while_plans_are_evicted():
    """These need more plans than the cache holds. The first round fills it, and the memory pool."""
    shapes = [(2**rows, length) for rows in range(8) for length in [*range(2, 33), 256, 4096]]
    filled = readings_over(shapes)[-1]
    assert max(readings_over(shapes)) - filled <= 32


# The first has between 2^31 and 2^32 distances.
@pytest.mark.parametrize("n", [60_000, 290_000])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_a_sum_over_a_very_large_broadcast(axis, n):
    """All distances between the points 0 to n - 1, whose sums are whole numbers that float64 holds."""
    save(
        "distances",
        ["a", "b"],
        step("differences", "subtract", a="a", b="b"),
        step("distances", "abs", x="differences"),
        step("totals", "sum", {"axis": axis}, x="distances"),
    )
    points = np.arange(n)
    totals = (points * (points + 1) + (n - 1 - points) * (n - points)) // 2
    got = run("distances", np.float64(points)[:, None], np.float64(points))
    np.testing.assert_array_equal(got, totals.sum() if axis is None else totals)
