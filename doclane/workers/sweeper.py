"""Find whatever has stalled and move it on. Any number of sweepers may run at once."""

import logging
import time
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice

from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.ages import name_at
from doclane.jobs.record import Record
from doclane.jobs.records import ORPHAN_SECONDS, Marker, position_of
from doclane.jobs.tenants import Tenant
from doclane.keyed_threads import KeyedThreadPool
from doclane.parallel import parallel_map
from doclane.service.components import Service
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import JobService
from doclane.uploads.finalizer import UploadFinalizer
from doclane.workers.claiming import Claimer

log = logging.getLogger(__name__)

MAX_DOUBLINGS = 5  # of the pause between messages for a job that stays pending
MAX_EXPIRED = 2000  # for one tenant in one sweep
CLAIM_THREADS = 8


class Sweeper:
    """Revives stalled jobs, and removes expired ones."""

    def __init__(
        self,
        service: Service,
        jobs: JobService,
        dispatcher: Dispatcher,
        claimer: Claimer,
        finalizers: Mapping[str, UploadFinalizer],
    ) -> None:
        self._service = service
        self._records = service.records
        self._jobs = jobs
        self._finalizers = finalizers
        self._dispatcher = dispatcher
        # Apart from the sweep, so that a business API that hangs delays nothing else.
        self._claims = KeyedThreadPool(
            lambda name: claimer.claim(service.tenants[name]), CLAIM_THREADS
        )

    def run(self) -> None:
        # Queues in this process start empty, whatever the records say was sent.
        self.sweep(wake_all=self._service.queues.parameters is None)
        while not self._service.draining.wait(self._service.settings.sweep_seconds):
            self.sweep()

    def sweep(self, wake_all: bool = False) -> bool:
        """Whether all went well. One fault never keeps the sweep from the rest."""
        steps: list[Callable[[], object]] = []
        for tenant in self._service.tenants:
            steps += [partial(self._revive, tenant, wake_all), partial(self._expire, tenant)]
            steps.append(self._finalizers[tenant.name].resume_stalled)
            if tenant.claim_url:
                self._claims.add(tenant.name)
        return all([_ran_without_error(step) for step in steps])  # noqa: C419 - every step must run

    def wait(self, seconds: float) -> bool:
        """For all that the last sweep set going. Returns whether the claims went well."""
        until = time.monotonic() + seconds
        for threads in (self._claims, *(one.threads for one in self._finalizers.values())):
            threads.wait(until)
        self._dispatcher.wait(until - time.monotonic())
        return not self._claims.failed

    def _revive(self, tenant: Tenant, wake_all: bool) -> None:
        admitted = None
        if quota := self._service.running_quotas.get(tenant.name):
            admitted = quota.admitted()
            self._dispatcher.admit_waiting(tenant.name)

        def look(marker: Marker) -> bool:
            may_wake = admitted is None or marker.id in admitted
            return _ran_without_error(partial(self._look_at, marker, may_wake, wake_all))

        oldest_first = self._records.markers(tenant.name)[::-1]
        if not all(parallel_map(look, oldest_first)):
            raise DoclaneError("store_unavailable", "Some jobs could not be looked at.")

    def _look_at(self, marker: Marker, may_wake: bool, wake_all: bool) -> None:
        if self._service.draining.is_set():
            return
        record, now = self._records.marked(marker), time.time()
        if record is None:
            if now - marker.written > ORPHAN_SECONDS:
                self._drop_orphan(marker)
        elif record.state == "running":
            expire = partial(transitions.expire_lease, now=now)
            if record.lease_until <= now and (
                expired := self._records.update(record.tenant, record.id, expire)
            ):
                self._dispatcher.ended(expired)
        elif record.state == "pending":
            pause = self._service.settings.sweep_seconds * (
                2 ** min(record.wakes, MAX_DOUBLINGS) - 1
            )
            if may_wake and (wake_all or now >= record.woken_at + pause):
                self._wake(record)
        elif not record.is_final:
            self._dispatcher.follow_up(record)
        elif record.is_settled or (record.callback and record.callback.due <= now):
            self._dispatcher.settle_soon(record)

    def _wake(self, record: Record) -> None:
        def count_wake(current: Record) -> bool:
            current.woken_at, current.wakes = time.time(), current.wakes + 1
            return current.rev == record.rev

        if self._dispatcher.wake(record).result():  # a broker that is down costs no backoff
            self._records.update(record.tenant, record.id, count_wake)

    def _drop_orphan(self, marker: Marker) -> None:
        if self._records.get(marker.tenant, marker.id) is None:
            self._jobs.drop_attachment(marker.tenant, marker.id)
        self._records.drop_marker(marker)

    def _expire(self, tenant: Tenant) -> None:
        cutoff = time.time() - self._service.settings.retention_days * 86400
        closed = self._records.closed(tenant.name)

        def expire(position: str) -> None:
            record = self._records.get(tenant.name, name_at(position))
            if record is None or position_of(record) != position:
                closed.drop(position)
            elif record.is_settled and (record.finished_at or 0) < cutoff:
                # What a later job of the same document cached goes when that job does.
                self._jobs.forget(record, cached_before=max(cutoff, record.updated_at + 1))

        old = list(islice(closed.older_than(cutoff), MAX_EXPIRED))
        parallel_map(lambda position: _ran_without_error(partial(expire, position)), old)
        self._finalizers[tenant.name].uploads.expire(cutoff)


def _ran_without_error(step: Callable[[], object]) -> bool:
    try:
        step()
    except DoclaneError as error:
        log.warning("The sweep will have to try again: %s", error)
        return False
    except Exception:
        log.exception("The sweep will have to try again")
        return False
    return True
