"""How each block is aligned, and how wide its column or cell is."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.markup import Text
from doclane.operations.translate.pdf.blocks import Alignment, SourceBlock
from doclane.operations.translate.pdf.inline import style_of
from doclane.operations.translate.pdf.regions import SourceRegion
from doclane.operations.translate.pdf.space import Space

FLUSH = 0.2  # ems
CENTRED = 0.6
CELL_PADDING = 1.5  # points
LEAST_MARGIN = 0.04  # of the page's width
COLUMN_REACH = 12  # ems; a paragraph farther up or down may be in another layout
COLUMN_EMS = 12  # a narrower block says nothing of its column


class CellRoom(NamedTuple):
    """The space that the translation of a table's cell may take."""

    column: Box  # a cell without rules is only as wide as its text, but may use its column
    between: Box  # and the blank on either side of that


def cell_rooms(
    blocks: Sequence[SourceBlock], regions: Sequence[SourceRegion], viewer: Frame
) -> dict[SourceBlock, CellRoom]:
    """The blocks are all in one frame, and so are their rooms."""
    frame = Frame(viewer.crop, blocks[0].turns)
    tables: dict[int, dict[int, Box]] = {}
    for region in regions:
        if region.column is not None:
            box, columns = (
                viewer.turn_box(region.box, frame),
                tables.setdefault(id(region.element), {}),
            )
            columns[region.column] = Box.around([box, columns.get(region.column, box)])
    rooms = {}
    for block in (block for block in blocks if block.in_table):
        columns = tables.get(id(block.region.element), {})
        own = viewer.turn_box(block.region.box, frame)
        left, top, right, bottom = (
            own if block.region.column is None else columns[block.region.column]
        )
        before = max((box.right for box in columns.values() if box.right <= left + 1), default=left)
        after = min((box.left for box in columns.values() if box.left >= right - 1), default=right)
        rooms[block] = CellRoom(Box(left, top, right, bottom), Box(before, top, after, bottom))
    return rooms


def align(
    blocks: Sequence[SourceBlock], graphics: Space, extent: Box, cells: dict[SourceBlock, CellRoom]
) -> None:
    """`extent` is round all that the page shows. `cells` has the room of each block in a table."""
    columns = [
        (block.left, block.right, block.lines[0].baseline, block.lines[-1].baseline)
        for block in blocks
        if len(block.lines) > 1 and not block.in_table
        if block.right - block.left > COLUMN_EMS * block.size
    ]
    # A page of short lines is still as wide as equal margins make it. One with a banner that
    # reaches its edges still has margins.
    margin = max(min(extent.left, graphics.width - extent.right), LEAST_MARGIN * graphics.width)
    margins = Box(margin, extent.top, graphics.width - margin, extent.bottom)
    edges = [(block, block.left, block.right) for block in blocks]
    for block in blocks:
        if block in cells:
            walls = _walls(block, graphics, cells[block].column)
            low, high = _walls(block, graphics, cells[block].between)
            block.bounds = (
                min(low + CELL_PADDING, block.left),
                max(high - CELL_PADDING, block.right),
            )
            guess = _by_neighbours(block, edges) or _in_cell(block, walls)
        else:
            block.bounds = _column(block, columns, margins)
            guess = _on_page(block, edges, graphics, extent)
        block.alignment = _by_lines(block) or (
            "left" if block.label and guess != "centre" else guess
        )
        if block.label and block.alignment == "centre":
            block.pieces[0][:0] = [block.label, Text(" ", style_of(block.lines[0].glyphs[0]))]
            block.lines[0] = replace(
                block.lines[0], glyphs=block.label.glyphs + block.lines[0].glyphs
            )
            block.label = None


