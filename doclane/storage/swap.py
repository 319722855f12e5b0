"""The one compare-and-swap loop."""

import random
import secrets
import time
from collections.abc import Callable
from typing import Protocol

from doclane.errors import DoclaneError
from doclane.storage.base import Blob

ABSENT = Blob(b"", "")  # as `known`: the key is probably free
_TRIES = 30

# From the stored bytes (None if there are none) and a write id, to new bytes or None to decline.
Rewrite = Callable[[bytes | None, str], bytes | None]


class Swappable(Protocol):
    """The part of a `Store` that a swap needs."""

    def get(self, key: str) -> Blob | None: ...

    def put_if(self, key: str, data: bytes, version: str | None) -> str | None: ...


def swap(store: Swappable, key: str, rewrite: Rewrite, known: Blob | None = None) -> Blob | None:
    """Apply `rewrite` atomically. Returns what is stored afterwards, or None if it declined.

    `known` is a guess at what is stored, which saves a read when it is right.

    A write whose reply was lost looks like a lost race. It is recognised by its bytes or, if
    another has written since, by its write id. So a rewrite that must not be applied twice puts
    the id in its bytes, and keeps the last few ids that it finds there.
    """
    current = known or store.get(key) or ABSENT
    for attempt in range(_TRIES):
        write_id = secrets.token_hex(6)
        data = rewrite(current.data if current.version else None, write_id)
        if data is None:
            if current is not known or attempt:
                return None
        elif version := store.put_if(key, data, current.version or None):
            return Blob(data, version)
        time.sleep(random.uniform(0, 0.005 * attempt))
        current = store.get(key) or ABSENT
        if data and (current.data == data or write_id.encode() in current.data):
            return current
    raise DoclaneError("store_unavailable", f"'{key}' keeps changing. Try again.")
