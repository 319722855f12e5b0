"""Styles, and the properties ("sprms") of paragraphs, characters and table rows."""

from functools import cache
from typing import NamedTuple

from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.limits import MAX_NESTING
from doclane.converters.common.ole.binary import number
from doclane.converters.common.unseen import Colour
from doclane.converters.common.values import unpacked
from doclane.converters.common.word.fields import LINK_STYLES
from doclane.converters.common.word.story import CellShape, RowShape
from doclane.converters.doc.binary import FibPart, WordFile
from doclane.converters.doc.colours import (
    CHARACTER_SHADING,
    Sprms,
    ground_of,
    ink_of,
    paragraph_ground,
)
from doclane.document.metadata import MarkStyle

DELETED, FORM_DATA, HIDDEN = 0x0800, 0x0806, 0x083C
CHARACTER_STYLE, SCRIPT, FONT, PICTURE, SYMBOL = 0x4A30, 0x2A48, 0x4A4F, 0x6A03, 0x6A09
ASIAN_FONT = 0x4A50
IN_TABLE, ROW_END, INNER_CELL_END, INNER_ROW_END, DEPTH = 0x2416, 0x2417, 0x244B, 0x244C, 0x6649
LIST_LEVEL, LIST, OUTLINE_LEVEL, ELSEWHERE = 0x260A, 0x460B, 0x2640, 0x6646
ROW_CELLS, HEADER_ROW = 0xD608, 0x3404
SIZE, ALIGNMENT, OLD_ALIGNMENT = 0x4A43, 0x2461, 0x2403
UNDERLINE = 0x2A3E
DEFAULT_HALF_POINTS, CENTRED = 20, 1

_TOGGLES: dict[MarkStyle, int] = {"bold": 0x0835, "italic": 0x0836, "strike": 0x0837}
_SCRIPTS: dict[int, MarkStyle] = {1: "sup", 2: "sub"}
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_AS_STYLE, _AGAINST_STYLE = 0x80, 0x81
_BUILT_IN_NAMES = {62: "title", 34: "caption", 85: "hyperlink", 86: "followedhyperlink"} | {
    n: f"heading {n}" for n in range(1, 10)
}


class CharacterFormat(NamedTuple):
    """The properties of a run that affect its text."""

    marks: tuple[MarkStyle, ...]
    hidden: bool  # or deleted
    font: str
    size: float
    sprms: Sprms
    ink: Colour
    ground: Colour | None
    face: Face


class ParagraphFormat(NamedTuple):
    """A paragraph's style, and its place in an outline, a list or a table."""

    style: int
    style_name: str
    outline_level: int  # from 1, or 0
    list_number: int
    list_level: int
    depth: int
    ends_cell: bool
    centred: bool
    row: RowShape | None  # for the mark that ends a row
    ground: Colour | None


class _Style(NamedTuple):
    """A style as stored, before inheritance."""

    name: str = ""
    base: int = -1
    paragraph: bytes = b""
    character: bytes = b""


def parse_sprms(data: bytes) -> Sprms:
    found, offset = {}, 0
    while offset + 2 < len(data):
        code = number(data, offset, 2)
        start, size = offset + 2, _OPERAND_BYTES[code >> 13]
        if code == ROW_CELLS:
            start, size = start + 2, max(number(data, start, 2) - 1, 0)
        elif not size:
            start, size = start + 1, number(data, start, 1)
        found[code] = data[start : start + size]
        offset = start + size
    return found


def value(sprms: Sprms, code: int, default: int = 0) -> int:
    return int.from_bytes(sprms[code], "little") if code in sprms else default


