#!/usr/bin/env python3
"""Seeded random calls from the whole catalogue, each timed beside the best of JAX (jit), PyTorch and CuPy.

    random_cases.py [--seed 1] [--cases 300] [--only 17,42] [--ops solve,fft] [--mib 64 512] [--csv FILE]

A case draws its operation, all being equally likely, and then a dtype, a shape, axes and a layout. Its largest array
has a size in the range of --mib, except that a batch of factorisations may be as small as one matrix. Times, `ratio`
and `net` are those of programs.py, and Warpline's answer is checked against the peers'. A case depends on the seed
and its number alone, so --only repeats it. `--peers numpy --mib 0.1 1` needs no GPU.
"""

import argparse
import csv
import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import batched, pairwise
from typing import Any

import numpy as np

from cases import FAMILIES, Case, Draw, Operand
from program_rows import Data
from programs import Engine, engine, net_of, round_trip

# So many cases are uploaded and compiled side by side. They are timed one by one, with nothing else running.
WAVE = 14
# For the outputs that were checked to be freed, which would delay the first case.
SETTLING_SECONDS = 0.6
WARM_UP_SEED, WARM_UP_WAVES = 0, 3
WARM_UP_ROUNDS, WARM_UP_CALLS = 4, 5000
SAMPLING_SECONDS = 0.04
MAX_SAMPLES = 25
MAX_CHECKED_ELEMENTS = 1 << 20
MAX_RELATIVE_ERROR = 2e-3
LISTED = 20
BANDS = [0, 0.5, 0.7, 0.9, 1.1, 1.5, 2, 4, 10, math.inf]


@dataclass
class Trial:
    """``calls`` has the engines that can run the case, and ``times`` their milliseconds."""

    number: int
    description: str
    calls: dict[str, Callable[[], Any]] = field(default_factory=dict)
    times: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    net: float = math.nan

    def __str__(self) -> str:
        times = " ".join(f"{name} {ms:.3f}" for name, ms in self.times.items())
        return f"{self.number:4} {self.net:7.2f}  {self.description}  | {times} {' '.join(self.notes)}"


def draw(seed: int, number: int, ops: Sequence[str], mib: Sequence[float]) -> tuple[str, Case]:
    rng = np.random.default_rng([seed, number])
    op = ops[int(rng.integers(len(ops)))]
    return op, FAMILIES[op](Draw(rng, op, int(2 ** (20 + rng.uniform(*np.log2(mib))))))


def call_of(name: str, e: Engine, case: Case) -> Callable[[], Any]:
    """Puts the inputs on the engine's device."""
    function, xp = case.spellings.get(name) or case.function, e.xp
    views = [operand.view for operand in case.operands]
    inputs = [e.put(operand.stored) for operand in case.operands]
    e.wait(inputs)

    def as_tuple(*stored: Any) -> tuple[Any, ...]:
        result = function(xp, *(view(xp, x) for view, x in zip(views, stored, strict=True)))
        return tuple(result) if isinstance(result, tuple | list) else (result,)

    compiled = e.compile(as_tuple)

    def call() -> Any:
        e.wait(outputs := compiled(*inputs))
        return outputs

    return call


