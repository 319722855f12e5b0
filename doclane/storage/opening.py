"""Open a store by its setting, and make sure that it can hold Doclane's state."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from doclane.errors import DoclaneError, is_outage
from doclane.storage.base import Store
from doclane.storage.folder import FolderStore


def open_store(location: str) -> Store:
    if re.match(r"s3://[\w.-]+(/|$)", location):
        from doclane.storage.s3 import S3Store  # boto3 is slow to import

        bucket, _, prefix = location.removeprefix("s3://").partition("/")
        return S3Store(bucket, prefix)
    if "://" in location or location.startswith("s3:"):
        raise DoclaneError("invalid_settings", "A store is a folder or s3://bucket/prefix.")
    return FolderStore(Path(location))


def require_conditional_writes(store: Store) -> None:
    """Some stores refuse conditions and some ignore them; either would lose jobs."""
    key = f"probes/{secrets.token_hex(8)}"
    try:
        store.put_if(key, b"1", None)
        first = store.get(key)
        works = (
            first is not None
            and not store.put_if(key, b"2", None)
            and store.put_if(key, b"3", first.version) is not None
            and not store.put_if(key, b"4", first.version)
        )
    except DoclaneError as error:
        if is_outage(error):
            raise
        store.put(key, b"")  # if this fails too, conditions are not what is wrong
        works = False
    with suppress(DoclaneError):  # old versions of a probe do no harm
        store.erase(key)
    if not works:
        raise DoclaneError(
            "invalid_settings",
            "The store lacks conditional writes (If-Match and If-None-Match on PUT), which job"
            " records need. Set DOCLANE_STATE_STORE to a folder or to a bucket that has them.",
        )
