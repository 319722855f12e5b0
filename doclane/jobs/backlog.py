"""A tenant's unfinished jobs, and its quota on them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from doclane.errors import DoclaneError
from doclane.jobs.record import Record
from doclane.jobs.records import Marker, Records
from doclane.jobs.tenants import Tenant
from doclane.parallel import parallel_map

RECOUNT_SECONDS = 1
READS_PER_COUNT = 200


class Backlog:
    """Counts a tenant's unfinished jobs, and refuses new ones when there are too many."""

    def __init__(self, records: Records, tenant: Tenant) -> None:
        self._records = records
        self._tenant = tenant
        # Markers of jobs that only wait for their callback. A new run gets a new marker, so
        # these need not be read twice.
        self._final: set[str] = set()
        self.slow: set[str] = set()  # likewise of jobs that have left the light queue for good
        self._lock = threading.Lock()
        self._room = 0
        self._counted_at = 0.0
        self._arriving = 0

    def markers(self) -> list[Marker]:
        """Of the jobs that are not known to be final, oldest first."""
        markers = self._records.markers(self._tenant.name)
        keys = {marker.key for marker in markers}
        self._final &= keys
        self.slow &= keys
        return [marker for marker in reversed(markers) if marker.key not in self._final]

    def unfinished(self, marker: Marker) -> Record | None:
        record = self._records.marked(marker)
        if record and record.is_final:
            self._final.add(marker.key)
            return None
        if record and record.queue != "light":
            self.slow.add(marker.key)
        return record

    def room(self) -> int:
        """How many more jobs the quota allows; below zero if it is overdrawn."""
        markers = self.markers()
        room = self._tenant.max_queued - len(markers)
        if room < READS_PER_COUNT:
            # Some may only wait for their callback, and those are mostly the oldest.
            parallel_map(self.unfinished, markers[:READS_PER_COUNT])
            room += sum(marker.key in self._final for marker in markers)
        return room

    @contextmanager
    def room_for_one(self, spare: int = 0) -> Iterator[None]:
        """Raises `overloaded` if the quota is full. Each process counts for itself in between."""
        limit = self._tenant.max_queued
        with self._lock:
            age = time.monotonic() - self._counted_at
            # A short backlog is cheap to count, so it is counted again before a refusal.
            if age > RECOUNT_SECONDS or (self._room <= -spare and limit <= READS_PER_COUNT):
                self._room = self.room() - self._arriving
                self._counted_at = time.monotonic()
            if self._room <= -spare:
                detail = f"{limit} jobs are unfinished, which is the limit. Try again later."
                raise DoclaneError("overloaded", detail)
            self._room -= 1
            self._arriving += 1
        try:
            yield
        finally:
            with self._lock:
                self._arriving -= 1
