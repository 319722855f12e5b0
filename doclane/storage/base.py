"""What Doclane needs of an object store."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from doclane.errors import DoclaneError

CHUNK_BYTES = 1024 * 1024


class Entry(NamedTuple):
    """An object, as a listing shows it."""

    key: str
    size: int
    modified: float
    etag: str  # for `stream`


class Blob(NamedTuple):
    """An object's bytes, and the version that they were read at."""

    data: bytes
    version: str  # for `put_if`


class Store(Protocol):
    """Writes are atomic and durable. An outage raises `store_unavailable`: outcome unknown."""

    def url(self, key: str) -> str:
        """Where the key really leads, so that two ways to one place compare equal."""

    def stat(self, key: str) -> Entry | None: ...

    def get(self, key: str) -> Blob | None: ...

    def stream(self, key: str, etag: str | None = None) -> Iterator[bytes]:
        """Raises `source_not_found` at once, and `source_changed` by the end if `etag` is stale."""

    def put(self, key: str, data: bytes) -> None: ...

    def put_if(self, key: str, data: bytes, version: str | None) -> bool:
        """Write only over this version, or with None only if the key is free.

        False can also mean that the write landed and its reply was lost: read to find out.
        """

    def upload(self, key: str, path: Path) -> None: ...

    def copy(self, key: str, to: str) -> None: ...

    def put_url(self, key: str, size: int, seconds: int) -> str | None:
        """A URL at which anyone may PUT this many bytes for a while, if the store has such."""

    def delete(self, key: str, tidy: bool = False) -> None:
        """`tidy` also removes the folders that this leaves empty, where folders exist."""

    def entries(self, folder: str, after: str = "") -> Iterator[Entry]:
        """All that lies under `folder`, which ends in a slash, in key order, past `after`."""


def missing(key: str) -> DoclaneError:
    return DoclaneError("source_not_found", f"The store has no file '{key}'. Check the key.")


def changed(key: str) -> DoclaneError:
    detail = f"'{key}' changed after the job was accepted. Submit it again with a new id."
    return DoclaneError("source_changed", detail)


def download(store: Store, key: str, path: Path, etag: str | None = None) -> None:
    chunks = store.stream(key, etag)
    with path.open("wb") as file:
        file.writelines(chunks)


def delete_folder(store: Store, folder: str, before: float = float("inf")) -> None:
    for entry in list(store.entries(folder)):
        if entry.modified < before:
            store.delete(entry.key, tidy=True)
