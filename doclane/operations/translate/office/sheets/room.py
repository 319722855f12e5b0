"""Widen columns and raise rows for texts that have grown. No cell's style changes."""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import integer
from doclane.operations.translate.office.sheets.areas import Area, Place, parse_area
from doclane.operations.translate.office.sheets.formulas import cells_of
from doclane.operations.translate.office.stretches import sibling_tag
from doclane.operations.translate.office.widths import ems, line_widths, widest_word

# In points.
WIDTH_UNIT = 5.5  # a digit of the usual font, in which widths are stored
PADDING = 4
WIDEST_COLUMN = 80 * WIDTH_UNIT
TALLEST_ROW = 409  # Excel's limit
USUAL_SIZE = 11

LEADING = 1.3
SPILL = 12  # empty columns that a text may run over and still be in view
_TRUE = ("1", "true")


class Look(NamedTuple):
    """What a cell's style says of the room that its text needs."""

    size: float = USUAL_SIZE
    wraps: bool = False
    horizontal: str = "general"
    is_fitted: bool = False  # it shrinks by itself, or is turned


class _Text(NamedTuple):
    text: str
    area: Area
    look: Look
    row: Node


def cell_looks(roots: Iterable[Node]) -> list[Look]:
    """By the number of their style."""
    styles = next((root for root in roots if local_name(root) == "styleSheet"), None)
    if styles is None:
        return []
    fonts = styles.iterfind("{*}fonts/{*}font")
    sizes = dict(enumerate(_measure(font.find("{*}sz"), "val", 0) for font in fonts))
    looks = []
    for style in styles.iterfind("{*}cellXfs/{*}xf"):
        said = {k: v for node in style.iterfind("{*}alignment") for k, v in node.attrib.items()}
        horizontal = str(said.get("horizontal", "general"))
        wraps = said.get("wrapText") in _TRUE or horizontal in ("justify", "distributed")
        shrinks = said.get("shrinkToFit") in _TRUE and not wraps
        size = sizes.get(integer(style.get("fontId"), 0)) or USUAL_SIZE
        looks.append(Look(size, wraps, horizontal, shrinks or said.get("textRotation", "0") != "0"))
    return looks


