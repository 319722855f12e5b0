"""A message as a task of Doclane's."""

import hashlib
from typing import Any

from a2a.types import Message
from google.protobuf.json_format import MessageToDict

from doclane.errors import DoclaneError
from doclane.jobs.files import answer_folder
from doclane.jobs.task import Task
from doclane.jobs.urls import is_url
from doclane.platform.a2a.card import USAGE
from doclane.platform.dropin.media_types import typed_name
from doclane.service.jobs import task_for_file

# Keys of a job's metadata.
API = "api"
CONTEXT = "context_id"


def task_in(message: Message) -> tuple[Task, bytes | None]:
    """With the file, if it came along. A message that is sent again names the same job."""
    fields = _fields(message)
    files = [part for part in message.parts if part.WhichOneof("content") in ("raw", "url")]
    if len(files) + ("source" in fields) != 1:
        raise DoclaneError("invalid_task", f"A message needs exactly one file. {USAGE}")
    digest = _digest(repr((message.context_id, message.message_id)))
    own = {API: "a2a", CONTEXT: message.context_id or digest}
    id = id_prefix(own[CONTEXT]) + digest
    metadata = fields.get("metadata") or {}
    fields = {"destination": answer_folder(id)} | fields
    fields |= {"id": id, "metadata": metadata | own if isinstance(metadata, dict) else metadata}
    if not files:
        return Task.parse(fields), None
    [file] = files
    if file.HasField("raw"):
        return task_for_file(fields, typed_name(file.filename, file.media_type), file.raw), file.raw
    if not is_url(file.url):
        raise DoclaneError("invalid_task", "A file's 'url' must start with http:// or https://.")
    return Task.parse(fields | {"source": file.url}), None


def id_prefix(context: str) -> str:
    """Of the tasks of a context, or with none of all tasks, so that names alone can list them."""
    return f"a2a-{_digest(context)[:12]}-" if context else "a2a-"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _fields(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for part in message.parts:
        if part.HasField("data"):
            if not part.data.HasField("struct_value"):
                raise DoclaneError("invalid_task", f"A data part must be an object. {USAGE}")
            fields |= _with_integers(MessageToDict(part.data.struct_value))
    return fields


def _with_integers(value: Any) -> Any:
    """Protocol buffers turn every number of a data part into a float."""
    if isinstance(value, dict):
        return {key: _with_integers(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_integers(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
