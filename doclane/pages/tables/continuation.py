"""Join the parts of a table that a page break or a blank row divided."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from doclane.pages.result import Block, Grid, GridCell, PageResult
from doclane.pages.tables.cut_rows import join_cut_cells
from doclane.pages.tables.values import is_quantity, is_value
from doclane.pages.whole import Whole

SAME_EDGE = 6.0
BLANK_ROW = 3.5  # ems
SHARED_EDGES = 0.7  # of those of the part that has fewer
LOW_ON_PAGE = 0.6  # a table that ends above this share of the page had room to go on
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|'d|\.)|续表|[（(]续|续[上下前]|[接转][上下]页")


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
    if page is last_page and _follows_blank_row(head, last, block, grid):
        table.parts.append((page, block))
        add_rows(table, page, grid.cells)
        return True
    if page.page.number != last_page.page.number + 1:
        return False
    repeated = _repeated_rows(head, grid.cells)
    if not repeated:
        is_marked = (block.bold and table.first.bold) or _heads_figures(grid)
        had_room = last.box.bottom < LOW_ON_PAGE * last_page.height and (
            last_page.height - last.box.bottom > _first_row_height(grid) + 0.2 * last_page.height
        )
        if (is_marked and grid.header_rows > 0) or had_room:
            return False
    cells = _in_drawn_columns(table, head, grid) or _in_columns_of(head, grid, bool(repeated))
    if cells is None:
        return False
    table.parts.append((page, block))
    if cells := [cell for cell in cells if cell.row >= repeated]:
        cells = join_cut_cells(table, cells, block)
    add_rows(table, page, cells)
    return True


def _follows_blank_row(head: Grid, last: Block, block: Block, grid: Grid) -> bool:
    """Figures in the columns of the statement just over them have its headings."""
    is_under = 0 < block.box.top - last.box.bottom < BLANK_ROW * block.size
    if not is_under or grid.header_rows or not head.header_rows or grid.ruled or head.ruled:
        return False
    return len(grid.edges) == len(head.edges) > 3 and all(
        not cell.text
        or not cell.column
        or (is_value(cell.text) and bisect_left(head.edges, cell.box.centre[0]) == cell.column + 1)
        for cell in grid.cells
    )


def _heads_figures(grid: Grid) -> bool:
    """Whether its header has words over each column of figures. A row of data would have some."""
    if grid.ruled:
        return False  # its rules tell whether it has the same columns
    figures = {c.column for c in grid.cells if c.row == grid.header_rows and is_quantity(c.text)}
    over = [c.text for c in grid.cells if c.row < grid.header_rows and c.column in figures]
    return len({text for text in over if text}) > 1 and not any(map(is_value, over))


def _first_row_height(grid: Grid) -> float:
    return max([cell.box.height for cell in grid.cells if cell.row == 0], default=0)


def _in_drawn_columns(table: Whole, head: Grid, grid: Grid) -> list[GridCell] | None:
    """The grid's cells in the table's columns, to which it may add some of its own."""
    shift = head.edges[0] - grid.edges[0]  # facing pages have different margins
    if not (head.ruled and grid.ruled) or abs(head.edges[-1] - grid.edges[-1] - shift) > SAME_EDGE:
        return None
    theirs = [_snapped(edge + shift, head.edges) for edge in grid.edges]
    new = set(theirs) - set(head.edges)
    fewer = min(len(theirs), len(head.edges)) - 2
    if len(set(theirs)) < len(theirs) or len(theirs) - len(new) - 2 < SHARED_EDGES * fewer:
        return None
    if new and len(theirs) == len(head.edges) and len(grid.cells) >= len(theirs) - 1 == _most(head):
        return None  # the same columns, made wider or narrower to fit this page's text
    edges = sorted({*head.edges, *new})
    if new:
        _move([cell for _, cell in table.cells], head.edges, edges)
        head.edges = edges
    cells = [replace(cell) for cell in grid.cells]
    _move(cells, theirs, edges)
    return cells


def _most(grid: Grid) -> int:
    """The most cells that stand in one row."""
    return max(Counter(cell.row for cell in grid.cells).values(), default=0)


def _snapped(edge: float, edges: Sequence[float]) -> float:
    nearest = min(edges, key=lambda other: abs(other - edge))
    return nearest if abs(nearest - edge) < SAME_EDGE else edge


def _move(cells: Sequence[GridCell], old: Sequence[float], new: list[float]) -> None:
    places = [new.index(edge) for edge in old]
    for cell in cells:
        start, end = places[cell.column], places[cell.column + cell.columns]
        cell.column, cell.columns = start, end - start


def _in_columns_of(head: Grid, grid: Grid, has_same_header: bool) -> list[GridCell] | None:
    """The grid's cells in the columns of the table's first part, if they fit those."""
    ours, theirs = head.edges, grid.edges
    width, shift = ours[-1] - ours[0], ours[0] - theirs[0]
    if len(ours) == len(theirs):
        drifts = [abs(a - b - shift) for a, b in zip(ours, theirs, strict=True)]
        drift = max(drifts if grid.ruled else drifts[:-1])  # else it ends with its longest text
        return grid.cells if drift < 0.15 * width or has_same_header else None
    if grid.ruled or len(theirs) > len(ours) or abs(shift) > 0.5 * width:
        return None
    # Columns that are blank on this page leave no trace, so each goes where its text stands.
    middles: dict[int, float] = {}
    for cell in grid.cells:
        if cell.columns == 1:
            middles.setdefault(cell.column, cell.box.centre[0])
    moved = {column: bisect_left(ours[1:-1], middle) for column, middle in middles.items()}
    if len(set(moved.values())) < len(theirs) - 1:
        return None
    cells = [replace(cell, column=moved[cell.column]) for cell in grid.cells]
    blank = set(range(len(ours) - 1)) - set(moved.values())
    return [part for cell in cells for part in _with_figure_apart(cell, ours, blank)]


def _with_figure_apart(cell: GridCell, edges: list[float], blank: set[int]) -> list[GridCell]:
    """With no header over them, a figure and the words that touch it pass for one cell."""
    figure, _, words = cell.text.partition(" ")
    box, edge = cell.box, edges[cell.column]
    if cell.column - 1 not in blank or cell.marks or not (words and is_value(figure)):
        return [cell]
    if box.left > edge - SAME_EDGE / 2:
        return [cell]
    return [
        replace(cell, text=figure, box=box._replace(right=edge), column=cell.column - 1, columns=1),
        replace(cell, text=words, box=box._replace(left=edge)),
    ]


def _repeated_rows(head: Grid, cells: Sequence[GridCell]) -> int:
    def wording(cells: Sequence[GridCell], row: int) -> str:
        return "".join("".join(cell.text.split()) for cell in cells if cell.row == row)

    count = 0
    while (
        count < head.header_rows + 2 and wording(cells, count) == wording(head.cells, count) != ""
    ):
        count += 1
    return count
