"""The steps that take a batch from its list to its end. Each is safe to repeat after a crash."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

from doclane.batches.lists import PAGE_KEYS, BatchLists
from doclane.callback.delivery import CallbackSender
from doclane.callback.events import batch_event
from doclane.callback.outbox import Message
from doclane.errors import DoclaneError
from doclane.jobs.batch import LETTERS, Batch, Batches
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.jobs.stored import Callback, Failure
from doclane.jobs.tenants import Tenants
from doclane.operations.registry import operation_named
from doclane.parallel import parallel_map
from doclane.service.jobs import JobService

LEAST_WAITING = 4
MOST_FED = 200  # in one step
DELETED_PER_STEP = 64
READ_AT_ONCE = 8

Progress = Literal["more to do", "jobs moved", "last jobs moved", "none"]  # sets the next pause
# Changes the stored batch, if this process still holds it, and returns it as it then is.
Commit = Callable[[Callable[[Batch], None]], Batch]


class BatchSteps:
    """Takes a batch's next step, for the feeder that holds it."""

    def __init__(
        self,
        batches: Batches,
        lists: BatchLists,
        records: Records,
        jobs: JobService,
        callbacks: CallbackSender,
        tenants: Tenants,
    ) -> None:
        self._batches = batches
        self._lists = lists
        self._records = records
        self._jobs = jobs
        self._callbacks = callbacks
        self._tenants = tenants

    def take(self, batch: Batch, commit: Commit) -> Progress:
        if batch.closing:
            self._close(batch, commit)
        elif batch.deleted_at is not None:
            return self._delete_jobs(batch, commit)
        elif not batch.is_listed:
            self._list(batch, commit)
        else:
            return self._feed(batch, commit)
        return "more to do"

    def _list(self, batch: Batch, commit: Commit) -> None:
        count, failure = 0, None
        try:
            count = self._lists.list_next_page(batch)
        except DoclaneError as error:
            if error.retryable:
                raise
            failure = Failure.of(error)

        def add_page(current: Batch) -> None:
            if not current.is_listed:  # a cancel ends the listing
                current.total, current.is_listed = batch.total + count, count < PAGE_KEYS
                current.error, current.canceled = failure, failure is not None

        commit(add_page)

    def _feed(self, batch: Batch, commit: Commit) -> Progress:
        jobs = self._open_jobs(batch)
        seen = {number: batch.states[number] for number in batch.open_numbers()}
        seen |= {number: _letter(batch, job) for number, job in jobs.items()}
        fed = _room(batch, seen)

        def note(current: Batch) -> None:
            if current.retries == batch.retries:
                current.set_states({n: seen[n] for n in current.open_numbers() if n in seen})
            current.states += "p" * min(fed, current.unfed)
            if not (current.unfed or current.open_numbers()):
                _finish(current)

        noted = commit(note)
        if not (noted.canceled or noted.has_finished):
            absent = {number for number, job in jobs.items() if job is None}
            unmade = [n for n in noted.open_numbers() if n in absent or n not in seen]
            self._make_jobs(noted, unmade)
        if noted.closing:
            return "more to do"
        if noted.states == batch.states:
            return "none"
        return "jobs moved" if noted.unfed else "last jobs moved"

    def _open_jobs(self, batch: Batch) -> dict[int, Record | None]:
        """Oldest first, as far as the queue has got, since the jobs behind that still wait."""
        numbers, queue = batch.open_numbers(), operation_named(batch.operation).queue
        jobs: dict[int, Record | None] = {}
        last_started = batch.states.rfind("r")
        for start in range(0, len(numbers), READ_AT_ONCE):
            some = numbers[start : start + READ_AT_ONCE]
            read = parallel_map(partial(self._look_at, batch), some)
            jobs |= zip(some, read, strict=True)
            is_head = all(job and _is_untouched(job) and job.queue == queue for job in read[-2:])
            if is_head and batch.unfed and some[-1] > last_started:
                break
        return jobs

    def _look_at(self, batch: Batch, number: int) -> Record | None:
        job = self._records.read_if_sound(batch.tenant, batch.job_id(number))
        if job and batch.stopping and not job.is_final:
            return self._canceled(job)
        return job

    def _canceled(self, job: Record) -> Record:
        try:
            return self._jobs.cancel(self._tenants[job.tenant], job.id)
        except DoclaneError as error:
            if error.code not in ("conflict", "not_found"):
                raise
            return job  # it is ending by itself

    def _make_jobs(self, batch: Batch, numbers: list[int]) -> None:
        tenant, keys = self._tenants[batch.tenant], self._lists.keys(batch, numbers)
        jobs = [_job(batch, number, key) for number, key in zip(numbers, keys, strict=True)]
        try:
            parallel_map(partial(self._jobs.submit_for_batch, tenant), jobs)
        except DoclaneError as error:
            if error.code != "overloaded":  # if it is, a later step makes the rest
                raise

    def _close(self, batch: Batch, commit: Commit) -> None:
        if batch.announcement:
            name = hashlib.sha256(f"batch {batch.tenant} {batch.id} {batch.token}".encode())
            message = Message(
                **batch.model_dump(include={"tenant", "callback_url", "traceparent"}),
                id=f"msg_{name.hexdigest()[:32]}",
                callback=Callback(body=batch.announcement),
                created_at=time.time(),
            )
            self._callbacks.post(message)
        self._lists.remove(batch)

        def close(current: Batch) -> None:
            current.closing, current.announcement = False, None

        commit(close)

    def _delete_jobs(self, batch: Batch, commit: Commit) -> Progress:
        numbers = range(batch.jobs_deleted, len(batch.states))[:DELETED_PER_STEP]
        if not numbers:
            self._lists.remove(batch)
            self._batches.remove(batch, with_old_versions=batch.erasing)
            return "more to do"

        def advance(current: Batch) -> None:
            current.jobs_deleted = numbers.stop

        are_gone = all(parallel_map(partial(self._delete_job, batch), numbers))
        commit(advance if are_gone else lambda _: None)
        return "more to do" if are_gone else "none"

    def _delete_job(self, batch: Batch, number: int) -> bool:
        tenant, id = self._tenants[batch.tenant], batch.job_id(number)
        try:
            self._jobs.delete(tenant, id, batch.erasing)
        except DoclaneError as error:
            if error.code == "conflict":  # it was retried meanwhile
                with suppress(DoclaneError):
                    self._jobs.cancel(tenant, id)
                return False
            if error.code != "not_found":
                raise
        return True


