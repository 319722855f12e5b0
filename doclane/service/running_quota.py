"""A tenant's quota on running jobs.

Only an admitted job is put on a queue. So a queue never holds more than a few of one tenant's
jobs, and a flood takes turns with everybody else's work. Slow jobs leave one slot free, so that a
tenant's scans never hold up its own small files.
"""

import json
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.jobs.stored import Swapped
from doclane.jobs.tenants import Tenant
from doclane.operations.base import QUEUES
from doclane.parallel import parallel_map
from doclane.storage.base import Store
from doclane.storage.swap import swap

SPARE_MARKERS = 32  # listed beyond those that could be admitted, since some may be left over


class _Admitted(Swapped):
    """The ids of the jobs that hold a slot."""

    version: Literal[1] = Field(default=1, alias="schema")
    jobs: list[str] = Field(default_factory=list)


class RunningQuota:
    """Decides which of a tenant's waiting jobs may run."""

    def __init__(self, state: Store, records: Records, tenant: Tenant) -> None:
        self._state = state
        self._records = records
        self._tenant = tenant.name
        self._key = f"tenants/{tenant.name}/seats.json"
        self._slots = tenant.max_running or 1

    def admitted(self) -> list[str]:
        blob = self._state.get(self._key)
        return list(json.loads(blob.data)["jobs"]) if blob else []

    def admit_waiting(self, also: Record | None) -> list[Record]:
        """Free the slots of finished jobs, admit the oldest waiting ones, and return those."""
        newcomers: list[Record] = []

        def rewrite(data: bytes | None, write_id: str) -> bytes | None:
            stored = _Admitted.model_validate_json(data or "{}")
            chosen = self._choose(stored.jobs, also)
            newcomers[:] = [job for id, job in chosen.items() if id not in stored.jobs]
            if chosen.keys() == set(stored.jobs):
                return None
            stored.jobs = list(chosen)
            return stored.next_revision(write_id)

        swap(self._state, self._key, rewrite)
        return newcomers

    def _choose(self, admitted: list[str], also: Record | None) -> dict[str, Record]:
        records = parallel_map(lambda id: self._records.read_if_sound(self._tenant, id), admitted)
        holding = [job for job in records if job and not job.is_final]
        chosen = {job.id: job for job in holding if job.state != "pending"}
        for job in holding:  # one that has moved to a slow queue may have to give its slot up
            if job.id not in chosen and self._fits(job.queue, chosen):
                chosen[job.id] = job
        for job in self._waiting(chosen, also):
            chosen[job.id] = job
        return chosen

    def _waiting(self, chosen: dict[str, Record], also: Record | None) -> Iterator[Record]:
        """Oldest first, each while it fits beside those chosen by then."""
        queues = [queue for queue in QUEUES if self._fits(queue, chosen)]
        count = self._slots + SPARE_MARKERS
        heads = parallel_map(lambda q: self._records.markers.head(self._tenant, q, count), queues)
        candidates = [(m.moment, m.id, str(m.shelf)) for head in heads for m in head]
        if also:
            candidates.append((also.created_at, also.id, also.queue))
        for _, id, queue in sorted(candidates):
            if id not in chosen and self._fits(queue, chosen):
                job = self._records.read_if_sound(self._tenant, id)
                if job and not job.is_final and self._fits(job.queue, chosen):
                    yield job

    def _fits(self, queue: str, chosen: dict[str, Record]) -> bool:
        slow = sum(job.queue != "light" for job in chosen.values())
        return len(chosen) < self._slots and (queue == "light" or slow < max(self._slots - 1, 1))
