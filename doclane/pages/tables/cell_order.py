"""What the order of a page's content tells of cells.

Most programs write a table one cell after another, so the lines of a cell follow one another
wherever they stand in its row. Text that was written or read a line at a time gives no such sign.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import CAPTION, LONE_LABEL, length_in_letters
from doclane.pages.stacks import stack_lines
from doclane.pages.tables.cells import lines_in
from doclane.pages.tables.values import is_amount, is_value

MAX_CELL_LINES = 8
MAX_NAME_LINES = 4
CELL_PITCH = 1.6  # ems between the lines of a cell, at most
NEXT_ROW_GAP = 2.2  # ems
HEADING_SIZE = 1.15  # times the size of the cells


def prose_in_cells(lines: Sequence[Line], prose: set[Line]) -> set[Line]:
    """Short pieces of running text that name figures, or were written next to a cell by them."""
    by_order = {line.order: line for line in lines}
    found: set[Line] = set()
    amounts = [line for line in lines if line.text[-1] in "0123456789)" and is_amount(line.text)]
    if not (amounts or any(_are_side_by_side(a, b, prose) for a, b in pairwise(lines))):
        return found
    for stack in stack_lines([line for line in lines if line in prose]):
        for cell in _consecutive(stack):
            if len(cell) <= MAX_CELL_LINES and _is_written_by_a_cell(cell, by_order, prose):
                found.update(cell)
            if len(cell) <= MAX_NAME_LINES and _names_figures(cell, amounts, lines):
                found.update(cell)
    return found


def _is_written_by_a_cell(cell: list[Line], by_order: dict[int, Line], prose: set[Line]) -> bool:
    left, top, right, bottom = Box.around(line.box for line in cell)
    before, after = by_order.get(cell[0].order - 1), by_order.get(cell[-1].order + 1)
    beside = [
        before if before and before.right < left else None,
        after if after and after.left > right else None,
    ]
    return any(
        other not in prose
        and top < (other.top + other.bottom) / 2 < bottom
        and length_in_letters(other.text) > 3
        and not LONE_LABEL.fullmatch(other.text)
        for other in filter(None, beside)
    )


def _names_figures(cell: list[Line], amounts: list[Line], lines: Sequence[Line]) -> bool:
    """One row of figures, with no other name, stands on its right."""
    _, top, right, bottom = Box.around(line.box for line in cell)
    if not any(x.left > right and top < x.box.centre[1] < bottom for x in amounts):
        return False
    beside = [x for x in lines if x.left > right and top < x.box.centre[1] < bottom]
    return len(beside) > 1 == len(group_rows(beside)) and all(is_value(x.text) for x in beside)


def _are_side_by_side(before: Line, line: Line, prose: set[Line]) -> bool:
    is_near = abs(before.top - line.top) < 2 * MAX_CELL_LINES * line.size
    return before.right < line.left and is_near and (before in prose) != (line in prose)


def _consecutive(stack: list[Line]) -> list[list[Line]]:
    parts = [[stack[0]]]
    for before, line in pairwise(stack):
        if line.order != before.order + 1:
            parts.append([])
        parts[-1].append(line)
    return parts


def with_cells_outside(box: Box, lines: Sequence[Line], prose: set[Line]) -> Box:
    """Take in the columns that the table's rules leave out, and the rest of its last cell."""
    inside = lines_in(box, lines)
    if not inside:
        return box
    last = max(inside, key=lambda line: line.order)
    first = min(line.order for line in inside)
    box = _with_columns(box, [line for line in lines if first < line.order < last.order], prose)
    is_open = box.bottom - last.bottom < 0.5 and last.left > box.left + 3 * last.size
    for line in (line for line in lines if is_open and line.order > last.order):
        if abs(line.left - last.left) > 1 or not 0 < line.top - last.top < CELL_PITCH * line.size:
            break
        box, last = Box.around([box, line.box]), line
    return box


