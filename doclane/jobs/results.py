"""Results in their destinations: `DESTINATION/DIGEST/...`, and the manifest that points at one."""

import json
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.files import Files, Place
from doclane.jobs.record import Record
from doclane.jobs.records import Change
from doclane.jobs.stored import timestamp
from doclane.jobs.tenants import Tenants
from doclane.operations.manifest import MANIFEST, Manifest, file_sha256
from doclane.storage.base import delete_folder
from doclane.storage.swap import ABSENT, swap

DIGEST_CHARACTERS = 32
WITHDRAWAL_SECONDS = 10  # for whoever erases a manifest to delete it
_EMPTY = {"schema": 1, "files": [], "warnings": []}
_DIGEST_FOLDER = re.compile(rf"[0-9a-f]{{{DIGEST_CHARACTERS}}}(?=/)")


def output_keys(destination: str, folder: Path, manifest: Manifest) -> dict[str, str]:
    """Where each file of a result will lie. Equal results get equal keys, and no others do."""
    digest = file_sha256(folder / MANIFEST)[:DIGEST_CHARACTERS]
    # The main outputs lead, so that a list that has to be cut keeps them.
    names = sorted((file.name for file in manifest.files), key=lambda name: "/" in name)
    return {name: f"{destination}{digest}/{name}" for name in [MANIFEST, *names]}


