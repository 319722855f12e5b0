"""What work has cost. A pool child runs one call at a time, so the process has one meter."""

import threading
from dataclasses import astuple, dataclass


@dataclass(frozen=True, slots=True)
class Usage:
    """Work that was done, as opposed to found in the cache."""

    pages: int = 0
    ocr_pages: int = 0
    cpu_seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return self._combined(other, 1)

    def __sub__(self, other: "Usage") -> "Usage":
        return self._combined(other, -1)

    def _combined(self, other: "Usage", sign: int) -> "Usage":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Usage(*(round(mine + sign * theirs, 4) for mine, theirs in pairs))


_lock = threading.Lock()
_counted = Usage()


def count(usage: Usage) -> None:
    global _counted
    with _lock:
        _counted += usage


def peek_count() -> Usage:
    return _counted


def take_count() -> Usage:
    """What has been counted since the last call."""
    global _counted
    with _lock:
        taken, _counted = _counted, Usage()
    return taken
