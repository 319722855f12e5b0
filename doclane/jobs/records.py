"""Job records in the state store, changed only by compare-and-swap.

    tenants/TENANT/jobs/ID.json            the record
    open/TENANT/AGE~ID~MARKER              there until the job and its callback are settled
    tenants/TENANT/closed/SHARD/AGE~ID     there from then on

A sweep reads `open/` and what has expired in `closed/`, never the history.
"""

import heapq
import logging
import random
import secrets
import time
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from pydantic import ValidationError

from doclane.errors import DoclaneError
from doclane.jobs import ages
from doclane.jobs.record import Record
from doclane.storage.base import Store

log = logging.getLogger(__name__)

Change = Callable[[Record], bool]

# A marker is written before its record, so one that has none may only be early.
ORPHAN_SECONDS = 600
_TRIES = 30


class Marker(NamedTuple):
    """An empty object that lists a job as open, so that a sweep finds it."""

    tenant: str
    age: str
    id: str
    token: str
    written: float = 0

    @property
    def key(self) -> str:
        return f"open/{self.tenant}/{self.age}~{self.id}~{self.token}"

    @classmethod
    def of(cls, record: Record) -> "Marker":
        return cls(record.tenant, ages.age_of(record.created_at), record.id, record.marker)


class Records:
    """Reads and writes job records, and keeps their indexes."""

    def __init__(self, state: Store) -> None:
        self._state = state

    def get(self, tenant: str, id: str) -> Record | None:
        record, _ = self._read(tenant, id)
        return record if record and record.deleted_at is None else None

    def create(self, record: Record, prepare: Callable[[], None] | None = None) -> Record | None:
        """Store a new record and return None, or return the one that already has its id.

        `prepare` runs between the marker and the record, so a sweep can undo it after a crash.
        """
        record.marker = secrets.token_hex(4)
        marked_at = self._mark(record)
        if prepare:
            prepare()
        version = None
        for _ in range(_TRIES):
            if self._write(record, version):
                self._keep_marked(record, marked_at)
                return None
            existing, version = self._read(record.tenant, record.id)
            if existing and existing.deleted_at is None:
                self.drop_marker(Marker.of(record))
                return existing
            if existing and existing.deleted_at and time.time() - existing.deleted_at < 60:
                break  # whoever is deleting it would delete ours
        self.drop_marker(Marker.of(record))
        raise DoclaneError("conflict", f"Job '{record.id}' is being deleted. Try again.", True)

    def update(self, tenant: str, id: str, change: Change) -> Record | None:
        """The record after `change`, or None if there is none or `change` declined."""
        for attempt in range(_TRIES):
            record, version = self._read(tenant, id)
            if record is None or record.deleted_at is not None or not change(record):
                return None
            if self._write(record, version):
                return record
            time.sleep(random.uniform(0, 0.005 * attempt))
        raise DoclaneError("store_unavailable", f"Job '{id}' keeps changing. Try again.")

    def reopen(self, record: Record, change: Change) -> Record | None:
        """Like `update`, for a change that gives a final job something more to do."""
        marked = record.model_copy(update={"marker": secrets.token_hex(4)})
        marked_at = self._mark(marked)

        def change_and_mark(current: Record) -> bool:
            current.marker = marked.marker
            return current.created_at == record.created_at and change(current)

        reopened = self.update(record.tenant, record.id, change_and_mark)
        if reopened:
            self._keep_marked(reopened, marked_at)
        self.drop_marker(Marker.of(record if reopened else marked))
        return reopened

    def close(self, record: Record) -> None:
        """Take a settled job out of the sweeper's sight."""
        if record.is_rejection:
            self.delete(record, lambda: None)
            return
        self.closed(record.tenant).add(position_of(record))
        self.drop_marker(Marker.of(record))

    def delete(self, record: Record, forget: Callable[[], None]) -> bool:
        """Delete a final job, after `forget` has removed what else belongs to it."""

        def mark_deleted(current: Record) -> bool:
            current.deleted_at = time.time()
            return current.is_final and current.marker == record.marker

        forget()
        # Stores delete unconditionally, so a swap must first rule out a retry at the same time.
        if not self.update(record.tenant, record.id, mark_deleted):
            return False
        self._state.delete(_record_key(record.tenant, record.id))
        self.closed(record.tenant).drop(position_of(record))
        self.drop_marker(Marker.of(record))
        return True

    def markers(self, tenant: str | None = None) -> list[Marker]:
        """Newest first within each tenant."""
        found = []
        for entry in self._state.entries(f"open/{tenant}/" if tenant else "open/"):
            *_, owner, name = entry.key.split("/")
            if name.count("~") == 2:
                age, id, token = name.split("~")
                found.append(Marker(owner, age, id, token, entry.modified))
        return found

    def marked(self, marker: Marker) -> Record | None:
        record = self._get_if_readable(marker.tenant, marker.id)
        return record if record and record.marker == marker.token else None

    def drop_marker(self, marker: Marker) -> None:
        self._state.delete(marker.key)

    def closed(self, tenant: str) -> ages.AgeIndex:
        return ages.AgeIndex(self._state, f"tenants/{tenant}/closed/")

    def positions(self, tenant: str, after: str, open_only: bool) -> Iterator[str]:
        """Of open jobs, or of all, newest first."""
        opened = sorted(p for m in self.markers(tenant) if (p := f"{m.age}~{m.id}") > after)
        merged = heapq.merge(opened, () if open_only else self.closed(tenant).after(after))
        return (position for position, _ in groupby(merged))

    def at(self, tenant: str, position: str) -> Record | None:
        record = self._get_if_readable(tenant, ages.name_at(position))
        return record if record and position_of(record) == position else None

    def _read(self, tenant: str, id: str) -> tuple[Record | None, str | None]:
        blob = self._state.get(_record_key(tenant, id))
        try:
            return (Record.model_validate_json(blob.data), blob.version) if blob else (None, None)
        except ValidationError:
            detail = f"{_record_key(tenant, id)} is damaged, or is from a newer release."
            raise DoclaneError(
                "internal_error", f"{detail} Upgrade, or remove it from the state store."
            ) from None

    def _get_if_readable(self, tenant: str, id: str) -> Record | None:
        """For going through many jobs, which one bad record must not stop."""
        try:
            return self.get(tenant, id)
        except DoclaneError as error:
            if error.code != "internal_error":
                raise
            log.error("%s", error.detail)
            return None

    def _write(self, record: Record, version: str | None) -> bool:
        write_id = secrets.token_hex(6)
        record.rev += 1
        record.write_ids = [write_id, *record.write_ids[:7]]
        record.updated_at = time.time()
        key = _record_key(record.tenant, record.id)
        if self._state.put_if(key, record.model_dump_json().encode(), version):
            return True
        stored, _ = self._read(record.tenant, record.id)
        return stored is not None and write_id in stored.write_ids

    def _mark(self, record: Record) -> float:
        started = time.time()
        self._state.put(Marker.of(record).key, b"")
        return started

    def _keep_marked(self, record: Record, marked_at: float) -> None:
        if time.time() - marked_at > ORPHAN_SECONDS / 2:  # we were frozen, and it may be swept
            self._mark(record)


def position_of(record: Record) -> str:
    return ages.position(record.created_at, record.id)


def _record_key(tenant: str, id: str) -> str:
    return f"tenants/{tenant}/jobs/{id}.json"
