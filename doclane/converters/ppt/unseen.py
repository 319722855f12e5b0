"""Find the text of a ppt slide that nobody sees: white on white, or tiny."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from doclane.converters.common.limits import check_nesting
from doclane.converters.common.ole import binary
from doclane.converters.common.ole.binary import OleRecord, Properties, number
from doclane.converters.common.slides.sight import TITLE_SIZE, Paint, ground_under, overflow
from doclane.converters.common.unseen import MAX_UNSEEN_SIZE, UNKNOWN, WHITE, Colour, is_lost_in
from doclane.converters.ppt.presentation import MASTER_STYLE, SLIDE_HEADER, extension
from doclane.converters.ppt.runs import CharacterRun, has_relief
from doclane.converters.ppt.shapes import DATA, DRAWING, box_of, in_points
from doclane.converters.ppt.text import TextBody
from doclane.document.box import Box

EMU_PER_POINT = 12700
_SCHEME, _ANIMATION, _TIME_NODE, _SHAPE_TARGET = 0x7F0, 0x1014, 0xF144, 0x2AFB
_FOLLOWS_SCHEME, _FOLLOWS_BACKGROUND = 2, 4
_OWN_INK, _SCHEME_FILL = 0xFE, 8  # the last byte of a colour
_LINES, _FULL_SHAPES = (20, *range(32, 41)), (1, 2, 3, 202)  # kinds of shape
_ROTATION, _WRAP, _LINE_WIDTH, _MASTER_SHAPE = 4, 0x85, 0x1CB, 0x301
_FILL_KIND, _FILL_COLOUR, _OPACITY = 0x180, 0x181, 0x182
_NO_WRAP, _OPAQUE = 2, 0x10000
# A property, and its bit.
_FILLED, _LINED, _SHADOWED, _SOLID = (0x1BF, 0x10), (0x1FF, 8), (0x23F, 2), (0x2BF, 8)


class _Look:
    """A shape's properties, with those that it takes from a shape of the master."""

    def __init__(self, shape: OleRecord, master_shapes: dict[int, OleRecord]) -> None:
        self.kind = shape.find(binary.SHAPE_HEADER).instance
        self._tables = [Properties(shape).numbers]
        for _ in range(2):  # a title master has a master of its own
            if master := master_shapes.get(self._tables[-1].get(_MASTER_SHAPE, -1)):
                self._tables.append(Properties(master).numbers)

    def get(self, key: int, default: int = 0) -> int:
        return next((table[key] for table in self._tables if key in table), default)

    def flag(self, key: int, bit: int) -> bool | None:
        """The upper half says which flags are stated."""
        values = (table.get(key, 0) for table in self._tables)
        return next((bool(value & bit) for value in values if value >> 16 & bit), None)