def _letter(batch: Batch, job: Record | None) -> str:
    if job:
        return LETTERS[job.shown_state]
    if batch.canceled:
        return "c"
    return "f" if batch.has_finished else "p"  # the latter is still to be made


def _is_untouched(job: Record) -> bool:
    return job.state == "pending" and job.started_at is None


def _room(batch: Batch, seen: dict[int, str]) -> int:
    """How many more jobs to feed in.

    Enough wait that no worker goes idle before the next step, and no more, since all other work
    queues behind them.
    """
    letters = list(seen.values())
    taken = sum(batch.states[number] == "p" != letter for number, letter in seen.items())
    wanted = LEAST_WAITING + letters.count("r") + 2 * taken
    return min(max(wanted - letters.count("p"), 0), MOST_FED)


def _finish(batch: Batch) -> None:
    batch.finished_at, batch.stopping = time.time(), False
    batch.options.pop("password", None)
    if not batch.has_finished:
        batch.has_finished = batch.closing = True
        batch.announcement = batch_event(batch) if batch.callback_url else None


def _job(batch: Batch, number: int, source: str) -> Record:
    name = source.removeprefix(batch.base).replace("s3://", "s3/", 1)
    return Record(
        **batch.model_dump(include={"tenant", "operation", "options", "metadata", "traceparent"}),
        id=batch.job_id(number),
        source=source,
        destination=f"{batch.destination}{name}/",
        batch=batch.membership(number),
        queue=operation_named(batch.operation).queue,
        created_at=time.time(),
    )
