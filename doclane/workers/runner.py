"""One attempt at a job: fetch its files, run a child, and publish the result."""

import hashlib
import json
import logging
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from doclane import tracing
from doclane.callback.allow import require_fetchable
from doclane.document.document import is_degraded
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.cache import Cache, DocumentCache
from doclane.jobs.files import Files, attachment_folder
from doclane.jobs.lease import Lease
from doclane.jobs.record import Record
from doclane.jobs.records import Change, Records
from doclane.jobs.results import Results, output_keys
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenants
from doclane.operations.manifest import MANIFEST, file_sha256, read_manifest
from doclane.operations.registry import operation_named
from doclane.parallel import parallel_map
from doclane.pool.messages import Call
from doclane.pool.parent import Pool, Supervisor
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import HEAVY_BYTES
from doclane.service.queues import Queues
from doclane.settings import ServiceSettings
from doclane.storage.base import download
from doclane.storage.outage import retry_during_outage
from doclane.usage import Usage
from doclane.workers.fetching import FetchLimits, fetch
from doclane.workers.sharing import HelperSupervisor, Interrupted, OwnerSupervisor, Shutdown

log = logging.getLogger(__name__)

MARKDOWN = "document.md"
MAX_HELD_BYTES = 4 * 2**20  # of Markdown that the API holds whole; more is sent from the store
MAX_HELPERS = 16


class _TooSlow(Exception):
    """The job belongs on the heavy queue."""


@dataclass
class Attempt:
    """A leased job, and where to run it. The sync lane also saves itself reads of the store."""

    lease: Lease
    run_child: Callable[[Call, Supervisor], None]
    in_sync_lane: bool = False
    attachment: bytes | None = None  # the source, if it is at hand
    may_be_cached: Callable[[], bool] = lambda: True
    markdown: bytes | None = None  # of the result, kept in the sync lane


