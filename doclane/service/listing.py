"""List a tenant's jobs, newest first, a page at a time."""

import heapq
import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice, takewhile

from doclane.jobs import ages
from doclane.jobs.batch import LETTERS, Batch
from doclane.jobs.markers import Shelf
from doclane.jobs.record import Record, State
from doclane.jobs.records import Records
from doclane.jobs.upgrade import REJECTION_PREFIX
from doclane.operations.base import QUEUES
from doclane.parallel import parallel_map

# So a page of a filtered list can be short, or empty, and still have a next.
MAX_READS_PER_PAGE = 1000
MAX_SECONDS_PER_PAGE = 2
READING_THREADS = 16
_SHELVES: dict[State | None, tuple[Shelf, ...]] = {"pending": QUEUES, "running": ("running",)}


@dataclass(frozen=True)
class JobFilter:
    """Which jobs to list. A job must match all that is given."""

    state: State | None = None
    operation: str | None = None
    error: str | None = None  # the code
    since: float = 0  # made at this time or later
    metadata: Mapping[str, str] = field(default_factory=dict)
    batch: str | None = None

    def matches(self, record: Record) -> bool:
        return (
            self.state in (None, record.shown_state)
            and self.operation in (None, record.operation)
            and self.error in (None, record.error.code if record.error else "")
            and self.batch in (None, record.batch.id if record.batch else "")
            and all(
                key in record.metadata and _as_text(record.metadata[key]) == value
                for key, value in self.metadata.items()
            )
        )


def list_jobs(
    records: Records, tenant: str, wanted: JobFilter, after: str, limit: int, of: Batch | None
) -> tuple[list[Record], str | None]:
    """The jobs, and where the next page starts. `of` is the wanted batch, while that is kept."""

    def read_at(position: str) -> Record | None:
        if of is None:
            return records.at(tenant, position)
        record = records.read_if_sound(tenant, ages.name_at(position))
        return record if record and record.created_at >= wanted.since else None

    positions = _in_batch(of, wanted, after) if of else _positions(records, tenant, wanted, after)
    found: list[Record] = []
    until, size = time.monotonic() + MAX_SECONDS_PER_PAGE, min(limit + 1, 100)
    for _ in range(0, MAX_READS_PER_PAGE, size):
        some = list(islice(positions, size))
        read = parallel_map(read_at, some, READING_THREADS)
        for position, record in zip(some, read, strict=True):
            if record and _is_job(record) and wanted.matches(record):
                if len(found) == limit:
                    return found, after
                found.append(record)
            after = position
        if len(some) < size:
            return found, None
        if time.monotonic() > until:
            break
    return found, after


def _positions(records: Records, tenant: str, wanted: JobFilter, after: str) -> Iterator[str]:
    shelves = _SHELVES.get(wanted.state, ())
    # Jobs of schema 1 join the index of all jobs only when the sweeper has moved their markers.
    markers = (m for shelf in ("open", *shelves) for m in records.markers.on(tenant, shelf))
    marked = sorted(marker.position for marker in markers if marker.position > after)
    merged = heapq.merge(marked, () if shelves else records.by_age(tenant).after(after))
    oldest = ages.age_of(wanted.since + 0.0005)  # half a millisecond, against rounding down
    recent = takewhile(lambda position: position.partition("~")[0] <= oldest, merged)
    return (position for position, _ in groupby(recent))


def _in_batch(batch: Batch, wanted: JobFilter, after: str) -> Iterator[str]:
    """A job's number stands in for its time. The batch knows how most have ended."""
    state = "failed" if wanted.error else wanted.state
    letters = "pr" + (LETTERS[state] if state else "sfc")
    end = ages.reverse(int(after[:13])) if after else len(batch.states)
    for number in reversed(range(min(end, len(batch.states)))):
        if batch.states[number] in letters:
            yield f"{ages.reverse(number):013}~{batch.job_id(number)}"


def _is_job(record: Record) -> bool:
    return record.deleted_at is None and not record.id.startswith(REJECTION_PREFIX)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
