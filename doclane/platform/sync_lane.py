"""The sync lane: run a job in this process, and answer by the deadline whatever happens.

Every request is a durable job from the start. So a job that passes the deadline is not moved: its
child goes on at low priority, and frees its slot in the lane. A job holds a slot only while its
child runs, not while it waits for the store.
"""

import asyncio
import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from doclane.errors import DoclaneError
from doclane.jobs.lease import Lease
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.platform.endpoints import in_thread
from doclane.platform.waiting import JobWatcher
from doclane.pool.messages import Call
from doclane.pool.parent import Child, Pool, Supervisor
from doclane.service.admission import Admission
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import JobService, StartNow
from doclane.settings import ServiceSettings
from doclane.workers.runner import Attempt, Runner
from doclane.workers.sharing import Interrupted

log = logging.getLogger(__name__)

MARGIN_SECONDS = 0.2  # for writing the answer on a busy machine
QUEUEING_SHARE = 0.7  # of the time allowed, that a request may wait for a slot
OVERRUNS_PER_SLOT = 2  # each holds a child's memory; further ones go back to the queue
JOBS_PER_SLOT = 24  # further requests would time out waiting, so they are queued at once
THREADS_PER_SLOT = 8  # most of a small job's time is spent waiting for the store
MAX_REQUESTS = 128  # more could not even be made durable in time
ANSWER_SECONDS = 0.005  # reserved for each open request, since deadlines can coincide


class Answer(NamedTuple):
    """The job as it stands, with its Markdown if this process has just made that."""

    record: Record
    markdown: bytes | None = None


@dataclass
class _SyncRequest:
    """One request's deadline, and how far its job has got."""

    deadline: float
    record: Record | None = None  # once it is durable
    lease: Lease | None = None  # once it runs here

    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)


class _Slots:
    """The right to use one of the lane's children."""

    def __init__(self, size: int, per_tenant: int) -> None:
        self._size = size
        self._per_tenant = per_tenant
        self._taken: Counter[str] = Counter()
        self._changed = threading.Condition()

    def has_room(self, tenant: str) -> bool:
        with self._changed:
            return self._taken.total() < self._size and self._taken[tenant] < self._per_tenant

    def take(self, tenant: str, seconds: float) -> bool:
        with self._changed:
            taken = seconds > 0 and self._changed.wait_for(partial(self.has_room, tenant), seconds)
            self._taken[tenant] += taken
            return taken

    def release(self, tenant: str) -> None:
        with self._changed:
            self._taken[tenant] -= 1
            self._changed.notify_all()


