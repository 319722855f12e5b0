"""`POST /v1/convert`."""

import asyncio
import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane import metrics
from doclane.errors import DoclaneError, is_outage
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import is_form, read_file_and_task, read_json
from doclane.platform.endpoints import api_route, in_thread
from doclane.platform.jobs import job_response, location_of
from doclane.platform.problems import job_error, problem
from doclane.platform.sync_lane import MARGIN_SECONDS, Answer, SyncLane
from doclane.service.jobs import JobService, task_for_file
from doclane.workers.runner import MARKDOWN


class ConvertRoute:
    """`POST /v1/convert`: answers with the result, or with a job to follow."""

    def __init__(self, jobs: JobService, lane: SyncLane) -> None:
        self._jobs = jobs
        self._lane = lane

    def routes(self) -> list[Route]:
        return [api_route("POST", "/v1/convert", self.convert)]

    async def convert(self, request: Request, tenant: Tenant) -> Response:
        self._lane.require_room(tenant)
        attachment = None
        if is_form(request):
            attachment, fields = await read_file_and_task(request)
        else:
            fields = await read_json(request)
        arrived, deadline = time.monotonic(), self._lane.deadline()
        try:
            task = task_for_file(fields, *attachment) if attachment else Task.parse(fields)
            answer = await self._lane.run(tenant, task, attachment and attachment.data, deadline)
            bare = "text/markdown" in request.headers.get("accept", "").lower()
            return await self._respond(tenant, answer, bare, deadline)
        finally:
            metrics.LANE_SECONDS.labels("sync").observe(time.monotonic() - arrived)

    async def _respond(
        self, tenant: Tenant, answer: Answer, bare: bool, deadline: float
    ) -> Response:
        record = answer.record
        if record.is_final and record.state != "succeeded":
            return problem(job_error(record), job=record.as_job())
        if record.is_final:
            try:
                async with asyncio.timeout(deadline - time.monotonic() + MARGIN_SECONDS / 4):
                    return await in_thread(self._result, tenant, answer, bare)
            except TimeoutError:
                pass
            except DoclaneError as error:
                if not is_outage(error):
                    raise
        metrics.PROMOTIONS.inc()
        return job_response(record, 202)

    def _result(self, tenant: Tenant, answer: Answer, bare: bool) -> Response:
        record, markdown = answer
        if MARKDOWN not in record.outputs:
            return job_response(record, 200)
        if markdown is None:
            markdown = b"".join(self._jobs.read_output(tenant, record, MARKDOWN))
        if bare:
            return Response(markdown, headers=location_of(record), media_type="text/markdown")
        job = record.as_job() | {"markdown": markdown.decode()}
        return JSONResponse(job, headers=location_of(record))
