"""Decide whether a tenant may have another job, and which of its jobs may run."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from doclane.errors import DoclaneError
from doclane.jobs.markers import Marker
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.jobs.tenants import Tenant
from doclane.keyed_threads import KeyedThreadPool
from doclane.parallel import parallel_map
from doclane.service.running_quota import RunningQuota
from doclane.storage.base import PAGE_ENTRIES, Store

WAIT_SECONDS = 1  # for a count, after which the last one has to do
ROOM_SHARE = 1 / 8  # of the room that a count showed, that one process fills before the next
NAMES_PER_SECOND = 25  # on average, that a process lists to keep its count fresh
LONGEST_REST_SECONDS = 120


class Admission:
    """One tenant's quotas on unfinished and on running jobs.

    Unfinished jobs are counted by listing their markers, which is done seldom while there is much
    room. In between, each process adds the jobs that it has accepted itself.
    """

    def __init__(self, state: Store, records: Records, tenant: Tenant) -> None:
        self._records = records
        self._tenant = tenant
        self._running = RunningQuota(state, records, tenant) if tenant.max_running else None
        self._counting = KeyedThreadPool(1)
        self._changed = threading.Condition()
        self._ids: set[str] = set()  # all that were unfinished at the last count, or came since
        self._arriving: set[str] = set()  # whose markers may not be written yet
        self._added: set[str] = set()  # since the last count began
        self._counted = 0
        self._counted_at = self._listed_at = float("-inf")  # when that count began, and ended

    @property
    def limits_running(self) -> bool:
        return self._running is not None

    @contextmanager
    def reserve(self, id: str, spare: int = 0, starts_now: bool = False) -> Iterator[None]:
        """Room for a job that the block stores. Raises `overloaded` if there is none.

        The job may pass the quota by `spare`. One that `starts_now` joins no queue, so an old
        count will do for it.
        """
        limit = self._tenant.max_queued
        with self._changed:
            if self._needs_count(starts_now):
                self._count_again()
            if len(self._ids) - (id in self._ids) >= limit + spare:
                detail = f"{limit} jobs are unfinished, which is the limit. Try again later."
                raise DoclaneError("overloaded", detail)
            for ids in (self._ids, self._added, self._arriving):
                ids.add(id)
        try:
            yield
        except BaseException:
            with self._changed:
                self._ids.discard(id)
            raise
        finally:
            with self._changed:
                self._arriving.discard(id)

    def unfinished(self) -> list[Marker]:
        """A fresh list of the tenant's unfinished jobs, oldest first."""
        markers = self._records.markers.unfinished(self._tenant.name)
        if len(markers) < self._tenant.max_queued:
            return markers
        # A job's marker goes a moment after it ends, and that must not refuse its successor.
        running = [marker for marker in markers if marker.shelf == "running"]
        records = parallel_map(self._records.marked, running)
        ended = {m for m, job in zip(running, records, strict=True) if self._has_ended(m, job)}
        return [marker for marker in markers if marker not in ended]

    def may_run(self, record: Record) -> bool:
        return self._running is None or record.id in self._running.admitted()

    def admitted(self) -> list[str]:
        return self._running.admitted() if self._running else []

    def admit_waiting(self, also: Record | None = None) -> list[Record]:
        """Returns the pending jobs that may now go on a queue. `also` is one that runs already."""
        newcomers = self._running.admit_waiting(also) if self._running else []
        return [job for job in newcomers if job.state == "pending"]

    def start_counting(self) -> None:
        self._counting.add("count", self._count)

    def _has_ended(self, marker: Marker, marked: Record | None) -> bool:
        record = marked or self._records.read_if_sound(marker.tenant, marker.id)
        return record is not None and record.is_final

    def _needs_count(self, starts_now: bool) -> bool:
        limit, rested = self._tenant.max_queued, time.monotonic() - self._listed_at
        if self._counted >= PAGE_ENTRIES and rested < 10 * (self._listed_at - self._counted_at):
            return False  # a long listing may take a tenth of the time at most
        if len(self._ids) - self._counted >= (limit - self._counted) * ROOM_SHARE:
            return True
        rest = min(1 + self._counted / NAMES_PER_SECOND, LONGEST_REST_SECONDS)
        return not starts_now and rested > rest

    def _count_again(self) -> None:
        asked_at = time.monotonic()
        self.start_counting()
        is_known = self._listed_at > float("-inf")
        if not is_known or self._tenant.max_queued - len(self._ids) < PAGE_ENTRIES:
            self._changed.wait_for(lambda: self._counted_at >= asked_at, WAIT_SECONDS)

    def _count(self) -> None:
        with self._changed:
            started, self._added = time.monotonic(), set(self._arriving)
        listed = {marker.id for marker in self.unfinished()}
        with self._changed:
            self._ids = listed | (self._added & self._ids)
            self._counted = len(self._ids)
            self._counted_at, self._listed_at = started, time.monotonic()
            self._changed.notify_all()
