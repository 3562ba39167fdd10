#!/usr/bin/env python3
"""End-to-end speed over loopback HTTP: a running Warpline beside the Python baselines, in one run.

    service.py [--port 8080] [--only small-solve,bulk-fft] [--baselines torch:4,torch:8,numpy:12]

Every server's answer is checked against NumPy before it is timed, and any failed request voids
the figure, which is the median of three samples. The ratio is against the best baseline of that
row. "echo" is what a bare socket moves with the same bytes in and out and no work. Needs wrk,
aiohttp, uvloop, SciPy and, for the torch baselines, a GPU. A full run takes about four minutes.
"""

import argparse
import io
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

rng = np.random.default_rng()
REFERENCE: dict[str, Callable[..., np.ndarray]] = {
    "solve": np.linalg.solve,
    "fft": np.fft.fft,
    "matmul": np.matmul,
    "sum": lambda x: x.sum(-1),
}
WRK_SCRIPT = """
wrk.method, wrk.headers["Content-Type"] = "POST", "application/x-npy"
wrk.body = io.open("%s", "rb"):read("*a")
function done(s, latency)
  local e = s.errors
  print(string.format('{"rate":%%f,"p50":%%f,"p99":%%f,"failed":%%d}', s.requests / s.duration * 1e6,
    latency:percentile(50), latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def real(*shape: int) -> np.ndarray:
    return rng.standard_normal(shape, np.float32)


def signal_of(*shape: int) -> np.ndarray:
    return real(*shape, 2).view(np.complex64)[..., 0]


def systems(*batch: int) -> list[np.ndarray]:
    """Well conditioned, with rows reversed so that pivoting is needed."""
    return [(real(*batch, 32, 32) + 16 * np.eye(32, dtype=np.float32))[..., ::-1, :], real(*batch, 32, 1)]


@dataclass
class Workload:
    name: str
    op: str
    connections: int
    make: Callable[[], list[np.ndarray]]

    @cached_property
    def arrays(self) -> list[np.ndarray]:
        return self.make()

    @cached_property
    def expected(self) -> np.ndarray:
        return REFERENCE[self.op](*self.arrays)

    @cached_property
    def body(self) -> bytes:
        out = io.BytesIO()
        for array in self.arrays:
            np.save(out, np.ascontiguousarray(array))
        return out.getvalue()

    @property
    def path(self) -> str:
        return f"/v1/ops/{self.op}" + ("?axis=-1" if self.op == "sum" else "")

    @property
    def bulk(self) -> bool:
        return self.name.startswith("bulk")


WORKLOADS = [
    Workload("small-solve", "solve", 256, systems),
    Workload("small-fft", "fft", 256, lambda: [signal_of(1024)]),
    Workload("small-sum", "sum", 256, lambda: [real(4, 1024)]),
    Workload("medium-solve", "solve", 64, lambda: systems(64)),
    Workload("medium-matmul", "matmul", 64, lambda: [real(256, 256), real(256, 256)]),
    Workload("single-solve", "solve", 1, systems),
    Workload("bulk-solve", "solve", 4, lambda: systems(16384)),
    Workload("bulk-fft", "fft", 4, lambda: [signal_of(8192, 1024)]),
    Workload("bulk-matmul", "matmul", 4, lambda: [real(4096, 4096), real(4096, 4096)]),
    Workload("bulk-sum", "sum", 4, lambda: [real(16384, 4096)]),
]


def read_message(stream: io.BufferedReader, into: memoryview) -> tuple[bytes, memoryview]:
    first, length = stream.readline(), 0
    while (line := stream.readline()).strip():
        if line.lower().startswith(b"content-length:"):
            length = int(line.split(b":")[1])
    stream.readinto(into[:length])
    return first, into[:length]


class Connection:
    def __init__(self, port: int, load: Workload) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream, self.body = self.socket.makefile("rb"), load.body
        self.answer = memoryview(bytearray(load.expected.nbytes + 65536))
        self.head = (
            f"POST {load.path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-npy\r\n"
            f"Content-Length: {len(load.body)}\r\n\r\n"
        ).encode()

    def call(self) -> memoryview:
        self.socket.sendall(self.head)
        self.socket.sendall(self.body)
        status, answer = read_message(self.stream, self.answer)
        if b" 200 " not in status:
            raise RuntimeError(f"{status!r}: {bytes(answer[:300])!r}")
        return answer


def check(port: int, load: Workload) -> None:
    require_right(np.load(io.BytesIO(Connection(port, load).call())), load)


def require_right(got: np.ndarray, load: Workload) -> None:
    error = np.linalg.norm(got - load.expected) / np.linalg.norm(load.expected)
    if got.shape != load.expected.shape or not error < 2e-5:
        raise RuntimeError(f"wrong answer: shape {got.shape}, relative error {error:.1e}")


def time_with_wrk(ports: list[int], load: Workload, seconds: int, prefer: str = "") -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "body").write_bytes(load.body)
        Path(folder, "post.lua").write_text(WRK_SCRIPT % f"{folder}/body")
        shape = [f"-t{min(4, load.connections)}", f"-c{load.connections}", f"-d{seconds}", "--timeout=20"]
        shape += ["-H", f"Prefer: {prefer}"] if prefer else []
        url = f"http://127.0.0.1:{ports[0]}{load.path}"
        result: dict[str, float] = json.loads(
            subprocess.check_output(["wrk", *shape, "-s", f"{folder}/post.lua", url]).splitlines()[-1]
        )
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests failed")
    return result


def time_with_threads(ports: list[int], load: Workload, seconds: int) -> dict[str, float]:
    workers = ports[1:] or ports
    connections = [Connection(workers[i % len(workers)], load) for i in range(load.connections)]
    times: list[float] = []
    failures: list[Exception] = []

    def drive(connection: Connection) -> None:
        try:
            while (began := time.perf_counter()) < start + seconds:
                connection.call()
                times.append((time.perf_counter() - began) * 1e6)
        except (OSError, RuntimeError) as failure:
            failures.append(failure)

    threads = [threading.Thread(target=drive, args=(c,)) for c in connections]
    start = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return {
        "rate": len(times) / (time.perf_counter() - start),
        "p50": float(np.median(times)),
        "p99": float(np.percentile(times, 99)),
    }


def measure(label: str, ports: list[int], load: Workload, warm: int, seconds: int) -> float:
    """`ports` is the server's port, then those of its workers, if it has any."""
    timer = time_with_threads if load.bulk else time_with_wrk
    try:
        if label != "echo":
            check(ports[0], load)
        timer(ports, load, warm)
        result = sorted((timer(ports, load, seconds) for _ in range(3)), key=lambda sample: sample["rate"])[1]
    except (OSError, RuntimeError, ValueError, EOFError) as failure:
        print(f"  {load.name:14} {label:9} FAILED {failure}")
        return float("nan")
    latency = f"p50 {result['p50']:8.0f} us  p99 {result['p99']:8.0f} us"
    print(f"  {load.name:14} {label:9} {result['rate']:11.1f} jobs/s  {latency}")
    return result["rate"]


