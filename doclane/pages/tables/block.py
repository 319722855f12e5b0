"""Write out the cells of a table that has been found, and say what may be wrong with it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.metadata import Mark
from doclane.pages.result import Block, Grid, GridCell
from doclane.pages.roles import block_of
from doclane.pages.tables.cells import DraftCell, DraftTable, cell_text
from doclane.pages.tables.header_rows import count_header_rows
from doclane.pages.tables.likeness import SURE
from doclane.pages.tables.neighbours import has_text_beside_pairs
from doclane.pages.tables.values import is_amount, is_broken_number
from doclane.pages.text import shifted

LAST_LINE = 1.5  # ems over the foot of the table


def table_block(table: DraftTable, fills: Sequence[Box] = ()) -> Block:
    block = block_of("table", table.lines)
    block.box = Box.around([table.box, block.box])
    block.bold = all(line.bold for cell in table.cells if cell.row == 0 for line in cell.lines)
    height = table.row_count
    cells = [
        _finished(cell, table if cell.row + cell.rows == height else None)
        for cell in table.cells
        # Those that are blank at either end may be parts of cells on other pages.
        if cell.lines or cell.tables or cell.rows > 1 or cell.columns > 1 or not cell.row
    ]
    block.grid = Grid(cells, count_header_rows(table, fills), table.edges, table.ruled)
    block.doubt = _doubt(table, block.grid.header_rows)
    return block


def _finished(cell: DraftCell, ended: DraftTable | None) -> GridCell:
    """`ended` is the table, for a cell of its last row."""
    text, marks = cell_text(cell.lines, cell.box.width)
    done = GridCell(cell.row, cell.column, cell.box, text, cell.rows, cell.columns, marks)
    if cell.tables:
        done.blocks = list(_nested_blocks(cell))
        done.text, done.marks = joined_text(done.blocks)
    elif ended and cell.lines:
        done.room = _room(cell, ended)
    return done


def _room(cell: DraftCell, table: DraftTable) -> float | None:
    last = max(cell.lines, key=lambda line: (round(line.bottom), line.right))
    if table.box.bottom - last.bottom > LAST_LINE * last.size:
        return None
    left, right = table.edges[cell.column], table.edges[cell.column + cell.columns]
    start = min(line.left for line in cell.lines if line.bottom > last.top + last.size / 2)
    return round((right - left - (last.right - start)) / last.size, 2)


def _nested_blocks(cell: DraftCell) -> Iterator[Block]:
    rest = cell.lines
    for inner in [*sorted(cell.tables, key=lambda table: table.box.top), None]:
        before = [line for line in rest if not inner or line.top < inner.box.top]
        rest = [line for line in rest if line not in before]
        if before:
            block = block_of("text", before)
            block.text, block.marks = cell_text(before, cell.box.width)
            yield block
        if inner:
            yield table_block(inner)


def joined_text(blocks: Sequence[Block]) -> tuple[str, list[Mark]]:
    """A line for each paragraph, and for each row of a table."""
    text = ""
    marks: list[Mark] = []
    for block in blocks:
        row = -1
        cells = block.grid.cells if block.grid else [GridCell(0, 0, block.box, block.text)]
        for cell in (cell for cell in cells if cell.text):
            text += "" if not text else " " if cell.row == row else "\n"
            marks += shifted(cell.marks or block.marks, len(text))
            text, row = text + cell.text, cell.row
    return text, marks


def _doubt(table: DraftTable, header_rows: int) -> str:
    body = [cell for cell in table.cells if cell.row >= header_rows]
    if any(_holds_several_amounts(cell) for cell in body if len(cell.lines) > 1):
        return "a cell of a table holds several numbers"
    if table.unsure_rows:
        return "a table's rows are uncertain"
    if not table.ruled and (_has_uncertain_columns(body) or any(map(_is_overprinted, table.cells))):
        return "a table's columns are uncertain"
    is_unsure = table.chance < SURE and not table.ruled  # a form's grid is odd, but it is drawn
    if not (table.ruled or table.lines[0].style.font) and has_text_beside_pairs(table):
        return "blocks that stand side by side may have been taken for one table"
    return "text in columns was taken for a table" if is_unsure else ""


def _holds_several_amounts(cell: DraftCell) -> bool:
    return any(
        is_amount(a.text)
        and is_amount(b.text)
        and b.text[0] != "("
        and not is_broken_number(a.text, b.text)
        for a, b in pairwise(cell.lines)
    )


def _is_overprinted(cell: DraftCell) -> bool:
    """Texts that are too wide for their columns run into one another."""
    runs = (pair for line in cell.lines for pair in pairwise(line.runs)) if cell.columns > 1 else ()
    return any(after.right < before.right - before.size for before, after in runs)


def _has_uncertain_columns(body: list[DraftCell]) -> bool:
    """Words run over a gutter in rows that have other cells too. One word may span columns."""
    rows = [cell.row for cell in body]
    wide = (cell for cell in body if cell.columns > 1 and rows.count(cell.row) > 1)
    return sum(len(cell.lines) > 1 or " " in cell.lines[0].text for cell in wide) > 1
