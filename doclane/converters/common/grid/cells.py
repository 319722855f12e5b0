"""A sheet as its reader sees it: displayed values in places, and what is attached to them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from doclane.converters.common.grid.fonts import CellFont, displayed
from doclane.document.elements import Element
from doclane.document.metadata import Mark

Place = tuple[int, int]
"""A row and a column, from 0."""

AFTER_ALL_CELLS = (2**31, 0)  # the place of what is anchored to no cell
MAX_ROW_POINTS = 120  # the height up to which a picture that states no last row keeps to its first
OVERHANG = 0.1  # of its height, by which a picture that was placed by hand misses its row

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?([0-9]{1,9})")


class Area(NamedTuple):
    """A rectangle of cells, with its last row and column."""

    top: int
    left: int
    bottom: int
    right: int

    def name(self) -> str:
        first, last = cell_name(self.top, self.left), cell_name(self.bottom, self.right)
        return first if first == last else f"{first}:{last}"


@dataclass(slots=True)
class SheetGrid:
    """One sheet's displayed values, merges, links and floating objects."""

    rows: dict[int, list[str]] = field(default_factory=dict)  # each ends with its last value
    merges: list[Area] = field(default_factory=list)
    links: dict[Place, str] = field(default_factory=dict)
    marks: dict[Place, list[Mark]] = field(default_factory=dict)
    bold_rows: set[int] = field(default_factory=set)  # those whose first value is bold
    floating: list[tuple[Place, Element]] = field(default_factory=list)  # pictures and comments
    pictures: list[tuple[Place, Element]] = field(default_factory=list)  # those that fill a cell
    boxes: list[tuple[Place, str]] = field(default_factory=list)  # check boxes, as text
    uncalculated: list[Place] = field(default_factory=list)  # formulas with no stored result
    unseen: list[Place] = field(default_factory=list)  # values coloured like their ground

    def text(self, y: int, x: int) -> str:
        row = self.rows.get(y, ())
        return row[x] if x < len(row) else ""

    def put_row(self, y: int, row: list[str]) -> bool:
        """False if it has no value, and so was not kept."""
        while row and not row[-1]:
            row.pop()
        if row:
            self.rows[y] = row
        else:
            self.rows.pop(y, None)
        return bool(row)

    def in_font(self, place: Place, text: str, font: CellFont) -> str:
        """The text as this font and its own show it. Its marks are kept for the place."""
        text, marks = displayed(text, font)
        if marks:
            self.marks[place] = marks
        return text

    def attach(self, place: Place, elements: Iterable[Element], row: int | None = None) -> None:
        """Pictures that keep to one `row` belong to their cell there."""
        for element in elements:
            if place != AFTER_ALL_CELLS:
                element.metadata["cell_range"] = cell_name(*place)
            if row is not None and element.type == "image":
                element.metadata["cell_range"] = cell_name(row, place[1])
                self.pictures.append(((row, place[1]), element))
            else:
                self.floating.append((place, element))

    def row_holding(self, place: Place, bottom: int, last_share: float) -> int | None:
        """The row that an object keeps to, if any. `last_share` of its height is in `bottom`."""
        top = place[0]
        if bottom - top <= 1 or (bottom - top == 2 and last_share < OVERHANG):
            return middle_row(top, bottom, last_share)
        is_merged = any(area[:2] == place and area.bottom >= bottom - 1 for area in self.merges)
        return top if is_merged else None

    def link(self, area: Area, url: str) -> None:
        is_short = area.bottom - area.top < len(self.rows)  # else it may be a whole column
        for y in range(area.top, area.bottom + 1) if is_short else self.rows:
            if area.top <= y <= area.bottom:
                for x in range(area.left, min(area.right + 1, len(self.rows.get(y, ())))):
                    self.links[y, x] = url


def middle_row(top: int, bottom: int, last_share: float) -> int:
    return max(top, (top + bottom + (last_share > 0.5)) // 2)


@cache
def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def cell_name(y: int, x: int) -> str:
    letters = ""
    while x >= 0:
        letters = chr(ord("A") + x % 26) + letters
        x = x // 26 - 1
    return f"{letters}{y + 1}"


def parse_area(reference: str) -> Area | None:
    """From a reference such as B2 or B2:D9."""
    corners = [(int(y) - 1, column_index(x)) for x, y in _REFERENCE.findall(reference)[:2]]
    if not corners:
        return None
    rows, columns = zip(*corners, strict=True)
    return Area(min(rows), min(columns), max(rows), max(columns))
