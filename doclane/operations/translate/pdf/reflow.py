"""Columns: blocks with nothing else between them, which can share their room."""

from collections.abc import Sequence
from functools import partial

from doclane.document.box import Box
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.pour import (
    Copy,
    Room,
    finish,
    rooms_of,
    set_baselines,
    span_of,
)
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.words import Row, break_rows

WIDEST_GAP = 4  # ems between two blocks of one column
_FIXED = ("page_header", "page_footer", "caption", "title", "cell", "table")


def columns_of(copies: Sequence[Copy], space: Space) -> list[list[Copy]]:
    rest = space.copy()
    movable = [copy for copy in copies if _may_move(copy.block)]
    for copy in movable:
        for box in copy.block.held:
            rest.release(box)
    rows = [
        (c.block, c.block.left, c.block.lines[0].core.top, c.block.lines[-1].baseline)
        for c in movable
    ]
    columns: list[list[Copy]] = []
    for copy in copies:
        above = columns[-1][-1].block if columns else None
        if (
            above
            and _follows(above, copy.block, rest)
            and not _has_neighbour((above, copy.block), rows)
        ):
            columns[-1].append(copy)
        else:
            columns.append([copy])
    return columns


def _may_move(block: SourceBlock) -> bool:
    return block.region.kind not in _FIXED and not block.lines[-1].leader


def _follows(above: SourceBlock, block: SourceBlock, rest: Space) -> bool:
    gap = block.lines[0].baseline - above.lines[-1].baseline
    if not (_may_move(above) and _may_move(block) and 0 < gap < (WIDEST_GAP + 1) * block.size):
        return False
    if (above.region.kind == "footnote") != (block.region.kind == "footnote"):
        return False
    left, right = min(above.bounds[0], block.bounds[0]), max(above.bounds[1], block.bounds[1])
    strip = Box(left, above.lines[0].core.top, right, block.lines[-1].baseline)
    return above.left < block.right and block.left < above.right and rest.is_free(strip)


def _has_neighbour(
    pair: tuple[SourceBlock, SourceBlock], rows: list[tuple[SourceBlock, float, float, float]]
) -> bool:
    """A label and its value stand in one row, and must stay so."""
    top, bottom = pair[0].lines[0].core.top, pair[1].lines[-1].baseline
    low, high = min(b.bounds[0] for b in pair), max(b.bounds[1] for b in pair)
    return any(
        other not in pair and low <= left < high and its_top < bottom and top < its_bottom
        for other, left, its_top, its_bottom in rows
    )


def reflow(
    column: Sequence[Copy], scale: float, space: Space, floor: float
) -> list[tuple[Copy, list[Row]]] | None:
    """The blocks must have released their space. Loose spacing is tried before tight."""
    rooms = [rooms_of(copy.block, space, floor).whole for copy in column]
    for looseness in (1.0, 0.6, 0.3, 0.1):
        flowed = _flow(column, rooms, scale, looseness)
        if flowed is None:
            return None
        rows = [row for _, rows in flowed for row in rows]
        if rows[-1].box.bottom <= rooms[-1].bottom and all(
            space.are_free(row.boxes) for row in rows
        ):
            return flowed
    return None


def _flow(
    column: Sequence[Copy], rooms: Sequence[Room], scale: float, looseness: float
) -> list[tuple[Copy, list[Row]]] | None:
    flowed: list[tuple[Copy, list[Row]]] = []
    for copy, room in zip(column, rooms, strict=True):
        block = copy.block
        rows = break_rows(copy.words, scale, partial(span_of, block, room))
        if rows is None:
            return None
        liked, tightest = copy.leadings
        pitch = (tightest + (liked - tightest) * looseness) * block.size * scale
        first = max(block.lines[0].baseline, room.top + rows[0].above)
        if flowed:
            above, last = flowed[-1][0].block, flowed[-1][1][-1]
            step = block.lines[0].baseline - above.lines[-1].baseline
            usual = (above.leading or block.leading or liked) * block.size
            parting = max(step - usual, 0) * scale * (1 + looseness) / 2 + 0.15 * block.size
            first = last.baseline + max(pitch, last.below + rows[0].above + 0.3) + parting
        set_baselines(rows, first, pitch)
        finish(copy, rows, scale)
        flowed.append((copy, rows))
    return flowed
