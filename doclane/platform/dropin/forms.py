"""Read a form with parts named `files`, and those of its fields that Doclane has a use for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, ClassVar, Self, get_origin

from pydantic import ConfigDict
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from doclane.errors import DoclaneError
from doclane.platform.bodies import is_form
from doclane.platform.dropin.conversions import Conversions, Source
from doclane.platform.dropin.media_types import typed_name
from doclane.storage.base import CHUNK_BYTES
from doclane.validation import Input

MAX_FILES = 32
MAX_FIELD_BYTES = 64 * 1024  # a field that is ignored may hold a long prompt
FORM_OVERHEAD_BYTES = 128 * 1024
LAST_PAGE = 99_999  # callers name this or a later one to mean the end


class Lenient(Input):
    """Another service's fields, of which the unknown ones are ignored."""

    model_config = ConfigDict(extra="ignore")


class Wishes(Lenient):
    """What a caller asks of a conversion and of its reply."""

    API: ClassVar[str]  # whose they are

    @classmethod
    def of(cls, form: FormData) -> Self:
        """A list comes as a repeated field, and None as an empty one."""
        fields: dict[str, Any] = {}
        for name, field in cls.model_fields.items():
            if values := [value for value in form.getlist(name) if value != ""]:
                is_list = get_origin(field.annotation) in (list, tuple)
                fields[name] = values if is_list else values[-1]
        return cls.parse(fields)

    @property
    def wants_pictures(self) -> bool:
        raise NotImplementedError

    def options(self) -> dict[str, Any]:
        raise NotImplementedError


def page_range(first: int, last: int) -> str | None:
    """As the option `pages`. Both count from 1."""
    if last < LAST_PAGE:
        return f"{first}-{last}"
    return f"{first}-" if first > 1 else None


@asynccontextmanager
async def form_with_files(
    request: Request, conversions: Conversions
) -> AsyncIterator[tuple[FormData, list[UploadFile]]]:
    detail = f"Send well-formed multipart/form-data with 1 to {MAX_FILES} parts named 'files'."
    if not is_form(request):
        raise DoclaneError("invalid_task", detail)
    body = conversions.body(request, FORM_OVERHEAD_BYTES)
    parser = MultiPartParser(
        request.headers, body, max_files=MAX_FILES, max_fields=256, max_part_size=MAX_FIELD_BYTES
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError, LookupError):
        raise DoclaneError("invalid_task", detail) from None
    try:
        files = [part for part in form.getlist("files") if isinstance(part, UploadFile)]
        if not files:
            raise DoclaneError("invalid_task", detail)
        yield form, files
    finally:
        await form.close()


def source_of(file: UploadFile, content_type: str | None = None) -> Source:
    async def content() -> AsyncIterator[bytes]:
        while chunk := await file.read(CHUNK_BYTES):
            yield chunk

    return Source(typed_name(file.filename, content_type or file.content_type), content())
