"""The bodies of callbacks."""

import hashlib
import json
import time
from itertools import islice
from typing import Any

from doclane.errors import DoclaneError
from doclane.jobs.batch import Batch
from doclane.jobs.record import Record
from doclane.jobs.stored import Failure, timestamp
from doclane.jobs.upgrade import REJECTION_PREFIX

MAX_BODY_BYTES = 20_000
_LISTS = ("outputs", "warnings", "earlier_errors")


def job_event(record: Record) -> str:
    """Long lists are halved until the body fits; the manifest has them whole."""
    job = record.as_job()
    while len(body := _event(f"job.{record.state}", job)) >= MAX_BODY_BYTES:
        longest = max(_LISTS, key=lambda name: len(_encoded(job[name])))
        if not (items := job[longest]):
            break
        kept = len(items) // 2
        job[longest] = dict(islice(items.items(), kept)) if longest == "outputs" else items[:kept]
        job["truncated"] = True
    return body.decode()


def batch_event(batch: Batch) -> str:
    return _event("batch.finished", batch.as_batch()).decode()


def without_warnings(body: str) -> str:
    """For an erased job, since a warning may quote its document."""
    event = json.loads(body)
    if not event["data"].get("warnings"):
        return body
    event["data"] |= {"warnings": [], "truncated": True}
    return _encoded(event).decode()


def rejection_event(id: str, metadata: object, error: DoclaneError) -> str:
    if not isinstance(metadata, dict) or len(repr(metadata).encode()) > MAX_BODY_BYTES // 3:
        metadata = {}
    data = {"id": id, "metadata": metadata, "error": Failure.of(error).model_dump()}
    return _event("task.rejected", data).decode()


def message_id(record: Record) -> str:
    """The same on every try of one run."""
    run = f"{record.tenant} {record.id} {record.created_at} {record.run}"
    if record.id.startswith(REJECTION_PREFIX):  # as schema 1 named it
        run = f"{record.tenant} {record.id}"
    return "msg_" + hashlib.sha256(run.encode()).hexdigest()[:32]


def _event(type: str, data: dict[str, Any]) -> bytes:
    return _encoded({"type": type, "timestamp": timestamp(time.time()), "data": data})


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
