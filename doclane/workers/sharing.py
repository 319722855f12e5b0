"""Supervise a child whose checkpoints are in the store, where other workers can share its steps.

The job's owner sends for help, and then it and each helper take the next step that is neither
done nor claimed. Claims only save work: if one is lost, a step is made twice, with equal bytes.
"""

import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from doclane import metrics
from doclane.errors import DoclaneError
from doclane.jobs.cache import DocumentCache
from doclane.jobs.lease import LONGEST_POLL_SECONDS, Lease
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.pool.parent import Child, Supervisor
from doclane.usage import Usage

log = logging.getLogger(__name__)

HELP_SECONDS = 30  # after which a helper goes to the back of the queue, behind other jobs


class Interrupted(Exception):
    """Stop the child, through no fault of the job."""


class Shutdown(NamedTuple):
    """The two stages in which a process ends."""

    draining: threading.Event  # take nothing new
    stopping: threading.Event  # hand back what is still running


class _CheckpointSupervisor(Supervisor):
    """Keeps a child's checkpoints in the cache, and claims its steps."""

    def __init__(self, cache: DocumentCache, shutdown: Shutdown, claim_seconds: float) -> None:
        self._cache = cache
        self._shutdown = shutdown
        self._claim_seconds = claim_seconds
        self._claim: str | None = None
        self._claimed_at = 0.0

    def tick(self, child: Child) -> None:
        if self._shutdown.stopping.is_set():
            raise Interrupted
        if self._claim and time.time() - self._claimed_at > self._claim_seconds / 3:
            self._claimed_at = time.time()
            self._cache.renew_claim(self._claim, self._claim_seconds)

    def load(self, key: str) -> bytes | None:
        return self._cache.load_step(key)

    def save(self, key: str, data: bytes) -> bool:
        return _unless_outage(self._may_write) and self._cache.save_step(key, data)

    def take(self, key: str) -> bool:
        if taken := self._cache.claim_step(key, self._claim_seconds):
            self._claim, self._claimed_at = key, time.time()
        return taken

    def release(self) -> None:
        if claim := self._claim:
            self._claim = None
            self._cache.release_claim(claim)

    def _may_write(self) -> bool:
        """Only while the job runs, or a checkpoint could outlive the job's erasure."""
        raise NotImplementedError


class OwnerSupervisor(_CheckpointSupervisor):
    """For the worker that holds the job's lease."""

    def __init__(
        self,
        cache: DocumentCache,
        shutdown: Shutdown,
        claim_seconds: float,
        lease: Lease,
        send_for_help: Callable[[int], None],
    ) -> None:
        super().__init__(cache, shutdown, claim_seconds)
        self.too_slow = False  # for its queue
        self._lease = lease
        self._send_for_help = send_for_help

    def tick(self, child: Child) -> None:
        if self._lease.lost:
            raise Interrupted
        super().tick(child)

    def report(self, stage: str, done: int, total: int) -> None:
        self._lease.report(stage, done, total)

    def used(self, usage: Usage) -> None:
        metrics.count_usage(usage)
        self._lease.usage += usage

    def allow_slow(self) -> bool:
        self.too_slow = self._lease.record.queue == "light"
        return not self.too_slow

    def offer(self, steps: int) -> bool:
        if self._lease.record.queue == "light" or not _unless_outage(self._may_write):
            return False
        self._send_for_help(steps - 1)
        return True

    def _may_write(self) -> bool:
        return self._lease.confirm()


class HelperSupervisor(_CheckpointSupervisor):
    """For a worker that does some steps of another's job."""

    def __init__(
        self,
        cache: DocumentCache,
        shutdown: Shutdown,
        claim_seconds: float,
        records: Records,
        record: Record,
    ) -> None:
        super().__init__(cache, shutdown, claim_seconds)
        self.left_early = False
        self.unrecorded = Usage()
        self._records = records
        self._record = record
        self._started = self._looked = time.monotonic()

    def tick(self, child: Child) -> None:
        super().tick(child)
        if time.monotonic() - self._looked > LONGEST_POLL_SECONDS:
            self._looked = time.monotonic()
            record = self._records.get(self._record.tenant, self._record.id)
            if record is None or not self._needs_help(record):
                raise Interrupted

    def used(self, usage: Usage) -> None:
        metrics.count_usage(usage)
        self.unrecorded += usage

    def offer(self, steps: int) -> bool:
        return True

    def take(self, key: str) -> bool:
        if time.monotonic() - self._started > HELP_SECONDS or self._shutdown.draining.is_set():
            self.left_early = True
        return not self.left_early and super().take(key)

    def _may_write(self) -> bool:
        """Also records the step's cost, which the owner must see before it sees the step."""

        def add_usage(record: Record) -> bool:
            record.other_usage += self.unrecorded
            return self._needs_help(record)

        if not self._records.update(self._record.tenant, self._record.id, add_usage):
            raise Interrupted
        self.unrecorded = Usage()
        return True

    def _needs_help(self, record: Record) -> bool:
        return record.created_at == self._record.created_at and record.phase in _UNDER_WAY


_UNDER_WAY = ("pending", "running")  # a job whose owner has died still gains from its helpers


def _unless_outage(question: Callable[[], bool]) -> bool:
    try:
        return question()
    except DoclaneError as error:
        log.warning("Going on without the store: %s", error)
        return False
