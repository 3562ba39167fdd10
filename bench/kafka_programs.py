"""Runs the Java programs of this folder, which speak to Kafka with the service's own client library."""

import base64
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

MEASURED_SHARE = (0.3, 0.9)
"""Of a topic's records. Those before are a warm-up, and after them some partitions have run out."""


@contextmanager
def file_of(values: list[bytes]) -> Iterator[str]:
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"\n".join(map(base64.b64encode, values)))
        file.flush()
        yield file.name


@dataclass
class Kafka:
    """Without `classes`, each program is compiled as it starts."""

    broker: str
    jar: Path
    classes: Path | None
    partitions: int

    def command(self, program: str, *arguments: object) -> list[str]:
        path = [f"{self.jar.parent}/lib/{folder}/*" for folder in ("main", "boot")]
        main = str(Path(__file__).with_name(f"{program}.java"))
        if self.classes:
            path, main = [*path, str(self.classes)], f"bench.{program}"
        return ["java", "-cp", ":".join(path), main, self.broker, *map(str, arguments)]

    def run(self, program: str, *arguments: object) -> str:
        return subprocess.check_output(self.command(program, *arguments), text=True)

    @contextmanager
    def started(self, program: str, *arguments: object) -> Iterator[subprocess.Popen[str]]:
        command = self.command(program, *arguments)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def topics(self, prefix: str, *endings: str) -> Iterator[None]:
        self.run("Topics", "create", self.partitions, *(f"{prefix}.{ending}" for ending in endings))
        try:
            yield
        finally:
            self.run("Topics", "delete", prefix)

    def load(self, topic: str, keys: int, values: list[bytes], first: int, end: int) -> None:
        with file_of(values) as file:
            self.run("LoadTopic", topic, keys, file, first, end)

    def rate(self, group_prefix: str, records: int, start: Callable[[], object]) -> float:
        """Records a second that the group commits, once `start` has set it going."""
        with self.started("Progress", group_prefix, records) as progress:
            assert progress.stdout
            progress.stdout.readline()
            start()
            seconds, done = np.loadtxt(progress.stdout, ndmin=2).T
            if progress.wait():
                raise RuntimeError("the records were not all committed")
        first, last = np.searchsorted(done, np.multiply(MEASURED_SHARE, records))
        if first == last:
            raise RuntimeError("one commit held most of the records: give more")
        return float((done[last] - done[first]) / (seconds[last] - seconds[first]))

    def written(self, *topic_prefixes: str) -> list[dict[str, Any]]:
        """Written.java describes the fields."""
        summaries: list[dict[str, Any]] = json.loads(self.run("Written", *topic_prefixes))
        return summaries

    def latencies(self, source: str, sink: str, keys: int, values: list[bytes], rate: int, seconds: int) -> np.ndarray:
        """In milliseconds, for each record in turn."""
        with file_of(values) as file:
            return np.array(self.run("RecordLatency", source, keys, file, sink, rate, seconds).split(), float) / 1e3
