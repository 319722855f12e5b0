"""Download a source from its URL, under limits on size and on the whole time.

No message here has more of the URL than what a job shows.
"""

import asyncio
import mimetypes
import ssl
from collections.abc import Callable
from email.message import EmailMessage
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import httpx

from doclane.errors import DoclaneError
from doclane.jobs.files import safe_file_name
from doclane.jobs.urls import split_query
from doclane.version import __version__
from doclane.workers.sharing import Interrupted

CONNECT_SECONDS = 10
SILENCE_SECONDS = 60
WATCH_SECONDS = 0.1
# A store sends a file as it was put, whatever is asked for. These unfold 1,000-fold at most.
_ENCODINGS = ("", "identity", "gzip", "deflate", "aws-chunked")
_HEADERS = {"Accept-Encoding": "identity", "User-Agent": f"doclane/{__version__}"}


class FetchLimits(NamedTuple):
    """What one download may take."""

    megabytes: float
    seconds: float


def fetch(url: str, path: Path, limits: FetchLimits, should_stop: Callable[[], bool]) -> str:
    """Write the file to `path`, and return its name."""
    shown = split_query(url)[0]
    try:
        return asyncio.run(_watched(url, path, limits, should_stop))
    except TimeoutError:
        detail = f"'{shown}' did not arrive in {limits.seconds:g} s. Raise DOCLANE_JOB_SECONDS."
        raise DoclaneError("timeout", detail) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        detail = f"'{shown}' could not be fetched ({type(error).__name__}). Check its server."
        raise DoclaneError("source_not_found", detail, retryable=True) from None


async def _watched(
    url: str, path: Path, limits: FetchLimits, should_stop: Callable[[], bool]
) -> str:
    """Only an asynchronous request can be stopped at any point. Leaving the loop cancels it."""
    downloading = asyncio.create_task(_download(url, path, limits.megabytes))
    async with asyncio.timeout(limits.seconds):
        while not downloading.done():
            if should_stop():
                raise Interrupted
            await asyncio.wait([downloading], timeout=WATCH_SECONDS)
    return downloading.result()


async def _download(url: str, path: Path, megabytes: float) -> str:
    shown, timeout = split_query(url)[0], httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS)
    async with (
        httpx.AsyncClient(verify=_certificates(), timeout=timeout, headers=_HEADERS) as client,
        client.stream("GET", url) as reply,
    ):
        _require_file(reply, shown)
        declared = reply.headers.get("content-length", "")
        _require_fit(int(declared) if declared.isdecimal() else 0, megabytes, shown)
        with path.open("wb") as file:
            async for chunk in reply.aiter_bytes():
                _require_fit(file.tell() + len(chunk), megabytes, shown)
                file.write(chunk)
    return _file_name(shown, reply.headers)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _require_file(reply: httpx.Response, shown: str) -> None:
    status = reply.status_code
    answered = f"'{shown}' answered {status}."
    if status in (401, 403):
        raise DoclaneError("forbidden", f"{answered} The link may have expired: make a new one.")
    if 300 <= status < 400:
        detail = f"{answered} Redirects are not followed: give the URL that it leads to."
        raise DoclaneError("source_not_found", detail)
    if status != 200:
        may_pass = status in (408, 429) or status >= 500
        raise DoclaneError("source_not_found", f"{answered} Check the URL.", may_pass)
    if reply.headers.get("content-encoding", "").lower() not in _ENCODINGS:
        detail = (
            f"'{shown}' came in an encoding that was not asked for. Serve it plain, or as gzip."
        )
        raise DoclaneError("unsupported_format", detail)


def _require_fit(size: int, megabytes: float, shown: str) -> None:
    if size > megabytes * 2**20:
        detail = f"'{shown}' has over {megabytes:g} MB. Split it, or raise DOCLANE_MAX_FILE_MB."
        raise DoclaneError("too_large", detail)


def _file_name(shown: str, headers: httpx.Headers) -> str:
    """As a browser would save it. Text formats are told apart by their extension."""
    disposition = EmailMessage()
    disposition["content-disposition"] = headers.get("content-disposition", "attachment")
    name = safe_file_name(unquote(disposition.get_filename() or urlsplit(shown).path))
    media_type = headers.get("content-type", "").partition(";")[0].strip()
    if PurePosixPath(name).suffix or media_type == "application/octet-stream":
        return name
    return name + (mimetypes.guess_extension(media_type) or "")
