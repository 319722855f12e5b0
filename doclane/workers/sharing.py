"""Supervise a child whose checkpoints are in the store, where other workers can share its steps.

The job's holder sends for help, and then it and each helper take the next step that is neither
done nor claimed. Claims only save work: if one is lost, a step is made twice, with equal bytes.
"""

import json
import logging
import secrets
import time
from collections.abc import Callable

from doclane.errors import DoclaneError
from doclane.jobs.cache import DocumentCache
from doclane.jobs.lease import POLL_SECONDS, Lease
from doclane.jobs.record import Record
from doclane.pool.parent import Child, Supervisor
from doclane.service.components import Service

log = logging.getLogger(__name__)

MAX_HELPERS = 16
HELP_SECONDS = 30  # after which a helper goes to the back of the queue, behind other jobs


class Interrupted(Exception):
    """Stop the child, through no fault of the job."""


class _CheckpointSupervisor(Supervisor):
    """Keeps a child's checkpoints in the cache, and claims its steps."""

    def __init__(self, service: Service, cache: DocumentCache) -> None:
        self._service = service
        self._cache = cache
        self._claim: str | None = None
        self._claimed_at = 0.0

    def tick(self, child: Child) -> None:
        if self._service.stopping.is_set():
            raise Interrupted
        if (
            self._claim
            and time.time() - self._claimed_at > self._service.settings.lease_seconds / 3
        ):
            claim = self._claim
            _unless_outage(lambda: self._service.state.put(claim, self._new_claim()))

    def load(self, key: str) -> bytes | None:
        return self._cache.load_step(key)

    def save(self, key: str, data: bytes) -> bool:
        return self._cache.save_step(key, data)

    def take(self, key: str) -> bool:
        state, claim = self._service.state, self._cache.claim_key(key)
        try:
            held = state.get(claim)
            if (held and json.loads(held.data)["until"] > time.time()) or self._cache.has_step(key):
                return False
            if not state.put_if(claim, self._new_claim(), held.version if held else None):
                return False
        except DoclaneError:
            return True
        self._claim = claim
        return True

    def release(self) -> None:
        if claim := self._claim:
            self._claim = None
            _unless_outage(lambda: self._service.state.delete(claim))

    def _new_claim(self) -> bytes:
        self._claimed_at = time.time()
        until = self._claimed_at + self._service.settings.lease_seconds
        return json.dumps({"until": until, "write_id": secrets.token_hex(6)}).encode()


class OwnerSupervisor(_CheckpointSupervisor):
    """For the worker that holds the job's lease."""

    def __init__(
        self, service: Service, cache: DocumentCache, lease: Lease, on_tick: Callable[[Child], None]
    ) -> None:
        super().__init__(service, cache)
        self.too_slow = False  # for its queue
        self._lease = lease
        self._on_tick = on_tick

    def tick(self, child: Child) -> None:
        if self._lease.lost:
            raise Interrupted
        self._on_tick(child)
        super().tick(child)

    def report(self, stage: str, done: int, total: int) -> None:
        self._lease.report(stage, done, total)

    def allow_slow(self) -> bool:
        self.too_slow = self._lease.record.queue == "light"
        return not self.too_slow

    def save(self, key: str, data: bytes) -> bool:
        if self._lease.record.sha256 is None:  # or deleting the job could not find its checkpoints
            _unless_outage(self._lease.renew)
        return not self._lease.lost and super().save(key, data)

    def offer(self, steps: int) -> bool:
        record = self._lease.record
        if record.queue == "light":
            return False
        quota = self._service.tenants[record.tenant].max_running or MAX_HELPERS + 1
        for _ in range(min(steps - 1, quota - 1, MAX_HELPERS)):
            self._service.queues.send("heavy", "help", record.tenant, record.id)
        return True


class HelperSupervisor(_CheckpointSupervisor):
    """For a worker that does some steps of another's job."""

    def __init__(self, service: Service, cache: DocumentCache, record: Record) -> None:
        super().__init__(service, cache)
        self.left_early = False
        self._record = record
        self._started = self._looked = time.monotonic()

    def tick(self, child: Child) -> None:
        super().tick(child)
        if time.monotonic() - self._looked > POLL_SECONDS:
            self._looked = time.monotonic()
            record = self._service.records.get(self._record.tenant, self._record.id)
            if record is None or record.is_final:
                raise Interrupted

    def offer(self, steps: int) -> bool:
        return True

    def take(self, key: str) -> bool:
        if time.monotonic() - self._started > HELP_SECONDS or self._service.draining.is_set():
            self.left_early = True
        return not self.left_early and super().take(key)


def _unless_outage(request: Callable[[], None]) -> None:
    try:
        request()
    except DoclaneError as error:
        log.warning("Going on without the store: %s", error)
