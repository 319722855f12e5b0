"""Plans that fetch what a job wrote."""

import os
from functools import partial
from pathlib import Path
from urllib.parse import quote

from doclane.client import jobs
from doclane.client.models import ClientError, Job
from doclane.client.plans import Api, Plan, Request, blocking
from doclane.document import Document

MANIFEST = "manifest.json"


def read(api: Api, job: Job | str, name: str) -> Plan[bytes]:
    """One of a succeeded job's `outputs`."""
    reply = yield from api.send(Request("GET", _path(job, name)))
    return reply.body


def document(api: Api, job: Job | str) -> Plan[Document]:
    """A conversion's typed elements, without its assets."""
    data = yield from read(api, job, "document.json")
    return (yield from blocking(partial(_load, data)))


def download(api: Api, job: Job | str, folder: str | os.PathLike[str]) -> Plan[list[Path]]:
    """Write all of a succeeded job's outputs under `folder`: each file whole, the manifest last."""
    job = yield from jobs.wait(api, job, timeout=0)  # a callback's list of outputs may be cut
    paths = {name: _path(job, name) for name in sorted(job.outputs, key=MANIFEST.__eq__)}
    Path(folder, MANIFEST).unlink(missing_ok=True)  # an old one would describe mixed files
    for name, path in paths.items():
        target = Path(folder, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        staged = target.with_name(f".doclane-{os.urandom(6).hex()}")
        try:
            yield from api.send(Request("GET", path, into=staged))
            staged.replace(target)
        finally:
            staged.unlink(missing_ok=True)
    return [Path(folder, name) for name in paths]


def _path(job: Job | str, name: str) -> str:
    if {"", ".", ".."} & set(name.replace("\\", "/").split("/")) or Path(name).drive:
        raise ClientError(
            "not_found", f"{name[:200]!r} is no output's name. See the job's outputs."
        )
    return f"{jobs.path_of(job)}/files/{quote(name)}"


def _load(data: bytes) -> Document:
    from doclane.document.loading import load_document

    return load_document(data)
