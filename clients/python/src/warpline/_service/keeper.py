"""Keeps tensors on the service for exactly as long as their arrays live.

A tensor has a time to live, so that a client that crashes leaves nothing for good. A thread renews it. The name of a
tensor that is no longer needed travels with the next job, or else that thread sends it.
"""

import itertools
import json
import secrets
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from warpline.errors import ServiceError

from .bodies import json_body
from .client import Client, read_json

RENEWALS_IN_A_TTL = 30
RELEASE_SECONDS = 0.2
UPKEEP_TIMEOUT_SECONDS = 5
MAX_NAMES_IN_HEADER = 100
MAX_NAMES_IN_REQUEST = 10_000


class Kept:
    """A tensor on the service. It is released when this object is collected."""

    __slots__ = ("keeper", "name")

    def __init__(self, keeper: "Keeper", name: str) -> None:
        self.keeper = keeper
        self.name = name

    def __del__(self) -> None:
        self.keeper.release(self.name)


class Keeper:
    """The tensors that this process holds on one service."""

    def __init__(self, client: Client, ttl: float) -> None:
        self.client = client
        self.ttl = ttl
        self._held: set[str] = set()
        self.begin()

    def begin(self) -> None:
        """Also called after a fork. The child renews what it has inherited, and leaves the parent to release it."""
        self._prefix = f"py-{secrets.token_hex(8)}."
        self._numbers = itertools.count()
        self._released: deque[str] = deque()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None

    def reserve(self) -> Kept:
        """A new name. It is held before its job is sent, so that it is released even if no answer comes."""
        with self._starting:
            name = f"{self._prefix}{next(self._numbers)}"
            self._held.add(name)
            if self._thread is None:
                self._thread = threading.Thread(target=self._tend, name="warpline-keeper", daemon=True)
                self._thread.start()
        return Kept(self, name)

    def release(self, name: str) -> None:
        """The garbage collector calls this on any thread, so it takes no lock."""
        if name.startswith(self._prefix):
            self._released.append(name)
        self._held.discard(name)

    def take_header(self) -> dict[str, str]:
        """The header with which a job first frees what is no longer needed."""
        if len(self._released) > MAX_NAMES_IN_HEADER:
            self._flush()
        names = self._take(MAX_NAMES_IN_HEADER)
        return {"Warpline-Release": ",".join(names)} if names else {}

    def shapes_of(self, tensors: list[Kept]) -> list[tuple[int, ...]]:
        document = json.dumps({"describe": [tensor.name for tensor in tensors]}).encode()
        found = self.client.request("POST", "/v1/kept", json_body(document), read_json)["tensors"]
        return [tuple(found[tensor.name]["shape"]) for tensor in tensors]

    def release_all(self) -> None:
        for name in list(self._held):
            self.release(name)
        self._flush()

    def _tend(self) -> None:
        renewed = time.monotonic()
        while True:
            time.sleep(RELEASE_SECONDS)
            self._flush()
            with self._starting:
                if not self._held and not self._released:
                    self._thread = None
                    return
            if time.monotonic() - renewed >= self.ttl / RENEWALS_IN_A_TTL:
                renewed = time.monotonic()
                self._send({"renew": list(self._held)})

    def _flush(self) -> None:
        while names := self._take(MAX_NAMES_IN_REQUEST):
            self._send({"release": names})

    def _take(self, limit: int) -> list[str]:
        names: list[str] = []
        with suppress(IndexError):
            while self._released and len(names) < limit:
                names.append(self._released.popleft())
        return names

    def _send(self, document: dict[str, Any]) -> None:
        # A tensor that could not be released expires, and one that could not be renewed has many more chances.
        with suppress(ServiceError):
            body = json_body(json.dumps(document).encode())
            self.client.request("POST", "/v1/kept", body, read_json, timeout=UPKEEP_TIMEOUT_SECONDS)
