"""What is kept of one tenant's document: whole results, and the checkpoints on the way to them.

The cache is an aid. A fault in it is logged and the work goes on.
"""

import hashlib
import logging
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from doclane.engines.inventory import Fingerprint
from doclane.errors import DoclaneError
from doclane.storage.base import Store, download
from doclane.storage.locked import claim_until
from doclane.storage.swap import swap

log = logging.getLogger(__name__)


def cache_folder(tenant: str, sha256: str) -> str:
    return f"tenants/{tenant}/cache/{sha256}/"


class Cache:
    """The cache of all tenants' documents."""

    def __init__(self, state: Store, engines: Fingerprint) -> None:
        self._state = state
        self._engines = engines

    def of(self, tenant: str, sha256: str) -> "DocumentCache":
        return DocumentCache(self._state, tenant, sha256, self._engines)


class DocumentCache:
    """The cached results and checkpoints of one tenant's document."""

    def __init__(self, state: Store, tenant: str, sha256: str, engines: Fingerprint) -> None:
        self._state = state
        self._folder = cache_folder(tenant, sha256)
        self._engines = engines

    def has_result(self, key: str) -> bool:
        with _tolerated():
            return self._state.stat(self._key("results", key)) is not None
        return False

    def load_result(self, key: str, output: Path) -> bool:
        """Fill `output` with a kept result, if there is one."""
        bundle = output.with_name("cached.zip")
        with _tolerated():
            download(self._state, self._key("results", key), bundle)
            with zipfile.ZipFile(bundle) as files:
                files.extractall(output)
            return True
        shutil.rmtree(output)
        output.mkdir()
        return False

    def save_result(self, key: str, output: Path) -> None:
        bundle = output.with_name("cached.zip")
        with _tolerated():
            with zipfile.ZipFile(bundle, "w") as files:
                for path in output.rglob("*"):
                    files.write(path, path.relative_to(output))
            self._state.upload(self._key("results", key), bundle)

    def load_step(self, key: str) -> bytes | None:
        with _tolerated():
            blob = self._state.get(self._key("steps", key))
            return blob.data if blob else None
        return None

    def save_step(self, key: str, data: bytes) -> bool:
        with _tolerated():
            self._state.put(self._key("steps", key), data)
            return True
        return False

    def claim_step(self, key: str, seconds: float) -> bool:
        """False if the step is done, or another worker is doing it."""

        def claim(data: bytes | None, write_id: str) -> bytes | None:
            taken = claim_until(seconds)(data, write_id)
            return None if taken is None or self._state.stat(self._key("steps", key)) else taken

        with _tolerated():
            return swap(self._state, self._key("claims", key), claim) is not None
        return True

    def renew_claim(self, key: str, seconds: float) -> None:
        with _tolerated():
            claim = claim_until(seconds)(None, secrets.token_hex(6))
            self._state.put(self._key("claims", key), claim or b"")

    def release_claim(self, key: str) -> None:
        with _tolerated():
            self._state.delete(self._key("claims", key))

    def erase(self) -> None:
        """Unlike the rest, this raises its faults."""
        self._state.erase(self._folder)

    def _key(self, kind: str, key: str) -> str:
        name = hashlib.sha256(f"{self._engines.current()} {key}".encode()).hexdigest()
        return f"{self._folder}{kind}/{name}"


@contextmanager
def _tolerated() -> Iterator[None]:
    try:
        yield
    except (DoclaneError, OSError, zipfile.BadZipFile) as error:
        if getattr(error, "code", None) != "source_not_found":
            log.warning("The cache failed: %s", error)
