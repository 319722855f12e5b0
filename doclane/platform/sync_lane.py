"""The sync lane: run a job in this process, and answer by the deadline whatever happens.

Every request is a durable job from the start. So a job that passes the deadline is not moved: its
child goes on at low priority, and frees its slot in the lane.
"""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from doclane.errors import DoclaneError
from doclane.jobs.record import Record
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.platform.endpoints import in_thread
from doclane.platform.waiting import wait_until_final
from doclane.workers.node import Node
from doclane.workers.runner import Attempt

log = logging.getLogger(__name__)

MARGIN_SECONDS = 0.2  # for writing the answer on a busy machine
QUEUEING_SHARE = 0.7  # of the time allowed, that a request may wait for a slot
OVERRUNS_PER_SLOT = 2  # each holds a child's memory; further ones go back to the queue
WAITING_PER_SLOT = 24  # further requests would time out waiting, so they are queued at once
MAX_REQUESTS = 128  # more could not even be made durable in time
ANSWER_SECONDS = 0.005  # reserved for each open request, since deadlines can coincide


@dataclass
class _SyncRequest:
    """One request's deadline, and how far its job has got."""

    deadline: float
    record: Record | None = None  # once it is durable
    attempt: Attempt = field(default_factory=lambda: Attempt("light", sync=True))

    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)


class SyncLane:
    """Runs jobs in a warm pool of this process, and shares that pool fairly among tenants."""

    def __init__(self, node: Node) -> None:
        self._node = node
        settings = node.service.settings
        # Among several tenants, none may take every slot or all the room to wait for one.
        shared = len(node.service.tenants) > 1
        self._size = size = max(settings.sync_concurrency, 1 + shared)
        self._max_requests = MAX_REQUESTS // 2 if shared else MAX_REQUESTS
        self._seconds = max(settings.sync_seconds - MARGIN_SECONDS, settings.sync_seconds * 0.75)
        self._pool = node.new_pool("sync", size)
        self._threads = ThreadPoolExecutor(size * (2 + OVERRUNS_PER_SLOT), "sync")
        self._slots = asyncio.Semaphore(size)
        self._tenant_slots = {
            t.name: asyncio.Semaphore(size - shared) for t in node.service.tenants
        }
        self._waiting: Counter[str] = Counter()
        self._overruns = 0
        self._requests: dict[str, set[asyncio.Task[Record]]] = defaultdict(set)

    def deadline(self) -> float:
        """The deadline of a request whose last byte has just arrived."""
        open_requests = sum(map(len, self._requests.values()))
        return time.monotonic() + max(
            self._seconds - open_requests * ANSWER_SECONDS, self._seconds / 2
        )

    def require_room(self, tenant: Tenant) -> None:
        """Raise `overloaded` if the tenant has too many requests. Call before reading a body."""
        if len(self._requests[tenant.name]) >= self._max_requests:
            raise DoclaneError("overloaded", "Too many requests at once. Try again shortly.")

    async def run(
        self, tenant: Tenant, task: Task, attachment: bytes | None, deadline: float
    ) -> Record:
        """The job as it stands when it is final, or handed to the queues, or the time is up."""
        self.require_room(tenant)
        task, request, requests = (
            task.completed(),
            _SyncRequest(deadline),
            self._requests[tenant.name],
        )
        # A task of its own, which neither the deadline nor a client that hangs up can cut short.
        serving = asyncio.create_task(self._serve(tenant, task, attachment, request))
        requests.add(serving)
        serving.add_done_callback(requests.discard)
        serving.add_done_callback(_log_fault)
        await asyncio.wait([serving], timeout=request.seconds_left())
        if serving.done() and (request.record is None or not serving.exception()):
            return serving.result()
        if request.record is None:
            detail = f"The store did not answer in time. Repeat the task with the id '{task.id}'."
            raise DoclaneError("store_unavailable", detail)
        return request.attempt.lease.record if request.attempt.lease else request.record

    async def _serve(
        self, tenant: Tenant, task: Task, attachment: bytes | None, request: _SyncRequest
    ) -> Record:
        node = self._node
        # While this lane has a slot, a full queue is no reason to refuse.
        busy = self._slots.locked() or self._tenant_slots[tenant.name].locked()
        spare = 0 if busy else self._size * (1 + OVERRUNS_PER_SLOT)
        record, is_new = await in_thread(node.jobs.accept, tenant, task, attachment, spare)
        request.record = record
        if not is_new:
            return await wait_until_final(node, record, request.seconds_left())
        async with AsyncExitStack() as slot:
            if record.queue != "light" or not await self._acquire_slot(slot, tenant, request):
                return await in_thread(node.dispatcher.follow_up, record)
            job = (tenant.name, record.id, self._pool, request.attempt)
            running = in_thread(node.runner.run, *job, threads=self._threads)
            await asyncio.wait([running], timeout=request.seconds_left())
        ended = await (
            running if running.done() else self._overrun(record, request.attempt, running)
        )
        if ended and (ended.is_final or ended.queue != "light"):
            return ended
        return await wait_until_final(node, ended or record, request.seconds_left())

    async def _acquire_slot(
        self, slot: AsyncExitStack, tenant: Tenant, request: _SyncRequest
    ) -> bool:
        if self._waiting[tenant.name] >= self._size * WAITING_PER_SLOT:
            return False
        self._waiting[tenant.name] += 1
        try:
            async with asyncio.timeout(
                request.seconds_left() - self._seconds * (1 - QUEUEING_SHARE)
            ):
                await slot.enter_async_context(self._tenant_slots[tenant.name])
                await slot.enter_async_context(self._slots)
        except TimeoutError:
            await slot.aclose()
            return False
        finally:
            self._waiting[tenant.name] -= 1
        return True

    async def _overrun(
        self, record: Record, attempt: Attempt, running: asyncio.Future[Record | None]
    ) -> Record | None:
        attempt.demoted = True
        self._overruns += 1
        try:
            crowded = self._overruns > self._size * OVERRUNS_PER_SLOT
            attempt.evicted = crowded or not await in_thread(self._is_within_quota, record)
            return await running
        finally:
            self._overruns -= 1

    def _is_within_quota(self, record: Record) -> bool:
        quota = self._node.service.running_quotas.get(record.tenant)
        if quota:
            self._node.dispatcher.admit_waiting(record.tenant)
        return quota is None or record.id in quota.admitted()


def _log_fault(serving: asyncio.Task[Record]) -> None:
    error = None if serving.cancelled() else serving.exception()
    if error and not isinstance(error, DoclaneError):
        log.error("The sync lane failed", exc_info=error)
