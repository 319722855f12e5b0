"""Read request bodies, never more of them than is allowed."""

from collections.abc import AsyncGenerator
from typing import Any, NamedTuple

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from doclane.errors import DoclaneError
from doclane.jobs.task import MAX_TASK_BYTES, parse_object

MAX_ATTACHMENT_BYTES = 32 * 1024 * 1024
_FORM_OVERHEAD_BYTES = 2 * MAX_TASK_BYTES


class Attachment(NamedTuple):
    """A file sent in a multipart request."""

    name: str | None
    data: bytes


async def read_json(request: Request) -> dict[str, Any]:
    return parse_object(await read_bytes(request, MAX_TASK_BYTES))


async def read_bytes(request: Request, limit: int) -> bytes:
    return b"".join([chunk async for chunk in limited_stream(request, limit)])


async def limited_stream(
    request: Request, limit: int, extra: int = 0
) -> AsyncGenerator[bytes, None]:
    declared, size = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared) > limit + extra:
        raise _too_large(limit)
    async for chunk in request.stream():
        size += len(chunk)
        if size > limit + extra:
            raise _too_large(limit)
        yield chunk


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


async def read_form(request: Request) -> FormData:
    """The caller must close the result."""
    stream = limited_stream(request, MAX_ATTACHMENT_BYTES, _FORM_OVERHEAD_BYTES)
    try:
        return await MultiPartParser(request.headers, stream, max_files=8, max_fields=64).parse()
    except (MultiPartException, ValueError, LookupError):
        detail = "The multipart body is malformed. Send a 'file' part, and optionally 'task'."
        raise DoclaneError("invalid_task", detail) from None


async def read_attachment(part: UploadFile) -> Attachment:
    if (part.size or 0) > MAX_ATTACHMENT_BYTES:
        raise _too_large(MAX_ATTACHMENT_BYTES)
    return Attachment(part.filename, await part.read())


async def read_file_and_task(request: Request) -> tuple[Attachment, dict[str, Any]]:
    form = await read_form(request)
    try:
        if unknown := sorted(form.keys() - {"file", "task"}):
            detail = f"The part {unknown[0][:80]!r} is unknown. Send 'file', and options in 'task'."
            raise DoclaneError("invalid_task", detail)
        file, task = form.get("file"), form.get("task") or "{}"
        if not isinstance(file, UploadFile) or len(form.getlist("file")) > 1:
            raise DoclaneError("invalid_task", "Send exactly one 'file' part, with a file name.")
        fields = parse_object(task if isinstance(task, str) else await task.read())
        return await read_attachment(file), fields
    finally:
        await form.close()


def _too_large(limit: int) -> DoclaneError:
    return DoclaneError(
        "too_large",
        f"The body may have {limit} bytes here. Send a large file through /v1/uploads, or put it"
        " in the store, and name it as 'source'.",
    )
