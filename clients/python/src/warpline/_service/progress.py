"""A line on the terminal that follows a long transfer."""

import sys
import time

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.1
PIECE_BYTES = 4 << 20


class Progress:
    """Counts the bytes of one transfer. It shows nothing for a quick one, or where no person is watching."""

    def __init__(self, verb: str, total_bytes: int) -> None:
        self._verb = verb
        self._total_bytes = total_bytes
        self._done_bytes = 0
        self._next_draw = time.monotonic() + QUIET_SECONDS
        self._width = 0

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            self._draw("")

    def advance(self, size_bytes: int) -> None:
        self._done_bytes += size_bytes
        if (now := time.monotonic()) >= self._next_draw and sys.stderr is not None and sys.stderr.isatty():
            self._next_draw = now + REDRAW_SECONDS
            self._draw(f"{self._verb} {self._done_bytes >> 20:,} of {self._total_bytes >> 20:,} MiB")

    def _draw(self, text: str) -> None:
        print(f"\r{text:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(text)
