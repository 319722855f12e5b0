"""Convert a drop-in caller's file as a job whose result goes when the job does."""

import asyncio
import logging
import tempfile
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Sequence
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from doclane.errors import DoclaneError
from doclane.jobs.files import answer_folder, attachment_folder, safe_file_name
from doclane.jobs.record import Record
from doclane.jobs.task import Task, new_job_id
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import MAX_ATTACHMENT_BYTES
from doclane.platform.dropin.replies import Replies, Write
from doclane.platform.endpoints import deleting_threads, in_thread
from doclane.platform.problems import job_error
from doclane.platform.sync_lane import SyncLane
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService, require_within_limit
from doclane.settings import ServiceSettings

log = logging.getLogger(__name__)

HANG_UP_SECONDS = 1  # between looks at whether the caller is still there


class Source(NamedTuple):
    """A file that came with a request."""

    name: str
    content: AsyncIterable[bytes] | str  # or the URL to fetch it from


class Conversions:
    """Converts a drop-in request's file as a job, waits for it, and cleans up afterwards."""

    def __init__(
        self,
        settings: ServiceSettings,
        jobs: JobService,
        lane: SyncLane,
        watcher: JobWatcher,
        replies: Replies,
        draining: threading.Event,
    ) -> None:
        self._settings = settings
        self._jobs = jobs
        self._lane = lane
        self._watcher = watcher
        self._replies = replies
        self._draining = draining

    async def body(self, request: Request, overhead: int = 0) -> AsyncGenerator[bytes, None]:
        """The request's body, which may be as large as any source."""
        settings, size = self._settings, 0
        if (declared := request.headers.get("content-length", "")).isdecimal():
            require_within_limit(int(declared) - overhead, settings)
        async for chunk in request.stream():
            size += len(chunk)
            require_within_limit(size - overhead, settings)
            yield chunk

    async def reply(
        self,
        request: Request,
        tenant: Tenant,
        sources: Sequence[Source],
        options: dict[str, Any],
        write: Write,
        with_pictures: bool = False,
        needs_all: bool = True,
    ) -> Response:
        """Waits however long it takes, and keeps nothing afterwards."""

        async def converted() -> AsyncGenerator[Record, None]:
            for source in sources:
                task = task_for(new_job_id(), source, {"images": with_pictures} | options)
                started = await self.start(tenant, task, source, is_awaited=True)
                record = await self._finish(request, tenant, started)
                try:
                    if needs_all and record.state != "succeeded":
                        raise job_error(record)
                    yield record
                finally:
                    self.release(tenant, record)

        async with aclosing(converted()) as records:
            return await self._replies.of(tenant, records, with_pictures, write)

    async def start(self, tenant: Tenant, task: Task, source: Source, is_awaited: bool) -> Record:
        """A small file that its caller waits for goes to the sync lane. Others are queued."""
        if isinstance(source.content, str):
            return (await in_thread(self._jobs.submit, tenant, task)).record
        with tempfile.NamedTemporaryFile() as spool:
            async for chunk in source.content:
                spool.write(chunk)
            spool.flush()
            path = Path(spool.name)
            if spool.tell() > MAX_ATTACHMENT_BYTES or not is_awaited:
                return (await in_thread(self._jobs.submit, tenant, task, path)).record
            data = await in_thread(path.read_bytes)
        return (await self._lane.run(tenant, task, data, self._lane.deadline())).record

    async def _finish(self, request: Request, tenant: Tenant, record: Record) -> Record:
        try:
            while not record.is_final:
                if await request.is_disconnected():
                    raise ClientDisconnect
                if self._draining.is_set():
                    detail = "This instance is shutting down. Send the file again."
                    raise DoclaneError("service_unavailable", detail, retryable=True)
                record = await self._watcher.until_final(tenant, record, HANG_UP_SECONDS)
        finally:
            if not record.is_final:
                await self.release(tenant, record)
        return record

    def release(self, tenant: Tenant, record: Record) -> asyncio.Future[None]:
        """Stop the job and delete it, whether or not this is awaited."""
        return in_thread(self._release, tenant, record, threads=deleting_threads)

    def _release(self, tenant: Tenant, record: Record) -> None:
        try:
            if not record.is_final:
                with suppress(DoclaneError):  # it may have ended by now
                    self._jobs.cancel(tenant, record.id)
            self._jobs.delete(tenant, record.id)
        except DoclaneError as error:
            log.warning("Job %s is left to retention: %s", record.id, error)


def task_for(id: str, source: Source, options: dict[str, Any]) -> Task:
    key = attachment_folder(id) + safe_file_name(source.name)
    task = Task.parse(
        {
            "id": id,
            "source": source.content if isinstance(source.content, str) else key,
            "destination": answer_folder(id),
            "options": options,
        }
    )
    task.parsed_options()  # before a long upload
    return task
