"""Find the separate blocks of a sheet.

A sheet is cut at empty rows, and each band at empty columns. People also leave such gaps inside
one table, so a piece that has no header or row labels of its own is joined to its neighbour.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import compress, count

from doclane.converters.common.grid.cells import Area, SheetGrid

ROWS_TO_JUDGE = 20
MAX_GAP_ROWS = 2  # more empty rows than this always end a table
MAX_TOTAL_ROWS = 3  # such as a sum, its tax and the amount due
MAX_DEPTH = 4  # of cuts within cuts
_FIGURE = re.compile(
    r"[-+(]?[^\w\s]{0,2}\s?[-(]?\d[\d\s.,:/%)年月日E+-]*[^\w\s]?( [AP]M)?|TRUE|FALSE"
)
_YEAR = re.compile(r"(19|20)\d\d年?")


@dataclass(slots=True)
class CellBlock:
    """A rectangle of filled cells that stands apart from the rest of its sheet."""

    rows: list[int]  # those that hold a value, in order
    left: int
    right: int


class Blocks:
    """Finds the blocks of a sheet, and reads their values."""

    def __init__(self, grid: SheetGrid) -> None:
        self._grid = grid
        self.merges: dict[int, dict[int, Area]] = {}  # by top and left; only those with a value
        for area in grid.merges:
            if grid.text(area.top, area.left):
                self.merges.setdefault(area.top, {})[area.left] = area

    def find(self) -> list[CellBlock]:
        rows = self._grid.rows
        return self._cut(CellBlock(sorted(rows), 0, max(map(len, rows.values()), default=0)), 0)

    def values(self, block: CellBlock, y: int) -> list[str]:
        return list(filter(None, self._grid.rows[y][block.left : block.right + 1]))

    def columns(self, block: CellBlock) -> list[int]:
        """Those in which a value starts."""
        found: set[int] = set()
        for y in block.rows:
            found.update(
                compress(count(block.left), self._grid.rows[y][block.left : block.right + 1])
            )
            if len(found) > block.right - block.left:
                break
        return sorted(found)

    def merged(self, block: CellBlock) -> list[Area]:
        rows = (self.merges[y] for y in block.rows if y in self.merges) if self.merges else ()
        return [area for row in rows for x, area in row.items() if block.left <= x <= block.right]

    def _cut(self, whole: CellBlock, depth: int) -> list[CellBlock]:
        blocks: list[CellBlock] = []
        for band in self._join_bands(self._bands(whole)):
            strips = self._strips(band)
            if len(strips) == 1 or depth == MAX_DEPTH:
                blocks += strips
            else:
                blocks += [block for strip in strips for block in self._cut(strip, depth + 1)]
        return blocks

    def _bands(self, whole: CellBlock) -> list[CellBlock]:
        bands: list[CellBlock] = []
        reach = -2
        bottoms: dict[int, int] = {}
        for area in self.merged(whole):
            bottoms[area.top] = max(area.bottom, bottoms.get(area.top, 0))
        for y in whole.rows:
            if y > reach + 1:
                bands.append(CellBlock([], whole.left, whole.right))
            bands[-1].rows.append(y)
            reach = max(reach, bottoms.get(y, y))
        for band in bands:
            band.right = min(band.right, max(len(self._grid.rows[y]) for y in band.rows) - 1)
            columns = self.columns(band)
            band.left, band.right = columns[0], columns[-1]
        return bands

    def _join_bands(self, bands: list[CellBlock]) -> list[CellBlock]:
        joined: list[CellBlock] = []
        for band in bands:
            if joined and (self._continues(joined[-1], band) or self._is_group(joined[-1], band)):
                joined[-1].rows += band.rows
            elif len(joined) > 1 and self._is_section(joined[-2], joined[-1], band):
                label = joined.pop()
                joined[-1].rows += label.rows + band.rows
            else:
                joined.append(band)
        return joined

    def _is_section(self, above: CellBlock, label: CellBlock, band: CellBlock) -> bool:
        """Whether a lone line names more rows of figures under the header above."""
        header = self._first_full_row(above)
        if header is None or len(label.rows) > 1 or not above.left == label.left == label.right:
            return False
        is_near = label.rows[0] - above.rows[-1] <= MAX_GAP_ROWS + 1
        group = CellBlock(label.rows + band.rows, min(label.left, band.left), band.right)
        if band.rows[0] - label.rows[0] <= MAX_GAP_ROWS + 1 and self._is_group(above, group):
            return True
        return (
            is_near
            and not has_data(self.values(above, header))
            and has_data(self.values(band, band.rows[0]))
            and self._continues(CellBlock([header, *label.rows], above.left, above.right), band)
        )

    def _is_group(self, above: CellBlock, band: CellBlock) -> bool:
        """Whether the band is a group's name, and then more rows under the header above."""
        header, first = self._first_full_row(above), self._first_full_row(band)
        if header is None or first is None or band.rows.index(first) != 1:
            return False
        is_near = band.rows[0] - above.rows[-1] <= MAX_GAP_ROWS + 1
        names, values = self.values(above, header), self.values(band, first)
        fits = band.left == above.left and band.right <= above.right and len(values) <= len(names)
        if not (is_near and fits and _are_names(names)) or self._is_header(band, first, names):
            return False
        below = above.rows[above.rows.index(header) + 1 :][:1]
        has_groups = all(len(self.values(above, y)) == 1 for y in below)  # or is a header alone
        return has_groups or (header in self._grid.bold_rows and band.right == above.right)

    def _is_header(self, band: CellBlock, y: int, names_above: list[str]) -> bool:
        values = self.values(band, y)
        if y in self._grid.bold_rows or values[0] == names_above[0]:
            return True
        rest = (self.values(band, below) for below in band.rows[2:ROWS_TO_JUDGE])
        return not has_data(values) and any(map(has_data, rest))

    def _continues(self, above: CellBlock, band: CellBlock) -> bool:
        gap = band.rows[0] - above.rows[-1] - 1
        if gap > MAX_GAP_ROWS or band.left < above.left or band.right > above.right:
            return False
        if above.left == above.right:  # a list with a hole in it, and not a title over a list
            return gap == 1 and len(above.rows) > 1 and band.rows[0] not in self._grid.bold_rows
        header, first = self._first_full_row(above), self._first_full_row(band)
        if header is None or first is None:
            return False
        values, names = self.values(band, first), self.values(above, header)
        if has_data(values):
            return values[1:] != names[1:]  # unless they are the same dates over a new table
        if gap > 1 or first != band.rows[0] or values == names or band.left != above.left:
            return False
        if header in self._grid.bold_rows:
            return first not in self._grid.bold_rows
        # With neither figures nor bold to go by: a header alone, or one row alone, is no table.
        is_alone = header == above.rows[-1] or len(band.rows) == 1
        return is_alone and band.right == above.right and first not in self._grid.bold_rows

    def _first_full_row(self, block: CellBlock) -> int | None:
        return next((y for y in block.rows[:ROWS_TO_JUDGE] if len(self.values(block, y)) > 1), None)

    def _strips(self, band: CellBlock) -> list[CellBlock]:
        columns = self.columns(band)
        if len(columns) > band.right - band.left:
            return [band]
        reaches: dict[int, int] = {}
        for area in self.merged(band):
            reaches[area.left] = max(area.right, reaches.get(area.left, 0))
        strips: list[CellBlock] = []
        reach = -2
        for x in columns:
            if x > reach + 1:
                strips.append(CellBlock([], x, x))
            strips[-1].right = x
            reach = max(reach, reaches.get(x, x))
        lefts = [strip.left for strip in strips]
        for y in band.rows:
            row = self._grid.rows[y]
            for strip in strips[: bisect_left(lefts, len(row))]:
                if any(row[strip.left : strip.right + 1]):
                    strip.rows.append(y)
        joined = strips[:1]
        for strip in strips[1:]:
            last = joined[-1]
            if self._extends(last, strip):
                joined[-1] = CellBlock(sorted({*last.rows, *strip.rows}), last.left, strip.right)
            else:
                joined.append(strip)
        return joined

    def _extends(self, before: CellBlock, strip: CellBlock) -> bool:
        """Whether the strip is more columns of the same rows."""
        shared = len(set(before.rows).intersection(strip.rows))
        if (
            min(len(before.rows), len(strip.rows)) == 1
            and max(len(before.rows), len(strip.rows)) > 2
        ):
            return False  # a note beside a table
        if before.left == before.right or strip.left == strip.right:
            return 2 * shared >= min(len(before.rows), len(strip.rows))
        below = strip.rows[bisect_right(strip.rows, before.rows[-1]) :]
        if len(below) > MAX_TOTAL_ROWS or 2 * shared < len(before.rows):
            return False
        if below and (shared < len(before.rows) or not self._is_total(strip, below[0])):
            return False
        strip = CellBlock(strip.rows[: len(strip.rows) - len(below)], strip.left, strip.right)
        return self._has_row_labels(before) and not self._has_row_labels(strip)

    def _is_total(self, block: CellBlock, y: int) -> bool:
        """A row that is less full than the one above, or has a name where that has a figure."""
        values, above = (
            self.values(block, y),
            self.values(block, block.rows[block.rows.index(y) - 1]),
        )
        return len(values) < len(above) or (is_figure(above[0]) and not is_figure(values[0]))

    def _has_row_labels(self, block: CellBlock) -> bool:
        first = [self._grid.text(y, block.left) for y in block.rows[1:ROWS_TO_JUDGE]]
        return 2 * sum(bool(text) and not _FIGURE.fullmatch(text) for text in first) > len(first)


def _are_names(values: list[str]) -> bool:
    """Of columns, and not figures or remarks such as "Date: 4 May"."""
    return not has_data(values) and not any(":" in value or "：" in value for value in values)


def has_data(values: list[str]) -> bool:
    """Figures other than years, which are as often the names of columns."""
    return any(is_figure(value) and not _YEAR.fullmatch(value) for value in values)


def is_figure(text: str) -> bool:
    """A number, an amount, a date or a time, as displayed."""
    return bool(_FIGURE.fullmatch(text))
