"""Doclane as an agent of the A2A protocol. The SDK is an extra, and is loaded at the first call."""

import threading
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant
from doclane.platform.endpoints import api_route, in_thread
from doclane.platform.problems import problem
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService

if TYPE_CHECKING:
    from doclane.platform.a2a.endpoint import Endpoint


class AgentRoutes:
    """The agent card, which needs no key, and the JSON-RPC endpoint."""

    def __init__(self, jobs: JobService, watcher: JobWatcher, draining: threading.Event) -> None:
        self._parts = jobs, watcher, draining

    def routes(self) -> list[Route]:
        return [
            Route("/.well-known/agent-card.json", self.card, methods=["GET"]),
            api_route("POST", "/a2a", self.call),
        ]

    async def card(self, request: Request) -> Response:
        try:
            return await in_thread(lambda: self._endpoint.card(request))
        except DoclaneError as error:
            return problem(error)

    async def call(self, request: Request, tenant: Tenant) -> Response:
        endpoint = await in_thread(lambda: self._endpoint)
        return await endpoint.call(request, tenant)

    @cached_property
    def _endpoint(self) -> "Endpoint":
        if not find_spec("a2a"):
            raise DoclaneError("not_found", "Install Doclane's 'a2a' extra to use A2A.")
        from doclane.platform.a2a.endpoint import Endpoint

        return Endpoint(*self._parts)
