"""The formatting of slide text. Each entry is a mask, and then only the fields that it names."""

from collections.abc import Iterator
from typing import NamedTuple

from doclane.converters.common.ole.binary import OleRecord, number
from doclane.document.metadata import MarkStyle

_TABS = 0x100000
# In file order: the bits that say that a field is there, and its size.
_PARAGRAPH_FIELDS = (
    *((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2), (0x2000, 2)),
    *((0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2), (_TABS, 2), (0x10000, 2), (0xE0000, 2)),
    (0x200000, 2),
)
_STYLE, _SIZE, _POSITION = 0xFFFF, 0x20000, 0x80000
_COLOUR, _RELIEF = 0x40000, 0x210  # the latter is a shadow or embossing
_FONT, _SYMBOL_FONT = 0x10000, 0x800000
_CHARACTER_FIELDS = (
    *((_STYLE, 2), (_FONT, 2), (0x200000, 2), (0x400000, 2), (_SYMBOL_FONT, 2), (_SIZE, 2)),
    *((_COLOUR, 4), (_POSITION, 2)),
)
_IS_NUMBERED, _SCHEME = 0x2000000, 0x1000000
_NUMBERING_FIELDS = ((0x800000, 2), (_IS_NUMBERED, 2), (_SCHEME, 4))
_LANGUAGE_FIELDS = ((1, 2), (2, 2), (4, 2), (0x40, 2), (0x20, 4))
_ARABIC_PERIOD_FROM_ONE = 0x00010003
_FIRST_DERIVED_TYPE = 5


class ParagraphRun(NamedTuple):
    end: int
    level: int = 0
    bullet: bool | None = None  # None leaves it to the master


class CharacterRun(NamedTuple):
    end: int
    marks: tuple[MarkStyle, ...] = ()
    numbering: int = 0  # which entry of the numberings applies
    size: int = 0  # in points; 0 leaves it to the master
    fonts: tuple[int, int] = (-1, -1)  # the indexes of its own, and of that for private codes
    ink: int | None = None  # as stored; None if it is the master's, or has relief


class Numbering(NamedTuple):
    scheme: int
    start: int


class _Cursor:
    def __init__(self, record: OleRecord) -> None:
        self._data, self._offset = record.body, 0

    def __bool__(self) -> bool:
        return self._offset < len(self._data)

    def take(self, size: int) -> int:
        self._offset += size
        return number(self._data, self._offset - size, size)

    def fields(self, layout: tuple[tuple[int, int], ...]) -> tuple[int, dict[int, int]]:
        mask, found = self.take(4), {}
        for bits, size in layout:
            if mask & bits:
                found[bits] = self.take(size)
                self._offset += 4 * found[bits] if bits == _TABS and size == 2 else 0
        return mask, found

    def bullet(self) -> bool | None:
        mask, found = self.fields(_PARAGRAPH_FIELDS)
        return bool(found[0xF] & 1) if mask & 1 else None


def read_runs(styles: OleRecord, length: int) -> tuple[list[ParagraphRun], list[CharacterRun]]:
    """Each list reaches past the end of the text."""
    cursor, paragraphs, characters = _Cursor(styles), [], []
    end = 0
    while cursor and end <= length:
        end += cursor.take(4)
        paragraphs.append(ParagraphRun(end, min(cursor.take(2), 8), cursor.bullet()))
    end = 0
    while cursor and end <= length:
        end += cursor.take(4)
        mask, found = cursor.fields(_CHARACTER_FIELDS)
        style, raised = found.get(_STYLE, 0), found.get(_POSITION, 0)
        states: dict[MarkStyle, bool] = {
            "bold": bool(mask & style & 1),
            "italic": bool(mask & style & 2),
            "underline": bool(mask & style & 4),
            "sup": 0 < raised < 0x8000,
            "sub": raised >= 0x8000,
        }
        marks = tuple(mark for mark, is_on in states.items() if is_on)
        fonts = found.get(_FONT, -1), found.get(_SYMBOL_FONT, -1)
        size, ink = found.get(_SIZE, 0), None if mask & style & _RELIEF else found.get(_COLOUR)
        characters.append(CharacterRun(end, marks, style >> 10 & 0xF, size, fonts, ink))
    return [*paragraphs, ParagraphRun(2**40)], [*characters, CharacterRun(2**40)]


def read_master_bullets(style: OleRecord) -> dict[int, bool]:
    """By level. The record's instance is the type of text that it styles."""
    return {level: bullet for level, bullet, _ in _master_levels(style) if bullet is not None}


def has_relief(style: OleRecord) -> bool:
    """At any level of a master's style. Such letters show in any colour."""
    return any(flags & _RELIEF for _, _, flags in _master_levels(style))


def _master_levels(style: OleRecord) -> Iterator[tuple[int, bool | None, int]]:
    cursor = _Cursor(style)
    for index in range(min(cursor.take(2), 9)):
        level = cursor.take(2) if style.instance >= _FIRST_DERIVED_TYPE else index
        bullet = cursor.bullet()
        mask, found = cursor.fields(_CHARACTER_FIELDS)
        yield level, bullet, mask & found.get(_STYLE, 0)


def read_numberings(record: OleRecord) -> list[Numbering | None]:
    cursor = _Cursor(record)
    numberings: list[Numbering | None] = []
    while cursor:
        found = cursor.fields(_NUMBERING_FIELDS)[1]
        start, scheme = divmod(found.get(_SCHEME, _ARABIC_PERIOD_FROM_ONE), 0x10000)
        numberings.append(Numbering(scheme, start) if found.get(_IS_NUMBERED) else None)
        cursor.fields(((0x100000, 4),))
        if cursor.fields(_LANGUAGE_FIELDS)[0] & 0x200:  # smart tags
            cursor.take(4 * min(cursor.take(4), len(record.body)))
    return numberings
