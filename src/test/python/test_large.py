"""Needs a GPU, 16 GiB of memory, and a service with WARPLINE_MAX_REQUEST_SIZE=4G. LARGE=1 turns it on."""

import itertools
import os
import subprocess

import numpy as np
import pytest

from client import close, random, run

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


SMOOTH = {2**a * 3**b * 5**c * 7**d for a, b, c, d in itertools.product(range(18), range(12), range(8), range(7))}


@pytest.mark.parametrize("lengths", [range(2, 4002), sorted(SMOOTH)[1:721]], ids=["any", "planned"])
def test_device_memory_levels_off_over_ever_new_lengths(lengths):
    """The first half of the lengths fills the caches and loads most of cuFFT's code. The rest adds next to nothing."""
    readings = [used_mib()]
    for group in np.split(np.random.default_rng(1).permutation(lengths), 8):
        for length in group:
            x = random((length,), "complex64")
            close(run("fft", x), np.fft.fft(np.complex128(x)), "complex64", roundings=64)
        readings.append(used_mib())
    print("MiB in use after each eighth:", readings)
    assert readings[-1] - readings[4] <= 32, readings
