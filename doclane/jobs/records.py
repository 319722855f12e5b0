"""Job records in the state store, and the indexes that last as long as a record does.

tenants/TENANT/jobs/ID.json            the record
tenants/TENANT/closed/SHARD/AGE~ID     every job, newest first, for listing and retention
tenants/TENANT/readers/HASH/ID         the jobs that read an upload, and a file's previews
"""

import hashlib
from collections.abc import Callable
from itertools import takewhile

from doclane.jobs import ages
from doclane.jobs.files import UPLOADED_FILES
from doclane.jobs.ledger import ORPHAN_SECONDS, Ledger
from doclane.jobs.record import Record
from doclane.parallel import parallel_map
from doclane.storage.base import Store

Change = Callable[[Record], bool]


class Records(Ledger[Record]):
    """Reads and writes job records."""

    def __init__(self, state: Store, orphan_seconds: float = ORPHAN_SECONDS) -> None:
        super().__init__(state, Record, "jobs", orphan_seconds)

    def get(self, tenant: str, id: str) -> Record | None:
        """Unlike `read`, this does not see a job that is being deleted."""
        record = self.read(tenant, id)
        return record if record and record.deleted_at is None else None

    def by_age(self, tenant: str) -> ages.AgeIndex:
        # The folder's name is from schema 1, which added a job only when it was over.
        return ages.AgeIndex(self._state, f"tenants/{tenant}/closed/")

    def at(self, tenant: str, position: str) -> Record | None:
        record = self.read_if_sound(tenant, ages.name_at(position))
        return record if record and position_of(record) == position else None

    def last_written(self, tenant: str, prefix: str) -> dict[str, float]:
        """The store's time for each record whose id begins with `prefix`."""
        start = self.key(tenant, prefix).removesuffix(".json")
        folder = start.removesuffix(prefix)
        entries = takewhile(lambda e: e.key.startswith(start), self._state.entries(folder, start))
        return {e.key.removeprefix(folder).removesuffix(".json"): e.modified for e in entries}

    def running(self, tenant: str) -> list[Record]:
        """The jobs that some process is at work on, other than deleting them."""
        ids = list({marker.id for marker in self.markers.on(tenant, "running")})
        found = parallel_map(lambda id: self.read_if_sound(tenant, id), ids)
        return [job for job in found if job and job.deleted_at is None]

    def readers(self, tenant: str, key: str) -> list[Record]:
        """The jobs that read this key, if it is an upload's. Otherwise only its previews."""
        entries = self._state.entries(readers_folder(tenant, key))
        ids = [entry.key.rpartition("/")[2] for entry in entries]
        found = parallel_map(lambda id: self.read_if_sound(tenant, id), ids)
        return [job for job in found if job and key in job.input_keys().values()]

    def index_keys(self, item: Record) -> list[str]:
        inputs = item.input_keys().values()
        linked = [key for key in inputs if key.startswith(UPLOADED_FILES) or item.is_preview]
        return [
            self.by_age(item.tenant).key(position_of(item)),
            *(readers_folder(item.tenant, key) + item.id for key in linked),
        ]


def position_of(record: Record) -> str:
    return ages.position(record.created_at, record.id)


def readers_folder(tenant: str, key: str) -> str:
    return f"tenants/{tenant}/readers/{hashlib.sha256(key.encode()).hexdigest()[:32]}/"
