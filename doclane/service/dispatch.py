"""Do what a record calls for next. All of it is safe to repeat, so the sweeper simply does."""

import logging
import time
from concurrent.futures import Future
from functools import partial

from doclane import metrics, tracing
from doclane.callback.delivery import CallbackSender
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.record import Record
from doclane.jobs.results import publish_manifest
from doclane.keyed_threads import KeyedThreadPool
from doclane.service.components import Service

log = logging.getLogger(__name__)

CALLBACK_THREADS = 16  # for each tenant, so that one slow receiver delays no other


class Dispatcher:
    """Takes a job's next step: queue it, publish its manifest or send its callback."""

    def __init__(self, service: Service) -> None:
        self._service = service
        hold_seconds = service.settings.lease_seconds
        self._callbacks = CallbackSender(
            service.records, service.http, service.secrets, hold_seconds
        )
        self._settling = {
            tenant.name: KeyedThreadPool(partial(self._settle, tenant.name), CALLBACK_THREADS)
            for tenant in service.tenants
        }
        self._admitting = KeyedThreadPool(self.admit_waiting, max(len(service.running_quotas), 1))

    def follow_up(self, record: Record) -> Record:
        """Call after a change of state. Returns the record as it then stands."""
        if record.state == "succeeded" and not record.manifest_published:
            record = self._publish(record)
        quota = self._service.running_quotas.get(record.tenant)
        if quota and record.state == "pending" and record.queue != "light" and record.started_at:
            self.admit_waiting(record.tenant)  # it may have been admitted as a light job
        if record.state == "pending" and (quota is None or record.id in quota.admitted()):
            self.wake(record)
        elif quota:
            self._admitting.add(record.tenant)
        if record.is_final:
            self.settle_soon(record)
        return record

    def ended(self, record: Record, in_sync_lane: bool = False) -> Record:
        """`follow_up` for whoever took the job out of running or pending, which happens once."""
        record = self.follow_up(record)
        if record.finished_at:
            metrics.JOBS.labels(record.state).inc()
        if record.finished_at and not in_sync_lane:
            metrics.LANE_SECONDS.labels("async").observe(record.finished_at - record.created_at)
        if record.error:
            metrics.FAILURES.labels(record.error.code).inc()
        with tracing.span("end", record.traceparent, record):
            log.info(
                "The job is %s%s", record.state, f": {record.error.code}" if record.error else ""
            )
        return record

    def wake(self, record: Record) -> Future[bool]:
        delay = record.not_before - time.time()
        return self._service.queues.send(record.queue, "run", record.tenant, record.id, delay)

    def admit_waiting(self, tenant: str) -> None:
        for record in self._service.running_quotas[tenant].admit_waiting():
            if record.state == "pending":
                self.wake(record)

    def settle_soon(self, record: Record) -> None:
        self._settling[record.tenant].add(record.id)

    def wait(self, seconds: float) -> None:
        """For the callbacks under way."""
        until = time.monotonic() + seconds
        for threads in (self._admitting, *self._settling.values()):
            threads.wait(until)

    def _publish(self, record: Record) -> Record:
        def mark_published(current: Record) -> bool:
            current.manifest_published = True
            return current.marker == record.marker and current.state == "succeeded"

        tenant = self._service.tenants[record.tenant]
        change = mark_published
        try:
            publish_manifest(self._service.files, tenant, record)
        except DoclaneError as error:
            if is_outage(error):
                raise
            change = partial(transitions.fail_unpublished, now=time.time(), error=error)
        return self._service.records.update(record.tenant, record.id, change) or record

    def _settle(self, tenant: str, id: str) -> None:
        records = self._service.records
        record = self._callbacks.deliver(tenant, id) or records.get(tenant, id)
        if record and record.is_settled:
            records.close(record)
