"""`POST /v1/convert`."""

import asyncio
import codecs
import json
import time
from collections.abc import Iterable, Iterator
from itertools import chain

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from doclane import metrics
from doclane.errors import DoclaneError, is_outage
from doclane.jobs.record import Record
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import is_form, read_file_and_task, read_json
from doclane.platform.endpoints import api_route, in_thread
from doclane.platform.jobs import job_response, location_of
from doclane.platform.problems import job_error, problem
from doclane.platform.sync_lane import MARGIN_SECONDS, Answer, SyncLane
from doclane.service.jobs import JobService, task_for_file
from doclane.workers.runner import MARKDOWN, MAX_HELD_BYTES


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
        chunks = iter([markdown or b""])
        if markdown is None:
            chunks = self._jobs.read_output(tenant, record, MARKDOWN)
        body = chunks if bare else _job_with(record, chunks)
        headers, media_type = location_of(record), "text/markdown" if bare else "application/json"
        held = bytearray()
        for chunk in body:
            held += chunk
            if len(held) > MAX_HELD_BYTES:
                return StreamingResponse(chain([bytes(held)], body), 200, headers, media_type)
        return Response(bytes(held), 200, headers, media_type)


def _job_with(record: Record, markdown: Iterable[bytes]) -> Iterator[bytes]:
    """The job's JSON in pieces, with `markdown` as its last field."""
    yield bytes(JSONResponse(record.as_job() | {"markdown": ""}).body).removesuffix(b'"}')
    for text in codecs.iterdecode(markdown, "utf-8"):
        yield json.dumps(text, ensure_ascii=False)[1:-1].encode()
    yield b'"}'
