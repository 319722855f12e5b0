"""Check a callback's signature, and read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from doclane.client.models import Batch, ClientError, Failure, Job, build
from doclane.errors import DoclaneError


@dataclass(frozen=True, slots=True)
class Event:
    """A callback whose signature has been verified."""

    type: Literal["job.succeeded", "job.failed", "job.canceled", "task.rejected", "batch.finished"]
    timestamp: datetime
    id: str  # of the task
    metadata: dict[str, Any]
    error: Failure | None
    job: Job | None  # only of the `job.` types
    batch: Batch | None = None


def verify_callback(body: bytes, headers: Mapping[str, str], secret: str) -> Event:
    """`body` is the request's raw bytes. Raises `unauthorized` if it is forged or too old."""
    from doclane.callback import verify

    try:
        event = verify(body, headers, secret)
    except DoclaneError as error:
        raise ClientError(error.code, error.detail) from None
    if "data" not in event:
        detail = "This is signed, but is no callback. Read a claim with doclane.callback.verify."
        raise ClientError("invalid_task", detail)
    data = event["data"]
    return Event(
        type=event["type"],
        timestamp=datetime.fromisoformat(event["timestamp"]),
        id=data["id"],
        metadata=data["metadata"],
        error=data.get("error") and build(Failure, data["error"]),
        job=Job.from_json(data) if event["type"].startswith("job.") else None,
        batch=Batch.from_json(data) if event["type"].startswith("batch.") else None,
    )
