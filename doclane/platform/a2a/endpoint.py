"""Hand requests to the SDK, with their tenant and under a limit on their size."""

import logging
import threading

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes import DefaultServerCallContextBuilder, create_jsonrpc_routes
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message

from doclane.jobs.task import MAX_TASK_BYTES
from doclane.jobs.tenants import Tenant
from doclane.platform.a2a.card import agent_card
from doclane.platform.a2a.handler import JobHandler
from doclane.platform.bodies import MAX_ATTACHMENT_BYTES, limited_stream
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService

_OVERHEAD_BYTES = MAX_ATTACHMENT_BYTES // 3 + 2 * MAX_TASK_BYTES  # base64 adds a third


class _WithTenant(DefaultServerCallContextBuilder):
    """Tells the handler whose key a call came with."""

    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state["tenant"] = request.state.tenant
        context.state["base_url"] = str(request.base_url)
        return context


class Endpoint:
    """The SDK's JSON-RPC binding, for versions 1.0 and 0.3 of the protocol."""

    def __init__(self, jobs: JobService, watcher: JobWatcher, draining: threading.Event) -> None:
        # Below this level the SDK logs whole requests, with their files and passwords.
        logging.getLogger("a2a").setLevel(logging.WARNING)
        handler = JobHandler(jobs, watcher, draining)
        [route] = create_jsonrpc_routes(handler, "/", _WithTenant(), enable_v0_3_compat=True)
        self._dispatch = route.endpoint

    def card(self, request: Request) -> Response:
        card = agent_card(f"{request.base_url}a2a", request.app.state.tenants.need_keys)
        return JSONResponse(agent_card_to_dict(card))

    async def call(self, request: Request, tenant: Tenant) -> Response:
        chunks = limited_stream(request, MAX_ATTACHMENT_BYTES, _OVERHEAD_BYTES)
        body = b"".join([chunk async for chunk in chunks])

        async def replay() -> Message:
            return {"type": "http.request", "body": body}

        request.state.tenant = tenant
        response: Response = await self._dispatch(Request(request.scope, replay))
        return response