class Results:
    """Writes, publishes and removes the results of jobs."""

    def __init__(self, files: Files, tenants: Tenants) -> None:
        self._files = files
        self._tenants = tenants

    def upload(self, record: Record, folder: Path, name: str) -> None:
        """The manifest must come last, since it vouches for the rest."""
        store, key = self._place(record, f"{record.digest}/{name}")
        store.upload(key, folder / name)

    def stored_manifest(self, record: Record) -> bytes | None:
        """The winning result's own manifest, if that result is whole."""
        return self._read(record, f"{record.digest}/{MANIFEST}")

    def publish(self, record: Record, manifest: bytes) -> Change:
        """Point DESTINATION/manifest.json at the job's result, unless it names a later one.

        Returns how the job ends. Raises on an outage, after which this must be done again.
        """
        pointer = json.loads(manifest)
        for file in pointer["files"]:
            file["path"] = f"{record.digest}/{file['path']}"
        finished_at = timestamp(record.finished_at or 0)
        pointer |= {"digest": record.digest, "job": record.id, "finished_at": finished_at}

        def unless_later(data: bytes | None, _: str) -> bytes | None:
            self._require_whole(record)  # after each read, since an erasure changes the manifest
            current = _pointer(data)
            if data is not None and not current:
                detail = f"'{record.destination}{MANIFEST}' is not Doclane's and would be"
                raise DoclaneError("conflict", f"{detail} overwritten. Choose another destination.")
            if current.get("withdrawn_until", 0) > time.time():
                raise DoclaneError("store_unavailable", "The destination is being erased.")
            if str(current.get("finished_at", "")) > finished_at:
                return None
            return _encoded(pointer)

        try:
            store, key = self._place(record, MANIFEST)
            swap(self._files.swappable(store), key, unless_later, ABSENT)
        except DoclaneError as error:
            if is_outage(error):
                raise
            return partial(transitions.fail, now=time.time(), error=error)
        return transitions.succeed

    def discard(self, record: Record, digests: list[str]) -> None:
        """Remove results that did not win.

        Another job may have won with equal bytes, and so have the same folder. So a whole result
        stays in a destination where any job has succeeded.
        """
        for digest in digests:
            whole = self._read(record, f"{digest}/{MANIFEST}") is not None
            if not (whole and _pointer(self._read(record, MANIFEST))):
                store, folder = self._place(record, f"{digest}/")
                store.delete(folder + MANIFEST)
                delete_folder(store, folder)

    def erase(
        self, record: Record, with_old_versions: bool, running: Callable[[], list[Record]]
    ) -> None:
        """Remove all that any attempt wrote. Manifests go first, so that none names a lost file.

        `running` gives the tenant's jobs that some process is at work on.
        """
        digests = {*record.digests, *self._unnoted_digests(record)}
        if not digests:
            return
        store, pointer = self._place(record, MANIFEST)

        # A store deletes unconditionally, so publishers are first told to wait.
        def withdraw(data: bytes | None, write_id: str) -> bytes | None:
            if (digest := _pointer(data).get("digest")) not in digests:
                return None
            until = time.time() + WITHDRAWAL_SECONDS
            return _encoded(_EMPTY, digest=digest, withdrawn_until=until, write_id=write_id)

        def outdate(data: bytes | None, write_id: str) -> bytes | None:
            if data is None or _pointer(data).get("digest") in digests:
                return _encoded(_EMPTY, digest=min(digests), write_id=write_id)
            return _encoded(fields, write_id=write_id) if (fields := _pointer(data)) else None

        swap(self._files.swappable(store), pointer, withdraw)
        for digest in digests:
            folder = self._place(record, f"{digest}/").key
            if store.stat(folder + MANIFEST):
                store.delete(folder + MANIFEST, tidy=True)
            store.erase(folder) if with_old_versions else delete_folder(store, folder)
        if not record.has_own_destination and self._has_rival(record, digests, running()):
            # It may have seen the files, and its write of the manifest be on the way. Only a
            # manifest that has changed makes that write fail; a deleted one is as good as none.
            swap(self._files.swappable(store), pointer, outdate)
        # Again, since a job with an equal result may have published meanwhile.
        elif swap(self._files.swappable(store), pointer, withdraw):
            store.erase(pointer) if with_old_versions else store.delete(pointer, tidy=True)
            return
        if with_old_versions:  # a manifest that has been replaced still has the job's warnings
            store.erase_history(pointer)

    def _has_rival(self, record: Record, digests: set[str], running: list[Record]) -> bool:
        """Whether another job is publishing one of these results in the same place."""

        def url(job: Record) -> str:
            store, key = self._place(job, MANIFEST)
            return store.url(key)

        equal = (job for job in running if job.state == "publishing" and job.digest in digests)
        return any(url(job) == url(record) for job in equal)

    def _require_whole(self, record: Record) -> None:
        """Jobs with equal results share a folder, which the erasure of one of them empties."""
        if record.has_own_destination:
            return
        store, folder = self._place(record, f"{record.digest}/")
        if record.outputs.keys() - {e.key.removeprefix(folder) for e in store.entries(folder)}:
            detail = f"Files were removed from '{record.destination}' while they were written."
            raise DoclaneError("conflict", f"{detail} Retry the job.", retryable=True)

    def _unnoted_digests(self, record: Record) -> set[str]:
        """What attempts under schema 1 left. It can be told apart only in the job's own folder."""
        if not (record.digests_unknown and self._is_own_folder(record)):
            return set()
        store, folder = self._place(record, "")
        found = (_DIGEST_FOLDER.match(entry.key, len(folder)) for entry in store.entries(folder))
        return {match[0] for match in found if match}

    def _is_own_folder(self, record: Record) -> bool:
        if not record.has_own_destination:
            return False
        return bool(_pointer(self._read(record, MANIFEST)).get("job", record.id) == record.id)

    def _read(self, record: Record, name: str) -> bytes | None:
        store, key = self._place(record, name)
        blob = store.get(key)
        return blob.data if blob else None

    def _place(self, record: Record, name: str) -> Place:
        return self._files.writable(self._tenants[record.tenant], record.destination + name)


def _encoded(pointer: dict[str, Any], **more: object) -> bytes:
    return json.dumps(pointer | more, ensure_ascii=False, indent=1).encode()


def _pointer(data: bytes | None) -> dict[str, Any]:
    """The fields of a destination's manifest. Empty if there is none, or it is not Doclane's."""
    try:
        fields = json.loads(data or b"")
    except (ValueError, RecursionError):
        return {}
    is_ours = isinstance(fields, dict) and fields.keys() >= {"schema", "files", "warnings"}
    return fields if is_ours else {}
