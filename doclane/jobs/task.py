"""A task: the same JSON whether it comes by HTTP, AMQP or a claim."""

import hashlib
import json
import re
import secrets
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator

from doclane.converters.options import ConvertOptions
from doclane.errors import DoclaneError
from doclane.jobs.files import default_destination
from doclane.jobs.urls import split_query
from doclane.operations.registry import operation_named
from doclane.validation import Input

JOB_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}")
MAX_TASK_BYTES = 64 * 1024
MAX_QUERY_CHARS = 8192  # a link that is signed with a session's token has some 2,000
MAX_DEPTH = 32  # far below what any reader of the record can take
_EXAMPLE = '{"source": "KEY"}'

# Together these leave room in a callback of 20 kB.
_MAX_BYTES = {
    "source": 1024,
    "destination": 800,
    "callback_url": 2048,
    "metadata": 4096,
    "options": 8192,
}


class Task(Input):
    """What a caller asks for."""

    id: str | None = None
    operation: str = "convert"
    source: str = Field(min_length=1, repr=False)
    destination: str | None = None
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    callback_url: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    _has_made_id: bool = False

    @field_validator("id")
    @classmethod
    def _check_id(cls, id: str | None) -> str | None:
        if id is not None and not JOB_ID.fullmatch(id):
            raise ValueError(
                "use up to 128 letters, digits and _.:- and start with a letter or digit"
            )
        return id

    @field_validator("options", "metadata", mode="before")
    @classmethod
    def _null_is_empty(cls, value: object) -> object:
        return {} if value is None else value

    @field_validator(*_MAX_BYTES)
    @classmethod
    def _check_size(cls, value: object, info: ValidationInfo) -> object:
        limit, shown = _MAX_BYTES[str(info.field_name)], value
        if info.field_name == "source":
            shown, query = split_query(str(value))
            if len(query) > MAX_QUERY_CHARS:
                raise ValueError(f"keep its query within {MAX_QUERY_CHARS} characters")
        if _is_deeper(value, MAX_DEPTH):
            raise ValueError(f"nest it at most {MAX_DEPTH} deep")
        if len(json.dumps(shown, ensure_ascii=False, separators=(",", ":")).encode()) > limit:
            raise ValueError(f"keep it within {limit} bytes")
        return value

    def parsed_options(self) -> ConvertOptions:
        options: type[ConvertOptions] = operation_named(self.operation).options
        return options.parse(self.options, "options.")

    def completed(self) -> Self:
        """With an id, and a destination that ends in a slash."""
        id = self.id or new_job_id()
        destination = (self.destination or default_destination(id)).removesuffix("/") + "/"
        task = self.model_copy(update={"id": id, "destination": destination})
        task._has_made_id |= self.id is None
        return task

    @property
    def has_made_id(self) -> bool:
        """Whether the id is a random one of Doclane's, which no job can have yet."""
        return self._has_made_id

    def fingerprint(self) -> str:
        """Equal for equal tasks. Defaults are left out, so that a new option changes nothing."""
        options = self.parsed_options().model_dump(mode="json", exclude_defaults=True)
        fields = self.model_dump() | {"options": options}
        return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(item, levels - 1) for item in inner)


def new_job_id() -> str:
    return secrets.token_hex(12)


def parse_object(
    data: bytes | str, limit: int = MAX_TASK_BYTES, example: str | None = None
) -> dict[str, Any]:
    """A JSON object, as a caller sent it."""
    if len(data) > limit:
        raise DoclaneError("too_large", f"A task may have {limit} bytes. Send less.")
    try:
        value = json.loads(data)  # not orjson, which would round the long integers of `metadata`
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()  # no NaN or lone surrogate
    except (ValueError, RecursionError) as error:
        where = f" at character {error.pos}" if isinstance(error, json.JSONDecodeError) else ""
        cure = example or f"{_EXAMPLE}, or send a file to /v1/convert as the multipart part 'file'"
        detail = f"The body is not valid JSON{where}. Send {cure}."
        raise DoclaneError("invalid_task", detail) from None
    if not isinstance(value, dict):
        raise DoclaneError("invalid_task", f"Send a JSON object, such as {example or _EXAMPLE}.")
    return value
