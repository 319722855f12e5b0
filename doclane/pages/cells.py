"""A table while it is being found: its cells still hold their lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from doclane.document.metadata import BBox, Mark
from doclane.pages.geometry import holds_centre
from doclane.pages.lines import Line, group_rows, join_lines, split_line
from doclane.pages.patterns import BULLET, NUMBER
from doclane.pages.result import Grid, GridCell
from doclane.pages.text import compose, concatenate, shifted

MAX_HEADER_ROWS = 4


@dataclass(slots=True)
class DraftCell:
    row: int
    column: int
    box: BBox
    rows: int = 1
    columns: int = 1
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class DraftTable:
    box: BBox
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


def draft_of(grid: Grid, box: BBox, lines: Sequence[Line]) -> DraftTable:
    """Fill the cells that a table model found with the lines that lie in them."""
    cells = [DraftCell(c.row, c.column, c.box, c.rows, c.columns) for c in grid.cells]
    for line in lines:
        middle = (line.top + line.bottom) / 2
        level = sorted(cell.box for cell in cells if cell.box[1] <= middle <= cell.box[3])
        cuts = [(a[2] + b[0]) / 2 for a, b in pairwise(level)]
        cuts = [cut for cut in cuts if line.left + line.size < cut < line.right - line.size]
        for piece in split_line(line, sorted(cuts)):
            min(cells, key=lambda cell: _distance(cell.box, piece.box)).lines.append(piece)
    return DraftTable(
        box, cells, grid.edges or column_edges(grid, box), grid.ruled, grid.header_rows
    )


def column_edges(grid: Grid, box: BBox) -> list[float]:
    edges = [box[0]]
    for column in range(1, max(cell.column + cell.columns for cell in grid.cells)):
        lefts = sorted(cell.box[0] for cell in grid.cells if cell.column == column)
        edges.append(max(lefts[len(lefts) // 2] if lefts else 0, edges[-1]))
    return [*edges, box[2]]


def _distance(cell: BBox, line: BBox) -> float:
    x, y = (line[0] + line[2]) / 2, (line[1] + line[3]) / 2
    if holds_centre(cell, line):
        return 0
    return max(cell[0] - x, x - cell[2], 0) + max(cell[1] - y, y - cell[3], 0)
