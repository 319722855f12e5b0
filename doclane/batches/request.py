"""What a caller sends to make a batch: a task with `sources` or `prefix` in place of `source`."""

import hashlib
import json
import os
import secrets
import time
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from doclane import tracing
from doclane.errors import DoclaneError
from doclane.jobs.batch import Batch
from doclane.jobs.task import Task
from doclane.validation import Input

MAX_SOURCES = 200_000
MAX_BODY_BYTES = 32 * 1024 * 1024
EXAMPLE = '{"prefix": "in/"}'

_Key = Annotated[str, Field(min_length=1, max_length=1024)]


class _Files(Input):
    """The fields that name a batch's files."""

    sources: list[_Key] | None = Field(None, min_length=1, max_length=MAX_SOURCES)
    prefix: _Key | None = None


class NewBatch(NamedTuple):
    """A batch that is not stored yet, and its files if the caller has listed them."""

    batch: Batch
    sources: list[str]


def new_batch(tenant: str, fields: dict[str, Any]) -> NewBatch:
    files = _Files.parse({name: fields.get(name) for name in _Files.model_fields})
    if "source" in fields or (files.sources is None) == (files.prefix is None):
        detail = "A batch takes either 'sources' (a list of keys) or 'prefix' (a folder)"
        raise DoclaneError("invalid_task", f"{detail}, and no 'source'.")
    rest = {name: value for name, value in fields.items() if name not in _Files.model_fields}
    task = Task.parse(rest | {"source": "each file"}).completed()
    sources = list(dict.fromkeys(files.sources or ()))
    prefix = files.prefix and files.prefix.removesuffix("/") + "/"
    asked = json.dumps([task.fingerprint(), prefix, sources])
    batch = Batch(
        **task.model_dump(exclude={"source"}),
        tenant=tenant,
        token=secrets.token_hex(4),
        prefix=prefix,
        fingerprint=hashlib.sha256(asked.encode()).hexdigest(),
        base=prefix or _common_folder(sources),
        total=len(sources),
        is_listed=prefix is None,
        traceparent=tracing.traceparent(),
        created_at=time.time(),
    )
    return NewBatch(batch, sources)


def _common_folder(keys: list[str]) -> str:
    common = os.path.commonprefix(keys)  # noqa: RUF071 (it is cut at a slash below)
    return common[: common.rfind("/") + 1]
