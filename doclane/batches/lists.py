"""The list of a batch's files, kept in the state store a page at a time until the batch ends.

A prefix is listed once and to its end before any job is made, so results never join the list.
"""

import json
from collections.abc import Iterator
from itertools import islice

from doclane.clutter import is_clutter
from doclane.errors import DoclaneError
from doclane.jobs.batch import Batch
from doclane.jobs.files import Files, Place
from doclane.jobs.markers import Marker
from doclane.jobs.tenants import Tenants
from doclane.parallel import parallel_map
from doclane.storage.base import Store, delete_folder
from doclane.storage.swap import ABSENT, swap

PAGE_KEYS = 1000


class BatchLists:
    """Writes, reads and removes the lists."""

    def __init__(self, state: Store, files: Files, tenants: Tenants) -> None:
        self._state = state
        self._files = files
        self._tenants = tenants

    def write(self, batch: Batch, keys: list[str]) -> None:
        def put(start: int) -> None:
            page = json.dumps(keys[start : start + PAGE_KEYS])
            self._state.put(_page_key(batch, start // PAGE_KEYS), page.encode())

        parallel_map(put, range(0, len(keys), PAGE_KEYS))

    def list_next_page(self, batch: Batch) -> int:
        """Returns how many files it has. A page that a feeder stored before it died is kept."""
        number = batch.total // PAGE_KEYS
        after = self._page(batch, number - 1)[-1] if number else ""
        keys = list(islice(self._files_after(batch, after), PAGE_KEYS))

        def unless_stored(stored: bytes | None, _: str) -> bytes | None:
            return None if stored else json.dumps(keys).encode()

        is_ours = swap(self._state, _page_key(batch, number), unless_stored, ABSENT)
        return len(keys if is_ours else self._page(batch, number))

    def keys(self, batch: Batch, numbers: list[int]) -> list[str]:
        pages = {page: self._page(batch, page) for page in {n // PAGE_KEYS for n in numbers}}
        keys = (pages[number // PAGE_KEYS][number % PAGE_KEYS] for number in numbers)
        # A folder can hold a name that is not Unicode. Its job then fails, and no other.
        return [key.encode(errors="replace").decode() for key in keys]

    def remove(self, batch: Batch) -> None:
        if batch.erasing:
            self._state.erase(_own_folder(batch))
        else:
            delete_folder(self._state, _own_folder(batch))

    def remove_orphans(self, marker: Marker) -> None:
        """What a submission wrote before it died."""
        delete_folder(self._state, _folder(marker.tenant, marker.id, marker.milliseconds))

    def _page(self, batch: Batch, number: int) -> list[str]:
        blob = self._state.get(key := _page_key(batch, number))
        if blob is None:
            detail = f"{key} is missing from the state store. Cancel batch '{batch.id}'."
            raise DoclaneError("internal_error", detail)
        return list(json.loads(blob.data))

    def _files_after(self, batch: Batch, after: str) -> Iterator[str]:
        tenant, prefix = self._tenants[batch.tenant], batch.base
        store, folder = self._files.folder(tenant, prefix)
        holds_results = batch.destination.startswith(prefix)
        for entry in store.entries(folder, after and folder + after.removeprefix(prefix)):
            name = entry.key.removeprefix(folder)
            if entry.key.endswith("/") or any(map(is_clutter, name.split("/"))):
                continue
            is_result = holds_results and (prefix + name).startswith(batch.destination)
            if not is_result and self._files.owns(tenant, Place(store, entry.key)):
                yield prefix + name


def _folder(tenant: str, id: str, milliseconds: int) -> str:
    return f"tenants/{tenant}/batch-lists/{id}~{milliseconds}/"


def _own_folder(batch: Batch) -> str:
    return f"{_folder(batch.tenant, batch.id, int(batch.created_at * 1000))}{batch.token}/"


def _page_key(batch: Batch, number: int) -> str:
    return f"{_own_folder(batch)}{number:06}.json"
