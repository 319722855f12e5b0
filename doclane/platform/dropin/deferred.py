"""Tasks whose caller comes back for the result, perhaps to another instance.

A task is a job for each of its files: ID, then ID.1, ID.2 and so on. The first one's metadata has
their number and the caller's wishes, so nothing else is stored, and all of it expires with them.
"""

import time
from collections.abc import AsyncIterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from pydantic import Field
from starlette.responses import Response

from doclane.errors import DoclaneError
from doclane.jobs.record import Record
from doclane.jobs.task import new_job_id
from doclane.jobs.tenants import Tenant
from doclane.platform.dropin.conversions import Conversions, Source, task_for
from doclane.platform.dropin.forms import MAX_FILES, Lenient, Wishes
from doclane.platform.dropin.replies import Replies, Write
from doclane.platform.endpoints import in_time
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService

Asked = TypeVar("Asked", bound=Wishes)


class _Note(Lenient):
    """The metadata of a task's first job."""

    files: int = Field(ge=1, le=MAX_FILES)
    wishes: dict[str, object]


class Deferred(NamedTuple, Generic[Asked]):
    """A task as it stands."""

    wishes: Asked
    records: list[Record]

    @property
    def id(self) -> str:
        return self.records[0].id

    @property
    def is_final(self) -> bool:
        return all(record.is_final for record in self.records)

    @property
    def has_started(self) -> bool:
        return any(record.shown_state != "pending" for record in self.records)

    @property
    def failures(self) -> list[Record]:
        return [r for r in self.records if r.is_final and r.state != "succeeded"]


class DeferredTasks:
    """Starts such tasks, finds them again, and answers with their results."""

    def __init__(
        self, conversions: Conversions, jobs: JobService, watcher: JobWatcher, replies: Replies
    ) -> None:
        self._conversions = conversions
        self._jobs = jobs
        self._watcher = watcher
        self._replies = replies

    async def start(
        self, tenant: Tenant, sources: Sequence[Source], wishes: Asked
    ) -> Deferred[Asked]:
        """If one file is refused, the jobs of the others are deleted."""
        options = {"images": wishes.wants_pictures} | wishes.options()
        ids = _job_ids(new_job_id(), len(sources))
        tasks = [task_for(id, source, options) for id, source in zip(ids, sources, strict=True)]
        note = _Note(files=len(sources), wishes=wishes.model_dump(mode="json"))
        tasks[0].metadata.update(note.model_dump(), api=wishes.API)
        records: list[Record] = []
        try:
            for task, source in zip(tasks, sources, strict=True):
                records.append(await self._conversions.start(tenant, task, source, False))
        finally:
            for record in records if len(records) < len(tasks) else ():
                await self._conversions.release(tenant, record)
        return Deferred(wishes, records)

    async def find(
        self, tenant: Tenant, id: str, kind: type[Asked], seconds: float = 0
    ) -> Deferred[Asked]:
        """Waits up to `seconds` for it to be final."""
        until = time.monotonic() + seconds
        first = await in_time(self._jobs.find, tenant, id)
        if first.metadata.get("api") != kind.API:
            raise DoclaneError("not_found", f"Job '{id}' was not started through these routes.")
        note = _Note.parse(first.metadata, "metadata.")
        records = [await self._watcher.until_final(tenant, first, seconds)]
        for other in _job_ids(id, note.files)[1:]:
            records.append(await self._watcher.find(tenant, other, until - time.monotonic()))
        return Deferred(kind.parse(note.wishes), records)

    async def reply(self, tenant: Tenant, task: Deferred[Asked], write: Write) -> Response:
        async def records() -> AsyncIterator[Record]:
            for record in task.records:
                yield record

        return await self._replies.of(tenant, records(), task.wishes.wants_pictures, write)


def _job_ids(id: str, count: int) -> list[str]:
    return [id, *(f"{id}.{number}" for number in range(1, count))]
