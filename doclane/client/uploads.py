"""Send a local file in resumable parts."""

import hashlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from doclane.client.models import ClientError
from doclane.client.plans import Api, Pause, Plan, Request, blocking

POLL_SECONDS = 0.25
CHUNK_BYTES = 1024 * 1024

File = str | os.PathLike[str] | bytes


class LocalFile:
    """A path or bytes to upload, read in parts."""

    def __init__(self, file: File, name: str | None) -> None:
        self._file = file if isinstance(file, bytes) else Path(file)
        name = name or (self._file.name if isinstance(self._file, Path) else "document")
        self.name = name.encode(errors="replace").decode()

    def size(self) -> int:
        with self._opened() as stream:
            return stream.seek(0, os.SEEK_END)

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self._opened() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                digest.update(chunk)
        return digest.hexdigest()

    def read(self, start: int = 0, size: int = -1) -> bytes:
        with self._opened() as stream:
            stream.seek(start)
            return stream.read(size)

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        file = self._file
        try:
            with io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream:
                yield stream
        except OSError as error:
            detail = (
                f"'{file!s}' cannot be read ({error.strerror or error}). Check the path;"
                " a key in the store is given as source=KEY."
            )
            raise ClientError("source_not_found", detail) from None


def upload(api: Api, file: File, *, name: str | None = None) -> Plan[str]:
    """Store a file and return its key. Parts that the service already has are not sent again."""
    local = LocalFile(file, name)
    size = yield from blocking(local.size)
    sha256 = yield from blocking(local.sha256)
    declared = {"name": local.name, "size": size, "sha256": sha256}
    status = yield from api.json("POST", "/v1/uploads", json=declared)
    path, part_size = f"/v1/uploads/{status['id']}", status["part_size"]
    if not status["source"]:
        received = set(status["received"])
        for number, start in enumerate(range(0, size, part_size), 1):
            if number not in received:
                part = yield from blocking(partial(local.read, start, part_size))
                yield from api.send(Request("PUT", f"{path}/parts/{number}", {"content": part}))
        status = yield from api.json("POST", f"{path}/complete")
    while status["state"] == "verifying":
        yield Pause(POLL_SECONDS)
        status = yield from api.json("GET", path)
    if status["source"]:
        return str(status["source"])
    if error := status["error"]:
        raise ClientError(error["code"], error["message"], error["retryable"])
    raise ClientError("conflict", "The upload lost its parts. Send it again.", retryable=True)


def delete_upload(api: Api, source: str) -> Plan[None]:
    """Erase a stored file, given the key that `upload` returned."""
    found = re.fullmatch(r"doclane-uploads/files/([0-9a-f]{32})/.+", source)
    if found is None:
        raise ClientError("not_found", f"{source[:200]!r} is not a key that `upload` returned.")
    yield from api.send(Request("DELETE", f"/v1/uploads/{found[1]}"), done_if="not_found")
