"""The pictures and text boxes of an xls workbook, which xlrd skips ([MS-XLS] and [MS-ODRAW])."""

import struct
from collections.abc import Iterator
from typing import Any

from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.grid.cells import Place, SheetGrid
from doclane.converters.common.ole.binary import (
    DESCRIPTION,
    NOTHING,
    PICTURE_NUMBER,
    PROPERTIES,
    SHAPE,
    STORED_PICTURE,
    OleRecord,
    Properties,
    stored_picture,
)
from doclane.document import Document
from doclane.document.elements import Element, Image, Paragraph

# Workbook records
_BOF, _EOF, _CONTINUE, _DRAWING_GROUP, _DRAWING = 0x809, 0x0A, 0x3C, 0xEB, 0xEC
_OBJECT, _TEXT_OBJECT, _SHARED_STRINGS, _SHEET = 0x5D, 0x1B6, 0xFC, 0x85
_WANTED = frozenset({_CONTINUE, _DRAWING_GROUP, _DRAWING, _OBJECT, _TEXT_OBJECT, _SHEET})
_NOTE_OBJECT = b"\x19\x00"
_CHART_SHEET = 2
_ANCHOR = 0xF010  # a drawing record
_BIFF8 = 80
_CHART_CURE = "Save the workbook as xlsx to get its data."


class Drawings:
    """Reads the pictures and text boxes of each sheet."""

    def __init__(self, book: Any, document: Document, images: bool) -> None:
        self._book, self._document, self._images = book, document, images
        self._pictures: list[bytes] = []
        if book.biff_version >= _BIFF8:
            group = b"".join(_joined(_records(book.mem, book.base), _DRAWING_GROUP))
            self._pictures = [body for kind, _, body in _atoms(group) if kind == STORED_PICTURE]

    def warn_of_chart_sheets(self) -> None:
        """xlrd lists only the sheets that have cells."""
        if self._book.biff_version < _BIFF8:
            return
        for kind, data in _records(self._book.mem, self._book.base):
            if kind == _SHEET and data[5] == _CHART_SHEET:
                name = data[8:].decode("utf-16-le" if data[7] & 1 else "latin-1", "replace")
                message = f"The chart sheet '{name}' was not read. {_CHART_CURE}"
                self._document.warn("embedded_object", message)

    def read(self, index: int, grid: SheetGrid) -> None:
        if self._book.biff_version < _BIFF8:
            return
        records = list(_records(self._book.mem, self._book._sh_abs_posn[index]))
        if any(kind == _BOF for kind, _ in records):
            message = f"A chart was not read. {_CHART_CURE}"
            self._document.warn("embedded_object", message, index + 1)
        try:
            for place, element in self._shapes(records):
                grid.attach(place, [element])
        except (struct.error, IndexError):
            message = "A picture or text box is damaged, and it and any later ones were left out."
            self._document.warn("unreadable_part", message, index + 1)

    def _shapes(self, records: list[tuple[int, bytes]]) -> Iterator[tuple[Place, Element]]:
        place, is_note = (0, 0), False
        for position, (kind, data) in enumerate(records):
            if kind == _OBJECT:
                is_note = data[4:6] == _NOTE_OBJECT
            elif kind == _TEXT_OBJECT and not is_note:
                if text := _box_text(records, position):
                    yield place, Paragraph(text=text, metadata={"role": "text_box"})
            # Past 8 kB, drawings go on in CONTINUE records, where each shape opens a container.
            elif kind == _DRAWING or (kind == _CONTINUE and data[:4] == b"\x0f\x00\x04\xf0"):
                shape = Properties(NOTHING)
                for atom, count, body in _atoms(data):
                    if atom == PROPERTIES:
                        header = struct.pack("<HHI", count << 4, atom, len(body))
                        shape = Properties(OleRecord(SHAPE, 0, True, memoryview(header + body)))
                    elif atom == _ANCHOR:
                        x, _, y = struct.unpack_from("<3H", body, 2)
                        place = (y, x)
                if picture := shape.numbers.get(PICTURE_NUMBER):
                    yield place, self._image(picture, shape.text(DESCRIPTION))

    def _image(self, number: int, alt: str) -> Image:
        entry = OleRecord(STORED_PICTURE, 0, False, memoryview(self._pictures[number - 1]))
        if not (data := stored_picture(entry)):
            raise IndexError(number)
        return keep_picture(self._document, data, self._images, alt)


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    """The records of one substream that bear on drawings. A chart inside it gives only its BOF."""
    depth = 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        position += 4 + size
        depth += (kind == _BOF) - (kind == _EOF)
        if not depth:
            return
        is_own = depth == 1 and kind in _WANTED
        if is_own or (kind == _BOF and depth > 1):
            yield kind, stream[position - size : position]
        elif kind == _SHARED_STRINGS:
            yield kind, b""  # so that its continuations are not taken for a drawing's


def _joined(records: Iterator[tuple[int, bytes]], wanted: int) -> Iterator[bytes]:
    inside = False
    for kind, data in records:
        inside = kind == wanted or (inside and kind == _CONTINUE)
        if inside:
            yield data


def _atoms(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The type, instance and body of each drawing record that is not a container."""
    position = 0
    while position + 8 <= len(data):
        options, kind, size = struct.unpack_from("<HHI", data, position)
        position += 8
        if options & 0xF != 0xF:
            yield kind, options >> 4, data[position : position + size]
            position += size


def _box_text(records: list[tuple[int, bytes]], position: int) -> str:
    (length,) = struct.unpack_from("<H", records[position][1], 10)
    units = b""
    while len(units) < 2 * length:
        position += 1
        data = records[position][1]
        units += data[1:] if data[0] else data[1:].decode("latin-1").encode("utf-16-le")
    return units[: 2 * length].decode("utf-16-le", errors="replace").strip()
