"""How other converters' clients send a key, a file's name and their wishes, and hear of errors."""

import base64
import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from email.message import Message
from urllib.parse import unquote

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from doclane.document import Notice
from doclane.platform.endpoints import Handler, api_route

_NAME_HEADERS = ("x-filename", "file-name", "resourcename")
_BYTES_LITERAL = re.compile(r"""filename=b(['"])(.*)\1$""")
_QUALITY = re.compile(r";\s*q=([01](?:\.[0-9]*)?)")


def dropin_route(
    method: str, path: str, handler: Handler, reword: Callable[[Response], Response] | None = None
) -> Route:
    """A route of the API that takes other ways to send a key. `reword` adapts its problems."""
    inner = api_route(method, path, handler).endpoint

    async def endpoint(request: Request) -> Response:
        if key := _key(request.headers):
            MutableHeaders(scope=request.scope)["authorization"] = f"Bearer {key}"
        response: Response = await inner(Request(request.scope, request.receive))
        is_problem = response.media_type == "application/problem+json"
        return reword(response) if reword and is_problem else response

    return Route(path, endpoint, methods=[method])


def _key(headers: Headers) -> str | None:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if key := headers.get("unstructured-api-key") or headers.get("x-api-key"):
        return key
    if scheme.lower() == "basic":  # many callers have no key, but take one as part of the URL
        with suppress(ValueError):
            user, _, password = base64.b64decode(credentials).decode("latin-1").partition(":")
            return password or user
    return None


def file_name(headers: Headers) -> str | None:
    for header in _NAME_HEADERS:
        if name := headers.get(header):
            return unquote(header_text(name))
    disposition = headers.get("content-disposition", "")
    if literal := _BYTES_LITERAL.search(disposition):  # the `tika` package prints Python bytes
        with suppress(ValueError):
            return header_text(codecs.decode(literal[2], "unicode_escape"))
    message = Message()
    message["content-disposition"] = header_text(disposition)
    return message.get_filename()


def header_text(header: str) -> str:
    """Headers are read as Latin-1, though most clients write UTF-8."""
    try:
        return header.encode("latin-1").decode()
    except UnicodeError:
        return header


def accepted_type(headers: Headers, offered: Sequence[str]) -> str:
    """The offered media type that the caller prefers, or else the first."""
    qualities = {}
    for wish in headers.get("accept", "").lower().split(","):
        quality = _QUALITY.search(wish)
        qualities[wish.partition(";")[0].strip()] = float(quality[1]) if quality else 1
    return max(offered, key=lambda offer: qualities.get(offer, qualities.get("*/*", 0)))


def warning_lines(warnings: Iterable[Notice], pages_before: int = 0) -> list[str]:
    return [
        f"{warning.code}: {warning.message}"
        + (f" (page {warning.page + pages_before})" if warning.page else "")
        for warning in warnings
    ]


def warning_header(warnings: Iterable[Notice]) -> dict[str, str]:
    """Warnings go in a header, since a plain-text reply has no other place for them."""
    codes = ", ".join(dict.fromkeys(warning.code for warning in warnings))
    return {"Doclane-Warnings": codes} if codes else {}
