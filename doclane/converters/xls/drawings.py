"""The pictures, text boxes and check boxes of xls, which xlrd skips ([MS-XLS], [MS-ODRAW])."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.grid.cells import Place, SheetGrid, middle_row
from doclane.converters.common.ole.binary import (
    DESCRIPTION,
    NOTHING,
    PICTURE_NUMBER,
    PROPERTIES,
    SHAPE,
    STORED_PICTURE,
    OleRecord,
    Properties,
    number,
    stored_picture,
)
from doclane.converters.common.symbols import check_box
from doclane.document import Document
from doclane.document.elements import Image, Paragraph

# Workbook records
_BOF, _EOF, _CONTINUE, _DRAWING_GROUP, _DRAWING = 0x809, 0x0A, 0x3C, 0xEB, 0xEC
_OBJECT, _TEXT_OBJECT, _SHARED_STRINGS, _SHEET = 0x5D, 0x1B6, 0xFC, 0x85
# Conditional formats, old and new; tables, likewise; a pivot table; a background picture.
_COLOURING = frozenset({0x1B0, 0x879, 0x872, 0x878, 0xB0, 0xE9})
_WANTED = _COLOURING | {_CONTINUE, _DRAWING_GROUP, _DRAWING, _OBJECT, _TEXT_OBJECT, _SHEET}
_CHECK_BOX, _OPTION_BUTTON, _NOTE = 0x0B, 0x0C, 0x19  # kinds of object
_OLD_STATE, _STATE = 0x0A, 0x12  # parts of an object's record; LibreOffice writes only the first
ROW_PARTS = 256  # in which an anchor measures its offset
_CHART_SHEET = 2
_ANCHOR = 0xF010  # a drawing record
_BIFF8 = 80
_CHART_CURE = "Save the workbook as xlsx to get its data."


class _Anchor(NamedTuple):
    """A shape's first cell, its last row, and the share of its height that lies in that row."""

    place: Place
    bottom: int
    last_share: float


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
            if kind == _SHEET and len(data) >= 8 and data[5] == _CHART_SHEET:
                name = data[8:].decode("utf-16-le" if data[7] & 1 else "latin-1", "replace")
                message = f"The chart sheet '{name}' was not read. {_CHART_CURE}"
                self._document.warn("embedded_object", message)

    def read(self, index: int, grid: SheetGrid) -> None:
        if self._book.biff_version < _BIFF8:
            return
        records = list(_records(self._book.mem, self._book._sh_abs_posn[index]))
        if any(kind in _COLOURING for kind, _ in records):
            grid.unseen.clear()  # a style is not all that colours these cells
        if any(kind == _BOF for kind, _ in records):
            message = f"A chart was not read. {_CHART_CURE}"
            self._document.warn("embedded_object", message, index + 1)
        try:
            self._read_shapes(records, grid)
        except (struct.error, IndexError):
            message = "A picture or text box is damaged, and it and any later ones were left out."
            self._document.warn("unreadable_part", message, index + 1)

    def _read_shapes(self, records: list[tuple[int, bytes]], grid: SheetGrid) -> None:
        anchor, kind_of_object = _Anchor((0, 0), 0, 0), 0
        for position, (kind, data) in enumerate(records):
            if kind == _OBJECT:
                kind_of_object = number(data, 4, 2)
                if kind_of_object in (_CHECK_BOX, _OPTION_BUTTON):
                    y = middle_row(anchor.place[0], anchor.bottom, anchor.last_share)
                    grid.boxes.append(((y, anchor.place[1]), check_box(_is_checked(data))))
            elif kind == _TEXT_OBJECT and kind_of_object in (_CHECK_BOX, _OPTION_BUTTON):
                place, box = grid.boxes[-1]
                grid.boxes[-1] = place, " ".join([box, *_box_text(records, position).split()])
            elif kind == _TEXT_OBJECT and kind_of_object != _NOTE:
                if text := _box_text(records, position):
                    grid.attach(anchor.place, [Paragraph(text=text, metadata={"role": "text_box"})])
            # Past 8 kB, drawings go on in CONTINUE records, where each shape opens a container.
            elif kind == _DRAWING or (kind == _CONTINUE and data[:4] == b"\x0f\x00\x04\xf0"):
                shape, anchor = _read_shape(data, anchor)
                if picture := shape.numbers.get(PICTURE_NUMBER):
                    image = self._image(picture, shape.text(DESCRIPTION))
                    grid.attach(anchor.place, [image], grid.row_holding(*anchor))

    def _image(self, index: int, alt: str) -> Image:
        entry = OleRecord(STORED_PICTURE, 0, False, memoryview(self._pictures[index - 1]))
        if not (data := stored_picture(entry)):
            raise IndexError(index)
        return keep_picture(self._document, data, self._images, alt)


def _read_shape(data: bytes, anchor: _Anchor) -> tuple[Properties, _Anchor]:
    """A shape in a group has no anchor of its own, and keeps the one before."""
    shape = Properties(NOTHING)
    for atom, count, body in _atoms(data):
        if atom == PROPERTIES:
            header = struct.pack("<HHI", count << 4, atom, len(body))
            shape = Properties(OleRecord(SHAPE, 0, True, memoryview(header + body)))
        elif atom == _ANCHOR:
            x, _, y, above, _, _, bottom, below = struct.unpack_from("<8H", body, 2)
            anchor = _Anchor(
                (y, x), bottom, below / max((bottom - y) * ROW_PARTS + below - above, 1)
            )
    return shape, anchor


def _is_checked(data: bytes) -> bool:
    offset, parts = 0, {}
    while offset < len(data):
        parts[number(data, offset, 2)] = number(data, offset + 4, 2)
        offset += 4 + number(data, offset + 2, 2)
    return parts.get(_STATE, parts.get(_OLD_STATE)) == 1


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
