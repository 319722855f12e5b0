"""The routes that give a succeeded job's files: one output, all of them, or its source."""

import io
import mimetypes
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from doclane.jobs.tenants import Tenant
from doclane.operations.manifest import MANIFEST
from doclane.platform.endpoints import api_route, in_time
from doclane.service.jobs import JobService

MEDIA_TYPES = {
    "md": "text/markdown",
    "jsonl": "application/x-ndjson",
    "geojson": "application/geo+json",
}


class DownloadRoutes:
    """The routes that give a succeeded job's files."""

    def __init__(self, jobs: JobService) -> None:
        self._jobs = jobs

    def routes(self) -> list[Route]:
        return [
            api_route("GET", "/v1/jobs/{id}/files/{name:path}", self.file),
            api_route("GET", "/v1/jobs/{id}/files.zip", self.archive),
            api_route("GET", "/v1/jobs/{id}/source", self.source),
        ]

    async def file(self, request: Request, tenant: Tenant) -> Response:
        record = await in_time(self._jobs.find, tenant, request.path_params["id"])
        name = request.path_params["name"]
        return _attachment(name, await in_time(self._jobs.read_output, tenant, record, name))

    async def archive(self, request: Request, tenant: Tenant) -> Response:
        record = await in_time(self._jobs.find, tenant, request.path_params["id"])
        names = [MANIFEST, *sorted(record.outputs.keys() - {MANIFEST})]
        chunks = _zipped(names, partial(self._jobs.read_output, tenant, record))
        first = await in_time(lambda: next(chunks))  # while an error can still be the answer
        return _attachment(f"{record.id}.zip", chain([first], chunks))

    async def source(self, request: Request, tenant: Tenant) -> Response:
        record = await in_time(self._jobs.find, tenant, request.path_params["id"])
        return _attachment(*await in_time(self._jobs.read_source, tenant, record))


def _attachment(name: str, chunks: Iterable[bytes]) -> Response:
    media_type = MEDIA_TYPES.get(name.rpartition(".")[2]) or mimetypes.guess_type(name)[0]
    # An asset can be a stranger's HTML or SVG, which must never run on this origin.
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name.rpartition('/')[2])}",
        "Content-Security-Policy": "sandbox",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(chunks, 200, headers, media_type or "application/octet-stream")


class _Pipe(io.RawIOBase):
    """Holds what is written until it is taken. It cannot seek, so ZipFile never goes back."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        return len(data)

    def take(self) -> bytes:
        taken, self._held = bytes(self._held), bytearray()
        return taken


def _zipped(names: list[str], read: Callable[[str], Iterator[bytes]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in names:
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in read(name):
                    member.write(chunk)
                    yield pipe.take()
    yield pipe.take()
