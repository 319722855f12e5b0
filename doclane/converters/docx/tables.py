"""Tables, with Word's three ways of merging cells."""

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.table import GridCell, build_sections
from doclane.converters.common.ooxml.markup import W, child, integer
from doclane.converters.docx.context import DocxContext, ReadBlocks
from doclane.converters.docx.markup import VAL, is_on, unwrapped, value
from doclane.document.elements import Element

MAX_TABLE_DEPTH = 12  # deeper ones give their cells' content in turn; JSON readers limit depth

ROW, CELL, CELL_PROPERTIES = W + "tr", W + "tc", W + "tcPr"
_SPAN, _DOWN, _ACROSS, _DELETED = W + "gridSpan", W + "vMerge", W + "hMerge", W + "cellDel"


def read_table(table: Node, context: DocxContext, read_blocks: ReadBlocks) -> list[Element]:
    cells: list[GridCell] = []
    above: dict[int, GridCell] = {}
    rows = header_rows = 0
    for row in unwrapped(table):
        if row.tag != ROW:
            continue
        properties, skipped = child(row, W + "trPr"), 0
        if properties is not None and len(properties):
            if child(properties, W + "del") is not None:
                continue
            skipped = max(integer(value(properties, "gridBefore")), 0)
            header_rows += header_rows == rows and is_on(properties, "tblHeader")
        count = len(cells)
        above = _read_row(row, (rows, skipped), above, cells, read_blocks)
        if _is_hidden(properties, cells[count:]):
            del cells[count:]
            above = {x: cell for x, cell in above.items() if cell.row < rows}
        rows += 1
    if context.nesting >= MAX_TABLE_DEPTH:
        message = f"Tables nested more than {MAX_TABLE_DEPTH} deep are given as paragraphs."
        context.main.conversion.warn("table_flattened", message)
    elif len(cells) > 1:  # a table of one cell is only a frame around its content
        return build_sections(context.main.conversion.budget, cells, header_rows)
    return [block for cell in cells for block in cell.blocks]


def _is_hidden(properties: Node | None, cells: list[GridCell]) -> bool:
    return not any(cell.blocks for cell in cells) and is_on(properties, "hidden")


def _read_row(
    row: Node,
    start: tuple[int, int],
    above: dict[int, GridCell],
    cells: list[GridCell],
    read_blocks: ReadBlocks,
) -> dict[int, GridCell]:
    """Add the row's cells to `cells`. Returns, by column, those that the next row may carry on."""
    y, x = start
    reaching: dict[int, GridCell] = {}
    left = None
    for node in unwrapped(row):
        if node.tag != CELL or (merging := _merging(node)) is None:
            continue
        span, continues_down, continues_across = merging
        blocks = read_blocks(node)
        cell = above.get(x) if continues_down else None
        if continues_across and left is not None:
            cell = left
            if cell.row == y:
                cell.columns += span
        elif cell is not None and (cell.columns == span or is_on(node, "tcPr", "hMerge")):
            cell.rows += 1
            reaching[x] = cell
        else:
            cell = reaching[x] = GridCell(y, x, blocks, columns=span)
            cells.append(cell)
        # Word hides what a covered cell holds. Most often that is a copy; the rest is kept.
        if blocks and blocks is not cell.blocks and not _is_copy(blocks, cell.blocks):
            cell.blocks.extend(blocks)
        left = cell
        x += span
    return reaching


def _is_copy(blocks: list[Element], original: list[Element]) -> bool:
    pairs = zip(blocks, original, strict=True)
    return len(blocks) == len(original) and all(a.text and a.text == b.text for a, b in pairs)


def _merging(cell: Node) -> tuple[int, bool, bool] | None:
    """Its width, and whether it carries on the cell above or to the left. None if deleted."""
    span, down, across = 1, False, False
    properties = child(cell, CELL_PROPERTIES)
    for node in () if properties is None else properties:
        tag = node.tag
        if tag == _SPAN:
            span = max(integer(node.get(VAL), 1), 1)
        elif tag == _DOWN:
            down = node.get(VAL) != "restart"
        elif tag == _ACROSS:
            across = node.get(VAL) != "restart"
        elif tag == _DELETED:
            return None
    return span, down, across
