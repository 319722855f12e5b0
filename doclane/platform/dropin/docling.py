"""The convert routes of docling-serve."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_bytes
from doclane.platform.dropin.callers import dropin_route
from doclane.platform.dropin.conversions import Conversions, Source
from doclane.platform.dropin.deferred import Deferred, DeferredTasks
from doclane.platform.dropin.docling_replies import docling_response
from doclane.platform.dropin.docling_requests import MAX_JSON_BYTES, DoclingWishes, parse_sources
from doclane.platform.dropin.forms import form_with_files, source_of
from doclane.platform.endpoints import in_thread, unless_hung_up
from doclane.platform.jobs import seconds_to_wait
from doclane.platform.problems import job_error, problem
from doclane.version import __version__

Serve = Callable[[Request, Tenant, list[Source], DoclingWishes], Awaitable[Response]]

# docling's client chooses its exception by these words.
_NO_TASK = "Task not found."
_NO_RESULT = "Task result not found. Poll its status until it has ended."


class DoclingRoutes:
    """The routes that stand in for docling-serve."""

    def __init__(self, conversions: Conversions, deferred: DeferredTasks) -> None:
        self._conversions = conversions
        self._deferred = deferred

    def routes(self) -> list[Route]:
        posts = {
            "/v1/convert/file": partial(self._from_form, self._convert),
            "/v1/convert/file/async": partial(self._from_form, self._start),
            "/v1/convert/source": partial(self._from_json, self._convert),
            "/v1/convert/source/async": partial(self._from_json, self._start),
        }
        return [
            *(dropin_route("POST", path, handler) for path, handler in posts.items()),
            dropin_route("GET", "/v1/status/poll/{id}", self._poll),
            dropin_route("GET", "/v1/result/{id}", self._result, _as_its_client_expects),
            Route("/version", _report_version, methods=["GET"]),
        ]

    async def _from_form(self, serve: Serve, request: Request, tenant: Tenant) -> Response:
        async with form_with_files(request, self._conversions) as (form, files):
            sources = [source_of(file) for file in files]
            return await serve(request, tenant, sources, DoclingWishes.of(form))

    async def _from_json(self, serve: Serve, request: Request, tenant: Tenant) -> Response:
        sources, wishes = await in_thread(parse_sources, await read_bytes(request, MAX_JSON_BYTES))
        return await serve(request, tenant, sources, wishes)

    async def _convert(
        self, request: Request, tenant: Tenant, sources: list[Source], wishes: DoclingWishes
    ) -> Response:
        # RAGFlow would take a 200 that says "failure" for a blank file.
        needs_all, write = len(sources) == 1, partial(docling_response, wishes=wishes)
        return await self._conversions.reply(
            request, tenant, sources, wishes.options(), write, wishes.wants_pictures, needs_all
        )

    async def _start(
        self, request: Request, tenant: Tenant, sources: list[Source], wishes: DoclingWishes
    ) -> Response:
        return JSONResponse(_status(await self._deferred.start(tenant, sources, wishes)))

    async def _poll(self, request: Request, tenant: Tenant) -> Response:
        id, seconds = request.path_params["id"], seconds_to_wait(request)
        finding = self._deferred.find(tenant, id, DoclingWishes, seconds)
        return JSONResponse(_status(await unless_hung_up(request, finding)))

    async def _result(self, request: Request, tenant: Tenant) -> Response:
        task = await self._deferred.find(tenant, request.path_params["id"], DoclingWishes)
        if not task.is_final:
            return problem(DoclaneError("conflict", _NO_RESULT, retryable=True), 404)
        write = partial(docling_response, wishes=task.wishes)
        return await self._deferred.reply(tenant, task, write)


async def _report_version(request: Request) -> Response:
    return JSONResponse({"doclane": __version__})


def _status(task: Deferred[DoclingWishes]) -> dict[str, Any]:
    ended, failed = sum(record.is_final for record in task.records), len(task.failures)
    status = "started" if task.has_started else "pending"
    if task.is_final:
        status = "success" if failed < ended else "failure"
    return {
        "task_id": task.id,
        "task_type": "convert",
        "task_status": status,
        "task_position": None,
        "task_meta": {
            "num_docs": len(task.records),
            "num_processed": ended,
            "num_succeeded": ended - failed,
            "num_failed": failed,
        },
        "error_message": " ".join(job_error(record).detail for record in task.failures) or None,
    }


def _as_its_client_expects(response: Response) -> Response:
    is_unknown = json.loads(bytes(response.body))["code"] == "not_found"
    return problem(DoclaneError("not_found", _NO_TASK)) if is_unknown else response
