"""The right to run a job, kept by a heartbeat and lost to a cancel or to the sweeper."""

import logging
import secrets
import threading
import time
from typing import Self

from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.record import Position, Record
from doclane.jobs.records import Change, Records
from doclane.operations.base import Queue
from doclane.storage.outage import retry_during_outage

log = logging.getLogger(__name__)

SHORTEST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.5, 1.5  # how soon a cancel is noticed
PROGRESS_SECONDS = 1.1  # R2 takes one write a second to a key
# A holder writes nothing on the strength of a record that it read longer ago than this.
TRUST_SECONDS = 1


def start_job(record: Record, lease_seconds: float) -> bool:
    return transitions.start(record, time.time(), secrets.token_hex(8), lease_seconds)


class Lease:
    """One worker's hold on a running job. As a context manager, it sends the heartbeat.

    `sha256`, `usage` and the progress are stored with its next write.
    """

    def __init__(self, records: Records, record: Record, seconds: float) -> None:
        self.record = record
        self.lost = False
        self.sha256 = record.sha256
        self.usage = record.attempt_usage
        self._progress = record.progress
        self._records = records
        self._seconds = seconds
        self._holder = record.holder
        self._read_at = record.updated_at
        self._turn = threading.RLock()  # between the heartbeat and the worker
        self._ended = threading.Event()

    @classmethod
    def take(
        cls, records: Records, tenant: str, id: str, queue: Queue, seconds: float
    ) -> Self | None:
        """None if the job is not waiting to run, which is what makes a doubled message harmless.

        A message left in one queue does not start a job that has moved to another.
        """

        def start(record: Record) -> bool:
            return record.queue == queue and start_job(record, seconds)

        record = records.update(tenant, id, start, hurry=True)
        return cls(records, record, seconds) if record else None

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()

    def report(self, stage: str, done: int, total: int) -> None:
        """Within a stage progress never falls, though parts may finish in any order."""
        if (stage, total) == (self._progress.stage, self._progress.total):
            done = max(done, self._progress.done)
        self._progress = Position(stage=stage, done=done, total=total)

    def confirm(self) -> bool:
        """Whether the job is still ours. Ask before writing anything of its document."""
        with self._turn:
            if self.lost:
                return False
            if self._is_half_spent() or self.sha256 != self.record.sha256:
                self._write(lambda _: True)
            elif time.time() - self._read_at > TRUST_SECONDS:
                self._read()
            return not self.lost

    def update(self, change: Change) -> Record | None:
        """Change the record, waiting out a short outage. None if the lease was lost."""
        pause = min(1, self._seconds / 4)
        return retry_during_outage(lambda: self._write(change), self._seconds, pause)

    def _is_half_spent(self) -> bool:
        return self.record.lease_until - time.time() < self._seconds / 2

    def _write(self, change: Change) -> Record | None:
        def if_held(record: Record) -> bool:
            if not transitions.holds(record, self._holder):
                return False
            record.progress, record.sha256 = self._progress, self.sha256
            record.attempt_usage, record.lease_until = self.usage, time.time() + self._seconds
            return change(record)

        with self._turn:
            if self.lost:
                return None
            # Some stores let a write with an old version bring a deleted key back.
            known = self.record.blob if time.time() - self._read_at < TRUST_SECONDS else None
            started, job = time.time(), self.record
            written = self._records.update(job.tenant, job.id, if_held, known, hurry=True)
            if written:
                self.record, self._read_at = written, started
            else:
                self.lost = True
            return written

    def _read(self) -> None:
        started = time.time()
        record = self._records.get(self.record.tenant, self.record.id)
        if record and transitions.holds(record, self._holder):
            self.record, self._read_at = record, started
        else:
            self.lost = True

    def _beat(self) -> None:
        pause = SHORTEST_POLL_SECONDS
        while not self.lost and not self._ended.wait(min(pause, self._seconds / 4)):
            pause = min(pause * 1.25, LONGEST_POLL_SECONDS)
            try:
                with self._turn:
                    self._read() if self._is_up_to_date() else self._write(lambda _: True)
            except DoclaneError as error:
                log.warning("The heartbeat failed: %s", error)

    def _is_up_to_date(self) -> bool:
        age = self._seconds - (self.record.lease_until - time.time())
        moved = self._progress != self.record.progress
        return age < self._seconds / 4 and not (moved and age > PROGRESS_SECONDS)
