"""Plans that start jobs. A task always has an id, so that repeating its request is safe."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from doclane.client.jobs import wait
from doclane.client.models import ClientError, Job
from doclane.client.outputs import read
from doclane.client.plans import Api, Plan, blocking
from doclane.client.uploads import File, LocalFile, upload

MAX_ATTACHMENT_BYTES = 32 * 1024 * 1024  # the most that `POST /v1/convert` takes
MARKDOWN = "document.md"


def convert(
    api: Api,
    /,
    file: File | None = None,
    *,
    source: str | None = None,
    name: str | None = None,
    operation: str = "convert",
    id: str | None = None,
    destination: str | None = None,
    callback_url: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    on_progress: Callable[[Job], object] | None = None,
    **options: object,
) -> Plan[Job]:
    """Run an operation on a local `file` (a path or bytes) or a key or URL `source`, to its end.

    Returns the succeeded job, with `markdown` if the operation writes any.
    """
    started = time.monotonic()
    task = new_task(operation, id, destination, callback_url, metadata, options)
    local = LocalFile(file, name) if file is not None and source is None else None
    with _concerning(task["id"]):
        yield from upload_inputs(api, task["options"])
        if local and (yield from blocking(local.size)) <= MAX_ATTACHMENT_BYTES:
            files = {"file": (local.name, (yield from blocking(local.read)))}
            body: dict[str, Any] = {"files": files, "data": {"task": json.dumps(task)}}
        else:
            body = {"json": task | {"source": (yield from _key(api, file, source, name))}}
        answer = yield from api.json("POST", "/v1/convert", **body)
        job = Job.from_json(answer)
        if job.state != "succeeded":
            left = None if timeout is None else timeout - (time.monotonic() - started)
            job = yield from wait(api, job, timeout=left, on_progress=on_progress)
        if MARKDOWN in job.outputs and "markdown" not in answer:
            job = replace(job, markdown=(yield from read(api, job, MARKDOWN)).decode())
        return job


def submit(
    api: Api,
    /,
    file: File | None = None,
    *,
    source: str | None = None,
    name: str | None = None,
    operation: str = "convert",
    id: str | None = None,
    destination: str | None = None,
    callback_url: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    **options: object,
) -> Plan[Job]:
    """Like `convert`, but returns as soon as the job is durable."""
    task = new_task(operation, id, destination, callback_url, metadata, options)
    with _concerning(task["id"]):
        yield from upload_inputs(api, task["options"])
        task["source"] = yield from _key(api, file, source, name)
        return Job.from_json((yield from api.json("POST", "/v1/jobs", json=task)))


def embed(api: Api, texts: str | Sequence[str], *, query: bool = True) -> Plan[list[list[float]]]:
    """A vector for each text, from the model that the `embed` operation uses. It makes no job."""
    given = [texts] if isinstance(texts, str) else list(texts)
    body = {"input": given, "input_type": "query" if query else "passage"}
    reply = yield from api.json("POST", "/v1/embeddings", json=body)
    return [row["embedding"] for row in reply["data"]]


def new_task(
    operation: str,
    id: str | None,
    destination: str | None,
    callback_url: str | None,
    metadata: Mapping[str, Any] | None,
    options: dict[str, object],
) -> dict[str, Any]:
    return {
        "id": os.urandom(12).hex() if id is None else id,
        "operation": operation,
        "destination": destination,
        "callback_url": callback_url,
        "metadata": dict(metadata or {}),
        "options": options,
    }


def upload_inputs(api: Api, options: dict[str, object]) -> Plan[None]:
    """An option that is a `Path`, such as a glossary, becomes that file's key."""
    for name, value in options.items():
        if isinstance(value, os.PathLike):
            options[name] = yield from upload(api, value)


def _key(api: Api, file: File | None, source: str | None, name: str | None) -> Plan[str]:
    if file is None and source is not None:
        return source
    if file is not None and source is None:
        return (yield from upload(api, file, name=name))
    raise ClientError("invalid_task", "Give either a local file, or source=KEY in the store.")


@contextmanager
def _concerning(id: str) -> Iterator[None]:
    """After an outage the caller needs the id, to find out what became of the task."""
    try:
        yield
    except ClientError as error:
        error.job_id = id
        raise
