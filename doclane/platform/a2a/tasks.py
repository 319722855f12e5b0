"""A job as a task of A2A's, and its outputs as artifacts."""

import mimetypes
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from a2a.types import Artifact, Message, Part, Role, Task, TaskState, TaskStatus

from doclane.jobs.record import Record, State
from doclane.operations.manifest import MANIFEST, Manifest
from doclane.operations.registry import operation_named
from doclane.platform.a2a.messages import CONTEXT
from doclane.platform.downloads import MEDIA_TYPES
from doclane.platform.dropin.callers import warning_lines

STATES: dict[State, TaskState] = {
    "pending": TaskState.TASK_STATE_SUBMITTED,
    "running": TaskState.TASK_STATE_WORKING,
    "succeeded": TaskState.TASK_STATE_COMPLETED,
    "failed": TaskState.TASK_STATE_FAILED,
    "canceled": TaskState.TASK_STATE_CANCELED,
}
INLINE_BYTES = 8 * 2**20  # of one reply
_TEXT_ENDINGS = (".md", ".json", ".jsonl", ".html")


def task_of(record: Record) -> Task:
    """Without its artifacts."""
    task = Task(id=record.id, context_id=str(record.metadata.get(CONTEXT, record.id)))
    task.status.CopyFrom(TaskStatus(state=STATES[record.shown_state]))
    task.status.timestamp.FromMilliseconds(int(changed_at(record) * 1000))
    if text := _remark(record):
        message = Message(
            message_id=f"{record.id}.{record.rev}",
            task_id=task.id,
            context_id=task.context_id,
            role=Role.ROLE_AGENT,
            parts=[Part(text=text)],
        )
        task.status.message.CopyFrom(message)
    return task


def changed_at(record: Record) -> float:
    return record.updated_at or record.created_at


def _remark(record: Record) -> str:
    """The progress, the error or the warnings."""
    if not record.is_final:
        progress = record.progress
        return f"{progress.stage}: {progress.done} of {progress.total}" if progress.total else ""
    if record.error:
        return f"{record.error.code}: {record.error.message}"
    return "\n".join(warning_lines(record.warnings))


def artifacts_of(
    record: Record, read: Callable[[str], bytes], base_url: str, room: int
) -> list[Artifact]:
    """The main output comes first. Assets, and what is past `room` bytes, are links."""
    main = operation_named(record.operation).printed
    files = Manifest.model_validate_json(read(MANIFEST)).files
    artifacts = []
    for file in sorted(files, key=lambda file: (file.name != main, "/" in file.name)):
        name = file.name
        media_type = MEDIA_TYPES.get(name.rpartition(".")[2]) or mimetypes.guess_type(name)[0]
        part = Part(filename=name, media_type=media_type or "application/octet-stream")
        if name.startswith("assets/") or file.size > room:
            part.url = f"{base_url}v1/jobs/{record.id}/files/{quote(name)}"
        else:
            room -= file.size
            part.raw = read(name)
            if name.endswith(_TEXT_ENDINGS):
                with suppress(UnicodeDecodeError):
                    part.text = part.raw.decode()  # in place of the bytes
        artifacts.append(Artifact(artifact_id=name, name=name, parts=[part]))
    return artifacts
