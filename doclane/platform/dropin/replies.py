"""Write a drop-in reply in a pool child, so that the API process never holds a document.

The results go from the store to a folder, and the reply from that folder to the caller.
"""

import json
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from starlette.responses import Response, StreamingResponse

from doclane.document import Document
from doclane.document.loading import load_document
from doclane.jobs.record import Record
from doclane.jobs.tenants import Tenant
from doclane.operations.manifest import MANIFEST
from doclane.parallel import parallel_map
from doclane.platform.dropin.bundles import name_of
from doclane.platform.dropin.pictures import pictures_in
from doclane.platform.endpoints import in_thread
from doclane.platform.problems import job_error
from doclane.pool.messages import Run
from doclane.pool.parent import Pool, Supervisor
from doclane.service.jobs import JobService
from doclane.storage.base import CHUNK_BYTES
from doclane.workers.runner import MARKDOWN

LARGE_BYTES = 4 * 2**20  # of results, whose reply takes seconds
_DOCUMENT, _HEADERS, _BODY = "document.json", "headers", "body"


class Outcome(NamedTuple):
    """A final job, with its document if it has succeeded."""

    record: Record
    document: Document | None

    def required(self) -> Document:
        if self.document is None:
            raise job_error(self.record)
        return self.document


Write = Callable[[list[Outcome]], Response]  # it is pickled: no lambda, and nothing of the service


class Replies:
    """Writes replies. Large ones take turns, apart from the others, which they never hold up."""

    def __init__(self, jobs: JobService, pool: Pool, children: int) -> None:
        self._jobs = jobs
        self._pool = pool
        self._small = ThreadPoolExecutor(children, "reply")
        self._large = ThreadPoolExecutor(1, "large-reply")

    async def of(
        self, tenant: Tenant, records: AsyncIterator[Record], with_pictures: bool, write: Write
    ) -> Response:
        """Each job's result has been copied by the time that the next job is asked for."""
        async with _scratch() as folder:
            copied: list[Record] = []
            size = 0
            async for record in records:
                size += await in_thread(self._copy, tenant, record, with_pictures, folder)
                copied.append(record)
            work = Run(name_of(copied[0]), partial(_write_reply, copied, folder, write))
            threads = self._large if size > LARGE_BYTES else self._small
            await in_thread(self._pool.run, work, Supervisor(), threads=threads)
            headers = json.loads((folder / _HEADERS).read_bytes())
            return StreamingResponse(_chunks((folder / _BODY).open("rb")), headers=headers)

    def _copy(self, tenant: Tenant, record: Record, with_pictures: bool, folder: Path) -> int:
        """Returns how many bytes that were."""

        def copy(name: str) -> int:
            with (folder / record.id / name).open("wb") as file:
                file.writelines(self._jobs.read_output(tenant, record, name))
                return file.tell()

        if record.state != "succeeded":
            return 0
        (folder / record.id / "assets").mkdir(parents=True)
        names = record.outputs.keys() - {MANIFEST, MARKDOWN} if with_pictures else {_DOCUMENT}
        return sum(parallel_map(copy, list(names)))


@asynccontextmanager
async def _scratch() -> AsyncIterator[Path]:
    folder = TemporaryDirectory(ignore_cleanup_errors=True)
    try:
        yield Path(folder.name)
    finally:
        await in_thread(folder.cleanup)


def _chunks(body: BinaryIO) -> Iterator[bytes]:
    with body:
        yield from iter(partial(body.read, CHUNK_BYTES), b"")


def _write_reply(records: Sequence[Record], folder: Path, write: Write) -> None:
    response = write([_loaded(record, folder / record.id) for record in records])
    (folder / _HEADERS).write_text(json.dumps(dict(response.headers)))
    (folder / _BODY).write_bytes(response.body)


def _loaded(record: Record, folder: Path) -> Outcome:
    """Links to pictures are removed unless those are wanted, as nobody could follow them."""
    if record.state != "succeeded":
        return Outcome(record, None)
    document = load_document((folder / _DOCUMENT).read_bytes())
    for picture in pictures_in(document.elements):
        asset = picture.metadata.get("asset", "")
        if not (asset in record.outputs and (folder / asset).is_file()):
            picture.metadata.pop("asset", None)
        elif asset not in document.assets:
            document.assets[asset] = (folder / asset).read_bytes()
    return Outcome(record, document)
