"""One tenant's resumable uploads: declare, take parts, and expire.

A part is an ordinary object. S3's own multipart uploads differ from store to store in how they
list, repeat and expire parts, and could not give the SHA-256 without a second pass anyway.
"""

import re
import time
from itertools import islice
from pathlib import Path

from doclane.errors import DoclaneError
from doclane.jobs.ages import name_at, position
from doclane.jobs.tenants import Tenant
from doclane.jobs.upload import Declaration, Upload, UploadRecords, no_such_upload
from doclane.service.components import Service
from doclane.service.jobs import input_keys, require_within_limit
from doclane.storage.base import Entry, delete_folder

URL_SECONDS = 3600
MAX_URLS = 256
MAX_EXPIRED = 200  # in one sweep


class UploadService:
    """What one tenant asks of uploads."""

    def __init__(self, service: Service, tenant: Tenant) -> None:
        self.records = UploadRecords(service.state, tenant.name)
        self._service = service
        self._store = service.data
        self._tenant = tenant

    def key(self, relative: str) -> str:
        """In the service's store."""
        return self._service.files.readable(self._tenant, relative).key

    def declare(self, declaration: Declaration) -> Upload:
        if not declaration.size:
            raise DoclaneError("empty_file", f"'{declaration.name}' is empty. Save it again.")
        require_within_limit(declaration.size, self._service.settings)
        declared = declaration.new_upload()
        twin = self.records.twin_of(declared)
        twin = twin if twin and self._is_intact(twin) else None
        upload = self.use(twin if twin and twin.name == declared.name else declared)
        if upload.state == "complete" and not self._is_intact(upload):
            upload = self.records.update(upload.id, _reopen)
        if twin and upload.state == "open":  # a copy, because a result bears its source's name
            self._store.copy(self.key(twin.source), self.key(upload.source))
            upload = self.mark_complete(upload, twin.hashes)
        return upload

    def find(self, id: str) -> Upload:
        upload = self.records.get(id) if re.fullmatch("[0-9a-f]{32}", id) else None
        if upload is None:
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
            self._store.upload(self.key(upload.part_key(number)), path)

    def received(self, upload: Upload) -> list[int]:
        if upload.state == "complete":
            return list(upload.part_numbers)
        sizes = {entry.key.rpartition("/")[2]: entry.size for entry in self._parts(upload)}
        return [n for n in upload.part_numbers if sizes.get(f"{n:05}") == upload.size_of(n)]

    def part_urls(self, upload: Upload, numbers: list[int]) -> dict[int, str]:
        """For sending straight to the store, if it has such a thing."""
        urls = {
            n: self._store.put_url(self.key(upload.part_key(n)), upload.size_of(n), URL_SECONDS)
            for n in numbers[:MAX_URLS]
        }
        return {number: url for number, url in urls.items() if url}

    def mark_complete(self, upload: Upload, hashes: dict[str, str]) -> Upload:
        stored = self._store.stat(self.key(upload.source))

        def complete(current: Upload) -> None:
            current.state, current.hashes, current.error = "complete", hashes, None
            current.etag = stored.etag if stored else None

        upload = self.records.update(upload.id, complete)
        self.records.remember_hashes(upload)
        return upload

    def drop_parts(self, upload: Upload) -> None:
        delete_folder(self._store, self.key(upload.parts_folder))

    def expire(self, cutoff: float) -> None:
        old = list(islice(self.records.uses.older_than(cutoff), MAX_EXPIRED))
        backlog = self._service.backlogs[self._tenant.name]
        jobs = filter(None, map(backlog.unfinished, backlog.markers() if old else ()))
        needed = {key for job in jobs for key in input_keys(job).values()}
        for use in old:
            upload = self.records.get(name_at(use))
            if upload and upload.used_at < cutoff:
                growing = any(part.modified >= cutoff for part in self._parts(upload))
                if growing or upload.is_busy or upload.source in needed:
                    continue
                self.drop_parts(upload)
                delete_folder(self._store, self.key(upload.source.removesuffix(upload.name)))
                self.records.delete(upload)
            self.records.uses.drop(use)

    def _parts(self, upload: Upload) -> list[Entry]:
        return list(self._store.entries(self.key(upload.parts_folder)))

    def _is_intact(self, upload: Upload) -> bool:
        """The store is the caller's too, and a hash counts only for the verified bytes."""
        stored = self._store.stat(self.key(upload.source))
        return stored is not None and stored.etag == upload.etag


def _reopen(upload: Upload) -> None:
    upload.state, upload.etag = "open", None