class SyncLane:
    """Runs jobs in a warm pool of this process, and shares that pool fairly among tenants."""

    def __init__(
        self,
        settings: ServiceSettings,
        jobs: JobService,
        records: Records,
        runner: Runner,
        dispatcher: Dispatcher,
        admissions: Mapping[str, Admission],
        watcher: JobWatcher,
        new_pool: Callable[[str, int], Pool],
    ) -> None:
        self._jobs, self._records, self._runner = jobs, records, runner
        self._dispatcher, self._admissions = dispatcher, admissions
        self._watcher = watcher
        # Among several tenants, none may take every slot or all the room to wait for one.
        shared = len(admissions) > 1
        self._size = size = max(settings.sync_concurrency, 1 + shared)
        self._max_requests = MAX_REQUESTS // 2 if shared else MAX_REQUESTS
        self._seconds = max(settings.sync_seconds - MARGIN_SECONDS, settings.sync_seconds * 0.75)
        self._lease_seconds = settings.lease_seconds
        self._pool = new_pool("sync", size)
        self._slots = _Slots(size, per_tenant=size - shared)
        self._overruns = threading.Semaphore(size * OVERRUNS_PER_SLOT)
        self._threads = {
            tenant: ThreadPoolExecutor(size * THREADS_PER_SLOT, "sync") for tenant in admissions
        }
        self._requests: dict[str, set[asyncio.Task[Answer]]] = defaultdict(set)

    def deadline(self) -> float:
        """The deadline of a request whose last byte has just arrived."""
        reserved = sum(map(len, self._requests.values())) * ANSWER_SECONDS
        return time.monotonic() + max(self._seconds - reserved, self._seconds / 2)

    def require_room(self, tenant: Tenant) -> None:
        """Raise `overloaded` if the tenant has too many requests. Call before reading a body."""
        if len(self._requests[tenant.name]) >= self._max_requests:
            raise DoclaneError("overloaded", "Too many requests at once. Try again shortly.")

    async def run(
        self, tenant: Tenant, task: Task, attachment: bytes | None, deadline: float
    ) -> Answer:
        """Returns when the job is final, or is handed to the queues, or the time is up."""
        self.require_room(tenant)
        task, request = task.completed(), _SyncRequest(deadline)
        # A task of its own, which neither the deadline nor a client that hangs up can cut short.
        serving = asyncio.create_task(self._serve(tenant, task, attachment, request))
        self._requests[tenant.name].add(serving)
        serving.add_done_callback(self._requests[tenant.name].discard)
        serving.add_done_callback(_log_fault)
        await asyncio.wait([serving], timeout=request.seconds_left())
        if serving.done() and (request.record is None or not serving.exception()):
            return serving.result()
        if request.record is None:
            detail = f"The store did not answer in time. Repeat the task with the id '{task.id}'."
            raise DoclaneError("store_unavailable", detail)
        return Answer(request.lease.record if request.lease else request.record)

    async def _serve(
        self, tenant: Tenant, task: Task, attachment: bytes | None, request: _SyncRequest
    ) -> Answer:
        start, threads, looking = self._start_now(tenant), self._threads[tenant.name], None
        if start and attachment is not None:
            # Queued before the attempt that waits for it, so sharing the threads cannot deadlock.
            looking = threads.submit(self._runner.may_be_cached, tenant.name, task, attachment)
        try:
            record, is_new = await in_thread(self._jobs.submit, tenant, task, attachment, start)
        except DoclaneError:
            if looking:  # with a frozen store these would pile up, each holding its file
                looking.cancel()
            raise
        request.record = record
        if is_new and record.state != "running":
            if not (record.needs_fetching and record.queue == "light"):  # a worker may be in time
                return Answer(record)
        elif is_new:
            lease = request.lease = Lease(self._records, record, self._lease_seconds)
            attempt = Attempt(lease, lambda *run: self._run_child(attempt, request, *run), True)
            attempt.attachment = attachment
            if looking:
                attempt.may_be_cached = looking.result
            ended = await in_thread(self._runner.run, attempt, threads=threads)
            if ended and (ended.is_final or ended.queue != "light"):
                return Answer(ended, attempt.markdown)
            record = ended or record
        return Answer(await self._watcher.until_final(tenant, record, request.seconds_left()))

    def _start_now(self, tenant: Tenant) -> StartNow | None:
        if len(self._requests[tenant.name]) > self._size * JOBS_PER_SLOT:
            return None
        # While this lane has a slot, a full queue is no reason to refuse.
        has_room = self._slots.has_room(tenant.name)
        return StartNow(spare=self._size * (1 + OVERRUNS_PER_SLOT) if has_room else 0)

    def _run_child(
        self, attempt: Attempt, request: _SyncRequest, call: Call, supervisor: Supervisor
    ) -> None:
        tenant = attempt.lease.record.tenant
        patience = request.seconds_left() - self._seconds * (1 - QUEUEING_SHARE)
        if not self._slots.take(tenant, patience):
            raise Interrupted
        with ExitStack() as held:
            held.callback(self._slots.release, tenant)

            def watch_deadline(child: Child) -> None:
                if attempt.in_sync_lane and not request.seconds_left():
                    attempt.in_sync_lane = False
                    held.close()
                    held.callback(self._take_overrun(attempt.lease.record))
                    child.demote()

            self._pool.run(call, supervisor, watch_deadline)

    def _take_overrun(self, record: Record) -> Callable[[], None]:
        """From here on the job counts as running, for its tenant's quota. Returns the release."""
        self._dispatcher.admit_waiting(record.tenant, also=record)
        may_run = self._admissions[record.tenant].may_run(record)
        if not (may_run and self._overruns.acquire(blocking=False)):
            raise Interrupted
        return self._overruns.release


def _log_fault(serving: asyncio.Task[Answer]) -> None:
    error = None if serving.cancelled() else serving.exception()
    if error and not isinstance(error, DoclaneError):
        log.error("The sync lane failed", exc_info=error)
