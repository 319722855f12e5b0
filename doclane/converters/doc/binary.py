"""A Word file's streams: its text, and the formatting of each stretch of it."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from doclane.blame import Damage
from doclane.converters.base import InputFile
from doclane.converters.common.ole.binary import number, read_streams, utf16_units
from doclane.converters.common.values import unpacked
from doclane.errors import DoclaneError, damaged

PAGE_BYTES = 512
FIRST_WORD_97 = 0xC0
STORIES = (
    "body",
    "footnotes",
    "headers",
    "macros",
    "comments",
    "endnotes",
    "boxes",
    "header_boxes",
)

_WINDOWS_1252 = {code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0xA0)}
# A piece may carry one property in short form: deleted, bold, italic, hidden.
_SHORT_PROPERTIES = {0x41: 0x0800, 0x55: 0x0835, 0x56: 0x0836, 0x5C: 0x083C}


class FibPart(IntEnum):
    """The tables that are read, by their place in FibRgFcLcb97."""

    STYLES = 1
    FOOTNOTE_REFERENCES = 2
    FOOTNOTE_TEXTS = 3
    COMMENT_REFERENCES = 4
    COMMENT_TEXTS = 5
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    PIECES = 33
    COMMENT_AUTHORS = 36
    BODY_SHAPES = 40
    HEADER_SHAPES = 41
    ENDNOTE_REFERENCES = 46
    ENDNOTE_TEXTS = 47
    DRAWINGS = 50
    BOX_TEXTS = 56
    HEADER_BOX_TEXTS = 58
    LISTS = 73
    LIST_OVERRIDES = 74


class _Piece(NamedTuple):
    """An entry of the piece table: where a stretch of the text is stored."""

    start: int  # in the text
    length: int
    offset: int  # in the stream
    width: int  # bytes for each character
    changes: bytes


class Runs(NamedTuple):
    """Stretches of the text by their ends, each with its list of properties."""

    ends: list[int]
    properties: list[bytes]

    def at(self, position: int) -> bytes:
        index = bisect_right(self.ends, position)
        return self.properties[index] if index < len(self.ends) else b""

    def within(self, start: int, end: int) -> Iterator[tuple[int, int, bytes]]:
        index = bisect_right(self.ends, start)
        while start < end and index < len(self.ends):
            yield start, min(self.ends[index], end), self.properties[index]
            start, index = self.ends[index], index + 1


class WordFile:
    """Gives the text and the tables of a binary Word file."""

    def __init__(self, file: InputFile) -> None:
        self.main, self.data, *tables = read_streams(
            file, "WordDocument", "Data", "0Table", "1Table"
        )
        if number(self.main, 2, 2) < FIRST_WORD_97:
            raise DoclaneError(
                "unsupported_format",
                f"'{file.name}' is from Word 95 or earlier. Install LibreOffice or save as docx.",
            )
        self.table = tables[number(self.main, 10, 2) >> 9 & 1]
        self._pieces = list(self._read_pieces())
        lengths = unpacked("<8I", self.main, 76)
        self.starts = dict(zip(STORIES, accumulate(lengths, initial=0), strict=False))
        self.body_length: int = lengths[0]
        if sum(piece.length for piece in self._pieces) > len(self.main):
            raise damaged(file.name)
        self.text = "".join(map(self._piece_text, self._pieces))
        if len(self.text) < self.body_length or not self._pieces:
            raise Damage("the piece table does not cover the text")
        self.characters = self._runs(FibPart.CHARACTER_PAGES)
        self.paragraphs = self._runs(FibPart.PARAGRAPH_PAGES)

    def offset_of(self, part: FibPart) -> int:
        return number(self.main, 154 + 8 * part)

    def part(self, part: FibPart) -> bytes:
        start = self.offset_of(part)
        return self.table[start : start + number(self.main, 158 + 8 * part)]

    def plex(self, part: FibPart, size: int) -> list[tuple[int, int, bytes]]:
        return _plex(self.part(part), size)

    def _read_pieces(self) -> Iterator[_Piece]:
        data, offset, shared = self.part(FibPart.PIECES), 0, []
        while number(data, offset, 1) == 1:
            size = number(data, offset + 1, 2)
            shared.append(data[offset + 3 : offset + 3 + size])
            offset += 3 + size
        for start, end, entry in _plex(data[offset + 5 :][: number(data, offset + 1)], 8):
            place, modifier = number(entry, 2), number(entry, 6, 2)
            changes = b""
            if modifier & 1:
                changes = b"".join(shared[modifier >> 1 :][:1])
            elif short := _SHORT_PROPERTIES.get(modifier >> 1 & 0x7F):
                changes = struct.pack("<HB", short, modifier >> 8)
            width = 1 if place & 0x40000000 else 2
            yield _Piece(
                start, max(end - start, 0), (place & 0x3FFFFFFF) * width // 2, width, changes
            )

    def _piece_text(self, piece: _Piece) -> str:
        data = self.main[piece.offset : piece.offset + piece.length * piece.width]
        if piece.width == 2:
            return utf16_units(data)
        return data.decode("latin-1").translate(_WINDOWS_1252)

    def _runs(self, part: FibPart) -> Runs:
        """Formatting is stored by place in the stream, and wanted by place in the text."""
        stored = Runs([], [])
        for _, _, entry in self.plex(part, 4):
            start = (number(entry, 0) & 0x3FFFFF) * PAGE_BYTES
            page = self.main[start : start + PAGE_BYTES]
            for end, properties in _page_runs(page, part == FibPart.PARAGRAPH_PAGES):
                stored.ends.append(end)
                stored.properties.append(properties)
        stored.ends.append(2**32)
        stored.properties.append(b"")
        runs = Runs([], [])
        for start, length, offset, width, changes in self._pieces:
            for _, end, properties in stored.within(offset, offset + length * width):
                runs.ends.append(start + (end - offset) // width)
                has_room = properties or part == FibPart.CHARACTER_PAGES
                runs.properties.append((properties if has_room else b"\0\0") + changes)
        return runs


def _plex(data: bytes, size: int) -> list[tuple[int, int, bytes]]:
    """A list of positions and then of entries, as each entry's start, end and bytes."""
    count = (len(data) - 4) // (4 + size)
    if count < 1:
        return []
    positions = struct.unpack_from(f"<{count + 1}I", data)
    first = 4 * (count + 1)
    entries = (data[first + size * i : first + size * (i + 1)] for i in range(count))
    return [(*span, entry) for span, entry in zip(pairwise(positions), entries, strict=True)]


def _page_runs(page: bytes, of_paragraphs: bool) -> Iterator[tuple[int, bytes]]:
    count = number(page, PAGE_BYTES - 1, 1)
    for index in range(count):
        place = 2 * number(page, 4 * (count + 1) + index * (13 if of_paragraphs else 1), 1)
        size = number(page, place, 1)
        if place and of_paragraphs:
            size, place = (
                (2 * size - 1, place) if size else (2 * number(page, place + 1, 1), place + 1)
            )
        yield number(page, 4 * index + 4), page[place + 1 : place + 1 + size] if place else b""
