"""Do what `next_action` says that a job needs. All of it is safe to repeat."""

import logging
import time
from functools import partial

from doclane import metrics, tracing
from doclane.callback.delivery import CallbackSender
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.batch import Batches
from doclane.jobs.next_action import next_action
from doclane.jobs.record import Record
from doclane.jobs.records import Change, Records
from doclane.jobs.results import Results
from doclane.keyed_threads import KeyedThreadPool
from doclane.service.admission import Admission
from doclane.service.queues import Queues
from doclane.service.removal import Remover

log = logging.getLogger(__name__)


class Dispatcher:
    """Takes a job's next step, for whoever has just changed it and for the sweeper."""

    def __init__(
        self,
        records: Records,
        batches: Batches,
        results: Results,
        queues: Queues,
        admissions: dict[str, Admission],
        callbacks: CallbackSender,
        remover: Remover,
    ) -> None:
        self.admitting = KeyedThreadPool(len(admissions))
        self._records = records
        self._batches = batches
        self._results = results
        self._queues = queues
        self._admissions = admissions
        self._callbacks = callbacks
        self._remover = remover

    def advance(self, record: Record) -> Record:
        """Returns the record as it then stands."""
        now = time.time()
        match next_action(record, now):
            case "enqueue":
                self._enqueue(record)
            case "expire_lease":
                return self._end_attempt(record, partial(transitions.expire_lease, now=now))
            case "publish":
                return self._end_attempt(record, self._publish_for_lost_worker(record, now))
            case "discard":
                return self._discard(record)
            case "call_back":
                self._callbacks.send_soon(record)
            case "purge":
                self._remover.resume(record)
        return record

    def note_rerun(self, record: Record) -> None:
        """Tell the batch of a retried job, since whoever retried it may have died before that."""
        if record.run > 1:
            self._batches.note(record)

    def ended(self, record: Record, in_sync_lane: bool = False) -> Record:
        """`advance` for whoever ended an attempt or canceled the job, which happens once."""
        if record.finished_at:
            metrics.JOBS.labels(record.state).inc()
        if record.finished_at and not in_sync_lane:
            metrics.LANE_SECONDS.labels("async").observe(record.finished_at - record.created_at)
        if record.error:
            metrics.FAILURES.labels(record.error.code).inc()
        with tracing.span("end", record.traceparent, record):
            cause = f": {record.error.code}" if record.error else ""
            log.info("The job is %s%s", record.state, cause)
        record = self.advance(record)
        if record.state == "canceled":  # perhaps before any worker took it
            self.note_rerun(record)
        if record.is_final and not in_sync_lane:  # there it held no slot
            self._admit_soon(record.tenant)
        return record

    def admit_waiting(self, tenant: str, also: Record | None = None) -> list[str]:
        """Queue the jobs that the tenant's quota now has room for, and return their ids."""
        admitted = self._admissions[tenant].admit_waiting(also)
        for record in admitted:
            self._queues.wake(record)
        return [record.id for record in admitted]

    def _admit_soon(self, tenant: str) -> None:
        if self._admissions[tenant].limits_running:
            self.admitting.add(tenant, partial(self.admit_waiting, tenant))

    def _enqueue(self, record: Record) -> None:
        has_slowed = record.started_at and record.queue != "light"  # so it may lose its slot
        if has_slowed and record.id in self.admit_waiting(record.tenant):
            return
        if self._admissions[record.tenant].may_run(record):
            self._queues.wake(record)
        else:
            self._admit_soon(record.tenant)

    def _end_attempt(self, record: Record, change: Change) -> Record:
        def if_same_attempt(current: Record) -> bool:
            is_same = current.state == record.state and current.holder == record.holder
            return is_same and change(current)

        changed = self._records.update(record.tenant, record.id, if_same_attempt)
        return self.ended(changed) if changed else record

    def _publish_for_lost_worker(self, record: Record, now: float) -> Change:
        """A result that was written whole needs no second attempt."""
        manifest = None
        try:
            manifest = self._results.stored_manifest(record)
        except DoclaneError as error:
            if is_outage(error):
                raise
        if manifest is None:
            return partial(transitions.expire_lease, now=now)
        return self._results.publish(record, manifest)

    def _discard(self, record: Record) -> Record:
        try:
            self._results.discard(record, [d for d in record.digests if d != record.digest])
        except DoclaneError as error:
            if is_outage(error):
                raise
            log.warning("Job %s may have left files in its destination: %s", record.id, error)

        def finish(current: Record) -> bool:
            return current.run == record.run and transitions.finish_discarding(current)

        if changed := self._records.update(record.tenant, record.id, finish):
            self._admit_soon(record.tenant)
            return self.advance(changed)
        return self._records.get(record.tenant, record.id) or record
