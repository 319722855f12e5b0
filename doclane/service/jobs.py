"""What callers ask of jobs: accept, find, list, cancel, retry and forget."""

import hashlib
import time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from doclane import tracing
from doclane.callback.allow import require_allowed
from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.cache import cache_folder
from doclane.jobs.files import UPLOADS, answer_folder, attachment_folder, safe_file_name
from doclane.jobs.record import OPEN_STATES, Callback, Record, State
from doclane.jobs.task import JOB_ID, Task, new_job_id
from doclane.jobs.tenants import Tenant
from doclane.operations.manifest import MANIFEST
from doclane.operations.registry import operation_named
from doclane.parallel import parallel_map
from doclane.service.components import Service
from doclane.service.dispatch import Dispatcher
from doclane.settings import ServiceSettings
from doclane.storage.base import Store, delete_folder, missing

HEAVY_BYTES = 32 * 1024 * 1024
MAX_READS_PER_PAGE = 1000  # so a page of a filtered list can be short, or empty, and have a next


class Accepted(NamedTuple):
    """A submitted job, and whether this submission made it."""

    record: Record
    is_new: bool


def task_for_file(fields: dict[str, Any], name: str | None, data: bytes) -> Task:
    """The task for a file that came with the request. Equal requests give equal tasks."""
    if "source" in fields:
        raise DoclaneError("invalid_task", "Send either a file or a 'source', not both.")
    id = Task.parse(fields | {"source": "file"}).id or new_job_id()
    digest = hashlib.sha256(data).hexdigest()[:16]
    source = f"{attachment_folder(id)}{digest}/{safe_file_name(name)}"
    return Task.parse(fields | {"id": id, "source": source})


