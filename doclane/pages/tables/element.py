"""Make a table element of the cells of all its parts."""

from collections.abc import Sequence
from dataclasses import replace

from doclane.document.elements import Cell, Element, Paragraph, Span, Table
from doclane.pages.bidi import reads_backwards
from doclane.pages.result import Block, Grid, GridCell
from doclane.pages.text import without_usual_type


def table_element(grid: Grid, placed: Sequence[tuple[int, GridCell]]) -> Element:
    """`grid` is that of the first part, and `placed` has the cells of all, with their pages."""
    width = max([len(grid.edges) - 1, *(cell.column + cell.columns for _, cell in placed)])
    height = max([cell.row + cell.rows for _, cell in placed], default=1)
    header_rows = grid.header_rows if height > 1 else 0  # no later page gave it a body
    if reads_backwards("".join([cell.text for _, cell in placed])):  # it starts on the right
        placed = [(page, replace(c, column=width - c.column - c.columns)) for page, c in placed]
        placed = sorted(placed, key=lambda entry: (entry[1].row, entry[1].column))
    rows = [[""] * width for _ in range(height)]
    spans, cells = [], []
    for page, cell in placed:
        rows[cell.row][cell.column] = cell.text
        if cell.rows > 1 or cell.columns > 1:
            spans.append(
                Span(row=cell.row, column=cell.column, rows=cell.rows, columns=cell.columns)
            )
        if cell.text:
            cells.append(_details(cell, page, cell.row < header_rows))
    if height == 1 and len(cells) < 3 and not any("blocks" in cell for cell in cells):
        # Boxes side by side, which no other page continued.
        return Paragraph(text="\n".join(filter(None, rows[0])))
    return Table.of(rows, header_rows=header_rows, spans=spans, cells=cells)


def _details(cell: GridCell, page: int, in_header: bool) -> Cell:
    details = Cell(row=cell.row, column=cell.column, page=page, bbox=cell.box)
    if cell.blocks:
        details["blocks"] = [_nested(block, page) for block in cell.blocks]
    elif cell.marks and (marks := without_usual_type(cell.marks, cell.text, in_header)):
        details["marks"] = marks
    return details


def _nested(block: Block, page: int) -> Element:
    if block.grid:
        element = table_element(block.grid, [(page, cell) for cell in block.grid.cells])
    else:
        element = Paragraph(text=block.text, metadata={"marks": block.marks} if block.marks else {})
    element.page, element.bbox = page, block.bbox
    return element
