"""OLE streams, and the records that Word's drawings and PowerPoint are made of ([MS-ODRAW])."""

import struct
import zlib
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import olefile

from doclane.blame import parsing
from doclane.converters.base import InputFile
from doclane.converters.common.limits import MAX_MEMBER_BYTES
from doclane.errors import damaged

STORE, GROUP, SHAPE, STORED_PICTURE = 0xF001, 0xF003, 0xF004, 0xF007
SHAPE_HEADER, PROPERTIES, MORE_PROPERTIES = 0xF00A, 0xF00B, 0xF122
PICTURE_NUMBER, DESCRIPTION, WORD_ART = 0x104, 0x381, 0xC0

_METAFILES = (0xF01A, 0xF01B, 0xF01C)
_BITMAPS = (0xF01D, 0xF01E, 0xF01F, 0xF029, 0xF02A)
_DIB = 0xF01F
_IS_COMPLEX = 0x8000
_GROUP_FLAGS, _IS_HIDDEN = 0x3BF, 0x20002  # the flag, and the bit that says that it is stated


def read_streams(file: InputFile, *names: str) -> list[bytes]:
    """A stream that is absent is empty. One that is cut short is an error."""
    streams = []
    with parsing(), olefile.OleFileIO(str(file.path)) as container:
        for name in names:
            size = container.get_size(name) if container.exists(name) else 0
            if size > file.path.stat().st_size:
                raise damaged(file.name)
            streams.append(container.openstream(name).read() if size else b"")
            if len(streams[-1]) < size:
                raise damaged(file.name)
    return streams


def number(data: bytes | memoryview, offset: int, size: int = 4, signed: bool = False) -> int:
    """Past the end of the data, it is zero."""
    return int.from_bytes(data[offset : offset + size], "little", signed=signed)


def utf16_units(data: bytes) -> str:
    """One character for each unit, so that the file's offsets hold."""
    data = data[: len(data) & ~1]  # a damaged record may end in half a unit
    text = data.decode("utf-16-le", "surrogatepass")
    return text if 2 * len(text) == len(data) else "".join(map(chr, array("H", data)))


class OleRecord(NamedTuple):
    """A record of a binary Office stream: data, or a container of other records."""

    kind: int
    instance: int
    is_container: bool
    body: memoryview

    def children(self, kind: int | None = None) -> list["OleRecord"]:
        return [record for record in records(self.body) if kind in (None, record.kind)]

    def find(self, *path: int) -> "OleRecord":
        """The first record down this path, or an empty one."""
        found = self
        for kind in path:
            found = next((r for r in records(found.body) if r.kind == kind), NOTHING)
        return found

    def text(self) -> str:
        return bytes(self.body).decode("utf-16-le", "replace").rstrip("\0")


NOTHING = OleRecord(0, 0, False, memoryview(b""))


def records(data: bytes | memoryview, offset: int = 0) -> Iterator[OleRecord]:
    view = memoryview(data)
    while offset + 8 <= len(view):
        options, kind, size = struct.unpack_from("<HHI", view, offset)
        offset += 8 + size
        yield OleRecord(kind, options >> 4, options & 0xF == 0xF, view[offset - size : offset])


def record_at(data: bytes | memoryview, offset: int) -> OleRecord:
    return next(records(data, offset), NOTHING)


class Properties:
    """A shape's numbers and strings."""

    def __init__(self, shape: OleRecord) -> None:
        self.numbers: dict[int, int] = {}
        self._data: dict[int, memoryview] = {}
        for table in (shape.find(PROPERTIES), shape.find(MORE_PROPERTIES)):
            end = min(table.instance, len(table.body) // 6) * 6
            for key, value in struct.iter_unpack("<HI", table.body[:end]):
                self.numbers[key & 0x3FFF] = value
                if key & _IS_COMPLEX:
                    self._data[key & 0x3FFF] = table.body[end : end + value]
                    end += value

    @property
    def is_hidden(self) -> bool:
        return self.numbers.get(_GROUP_FLAGS, 0) & _IS_HIDDEN == _IS_HIDDEN

    def text(self, key: int) -> str:
        data = bytes(self._data.get(key, b""))
        return " ".join(data.decode("utf-16-le", "replace").partition("\0")[0].split())


def stored_picture(entry: OleRecord, delayed: bytes = b"") -> bytes | None:
    """An entry holds its picture, or says where in the `delayed` stream it is."""
    if entry.kind == STORED_PICTURE:
        inside = record_at(entry.body, 36 + number(entry.body, 33, 1))
        entry = inside if inside.kind else record_at(delayed, number(entry.body, 28))
    data = entry.body[32 if entry.instance & 1 else 16 :]  # past one or two checksums
    if entry.kind in _BITMAPS:
        return bitmap_file(bytes(data[1:])) if entry.kind == _DIB else bytes(data[1:])
    if entry.kind not in _METAFILES:
        return None
    if number(data, 32, 1):  # not packed
        return bytes(data[34:])
    try:
        return zlib.decompressobj().decompress(data[34:], MAX_MEMBER_BYTES)
    except zlib.error:
        return None


def bitmap_file(dib: bytes) -> bytes:
    """A device-independent bitmap is a BMP file without its first header."""
    bits = number(dib, 14, 2)
    colours = number(dib, 32) or (1 << bits if bits <= 8 else 0)
    pixels = min(14 + number(dib, 0) + 4 * colours, len(dib))
    return b"BM" + struct.pack("<III", len(dib) + 14, 0, pixels) + dib
