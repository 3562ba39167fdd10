"""HTTP/1.1 over one socket.

``http.client`` takes longer over a request's headers than the service takes over a small job, and the clients that are
built on it, or on h11, take longer still.
"""

import functools
import io
import os
import select
import socket
import ssl
import threading
import time
from collections.abc import Iterable, Mapping

from .progress import PIECE_BYTES

MAX_HEAD_BYTES = 256 << 10
# On a virtual machine, waking a thread can take longer than a small job does. So while answers come within this time,
# the main thread polls for them, if there are cores to spare. Other threads would only compete for the GIL.
POLL_SECONDS = 0.01
MAY_POLL = hasattr(select, "poll") and (os.cpu_count() or 1) >= 4


class ProtocolError(OSError):
    """The peer hung up too soon, or does not speak HTTP."""


class Answer:
    """A response, whose body is read as a file is. ``headers`` has its names in lower case."""

    def __init__(self, source: io.BufferedReader, least_status: int = 200) -> None:
        self._source = source
        self._read_head()
        while self.status < least_status:
            self._read_head()
        self._is_chunked = "chunked" in self.headers.get("transfer-encoding", "").lower()
        length = "0" if self.status in (204, 304) else self.headers.get("content-length")
        self.size_bytes = None if self._is_chunked or length is None else _number(length)
        # Of the body or of its present chunk. None if it ends with the connection.
        self._left_bytes = 0 if self._is_chunked else self.size_bytes
        self.is_last = self._left_bytes is None or "close" in self.headers.get("connection", "").lower()

    def read(self, size_bytes: int = -1) -> bytes:
        """So many bytes, or by default all. It gives fewer only at the end."""
        pieces = []
        while size_bytes and (count := self._available(PIECE_BYTES if size_bytes < 0 else size_bytes)):
            pieces.append(piece := self._source.read(count))
            self._advance(len(piece))
            size_bytes -= len(piece)
        return b"".join(pieces)

    def fill(self, target: memoryview) -> None:
        """Reads exactly as many bytes as the target has."""
        while target:
            if not (count := self._available(len(target))):
                raise ProtocolError("the answer is incomplete")
            self._advance(count := self._source.readinto(target[:count]))
            target = target[count:]

    def _read_head(self) -> None:
        first, *fields = self._lines() or [""]
        version, status, self.reason, *_ = *first.split(" ", 2), "", ""
        if not version.startswith("HTTP/1."):
            raise ProtocolError("the answer is not HTTP")
        self.status = _number(status)
        self.headers = {"connection": "close"} if version == "HTTP/1.0" else {}
        for field in fields:
            name, _, value = field.partition(":")
            self.headers[name.lower()] = value.strip()

    def _lines(self) -> list[str]:
        """Those before the next empty one."""
        lines = []
        room_bytes = MAX_HEAD_BYTES
        while line := self._line(room_bytes):
            lines.append(line)
            room_bytes -= len(line)
        return lines

    def _line(self, room_bytes: int = MAX_HEAD_BYTES) -> str:
        line = self._source.readline(room_bytes)
        if not line.endswith(b"\n"):
            raise ProtocolError("the connection was closed" if len(line) < room_bytes else "its headers are too long")
        return line.decode("latin-1").rstrip("\r\n")

    def _available(self, wanted_bytes: int) -> int:
        """How many of them can be read in one go."""
        if self._left_bytes == 0 and self._is_chunked:
            # An empty line ends the chunk before.
            self._left_bytes = _number((self._line() or self._line()).partition(";")[0].strip(), 16)
            if self._left_bytes == 0:
                self._is_chunked = False
                self._lines()
        return wanted_bytes if self._left_bytes is None else min(wanted_bytes, self._left_bytes)

    def _advance(self, count: int) -> None:
        if self._left_bytes is None:
            self._left_bytes = None if count else 0
        elif count:
            self._left_bytes -= count
        else:
            raise ProtocolError("the answer is incomplete")


class Connection:
    """It serves one request at a time. Each failure is an ``OSError``."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._source = connected.makefile("rb")
        self._was_quick = False

    @staticmethod
    def over_tcp(host: str, port: int, timeout: float, *, is_secure: bool) -> "Connection":
        connected = socket.create_connection((host, port), timeout)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return Connection(_tls().wrap_socket(connected, server_hostname=host) if is_secure else connected)

    @staticmethod
    def over_unix(path: str, timeout: float) -> "Connection":
        with socket.socket(socket.AF_UNIX) as opening:
            opening.settimeout(timeout)
            opening.connect(path)
            return Connection(opening.dup())

    def exchange(self, head: bytes, body: Iterable[bytes | memoryview], timeout: float) -> Answer:
        """``timeout`` bounds each wait for the peer."""
        if self._socket.gettimeout() != timeout:
            self._socket.settimeout(timeout)
        try:
            self._socket.sendall(head)
            for piece in body:
                self._socket.sendall(piece)
        except ConnectionError:
            # A peer that refuses a body may hang up before it has all of it, and its answer says why.
            answer = Answer(self._source)
            answer.is_last = True
            return answer
        deadline = time.perf_counter() + POLL_SECONDS
        if MAY_POLL and self._was_quick and threading.current_thread() is threading.main_thread():
            self._poll(deadline)
        answer = Answer(self._source)
        self._was_quick = time.perf_counter() < deadline
        return answer

    def pass_descriptor(self, head: bytes, descriptor: int, timeout: float) -> Answer:
        """The head must announce one byte, and expect 100 Continue."""
        self._socket.settimeout(timeout)
        self._socket.sendall(head)
        answer = Answer(self._source, least_status=100)
        if answer.status != 100:
            return answer
        socket.send_fds(self._socket, [b"\0"], [descriptor])
        return Answer(self._source)

    def close(self) -> None:
        """It takes no lock, so that a forked child can close its copy."""
        self._source.raw.close()
        self._socket.close()

    def _poll(self, deadline: float) -> None:
        arrivals = select.poll()
        arrivals.register(self._socket, select.POLLIN)
        while not arrivals.poll(0) and time.perf_counter() < deadline:
            pass


def head_of(method: str, target: str, headers: Mapping[str, str]) -> bytes:
    """No argument may hold a line break."""
    fields = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
    return f"{method} {target} HTTP/1.1\r\n{fields}\r\n".encode("ascii")


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _number(text: str, base: int = 10) -> int:
    if not text.isalnum() or text.strip("0123456789abcdefABCDEF" if base == 16 else "0123456789"):
        raise ProtocolError("the answer is not HTTP")
    return int(text, base)
