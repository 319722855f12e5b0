"""Which origins callbacks may go to, and sources may come from."""

from contextlib import suppress
from ipaddress import ip_address

import httpx

from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant

LOOPBACK = "loopback"


def require_allowed(tenant: Tenant, callback_url: str) -> None:
    _require_listed(
        callback_url, tenant.callback_allow, "callback_url", "Callbacks may not go to", "callback"
    )


def require_fetchable(tenant: Tenant, source: str) -> None:
    _require_listed(source, tenant.source_allow, "source", "Sources may not come from", "source")


def _require_listed(url: str, allowed: list[str], field: str, refusal: str, kind: str) -> None:
    origin = origin_of(url)
    if origin is None:
        detail = f"'{field}' must be an http or https URL, with no user name or password."
        raise DoclaneError("invalid_task", detail)
    if LOOPBACK in allowed and is_loopback(origin[1]):
        return
    if origin not in map(origin_of, allowed):
        raise DoclaneError(
            "forbidden",
            f"{refusal} {origin[0]}://{origin[1]}:{origin[2]}. Add that origin to"
            f" DOCLANE_{kind.upper()}_ALLOW, or to the tenant's {kind}_allow.",
        )


def check_urls(tenant: Tenant) -> None:
    if tenant.claim_url and not tenant.claim_url.startswith(("http://", "https://")):
        detail = f"DOCLANE_CLAIM_URL of tenant '{tenant.name}' must start with http:// or https://."
        raise DoclaneError("invalid_settings", detail)
    for kind, allowed in (("CALLBACK", tenant.callback_allow), ("SOURCE", tenant.source_allow)):
        if any(e != LOOPBACK and (origin_of(e) is None or "*" in e) for e in allowed):
            raise DoclaneError(
                "invalid_settings",
                f"DOCLANE_{kind}_ALLOW of tenant '{tenant.name}' must list whole origins, such"
                f" as https://app.example, or the word {LOOPBACK}.",
            )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def origin_of(text: str) -> tuple[str, str, int] | None:
    """Read by the parser that will send the request, so that the two cannot disagree."""
    try:
        url = httpx.URL(text)
        host = url.host
    except (httpx.InvalidURL, ValueError):
        return None
    port = url.port or (443 if url.scheme == "https" else 80)
    if url.scheme not in ("http", "https") or not host or url.userinfo or not 0 < port < 65536:
        return None
    return url.scheme, host, port
