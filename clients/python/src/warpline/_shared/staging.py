"""Regions through which ordinary arrays are copied. They are reused, since making one takes longer than a job."""

import os
import threading
import time

from .regions import Region

MIN_BYTES = 4 << 20
MAX_IDLE_REGIONS = 8
# They count against the service's memory.
MAX_IDLE_SECONDS = 10.0


class StagingPool:
    """Safe across threads, each of which borrows a region for a job."""

    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        """Also called after a fork, since the parent goes on using its regions."""
        # What outputs of unknown size have needed lately.
        self.room_bytes = 0
        self._lock = threading.Lock()
        # Each with the time when it expires, the latest last.
        self._idle: list[tuple[Region, float]] = []
        self._is_tended = False

    def borrow(self, size_bytes: int) -> Region:
        """One of that size or more."""
        with self._lock:
            for index in reversed(range(len(self._idle))):
                if len(self._idle[index][0]) >= size_bytes:
                    return self._idle.pop(index)[0]
            # The new one takes its place.
            del self._idle[:1]
        # Some room to spare lets it serve jobs that are a little larger.
        return Region.create(max(size_bytes + size_bytes // 8, MIN_BYTES))

    def give_back(self, region: Region) -> None:
        """No job may be using it."""
        with self._lock:
            self._idle.append((region, time.monotonic() + MAX_IDLE_SECONDS))
            del self._idle[:-MAX_IDLE_REGIONS]
            if not self._is_tended:
                self._is_tended = True
                threading.Thread(target=self._tend, name="warpline-staging", daemon=True).start()

    def _tend(self) -> None:
        while True:
            time.sleep(MAX_IDLE_SECONDS)
            with self._lock:
                self._idle = [entry for entry in self._idle if entry[1] > time.monotonic()]
                if not self._idle:
                    self._is_tended, self.room_bytes = False, 0
                    return


pool = StagingPool()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.begin)
