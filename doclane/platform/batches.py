"""The routes under `/v1/batches`."""

import asyncio
import threading
import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.batches.request import EXAMPLE, MAX_BODY_BYTES
from doclane.batches.service import BatchService
from doclane.jobs.batch import Batch
from doclane.jobs.task import parse_object
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_bytes
from doclane.platform.endpoints import api_route, in_time, unless_hung_up
from doclane.platform.jobs import LONG_SECONDS, DeleteQuery, seconds_to_wait

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.05, 1
STOP_SECONDS = 5  # that a cancel or a deletion is waited for, before the answer is 202


class BatchRoutes:
    """The routes under `/v1/batches`."""

    def __init__(self, batches: BatchService, draining: threading.Event) -> None:
        self._batches = batches
        self._draining = draining

    def routes(self) -> list[Route]:
        return [
            api_route("POST", "/v1/batches", self.submit),
            api_route("GET", "/v1/batches/{id}", self.show),
            api_route("DELETE", "/v1/batches/{id}", self.delete),
            api_route("POST", "/v1/batches/{id}/cancel", self.cancel),
        ]

    async def submit(self, request: Request, tenant: Tenant) -> Response:
        body = await read_bytes(request, MAX_BODY_BYTES)

        def submit() -> tuple[Batch, bool]:
            return self._batches.submit(tenant, parse_object(body, MAX_BODY_BYTES, EXAMPLE))

        batch, is_new = await in_time(submit, seconds=LONG_SECONDS)
        return _response(batch, 202 if is_new else 200)

    async def show(self, request: Request, tenant: Tenant) -> Response:
        seconds = seconds_to_wait(request)
        batch = await in_time(self._batches.find, tenant, request.path_params["id"])
        latest = await unless_hung_up(request, self._at_rest(tenant, batch, seconds))
        return _response(latest or await in_time(self._batches.find, tenant, batch.id), 200)

    async def cancel(self, request: Request, tenant: Tenant) -> Response:
        batch = await in_time(self._batches.cancel, tenant, request.path_params["id"])
        batch = await self._at_rest(tenant, batch, STOP_SECONDS) or batch
        return _response(batch, 202 if batch.state == "running" else 200)

    async def delete(self, request: Request, tenant: Tenant) -> Response:
        id, query = request.path_params["id"], DeleteQuery.parse(dict(request.query_params))
        batch = await in_time(self._batches.delete, tenant, id, query.erase)
        left = await self._at_rest(tenant, batch, STOP_SECONDS)
        return _response(left, 202) if left else Response(status_code=204)

    async def _at_rest(self, tenant: Tenant, batch: Batch, seconds: float) -> Batch | None:
        """The batch when it is final or the time is up. None once it is gone."""
        until, pause = time.monotonic() + seconds, FIRST_PAUSE_SECONDS
        while batch.state in ("running", "deleting") and not self._draining.is_set():
            if (left := until - time.monotonic()) <= 0:
                break
            await asyncio.sleep(min(pause := min(pause * 1.25, LONGEST_PAUSE_SECONDS), left))
            latest = await in_time(self._batches.get, tenant, batch.id)
            if latest is None or latest.token != batch.token:
                return None
            batch = latest
        return batch


def _response(batch: Batch, status: int) -> Response:
    return JSONResponse(batch.as_batch(), status, {"Location": f"/v1/batches/{batch.id}"})
