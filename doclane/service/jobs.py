"""What callers ask of jobs: submit, find, list, cancel, retry and delete."""

import hashlib
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from doclane import tracing
from doclane.callback.allow import require_allowed, require_fetchable
from doclane.callback.delivery import CallbackSender
from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.batch import Batches
from doclane.jobs.files import UPLOADS, Files, attachment_folder, safe_file_name
from doclane.jobs.lease import start_job
from doclane.jobs.next_action import next_action
from doclane.jobs.record import Record, State
from doclane.jobs.records import Records
from doclane.jobs.stored import Callback
from doclane.jobs.task import JOB_ID, Task
from doclane.jobs.tenants import Tenant
from doclane.jobs.urls import split_query
from doclane.operations.manifest import MANIFEST
from doclane.operations.registry import operation_named
from doclane.service.admission import Admission
from doclane.service.dispatch import Dispatcher
from doclane.service.listing import JobFilter, list_jobs
from doclane.service.removal import Remover
from doclane.settings import ServiceSettings
from doclane.storage.base import Store, changed, missing

HEAVY_BYTES = 32 * 1024 * 1024


class Accepted(NamedTuple):
    """A submitted job, and whether this submission made it."""

    record: Record
    is_new: bool


class StartNow(NamedTuple):
    """The submitter will itself run the job, if it is a light one."""

    spare: int  # by how many jobs it may pass the tenant's quota


def task_for_file(fields: dict[str, Any], name: str | None, data: bytes) -> Task:
    """The task for a file that came with the request. Equal requests give equal tasks."""
    if "source" in fields:
        raise DoclaneError("invalid_task", "Send either a file or a 'source', not both.")
    task = Task.parse(fields | {"source": "file"}).completed()
    digest = hashlib.sha256(data).hexdigest()[:16]
    source = f"{attachment_folder(task.id or '')}{digest}/{safe_file_name(name)}"
    return task.model_copy(update={"source": source})