def sample_of(output: Data) -> Data:
    return output.flat[:: 1 + 2 * (output.size // MAX_CHECKED_ELEMENTS)].astype(np.complex128)


def agree(ours: Data, theirs: Data) -> bool:
    """Where either is not finite, neither may be."""
    if ours.shape != theirs.shape:
        return False
    tolerance = MAX_RELATIVE_ERROR * (10 if ours.dtype == np.float16 else 1)
    ours, theirs = sample_of(ours), sample_of(theirs)
    finite = np.isfinite(theirs)
    error = np.linalg.norm(ours[finite] - theirs[finite])
    return bool((np.isfinite(ours) == finite).all() and error <= tolerance * np.linalg.norm(theirs[finite]))


def in_double(case: Case) -> list[Data]:
    return [np.asarray(case.function(np, *(x.view(np, x.stored.astype("float64")) for x in case.operands)))]


def prepare(number: int, make: Callable[[int], tuple[str, Case]], engines: dict[str, Engine]) -> Trial:
    """Makes each engine's first call. Warpline comes first, and one peer that agrees with it is enough."""
    op, case = make(number)
    trial = Trial(number, f"{op} {' '.join(map(str, case.operands))} {case.options}".strip())
    unconfirmed: list[Data] = []
    for name, e in engines.items():
        if case.spellings.get(name, case.function) is None:
            continue
        try:
            call = call_of(name, e, case)
            outputs = call()
            if name == "warpline" or unconfirmed:
                got = case.comparable([e.get(output) for output in outputs])
                got = got if name == "warpline" or not case.peers_drift else in_double(case)
                is_confirmed = name != "warpline" and all(map(agree, unconfirmed, got))
                unconfirmed = [] if is_confirmed else unconfirmed or got
            trial.calls[name] = call
        except Exception as failure:  # A peer may lack the function, its dtype or the memory.
            trial.notes.append(f"{name} {'FAILED' if name == 'warpline' else 'cannot'}: {str(failure)[:60]!r}")
    if unconfirmed and len(trial.calls) > 1:
        trial.notes.append("WRONG ANSWER")
        del trial.calls["warpline"]
    return trial


def milliseconds(call: Callable[[], Any], best: float) -> float:
    """The median. A call that takes long, and several times the best so far, is not repeated."""
    times: list[float] = []
    while len(times) < 3 or (sum(times[1:]) < SAMPLING_SECONDS and len(times) < MAX_SAMPLES):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
        if len(times) > 1 and times[-1] > max(SAMPLING_SECONDS, 3e-3 * best):
            break
    return statistics.median(times[1:]) * 1e3


def run(
    numbers: Sequence[int], make: Callable[[int], tuple[str, Case]], engines: dict[str, Engine], trip: float
) -> Iterator[Trial]:
    """A case that Warpline fails has a net of 0, and one that no peer can run has none."""
    with ThreadPoolExecutor(WAVE) as threads:
        for wave in batched(numbers, WAVE):
            trials = list(threads.map(partial(prepare, make=make, engines=engines), wave))
            time.sleep(SETTLING_SECONDS)
            for trial in trials:
                for name, call in trial.calls.items():
                    trial.times[name] = milliseconds(call, min(trial.times.values(), default=math.inf))
                trial.calls.clear()
                if peers := [ms for name, ms in trial.times.items() if name != "warpline"]:
                    trial.net = net_of(min(peers), trial.times.get("warpline", math.inf), trip)
                yield trial
            for e in engines.values():
                e.free()


def warm_up(e: Engine, mib: Sequence[float]) -> None:
    """The JVM compiles a job's path after thousands of them, and again after the first jobs of other kinds."""
    others = partial(draw, WARM_UP_SEED, ops=sorted(FAMILIES), mib=mib)
    list(run(range(WARM_UP_WAVES * WAVE), others, {"warpline": e}, 0))
    for _ in range(WARM_UP_ROUNDS):
        call = call_of("warpline", e, Case([Operand(np.ones(1 << 23, "float32"))], lambda xp, x: -x))
        e.get(call()[0])
        for _ in range(WARM_UP_CALLS):
            call()


def summarise(trials: list[Trial]) -> None:
    timed = sorted((trial for trial in trials if not math.isnan(trial.net)), key=lambda trial: trial.net)
    nets = [trial.net for trial in timed]
    print("The worst:", *timed[:LISTED], sep="\n")
    for low, high in pairwise(BANDS):
        print(f"net from {low:4}: {sum(low <= net < high for net in nets):4}")
    share = sum(net >= 0.9 for net in nets) / len(nets)
    print(f"{len(nets)} of {len(trials)} have a peer; {share:.1%} at 0.9 or more; median {statistics.median(nets):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--only", default="", help="the numbers of some cases")
    parser.add_argument("--ops", default=",".join(sorted(FAMILIES)), help="the operations to draw from")
    parser.add_argument("--mib", type=float, nargs=2, default=[64, 512])
    parser.add_argument("--peers", default="torch,cupy,jax")
    parser.add_argument("--csv", type=argparse.FileType("w"), help="gets a line for each case")
    args = parser.parse_args()
    engines = {name: engine(name) for name in ["warpline", *args.peers.split(",")]}
    make = partial(draw, args.seed, ops=args.ops.split(","), mib=args.mib)
    warm_up(engines["warpline"], args.mib)
    trip = round_trip(engines["warpline"])
    print(f"round-trip {trip:.3f} ms\ncase     net")
    numbers = [int(number) for number in args.only.split(",") if number] or range(args.cases)
    trials = []
    for trial in run(numbers, make, engines, trip):
        print(trial, flush=True)
        trials.append(trial)
    summarise(trials)
    if args.csv:
        rows = [[t.number, t.description, t.net, *(t.times.get(name, "") for name in engines)] for t in trials]
        csv.writer(args.csv).writerows([["case", "call", "net", *engines], *rows])


if __name__ == "__main__":
    main()