class Formats:
    """Works out character and paragraph formats from styles and direct formatting."""

    def __init__(self, word: WordFile) -> None:
        self._word = word
        self._styles = _read_styles(word.part(FibPart.STYLES))
        self.fonts = _read_fonts(word.part(FibPart.FONTS))
        self.paragraph = cache(self._paragraph)
        self.character = cache(self._character)
        self._inherited = cache(self._inherit)

    def _inherit(self, index: int) -> tuple[Sprms, Sprms]:
        paragraph: Sprms = {}
        character: Sprms = {}
        for _ in range(MAX_NESTING):  # styles can inherit in a circle
            if (style := self._styles.get(index)) is None:
                break
            paragraph = parse_sprms(style.paragraph) | paragraph
            character = parse_sprms(style.character) | character
            index = style.base
        return paragraph, character

    def _paragraph(self, properties: bytes) -> ParagraphFormat:
        style, own = number(properties, 0, 2), parse_sprms(properties[2:])
        if ELSEWHERE in own:  # too long for its page
            start = value(own, ELSEWHERE) + 2
            own |= parse_sprms(
                self._word.data[start : start + number(self._word.data, start - 2, 2)]
            )
        sprms = self._inherited(style)[0] | own
        depth = value(own, DEPTH, value(own, IN_TABLE))
        ends_row = value(own, INNER_ROW_END if depth > 1 else ROW_END)
        return ParagraphFormat(
            style,
            self._styles.get(style, _Style()).name,
            (min(value(sprms, OUTLINE_LEVEL, 9), 9) + 1) % 10,
            abs(number(sprms.get(LIST, b""), 0, 2, signed=True)),
            value(sprms, LIST_LEVEL),
            depth,
            bool(depth > 1 and value(own, INNER_CELL_END)),
            value(sprms, ALIGNMENT, value(sprms, OLD_ALIGNMENT)) == CENTRED,
            _row_shape(own) if ends_row else None,
            paragraph_ground(sprms),
        )

    def _character(self, properties: bytes, style: int, is_heading: bool) -> CharacterFormat:
        """A heading's style is its rank, and not emphasis."""
        own = parse_sprms(properties)
        styled = {} if is_heading else self._inherited(style)[1]
        styled = styled | self._inherited(value(own, CHARACTER_STYLE, -1))[1]

        def is_on(code: int) -> bool:
            by_style, stated = (
                value(styled, code) in (1, _AGAINST_STYLE),
                value(own, code, _AS_STYLE),
            )
            return stated == 1 if stated < _AS_STYLE else by_style == (stated == _AS_STYLE)

        marks = [mark for mark, code in _TOGGLES.items() if is_on(code)]
        if script := _SCRIPTS.get(value(styled | own, SCRIPT)):
            marks.append(script)
        named = self._styles.get(value(own, CHARACTER_STYLE, -1), _Style()).name
        if value(styled | own, UNDERLINE) and not named.lower().replace(" ", "").endswith(
            LINK_STYLES
        ):
            marks.append("underline")
        font = self.fonts.get(value(styled | own, FONT, -1), "")
        looks = self._inherited(style)[1] | styled
        size = value(looks | own, SIZE, DEFAULT_HALF_POINTS) / 2
        colours = ink_of(looks, own), ground_of(looks | own, CHARACTER_SHADING)
        is_hidden = is_on(DELETED) or is_on(HIDDEN)
        latin, asian = (self.fonts.get(value(looks | own, f, -1), "") for f in (FONT, ASIAN_FONT))
        face = Face(latin, asian, colours[0])
        return CharacterFormat(tuple(marks), is_hidden, font, size, own, *colours, face)


def _row_shape(sprms: Sprms) -> RowShape:
    data = sprms.get(ROW_CELLS, b"\0\0\0")
    count = number(data, 0, 1)
    left, *rights = unpacked(f"<{count + 1}h", data, 1)
    flags = (number(data, 3 + 2 * count + 20 * index, 2) for index in range(count))
    cells = [
        CellShape(right, merges_up=flag >> 5 & 3 == 1, merges_left=flag & 3 == 2)
        for right, flag in zip(rights, flags, strict=True)
    ]
    return RowShape(left, cells, bool(value(sprms, HEADER_ROW)))


def _read_styles(data: bytes) -> dict[int, _Style]:
    styles, offset, fixed = {}, 2 + number(data, 0, 2), number(data, 4, 2)
    for index in range(number(data, 2, 2)):
        size = number(data, offset, 2)
        if size:
            styles[index] = _read_style(data[offset + 2 : offset + 2 + size], fixed)
        offset += 2 + size + size % 2
    return styles


def _read_style(entry: bytes, fixed: int) -> _Style:
    offset = fixed + 2 + 2 * number(entry, fixed, 2)
    name = entry[fixed + 2 : offset].decode("utf-16-le", "replace")
    name = _BUILT_IN_NAMES.get(number(entry, 0, 2) & 0xFFF, name)
    offset += 2
    groups = []
    for _ in range(2):
        size = number(entry, offset, 2)
        groups.append(entry[offset + 2 : offset + 2 + size])
        offset += 2 + size + size % 2
    base, kind = divmod(number(entry, 2, 2), 16)
    if kind == 1:
        return _Style(name, base, groups[0][2:], groups[1])
    return _Style(name, base, b"", groups[0] if kind == 2 else b"")


def _read_fonts(data: bytes) -> dict[int, str]:
    fonts, offset = {}, 4
    for index in range(number(data, 0, 2)):
        end = offset + 1 + number(data, offset, 1)
        fonts[index] = data[offset + 40 : end].decode("utf-16-le", "replace").partition("\0")[0]
        offset = end
    return fonts
