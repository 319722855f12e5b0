"""Join the parts of a table that a page break divided."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from doclane.pages.result import Block, Grid, GridCell, PageResult
from doclane.pages.whole import Whole

SAME_EDGE = 6.0
LOW_ON_PAGE = 0.6  # a table that ends above this share of the page had room to go on
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|'d|\.)|续表|[（(]续|续上")


def is_continuation_note(block: Block) -> bool:
    return block.lines <= 2 and bool(_CONTINUED.search(block.text))


def add_rows(table: Whole, page: PageResult, cells: Sequence[GridCell]) -> None:
    offset = table.row_count - min((cell.row for cell in cells), default=0)
    for cell in cells:
        table.cells.append(
            (page.page.number, replace(cell, row=cell.row + offset) if offset else cell)
        )
        table.row_count = max(table.row_count, cell.row + offset + cell.rows)


def extend_table(table: Whole, page: PageResult, block: Block, grid: Grid) -> bool:
    last_page, last = table.parts[-1]
    head = table.first.grid
    assert head
    if page.page.number != last_page.page.number + 1:
        return False
    cells = _in_columns_of(head, grid)
    if cells is None:
        return False
    repeated = _repeated_rows(head, cells)
    if not repeated:
        has_own_header = block.bold and table.first.bold and len({cell.row for cell in cells}) > 1
        if has_own_header or last.box.bottom < LOW_ON_PAGE * last_page.height:
            return False
    table.parts.append((page, block))
    add_rows(table, page, [cell for cell in cells if cell.row >= repeated])
    return True


def _in_columns_of(head: Grid, grid: Grid) -> list[GridCell] | None:
    """The grid's cells in the columns of the table's first part, if they fit those."""
    ours, theirs = head.edges, grid.edges
    width = ours[-1] - ours[0]
    shift = ours[0] - theirs[0]  # facing pages have different margins
    if head.ruled and grid.ruled:
        places = [
            min(range(len(ours)), key=lambda i: abs(ours[i] - edge - shift)) for edge in theirs
        ]
        fits = all(
            abs(ours[i] - edge - shift) < SAME_EDGE for i, edge in zip(places, theirs, strict=True)
        )
        if fits and len(set(places)) == len(places) and places[-1] == len(ours) - 1:
            return [
                replace(
                    c,
                    column=places[c.column],
                    columns=places[c.column + c.columns] - places[c.column],
                )
                for c in grid.cells
            ]
    if len(ours) == len(theirs):
        drift = max(abs(a - b - shift) for a, b in zip(ours, theirs, strict=True))
        return grid.cells if drift < 0.15 * width or _repeated_rows(head, grid.cells) else None
    if grid.ruled or len(theirs) > len(ours) or abs(shift) > 0.5 * width:
        return None
    # Columns that are blank on this page leave no trace, so each goes where its text stands.
    lefts: dict[int, float] = {}
    for cell in grid.cells:
        if cell.columns == 1:
            lefts.setdefault(cell.column, (cell.box.left + cell.box.right) / 2)
    moved = {column: bisect_left(ours[1:-1], middle) for column, middle in lefts.items()}
    if len(set(moved.values())) < len(theirs) - 1:
        return None
    return [replace(cell, column=moved[cell.column]) for cell in grid.cells]


def _repeated_rows(head: Grid, cells: Sequence[GridCell]) -> int:
    def wording(cells: Sequence[GridCell], row: int) -> str:
        return "".join("".join(cell.text.split()) for cell in cells if cell.row == row)

    count = 0
    while (
        count < head.header_rows + 2 and wording(cells, count) == wording(head.cells, count) != ""
    ):
        count += 1
    return count