class JobService:
    """What callers ask of jobs."""

    def __init__(
        self,
        settings: ServiceSettings,
        records: Records,
        batches: Batches,
        files: Files,
        admissions: dict[str, Admission],
        dispatcher: Dispatcher,
        callbacks: CallbackSender,
        remover: Remover,
    ) -> None:
        self._settings = settings
        self._records = records
        self._batches = batches
        self._files = files
        self._admissions = admissions
        self._dispatcher = dispatcher
        self._callbacks = callbacks
        self._remover = remover

    def submit(
        self,
        tenant: Tenant,
        task: Task,
        attachment: bytes | Path | None = None,
        start: StartNow | None = None,
    ) -> Accepted:
        """Make the job durable. A new one is then queued or, with `start`, may be `running`."""
        task = task.completed()
        record = _new_record(tenant, task)
        existing = None if task.has_made_id else self._existing(record)
        if existing is None:
            self._check(tenant, record, attachment)
            existing = self._create(tenant, record, attachment, start)
        if existing is None:
            return Accepted(self._dispatcher.advance(record), is_new=True)
        if existing.deleted_at is not None:
            raise DoclaneError("conflict", f"Job '{record.id}' is being deleted. Try again.", True)
        if existing.fingerprint != record.fingerprint:
            detail = f"Job '{record.id}' exists with other fields or another file. Use a new id."
            raise DoclaneError("conflict", detail)
        return Accepted(existing, is_new=False)

    def submit_for_batch(self, tenant: Tenant, record: Record) -> None:
        """What `submit` would refuse is stored as a failed job. Half the quota is left free."""
        try:
            self._check(tenant, record, None)
        except DoclaneError as error:
            if error.retryable:
                raise
            transitions.refuse(record, time.time(), error)
            if self._records.create(record) is None:
                self._dispatcher.ended(record)
            return
        with self._admissions[tenant.name].reserve(record.id, spare=-(tenant.max_queued // 2)):
            existing = self._records.create(record)
        if existing is None:
            self._dispatcher.advance(record)

    def get(self, tenant: Tenant, id: str) -> Record | None:
        return self._records.get(tenant.name, id) if JOB_ID.fullmatch(id) else None

    def find(self, tenant: Tenant, id: str) -> Record:
        if (record := self.get(tenant, id)) is None:
            raise _no_such_job(id)
        return record

    def list_jobs(
        self, tenant: Tenant, wanted: JobFilter, after: str, limit: int
    ) -> tuple[list[Record], str | None]:
        """Jobs, newest first, and where the next page starts."""
        is_id = JOB_ID.fullmatch(id := wanted.batch or "")
        batch = self._batches.read(tenant.name, id) if is_id else None
        return list_jobs(self._records, tenant.name, wanted, after, limit, batch)

    def last_written(self, tenant: Tenant, prefix: str, state: State | None) -> dict[str, float]:
        """By id, for the jobs whose ids begin so and that may be in that state. None is read."""
        written = self._records.last_written(tenant.name, prefix)
        if state in ("pending", "running"):
            marked = {marker.id for marker in self._records.markers.unfinished(tenant.name)}
            return {id: written[id] for id in marked if id in written}
        return written

    def get_if(self, tenant: Tenant, wanted: JobFilter, id: str) -> Record | None:
        """For going through many, so a damaged one is passed over."""
        record = self._records.read_if_sound(tenant.name, id)
        return record if record and record.deleted_at is None and wanted.matches(record) else None

    def read_output(self, tenant: Tenant, record: Record, name: str) -> Iterator[bytes]:
        _require_success(record)
        if name not in record.outputs:
            detail = f"The job has no file {name[:200]!r}. See its 'outputs'."
            raise DoclaneError("not_found", detail)
        store, key = self._files.readable(tenant, record.outputs[name])
        try:
            return store.stream(key)
        except DoclaneError as error:
            if error.code != "source_not_found":
                raise
            detail = (
                f"'{name}' has been removed from the store. Submit the task again with a new id."
            )
            raise DoclaneError("not_found", detail) from None

    def read_source(self, tenant: Tenant, record: Record) -> tuple[str, Iterator[bytes]]:
        """Its name and bytes. Only after a success, so that this is no way to read any key."""
        _require_success(record)
        source = record.fetched or record.source
        store, key = self._files.readable(tenant, source)
        if (entry := store.stat(key)) is None:
            raise missing(source)
        if record.etags.get(source, entry.etag) != entry.etag:
            raise changed(source)
        return source.rpartition("/")[2], store.stream(key, entry.etag)

    def cancel(self, tenant: Tenant, id: str) -> Record:
        cancel = partial(transitions.cancel, now=time.time())
        if JOB_ID.fullmatch(id) and (record := self._records.update(tenant.name, id, cancel)):
            return self._dispatcher.ended(record)
        record = self.find(tenant, id)
        if record.state != "canceled":
            has = "is storing its result" if record.state == "publishing" else f"has {record.state}"
            raise DoclaneError("conflict", f"Job '{id}' {has}: it is too late to cancel.")
        return self._dispatcher.advance(record)

    def retry(
        self, tenant: Tenant, id: str, password: str | None = None, source: str | None = None
    ) -> Record:
        """`password`, and a `source` that is a URL, bring back what a final job has dropped."""
        record = self.find(tenant, id)
        reopened = None
        if transitions.can_retry(record):
            reopened = self._run_again(tenant, record, password, _query_for_retry(record, source))
        elif record.callback and record.callback.state == "failed":
            reopened = self._records.update(tenant.name, id, transitions.resend_callback)
        if reopened is None:
            raise DoclaneError(
                "conflict",
                f"Job '{id}' is {self.find(tenant, id).shown_state}. Only a failed or canceled job,"
                " or a callback that was given up, can be retried.",
            )
        return self._dispatcher.advance(reopened)

    def delete(self, tenant: Tenant, id: str, erase: bool = False) -> None:
        """A repeat waits for the first request, or finishes a deletion that was cut short."""
        record = self._records.read(tenant.name, id) if JOB_ID.fullmatch(id) else None
        if record is None:
            raise _no_such_job(id)
        if not self._remover.delete(record, erase):
            self.find(tenant, id)
            raise DoclaneError("conflict", f"Job '{id}' is not final. Cancel it first.")

    def _existing(self, new: Record) -> Record | None:
        existing = self._records.read(new.tenant, new.id)
        if existing and next_action(existing, time.time()) == "purge":
            self._remover.resume(existing)
            return self._records.read(new.tenant, new.id)
        return existing

    def _create(
        self,
        tenant: Tenant,
        record: Record,
        attachment: bytes | Path | None,
        start: StartNow | None,
    ) -> Record | None:
        keep = None
        if attachment is not None:
            keep = partial(_keep, *self._files.readable(tenant, record.source), attachment)
        # A download could hold one of the sync lane's threads for minutes.
        start = start if record.queue == "light" and not record.needs_fetching else None
        spare = start.spare if start else 0
        with self._admissions[tenant.name].reserve(record.id, spare, starts_now=bool(start)):
            if start:
                start_job(record, self._settings.lease_seconds)
            return self._records.create(record, keep)

    def _run_again(
        self, tenant: Tenant, record: Record, password: str | None, query: str
    ) -> Record | None:
        if record.refused:
            self._check(tenant, record, None)

        def retry(current: Record) -> bool:
            is_same = (current.created_at, current.run) == (record.created_at, record.run)
            current.refused, current.etags, current.queue = False, record.etags, record.queue
            current.source_query = query
            return is_same and transitions.retry(current, time.time(), password)

        with self._admissions[record.tenant].reserve(record.id):
            if record.owes_callback:
                # Frozen in the record first, so that every sender has the same body.
                frozen = self._records.update(record.tenant, record.id, self._callbacks.freeze)
                self._callbacks.move_to_outbox(frozen or record)
            return self._records.update(record.tenant, record.id, retry)

    def _check(self, tenant: Tenant, record: Record, attachment: bytes | Path | None) -> None:
        """Refuse what could never run, pin the inputs, and choose the queue."""
        if record.callback_url is not None:
            require_allowed(tenant, record.callback_url)
        self._files.writable(tenant, record.destination + MANIFEST)
        sizes = [0]
        for field, key in record.input_keys().items():
            if field == "source" and record.needs_fetching:
                require_fetchable(tenant, key + (record.source_query or ""))
                continue
            if attachment is not None and key == record.source:
                sizes.append(
                    len(attachment) if isinstance(attachment, bytes) else attachment.stat().st_size
                )
                continue
            store, inner = self._files.readable(tenant, key)
            entry = None if inner.endswith("/") else store.stat(inner)
            if entry is None:
                raise missing(key)
            sizes.append(entry.size)
            if not key.startswith(UPLOADS):  # those are named by their content
                record.etags[key] = entry.etag
        require_within_limit(max(sizes), self._settings)
        if max(sizes) > HEAVY_BYTES and record.queue == "light":
            record.queue = "heavy"


def _new_record(tenant: Tenant, task: Task) -> Record:
    source, query = split_query(task.source)
    return Record(
        **task.model_dump(exclude={"source"}),
        source=source,
        source_query=query,
        tenant=tenant.name,
        fingerprint=task.fingerprint(),
        queue=operation_named(task.operation).queue,
        callback=Callback() if task.callback_url is not None else None,
        traceparent=tracing.traceparent(),
        created_at=time.time(),
    )


def _query_for_retry(record: Record, source: str | None) -> str:
    shown, query = split_query(source or record.source)
    if shown != record.source:
        detail = f"'source' may differ from '{record.source}' only in its query. Use a new job."
        raise DoclaneError("invalid_task", detail)
    if record.source_query is None and source is None:
        detail = f"Job '{record.id}' has dropped the query of its URL."
        raise DoclaneError("invalid_task", f'{detail} Retry it with {{"source": "URL"}}.')
    return query if record.needs_fetching else ""


def _keep(store: Store, key: str, attachment: bytes | Path) -> None:
    if isinstance(attachment, bytes):
        store.put(key, attachment)
    else:
        store.upload(key, attachment)


def _require_success(record: Record) -> None:
    if record.shown_state != "succeeded":
        detail = f"Job '{record.id}' is {record.shown_state}. Only a succeeded job has files."
        raise DoclaneError("conflict", detail)


def _no_such_job(id: str) -> DoclaneError:
    detail = f"There is no job {id[:128]!r}. It may have been deleted, or have expired."
    return DoclaneError("not_found", detail)


def require_within_limit(size: int, settings: ServiceSettings) -> None:
    if size > settings.max_file_mb * 2**20:
        raise DoclaneError(
            "too_large",
            f"The file has {size} bytes, and the limit is {settings.max_file_mb:g} MB."
            " Split it, or raise DOCLANE_MAX_FILE_MB.",
        )
