"""What Doclane needs of an object store."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from doclane.errors import DoclaneError
from doclane.parallel import parallel_map

CHUNK_BYTES = 1024 * 1024
PAGE_ENTRIES = 1000
PROBE_BYTES = 64 * 1024  # a full disk still takes an empty file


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

    def put_if(self, key: str, data: bytes, version: str | None) -> str | None:
        """Write only over this version, or with None only if the key is free. See `swap`.

        Returns the new version. None can also mean that the write landed and its reply was lost.
        """

    def upload(self, key: str, path: Path) -> None: ...

    def copy(self, key: str, to: str) -> None: ...

    def put_url(self, key: str, size: int, seconds: int) -> str | None:
        """A URL at which anyone may PUT this many bytes for a while, if the store has such."""

    def delete(self, key: str, tidy: bool = False) -> None:
        """`tidy` also removes the folders that this leaves empty, where folders exist."""

    def erase(self, key: str) -> None:
        """Delete a key, or a folder if it ends in a slash, with old versions and partial writes."""

    def erase_history(self, key: str) -> None:
        """Delete a key's old versions, where there are such, and leave the present one."""

    def entries(self, folder: str, after: str = "", page: int = PAGE_ENTRIES) -> Iterator[Entry]:
        """All that lies under `folder`, which ends in a slash, in key order, past `after`.

        They are fetched `page` at a time, so a caller that wants only a few says so.
        """

    def probe(self) -> None:
        """Raise unless the store takes a write. Leaves nothing behind, not even an old version."""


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
    keys = [entry.key for entry in store.entries(folder) if entry.modified < before]
    parallel_map(lambda key: store.delete(key, tidy=True), keys)
