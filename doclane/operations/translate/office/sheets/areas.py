"""Areas of cells, and finding the cells that lie in one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from openpyxl.utils import column_index_from_string

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)(\d{1,7}))?")

Value = TypeVar("Value")
Place = tuple[str, int, int]  # a sheet's name in lower case, a row and a column


class Area(NamedTuple):
    sheet: str  # in lower case; empty for any sheet
    top: int = 1
    left: int = 1
    bottom: int = LAST_ROW
    right: int = LAST_COLUMN


def parse_area(sheet: str, text: str, spread: tuple[int, int] = (0, 0)) -> Area | None:
    """`spread` is how many rows and columns further the formula is filled."""
    corners = [_CORNER.fullmatch(corner) for corner in text.split(":")]
    rows: list[int] = []
    columns: list[int] = []
    for corner in corners:
        if not corner or not corner[0] or (len(corners) == 1 and not (corner[2] and corner[4])):
            return None
        if corner[2]:
            column = column_index_from_string(corner[2])
            columns += [column, column + spread[1] * (not corner[1])]
        if corner[4]:
            rows += [int(corner[4]), int(corner[4]) + spread[0] * (not corner[3])]
    rows, columns = rows or [1, LAST_ROW], columns or [1, LAST_COLUMN]
    if min(columns) > LAST_COLUMN:  # a name, such as "Yes1"
        return None
    return Area(sheet, min(rows), min(columns), max(rows), max(columns))


def parse_areas(sheet: str, text: str) -> list[Area]:
    return [area for part in text.split() if (area := parse_area(sheet, part))]


def spread_of(areas: list[Area]) -> tuple[int, int]:
    if not areas:
        return 0, 0
    down = max(area.bottom for area in areas) - min(area.top for area in areas)
    return down, max(area.right for area in areas) - min(area.left for area in areas)


class Cells(Generic[Value]):
    """Values by their places, kept by column so that an area is searched and not walked."""

    def __init__(self, cells: Iterable[tuple[Place, Value]]) -> None:
        self._sheets: dict[str, dict[int, tuple[list[int], list[Value]]]] = {}
        for place, value in sorted(cells, key=lambda cell: cell[0]):
            self.add(place, value)

    def add(self, place: Place, value: Value) -> None:
        sheet, row, column = place
        rows, values = self._sheets.setdefault(sheet, {}).setdefault(column, ([], []))
        rows.insert(at := bisect_right(rows, row), row)
        values.insert(at, value)

    def any_in(self, areas: Iterable[Area]) -> bool:
        return any(span.start < span.stop for area in areas for _, _, span in self._spans(area))

    def within(self, area: Area) -> Iterator[Value]:
        for _, values, span in self._spans(area):
            yield from values[span]

    def take(self, area: Area) -> list[Value]:
        """Removes them, so that each is given once however many areas hold it."""
        taken = []
        for rows, values, span in self._spans(area):
            taken += values[span]
            del rows[span], values[span]
        return taken

    def _spans(self, area: Area) -> Iterator[tuple[list[int], list[Value], slice]]:
        for columns in [self._sheets.get(area.sheet, {})] if area.sheet else self._sheets.values():
            for column in [area.left] if area.left == area.right else columns:
                if area.left <= column <= area.right and column in columns:
                    rows, values = columns[column]
                    span = slice(bisect_left(rows, area.top), bisect_right(rows, area.bottom))
                    yield rows, values, span
