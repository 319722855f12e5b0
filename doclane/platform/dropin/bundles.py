"""Replies that hold the results of several files."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from starlette.responses import Response

from doclane.jobs.files import safe_file_name
from doclane.jobs.record import Record


def name_of(record: Record) -> str:
    return safe_file_name(record.fetched or record.source)


def stems_of(records: Iterable[Record]) -> list[str]:
    """The files' names without their extensions, made to differ even where case is ignored."""
    stems: dict[str, str] = {}
    for record in records:
        stem = plain = safe_file_name(PurePosixPath(name_of(record)).stem)
        count = 1
        while stem.casefold() in stems:
            count += 1
            stem = f"{plain}_{count}"
        stems[stem.casefold()] = stem
    return list(stems.values())


def zip_response(files: Mapping[str, str | bytes], name: str) -> Response:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in files.items():
            method = zipfile.ZIP_DEFLATED if isinstance(content, str) else zipfile.ZIP_STORED
            archive.writestr(path, content, method)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(packed.getvalue(), headers=headers, media_type="application/zip")
