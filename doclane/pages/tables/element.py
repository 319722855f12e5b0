"""Make a table element of the cells of all its parts."""

from dataclasses import replace

from doclane.document.elements import Cell, Element, Paragraph, Span, Table
from doclane.pages.bidi import reads_backwards
from doclane.pages.text import without_usual_type
from doclane.pages.whole import Whole


def table_element(whole: Whole, header_rows: int, width: int) -> Element:
    width = max([width, *(cell.column + cell.columns for _, cell in whole.cells)])
    rows = [[""] * width for _ in range(whole.row_count)]
    spans, cells = [], []
    placed = whole.cells
    if reads_backwards("".join([cell.text for _, cell in placed])):  # it starts on the right
        placed = [(page, replace(c, column=width - c.column - c.columns)) for page, c in placed]
        placed.sort(key=lambda entry: (entry[1].row, entry[1].column))
    for page, cell in placed:
        rows[cell.row][cell.column] = cell.text
        if cell.rows > 1 or cell.columns > 1:
            spans.append(
                Span(row=cell.row, column=cell.column, rows=cell.rows, columns=cell.columns)
            )
        if cell.text:
            cells.append(Cell(row=cell.row, column=cell.column, page=page, bbox=cell.box))
            in_header = cell.row < header_rows
            if cell.marks and (marks := without_usual_type(cell.marks, cell.text, in_header)):
                cells[-1]["marks"] = marks
    if len(rows) == 1 and len(cells) < 3:  # boxes side by side, which no other page continued
        return Paragraph(text=" ".join(filter(None, rows[0])))
    return Table.of(rows, header_rows=header_rows, spans=spans, cells=cells)
