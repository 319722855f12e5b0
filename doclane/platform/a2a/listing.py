"""A page of tasks as A2A wants it: the latest change first, with the number of them all.

The store lists jobs by creation, and only their records tell which are wanted. So each page reads
one stretch of the newest jobs, as many as a page of `/v1/jobs` may, and counts and sorts that. Most
tenants have no more. Older stretches follow it, each in its own order.
"""

import base64
from collections.abc import Callable
from typing import NamedTuple

from pydantic import BaseModel, Field

from doclane.errors import DoclaneError
from doclane.jobs import ages
from doclane.jobs.record import Record
from doclane.jobs.records import position_of
from doclane.platform.a2a.tasks import changed_at

UNKNOWN_TOTAL = -1  # the field is required, and no other number could not be taken for a count
MOST_READS = 4  # of one stretch, when the store has slowed or jobs were added since its first page

Stretch = Callable[[str], tuple[list[Record], str | None]]
"""The wanted jobs after a position, and the position at which reading stopped, if any are left."""


class Cursor(BaseModel):
    """What a page token holds."""

    start: str = Field(default="", pattern=ages.POSITION)
    end: str = Field(default="", pattern=ages.POSITION)  # a stretch keeps it between pages
    last: str = Field(default="", pattern=ages.POSITION)  # the rank of the last task that was given
    earlier: int = Field(default=0, ge=0, lt=2**30)  # tasks in the stretches before this one

    @staticmethod
    def of(token: str) -> "Cursor":
        try:
            return Cursor.model_validate_json(base64.urlsafe_b64decode(token) or "{}")
        except ValueError:
            detail = "'pageToken' is not the 'nextPageToken' of an earlier page."
            raise DoclaneError("invalid_task", detail) from None

    def token(self) -> str:
        return base64.urlsafe_b64encode(self.model_dump_json().encode()).decode()


class TaskPage(NamedTuple):
    """Some of the wanted jobs."""

    records: list[Record]
    next_token: str
    total: int  # UNKNOWN_TOTAL while older jobs are unread


def page_of(read: Stretch, token: str, size: int, since: float) -> TaskPage:
    cursor = Cursor.of(token)
    records, end = _read_again(read, cursor) if cursor.last else read(cursor.start)
    end = end or ""
    records = [r for r in records if changed_at(r) >= since and (not end or position_of(r) <= end)]
    counted = cursor.earlier + len(records)
    left = sorted((record for record in records if _rank(record) > cursor.last), key=_rank)
    if len(left) > size:
        next = cursor.model_copy(update={"end": end, "last": _rank(left[size - 1])}).token()
    else:
        next = end and Cursor(start=end, earlier=counted).token()
    return TaskPage(left[:size], next, UNKNOWN_TOTAL if end else counted)


def _read_again(read: Stretch, cursor: Cursor) -> tuple[list[Record], str | None]:
    """To the same end as for its first page, or the next stretch would repeat some tasks."""
    records, after = list[Record](), cursor.start
    for _ in range(MOST_READS):
        more, stopped = read(after)
        records += more
        if not stopped or (cursor.end and stopped >= cursor.end):
            return records, cursor.end
        after = stopped
    detail = "The jobs of this page could not be read in time. List from the first page again."
    raise DoclaneError("store_unavailable", detail)


def _rank(record: Record) -> str:
    return ages.position(changed_at(record), record.id)