class Runner:
    """Runs jobs in pool children, as their owner or as a helper."""

    def __init__(
        self,
        records: Records,
        files: Files,
        results: Results,
        cache: Cache,
        tenants: Tenants,
        queues: Queues,
        dispatcher: Dispatcher,
        shutdown: Shutdown,
        settings: ServiceSettings,
    ) -> None:
        self._records = records
        self._files = files
        self._results = results
        self._cache = cache
        self._tenants = tenants
        self._queues = queues
        self._dispatcher = dispatcher
        self._shutdown = shutdown
        self._lease_seconds = settings.lease_seconds
        self._fetch_limits = FetchLimits(settings.max_file_mb, settings.job_seconds)
        self._busy = 0
        self._changed = threading.Condition()

    def run(self, attempt: Attempt) -> Record | None:
        """The record after the attempt, or None if the job was no longer ours to end."""
        lease = attempt.lease
        with self.counted_as_busy(), tracing.span("run", lease.record.traceparent, lease.record):
            with lease:
                record = lease.update(self._outcome(attempt))
            if record:
                return self._dispatcher.ended(record, attempt.in_sync_lane)
            self._clean_up(lease.record, lease.usage - lease.record.attempt_usage)
            return None

    def may_be_cached(self, tenant: str, task: Task, source: bytes) -> bool:
        """Needs no record, so the sync lane asks it while the job is being stored."""
        if any(map(task.options.get, operation_named(task.operation).inputs)):
            return True
        key = _result_key(task.operation, PurePosixPath(task.source).name, task.options, {})
        return self._cache.of(tenant, hashlib.sha256(source).hexdigest()).has_result(key)

    def help(self, tenant: str, id: str, pool: Pool) -> None:
        """Do steps of a job that another worker holds. The owner handles failures."""
        record = self._records.get(tenant, id)
        if record is None or record.state != "running" or record.sha256 is None:
            return
        cache = self._cache.of(tenant, record.sha256)
        supervisor = HelperSupervisor(
            cache, self._shutdown, self._lease_seconds, self._records, record
        )
        with self.counted_as_busy(), tracing.span("help", record.traceparent, record):
            try:
                with suppress(Interrupted), self._fetched(record) as call:
                    if file_sha256(call.source) == record.sha256:
                        pool.run(replace(call, helping=True), supervisor)
            finally:
                supervisor.release()
                self._clean_up(record, supervisor.unrecorded)
        if supervisor.left_early:
            self._queues.send("heavy", "help", tenant, id)

    def wait_until_idle(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy, seconds)

    @contextmanager
    def counted_as_busy(self) -> Iterator[None]:
        """A drain waits for the block."""
        with self._changed:
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def _outcome(self, attempt: Attempt) -> Change:
        """Do the work, and say how the record is to change."""
        try:
            manifest = self._write_result(attempt)
        except Interrupted:
            return partial(transitions.hand_back, not_before=time.time())
        except _TooSlow:
            return partial(transitions.hand_back, not_before=time.time(), queue="heavy")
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
        # The result is whole, so after a longer outage the sweeper publishes it.
        publish = partial(self._results.publish, attempt.lease.record, manifest)
        return retry_during_outage(publish, self._lease_seconds, pause_seconds=0.25)

    def _write_result(self, attempt: Attempt) -> bytes:
        """Make the result and write it under its digest. Returns its manifest."""
        lease = attempt.lease
        self._dispatcher.note_rerun(lease.record)
        if lease.record.needs_fetching:
            self._keep_url(lease)
        with self._fetched(lease.record, attempt.attachment) as call:
            attempt.attachment = None
            lease.sha256 = file_sha256(call.source)
            cache = self._cache.of(lease.record.tenant, lease.sha256)
            key = _result_key(call.operation, call.name, call.options, call.inputs)
            cached = attempt.may_be_cached() and cache.load_result(key, call.output)
            if not cached:
                self._run_child(attempt, call, cache)
            manifest = read_manifest(call.output)
            outputs = output_keys(lease.record.destination, call.output, manifest)
            warnings = manifest.warnings
            record = lease.update(
                lambda job: transitions.begin_publishing(
                    job, time.time(), outputs, warnings, cached
                )
            )
            if record is None:
                raise Interrupted
            upload = partial(self._results.upload, record, call.output)
            writes = [partial(upload, name) for name in outputs if name != MANIFEST]
            if not cached and not is_degraded(warnings):
                writes.append(partial(cache.save_result, key, call.output))
            parallel_map(lambda write: write(), writes)
            _require_held(lease)
            upload(MANIFEST)
            _require_held(lease)  # so whoever finds the lease expired will find this manifest
            sizes = {file.name: file.size for file in manifest.files}
            if attempt.in_sync_lane and MARKDOWN in sizes and sizes[MARKDOWN] <= MAX_HELD_BYTES:
                attempt.markdown = (call.output / MARKDOWN).read_bytes()
            return (call.output / MANIFEST).read_bytes()

    def _keep_url(self, lease: Lease) -> None:
        """Copy the source to the store, where later attempts and helpers find the same bytes."""
        record, tenant = lease.record, self._tenants[lease.record.tenant]
        require_fetchable(tenant, url := record.source + (record.source_query or ""))

        def should_stop() -> bool:
            return lease.lost or self._shutdown.stopping.is_set()

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            name = fetch(url, path := Path(scratch, "source"), self._fetch_limits, should_stop)
            key = f"{attachment_folder(record.id)}{file_sha256(path)[:16]}/{name}"
            store, inner = self._files.readable(tenant, key)
            _require_held(lease)
            store.upload(inner, path)
            is_heavy = path.stat().st_size > HEAVY_BYTES
        if lease.update(partial(transitions.note_fetched, key=key)) is None:
            raise Interrupted
        if is_heavy and record.queue == "light":
            raise _TooSlow

    def _run_child(self, attempt: Attempt, call: Call, cache: DocumentCache) -> None:
        send_for_help = partial(self._send_for_help, attempt.lease.record)
        supervisor = OwnerSupervisor(
            cache, self._shutdown, self._lease_seconds, attempt.lease, send_for_help
        )
        try:
            attempt.run_child(call, supervisor)
        finally:
            supervisor.release()
        if supervisor.too_slow:
            raise _TooSlow

    def _send_for_help(self, record: Record, helpers: int) -> None:
        quota = self._tenants[record.tenant].max_running or MAX_HELPERS + 1
        for _ in range(min(helpers, quota - 1, MAX_HELPERS)):
            self._queues.send("heavy", "help", record.tenant, record.id)

    def _clean_up(self, job: Record, unrecorded: Usage) -> None:
        """After work without a lease. A worker that was frozen may have written after the end."""

        def add_usage(record: Record) -> bool:
            record.other_usage += unrecorded
            is_same = record.created_at == job.created_at and record.deleted_at is None
            return is_same and record.state not in ("succeeded", "failed")  # those have their sum

        current = self._records.update(job.tenant, job.id, add_usage)
        successor = current or self._records.get(job.tenant, job.id)
        is_over = successor is None or successor.is_final
        if job.digest and is_over and job.digest != (successor and successor.digest):
            self._results.discard(job, [job.digest])
        if job.sha256 and successor is None:
            self._cache.of(job.tenant, job.sha256).erase()
        if job.needs_fetching and successor is None:
            store, key = self._files.readable(self._tenants[job.tenant], attachment_folder(job.id))
            store.erase(key)

    @contextmanager
    def _fetched(self, record: Record, attachment: bytes | None = None) -> Iterator[Call]:
        tenant = self._tenants[record.tenant]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            paths = {}
            keys = record.input_keys() | {"source": record.fetched or record.source}
            for field, key in keys.items():
                paths[field] = Path(scratch, field + PurePosixPath(key).suffix[:16])
                if field == "source" and attachment is not None:
                    paths[field].write_bytes(attachment)
                else:
                    store, inner = self._files.readable(tenant, key)
                    download(store, inner, paths[field], record.etags.get(key))
            output = Path(scratch, "output")
            output.mkdir()
            name = PurePosixPath(keys["source"]).name
            yield Call(record.operation, record.options, paths.pop("source"), name, output, paths)


def _require_held(lease: Lease) -> None:
    if not lease.confirm():
        raise Interrupted


def _result_key(
    operation: str, name: str, given: Mapping[str, Any], inputs: Mapping[str, Path]
) -> str:
    options = operation_named(operation).options.parse(given).model_dump(mode="json")
    options |= {field: file_sha256(path) for field, path in inputs.items()}
    return json.dumps([operation, name, options], sort_keys=True)
