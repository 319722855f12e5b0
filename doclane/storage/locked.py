"""Conditional writes for a store that has none, by a lock in a store that has them."""

import hashlib
import json
import time
from collections.abc import Callable

from doclane.storage.base import Blob, Store
from doclane.storage.swap import ABSENT, swap

LOCK_SECONDS = 45  # longer than a write can take, with its retry


def claim_until(seconds: float) -> Callable[[bytes | None, str], bytes | None]:
    """A rewrite for `swap`, which takes a key for a while unless somebody else has."""

    def claim(data: bytes | None, write_id: str) -> bytes | None:
        if data and json.loads(data)["until"] > time.time():
            return None
        return json.dumps({"until": time.time() + seconds, "write_id": write_id}).encode()

    return claim


class LockedWrites:
    """Lets `swap` work on `store`, among the processes that share `locks`."""

    def __init__(self, store: Store, locks: Store) -> None:
        self._store = store
        self._locks = locks

    def get(self, key: str) -> Blob | None:
        return self._store.get(key)

    def put_if(self, key: str, data: bytes, version: str | None) -> str | None:
        lock = f"locks/{hashlib.sha256(self._store.url(key).encode()).hexdigest()}"
        if not swap(self._locks, lock, claim_until(LOCK_SECONDS), ABSENT):
            return None
        try:
            if (self.get(key) or ABSENT).version != (version or ""):
                return None
            self._store.put(key, data)
            return (self.get(key) or ABSENT).version
        finally:
            self._locks.delete(lock)
