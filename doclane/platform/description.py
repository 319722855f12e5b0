"""How the service describes itself: `/v1/capabilities` and its OpenAPI specification."""

from functools import cache
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from doclane.converters.registry import FORMATS
from doclane.engines.inventory import engines_present
from doclane.jobs.tenants import Tenant
from doclane.operations.registry import OPERATIONS, operation_named
from doclane.platform.bodies import MAX_ATTACHMENT_BYTES
from doclane.platform.endpoints import api_route, in_thread
from doclane.settings import EngineSettings, ServiceSettings
from doclane.version import __version__

# A wheel has the specification beside this file, and a checkout has it at its root.
_SPECIFICATIONS = [Path(__file__).parents[up] / "openapi.yaml" for up in (0, 2)]


def description_routes(settings: ServiceSettings) -> list[Route]:
    async def capabilities(request: Request, tenant: Tenant) -> Response:
        return JSONResponse(await in_thread(_capabilities, settings, tenant))

    async def specification(request: Request) -> Response:
        return FileResponse(
            next(filter(Path.exists, _SPECIFICATIONS)), media_type="application/yaml"
        )

    async def specification_as_json(request: Request) -> Response:
        return JSONResponse(await in_thread(_parsed_specification))

    async def reference(request: Request) -> Response:
        """Dify and RAGFlow ask for this to see that the service is up."""
        return PlainTextResponse("The API is described at /openapi.yaml and /openapi.json.\n")

    return [
        api_route("GET", "/v1/capabilities", capabilities),
        Route("/openapi.yaml", specification),
        Route("/openapi.json", specification_as_json),
        Route("/docs", reference),
    ]


@cache
def _parsed_specification() -> Any:
    import yaml

    return yaml.safe_load(next(filter(Path.exists, _SPECIFICATIONS)).read_bytes())


def _capabilities(settings: ServiceSettings, tenant: Tenant) -> dict[str, Any]:
    operations = {name: operation_named(name) for name in OPERATIONS}
    return {
        "version": __version__,
        "formats": list(FORMATS),
        "operations": {
            name: {
                "summary": operation.summary,
                "options": operation.options.model_json_schema(),
                "engines": operation.engines,
                "inputs": operation.inputs,
            }
            for name, operation in operations.items()
        },
        "engines": engines_present(EngineSettings.read()),
        "limits": {
            "sync_seconds": settings.sync_seconds,
            "job_seconds": settings.job_seconds,
            "job_memory_mb": settings.job_memory_mb,
            "max_file_mb": settings.max_file_mb,
            "max_multipart_mb": MAX_ATTACHMENT_BYTES >> 20,
            "max_queued": tenant.max_queued,
            "max_running": tenant.max_running,
            "retention_days": settings.retention_days,
        },
    }
