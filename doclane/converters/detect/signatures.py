"""Formats that announce themselves in their first bytes."""

import re

from doclane.converters.registry import FORMATS

_SIGNATURES = [
    *((name, format.signature) for name, format in FORMATS.items() if format.signature),
    # No reader takes these. They are named so that the error can say what the file is.
    ("compressed archive", rb"\x1f\x8b\x08|Rar!\x1a\x07|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY&SY"),
]


def signed_format(head: bytes) -> str | None:
    return next((name for name, mark in _SIGNATURES if re.match(mark, head, re.DOTALL)), None)
