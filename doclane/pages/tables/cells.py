"""A table while it is being found: its cells still hold their lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.metadata import Mark
from doclane.pages.lines import Line, group_rows, join_lines, split_line
from doclane.pages.patterns import BULLET, NUMBER
from doclane.pages.result import Grid, GridCell
from doclane.pages.text import compose, concatenate, shifted

MAX_HEADER_ROWS = 4


@dataclass(slots=True)
class DraftCell:
    """A cell of a table that is being found, with the lines that fall in it."""

    row: int
    column: int
    box: Box
    rows: int = 1
    columns: int = 1
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class DraftTable:
    """A table that is being found, before the text of its cells is written out."""

    box: Box
    cells: list[DraftCell]
    edges: list[float]
    ruled: bool
    header_rows: int = 0  # if its rules show it

    @property
    def lines(self) -> list[Line]:
        return [line for cell in self.cells for line in cell.lines]

    @property
    def row_count(self) -> int:
        return max(cell.row + cell.rows for cell in self.cells)


def finish_grid(table: DraftTable) -> Grid:
    header_rows = table.header_rows or _header_rows(table)
    cells = []
    for cell in table.cells:
        if cell.lines or cell.rows > 1 or cell.columns > 1:
            text, marks = cell_text(cell.lines)
            cells.append(
                GridCell(cell.row, cell.column, cell.box, text, cell.rows, cell.columns, marks)
            )
    return Grid(cells, header_rows, table.edges, table.ruled)


def _header_rows(table: DraftTable) -> int:
    """The first row, and those that its merged cells reach into or stand over."""
    count = 1
    for cell in table.cells:
        if cell.row < count:
            is_group = 1 < cell.columns < len(table.edges) - 1
            count = max(count, cell.row + cell.rows + is_group)
    return count if count <= min(MAX_HEADER_ROWS, table.row_count - 1) else 1


def cell_text(lines: Sequence[Line]) -> tuple[str, list[Mark]]:
    if len(lines) < 2:
        return compose(lines)
    text = ""
    marks: list[Mark] = []
    for line in map(join_lines, group_rows(lines)):
        more, more_marks = compose([line])
        if text and BULLET.match(more):
            text, marks = f"{text}\n{more}", [*marks, *shifted(more_marks, len(text) + 1)]
        elif _is_broken_number(text, more):
            text, marks = text + more, [*marks, *shifted(more_marks, len(text))]
        else:
            text, marks = concatenate(text, marks, more, more_marks)
    return text, marks


def _is_broken_number(head: str, tail: str) -> bool:
    """A narrow cell wraps 1,234,567.89 wherever it must."""
    if "," not in head or not NUMBER.fullmatch(head) or not NUMBER.fullmatch(tail):
        return False
    whole, _, decimals = (head + tail).partition(".")
    groups = whole.split(",")[1:]
    return all(len(group) == 3 for group in groups) and len(decimals) <= 2


def draft_of(grid: Grid, box: Box, lines: Sequence[Line]) -> DraftTable:
    """Fill the cells that a table model found with the lines that lie in them."""
    cells = [DraftCell(c.row, c.column, c.box, c.rows, c.columns) for c in grid.cells]
    for line in lines:
        middle = (line.top + line.bottom) / 2
        level = sorted(cell.box for cell in cells if cell.box.top <= middle <= cell.box.bottom)
        cuts = [(a.right + b.left) / 2 for a, b in pairwise(level)]
        cuts = [cut for cut in cuts if line.left + line.size < cut < line.right - line.size]
        for piece in split_line(line, sorted(cuts)):
            min(cells, key=lambda cell: _distance(cell.box, piece.box)).lines.append(piece)
    return DraftTable(
        box, cells, grid.edges or column_edges(grid, box), grid.ruled, grid.header_rows
    )


def column_edges(grid: Grid, box: Box) -> list[float]:
    edges = [box.left]
    for column in range(1, max(cell.column + cell.columns for cell in grid.cells)):
        lefts = sorted(cell.box.left for cell in grid.cells if cell.column == column)
        edges.append(max(lefts[len(lefts) // 2] if lefts else 0, edges[-1]))
    return [*edges, box.right]


def _distance(cell: Box, line: Box) -> float:
    x, y = (line.left + line.right) / 2, (line.top + line.bottom) / 2
    if cell.holds_centre(line):
        return 0
    return max(cell.left - x, x - cell.right, 0) + max(cell.top - y, y - cell.bottom, 0)
