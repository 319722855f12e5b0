"""Make a table from cells that know their places."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from doclane.converters.common.flow.clauses import as_clauses
from doclane.converters.common.flow.fitting import joined, without_outline
from doclane.converters.common.limits import CellBudget
from doclane.document.elements import Cell, Element, Image, ListItem, Span, Table

PROSE_BYTES = 80

_AMOUNT = re.compile(r"(?!(19|20)\d\d$)[-\d.,%]+")  # a year may name a column


@dataclass(slots=True)
class GridCell:
    """A cell's content, position and span."""

    row: int
    column: int
    blocks: list[Element]
    rows: int = 1
    columns: int = 1


def build_table(budget: CellBudget, cells: Sequence[GridCell], header_rows: int) -> list[Element]:
    """Nothing for a table with nothing in it. `header_rows` counts as the cells' rows do.

    Rows and columns in which no cell starts are dropped. Word makes such columns wherever the
    borders of two rows miss each other by a hair.
    """
    if not any(cell.blocks for cell in cells):
        return []
    row_starts = sorted({cell.row for cell in cells})
    column_starts = sorted({cell.column for cell in cells})
    budget.spend(len(row_starts) * len(column_starts))
    header_rows = max(bisect_left(row_starts, header_rows), 1)
    rows = [[""] * len(column_starts) for _ in row_starts]
    spans: list[Span] = []
    details: list[Cell] = []
    for cell in cells:
        y, x = bisect_left(row_starts, cell.row), bisect_left(column_starts, cell.column)
        if cell.rows > 1 or cell.columns > 1:
            down = bisect_left(row_starts, cell.row + cell.rows) - y
            across = bisect_left(column_starts, cell.column + cell.columns) - x
            if down > 1 or across > 1:
                spans.append(Span(row=y, column=x, rows=down, columns=across))
            # The header takes in what its cells reach, and the row under a title across the top.
            is_title = y == 0 and across == len(column_starts) > 1 and len(rows) > 2
            if is_title and cell.blocks and _names_columns(cells, cell.row + cell.rows):
                header_rows = max(header_rows, down + 1)
            elif y < header_rows < y + down < len(rows):
                header_rows = y + down
        if cell.blocks:
            rows[y][x] = _fill(cell.blocks, y, x, details)
    return [Table.of(rows, header_rows=header_rows, spans=spans, cells=details)]


def build_sections(
    budget: CellBudget, cells: Sequence[GridCell], header_rows: int
) -> list[Element]:
    """A table that opens with a heading across its width is cut at each such row."""
    filled = groupby((cell for cell in cells if cell.blocks), key=lambda cell: cell.row)
    if clauses := as_clauses([cell.blocks for cell in row] for _, row in filled):
        return clauses
    if _is_column_of_prose(cells):
        return [block for cell in cells for block in cell.blocks]
    if len(cells) < 2 or not _is_heading_row(cells, 0):
        return build_table(budget, cells, header_rows)
    starts = [index for index in range(len(cells)) if _is_heading_row(cells, index)]
    elements: list[Element] = []
    for start, end in pairwise([*starts, len(cells)]):
        elements += cells[start].blocks
        rest = cells[start + 1 : end]
        elements += rest[0].blocks if len(rest) == 1 else build_table(budget, rest, header_rows)
    return elements


def _is_column_of_prose(cells: Sequence[GridCell]) -> bool:
    """As pasting from a web page or a sheet leaves it. A real table opens with a short header."""
    if not cells or any(cell.column for cell in cells):
        return False
    sizes = [sum(len(block.text.encode()) for block in cell.blocks) for cell in cells]
    return min(sizes[0], median(sizes)) > PROSE_BYTES


def _is_heading_row(cells: Sequence[GridCell], index: int) -> bool:
    cell = cells[index]
    is_alone = [other.row for other in cells[max(index - 1, 0) : index + 2]].count(cell.row) == 1
    return is_alone and not cell.column and [block.type for block in cell.blocks] == ["heading"]


def _names_columns(cells: Sequence[GridCell], row: int) -> bool:
    blocks = (block for cell in cells if cell.row == row for block in cell.blocks)
    return all(block.type == "paragraph" and not _AMOUNT.fullmatch(block.text) for block in blocks)


def _fill(blocks: list[Element], row: int, column: int, details: list[Cell]) -> str:
    """The cell's text. What it has beyond that is added to `details`."""
    if len(blocks) == 1 and blocks[0].type == "paragraph" and not blocks[0].metadata:
        return blocks[0].text
    text, marks = joined(blocks)
    # One numbered line, as in a column of row numbers, needs no list around it.
    is_line = len(blocks) == 1 and "label" in blocks[0].metadata
    if not is_line and any(isinstance(block, Table | ListItem | Image) for block in blocks):
        details.append(Cell(row=row, column=column, blocks=without_outline(blocks)))
    elif marks:
        details.append(Cell(row=row, column=column, marks=marks))
    return text
