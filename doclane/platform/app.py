"""Put the routes together."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route

from doclane.errors import DoclaneError
from doclane.platform.a2a import AgentRoutes
from doclane.platform.access import LocalOnly
from doclane.platform.batches import BatchRoutes
from doclane.platform.console import console_routes
from doclane.platform.convert import ConvertRoute
from doclane.platform.cors import AllowedPages, Cors
from doclane.platform.description import description_routes
from doclane.platform.downloads import DownloadRoutes
from doclane.platform.dropin import dropin_routes
from doclane.platform.dropin.conversions import Conversions
from doclane.platform.dropin.deferred import DeferredTasks
from doclane.platform.dropin.replies import Replies
from doclane.platform.embeddings import EmbeddingsRoute
from doclane.platform.jobs import JobRoutes
from doclane.platform.probes import Probes
from doclane.platform.problems import problem
from doclane.platform.sync_lane import SyncLane
from doclane.platform.uploads import UploadRoutes
from doclane.platform.waiting import JobWatcher
from doclane.settings import EngineSettings
from doclane.workers.node import Node


def api_app(node: Node) -> Starlette:
    watcher = JobWatcher(node.jobs, node.draining)
    lane = SyncLane(
        node.settings,
        node.jobs,
        node.records,
        node.runner,
        node.dispatcher,
        node.admissions,
        watcher,
        node.new_pool,
    )
    writers = node.settings.sync_concurrency
    replies = Replies(node.jobs, node.new_pool("replies", writers), writers)
    conversions = Conversions(node.settings, node.jobs, lane, watcher, replies, node.draining)
    # Each child would hold its own copy of a local model.
    embedders = node.settings.sync_concurrency if EngineSettings.read().embed_url else 1
    app = Starlette(
        routes=[
            *ConvertRoute(node.jobs, lane).routes(),
            *JobRoutes(node.jobs, node.batches, watcher).routes(),
            *DownloadRoutes(node.jobs).routes(),
            *BatchRoutes(node.batches, node.draining).routes(),
            *UploadRoutes(node.uploads, node.finalizers, node.jobs, lane).routes(),
            *EmbeddingsRoute(node.new_pool("queries", embedders), embedders).routes(),
            *dropin_routes(conversions, DeferredTasks(conversions, node.jobs, watcher, replies)),
            *AgentRoutes(node.jobs, watcher, node.draining).routes(),
            *description_routes(node.settings),
            *console_routes(),
            *_probe_routes(node, serves_api=True),
        ],
        middleware=_middleware(node),
        exception_handlers={HTTPException: _no_such_route},
    )
    app.router.redirect_slashes = False
    app.state.tenants = node.tenants
    return app


def probe_app(node: Node) -> Starlette:
    """The app of a worker or a sweeper, which serves only probes and metrics."""
    return Starlette(routes=_probe_routes(node, serves_api=False))


def _middleware(node: Node) -> list[Middleware]:
    pages = AllowedPages(node.settings.cors_allow)
    cors = [Middleware(Cors, pages)] if node.settings.cors_allow else []
    return cors if node.tenants.need_keys else [*cors, Middleware(LocalOnly, pages)]


def _probe_routes(node: Node, serves_api: bool) -> list[Route]:
    probes = Probes(node.state, node.data, node.queues, node.tenants, node.draining, serves_api)
    return probes.routes()


async def _no_such_route(request: Request, error: Exception) -> Response:
    routes = [r for r in request.app.routes if r.matches(request.scope)[0] != Match.NONE]
    methods = sorted(
        {m for route in routes if isinstance(route, Route) for m in route.methods or ()}
    )
    detail = f"There is no such route for {request.method}. See /openapi.yaml."
    response = problem(DoclaneError("not_found", detail), 405 if methods else 404)
    if methods:
        response.headers["Allow"] = ", ".join(methods)
    return response
