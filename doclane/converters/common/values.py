"""Read a file's numbers, and say that it is damaged where one is not there."""

import struct
from typing import Any

from doclane.blame import Damage


def unpacked(layout: str, data: bytes | memoryview, offset: int = 0) -> tuple[Any, ...]:
    """Like `struct.unpack_from`."""
    if offset + struct.calcsize(layout) > len(data):
        raise Damage("a record is cut short")
    return struct.unpack_from(layout, data, offset)


def whole_number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise Damage("a count or a position is no whole number") from None
