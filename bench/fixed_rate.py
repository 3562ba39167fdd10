#!/usr/bin/env python3
"""Sends one request over and over to 127.0.0.1 at a fixed rate, and prints its latencies in microseconds, as JSON.

    fixed_rate.py /v1/ops/solve body.npy [--port 8080] [--rate 5000] [--seconds 5] [--connections 64]

A request's latency counts from when it was due, so a server that stalls is charged for the requests that it holds back.
The generator spins on one core, because sleeping is less exact than what it measures.
"""

import argparse
import gc
import json
import re
import selectors
import socket
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

MAX_WAIT_SECONDS = 20
READ_BYTES = 1 << 16
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
PHASE = re.compile(rb"(\w+);dur=([\d.]+)")


@dataclass
class Call:
    """A connection, and the request that it is waiting for."""

    peer: socket.socket
    due: float = 0
    received: bytearray = field(default_factory=bytearray)

    def read(self) -> bytes | None:
        """The answer's head, once all of the answer has come."""
        if not (more := self.peer.recv(READ_BYTES)):
            raise RuntimeError("the server closed a connection")
        self.received += more
        end = self.received.find(b"\r\n\r\n")
        if end < 0:
            return None
        head = bytes(self.received[:end])
        if not head.startswith(b"HTTP/1.1 200") or not (length := LENGTH.search(head)):
            raise RuntimeError(f"a request failed: {bytes(self.received[:500])!r}")
        if len(self.received) < end + 4 + int(length[1]):
            return None
        self.received.clear()
        return head


def drive(port: int, request: bytes, rate: float, count: int, connections: int) -> tuple[list[float], list[bytes]]:
    """The latency, in seconds, and the head of each answer."""
    selector = selectors.DefaultSelector()
    idle = deque(Call(socket.create_connection(("127.0.0.1", port), MAX_WAIT_SECONDS)) for _ in range(connections))
    for call in idle:
        call.peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        selector.register(call.peer, selectors.EVENT_READ, call)
    latencies: list[float] = []
    heads: list[bytes] = []
    sent, start = 0, time.perf_counter()
    while len(latencies) < count:
        elapsed = time.perf_counter() - start
        if elapsed > count / rate + MAX_WAIT_SECONDS:
            raise RuntimeError(f"only {len(latencies)} of {count} requests were answered in time")
        if idle and sent < count and elapsed >= sent / rate:
            call = idle.popleft()
            call.due = start + sent / rate
            call.peer.sendall(request)
            sent += 1
        for key, _ in selector.select(0):
            if head := key.data.read():
                latencies.append(time.perf_counter() - key.data.due)
                heads.append(head)
                idle.append(key.data)
    return latencies, heads


def summarise(latencies: list[float], heads: list[bytes]) -> dict[str, float]:
    """The client's percentiles, and the 99th of each phase that the server reports."""
    phases: dict[str, list[float]] = {}
    for head in heads:
        for name, millis in PHASE.findall(head):
            phases.setdefault(name.decode(), []).append(float(millis))
    return {f"p{rank}": float(np.percentile(latencies, rank)) * 1e6 for rank in (50, 99, 99.9)} | {
        f"{name} p99": float(np.percentile(millis, 99)) * 1e3 for name, millis in phases.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path")
    parser.add_argument("body", type=Path)
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--rate", type=float, default=5000, help="requests a second")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--connections", type=int, default=64, help="which take turns")
    args = parser.parse_args()
    body = args.body.read_bytes()
    request = f"POST {args.path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
    gc.disable()
    print(
        json.dumps(summarise(*drive(args.port, request, args.rate, round(args.rate * args.seconds), args.connections)))
    )


if __name__ == "__main__":
    main()
