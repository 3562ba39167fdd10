"""The service that this process sends its jobs to."""

import atexit
import os
import weakref

from .client import Client
from .keeper import Keeper

DEFAULT_URL = "http://127.0.0.1:8080"

_keepers: weakref.WeakSet[Keeper] = weakref.WeakSet()
_current: Keeper | None = None


def connect(
    url: str | None = None, *, key: str | None = None, timeout: float = 1800, retry_for: float = 60, ttl: float = 1800
) -> None:
    """Chooses the service for all later jobs. Nothing is sent until there is a job.

    Arrays that live on the previous service are copied over when they are next used.

    Args:
        url: Where the service listens, or ``unix:PATH`` for its socket. The default is ``WARPLINE_URL``, or else
            ``http://127.0.0.1:8080``.
        key: An API key or a token. The default is ``WARPLINE_KEY``.
        timeout: Seconds to wait for an answer. After that the job is cancelled.
        retry_for: Seconds for which to try again while the service says that it is busy.
        ttl: Seconds for which the service keeps this process's arrays if the process is killed or suspended.
    """
    global _current
    url = url or os.environ.get("WARPLINE_URL") or DEFAULT_URL
    key = os.environ.get("WARPLINE_KEY", "") if key is None else key
    previous, _current = _current, Keeper(Client(url.strip(), key.strip(), timeout, retry_for), ttl)
    _keepers.add(_current)
    if previous is not None:
        previous.client.close()


def current_keeper() -> Keeper:
    if _current is None:
        connect()
    assert _current is not None
    return _current


def current_client() -> Client:
    return current_keeper().client


def _after_fork() -> None:
    for keeper in _keepers:
        # The parent goes on using these sockets. Closing the child's copies does not disturb it.
        keeper.client.close()
        keeper.begin()


@atexit.register
def _before_exit() -> None:
    for keeper in list(_keepers):
        keeper.release_all()
        keeper.client.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