def with_rows_written_next(box: Box, lines: Sequence[Line]) -> Box:
    """Take in the rest of the last row, and further rows whose amounts stand under its own.

    Wrapped and centred cells are level with nothing, so only their order shows such rows.
    """
    inside = {line.order: line for line in lines if box.holds_centre(line.box)}
    under = _written_under(box, lines, min(inside, default=0))
    if not (inside and under and under[0].style.font):
        return box
    ends = {round(line.right) for line in inside.values() if is_value(line.text)}
    last = max(inside)
    for turn in _turns(under):
        grown = Box.around([box, *(line.box for line in turn)])
        gap = (min(line.top for line in turn) - box.bottom) / turn[0].size
        is_rest = gap < 1 and _is_before(turn, inside.get(turn[-1].order + 1))
        is_next = turn[0].order <= last + 1 and gap < NEXT_ROW_GAP and _ends_in_amount(turn, ends)
        is_heading = len(turn) > 2 and turn[0].size > HEADING_SIZE * turn[-1].size
        if is_heading or not (is_rest or is_next) or _takes_others(grown, box, turn, lines):
            break
        box, last = grown, max(last, turn[-1].order)
    return box


def _written_under(box: Box, lines: Sequence[Line], first: int) -> list[Line]:
    under = [x for x in lines if x.top + x.bottom > 2 * box.bottom and x.order > first]
    return sorted((line for line in under if _is_under(line, box)), key=lambda line: line.order)


def _is_before(turn: list[Line], cell: Line | None) -> bool:
    return cell is not None and all(line.right < cell.left for line in turn)


def _takes_others(grown: Box, box: Box, turn: list[Line], lines: Sequence[Line]) -> bool:
    new = (x for x in lines if grown.holds_centre(x.box) and not box.holds_centre(x.box))
    return any(line not in turn for line in new)


def _is_under(line: Line, box: Box) -> bool:
    return line.left > box.left - 3 * line.size and line.right < box.right + line.size


def _turns(written: list[Line]) -> Iterator[list[Line]]:
    """Each ends where the writing goes back to the left, or skips what is in the table already."""
    turn: list[Line] = []
    for line in written:
        if turn and (line.right < turn[-1].left or line.order > turn[-1].order + 1):
            yield turn
            turn = []
        turn.append(line)
    if turn:
        yield turn


def _ends_in_amount(turn: list[Line], ends: Set[int]) -> bool:
    last = turn[-1]
    is_aligned = not ends.isdisjoint(range(round(last.right) - 1, round(last.right) + 2))
    is_compact = len(turn) > 1 and last.top - turn[0].top < MAX_CELL_LINES / 2 * last.size
    return is_compact and is_aligned and is_amount(last.text.split()[-1])


def _with_columns(box: Box, between: list[Line], prose: set[Line]) -> Box:
    beside = [line for line in between if line.right < box.left or line.left > box.right]
    if not beside:
        return box
    is_column = max(b.left for b in beside) < min(b.right for b in beside)
    is_around = min(b.left for b in beside) < box.left < max(b.left for b in beside)
    if (is_column or is_around) and not any(
        line in prose or not box.top < line.top + line.size / 2 < box.bottom + line.size
        for line in beside
    ):
        return Box.around([box, *(line.box for line in beside)])
    return box


def is_caption(line: Line, row: Sequence[Line]) -> bool:
    """And not a cell such as "Algorithm 1" or "mAP 50", which is written in turn with others."""
    if not CAPTION.fullmatch(line.text):
        return bool(CAPTION.match(line.text))
    beside = [x for x in row if 0 < abs(x.order - line.order) < 3]
    is_cell = any(is_value(x.text) for x in beside) or len(beside) > 1
    return not (is_cell and line.style.font)


def fresh_starts(rows: Sequence[Sequence[Line]]) -> list[int]:
    """The rows of text that were begun only when all over them had been written."""
    latest = list(accumulate((max(line.order for line in row) for row in rows), max))
    earliest = list(accumulate((min(line.order for line in row) for row in rows[::-1]), min))[::-1]
    return [index for index in range(1, len(rows)) if latest[index - 1] < earliest[index]]
