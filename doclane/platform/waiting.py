"""Wait for a job to be final, wherever it runs, by looking at its record."""

import asyncio
import threading
import time
from dataclasses import dataclass, field

from doclane.jobs.record import Record
from doclane.jobs.tenants import Tenant
from doclane.platform.endpoints import in_time
from doclane.service.jobs import JobService

SHORTEST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 0.5


@dataclass
class _Watch:
    """The reading of one job's record, again and again, for all who wait for it."""

    record: Record
    waiters: int = 0
    task: asyncio.Task[None] = field(init=False)


class JobWatcher:
    """However many requests wait for a job, its record is read at most twice a second."""

    def __init__(self, jobs: JobService, draining: threading.Event) -> None:
        self._jobs = jobs
        self._draining = draining
        self._watches: dict[tuple[str, str], _Watch] = {}

    async def find(self, tenant: Tenant, id: str, seconds: float) -> Record:
        """Like `until_final`. A request that outlasts the next reading needs no other."""
        watch = self._watches.get((tenant.name, id))
        if watch and not watch.task.done() and seconds > LONGEST_PAUSE_SECONDS:
            return await self.until_final(tenant, watch.record, seconds)
        return await self.until_final(tenant, await in_time(self._jobs.find, tenant, id), seconds)

    async def until_final(self, tenant: Tenant, record: Record, seconds: float) -> Record:
        """The record when it is final, the time is up or the process drains."""
        if record.is_final or seconds <= 0:
            return record
        key = (tenant.name, record.id)
        watch = self._watches.get(key)
        if watch is None or watch.task.done():
            watch = self._watches[key] = _Watch(record)
            watch.task = asyncio.create_task(self._read_until_final(tenant, watch))
        watch.waiters += 1
        try:
            await asyncio.wait([watch.task], timeout=seconds)
            if watch.task.done():
                watch.task.result()
            return max(record, watch.record, key=lambda read: (read.created_at, read.rev))
        finally:
            watch.waiters -= 1
            if not watch.waiters:
                watch.task.cancel()
                if self._watches.get(key) is watch:
                    del self._watches[key]

    async def _read_until_final(self, tenant: Tenant, watch: _Watch) -> None:
        started = time.monotonic()
        while not watch.record.is_final and not self._draining.is_set():
            waited = time.monotonic() - started
            await asyncio.sleep(min(SHORTEST_PAUSE_SECONDS + waited / 5, LONGEST_PAUSE_SECONDS))
            watch.record = await in_time(self._jobs.find, tenant, watch.record.id)
