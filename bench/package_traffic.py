#!/usr/bin/env python3
"""The soak's clients of the Python package. Each is a process that works until it is killed, and prints each outcome.

package_traffic.py shared|lazy|loops URL
"""

import random
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import warpline as wl

from traffic import PAUSE_AFTER_REFUSAL_SECONDS
from workloads import Job, real, row_sums, signal_of, solve

LIFE_SECONDS = (2, 10)

TTL_SECONDS = 15
"""For so long the service keeps the arrays of a client that has vanished."""

JOBS_IN_A_REGION = 20


def insist[T](call: Callable[[], T]) -> T:
    while True:
        try:
            return call()
        except wl.ServiceError as error:
            if error.status != 429:
                raise
            print("refused with 429")
            time.sleep(PAUSE_AFTER_REFUSAL_SECONDS)


def shared_copy(array: np.ndarray) -> np.ndarray:
    shared = insist(lambda: wl.shared_empty(array.shape, array.dtype))
    shared[...] = array
    return shared


@contextmanager
def rewriting(arrays: list[np.ndarray]) -> Iterator[None]:
    is_over = threading.Event()

    def rewrite() -> None:
        while not is_over.is_set():
            for array in arrays:
                np.negative(array, out=array)

    thread = threading.Thread(target=rewrite)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def use_shared_memory(_: str) -> None:
    makers: list[Callable[[], Job]] = [
        lambda: solve(4096),
        lambda: Job("fft", signal_of(2048, 1024)),
        lambda: row_sums(1024, 4096),
        lambda: solve(3),
    ]
    job = random.choice(makers)()
    arrays, out = [shared_copy(array) for array in job.arrays], shared_copy(job.expected)
    for _turn in range(JOBS_IN_A_REGION):
        out[...] = 0
        job.require_right(insist(lambda: wl.run(job.name, *arrays, out=out, **job.params)))
        print("right from shared arrays")
    job.require_right(insist(lambda: wl.run(job.name, *job.arrays, out=None, **job.params)))
    print("right from ordinary arrays")
    with rewriting(arrays):
        insist(lambda: wl.run("abs", arrays[0]))
    print("rewritten during the job")


def use_lazy_arrays(_: str) -> None:
    def smooth(xp: Any, x: Any) -> Any:
        return (xp.roll(x, 1, axis=0) + x + xp.roll(x, -1, axis=1)) / 3 + xp.mean(x)

    expected = real(1024, 1024)
    history = [wl.asarray(expected)]
    for _step in range(3):
        expected = smooth(np, expected)
        history.append(smooth(wl, history[-1]))
        insist(lambda: wl.eval(history[-1]))
    np.testing.assert_allclose(insist(lambda: np.asarray(history[-1])), expected, rtol=0, atol=1e-5)
    print("right from lazy arrays")


def use_loops(url: str) -> None:
    """Its time-out closes the connection in the middle of the long loop."""

    def count_to(end: float) -> np.ndarray:
        (x,) = wl.while_loop(lambda x: wl.min(x) < end, lambda x: (x + 1,), (wl.asarray(start),), max_trips=10**7)
        return np.asarray(x)

    start = np.arange(1000.0) % random.randrange(2, 100)
    wl.connect(url, retry_for=0, ttl=TTL_SECONDS)
    np.testing.assert_array_equal(insist(lambda: count_to(50)), start + 50)
    print("right from a loop")
    wl.connect(url, retry_for=0, ttl=TTL_SECONDS, timeout=random.uniform(0.05, 0.5))
    try:
        insist(lambda: count_to(np.inf))
    except wl.UnreachableError:
        print("left in a loop")


KINDS = {"shared": use_shared_memory, "lazy": use_lazy_arrays, "loops": use_loops}


def run_and_kill(kind: str, url: str, seconds: int) -> Counter[str]:
    """Starts one client after another."""
    outcomes: Counter[str] = Counter()
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        with subprocess.Popen([sys.executable, "-u", __file__, kind, url], stdout=subprocess.PIPE, text=True) as client:
            try:
                printed, ending = client.communicate(timeout=min(left, random.uniform(*LIFE_SECONDS)))[0], "FAILED"
            except subprocess.TimeoutExpired:
                client.kill()
                printed, ending = client.communicate()[0], "killed"
        outcomes.update([*filter(None, printed.splitlines()), f"{ending}: a client of {kind}"])
    return outcomes


if __name__ == "__main__":
    wl.connect(sys.argv[2], retry_for=0, ttl=TTL_SECONDS)
    while True:
        KINDS[sys.argv[1]](sys.argv[2])