class Sight:
    """Judges the text of one slide."""

    def __init__(self, sheets: list[OleRecord]) -> None:
        self._sheets = sheets  # the slide, and then its masters

    def judge(
        self, shape: OleRecord, outermost: OleRecord, box: Box | None, body: TextBody
    ) -> Callable[[CharacterRun], bool]:
        """Gives the test for the shape's runs. `outermost` is its group, or itself."""
        ground = cache(lambda: self._ground(shape, outermost, box, body))

        def hides(run: CharacterRun) -> bool:
            if 0 < run.size <= MAX_UNSEEN_SIZE:
                return True
            return run.ink is not None and is_lost_in(self._ink(run.ink), ground())

        return hides

    def _ground(
        self, shape: OleRecord, outermost: OleRecord, box: Box | None, body: TextBody
    ) -> Colour:
        look = _Look(shape, self._master_shapes)
        paint = self._paint(look, outermost)
        if box is None or self._is_animated or self._inherits_relief or look.flag(*_SOLID):
            return UNKNOWN
        if paint.fill is None and look.flag(*_SHADOWED):  # then the letters cast the shadow
            return UNKNOWN
        size = max((run.size or TITLE_SIZE for run in body.runs[:-1]), default=TITLE_SIZE)
        lines = ((line, size) for line in re.split("[\r\v]", body.text()))
        beyond = overflow(lines, box, look.get(_WRAP) != _NO_WRAP)
        return ground_under(paint, beyond, self._background, self._painted)

    @cached_property
    def _master_shapes(self) -> dict[int, OleRecord]:
        shapes = (shape for sheet in self._sheets[1:] for shape, _ in _shapes(sheet))
        return {number(shape.find(binary.SHAPE_HEADER).body, 0): shape for shape in shapes}

    @cached_property
    def _is_animated(self) -> bool:
        """So that colours and places may change, as when a quiz shows its answers."""
        slide = self._sheets[0]
        if _names_a_shape(extension(slide, "___PPT10").find(_TIME_NODE), 0):
            return True
        return any(shape.find(DATA, _ANIMATION).kind for shape, _ in _shapes(slide))

    @cached_property
    def _inherits_relief(self) -> bool:
        return any(has_relief(s) for sheet in self._sheets for s in sheet.children(MASTER_STYLE))

    @cached_property
    def _painted(self) -> list[Paint]:
        paints = (
            self._paint(_Look(shape, self._master_shapes), outermost)
            for sheet in self._sheets
            for shape, outermost in _shapes(sheet)
        )
        return [paint for paint in paints if paint.may_bear_text]

    @cached_property
    def _background(self) -> Colour:
        shape = self._owner(_FOLLOWS_BACKGROUND).find(*DRAWING, binary.SHAPE)
        if not shape.kind or len(self._sheets) == 1:
            return UNKNOWN
        look = _Look(shape, {})
        return UNKNOWN if look.flag(*_FILLED) is False else self._fill(look)

    @cached_property
    def _scheme(self) -> list[Colour]:
        listed = self._owner(_FOLLOWS_SCHEME).children(_SCHEME)
        body = next((scheme.body for scheme in listed if scheme.instance == 1), b"")
        return [_rgb(number(body, at)) for at in range(0, min(len(body), 32), 4)]

    def _owner(self, follows: int) -> OleRecord:
        """The first sheet that does not follow its master in this."""
        flags = ((s, number(s.find(SLIDE_HEADER).body, 20, 2)) for s in self._sheets)
        return next((sheet for sheet, flag in flags if not flag & follows), self._sheets[-1])

    def _of_scheme(self, index: int) -> Colour:
        return self._scheme[index] if index < len(self._scheme) else UNKNOWN

    def _ink(self, stored: int) -> Colour:
        return _rgb(stored) if stored >> 24 == _OWN_INK else self._of_scheme(stored >> 24)

    def _fill(self, look: _Look) -> Colour:
        if look.get(_FILL_KIND) or look.get(_OPACITY, _OPAQUE) != _OPAQUE:
            return UNKNOWN
        stored = look.get(_FILL_COLOUR, WHITE)
        if stored >> 24 == _SCHEME_FILL:
            return self._of_scheme(stored & 0xFF)
        return UNKNOWN if stored >> 24 else _rgb(stored)

    def _paint(self, look: _Look, outermost: OleRecord) -> Paint:
        is_filled = look.flag(*_FILLED)
        fill: Colour | None = self._fill(look) if is_filled else UNKNOWN
        if look.get(binary.PICTURE_NUMBER):
            fill = UNKNOWN
        elif is_filled is False or look.kind in _LINES:
            fill = None
        line = 0 if look.flag(*_LINED) is False else look.get(_LINE_WIDTH) / EMU_PER_POINT
        return Paint(_reach(outermost), fill, line, look.kind in _FULL_SHAPES)


def _names_a_shape(node: OleRecord, depth: int) -> bool:
    """A slide without animations has a timeline too."""
    check_nesting(depth)
    inner = node.children() if node.is_container else []
    return node.kind == _SHAPE_TARGET or any(_names_a_shape(child, depth + 1) for child in inner)


def _rgb(stored: int) -> Colour:
    return int.from_bytes(stored.to_bytes(4, "little")[:3])


def _reach(shape: OleRecord) -> Box | None:
    """A box around it, however it is turned."""
    box = box_of(shape, in_points)
    if box is None or not Properties(shape).numbers.get(_ROTATION):
        return box
    return Box(*box.centre, *box.centre).padded(math.hypot(box.width, box.height) / 2)


def _shapes(sheet: OleRecord) -> Iterator[tuple[OleRecord, OleRecord]]:
    """Each with the shape of its outermost group, or with itself."""
    for top in sheet.find(*DRAWING, binary.GROUP).children()[1:]:
        outermost = top.find(binary.SHAPE) if top.kind == binary.GROUP else top
        yield from ((shape, outermost) for shape in _members(top, 0))


def _members(record: OleRecord, depth: int) -> Iterator[OleRecord]:
    check_nesting(depth)
    if record.kind == binary.SHAPE:
        yield record
    elif record.kind == binary.GROUP:
        for child in record.children()[1:]:
            yield from _members(child, depth + 1)
