"""Do what a record calls for next. All of it is safe to repeat, so the sweeper simply does."""

import logging
import time
from concurrent.futures import Future
from functools import partial

from doclane import metrics, tracing
from doclane.callback.delivery import Courier
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.record import Record
from doclane.jobs.results import point_at_result
from doclane.service.keyed_threads import Errands
from doclane.service.parts import Service

log = logging.getLogger(__name__)

CALLBACK_THREADS = 16  # for each tenant, so that one slow receiver delays no other


class Dispatcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        hold_seconds = service.settings.lease_seconds
        self._courier = Courier(service.records, service.http, service.secrets, hold_seconds)
        self._settling = {
            tenant.name: Errands(partial(self._settle, tenant.name), CALLBACK_THREADS)
            for tenant in service.tenants
        }
        self._seating = Errands(self.fill_seats, max(len(service.seats), 1))

    def follow_up(self, record: Record) -> Record:
        """Call after a change of state. Returns the record as it then stands."""
        if record.state == "succeeded" and not record.pointed:
            record = self._point(record)
        seats = self._service.seats.get(record.tenant)
        if seats and record.state == "pending" and record.queue != "light" and record.started_at:
            self.fill_seats(record.tenant)  # it may have got its seat as a light job
        if record.state == "pending" and (seats is None or record.id in seats.holders()):
            self.wake(record)
        elif seats:
            self._seating.add(record.tenant)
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

    def fill_seats(self, tenant: str) -> None:
        for record in self._service.seats[tenant].fill():
            if record.state == "pending":
                self.wake(record)

    def settle_soon(self, record: Record) -> None:
        self._settling[record.tenant].add(record.id)

    def wait(self, seconds: float) -> None:
        """For the callbacks under way."""
        until = time.monotonic() + seconds
        for errands in (self._seating, *self._settling.values()):
            errands.wait(until)

    def _point(self, record: Record) -> Record:
        def mark_pointed(current: Record) -> bool:
            current.pointed = True
            return current.marker == record.marker and current.state == "succeeded"

        tenant = self._service.tenants[record.tenant]
        change = mark_pointed
        try:
            point_at_result(self._service.files, tenant, record)
        except DoclaneError as error:
            if is_outage(error):
                raise
            change = partial(transitions.fail_to_point, now=time.time(), error=error)
        return self._service.records.update(record.tenant, record.id, change) or record

    def _settle(self, tenant: str, id: str) -> None:
        records = self._service.records
        record = self._courier.deliver(tenant, id) or records.get(tenant, id)
        if record and record.is_settled:
            records.close(record)
