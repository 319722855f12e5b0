"""Keep objects and their markers in step, through any crash.

A marker is written before the revision that names it, and dropped after the revision that no
longer does. So a crash can leave a marker too many, but never an object without its marker.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from pydantic import ValidationError

from doclane.errors import DoclaneError
from doclane.jobs.markers import Marker, Markers
from doclane.jobs.stored import Tracked
from doclane.keyed_threads import KeyedThreadPool
from doclane.parallel import parallel_map
from doclane.storage.base import Blob, Store
from doclane.storage.swap import ABSENT, swap

log = logging.getLogger(__name__)

Item = TypeVar("Item", bound=Tracked)

ORPHAN_SECONDS = 600  # a marker without its object may only be early, until it is this old
EARLY_SECONDS = 120  # a marker may be due this long before its object, which saves moving it
SLOW_WRITE_SECONDS = 0.5  # from its read, in which time another may have deleted the object
DROPPING_THREADS = 8


class Ledger(Generic[Item]):
    """The objects of one kind, as `tenants/TENANT/FOLDER/ID.json`."""

    def __init__(
        self, state: Store, model: type[Item], folder: str, orphan_seconds: float = ORPHAN_SECONDS
    ) -> None:
        self.markers = Markers(state)
        self.dropping = KeyedThreadPool(DROPPING_THREADS)
        self._state = state
        self._model = model
        self._folder = folder
        self._orphan_seconds = orphan_seconds

    def key(self, tenant: str, id: str) -> str:
        return f"tenants/{tenant}/{self._folder}/{id}.json"

    def read(self, tenant: str, id: str) -> Item | None:
        blob = self._state.get(self.key(tenant, id))
        if blob is None:
            return None
        item = self._parse(tenant, id, blob.data)
        item.blob = blob
        return item

    def read_if_sound(self, tenant: str, id: str) -> Item | None:
        """For going through many, which one damaged object must not stop."""
        try:
            return self.read(tenant, id)
        except DoclaneError as error:
            if error.code != "internal_error":
                raise
            log.error("%s", error.detail)
            return None

    def marked(self, marker: Marker) -> Item | None:
        """The object, if this is its marker."""
        item = self.read_if_sound(marker.tenant, marker.id)
        return item if item and item.marker == marker.key else None

    def create(self, item: Item, prepare: Callable[[], None] | None = None) -> Item | None:
        """Store a new object and return None, or return the one that already has its id.

        `prepare` runs between the marker and the object, so a sweep can undo it after a crash.
        """
        found: list[Item] = []

        def unless_taken(data: bytes | None, write_id: str) -> bytes | None:
            if data is not None:
                found.append(self._parse(item.tenant, item.id, data))
                return None
            item.rev, item.updated_at = 0, time.time()
            return item.next_revision(write_id)

        started, marker = time.time(), self._marker_for(item)
        item.marker = marker.key if marker else ""
        try:
            self._put_all([*self.index_keys(item), *filter(None, [item.marker])])
            if prepare:
                prepare()
            item.blob = swap(self._state, self.key(item.tenant, item.id), unless_taken, ABSENT)
        except Exception:
            if marker and marker.counts_as_job:
                self._set_aside(marker)
            raise
        if marker and found:
            self.markers.drop(marker)
        elif marker and time.time() - started > self._orphan_seconds / 2:
            self._put_all([*self.index_keys(item), item.marker])  # a sweep may have dropped them
        return found[0] if found else None

    def update(
        self,
        tenant: str,
        id: str,
        change: Callable[[Item], bool],
        known: Blob | None = None,
        hurry: bool = False,
    ) -> Item | None:
        """The object after `change`, or None if there is none or `change` declined.

        `known` saves a read. With `hurry`, the old marker is dropped after this has returned.
        """
        seen: list[Item] = []
        markers: set[str] = set()  # all that may be left over
        signs: list[str] = []  # keys of which a deletion would have left none

        def rewrite(data: bytes | None, write_id: str) -> bytes | None:
            if data is None:
                return None
            seen.append(item := self._parse(tenant, id, data))
            if not change(item):
                return None
            marker, before = self._marker_for(item), item.marker
            item.marker, item.updated_at = marker.key if marker else "", time.time()
            signs[:] = [] if before.startswith("open/") else [*self.index_keys(item)[:1], before]
            if item.marker != before:
                markers.update(filter(None, [before, item.marker]))
                indexed = self.index_keys(item) if before.startswith("open/") else []
                self._put_all([*indexed, *filter(None, [item.marker])])
            return item.next_revision(write_id)

        started = time.time()
        blob = swap(self._state, self.key(tenant, id), rewrite, known)
        if blob and time.time() - started > SLOW_WRITE_SECONDS and self._are_all_gone(signs):
            self.remove(seen[-1])
            return None
        for key in markers - {seen[-1].marker} if seen else ():
            if hurry:
                self.dropping.add(key, partial(self._state.delete, key))
            else:
                with suppress(DoclaneError):  # the sweeper will drop it
                    self._state.delete(key)
        if blob is None:
            return None
        seen[-1].blob = blob
        return seen[-1]

    def remove(self, item: Item, with_old_versions: bool = False) -> None:
        """Only for an object that nobody changes any more: stores delete unconditionally."""
        parallel_map(partial(self._state.delete, tidy=True), self.index_keys(item))
        key = self.key(item.tenant, item.id)
        self._state.erase(key) if with_old_versions else self._state.delete(key)
        if item.marker:
            self._state.delete(item.marker)

    def check_marker(
        self, marker: Marker, undo: Callable[[Marker], None] | None = None
    ) -> Item | None:
        """Like `marked`, but drops a marker that is left over.

        First, `undo` is called if its object was never stored.
        """
        item = self.read(marker.tenant, marker.id)
        own = Marker.parse(item.marker) if item and item.marker else None
        if own and own.token == marker.token:
            if marker.shelf == "unsure":  # the write that seemed to fail has landed
                self.markers.put(own)
                self.markers.drop(marker)
            return item
        if _is_outdated(marker, item):
            self.markers.drop(marker)
        elif time.time() - marker.written > self._orphan_seconds:
            if item is None and undo:
                undo(marker)
            self.markers.drop(marker)
        return None

    def index_keys(self, item: Item) -> list[str]:
        """Further empty objects that name this one, for as long as it is kept."""
        return []

    def _are_all_gone(self, signs: list[str]) -> bool:
        """MinIO before September 2025 lets a conditional write bring a deleted object back.

        It takes both signs to tell: the object's entry in its index, and its marker.
        """
        return len(signs) > 1 and all(signs) and not any(map(self._state.stat, signs))

    def _marker_for(self, item: Item) -> Marker | None:
        if (wanted := item.wanted_marker()) is None:
            return None
        shelf, moment = wanted
        present = Marker.parse(item.marker) if item.marker else None
        if present and present.shelf == shelf and -1 < moment - present.moment < EARLY_SECONDS:
            return present
        return Marker.new(item.tenant, shelf, moment, item.id, item.rev + 1)

    def _set_aside(self, marker: Marker) -> None:
        """A refused submission must not count as a job, though its last write may yet land."""
        with suppress(DoclaneError):
            if self.read(marker.tenant, marker.id) is None:
                with suppress(DoclaneError):  # a store that takes no marker has taken no record
                    self.markers.put(marker._replace(shelf="unsure"))
                self.markers.drop(marker)

    def _put_all(self, keys: list[str]) -> None:
        parallel_map(lambda key: self._state.put(key, b""), keys)

    def _parse(self, tenant: str, id: str, data: bytes) -> Item:
        try:
            return self._model.model_validate_json(data)
        except ValidationError:
            detail = f"{self.key(tenant, id)} is damaged, or is from a newer release."
            raise DoclaneError(
                "internal_error", f"{detail} Upgrade, or remove it from the state store."
            ) from None


def _is_outdated(marker: Marker, item: Tracked | None) -> bool:
    """Whether the revision that the marker was written for can no longer come."""
    if marker.rev > 1:
        return item is None or item.rev >= marker.rev
    return item is not None and int(item.created_at * 1000) == marker.milliseconds
