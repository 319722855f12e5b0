"""Which origins callbacks may go to."""

from contextlib import suppress
from ipaddress import ip_address

import httpx

from doclane.errors import DoclaneError
from doclane.jobs.tenants import Tenant

LOOPBACK = "loopback"


def require_allowed(tenant: Tenant, callback_url: str) -> None:
    origin = origin_of(callback_url)
    if origin is None:
        detail = "'callback_url' must be an http or https URL, with no user name or password."
        raise DoclaneError("invalid_task", detail)
    if LOOPBACK in tenant.callback_allow and is_loopback(origin[1]):
        return
    if origin not in map(origin_of, tenant.callback_allow):
        raise DoclaneError(
            "forbidden",
            f"Callbacks may not go to {origin[0]}://{origin[1]}:{origin[2]}. Add that origin to"
            " DOCLANE_CALLBACK_ALLOW, or to the tenant's callback_allow.",
        )


def check_urls(tenant: Tenant) -> None:
    if tenant.claim_url and not tenant.claim_url.startswith(("http://", "https://")):
        detail = f"DOCLANE_CLAIM_URL of tenant '{tenant.name}' must start with http:// or https://."
        raise DoclaneError("invalid_settings", detail)
    for entry in tenant.callback_allow:
        if entry != LOOPBACK and (origin_of(entry) is None or "*" in entry):
            raise DoclaneError(
                "invalid_settings",
                f"DOCLANE_CALLBACK_ALLOW of tenant '{tenant.name}' must list whole origins, such"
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
