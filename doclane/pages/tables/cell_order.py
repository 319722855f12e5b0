"""What the order of a page's content tells of cells.

Most programs write a table one cell after another, so the lines of a cell follow one another
wherever they stand in its row. Text that was written or read a line at a time gives no such sign.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.patterns import LONE_LABEL, NUMBER, length_in_letters
from doclane.pages.stacks import stack_lines

MAX_CELL_LINES = 8
MIN_WRAPPED = 0.55  # of the next line's width; a shorter line did not wrap
CELL_PITCH = 1.6  # ems between the lines of a cell, at most
LOOSE_CELL_PITCH = 2.2  # in the middle of a sentence


def prose_in_cells(lines: Sequence[Line], prose: set[Line]) -> set[Line]:
    """Short pieces of running text that were written right after or before a cell beside them."""
    by_order = {line.order: line for line in lines}
    found: set[Line] = set()
    for stack in stack_lines([line for line in lines if line in prose]):
        for cell in _consecutive(stack):
            left, top, right, bottom = Box.around(line.box for line in cell)
            before, after = by_order.get(cell[0].order - 1), by_order.get(cell[-1].order + 1)
            beside = [
                before if before and before.right < left else None,
                after if after and after.left > right else None,
            ]
            if len(cell) <= MAX_CELL_LINES and any(
                other not in prose
                and top < (other.top + other.bottom) / 2 < bottom
                and length_in_letters(other.text) > 3
                and not LONE_LABEL.fullmatch(other.text)
                for other in filter(None, beside)
            ):
                found.update(cell)
    return found


def _consecutive(stack: list[Line]) -> list[list[Line]]:
    parts = [[stack[0]]]
    for before, line in pairwise(stack):
        if line.order != before.order + 1:
            parts.append([])
        parts[-1].append(line)
    return parts


def with_cells_outside(box: Box, lines: Sequence[Line], prose: set[Line]) -> Box:
    """Take in a column that the table's rules leave out, and the rest of its last cell."""
    inside = [line for line in lines if box.holds_centre(line.box)]
    if not inside:
        return box
    last = max(inside, key=lambda line: line.order)
    first = min(line.order for line in inside)
    between = [line for line in lines if first < line.order < last.order]
    beside = [line for line in between if line.right < box.left or line.left > box.right]
    is_column = len(beside) > 1 and max(b.left for b in beside) < min(b.right for b in beside)
    if is_column and not any(
        line in prose or not box.top < line.top + line.size / 2 < box.bottom + line.size
        for line in beside
    ):
        box = Box.around([box, *(line.box for line in beside)])
    is_open = box.bottom - last.bottom < 0.5 and last.left > box.left + 3 * last.size
    for line in (line for line in lines if is_open and line.order > last.order):
        if abs(line.left - last.left) > 1 or not 0 < line.top - last.top < CELL_PITCH * line.size:
            break
        box, last = Box.around([box, line.box]), line
    return box


def fresh_starts(rows: Sequence[Sequence[Line]]) -> list[int]:
    """The rows of text that were begun only when all over them had been written."""
    latest = list(accumulate((max(line.order for line in row) for row in rows), max))
    earliest = list(accumulate((min(line.order for line in row) for row in rows[::-1]), min))[::-1]
    return [index for index in range(1, len(rows)) if latest[index - 1] < earliest[index]]


def rows_going_on(rows: Sequence[Sequence[tuple[int, Line]]]) -> dict[int, bool]:
    """Whether a row of text goes on in the cells over it, for the rows where the order tells.

    Each row lists its lines with their columns.
    """
    written = [sorted(row, key=lambda entry: (entry[1].order, entry[0])) for row in rows]
    starts = [0, *fresh_starts([[line for _, line in row] for row in rows])]
    groups = [
        sorted((entry for row in written[start:end] for entry in row), key=lambda e: e[1].order)
        for start, end in pairwise([*starts, len(rows)])
    ]
    known: dict[int, bool] = {}
    for (start, end), group in zip(pairwise([*starts, len(rows)]), groups, strict=True):
        if len(groups) > 1 and _is_one_row(group):
            known |= dict.fromkeys(range(start + 1, end), True)
    if not known:
        return known
    for start, (above, group) in zip(starts[1:], pairwise(groups), strict=True):
        (last_column, last), (column, line) = above[-1], group[0]
        if column < last_column:
            known[start] = False
        elif column and _is_one_row([above[-1], *group]):
            known[start] = line.top - last.top < CELL_PITCH * line.size
    return known


def _widest_pitch(line: Line) -> float:
    return LOOSE_CELL_PITCH if line.text[0].islower() else CELL_PITCH


def _is_one_row(written: Sequence[tuple[int, Line]]) -> bool:
    """Cells follow from left to right, and none is a column of figures or of short entries."""
    return all(
        column < next_column
        or (
            column == next_column
            and following.top - line.top < _widest_pitch(following) * line.size
            and line.right - line.left > MIN_WRAPPED * (following.right - following.left)
            and not (NUMBER.match(line.text) and NUMBER.match(following.text))
        )
        for (column, line), (next_column, following) in pairwise(written)
    )
