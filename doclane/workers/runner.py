"""One attempt at a job: lease it, fetch its files, run a child, and store the result."""

import json
import logging
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from doclane import tracing
from doclane.document.document import is_degraded
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.cache import DocumentCache, cache_folder
from doclane.jobs.lease import Lease
from doclane.jobs.record import Record
from doclane.jobs.records import Change
from doclane.jobs.results import write_result
from doclane.operations.base import Queue
from doclane.operations.manifest import file_sha256, read_manifest
from doclane.operations.registry import operation_named
from doclane.pool.child import Call
from doclane.pool.parent import Child, Pool
from doclane.service.components import Service
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import input_keys
from doclane.storage.base import delete_folder, download
from doclane.workers.sharing import HelperSupervisor, Interrupted, OwnerSupervisor

log = logging.getLogger(__name__)


@dataclass
class Attempt:
    """A handle on a running attempt, for another thread."""

    queue: Queue  # a message left in one queue must not start a job that has moved to another
    sync: bool = False
    lease: Lease | None = None
    demoted: bool = False  # go on, at low priority
    evicted: bool = False  # hand the job back

    def apply_to(self, child: Child) -> None:
        if self.evicted:
            raise Interrupted
        if self.demoted:
            child.demote()


class Runner:
    """Runs jobs in pool children, as their owner or as a helper."""

    def __init__(self, service: Service, dispatcher: Dispatcher) -> None:
        self._service = service
        self._dispatcher = dispatcher
        self._busy = 0
        self._changed = threading.Condition()

    def run(self, tenant: str, id: str, pool: Pool, attempt: Attempt) -> Record | None:
        """The record after the attempt, or None if the job was not ours to run or to end."""
        service = self._service
        with self._counted_as_busy():
            lease = Lease.take(
                service.records, tenant, id, attempt.queue, service.settings.lease_seconds
            )
            if lease is None:
                return None
            attempt.lease = lease
            with lease, tracing.span("run", lease.record.traceparent, lease.record):
                if record := lease.end(self._outcome(lease, pool, attempt)):
                    return self._dispatcher.ended(record, attempt.sync and not attempt.demoted)
                if lease.sha256:
                    self._link_cache_to_job(lease.record, lease.sha256)
                return None

    def help(self, tenant: str, id: str, pool: Pool) -> None:
        """Do steps of a job that another worker holds. The owner handles failures."""
        record = self._service.records.get(tenant, id)
        if record is None or record.state != "running":
            return
        with self._counted_as_busy(), suppress(Interrupted), self._fetched(record) as call:
            supervisor = HelperSupervisor(
                self._service, self._cache(record, file_sha256(call.source)), record
            )
            try:
                with tracing.span("help", record.traceparent, record):
                    pool.run(replace(call, helping=True), supervisor)
            finally:
                supervisor.release()
            if supervisor.left_early:
                self._service.queues.send("heavy", "help", tenant, id)

    def wait_until_idle(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy, seconds)

    def _link_cache_to_job(self, job: Record, sha256: str) -> None:
        """After a lost lease: only a record's hash lets a delete or retention find the cache."""

        def note(record: Record) -> bool:
            record.sha256 = sha256
            return record.created_at == job.created_at

        current = self._service.records.get(job.tenant, job.id)
        if current and current.sha256 == sha256:
            return
        if not self._service.records.update(job.tenant, job.id, note):  # deleted meanwhile
            delete_folder(self._service.state, cache_folder(job.tenant, sha256))

    def _outcome(self, lease: Lease, pool: Pool, attempt: Attempt) -> Change:
        """Do the work, and say how the record is to change."""
        try:
            return self._produce(lease, pool, attempt)
        except Interrupted:
            return partial(transitions.hand_back, not_before=time.time())
        except DoclaneError as error:
            if is_outage(error):
                log.warning("Handing the job back: %s", error)
                return partial(transitions.requeue_after_outage, now=time.time(), outage=error)
            return partial(transitions.fail, now=time.time(), error=error)
        except Exception as error:  # such as a full disk here, which another attempt may not meet
            log.exception("The attempt failed")
            detail = f"The worker failed ({type(error).__name__}). See its log."
            fault = DoclaneError("internal_error", detail, retryable=True)
            return partial(transitions.fail, now=time.time(), error=fault)

    def _produce(self, lease: Lease, pool: Pool, attempt: Attempt) -> Change:
        service, record = self._service, lease.record
        with self._fetched(record) as call:
            lease.sha256 = file_sha256(call.source)
            cache, key = self._cache(record, lease.sha256), _result_key(call)
            cached = cache.load_result(key, call.output)
            if not cached:
                supervisor = OwnerSupervisor(service, cache, lease, attempt.apply_to)
                try:
                    pool.run(call, supervisor)
                finally:
                    supervisor.release()
                if supervisor.too_slow:
                    return partial(transitions.hand_back, not_before=time.time(), queue="heavy")
            manifest = read_manifest(call.output)
            if lease.lost:
                raise Interrupted
            if not cached and not is_degraded(manifest.warnings):
                cache.save_result(key, call.output)
            tenant = service.tenants[record.tenant]
            outputs = write_result(service.files, tenant, record.destination, call.output, manifest)
        return lambda job: transitions.succeed(job, time.time(), outputs, manifest.warnings, cached)

    @contextmanager
    def _fetched(self, record: Record) -> Iterator[Call]:
        tenant = self._service.tenants[record.tenant]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            paths = {}
            for field, key in input_keys(record).items():
                paths[field] = Path(scratch, field + PurePosixPath(key).suffix[:16])
                store, inner = self._service.files.readable(tenant, key)
                download(store, inner, paths[field], record.etags.get(key))
            output = Path(scratch, "output")
            output.mkdir()
            name = PurePosixPath(record.source).name
            yield Call(record.operation, record.options, paths.pop("source"), name, output, paths)

    def _cache(self, record: Record, sha256: str) -> DocumentCache:
        return DocumentCache(self._service.state, record.tenant, sha256, self._service.engines)

    @contextmanager
    def _counted_as_busy(self) -> Iterator[None]:
        with self._changed:
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()


def _result_key(call: Call) -> str:
    options = operation_named(call.operation).options.parse(call.options).model_dump(mode="json")
    options |= {field: file_sha256(path) for field, path in call.inputs.items()}
    return json.dumps([call.operation, call.name, options], sort_keys=True)