@contextmanager
def baseline(spec: str, port: int) -> Iterator[list[int]]:
    engine, workers = spec.split(":")
    script = Path(__file__).with_name("baseline_server.py")
    command = [sys.executable, str(script), "--engine", engine, "--workers", workers, "--port", str(port)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
    try:
        assert process.stdout is not None
        for _ in range(int(workers)):
            process.stdout.readline()
        yield list(range(port, port + 1 + int(workers)))
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def echo_server(load: Workload) -> int:
    listener = socket.create_server(("127.0.0.1", 0))
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % load.expected.nbytes + bytes(load.expected.nbytes)

    def talk(peer: socket.socket) -> None:
        stream, into = peer.makefile("rb"), memoryview(bytearray(len(load.body)))
        while read_message(stream, into)[0]:
            peer.sendall(answer)

    def accept() -> None:
        while True:
            threading.Thread(target=talk, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return int(listener.getsockname()[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=8080, help="Warpline's port on 127.0.0.1; 0 leaves it out")
    parser.add_argument("--only", default="")
    parser.add_argument("--baselines", default="torch:4,torch:8,numpy:12")
    parser.add_argument("--seconds", type=int, default=1, help="of each sample")
    args = parser.parse_args()
    loads = [w for w in WORKLOADS if not args.only or w.name in args.only.split(",")]

    ours: dict[str, float] = {}
    echo: dict[str, float] = {}
    theirs: dict[str, dict[str, float]] = {w.name: {} for w in loads}
    for index, load in enumerate(loads):
        if args.port:
            ours[load.name] = measure("warpline", [args.port], load, 3 if index else 8, args.seconds)
        if load.bulk:
            echo[load.name] = measure("echo", [echo_server(load)], load, 1, args.seconds)
    for index, spec in enumerate(filter(None, args.baselines.split(","))):
        with baseline(spec, 18100 + 100 * index) as ports:
            for load in loads:
                theirs[load.name][spec] = measure(spec, ports, load, 1, args.seconds)

    print(f"\n{'jobs/s':14} {'warpline':>11} {'baseline':>11} {'which':9} {'ratio':>6} {'of echo':>8}")
    for name, rates in theirs.items():
        which, best = max(((s, r) for s, r in rates.items() if r > 0), key=lambda p: p[1], default=("-", np.nan))
        rate = ours.get(name, np.nan)
        share = f"{rate / echo[name]:8.0%}" if name in echo else ""
        print(f"{name:14} {rate:11.1f} {best:11.1f} {which:9} {rate / best:6.2f} {share}")


if __name__ == "__main__":
    main()
