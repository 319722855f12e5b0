"""Delete jobs: on request, with or without their results, and when their retention is over."""

import time
from functools import partial

from doclane.callback.delivery import CallbackSender
from doclane.errors import DoclaneError
from doclane.jobs import transitions
from doclane.jobs.batch import Batches
from doclane.jobs.cache import cache_folder
from doclane.jobs.files import Files, attachment_folder
from doclane.jobs.lease import TRUST_SECONDS
from doclane.jobs.markers import Marker
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.jobs.results import Results
from doclane.jobs.tenants import Tenants
from doclane.parallel import parallel_map
from doclane.storage.base import Store, delete_folder

# After a cancel, a worker begins no write later than TRUST_SECONDS. The rest is for it to land.
LAST_WRITE_SECONDS = TRUST_SECONDS + 0.5
PREVIEW_SECONDS = 5
_FOR_EVER = float("inf")


class Remover:
    """Removes a job with what belongs to it. A sweep finishes what a crash interrupts."""

    def __init__(
        self,
        state: Store,
        records: Records,
        batches: Batches,
        files: Files,
        results: Results,
        tenants: Tenants,
        callbacks: CallbackSender,
    ) -> None:
        self._state = state
        self._records = records
        self._batches = batches
        self._files = files
        self._results = results
        self._tenants = tenants
        self._callbacks = callbacks

    def delete(self, record: Record, erase: bool = False, cached_before: float = _FOR_EVER) -> bool:
        """False, with nothing removed, if this run of the job is not final or not its last."""

        def mark(current: Record) -> bool:
            is_same = (current.created_at, current.run) == (record.created_at, record.run)
            self._callbacks.freeze(current)
            return is_same and transitions.mark_deleted(current, time.time(), erase)

        deleted = self._records.update(record.tenant, record.id, mark)
        if deleted:
            self.purge(deleted, cached_before)
        return deleted is not None

    def purge(self, record: Record, cached_before: float = _FOR_EVER) -> None:
        """Finish the deletion of a job that is marked as deleted."""
        self._callbacks.move_to_outbox(record)
        self._batches.note(record)
        wait_for_last_write(record)
        if record.erasing and not record.is_preview:
            drawable = (key for name, key in record.outputs.items() if _has_pages(name))
            for key in {record.source, *drawable}:
                self.erase_previews(record.tenant, key)
        if record.erasing or record.has_temporary_result:
            self._results.erase(record, with_old_versions=record.erasing)
        if record.sha256:
            folder = cache_folder(record.tenant, record.sha256)
            _remove(self._state, folder, record.erasing, cached_before)
        if record.has_attachment:
            self._remove_attachment(record.tenant, record.id, record.erasing)
        # Another request may have finished this deletion, and a new job have taken the id.
        current = self._records.read(record.tenant, record.id)
        if current is None or current.created_at != record.created_at:
            return
        if (
            current.erasing and not record.erasing
        ):  # a request to erase came since, and may have died
            self.purge(current)
        else:
            self._records.remove(current, with_old_versions=current.erasing)

    def erase_previews(self, tenant: str, key: str) -> None:
        """Pictures of a file's pages are copies of its text."""

        previews = [job for job in self._records.readers(tenant, key) if job.is_preview]
        parallel_map(self._erase_preview, previews)

    def undo_submission(self, marker: Marker) -> None:
        """Remove what was stored for a job whose record never was."""
        self._remove_attachment(marker.tenant, marker.id, erase=False)
        self._records.by_age(marker.tenant).drop(marker.position)

    def _erase_preview(self, preview: Record) -> None:
        """One that is storing its pictures cannot be canceled, and is waited for."""
        until = time.monotonic() + PREVIEW_SECONDS
        while time.monotonic() < until:
            cancel = partial(transitions.cancel, now=time.time())
            self._records.update(preview.tenant, preview.id, cancel)
            current = self._records.read(preview.tenant, preview.id)
            if current is None or self.delete(current, erase=True):
                return
            time.sleep(0.2)
        detail = f"The preview '{preview.id}' is still being stored. Repeat the request."
        raise DoclaneError("store_unavailable", detail)

    def _remove_attachment(self, tenant: str, id: str, erase: bool) -> None:
        store, folder = self._files.readable(self._tenants[tenant], attachment_folder(id))
        _remove(store, folder, erase)


def _has_pages(output: str) -> bool:
    return output.endswith(".pdf") or output.startswith(("translated.", "bilingual.", "export."))


def wait_for_last_write(record: Record) -> None:
    """A worker goes on for a moment after a cancel, and no erasure may come before it stops."""
    if record.lease_until and record.state == "canceled":
        pause = (record.finished_at or 0) + LAST_WRITE_SECONDS - time.time()
        time.sleep(min(max(pause, 0), LAST_WRITE_SECONDS))


def _remove(store: Store, folder: str, erase: bool, before: float = _FOR_EVER) -> None:
    store.erase(folder) if erase else delete_folder(store, folder, before)
