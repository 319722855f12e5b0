"""A sheet as its reader sees it: displayed values in places, and what is attached to them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from doclane.document.elements import Element

Place = tuple[int, int]
"""A row and a column, from 0."""

AFTER_ALL_CELLS = (2**31, 0)  # the place of what is anchored to no cell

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
    bold_rows: set[int] = field(default_factory=set)  # those whose first value is bold
    floating: list[tuple[Place, Element]] = field(default_factory=list)  # pictures and comments
    uncalculated: list[Place] = field(default_factory=list)  # formulas with no stored result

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

    def attach(self, place: Place, elements: Iterable[Element]) -> None:
        for element in elements:
            if place != AFTER_ALL_CELLS:
                element.metadata["cell_range"] = cell_name(*place)
            self.floating.append((place, element))

    def link(self, area: Area, url: str) -> None:
        is_short = area.bottom - area.top < len(self.rows)  # else it may be a whole column
        for y in range(area.top, area.bottom + 1) if is_short else self.rows:
            if area.top <= y <= area.bottom:
                for x in range(area.left, min(area.right + 1, len(self.rows.get(y, ())))):
                    self.links[y, x] = url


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
