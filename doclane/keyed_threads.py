"""Background work that may wait long on another party, and that a later sweep would do again."""

import logging
import threading
import time
from collections.abc import Callable

from doclane.errors import DoclaneError

log = logging.getLogger(__name__)


class KeyedThreadPool:
    """Runs `do(key)` in a few threads, in order of arrival, and each key once at a time."""

    def __init__(self, do: Callable[[str], None], threads: int) -> None:
        self.failed = False  # whether any has
        self._do = do
        self._threads = threads
        self._waiting: dict[str, None] = {}
        self._running: set[str] = set()
        self._lock = threading.Lock()

    def add(self, key: str) -> None:
        with self._lock:
            self._waiting[key] = None
            self._start_next()

    def wait(self, until: float) -> None:
        while (self._running or self._waiting) and time.monotonic() < until:
            time.sleep(0.02)

    def _start_next(self) -> None:
        key = next((key for key in self._waiting if key not in self._running), None)
        if key is not None and len(self._running) < self._threads:
            del self._waiting[key]
            self._running.add(key)
            threading.Thread(target=self._run, args=(key,), name="background", daemon=True).start()

    def _run(self, key: str) -> None:
        try:
            self._do(key)
        except DoclaneError as error:
            self.failed = True
            log.warning("'%s' is left to the next sweep: %s", key, error)
        finally:
            with self._lock:
                self._running.remove(key)
                self._start_next()
