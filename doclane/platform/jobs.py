"""The routes under `/v1/jobs`."""

import mimetypes
from collections.abc import Iterator
from urllib.parse import quote

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from doclane.errors import DoclaneError
from doclane.jobs.record import Record, State
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_json
from doclane.platform.endpoints import api_route, in_thread
from doclane.platform.waiting import wait_until_final
from doclane.validation import Input
from doclane.workers.node import Node

MAX_WAIT_SECONDS = 300
MEDIA_TYPES = {
    "md": "text/markdown",
    "jsonl": "application/x-ndjson",
    "geojson": "application/geo+json",
}


class _JobQuery(Input):
    """The query parameters for getting one job."""

    wait: float = Field(0, ge=0)


class _ListQuery(Input):
    """The query parameters for listing jobs."""

    state: State | None = None
    limit: int = Field(50, ge=1, le=1000)
    after: str = Field("", pattern=r"^([0-9]{13}~[!A-Za-z0-9_.:-]{1,128})?$")


class JobRoutes:
    """The routes under `/v1/jobs`."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._jobs = node.jobs

    def routes(self) -> list[Route]:
        return [
            api_route("POST", "/v1/jobs", self.submit),
            api_route("GET", "/v1/jobs", self.list_jobs),
            api_route("GET", "/v1/jobs/{id}", self.show),
            api_route("DELETE", "/v1/jobs/{id}", self.delete),
            api_route("GET", "/v1/jobs/{id}/files/{name:path}", self.file),
            api_route("POST", "/v1/jobs/{id}/cancel", self.cancel),
            api_route("POST", "/v1/jobs/{id}/retry", self.retry),
        ]

    async def submit(self, request: Request, tenant: Tenant) -> Response:
        task = Task.parse(await read_json(request))
        record, is_new = await in_thread(self._jobs.submit, tenant, task)
        return job_response(record, 202 if is_new else 200)

    async def list_jobs(self, request: Request, tenant: Tenant) -> Response:
        query = _ListQuery.parse(_query(request))
        records, next = await in_thread(
            self._jobs.list_jobs, tenant, query.state, query.after, query.limit
        )
        return JSONResponse({"jobs": [record.as_job() for record in records], "next": next})

    async def show(self, request: Request, tenant: Tenant) -> Response:
        seconds = min(_JobQuery.parse(_query(request)).wait, MAX_WAIT_SECONDS)
        record = await in_thread(self._jobs.find, tenant, request.path_params["id"])
        return JSONResponse((await wait_until_final(self._node, record, seconds)).as_job())

    async def delete(self, request: Request, tenant: Tenant) -> Response:
        await in_thread(self._jobs.delete, tenant, request.path_params["id"])
        return Response(status_code=204)

    async def file(self, request: Request, tenant: Tenant) -> Response:
        record = await in_thread(self._jobs.find, tenant, request.path_params["id"])
        name = request.path_params["name"]
        chunks = await in_thread(read_output, self._node, record, name)
        media_type = MEDIA_TYPES.get(name.rpartition(".")[2]) or mimetypes.guess_type(name)[0]
        # An asset can be a stranger's HTML or SVG, which must never run on this origin.
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name.rpartition('/')[2])}",
            "Content-Security-Policy": "sandbox",
            "X-Content-Type-Options": "nosniff",
        }
        return StreamingResponse(chunks, 200, headers, media_type or "application/octet-stream")

    async def cancel(self, request: Request, tenant: Tenant) -> Response:
        return job_response(
            await in_thread(self._jobs.cancel, tenant, request.path_params["id"]), 200
        )

    async def retry(self, request: Request, tenant: Tenant) -> Response:
        return job_response(
            await in_thread(self._jobs.retry, tenant, request.path_params["id"]), 202
        )


def job_response(record: Record, status: int) -> Response:
    return JSONResponse(record.as_job(), status, location_of(record))


def location_of(record: Record) -> dict[str, str]:
    return {"Location": f"/v1/jobs/{record.id}"}


def read_output(node: Node, record: Record, name: str) -> Iterator[bytes]:
    if record.shown_state != "succeeded":
        detail = f"Job '{record.id}' is {record.shown_state}. Only a succeeded job has files."
        raise DoclaneError("conflict", detail)
    if name not in record.outputs:
        raise DoclaneError("not_found", f"The job has no file {name[:200]!r}. See its 'outputs'.")
    tenant = node.service.tenants[record.tenant]
    store, key = node.service.files.readable(tenant, record.outputs[name])
    try:
        return store.stream(key)
    except DoclaneError as error:
        if error.code != "source_not_found":
            raise
        detail = f"'{name}' has been removed from the store. Submit the task again with a new id."
        raise DoclaneError("not_found", detail) from None


def _query(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.query_params.items() if value}
