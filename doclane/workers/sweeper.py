"""Find whatever has stalled and move it on. Any number of sweepers may run at once."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from doclane.callback.delivery import CallbackSender
from doclane.callback.events import message_id
from doclane.callback.outbox import Message
from doclane.errors import DoclaneError
from doclane.jobs.ages import name_at
from doclane.jobs.markers import Marker, Shelf
from doclane.jobs.record import Record
from doclane.jobs.records import Records, position_of
from doclane.jobs.upgrade import REJECTION_PREFIX
from doclane.keyed_threads import KeyedThreadPool, ran_without_error
from doclane.parallel import parallel_map
from doclane.service.dispatch import Dispatcher
from doclane.service.removal import Remover

Item = TypeVar("Item")

THREADS_PER_DUTY = 8
MAX_EXPIRED = 2000  # for one tenant in one sweep


class Sweeper:
    """Starts each duty for each tenant, again and again.

    Every duty has its own threads, so a frozen broker or business API, or a large expiry, never
    delays the revival of a stalled job.
    """

    def __init__(self, duties: Mapping[str, Callable[[str], None]], tenants: list[str]) -> None:
        self._duties = duties
        self._tenants = tenants
        self._threads = {name: KeyedThreadPool(THREADS_PER_DUTY) for name in duties}

    def run(self, seconds: float, draining: threading.Event) -> None:
        self.sweep()
        while not draining.wait(seconds):
            self.sweep()

    def sweep(self) -> None:
        for name, duty in self._duties.items():
            for tenant in self._tenants:
                self._threads[name].add(f"{name} of {tenant}", partial(duty, tenant))

    def wait(self, until: float) -> bool:
        """Whether all that has been started went well, by that time of the monotonic clock."""
        done = [threads.wait(until) and not threads.failed for threads in self._threads.values()]
        return all(done)


class JobSweep:
    """The sweeper's duties to a tenant's job records and callbacks."""

    def __init__(
        self,
        records: Records,
        dispatcher: Dispatcher,
        callbacks: CallbackSender,
        remover: Remover,
        draining: threading.Event,
    ) -> None:
        self._records = records
        self._dispatcher = dispatcher
        self._callbacks = callbacks
        self._remover = remover
        self._draining = draining

    def revive(self, tenant: str) -> None:
        shelves: tuple[Shelf, ...] = ("running", "unsure")
        markers = [
            marker for shelf in shelves for marker in self._records.markers.on(tenant, shelf)
        ]
        self._each(self._advance, markers)

    def call_back(self, tenant: str) -> None:
        def send(marker: Marker) -> None:
            if marker.shelf != "outbox":
                self._advance(marker)
            elif message := self._callbacks.outbox.check_marker(marker):
                self._callbacks.send_soon(message)

        markers, now = self._records.markers, time.time()
        self._each(send, markers.due(tenant, "callback", now) + markers.due(tenant, "outbox", now))

    def upgrade(self, tenant: str) -> None:
        """Take over the open jobs of schema 1. Any write gives such a job its new marker."""

        def take_over(marker: Marker) -> None:
            record = self._records.check_marker(marker, self._remover.undo_submission)
            if record and record.id.startswith(REJECTION_PREFIX):
                self._take_over_rejection(record)
            elif record and (moved := self._records.update(tenant, record.id, lambda _: True)):
                self._dispatcher.advance(moved)

        self._each(take_over, list(self._records.markers.on(tenant, "open")))

    def expire(self, tenant: str, cutoff: float) -> None:
        index = self._records.by_age(tenant)

        def expire(position: str) -> None:
            record = self._records.read(tenant, name_at(position))
            if record is None or position_of(record) != position:
                index.drop(position)
            elif record.phase == "deleting":
                self._dispatcher.advance(record)
            elif record.phase == "settled" and (record.finished_at or 0) < cutoff:
                # What a later job of the same document cached goes when that job does.
                self._remover.delete(record, cached_before=max(cutoff, record.updated_at + 1))

        self._each(expire, list(islice(index.older_than(cutoff), MAX_EXPIRED)))

    def _advance(self, marker: Marker) -> None:
        if record := self._records.check_marker(marker, self._remover.undo_submission):
            self._dispatcher.advance(record)

    def _take_over_rejection(self, record: Record) -> None:
        if record.owes_callback:
            fields = record.model_dump(include={"tenant", "callback_url", "callback", "created_at"})
            self._callbacks.post(Message(**fields, id=message_id(record)))
        self._records.remove(record)

    def _each(self, step: Callable[[Item], None], items: Sequence[Item]) -> None:
        """One fault never keeps a sweep from the rest."""

        def went_well(item: Item) -> bool:
            name = item.id if isinstance(item, Marker) else str(item)
            return self._draining.is_set() or ran_without_error(name, partial(step, item))

        if not all(parallel_map(went_well, items)):
            raise DoclaneError("store_unavailable", "Some jobs could not be looked at.")
