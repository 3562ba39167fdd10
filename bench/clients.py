"""Sends jobs to a server on 127.0.0.1, and times them."""

import io
import json
import re
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np

from workloads import PIPELINE, PIPELINE_NAME, Job, Workload, read_npy

PATIENCE_SECONDS = 120
LOAD_SCRIPT = Path(__file__).with_name("load.lua")


def fetch(port: int, path: str, body: bytes | None = None, method: str | None = None) -> bytes:
    with urlopen(Request(f"http://127.0.0.1:{port}{path}", body, method=method), timeout=PATIENCE_SECONDS) as response:
        answer: bytes = response.read()
    return answer


def total(metrics: bytes, name: str, label: str = "") -> float:
    """The sum of those series of a scrape whose labels have this text."""
    series = re.findall(rf"^{name}(\{{.*}})? (\S+)$", metrics.decode(), re.MULTILINE)
    if not series:
        raise RuntimeError(f"there is no metric {name}")
    return sum(float(value) for labels, value in series if label in labels)


def save_pipeline(port: int) -> None:
    fetch(port, f"/v1/pipelines/{PIPELINE_NAME}", json.dumps(PIPELINE).encode(), "PUT")


def head_of(path: str, length: int, headers: dict[str, str]) -> bytes:
    fields = {"Host": "localhost", "Content-Type": "application/x-npy", "Content-Length": str(length)} | headers
    return "\r\n".join(
        [f"POST {path} HTTP/1.1", *(f"{name}: {text}" for name, text in fields.items()), "\r\n"]
    ).encode()


def read_message(stream: io.BufferedReader, into: memoryview) -> tuple[bytes, memoryview]:
    first, length = stream.readline(), 0
    while (line := stream.readline()).strip():
        if line.lower().startswith(b"content-length:"):
            length = int(line.split(b":")[1])
    stream.readinto(into[:length])
    return first, into[:length]


class Connection:
    """Sends one job over and over, and reads each answer into the same memory."""

    def __init__(self, port: int, job: Job) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream, self.body = self.socket.makefile("rb"), job.body
        self.answer = memoryview(bytearray(job.expected.nbytes + 65536))
        self.head = head_of(job.path, len(job.body), {})

    def call(self) -> memoryview:
        self.socket.sendall(self.head)
        self.socket.sendall(self.body)
        status, answer = read_message(self.stream, self.answer)
        if b" 200 " not in status:
            raise RuntimeError(f"{status!r}: {bytes(answer[:300])!r}")
        return answer


def check(port: int, load: Workload) -> None:
    for job in load.jobs:
        job.require_right(read_npy(Connection(port, job).call()))


def time_with_wrk(ports: list[int], load: Workload, seconds: int, prefer: str = "") -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        requests = [Path(folder, str(index)) for index in range(len(load.jobs))]
        for request, job in zip(requests, load.jobs, strict=True):
            request.write_bytes(head_of(job.path, len(job.body), {"Prefer": prefer} if prefer else {}) + job.body)
        shape = [f"-t{min(4, load.connections)}", f"-c{load.connections}", f"-d{seconds}", "--timeout=20"]
        output = subprocess.check_output(["wrk", *shape, "-s", LOAD_SCRIPT, f"http://127.0.0.1:{ports[0]}", *requests])
    result: dict[str, float] = json.loads(output.splitlines()[-1])
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests failed")
    return result


def time_with_threads(ports: list[int], load: Workload, seconds: int) -> dict[str, float]:
    workers = ports[1:] or ports
    connections = [Connection(workers[i % len(workers)], load.jobs[0]) for i in range(load.connections)]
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