class JobService:
    """What callers ask of jobs."""

    def __init__(self, service: Service, dispatcher: Dispatcher) -> None:
        self._service = service
        self._records = service.records
        self._dispatcher = dispatcher

    def submit(self, tenant: Tenant, task: Task, attachment: Path | None = None) -> Accepted:
        accepted = self.accept(tenant, task, attachment)
        if accepted.is_new:
            self._dispatcher.follow_up(accepted.record)
        return accepted

    def accept(
        self, tenant: Tenant, task: Task, attachment: bytes | Path | None = None, spare: int = 0
    ) -> Accepted:
        """Make the job durable, and wake nobody. A light job may pass the quota by `spare`."""
        record = self._new_record(tenant, task.completed())
        existing = self._records.get(tenant.name, record.id) if task.id else None
        if existing is None:
            self._check(tenant, record, attachment)
            store, key = self._service.files.readable(tenant, record.source)
            keep = None if attachment is None else partial(_keep, store, key, attachment)
            backlog = self._service.backlogs[tenant.name]
            with backlog.room_for_one(spare if record.queue == "light" else 0):
                existing = self._records.create(record, keep)
        if existing and existing.fingerprint != record.fingerprint:
            detail = f"Job '{record.id}' exists with other fields or another file. Use a new id."
            raise DoclaneError("conflict", detail)
        return Accepted(existing or record, is_new=existing is None)

    def find(self, tenant: Tenant, id: str) -> Record:
        record = self._records.get(tenant.name, id) if JOB_ID.fullmatch(id) else None
        if record is None:
            detail = f"There is no job {id[:128]!r}. It may have been deleted, or have expired."
            raise DoclaneError("not_found", detail)
        return record

    def list_jobs(
        self, tenant: Tenant, state: State | None, after: str, limit: int
    ) -> tuple[list[Record], str | None]:
        """Jobs, newest first, and where the next page starts."""
        positions = self._records.positions(tenant.name, after, open_only=state in OPEN_STATES)
        found: list[Record] = []
        for _ in range(0, MAX_READS_PER_PAGE, limit):
            batch = list(islice(positions, limit))
            records = parallel_map(partial(self._records.at, tenant.name), batch)
            for position, record in zip(batch, records, strict=True):
                if record and not record.is_rejection and state in (None, record.shown_state):
                    if len(found) == limit:
                        return found, after
                    found.append(record)
                after = position
            if len(batch) < limit:
                return found, None
        return found, after

    def cancel(self, tenant: Tenant, id: str) -> Record:
        self.find(tenant, id)
        if record := self._records.update(
            tenant.name, id, partial(transitions.cancel, now=time.time())
        ):
            return self._dispatcher.ended(record)
        record = self.find(tenant, id)
        if record.state != "canceled":
            raise DoclaneError(
                "conflict", f"Job '{id}' has {record.state}: it is too late to cancel."
            )
        return record

    def retry(self, tenant: Tenant, id: str) -> Record:
        record = self.find(tenant, id)
        reopened = None
        if record.state in ("failed", "canceled"):
            with self._service.backlogs[tenant.name].room_for_one():
                reopened = self._records.reopen(record, partial(transitions.retry, now=time.time()))
        elif record.callback and record.callback.state == "failed":
            reopened = self._records.reopen(record, transitions.resend_callback)
        if reopened is None:
            raise DoclaneError(
                "conflict",
                f"Job '{id}' is {self.find(tenant, id).shown_state}. Only a failed or canceled job,"
                " or a callback that was given up, can be retried.",
            )
        return self._dispatcher.follow_up(reopened)

    def delete(self, tenant: Tenant, id: str) -> None:
        record = self.find(tenant, id)
        if not (record.is_final and self.forget(record)):
            raise DoclaneError("conflict", f"Job '{id}' is not final. Cancel it first.")

    def forget(self, record: Record, cached_before: float = float("inf")) -> bool:
        def forget_files() -> None:
            if record.sha256:
                folder = cache_folder(record.tenant, record.sha256)
                delete_folder(self._service.state, folder, cached_before)
            if record.source.startswith(attachment_folder(record.id)):
                self.drop_attachment(record.tenant, record.id)
            if record.destination == answer_folder(record.id):
                tenant = self._service.tenants[record.tenant]
                delete_folder(*self._service.files.readable(tenant, record.destination))

        return self._records.delete(record, forget_files)

    def drop_attachment(self, tenant: str, id: str) -> None:
        folder = attachment_folder(id)
        delete_folder(*self._service.files.readable(self._service.tenants[tenant], folder))

    def _new_record(self, tenant: Tenant, task: Task) -> Record:
        now = time.time()
        return Record(
            **task.model_dump(),
            tenant=tenant.name,
            fingerprint=task.fingerprint(),
            queue=operation_named(task.operation).queue,
            callback=Callback() if task.callback_url is not None else None,
            traceparent=tracing.traceparent(),
            created_at=now,
            woken_at=now,
        )

    def _check(self, tenant: Tenant, record: Record, attachment: bytes | Path | None) -> None:
        """Refuse what could never run, pin the inputs, and choose the queue."""
        files = self._service.files
        if record.callback_url is not None:
            require_allowed(tenant, record.callback_url)
        files.writable(tenant, record.destination + MANIFEST)
        sizes = []
        for key in input_keys(record).values():
            if attachment is not None and key == record.source:
                sizes.append(
                    len(attachment) if isinstance(attachment, bytes) else attachment.stat().st_size
                )
                continue
            store, inner = files.readable(tenant, key)
            entry = None if inner.endswith("/") else store.stat(inner)
            if entry is None:
                raise missing(key)
            sizes.append(entry.size)
            if not key.startswith(UPLOADS):  # those are named by their content
                record.etags[key] = entry.etag
        require_within_limit(max(sizes), self._service.settings)
        if max(sizes) > HEAVY_BYTES and record.queue == "light":
            record.queue = "heavy"


def _keep(store: Store, key: str, attachment: bytes | Path) -> None:
    if isinstance(attachment, bytes):
        store.put(key, attachment)
    else:
        store.upload(key, attachment)


def input_keys(record: Record) -> dict[str, str]:
    """The source and any further files, such as a glossary, by the name of their field."""
    options = (
        name for name in operation_named(record.operation).inputs if record.options.get(name)
    )
    return {"source": record.source, **{name: record.options[name] for name in options}}


def require_within_limit(size: int, settings: ServiceSettings) -> None:
    if size > settings.max_file_mb * 2**20:
        raise DoclaneError(
            "too_large",
            f"The file has {size} bytes, and the limit is {settings.max_file_mb:g} MB."
            " Split it, or raise DOCLANE_MAX_FILE_MB.",
        )
