"""Convert a file for a caller that waits, however long it takes, and keep nothing afterwards."""

import logging
import tempfile
import threading
from collections.abc import AsyncGenerator, AsyncIterable
from pathlib import Path
from typing import Any

from starlette.requests import ClientDisconnect, Request

from doclane.document import Document
from doclane.document.loading import load_document
from doclane.errors import DoclaneError
from doclane.jobs.files import answer_folder, attachment_folder, safe_file_name
from doclane.jobs.record import Record
from doclane.jobs.task import Task, new_job_id
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import MAX_ATTACHMENT_BYTES
from doclane.platform.endpoints import in_thread
from doclane.platform.problems import job_error
from doclane.platform.sync_lane import SyncLane
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService, require_within_limit
from doclane.settings import ServiceSettings

log = logging.getLogger(__name__)

HANG_UP_SECONDS = 1  # between looks at whether the caller is still there


class Conversions:
    """Converts a drop-in request's file as a job, waits for it, and cleans up afterwards."""

    def __init__(
        self,
        settings: ServiceSettings,
        jobs: JobService,
        lane: SyncLane,
        watcher: JobWatcher,
        draining: threading.Event,
    ) -> None:
        self._settings = settings
        self._jobs = jobs
        self._lane = lane
        self._watcher = watcher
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

    async def document(
        self,
        request: Request,
        tenant: Tenant,
        name: str,
        content: AsyncIterable[bytes],
        options: dict[str, Any],
        with_pictures: bool = False,
    ) -> Document:
        """Links to pictures are removed unless they are wanted, as nobody could follow them."""
        id = new_job_id()
        task = Task(
            id=id,
            source=attachment_folder(id) + safe_file_name(name),
            destination=answer_folder(id),
            options={"images": with_pictures} | options,
        )
        task.parsed_options()  # before a long upload
        record = await self._finish(request, tenant, await self._start(tenant, task, content))
        try:
            if record.state != "succeeded":
                raise job_error(record)
            return await in_thread(self._load, tenant, record, with_pictures)
        finally:
            in_thread(self._release, tenant, record)

    async def _start(self, tenant: Tenant, task: Task, content: AsyncIterable[bytes]) -> Record:
        with tempfile.NamedTemporaryFile() as spool:
            async for chunk in content:
                spool.write(chunk)
            spool.flush()
            path = Path(spool.name)
            if spool.tell() > MAX_ATTACHMENT_BYTES:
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
                await in_thread(self._release, tenant, record)
        return record

    def _load(self, tenant: Tenant, record: Record, with_pictures: bool) -> Document:
        def read(name: str) -> bytes:
            return b"".join(self._jobs.read_output(tenant, record, name))

        document = load_document(read("document.json"))
        for element in document.elements:
            if element.type == "image" or element.type == "drawing":
                asset = element.metadata.get("asset", "")
                if with_pictures and asset in record.outputs:
                    document.assets[asset] = read(asset)
                else:
                    element.metadata.pop("asset", None)
        return document

    def _release(self, tenant: Tenant, record: Record) -> None:
        try:
            if record.is_final:
                self._jobs.delete(tenant, record.id)
            else:
                self._jobs.cancel(tenant, record.id)
        except DoclaneError as error:
            log.warning("Job %s is left to retention: %s", record.id, error)
