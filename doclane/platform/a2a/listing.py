"""A page of tasks as A2A wants it: the latest change first, with the number of them all.

A listing of the store gives the tasks' names, and when each record was last written. That counts
them and nearly sorts them, so of a long list only the records around the page are read.
"""

import base64
import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pydantic import BaseModel

from doclane.errors import DoclaneError
from doclane.jobs.record import Record
from doclane.parallel import parallel_map
from doclane.platform.a2a.tasks import changed_at
from doclane.service.listing import MAX_READS_PER_PAGE, READING_THREADS

SLACK_SECONDS = 3  # between a change and the store's time for it, which S3 gives in whole seconds
READ_AT_ONCE = 100

Rank = tuple[float, str]  # the time of the last change, and the id; the greatest comes first


class Cursor(BaseModel):
    """What a page token holds."""

    before: Rank = (math.inf, "")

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
    total: int  # with those that were not read, and may yet prove unwanted


Read = Callable[[str], Record | None]  # None for a job that is not wanted


def page_of(
    written: Mapping[str, float], read: Read, token: str, size: int, since: float
) -> TaskPage:
    """`written` has the store's time for each job, by id."""
    before = Cursor.of(token).before
    search = _Search(written, read, since, before)
    while len(ranks := search.settled()) <= size and search.may_go_on():
        search.read_on()
    last = ranks[size - 1] if len(ranks) > size else (search.horizon, "~")  # it follows every id
    next = Cursor(before=last).token() if len(ranks) > size or search.unread else ""
    return TaskPage([search.found[rank] for rank in ranks[:size]], next, search.total)


class _Search:
    """Reads the records that may rank below a cursor, the last written first."""

    def __init__(
        self, written: Mapping[str, float], read: Read, since: float, before: Rank
    ) -> None:
        self._written, self._read, self._since, self._before = written, read, since, before
        # A short list is read whole, and owes nothing to the store's clock.
        self._slack = slack = SLACK_SECONDS if len(written) > MAX_READS_PER_PAGE else math.inf
        recent = sorted((at, id) for id, at in written.items() if at + slack >= since)
        on_edge = [id for at, id in recent if at - slack < since]  # only their records can tell
        self.unread = [id for at, id in recent[len(on_edge) :] if at - slack <= before[0]]
        self.found: dict[Rank, Record] = {}
        self._listed = self.total = len(recent)
        self._take(on_edge)

    @property
    def horizon(self) -> float:
        """No unread job changed later."""
        return self._written[self.unread[-1]] + self._slack if self.unread else -math.inf

    def settled(self) -> list[Rank]:
        ranks = (rank for rank in self.found if rank[0] > self.horizon and rank < self._before)
        return sorted(ranks, reverse=True)

    def may_go_on(self) -> bool:
        """It gives up after many unwanted jobs, but not before the cursor can be moved."""
        is_spent = self._listed - self.total >= MAX_READS_PER_PAGE
        return bool(self.unread) and not (is_spent and self.horizon < self._before[0])

    def read_on(self) -> None:
        self._take(self.unread[-READ_AT_ONCE:])
        del self.unread[-READ_AT_ONCE:]

    def _take(self, ids: list[str]) -> None:
        for id, record in zip(ids, parallel_map(self._read, ids, READING_THREADS), strict=True):
            if record and changed_at(record) >= self._since:
                # Held near the store's time, so that a wrong clock cannot make a page skip it.
                at, slack = self._written[id], self._slack
                self.found[min(max(changed_at(record), at - slack), at + slack), id] = record
            else:
                self.total -= 1
