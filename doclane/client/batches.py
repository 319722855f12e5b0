"""Plans that start and follow batches."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from doclane.client.jobs import HOLD_SECONDS, PAUSE_SECONDS, path_of
from doclane.client.models import Batch, ClientError
from doclane.client.plans import Api, Pause, Plan, Request
from doclane.client.tasks import new_task, upload_inputs

PROGRESS_SECONDS = 1


def submit_batch(
    api: Api,
    /,
    *,
    sources: Iterable[str] | None = None,
    prefix: str | None = None,
    operation: str = "convert",
    id: str | None = None,
    destination: str | None = None,
    callback_url: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    **options: object,
) -> Plan[Batch]:
    """One job for each key of `sources`, or for each file in the store's folder `prefix`."""
    if isinstance(sources, str):
        raise ClientError("invalid_task", "'sources' is a list of keys. For a folder, give prefix.")
    task = new_task(operation, id, destination, callback_url, metadata, options)
    yield from upload_inputs(api, task["options"])
    task |= {"sources": None if sources is None else list(sources), "prefix": prefix}
    return Batch.from_json((yield from api.json("POST", "/v1/batches", json=task)))


def batch(api: Api, batch: Batch | str) -> Plan[Batch]:
    """The batch as it is now."""
    return Batch.from_json((yield from api.json("GET", _path(batch))))


def wait_for_batch(
    api: Api,
    batch: Batch | str,
    *,
    timeout: float | None = None,
    on_progress: Callable[[Batch], object] | None = None,
) -> Plan[Batch]:
    """The batch once it is final, whatever became of its jobs. `timeout` leaves it running."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        longest = PROGRESS_SECONDS if on_progress else HOLD_SECONDS
        hold = round(max(min(longest, deadline - time.monotonic()), 0), 3)
        reply = yield from api.send(Request("GET", _path(batch), {"params": {"wait": hold}}, hold))
        batch = Batch.from_json(reply.json())
        if on_progress:
            on_progress(batch)
        if batch.is_final:
            return batch
        if time.monotonic() >= deadline:
            detail = f"Batch '{batch.id}' is still running. Wait for it again, or cancel it."
            raise ClientError("timeout", detail, retryable=True)
        yield Pause(PAUSE_SECONDS)


def cancel_batch(api: Api, batch: Batch | str) -> Plan[Batch]:
    """Stop its jobs and make no more. Returns when all have stopped."""
    canceled = Batch.from_json((yield from api.json("POST", f"{_path(batch)}/cancel")))
    return canceled if canceled.is_final else (yield from wait_for_batch(api, canceled))


def delete_batch(api: Api, batch: Batch | str, *, erase: bool = False) -> Plan[None]:
    """Forget a final batch and its jobs, and with `erase` their results. Returns when done."""
    request = Request("DELETE", _path(batch), {"params": {"erase": "true"}} if erase else {})
    reply = yield from api.send(request, done_if="not_found")
    try:
        while reply.status == 202:
            yield Pause(PAUSE_SECONDS)
            reply = yield from api.send(request)
    except ClientError as error:
        if error.code != "not_found":
            raise


def _path(batch: Batch | str) -> str:
    return path_of(batch if isinstance(batch, str) else batch.id, "batches")
