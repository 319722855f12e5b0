"""How the service describes itself: `/v1/capabilities`, its specification and `/docs`."""

from functools import cache
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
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
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def description_routes(settings: ServiceSettings) -> list[Route]:
    async def capabilities(request: Request, tenant: Tenant) -> Response:
        return JSONResponse(await in_thread(_capabilities, settings, tenant))

    async def specification(request: Request) -> Response:
        return FileResponse(_specification_file(), media_type="application/yaml")

    async def specification_as_json(request: Request) -> Response:
        return JSONResponse(await in_thread(_specification))

    async def reference(request: Request) -> Response:
        return HTMLResponse(await in_thread(_reference), headers=_PAGE_HEADERS)

    return [
        api_route("GET", "/v1/capabilities", capabilities),
        Route("/openapi.yaml", specification),
        Route("/openapi.json", specification_as_json),
        Route("/docs", reference),
    ]


def _specification_file() -> Path:
    return next(filter(Path.exists, _SPECIFICATIONS))


@cache
def _specification() -> dict[str, Any]:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # callers probe this, and wait 5 s
    return dict(yaml.load(_specification_file().read_bytes(), loader))


@cache
def _reference() -> str:
    from doclane.platform.reference import reference_page

    return reference_page(_specification())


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
