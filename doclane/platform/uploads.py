"""The routes under `/v1/uploads`."""

import asyncio
import tempfile
import time
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.errors import DoclaneError
from doclane.jobs.stored import Failure
from doclane.jobs.task import MAX_TASK_BYTES, parse_object
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_bytes, read_json
from doclane.platform.endpoints import api_route, in_thread, in_time
from doclane.platform.jobs import LONG_SECONDS
from doclane.platform.sync_lane import SyncLane
from doclane.service.jobs import JobService
from doclane.uploads.finalizer import UploadFinalizer
from doclane.uploads.record import Declaration, Upload
from doclane.uploads.service import UploadService
from doclane.validation import Input

POLL_SECONDS = 0.05
_MISMATCH = "The parts do not have the declared hash. Send any damaged part again."


class _Completion(Input):
    """The body of a request to complete an upload."""

    task: dict[str, Any] | None = None


class UploadRoutes:
    """The routes under `/v1/uploads`."""

    def __init__(
        self,
        uploads: dict[str, UploadService],
        finalizers: dict[str, UploadFinalizer],
        jobs: JobService,
        lane: SyncLane,
    ) -> None:
        self._uploads = uploads
        self._finalizers = finalizers
        self._jobs = jobs
        self._lane = lane

    def routes(self) -> list[Route]:
        return [
            api_route("POST", "/v1/uploads", self.declare),
            api_route("GET", "/v1/uploads/{id}", self.show),
            api_route("DELETE", "/v1/uploads/{id}", self.delete),
            api_route("PUT", "/v1/uploads/{id}/parts/{n}", self.put_part),
            api_route("POST", "/v1/uploads/{id}/complete", self.complete),
        ]

    async def declare(self, request: Request, tenant: Tenant) -> Response:
        declaration = Declaration.parse(await read_json(request))
        upload = await in_thread(self._uploads[tenant.name].declare, declaration)
        return await in_time(self._response, tenant, upload, 200)

    async def show(self, request: Request, tenant: Tenant) -> Response:
        return await in_time(self._response, tenant, await self._find(request, tenant), 200)

    async def delete(self, request: Request, tenant: Tenant) -> Response:
        delete = self._uploads[tenant.name].delete
        await in_time(delete, request.path_params["id"], seconds=LONG_SECONDS)
        return Response(status_code=204)

    async def put_part(self, request: Request, tenant: Tenant) -> Response:
        upload, text = await self._find(request, tenant), request.path_params["n"]
        number = int(text) if text.isdecimal() and len(text) < 10 else 0
        if number not in upload.part_numbers:
            detail = f"This upload has parts 1 to {len(upload.part_numbers)}. Send one of those."
            raise DoclaneError("invalid_task", detail)
        expected = upload.size_of(number)
        with tempfile.NamedTemporaryFile() as part:
            async for chunk in request.stream():
                part.write(chunk)
                if part.tell() > expected:
                    break
            if part.tell() != expected:
                detail = f"Part {number} has the wrong size. Send exactly {expected} bytes."
                raise DoclaneError("invalid_task", detail)
            part.flush()
            uploads = self._uploads[tenant.name]
            await in_thread(uploads.put_part, upload, number, Path(part.name))
        return JSONResponse({"part": number, "size": expected})

    async def complete(self, request: Request, tenant: Tenant) -> Response:
        body = await read_bytes(request, MAX_TASK_BYTES)
        fields = _Completion.parse(parse_object(body.strip() or b"{}")).task
        deadline = self._lane.deadline()
        begin = self._finalizers[tenant.name].begin
        upload, task = await in_time(begin, request.path_params["id"], fields)
        while upload.is_busy and time.monotonic() + POLL_SECONDS < deadline:
            await asyncio.sleep(POLL_SECONDS)
            upload = await self._find(request, tenant)
        if upload.state == "open":
            failure = upload.error or Failure(
                code="hash_mismatch", message=_MISMATCH, retryable=False
            )
            raise DoclaneError(failure.code, failure.message)
        # Several requests may share the upload. Submitting again gives this one its own outcome.
        if task and not upload.is_busy:
            await in_time(self._jobs.submit, tenant, task)
        upload.error, upload.job_id = None, task.id if task else None
        return await in_time(self._response, tenant, upload, 202 if upload.is_busy else 200)

    async def _find(self, request: Request, tenant: Tenant) -> Upload:
        uploads = self._uploads[tenant.name]
        return await in_time(uploads.find, request.path_params["id"])

    def _response(self, tenant: Tenant, upload: Upload, status: int) -> Response:
        uploads = self._uploads[tenant.name]
        received = uploads.received(upload)
        # Not complete until its tasks have started, so that whoever polls sees both at once.
        state = "verifying" if upload.is_busy else upload.state
        wanted = sorted(set(upload.part_numbers) - set(received)) if state == "open" else []
        job = upload.job_id and self._jobs.get(tenant, upload.job_id)
        body = {
            "id": upload.id,
            "name": upload.name,
            "size": upload.size,
            "part_size": upload.part_size,
            "state": state,
            "received": received,
            "part_urls": uploads.part_urls(upload, wanted),
            "source": upload.source if state == "complete" else None,
            "job": job.as_job() if job else None,
            "error": upload.error.model_dump() if upload.error else None,
        }
        return JSONResponse(body, status, {"Location": f"/v1/uploads/{upload.id}"})
