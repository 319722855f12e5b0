"""One tenant's resumable uploads: declare, take parts, delete and expire.

A part is an ordinary object. S3's own multipart uploads differ from store to store in how they
list, repeat and expire parts, and could not give the SHA-256 without a second pass anyway.
"""

import re
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from doclane.errors import DoclaneError
from doclane.jobs.ages import name_at, position
from doclane.jobs.cache import Cache
from doclane.jobs.files import UPLOADS, Files
from doclane.jobs.records import Records
from doclane.jobs.tenants import Tenant
from doclane.jobs.transitions import DELETER_SECONDS
from doclane.service.jobs import require_within_limit
from doclane.service.removal import Remover, wait_for_last_write
from doclane.settings import ServiceSettings
from doclane.storage.base import Entry, Store, delete_folder
from doclane.uploads.record import Declaration, Upload, UploadRecords, no_such_upload, parts_folder

URL_SECONDS = 3600
MAX_URLS = 256
MAX_EXPIRED = 200  # in one sweep


class UploadService:
    """What one tenant asks of uploads."""

    def __init__(
        self,
        settings: ServiceSettings,
        tenant: Tenant,
        state: Store,
        files: Files,
        jobs: Records,
        cache: Cache,
        remover: Remover,
    ) -> None:
        self.records = UploadRecords(state, tenant.name)
        self.store = files.readable(tenant, UPLOADS).store
        self._settings = settings
        self._tenant = tenant
        self._files = files
        self._jobs = jobs
        self._cache = cache
        self._remover = remover

    def key(self, relative: str) -> str:
        """In the service's store."""
        return self._files.readable(self._tenant, relative).key

    def declare(self, declaration: Declaration) -> Upload:
        if not declaration.size:
            raise DoclaneError("empty_file", f"'{declaration.name}' is empty. Save it again.")
        require_within_limit(declaration.size, self._settings)
        declared = declaration.new_upload()
        earlier = self.records.get(declared.id)
        if earlier and time.time() - (earlier.deleted_at or time.time()) > DELETER_SECONDS:
            self._delete(earlier.id)  # a crash cut its deletion short
        twin = self.records.twin_of(declared)
        twin = twin if twin and self._is_intact(twin) else None
        upload = self.use(twin if twin and twin.name == declared.name else declared)
        if upload.state == "complete" and not self._is_intact(upload):
            upload = self.records.update(upload.id, _reopen)
        if twin and upload.state == "open":  # a copy, because a result bears its source's name
            self.store.copy(self.key(twin.source), self.key(upload.source))
            upload = self.mark_complete(upload, twin.hashes)
        return upload

    def find(self, id: str) -> Upload:
        upload = self._read(id)
        if upload.deleted_at is not None:
            raise no_such_upload()
        return upload

    def use(self, upload: Upload) -> Upload:
        """Store it if it is new, and start its retention afresh."""
        now = time.time()
        self.records.uses.add(position(now, upload.id))

        def touch(current: Upload) -> None:
            current.used_at = now
            if not current.is_busy:  # those were another request's
                current.error = current.job_id = None

        return self.records.update(upload.id, touch, new=upload)

    def put_part(self, upload: Upload, number: int, path: Path) -> None:
        if upload.state != "complete":
            self.store.upload(key := self.key(upload.part_key(number)), path)
            current = self.records.get(upload.id)
            if current is None or current.deleted_at is not None:  # deleted while the part came
                self.store.erase(key)
                raise no_such_upload()

    def received(self, upload: Upload) -> list[int]:
        if upload.state == "complete":
            return list(upload.part_numbers)
        sizes = {entry.key.rpartition("/")[2]: entry.size for entry in self._parts(upload)}
        return [n for n in upload.part_numbers if sizes.get(f"{n:05}") == upload.size_of(n)]

    def part_urls(self, upload: Upload, numbers: list[int]) -> dict[int, str]:
        """For sending straight to the store, if it has such a thing."""
        urls = {
            n: self.store.put_url(self.key(upload.part_key(n)), upload.size_of(n), URL_SECONDS)
            for n in numbers[:MAX_URLS]
        }
        return {number: url for number, url in urls.items() if url}

    def mark_complete(self, upload: Upload, hashes: dict[str, str]) -> Upload:
        stored = self.store.stat(self.key(upload.source))

        def complete(current: Upload) -> None:
            current.state, current.hashes, current.error = "complete", hashes, None
            current.etag = stored.etag if stored else None

        upload = self.records.update(upload.id, complete)
        self.records.remember_hashes(upload)
        return upload

    def drop_parts(self, upload: Upload) -> None:
        delete_folder(self.store, self.key(upload.parts_folder))

    def delete(self, id: str) -> None:
        """Abandon the upload, or erase its file. A repeat finishes what was cut short."""
        upload = self._read(id)
        if job := self._unfinished_reader(upload):
            detail = f"Job '{job}' still needs this upload. Wait for it, or cancel it first."
            raise DoclaneError("conflict", detail)
        self._delete(id)

    def expire(self, cutoff: float) -> None:
        for use in list(islice(self.records.uses.older_than(cutoff), MAX_EXPIRED)):
            upload = self.records.get(name_at(use))
            if upload is None:  # a presigned URL can store a part after its upload is deleted
                delete_folder(self.store, self.key(parts_folder(name_at(use))))
            elif upload.used_at < cutoff:
                growing = any(part.modified >= cutoff for part in self._parts(upload))
                if growing or upload.is_busy or self._unfinished_reader(upload):
                    continue
                self.drop_parts(upload)
                delete_folder(self.store, self.key(upload.file_folder))
                self.records.delete(upload, with_old_versions=False)
            self.records.uses.drop(use)

    def _delete(self, id: str) -> None:
        upload = self.records.update(id, _mark_deleted, is_deleter=True)

        def end_turn(current: Upload) -> None:
            if current.deleted_at == upload.deleted_at:
                current.deleted_at = time.time() - DELETER_SECONDS

        try:
            self._erase(upload)
        except DoclaneError:
            with suppress(DoclaneError):  # so that a repeat need not wait
                self.records.update(id, end_turn, is_deleter=True)
            raise

    def _erase(self, upload: Upload) -> None:
        for job in self._jobs.readers(self._tenant.name, upload.source):
            wait_for_last_write(job)
        self._remover.erase_previews(self._tenant.name, upload.source)
        self.store.erase(self.key(upload.parts_folder))
        self.store.erase(self.key(upload.file_folder))
        if upload.state == "complete":  # a hash that was only declared may be another file's
            self._cache.of(self._tenant.name, upload.hashes["sha256"]).erase()
        self.records.delete(upload, with_old_versions=True)

    def _read(self, id: str) -> Upload:
        upload = self.records.get(id) if re.fullmatch("[0-9a-f]{32}", id) else None
        if upload is None:
            raise no_such_upload()
        return upload

    def _unfinished_reader(self, upload: Upload) -> str | None:
        readers = self._jobs.readers(self._tenant.name, upload.source)
        return next((job.id for job in readers if not (job.is_final or job.is_preview)), None)

    def _parts(self, upload: Upload) -> list[Entry]:
        return list(self.store.entries(self.key(upload.parts_folder)))

    def _is_intact(self, upload: Upload) -> bool:
        """The store is the caller's too, and a hash counts only for the verified bytes."""
        stored = self.store.stat(self.key(upload.source))
        return stored is not None and stored.etag == upload.etag


def _mark_deleted(upload: Upload) -> None:
    """One deleter at a time: a second could still be at work when the file is sent again."""
    if time.time() < (upload.deleted_at or 0) + DELETER_SECONDS:
        detail = "The upload is still being deleted. Repeat the request."
        raise DoclaneError("store_unavailable", detail)
    if upload.is_busy:
        raise DoclaneError("conflict", "The upload is being verified. Try again shortly.", True)
    upload.deleted_at = time.time()


def _reopen(upload: Upload) -> None:
    upload.state, upload.etag = "open", None
