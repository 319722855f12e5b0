"""Keep batches moving. One process at a time holds each, under a short lease.

The lease only saves work: two feeders would make the same jobs, under the same ids.
"""

import secrets
import threading
import time
from collections.abc import Callable
from functools import partial

from doclane.batches.lists import BatchLists
from doclane.batches.steps import BatchSteps, Progress
from doclane.jobs.ages import name_at, position
from doclane.jobs.batch import Batch, Batches
from doclane.jobs.markers import Marker
from doclane.jobs.tenants import Tenants
from doclane.keyed_threads import KeyedThreadPool, ran_without_error

THREADS = 8  # for each tenant; further batches take turns
LONGEST_LEASE_SECONDS = 15
FIRST_PAUSE_SECONDS = 0.05
LONGEST_PAUSES: dict[Progress, float] = {
    "more to do": 0,
    "jobs moved": 1,
    "last jobs moved": 0.25,
    "none": 1.5,
}


class _Lost(Exception):
    """Another process holds the batch, or it is gone."""


class Feeder:
    """Takes the steps of the batches that this process holds, and finds those that nobody does."""

    def __init__(
        self,
        batches: Batches,
        lists: BatchLists,
        steps: BatchSteps,
        tenants: Tenants,
        draining: threading.Event,
        lease_seconds: float,
    ) -> None:
        self._batches = batches
        self._lists = lists
        self._steps = steps
        self._draining = draining
        self._lease_seconds = min(lease_seconds, LONGEST_LEASE_SECONDS)
        self._holder = secrets.token_hex(8)
        self._threads = {tenant.name: KeyedThreadPool(THREADS) for tenant in tenants}

    def feed_soon(self, tenant: str, id: str, pause: float = FIRST_PAUSE_SECONDS) -> None:
        self._threads[tenant].add(f"batch {id}", partial(self._take_turn, tenant, id, pause))

    def resume(self, tenant: str) -> None:
        """A duty of the sweeper."""

        def look_at(marker: Marker) -> None:
            batch = self._batches.check_marker(marker, self._lists.remove_orphans)
            if batch and batch.lease_until < time.time():
                self.feed_soon(tenant, batch.id)

        for marker in list(self._batches.markers.on(tenant, "batch")):
            ran_without_error(f"batch {marker.id}", partial(look_at, marker))

    def expire(self, tenant: str, cutoff: float) -> None:
        """Only the records. Their jobs expire like any other."""
        index = self._batches.by_age(tenant)
        for place in list(index.older_than(cutoff)):
            batch = self._batches.read_if_sound(tenant, name_at(place))
            if batch is None or position(batch.created_at, batch.id) != place:
                index.drop(place)
            elif batch.is_settled and (batch.finished_at or 0) < cutoff:
                self._lists.remove(batch)  # a listing that outran a cancel may have left a page
                self._batches.remove(batch)

    def _take_turn(self, tenant: str, id: str, pause: float) -> None:
        """After an error, such as an outage, the batch is left to the next sweep."""
        batch = self._batches.read_if_sound(tenant, id)
        if batch is None or batch.is_settled or self._draining.is_set():
            return
        try:
            if batch.holder != self._holder:
                batch = self._commit(batch, lambda _: None)
            progress = self._steps.take(batch, partial(self._commit, batch))
        except _Lost:
            return
        self._draining.wait(min(pause, LONGEST_PAUSES[progress]))
        self.feed_soon(
            tenant, id, max(min(pause * 1.5, LONGEST_PAUSES[progress]), FIRST_PAUSE_SECONDS)
        )

    def _commit(self, batch: Batch, change: Callable[[Batch], None]) -> Batch:
        """Writes only if something has changed, or the lease needs it."""
        seen: list[Batch] = []

        def if_held(current: Batch) -> bool:
            now, before = time.time(), current.model_dump()
            is_ours = current.holder == self._holder
            if current.token != batch.token or not (is_ours or current.lease_until < now):
                raise _Lost
            change(current)
            seen.append(current)
            is_fresh = is_ours and current.lease_until - now > self._lease_seconds / 2
            if is_fresh and current.model_dump() == before:
                return False
            current.holder, current.lease_until = self._holder, now + self._lease_seconds
            if current.is_settled:
                current.holder, current.lease_until = None, 0
            return True

        self._batches.update(batch.tenant, batch.id, if_held)
        if not seen:
            raise _Lost
        return seen[-1]
