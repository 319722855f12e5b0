"""A tenant's quota on running jobs.

Only an admitted job is put on a queue. So a queue never holds more than a few of one tenant's
jobs, and a flood takes turns with everybody else's work. Slow jobs leave one slot free, so that a
tenant's scans never hold up its own small files.
"""

import json
import secrets

from doclane.jobs.backlog import Backlog
from doclane.jobs.record import Record
from doclane.jobs.tenants import Tenant
from doclane.storage.base import Store

_TRIES = 20


class RunningQuota:
    """Decides which of a tenant's waiting jobs may run."""

    def __init__(self, state: Store, backlog: Backlog, tenant: Tenant, count: int) -> None:
        self._state = state
        self._backlog = backlog
        self._key = f"tenants/{tenant.name}/seats.json"
        self._count = count

    def admitted(self) -> list[str]:
        return self._read()[0]

    def admit_waiting(self) -> list[Record]:
        """Free the slots of finished jobs, admit the oldest waiting ones, and return those."""
        for _ in range(_TRIES):
            before, version = self._read()
            chosen = self._choose(before)
            admitted, newcomers = (
                list(chosen),
                [job for id, job in chosen.items() if id not in before],
            )
            if sorted(admitted) == sorted(before):
                return newcomers
            body = {"schema": 1, "write_id": secrets.token_hex(6), "jobs": admitted}
            if self._state.put_if(self._key, json.dumps(body).encode(), version):
                return newcomers
        return []  # another process has admitted them

    def _choose(self, admitted: list[str]) -> dict[str, Record]:
        markers = self._backlog.markers()
        held = filter(None, (self._backlog.unfinished(m) for m in markers if m.id in admitted))
        chosen: dict[str, Record] = {}

        def slow_slots_full() -> bool:
            return sum(job.queue != "light" for job in chosen.values()) >= max(self._count - 1, 1)

        for job in sorted(held, key=lambda job: job.state == "pending"):
            if job.state != "pending" or job.queue == "light" or not slow_slots_full():
                chosen[job.id] = job
        for marker in markers:
            if len(chosen) >= self._count:
                break
            if marker.id in chosen or (marker.key in self._backlog.slow and slow_slots_full()):
                continue
            found = self._backlog.unfinished(marker)
            if found and (found.queue == "light" or not slow_slots_full()):
                chosen[found.id] = found
        return chosen

    def _read(self) -> tuple[list[str], str | None]:
        blob = self._state.get(self._key)
        return (json.loads(blob.data)["jobs"], blob.version) if blob else ([], None)
