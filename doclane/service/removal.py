"""Delete jobs: on request, with or without their results, and when their retention is over."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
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
OTHER_DELETER_SECONDS = 5  # that a repeated request waits for the first to end
RENEWAL_SECONDS = 10  # of a deleter's turn, after which it renews that before the next step
_FOR_EVER = float("inf")


class _TakenOver(Exception):
    """The deletion is another process's now."""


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
        """False, with nothing removed, if this run of the job is not final or not its last.

        Also if a plain deletion had gone too far to become the erasure that is asked for.
        """
        until = time.monotonic() + OTHER_DELETER_SECONDS
        marked, is_my_turn = self._mark(record, erase)
        if marked is None or (erase and not marked.erasing):
            return False
        while marked and not (is_my_turn and self._purge(marked, cached_before)):
            if time.monotonic() > until:
                detail = f"Job '{record.id}' is still being deleted. Repeat the request."
                raise DoclaneError("store_unavailable", detail)
            time.sleep(0.2)
            marked, is_my_turn = self._records.read(record.tenant, record.id), False
            if marked and not _is_same_run(marked, record):
                break
            if marked and not transitions.is_being_deleted(marked, time.time()):
                marked, is_my_turn = self._mark(marked, erase)
        return True

    def resume(self, record: Record) -> None:
        """Finish a deletion that was cut short, unless another process is at it."""
        marked, is_my_turn = self._mark(record, erase=False)
        if marked and is_my_turn:
            self._purge(marked, _FOR_EVER)

    def _mark(self, record: Record, erase: bool) -> tuple[Record | None, bool]:
        """The job as marked, and whether it is for the caller to purge."""
        now = time.time()
        if transitions.is_being_deleted(record, now) and (record.erasing or not erase):
            return record, False

        def mark(current: Record) -> bool:
            self._callbacks.freeze(current)
            return _is_same_run(current, record) and transitions.mark_deleted(current, now, erase)

        marked = self._records.update(record.tenant, record.id, mark)
        return marked, marked is not None and marked.deleted_at == now

    def _purge(self, record: Record, cached_before: float) -> bool:
        """False if this process was so slow that another has taken over."""
        try:
            while not record.purged:
                was_erasing = record.erasing
                for step in self._steps(record, cached_before):
                    if time.time() > (record.deleted_at or 0) + RENEWAL_SECONDS:
                        record = self._renew(record, time.time())
                    step()
                record = self._renew(record, time.time(), purged_if_erasing=was_erasing)
            self._records.remove(record, with_old_versions=record.erasing)
        except _TakenOver:
            return False
        except DoclaneError:
            with suppress(DoclaneError, _TakenOver):  # so that a repeat need not wait for its turn
                self._renew(record, 0)
            raise
        return True

    def _renew(self, mine: Record, now: float, purged_if_erasing: bool | None = None) -> Record:
        def renew(current: Record) -> bool:
            if not (_is_same_run(current, mine) and current.deleted_at == mine.deleted_at):
                return False
            current.deleted_at, current.purged = now, current.erasing == purged_if_erasing
            return True

        if (renewed := self._records.update(mine.tenant, mine.id, renew)) is None:
            raise _TakenOver
        return renewed

    def _steps(self, record: Record, cached_before: float) -> Iterator[Callable[[], object]]:
        tenant, erasing = record.tenant, record.erasing
        yield partial(self._callbacks.move_to_outbox, record)
        yield partial(self._batches.note, record)
        yield partial(wait_for_last_write, record)
        if erasing and not record.is_preview:
            drawable = (key for name, key in record.outputs.items() if _has_pages(name))
            for key in {record.source, *drawable}:
                yield partial(self.erase_previews, tenant, key)
        if erasing or record.has_temporary_result:
            running = partial(self._records.running, tenant)
            yield partial(self._results.erase, record, erasing, running)
        if record.sha256:
            folder = cache_folder(tenant, record.sha256)
            yield partial(_remove, self._state, folder, erasing, cached_before)
        if record.has_attachment:
            yield partial(self._remove_attachment, tenant, record.id, erasing)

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


def _is_same_run(one: Record, other: Record) -> bool:
    return (one.created_at, one.run) == (other.created_at, other.run)


def _has_pages(output: str) -> bool:
    return output.endswith(".pdf") or output.startswith(("translated.", "bilingual.", "export."))


def wait_for_last_write(record: Record) -> None:
    """A worker goes on for a moment after a cancel, and no erasure may come before it stops."""
    if record.lease_until and record.state == "canceled":
        pause = (record.finished_at or 0) + LAST_WRITE_SECONDS - time.time()
        time.sleep(min(max(pause, 0), LAST_WRITE_SECONDS))


def _remove(store: Store, folder: str, erase: bool, before: float = _FOR_EVER) -> None:
    store.erase(folder) if erase else delete_folder(store, folder, before)
