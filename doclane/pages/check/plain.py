"""The plainest reading of a region: its printed lines, and nothing made of them."""

from collections.abc import Sequence
from operator import attrgetter

from doclane.document.metadata import Mark
from doclane.pages.lines import Line, group_rows
from doclane.pages.order import Placed
from doclane.pages.roles import block_of
from doclane.pages.text import compose, shifted

MAX_LINE_GAP = 1.0  # ems between the lines of one block


def plain_reading(lines: Sequence[Line], ordered: bool, doubt: str) -> list[Placed]:
    """`ordered` follows the order in which the lines were drawn, and not that from the top."""
    rows = _rows_as_drawn(lines) if ordered else group_rows(lines)
    stacks: list[list[list[Line]]] = []
    for row in rows:
        if not stacks or not _is_under(row, stacks[-1][-1]):
            stacks.append([])
        stacks[-1].append(row)
    return [_block(stack, ordered, doubt) for stack in stacks]


def _rows_as_drawn(lines: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=attrgetter("order")):
        last = rows[-1][-1] if rows else None
        if last and line.order == last.order + 1 and abs(line.bottom - last.bottom) < line.size / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _is_under(row: Sequence[Line], above: Sequence[Line]) -> bool:
    gap = row[0].top - above[0].bottom
    overlap = min(row[-1].right, above[-1].right) - max(row[0].left, above[0].left)
    return overlap > 0 and -row[0].size < gap < MAX_LINE_GAP * row[0].size


def _block(rows: Sequence[Sequence[Line]], ordered: bool, doubt: str) -> Placed:
    text = ""
    marks: list[Mark] = []
    for row in rows:
        for line in row:
            text += "" if not text else "\n" if line is row[0] else " "
            more, more_marks = compose([line])
            marks += shifted(more_marks, len(text))
            text += more
    block = block_of("text", [line for row in rows for line in row], text)
    block.marks, block.doubt, block.lines = marks, doubt, len(rows)
    return Placed(block, rows[0][0].order if ordered else None)
