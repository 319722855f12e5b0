"""Tables, with Word's three ways of merging cells."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.table import GridCell, build_sections
from doclane.converters.common.ooxml.markup import OFF, W, child, integer
from doclane.converters.common.unseen import UNKNOWN, Colour
from doclane.converters.docx.context import DocxContext, ReadBlocks
from doclane.converters.docx.grounds import SHADING, has_shading, shading
from doclane.converters.docx.markup import VAL, is_on, unwrapped, value
from doclane.document.elements import Element

MAX_TABLE_DEPTH = 12  # deeper ones give their cells' content in turn; JSON readers limit depth

ROW, CELL = W + "tr", W + "tc"
_SPAN, _DOWN, _ACROSS, _DELETED = W + "gridSpan", W + "vMerge", W + "hMerge", W + "cellDel"


class _CellFormat(NamedTuple):
    """A cell's width in columns, what it carries on, and its colour."""

    span: int = 1
    continues_down: bool = False
    continues_across: bool = False
    is_merged_across: bool = False  # as the first of such cells, too
    ground: Colour | None = None


_ReadCell = Callable[[Node], tuple[_CellFormat, list[Element]] | None]


def read_table(table: Node, context: DocxContext, read_blocks: ReadBlocks) -> list[Element]:
    cells: list[GridCell] = []
    above: dict[int, GridCell] = {}
    rows = header_rows = 0
    read_cell = _cell_reader(table, context, read_blocks)
    for tag, row in unwrapped(table):
        if tag != ROW:
            continue
        properties, skipped = child(row, W + "trPr"), 0
        if properties is not None and len(properties):
            if child(properties, W + "del") is not None:
                continue
            skipped = max(integer(value(properties, "gridBefore")), 0)
            header_rows += header_rows == rows and is_on(properties, "tblHeader")
        count = len(cells)
        above = _read_row(row, (rows, skipped), above, cells, read_cell)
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


def _cell_reader(table: Node, context: DocxContext, read_blocks: ReadBlocks) -> _ReadCell:
    outside, properties = context.ground, child(table, W + "tblPr")
    is_shaded = context.styles.shades_cells(value(properties, "tblStyle")) or any(
        map(has_shading, table.iter(W + "tblPr", W + "tblPrEx"))
    )
    floats = child(properties, W + "tblpPr") is not None
    usual = UNKNOWN if is_shaded or floats else outside
    format_of = cache(_cell_format)

    def read_cell(cell: Node) -> tuple[_CellFormat, list[Element]] | None:
        if (format := format_of(context.shared.of(cell))) is None:
            return None
        context.ground = usual if format.ground is None else format.ground
        blocks = read_blocks(cell)
        context.ground = outside
        return format, blocks

    return read_cell


def _is_hidden(properties: Node | None, cells: list[GridCell]) -> bool:
    return not any(cell.blocks for cell in cells) and is_on(properties, "hidden")


def _read_row(
    row: Node,
    start: tuple[int, int],
    above: dict[int, GridCell],
    cells: list[GridCell],
    read_cell: _ReadCell,
) -> dict[int, GridCell]:
    """Add the row's cells to `cells`. Returns, by column, those that the next row may carry on."""
    y, x = start
    reaching: dict[int, GridCell] = {}
    left = None
    for tag, node in unwrapped(row):
        if tag != CELL or (read := read_cell(node)) is None:
            continue
        (span, continues_down, continues_across, is_merged_across, _), blocks = read
        cell = above.get(x) if continues_down else None
        if continues_across and left is not None:
            cell = left
            if cell.row == y:
                cell.columns += span
        elif cell is not None and (cell.columns == span or is_merged_across):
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


def _cell_format(properties: Node | None) -> _CellFormat | None:
    """None if the cell is deleted."""
    span, down, across, merged, ground = 1, False, False, False, None
    for node in () if properties is None else properties:
        tag = node.tag
        if tag == _SPAN:
            span = max(integer(node.get(VAL), 1), 1)
        elif tag == _DOWN:
            down = node.get(VAL) != "restart"
        elif tag == _ACROSS:
            across, merged = node.get(VAL) != "restart", node.get(VAL) not in OFF
        elif tag == SHADING:
            ground = shading(node)
        elif tag == _DELETED:
            return None
    return _CellFormat(span, down, across, merged, ground)
