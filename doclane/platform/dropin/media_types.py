"""Doclane's formats as media types. The system's own table differs from machine to machine."""

from pathlib import PurePosixPath

from doclane.converters.registry import FORMATS
from doclane.jobs.files import safe_file_name

_MEDIA_TYPES = {name: format.media_type for name, format in FORMATS.items() if format.media_type}
_EXTENSIONS = {kind: FORMATS[name].usual_extension for name, kind in _MEDIA_TYPES.items()}


def media_type_of(format: str) -> str:
    return _MEDIA_TYPES.get(format, "application/octet-stream")


def typed_name(name: str | None, content_type: str | None) -> str:
    """Add an extension to a name without one: some kinds of text are told apart only by that."""
    name = safe_file_name(name)
    extension = _EXTENSIONS.get((content_type or "").partition(";")[0].strip().lower())
    return f"{name}.{extension}" if extension and not PurePosixPath(name).suffix else name
