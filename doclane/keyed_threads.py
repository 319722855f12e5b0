"""Background work that may wait long on another party, and that a later sweep would do again."""

import logging
import threading
import time
from collections.abc import Callable

from doclane.errors import DoclaneError

log = logging.getLogger(__name__)


class KeyedThreadPool:
    """Runs calls in a few threads, in order of arrival, and one at a time for each key.

    A call replaces any that still waits under its key. The threads never delay the process's exit.
    """

    def __init__(self, threads: int) -> None:
        self.failed = False  # whether any call has
        self._threads = threads
        self._waiting: dict[str, Callable[[], object]] = {}
        self._running: set[str] = set()
        self._lock = threading.Lock()

    def add(self, key: str, call: Callable[[], object]) -> None:
        with self._lock:
            self._waiting[key] = call
            self._start_next()

    def wait(self, until: float) -> bool:
        """Whether all was done by that time of the monotonic clock."""
        while self.is_busy() and time.monotonic() < until:
            time.sleep(0.02)
        return not self.is_busy()

    def is_busy(self) -> bool:
        with self._lock:
            return bool(self._running or self._waiting)

    def _start_next(self) -> None:
        key = next((key for key in self._waiting if key not in self._running), None)
        if key is not None and len(self._running) < self._threads:
            self._running.add(key)
            arguments = (key, self._waiting.pop(key))
            threading.Thread(target=self._run, args=arguments, name="keyed", daemon=True).start()

    def _run(self, key: str, call: Callable[[], object]) -> None:
        try:
            if not ran_without_error(key, call):
                self.failed = True
        finally:
            with self._lock:
                self._running.remove(key)
                self._start_next()


def ran_without_error(name: str, call: Callable[[], object]) -> bool:
    try:
        call()
    except DoclaneError as error:
        log.warning("'%s' is left to the next sweep: %s", name, error)
        return False
    except Exception:
        log.exception("'%s' is left to the next sweep", name)
        return False
    return True
