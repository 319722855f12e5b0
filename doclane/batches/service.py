"""What callers ask of batches: submit, find, cancel and delete."""

import time
from functools import partial
from typing import Any

from doclane.batches.feeder import Feeder
from doclane.batches.lists import BatchLists
from doclane.batches.request import new_batch
from doclane.callback.allow import require_allowed
from doclane.errors import DoclaneError
from doclane.jobs.batch import Batch, Batches
from doclane.jobs.files import Files
from doclane.jobs.record import Record
from doclane.jobs.task import JOB_ID
from doclane.jobs.tenants import Tenant
from doclane.operations.registry import operation_named
from doclane.storage.base import missing

MAX_UNFINISHED = 1000  # batches of one tenant


class BatchService:
    """What callers ask of batches. The feeder does the rest."""

    def __init__(self, batches: Batches, lists: BatchLists, files: Files, feeder: Feeder) -> None:
        self._batches = batches
        self._lists = lists
        self._files = files
        self._feeder = feeder

    def submit(self, tenant: Tenant, fields: dict[str, Any]) -> tuple[Batch, bool]:
        """Make the batch durable. Also returns whether this submission made it."""
        batch, sources = new_batch(tenant.name, fields)
        existing = self._batches.read(tenant.name, batch.id)
        if existing is None:
            self._check(tenant, batch, sources)
            if batch.prefix and not fields["prefix"].endswith("/"):
                self._require_folder(tenant, batch.prefix)
            if existing := self._batches.create(batch, partial(self._lists.write, batch, sources)):
                self._lists.remove(batch)
        if existing and existing.deleted_at is not None:
            raise DoclaneError("conflict", f"Batch '{batch.id}' is being deleted. Try again.", True)
        if existing and existing.fingerprint != batch.fingerprint:
            detail = f"Batch '{batch.id}' exists with other fields or files. Use a new id."
            raise DoclaneError("conflict", detail)
        self._feeder.feed_soon(tenant.name, batch.id)
        return existing or batch, existing is None

    def get(self, tenant: Tenant, id: str) -> Batch | None:
        return self._batches.read(tenant.name, id) if JOB_ID.fullmatch(id) else None

    def find(self, tenant: Tenant, id: str) -> Batch:
        if (batch := self.get(tenant, id)) is None:
            detail = f"There is no batch {id[:128]!r}. It may have been deleted, or have expired."
            raise DoclaneError("not_found", detail)
        return batch

    def cancel(self, tenant: Tenant, id: str) -> Batch:
        def stop(batch: Batch) -> bool:
            is_running = batch.state == "running"
            batch.canceled = batch.stopping = batch.is_listed = True
            return is_running

        self.find(tenant, id)
        batch = self._batches.update(tenant.name, id, stop) or self.find(tenant, id)
        if batch.error or not batch.canceled:
            raise DoclaneError("conflict", f"Batch '{id}' is over: it is too late to cancel.")
        self._feeder.feed_soon(tenant.name, id)
        return batch

    def delete(self, tenant: Tenant, id: str, erase: bool) -> Batch:
        """Begin to delete a final batch with its jobs."""

        def mark(batch: Batch) -> bool:
            if batch.state == "running":
                raise DoclaneError("conflict", f"Batch '{id}' is not final. Cancel it first.")
            if batch.deleted_at is None:
                batch.deleted_at, batch.erasing = time.time(), erase
                return True
            if erase and not batch.erasing:
                detail = f"Batch '{id}' is already being deleted without its results."
                raise DoclaneError("conflict", f"{detail} Remove '{batch.destination}' yourself.")
            return False

        found = self.find(tenant, id)
        batch = self._batches.update(tenant.name, id, mark) or found
        self._feeder.feed_soon(tenant.name, id)
        return batch

    def follow_retry(self, job: Record) -> None:
        """A job that runs again opens its batch again, so that the counts stay true."""
        if job.batch and not job.is_final:
            self._batches.note(job)
            self._feeder.feed_soon(job.tenant, job.batch.id)

    def _check(self, tenant: Tenant, batch: Batch, sources: list[str]) -> None:
        """Refuse what is wrong with the request. What is wrong with a file fails its job."""
        if batch.callback_url is not None:
            require_allowed(tenant, batch.callback_url)
        results = self._files.writable(tenant, batch.destination)
        if batch.prefix:
            folder = self._files.folder(tenant, batch.prefix)
            if folder.store.url(folder.key) == results.store.url(results.key):
                detail = "'destination' is the same as 'prefix'. Give the results their own folder."
                raise DoclaneError("invalid_task", detail)
        self._files.require_readable(tenant, sources)
        for name in operation_named(batch.operation).inputs:
            if key := batch.options.get(name):
                store, inner = self._files.readable(tenant, key)
                if store.stat(inner) is None:
                    raise missing(key)
        if len(self._batches.markers.head(tenant.name, "batch", MAX_UNFINISHED)) == MAX_UNFINISHED:
            detail = f"{MAX_UNFINISHED} batches are unfinished, which is the limit."
            raise DoclaneError("overloaded", f"{detail} Try again later.")

    def _require_folder(self, tenant: Tenant, prefix: str) -> None:
        """Whoever meant the start of a name must not get an empty batch."""
        store, folder = self._files.folder(tenant, prefix)
        if next(store.entries(folder, page=1), None) is None:
            detail = f"'prefix' names a folder, and the store has no files in '{prefix}'."
            raise DoclaneError("source_not_found", f"{detail} For single files, give 'sources'.")
