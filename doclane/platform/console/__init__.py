"""The console: static files that call the public API from the browser, with the caller's key."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from doclane.platform.console.formulas import formulas_route

_STATIC = Path(__file__).parent / "static"
# Not from `mimetypes`: some systems call a script text/plain, and then no browser runs it.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser refuses to parse any string as markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old and new modules
}


def console_routes() -> list[Route]:
    files = sorted(path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES)
    return [*map(_route, files), formulas_route()]


def _route(file: Path) -> Route:
    async def send(request: Request) -> Response:
        return FileResponse(file, headers=_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    name = file.relative_to(_STATIC).as_posix()
    return Route("/" if name == "index.html" else f"/console/{name}", send, include_in_schema=False)
