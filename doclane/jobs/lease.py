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

POLL_SECONDS = 0.5  # how soon a cancel is noticed
PROGRESS_SECONDS = 1.1  # R2 takes one write a second to a key


class Lease:
    """One worker's hold on a running job. As a context manager, it sends the heartbeat."""

    def __init__(self, records: Records, record: Record, seconds: float) -> None:
        self.record = record
        self.lost = False
        self.sha256 = record.sha256
        self._progress = record.progress
        self._records = records
        self._seconds = seconds
        self._holder = record.holder or ""
        self._ended = threading.Event()

    @classmethod
    def take(
        cls, records: Records, tenant: str, id: str, queue: Queue, seconds: float
    ) -> Self | None:
        """None if the job is not waiting to run, which is what makes a doubled message harmless."""
        holder = secrets.token_hex(8)

        def start(record: Record) -> bool:
            return record.queue == queue and transitions.start(record, time.time(), holder, seconds)

        record = records.update(tenant, id, start)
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

    def renew(self) -> None:
        def extend(record: Record) -> bool:
            record.lease_until = time.time() + self._seconds
            return True

        if renewed := self._change(extend):
            self.record = renewed
        else:
            self.lost = True

    def end(self, change: Change) -> Record | None:
        """Make the run's last change, waiting out a short outage. None if the lease was lost."""
        pause = min(1, self._seconds / 4)
        return retry_during_outage(lambda: self._change(change), self._seconds, pause)

    def _change(self, change: Change) -> Record | None:
        def if_held(record: Record) -> bool:
            record.progress, record.sha256 = self._progress, self.sha256
            return transitions.holds(record, self._holder) and change(record)

        return self._records.update(self.record.tenant, self.record.id, if_held)

    def _beat(self) -> None:
        while not self.lost and not self._ended.wait(min(POLL_SECONDS, self._seconds / 4)):
            age = time.time() - self.record.updated_at
            moved = self._progress != self.record.progress
            try:
                if age > self._seconds / 4 or (moved and age > PROGRESS_SECONDS):
                    self.renew()
                else:
                    record = self._records.get(self.record.tenant, self.record.id)
                    self.lost = not (record and transitions.holds(record, self._holder))
            except DoclaneError as error:
                log.warning("The heartbeat failed: %s", error)
