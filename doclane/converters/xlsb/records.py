"""The records that the parts of an xlsb file are made of ([MS-XLSB] 2.1.4)."""

from collections.abc import Iterator

from doclane.blame import Damage
from doclane.converters.common.values import unpacked


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each has its type and its size in front, seven bits to a byte."""
    position = 0
    while position < len(data):
        kind, position = _varying(data, position)
        size, position = _varying(data, position)
        if position + size > len(data):
            raise Damage("a record is cut short")
        yield kind, data[position : position + size]
        position += size


def _varying(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for shift in (0, 7, 14, 21):
        if position >= len(data):
            raise Damage("a record is cut short")
        byte = data[position]
        value |= (byte & 0x7F) << shift
        position += 1
        if byte < 0x80:
            break
    return value, position


def string(body: bytes, offset: int) -> tuple[str, int]:
    """The string at this offset, and the offset after it."""
    length = max(unpacked("<i", body, offset)[0], 0)  # -1 is no string
    end = offset + 4 + 2 * length
    return body[offset + 4 : end].decode("utf-16-le", "replace"), end
