"""What every route of the API shares: its caller, its trace, and threads for the store."""

import asyncio
import contextvars
import logging
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, TypeVar, TypeVarTuple

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from doclane import tracing
from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant
from doclane.platform.access import tenant_of
from doclane.platform.problems import problem

log = logging.getLogger(__name__)

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Handler = Callable[[Request, Tenant], Awaitable[Response]]

STORE_SECONDS = 5  # for a few small requests, which a frozen store would hold for 40 s each

_store_threads = ThreadPoolExecutor(32, "request")
# A deletion can wait for a canceled worker, and many at once must not hold up other requests.
deleting_threads = ThreadPoolExecutor(16, "delete")


def api_route(method: str, path: str, handler: Handler) -> Route:
    """A route for a known tenant, whose errors are problem details."""

    async def endpoint(request: Request) -> Response:
        with tracing.span(f"{method} {path}", request.headers.get("traceparent")):
            try:
                return await handler(request, tenant_of(request.headers, request.app.state.tenants))
            except DoclaneError as error:
                return problem(error)
            except ClientDisconnect:
                return Response(status_code=400)
            except Exception:
                log.exception("%s %s failed", method, path)
                return problem(DoclaneError("internal_error", "Doclane failed. See its log."))

    return Route(path, endpoint, methods=[method])


def in_thread(
    function: Callable[[*Arguments], Result],
    *arguments: *Arguments,
    threads: Executor = _store_threads,
) -> asyncio.Future[Result]:
    """Run a blocking call in a thread, which finishes even if the caller stops waiting."""
    call: Any = contextvars.copy_context().run
    return asyncio.get_running_loop().run_in_executor(threads, call, function, *arguments)


async def in_time(
    function: Callable[[*Arguments], Result],
    *arguments: *Arguments,
    seconds: float = STORE_SECONDS,
    threads: Executor = _store_threads,
) -> Result:
    """Like `in_thread`, but raises `store_unavailable` if it takes too long."""
    try:
        return await asyncio.wait_for(in_thread(function, *arguments, threads=threads), seconds)
    except TimeoutError:
        detail = "The store did not answer in time. Repeat the request, with the same id."
        raise DoclaneError("store_unavailable", detail) from None


async def unless_hung_up(request: Request, work: Coroutine[Any, Any, Result]) -> Result:
    """For a request whose body does not matter. The work stops if its client goes."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, listening = asyncio.create_task(work), asyncio.create_task(hang_up())
    try:
        await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        listening.cancel()
