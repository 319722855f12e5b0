"""Drop connections whose request never arrives. uvicorn itself would wait for ever."""

import logging
import resource
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

REQUEST_SECONDS = 20  # for all the headers, and for a body to fall behind the slowest rate
SLOWEST_BYTES_A_SECOND = 500
CROWDED_SECONDS = 2  # in place of any other limit, while file descriptors run short
MAX_HEADER_BYTES = 1024 * 1024
WANTED_DESCRIPTORS = 65_536
REPEAT_SECONDS = 60


class WatchedConnection(HttpToolsProtocol):
    """A connection that knows since when it has been waiting for its client."""

    _awaited: str
    _since: float
    _header_bytes: int

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._wait_for("headers")

    def data_received(self, data: bytes) -> None:
        if self._awaited == "body":
            earned = len(data) / SLOWEST_BYTES_A_SECOND
            self._since = min(self._since + earned, time.monotonic())
        super().data_received(data)
        if self._awaited == "headers":
            self._header_bytes += len(data)
            if self._header_bytes > MAX_HEADER_BYTES:
                self.transport.close()

    def on_message_begin(self) -> None:
        self._wait_for("headers")
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._wait_for("body")
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._wait_for("another request")
        super().on_message_complete()

    def drop_if_stalled(self, crowded: bool) -> None:
        now = time.monotonic()
        is_idle = self._awaited == "another request"
        allowed = self.timeout_keep_alive if is_idle else REQUEST_SECONDS
        if self._waits_for_us():
            self._since = now
        elif now - self._since > (CROWDED_SECONDS if crowded else allowed):
            self.transport.close()

    def _waits_for_us(self) -> bool:
        if self.cycle is None or self.cycle.response_complete:
            return False
        is_held_back = self.flow.read_paused or self.cycle.waiting_for_100_continue
        return self._awaited != "body" or is_held_back

    def _wait_for(self, part: str) -> None:
        self._awaited, self._since, self._header_bytes = part, time.monotonic(), 0


def drop_stalled(connections: Collection[object]) -> None:
    # A request may also hold a temporary file, and the jobs need descriptors too.
    crowded = len(connections) > resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3 > 0
    for connection in list(connections):
        if isinstance(connection, WatchedConnection):
            connection.drop_if_stalled(crowded)


def allow_many_connections() -> None:
    """The usual soft limit of 1,024 descriptors is only there for programs that use select()."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, WANTED_DESCRIPTORS)
    if 0 < soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class FewRepeats(logging.Filter):
    """Lets each kind of exception through once a minute.

    Out of descriptors, asyncio logs a traceback for each of thousands of accepts a second.
    """

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[object, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.exc_info:
            return True
        kind, now = record.exc_info[0], time.monotonic()
        if now < self._quiet_until.get(kind, 0):
            return False
        self._quiet_until[kind] = now + REPEAT_SECONDS
        return True
