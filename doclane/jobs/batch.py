"""A batch as it is stored, and as callers see it.

tenants/TENANT/batches/ID.json             the record
tenants/TENANT/batch-ages/SHARD/AGE~ID     every batch, for retention
"""

import base64
import re
import zlib
from typing import Any, Literal

from pydantic import Field, field_serializer, field_validator

from doclane.jobs import ages
from doclane.jobs.ledger import Ledger
from doclane.jobs.markers import Shelf
from doclane.jobs.record import Membership, Record, State
from doclane.jobs.stored import Failure, Tracked, timestamp
from doclane.storage.base import Store

LETTERS: dict[State, str] = {
    "pending": "p",
    "running": "r",
    "succeeded": "s",
    "failed": "f",
    "canceled": "c",
}
_OPEN = re.compile("[pr]")


class Batch(Tracked):
    """One task for many files. Its jobs are numbered from 0, in the order of its list."""

    version: Literal[1] = Field(default=1, alias="schema")

    token: str  # tells its jobs from those of an earlier batch with its id
    operation: str
    prefix: str | None = None
    destination: str
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    metadata: dict[str, Any] = Field(default_factory=dict)
    fingerprint: str

    base: str = ""  # the folder that its files' names are taken from
    total: int = 0  # files listed so far
    is_listed: bool = False
    # A letter for each job that has been fed in, which is written before the job is made.
    states: str = Field("", repr=False)
    retries: int = 0  # of its jobs, so that the feeder can tell when what it has read is stale
    holder: str | None = None  # the process that feeds it
    lease_until: float = 0

    error: Failure | None = None  # why its prefix could not be listed, which cancels it
    canceled: bool = False
    stopping: bool = False  # its open jobs are to be canceled
    finished_at: float | None = None
    has_finished: bool = False  # at least once: a retry opens it again, but feeds in nothing
    closing: bool = False  # its list is still to be removed, and `announcement` posted
    announcement: str | None = None  # the body of its one callback
    deleted_at: float | None = None
    erasing: bool = False
    jobs_deleted: int = 0

    @field_serializer("states", when_used="json")
    def _pack(self, states: str) -> str:
        return base64.b64encode(zlib.compress(states.encode())).decode()

    @field_validator("states")
    @classmethod
    def _unpack(cls, stored: str) -> str:
        try:
            return zlib.decompress(base64.b64decode(stored)).decode()
        except zlib.error:
            raise ValueError("not packed letters") from None

    @property
    def state(self) -> Literal["running", "finished", "failed", "canceled", "deleting"]:
        if self.deleted_at is not None:
            return "deleting"
        if self.finished_at is None:
            return "running"
        if self.error:
            return "failed"
        return "canceled" if self.canceled else "finished"

    @property
    def is_settled(self) -> bool:
        return self.state not in ("running", "deleting") and not self.closing

    @property
    def unfed(self) -> int:
        """How many files are still to get a job."""
        return 0 if self.canceled else self.total - len(self.states)

    def wanted_marker(self) -> tuple[Shelf, float] | None:
        return None if self.is_settled else ("batch", self.created_at)

    def open_numbers(self) -> list[int]:
        return [found.start() for found in _OPEN.finditer(self.states)]

    def set_states(self, letters: dict[int, str]) -> None:
        states = bytearray(self.states, "ascii")
        for number, letter in letters.items():
            states[number] = ord(letter)
        self.states = states.decode()

    def job_id(self, number: int) -> str:
        return f"{self.id[:100]}.{self.token}.{number + 1}"

    def membership(self, number: int) -> Membership:
        return Membership(id=self.id, token=self.token, number=number)

    def as_batch(self) -> dict[str, Any]:
        counts = {state: self.states.count(letter) for state, letter in LETTERS.items()}
        counts["canceled" if self.canceled else "pending"] += self.total - len(self.states)
        return {
            "id": self.id,
            "operation": self.operation,
            "prefix": self.prefix,
            "destination": self.destination,
            "options": {name: value for name, value in self.options.items() if name != "password"},
            "callback_url": self.callback_url,
            "metadata": self.metadata,
            "state": self.state,
            "total": self.total if self.is_listed else None,
            "counts": counts,
            "error": self.error and self.error.model_dump(),
            "created_at": timestamp(self.created_at),
            "updated_at": timestamp(self.updated_at),
            "finished_at": self.finished_at and timestamp(self.finished_at),
        }


class Batches(Ledger[Batch]):
    """Reads and writes batch records."""

    def __init__(self, state: Store, orphan_seconds: float) -> None:
        super().__init__(state, Batch, "batches", orphan_seconds)

    def by_age(self, tenant: str) -> ages.AgeIndex:
        return ages.AgeIndex(self._state, f"tenants/{tenant}/batch-ages/")

    def index_keys(self, item: Batch) -> list[str]:
        return [self.by_age(item.tenant).key(ages.position(item.created_at, item.id))]

    def note(self, job: Record) -> None:
        """Tell a job's batch what its feeder might miss: that the job is retried, or is to go."""
        if (member := job.batch) is None:
            return
        letter = LETTERS[job.shown_state]

        def change(batch: Batch) -> bool:
            if batch.token != member.token or batch.deleted_at is not None:
                return False
            if job.is_final and batch.states[member.number] == letter:
                return False
            batch.set_states({member.number: letter})
            if not job.is_final:
                batch.retries, batch.finished_at = batch.retries + 1, None
            return True

        self.update(job.tenant, member.id, change)
