"""Who is calling: a bearer key names the tenant. Without keys, only this machine may call."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from doclane.callback.allow import is_loopback
from doclane.errors import DoclaneError
from doclane.jobs.tenants import DEFAULT, Tenant, Tenants
from doclane.platform.cors import AllowedPages
from doclane.platform.problems import problem


def tenant_of(headers: Headers, tenants: Tenants) -> Tenant:
    if not tenants.need_keys:
        return tenants[DEFAULT]
    scheme, _, key = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (tenant := tenants.with_key(key)):
        return tenant
    raise DoclaneError("unauthorized", "Send a valid key as 'Authorization: Bearer KEY'.")


class LocalOnly:
    """Refuses requests from other sites' pages, but for `CORS_ALLOW`, when there is no API key.

    Binding loopback is not enough: any web page can make a browser call it, or rebind DNS.
    """

    def __init__(self, app: ASGIApp, pages: AllowedPages) -> None:
        self._app = app
        self._pages = pages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and not _is_local(Headers(scope=scope), self._pages):
            detail = "Without a key, only this machine's own Host and Origin are served."
            app = problem(DoclaneError("forbidden", f"{detail} Set DOCLANE_API_KEY."))
        await app(scope, receive, send)


def _is_local(headers: Headers, pages: AllowedPages) -> bool:
    try:
        host = urlsplit("//" + headers.get("host", "localhost"))
        is_trusted = "origin" not in headers or headers["origin"] in pages
        origin = host if is_trusted else urlsplit(headers["origin"])
        return origin.port == host.port and all(
            is_loopback(u.hostname or "") for u in (host, origin)
        )
    except ValueError:
        return False
