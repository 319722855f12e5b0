"""The routes under `/v1/jobs`."""

from datetime import UTC, datetime

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.batches.service import BatchService
from doclane.errors import ErrorCode
from doclane.jobs.ages import POSITION
from doclane.jobs.record import Record, State
from doclane.jobs.task import MAX_QUERY_CHARS, MAX_TASK_BYTES, Task, parse_object
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_bytes, read_json
from doclane.platform.endpoints import api_route, deleting_threads, in_time, unless_hung_up
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService
from doclane.service.listing import JobFilter
from doclane.validation import Input

MAX_WAIT_SECONDS = 300
LONG_SECONDS = 15  # for a listing or a deletion, which may take many requests to the store
_METADATA = "metadata."


class _JobQuery(Input):
    """The query parameters for getting one job or batch."""

    wait: float = Field(0, ge=0)


class ListQuery(Input):
    """The query parameters for listing jobs."""

    state: State | None = None
    operation: str | None = None
    error: ErrorCode | None = None
    since: datetime | None = None
    batch: str | None = None
    limit: int = Field(50, ge=1, le=1000)
    after: str = Field("", pattern=POSITION)

    def seconds(self) -> float:
        """Of `since`, which is in UTC unless it says otherwise."""
        return self.since.replace(tzinfo=self.since.tzinfo or UTC).timestamp() if self.since else 0


class DeleteQuery(Input):
    """The query parameters for deleting a job or a batch."""

    erase: bool = False


class _RetryBody(Input):
    """The body of a request to retry a job."""

    password: str | None = Field(None, max_length=1024, repr=False)
    source: str | None = Field(None, max_length=1024 + MAX_QUERY_CHARS, repr=False)


class JobRoutes:
    """The routes under `/v1/jobs`."""

    def __init__(self, jobs: JobService, batches: BatchService, watcher: JobWatcher) -> None:
        self._jobs = jobs
        self._batches = batches
        self._watcher = watcher

    def routes(self) -> list[Route]:
        return [
            api_route("POST", "/v1/jobs", self.submit),
            api_route("GET", "/v1/jobs", self.list_jobs),
            api_route("GET", "/v1/jobs/{id}", self.show),
            api_route("DELETE", "/v1/jobs/{id}", self.delete),
            api_route("POST", "/v1/jobs/{id}/cancel", self.cancel),
            api_route("POST", "/v1/jobs/{id}/retry", self.retry),
        ]

    async def submit(self, request: Request, tenant: Tenant) -> Response:
        task = Task.parse(await read_json(request))
        record, is_new = await in_time(self._jobs.submit, tenant, task)
        return job_response(record, 202 if is_new else 200)

    async def list_jobs(self, request: Request, tenant: Tenant) -> Response:
        given = _query(request)
        names = [name for name in given if name.startswith(_METADATA)]
        metadata = {name.removeprefix(_METADATA): given.pop(name) for name in names}
        query = ListQuery.parse(given)
        wanted = JobFilter(
            query.state, query.operation, query.error, query.seconds(), metadata, query.batch
        )
        records, next = await in_time(
            self._jobs.list_jobs, tenant, wanted, query.after, query.limit, seconds=LONG_SECONDS
        )
        return JSONResponse({"jobs": [record.as_job() for record in records], "next": next})

    async def show(self, request: Request, tenant: Tenant) -> Response:
        finding = self._watcher.find(tenant, request.path_params["id"], seconds_to_wait(request))
        return JSONResponse((await unless_hung_up(request, finding)).as_job())

    async def delete(self, request: Request, tenant: Tenant) -> Response:
        id, query = request.path_params["id"], DeleteQuery.parse(dict(request.query_params))
        await in_time(
            self._jobs.delete,
            tenant,
            id,
            query.erase,
            seconds=LONG_SECONDS,
            threads=deleting_threads,
        )
        return Response(status_code=204)

    async def cancel(self, request: Request, tenant: Tenant) -> Response:
        return job_response(
            await in_time(self._jobs.cancel, tenant, request.path_params["id"]), 200
        )

    async def retry(self, request: Request, tenant: Tenant) -> Response:
        body = await read_bytes(request, MAX_TASK_BYTES)
        id, given = request.path_params["id"], _RetryBody.parse(parse_object(body.strip() or b"{}"))

        def retry() -> Record:
            job = self._jobs.retry(tenant, id, given.password, given.source)
            self._batches.follow_retry(job)
            return job

        return job_response(await in_time(retry), 202)


def seconds_to_wait(request: Request) -> float:
    return min(_JobQuery.parse(_query(request)).wait, MAX_WAIT_SECONDS)


def job_response(record: Record, status: int) -> Response:
    return JSONResponse(record.as_job(), status, location_of(record))


def location_of(record: Record) -> dict[str, str]:
    return {"Location": f"/v1/jobs/{record.id}"}


def _query(request: Request) -> dict[str, str]:
    items = request.query_params.items()
    return {name: value for name, value in items if value or name.startswith(_METADATA)}