class SheetRoom:
    """The columns and rows of one sheet. What is hidden has no size, and stays so."""

    def __init__(self, root: Node, looks: Sequence[Look]) -> None:
        self._root, self._looks = root, dict(enumerate(looks))
        defaults = root.find("{*}sheetFormatPr")
        self._usual_width = _measure(defaults, "defaultColWidth", 9)
        self._usual_height = _measure(defaults, "defaultRowHeight", 15)
        self._has_fixed_rows = defaults is not None and defaults.get("customHeight") in _TRUE
        self._rows = {integer(row.get("r"), 0): row for row in root.iterfind("{*}sheetData/{*}row")}
        merged = (parse_area("", node.get("ref", "")) for node in root.iter("{*}mergeCell"))
        self._merged = {(area.top, area.left): area for area in merged if area}
        cells = cells_of("", root, only_text=False)
        self._filled = {place[1:] for place, cell in cells if len(cell)} | set(self._merged)
        self._widths: dict[int, float] = {}

    def fit(self, grown: Iterable[tuple[Place, Node, str]]) -> list[tuple[str, str]]:
        """Gives the address and the text of each cell that still lacks room."""
        texts = []
        for (_, row, column), cell, text in grown:
            area = self._merged.get((row, column), Area("", row, column, row, column))
            look, node = self._looks.get(integer(cell.get("s"), 0), Look()), cell.getparent()
            is_shown = node is not None and node.get("hidden") not in _TRUE and self._width(column)
            if node is not None and is_shown and not look.is_fitted:
                texts.append(_Text(text, area, look, node))
        texts.sort(key=lambda t: (t.area.right - t.area.left, t.area.bottom - t.area.top))
        narrow = [text for text in texts if not self._widen(text) and not text.look.wraps]
        low = [text for text in texts if text.look.wraps and not self._raise(text)]
        return [(f"{get_column_letter(t.area.left)}{t.area.top}", t.text) for t in narrow + low]

    def _widen(self, text: _Text) -> bool:
        """For the whole text, or for its longest word if it wraps. False if that is too wide."""
        needed = (widest_word if text.look.wraps else ems)(text.text) * text.look.size + PADDING
        if (lacking := needed - self._across(text) - self._spill(text)) <= 0:
            return True
        columns = [at for at in range(text.area.left, text.area.right + 1) if self._width(at)]
        for done, column in enumerate(columns):
            old = self._width(column)
            if (new := min(old + lacking / (len(columns) - done), WIDEST_COLUMN)) > old:
                self._set_width(column, new)
                lacking -= new - old
        return lacking < 1

    def _raise(self, text: _Text) -> bool:
        size, area = text.look.size, text.area
        lines = line_widths(text.text, (self._across(text) - PADDING) / size)
        below = (self._rows.get(at) for at in range(area.top + 1, area.bottom + 1))
        needed = len(lines) * size * LEADING
        needed -= sum(_measure(row, "ht", self._usual_height) for row in below)
        # A row without a height finds its own, but not for a merged cell.
        is_fixed = text.row.get("ht") or self._has_fixed_rows or area[1:3] in self._merged
        if is_fixed and needed > _measure(text.row, "ht", self._usual_height):
            text.row.set("ht", str(min(math.ceil(needed), TALLEST_ROW)))
            text.row.set("customHeight", "1")
        return needed <= TALLEST_ROW

    def _across(self, text: _Text) -> float:
        return sum(map(self._width, range(text.area.left, text.area.right + 1)))

    def _spill(self, text: _Text) -> float:
        """The empty cells beside it, which a line that does not wrap runs over."""
        row, column = text.area.top, text.area.left
        if text.look.wraps or (row, column) in self._merged:
            return 0
        sides = [0.0, 0.0]
        for side, step in enumerate((-1, 1)):
            for at in range(column + step, max(column + step * SPILL, 0), step):
                if (row, at) in self._filled:
                    break
                sides[side] += self._width(at)
        by_alignment = {"right": sides[0], "center": 2 * min(sides)}
        return by_alignment.get(text.look.horizontal, sides[1])

    def _entry(self, column: int) -> Node | None:
        entries = self._root.iterfind("{*}cols/{*}col")
        return next((entry for entry in entries if column in _span(entry)), None)

    def _width(self, column: int) -> float:
        if column not in self._widths:
            entry = self._entry(column)
            is_shown = entry is None or entry.get("hidden") not in _TRUE
            width = _measure(entry, "width", self._usual_width)
            self._widths[column] = width * WIDTH_UNIT * is_shown
        return self._widths[column]

    def _set_width(self, column: int, width: float) -> None:
        """An entry that stands for several columns is split."""
        root, self._widths[column] = self._root, width
        if (entries := root.find("{*}cols")) is None:
            entries = root.makeelement(sibling_tag(root, "cols"))
            root.findall("{*}sheetData")[0].addprevious(entries)
        if (entry := self._entry(column)) is None:
            entries.append(entry := root.makeelement(sibling_tag(root, "col")))
        span = _span(entry) or range(column, column + 1)
        for first, last in ((span[0], column - 1), (column + 1, span[-1])):
            if first <= last:
                entries.append(rest := deepcopy(entry))
                rest.attrib.update({"min": str(first), "max": str(last)})
        entry.attrib.update({"min": str(column), "max": str(column), "customWidth": "1"})
        entry.set("width", f"{width / WIDTH_UNIT:.2f}")
        entries[:] = sorted(entries, key=lambda entry: _span(entry).start)


def _span(entry: Node) -> range:
    return range(integer(entry.get("min"), 1), integer(entry.get("max"), 0) + 1)


def _measure(node: Node | None, name: str, usual: float) -> float:
    try:
        value = usual if node is None else float(node.get(name, usual))
    except ValueError:
        return usual
    return value if 0 <= value < math.inf else usual
