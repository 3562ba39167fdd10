"""Requests to one service: connections, retries, and problems as exceptions."""

import functools
import json
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from time import sleep
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from warpline.errors import InvalidArgumentError, LinAlgError, ServiceError, UnreachableError

from .bodies import Body
from .connection import Answer, Connection, head_of
from .progress import PIECE_BYTES, Progress

T = TypeVar("T")

CONNECT_SECONDS = 10
MAX_IDLE_CONNECTIONS = 64
MAX_PROBLEM_BYTES = 1 << 20
# Up to this size, joining a body's parts costs less than a system call for each.
MAX_JOINED_BYTES = 256 << 10

_RETRIED_STATUSES = (429, 503)
_ERRORS: dict[str, type[ServiceError]] = {
    "invalid-argument": InvalidArgumentError,
    **dict.fromkeys(["singular", "not-positive-definite", "non-finite", "no-convergence"], LinAlgError),
}


def read_json(answer: Answer) -> Any:
    return json.loads(answer.read())


def read_nothing(answer: Answer) -> None:
    """For an answer whose status says all."""


class Client:
    """Safe across threads, each of which borrows a connection for a request. Every request may safely be sent twice."""

    def __init__(self, url: str, key: str | None, timeout: float, retry_for: float) -> None:
        address = urlsplit(url)
        socket_path = url.partition(":")[2] if address.scheme == "unix" else ""
        if not socket_path and (address.scheme not in ("http", "https") or not address.hostname):
            raise ValueError(
                f"The service's URL must be like http://127.0.0.1:8080 or unix:/run/warpline.sock, but is {url!r}."
            )
        if address.username is not None:
            raise ValueError("The service's URL cannot hold a user or a password. Set WARPLINE_KEY, or pass key=.")
        if key and not (key.isascii() and key.isprintable()):
            raise ValueError("The key may hold only visible ASCII characters.")
        self.url = url
        # Whether memory can be shared with the service.
        self.is_local = bool(socket_path)
        if self.is_local:
            self._connect = functools.partial(Connection.over_unix, socket_path)
            self._root, self._headers = "", {"Host": "localhost"}
        else:
            is_secure = address.scheme == "https"
            port = address.port or (443 if is_secure else 80)
            self._connect = functools.partial(Connection.over_tcp, address.hostname or "", port, is_secure=is_secure)
            self._root = quote(address.path.rstrip("/"), safe="/%:@")
            self._headers = {"Host": address.netloc.encode("idna").decode()}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._timeout = timeout
        self._retry_for = retry_for
        self._idle: deque[Connection] = deque()

    def request(
        self,
        method: str,
        path: str,
        body: Body | None,
        read: Callable[[Answer], T],
        headers: Mapping[str, str] | None = None,
        *,
        timeout: float | None = None,
    ) -> T:
        """Returns what ``read`` makes of the answer. A request with a ``timeout`` of its own is not retried."""
        return self._attempt(
            lambda: self._exchange(method, path, body, read, headers or {}, timeout or self._timeout),
            is_retried=timeout is None,
        )

    def share(self, descriptor: int, *, is_retried: bool) -> tuple[str, Connection]:
        """Has the service map a sealed file. Returns the region's id, and the connection that it lives as long as."""
        return self._attempt(lambda: self._share(descriptor), is_retried=is_retried)

    def close(self) -> None:
        """Closes the idle connections. A later request opens another."""
        while connection := self._borrow():
            connection.close()

    def _attempt(self, exchange: Callable[[], T], *, is_retried: bool) -> T:
        waited = 0.0
        while True:
            try:
                return exchange()
            except _Busy as busy:
                # Clients that were refused together should not come back together.
                pause = max(busy.retry_after, 0.05) * random.SystemRandom().uniform(1, 1.25)
                waited += pause
                if not is_retried or waited > self._retry_for:
                    raise busy.error from None
                sleep(pause)
            except OSError as cause:
                raise UnreachableError(
                    f"No answer came from Warpline at {self.url} ({cause}). Start the service, or say where it is "
                    "with WARPLINE_URL or warpline.connect()."
                ) from None

    def _share(self, descriptor: int) -> tuple[str, Connection]:
        head = head_of("POST", "/v1/regions", {**self._headers, "Content-Length": "1", "Expect": "100-continue"})
        connection = self._connect(min(self._timeout, CONNECT_SECONDS))
        try:
            answer = connection.pass_descriptor(head, descriptor, self._timeout)
            if answer.status >= 300:
                raise _error_of(answer)
            return read_json(answer)["region"], connection
        except BaseException:
            connection.close()
            raise

    def _exchange(
        self,
        method: str,
        path: str,
        body: Body | None,
        read: Callable[[Answer], T],
        headers: Mapping[str, str],
        timeout: float,
    ) -> T:
        connection = self._borrow()
        try:
            if connection is not None:
                try:
                    answer = self._send(connection, method, path, body, headers, timeout)
                except TimeoutError:
                    raise
                except OSError:
                    # The service closes connections that have been idle for long.
                    connection.close()
                    connection = None
            if connection is None:
                connection = self._connect(min(timeout, CONNECT_SECONDS))
                answer = self._send(connection, method, path, body, headers, timeout)
            if answer.status >= 300:
                raise _error_of(answer)
            result = read(answer)
            answer.read()
            if not answer.is_last and len(self._idle) < MAX_IDLE_CONNECTIONS:
                self._idle.append(connection)
                connection = None
            return result
        finally:
            # On an interrupt, this is what cancels the job.
            if connection is not None:
                connection.close()

    def _borrow(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _send(
        self,
        connection: Connection,
        method: str,
        path: str,
        body: Body | None,
        headers: Mapping[str, str],
        timeout: float,
    ) -> Answer:
        headers = {**self._headers, **headers}
        if body is None:
            return connection.exchange(head_of(method, self._root + path, headers), (), timeout)
        size_bytes = sum(map(len, body.parts))
        headers["Content-Type"], headers["Content-Length"] = body.content_type, str(size_bytes)
        head = head_of(method, self._root + path, headers)
        if size_bytes <= MAX_JOINED_BYTES:
            return connection.exchange(b"".join([head, *body.parts]), (), timeout)
        return connection.exchange(head, _pieces(body, size_bytes), timeout)


class _Busy(Exception):
    def __init__(self, error: ServiceError, retry_after: float) -> None:
        self.error = error
        self.retry_after = retry_after


def _pieces(body: Body, size_bytes: int) -> Iterator[bytes | memoryview]:
    with Progress("Sending", size_bytes) as progress:
        for part in body.parts:
            for start in range(0, len(part), PIECE_BYTES):
                yield (piece := part[start : start + PIECE_BYTES])
                progress.advance(len(piece))


def _error_of(answer: Answer) -> Exception:
    text = answer.read(MAX_PROBLEM_BYTES)
    # A proxy in front of the service answers in a format of its own.
    is_problem = answer.headers.get("content-type", "").startswith("application/problem+json")
    problem = json.loads(text) if is_problem else {}
    code = problem.get("code", "")
    error = _ERRORS.get(code, ServiceError)(problem.get("detail", f"The answer was {answer.status} {answer.reason}."))
    error.code, error.status, error.items = code, answer.status, tuple(problem.get("items", ()))
    error.step, error.missing = problem.get("step"), problem.get("missing")
    if answer.status not in _RETRIED_STATUSES:
        return error
    retry_after = answer.headers.get("retry-after", "")
    return _Busy(error, float(retry_after) if retry_after.isdecimal() else 1.0)
