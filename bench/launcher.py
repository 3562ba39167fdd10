"""Starts a Warpline of the benchmark's own on a free port of 127.0.0.1."""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from clients import PATIENCE_SECONDS, fetch

DEFAULT_JAR = Path(__file__).resolve().parents[1] / "target/quarkus-app/quarkus-run.jar"
POLL_SECONDS = 0.02


@dataclass
class Server:
    pid: int
    port: int
    ready_seconds: float


def add_jar_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jar", type=Path, default=DEFAULT_JAR, help="which the java on the PATH runs")


def await_ready(process: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.perf_counter() + PATIENCE_SECONDS
    while process.poll() is None and time.perf_counter() < deadline:
        try:
            fetch(port, "/q/health/ready")
            return
        except OSError:
            time.sleep(POLL_SECONDS)
    raise RuntimeError("the service did not become ready")


@contextmanager
def launched(jar: Path, *java_options: str, folder: str | None = None, **settings: str) -> Iterator[Server]:
    """Its warnings and errors go to the standard error. Given a data folder, it stops cleanly, to be started again."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as empty:
        own = {"QUARKUS_HTTP_PORT": str(port), "WARPLINE_DATA_DIR": folder or empty, "QUARKUS_LOG_LEVEL": "WARN"}
        command = ["java", "--sun-misc-unsafe-memory-access=allow", *java_options, "-jar", str(jar)]
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=sys.stderr, env=settings | os.environ | own) as process:
            try:
                await_ready(process, port)
                yield Server(process.pid, port, time.perf_counter() - began)
                if folder:
                    process.terminate()
                    process.wait(PATIENCE_SECONDS)
            finally:
                process.kill()
