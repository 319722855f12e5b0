"""Markers: empty objects whose names say what has something left to do.

    unfinished/TENANT/QUEUE/TIME~ID~TOKEN    a pending job, by when it was made
    unfinished/TENANT/running/...            a job that some process is at work on
    due/TENANT/callback/...                  a final job that owes a callback, by when that is due
    due/TENANT/outbox/...                    a callback that belongs to no job record
    due/TENANT/batch/...                     a batch that is not over
    due/TENANT/unsure/...                    a submission that failed, and may have left something

Each shelf lists oldest first. So counting takes only names, and a sweep reads the running jobs,
what is due and the head of each queue, however many jobs wait or have finished.
"""

import secrets
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal, NamedTuple, Self, cast

from doclane.jobs import ages
from doclane.operations.base import Queue
from doclane.storage.base import PAGE_ENTRIES, Store

# "open" is where schema 1 kept all its markers. The sweeper moves them.
Shelf = Queue | Literal["running", "callback", "outbox", "batch", "unsure", "open"]


class Marker(NamedTuple):
    """The parts of a marker's key."""

    tenant: str
    shelf: Shelf
    milliseconds: int
    id: str
    token: str  # REV.RANDOM, where REV is the revision of the record that it was written for
    written: float = 0  # known only from a listing

    @classmethod
    def new(cls, tenant: str, shelf: Shelf, moment: float, id: str, rev: int) -> Self:
        return cls(tenant, shelf, int(moment * 1000), id, f"{rev}.{secrets.token_hex(4)}")

    @classmethod
    def parse(cls, key: str, written: float = 0) -> Self:
        root, tenant, *inner, name = key.split("/")
        time, id, token = name.split("~")
        if root == "open":
            return cls(tenant, "open", ages.reverse(int(time)), id, token, written)
        return cls(tenant, cast(Shelf, inner[0]), int(time), id, token, written)

    @property
    def key(self) -> str:
        time = ages.reverse(self.milliseconds) if self.shelf == "open" else self.milliseconds
        return f"{_folder(self.tenant, self.shelf)}{time:013}~{self.id}~{self.token}"

    @property
    def counts_as_job(self) -> bool:
        return self.key.startswith("unfinished/")

    @property
    def moment(self) -> float:
        return self.milliseconds / 1000

    @property
    def rev(self) -> int:
        return int(self.token.rpartition(".")[0] or 1)

    @property
    def position(self) -> str:
        """In the index of all jobs. Only for shelves that are ordered by when a job was made."""
        return f"{ages.reverse(self.milliseconds):013}~{self.id}"


class Markers:
    """Writes and lists markers."""

    def __init__(self, state: Store) -> None:
        self._state = state

    def put(self, marker: Marker) -> None:
        self._state.put(marker.key, b"")

    def drop(self, marker: Marker) -> None:
        self._state.delete(marker.key)

    def on(self, tenant: str, shelf: Shelf) -> Iterator[Marker]:
        return self._listed(_folder(tenant, shelf))

    def head(self, tenant: str, shelf: Shelf, count: int) -> list[Marker]:
        return list(islice(self._listed(_folder(tenant, shelf), min(count, PAGE_ENTRIES)), count))

    def due(self, tenant: str, shelf: Shelf, now: float) -> list[Marker]:
        return list(takewhile(lambda marker: marker.moment <= now, self.on(tenant, shelf)))

    def unfinished(self, tenant: str) -> list[Marker]:
        """One for each pending or running job, oldest first."""
        listed = sorted(self._listed(f"unfinished/{tenant}/"), key=lambda marker: marker.rev)
        latest = {marker.id: marker for marker in listed}  # a job that is moving has two
        return sorted(latest.values(), key=lambda marker: marker.milliseconds)

    def _listed(self, folder: str, page: int = PAGE_ENTRIES) -> Iterator[Marker]:
        for entry in self._state.entries(folder, page=page):
            if entry.key.count("~") == 2:
                yield Marker.parse(entry.key, entry.modified)


def _folder(tenant: str, shelf: Shelf) -> str:
    if shelf == "open":
        return f"open/{tenant}/"
    root = "due" if shelf in ("callback", "outbox", "batch", "unsure") else "unfinished"
    return f"{root}/{tenant}/{shelf}/"