def _by_lines(block: SourceBlock) -> Alignment | None:
    lines, flush = block.lines, FLUSH * block.size
    if len(lines) < 2:
        return None
    lefts, rights = [line.left for line in lines], [line.right for line in lines]
    centres = [(line.left + line.right) / 2 for line in lines]
    # Quotation marks may hang into the margin, so a few lines that stand out say nothing.
    astray = sum(abs(left - median(lefts[1:])) > flush for left in lefts[len(lines) > 2 :])
    if astray > (len(lines) - 1) / 4:
        if _spread(centres) < CENTRED * block.size / 2:
            return "centre"
        # In a column, two ems at the left are more likely an indent.
        narrow = block.right - block.left < COLUMN_EMS * block.size and not block.in_table
        if _spread(rights) < flush and (narrow or _spread(lefts) > 3 * block.size):
            return "right"
    elif _spread(rights) < flush and block.in_table:
        return None
    edge = median(rights[:-1])
    even = sum(abs(right - edge) < flush for right in rights[:-1]) > 0.7 * (len(lines) - 1)
    reaches = len(lines) > 2 or abs(edge - block.bounds[1]) < flush
    return "justified" if even and reaches and not block.in_table else "left"


def _spread(values: Sequence[float]) -> float:
    return max(values) - min(values)


def _walls(block: SourceBlock, graphics: Space, room: Box) -> tuple[float, float]:
    _, top, _, bottom = block.lines[0].core
    left = graphics.reach_across(block.left, min(room.left, block.left), top, bottom)
    return left, graphics.reach_across(block.right, max(room.right, block.right), top, bottom)


def _in_cell(block: SourceBlock, walls: tuple[float, float]) -> Alignment:
    before, after = block.left - walls[0], walls[1] - block.right
    if abs(before - after) < CENTRED * block.size and min(before, after) > 0.3 * block.size:
        return "centre"
    return "right" if after < block.size < before - after else "left"


def _by_neighbours(
    block: SourceBlock, edges: list[tuple[SourceBlock, float, float]]
) -> Alignment | None:
    """Blocks of other widths, above and below, share the edge that a column is aligned on."""
    votes: dict[Alignment, int] = {"left": 0, "centre": 0, "right": 0}
    left, right, flush = block.left, block.right, FLUSH * block.size
    for other, its_left, its_right in edges:
        differs = abs(its_right - its_left - right + left) > 4 * flush
        if differs and other.region.element is block.region.element:
            votes["left"] += abs(its_left - left) < flush
            votes["right"] += abs(its_right - right) < flush
            votes["centre"] += abs(its_left + its_right - left - right) < 2 * flush
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > 1 else None


def _column(
    block: SourceBlock, columns: list[tuple[float, float, float, float]], extent: Box
) -> tuple[float, float]:
    left, right, y, slack = block.left, block.right, block.lines[0].baseline, block.size
    around = [c for c in columns if c[0] - 3 * slack <= left and right <= c[1] + slack]
    around = [c for c in around if max(c[2] - y, y - c[3]) < COLUMN_REACH * slack]
    if not around:
        return min(extent.left, left), max(extent.right, right)
    nearest = min(around, key=lambda column: max(column[2] - y, y - column[3]))
    alike = [c for c in around if abs(c[1] - nearest[1]) < 3 * slack]
    return min(nearest[0], left), max(right, *(c[1] for c in alike))


def _on_page(
    block: SourceBlock, edges: list[tuple[SourceBlock, float, float]], graphics: Space, extent: Box
) -> Alignment:
    size, right = block.size, block.right
    left = block.label.box.left if block.label else block.left
    y = block.lines[0].baseline
    if block.region.kind == "list_item":
        return "left"
    if any(-1 < left - end < size and abs(o.lines[-1].baseline - y) < 1 for o, _, end in edges):
        return "left"  # it goes on from the block before it
    walls = _walls(block, graphics, extent)
    fellows = sum(
        abs(its_left - block.left) < FLUSH * size and abs(its_right - right) > size
        for _, its_left, its_right in edges
    )
    if fellows < 2:
        for low, high in (block.bounds, (extent.left, extent.right), (0, graphics.width), walls):
            if abs(left + right - low - high) < 2 * CENTRED * size and left - low > size:
                return "centre"
    low, high = block.bounds
    at_edge = min(high - right, extent.right - right) < size and left > (low + high) / 2
    at_edge |= (
        sum(
            len(other.lines) == 1
            and abs(its_right - right) < FLUSH * size < abs(its_left - left) / 5
            for other, its_left, its_right in edges
        )
        >= 2
        and left > low + 2 * size
    )
    return "right" if at_edge and fellows < 2 else "left"
