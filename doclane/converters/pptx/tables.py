"""A slide's table. Every place has a cell in the file, even those that a merged cell covers."""

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.table import GridCell, build_table
from doclane.converters.common.ooxml.markup import ON, A, child, integer
from doclane.converters.common.ooxml.part import Part
from doclane.converters.pptx.text import read_text
from doclane.document.elements import Element


def read_table(table: Node, part: Part) -> list[Element]:
    cells: list[GridCell] = []
    reaching: dict[int, GridCell] = {}  # by column, the last cell to cover it
    for y, row in enumerate(table.iterchildren(A + "tr")):
        for x, node in enumerate(row.iterchildren(A + "tc")):
            blocks = read_text(child(node, A + "txBody"), part)
            owners = (reaching.get(x), reaching.get(x - 1))
            owner = next((cell for cell in owners if cell and _covers(cell, y, x)), None)
            is_merged = node.get("hMerge") in ON or node.get("vMerge") in ON
            if owner is None:
                rows, columns = (max(integer(node.get(n)), 1) for n in ("rowSpan", "gridSpan"))
                owner = GridCell(y, x, blocks, rows, columns)
                cells.append(owner)
            elif not is_merged:  # PowerPoint shows nothing of a cell that says it is covered
                owner.blocks.extend(blocks)
            reaching[x] = owner
    return build_table(part.conversion.budget, cells, header_rows=1)


def _covers(cell: GridCell, y: int, x: int) -> bool:
    return y < cell.row + cell.rows and x < cell.column + cell.columns
