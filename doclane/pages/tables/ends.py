"""Find where a table ends: its header may stand over its first rule, and rows under its last."""

import re
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import CAPTION, NUMBER, SOURCE_NOTE
from doclane.pages.stacks import same_size
from doclane.pages.tables.aligned import Interval, find_columns, overlapped

SAME_END = 6.0  # how far the ends of one table's rules may differ

# In ems.
ROW_GAP = 1.5
LINE_GAP = 0.45  # between the lines of one cell

_PAGE_LABEL = re.compile(r"(?i)page \d+(?: of \d+)?|第 ?\d+ ?页")


def with_open_ends(
    box: Box, lines: Sequence[Line], prose: set[Line], overhang: float = SAME_END
) -> Box:
    """Take in the rows over and under the box that keep to its columns."""
    left, top, right, bottom = box
    near = [line for line in lines if line.left < right and line.right > left]
    inside = group_rows(line for line in near if box.holds_centre(line.box))
    if not inside:
        return box
    over = group_rows(line for line in near if line.top + line.bottom < 2 * top)[::-1]
    under = group_rows(line for line in near if line.top + line.bottom > 2 * bottom)
    limits = Box(left - overhang, top, right + overhang, bottom)
    more = _going_on(limits, inside[::-1], over, prose) + _going_on(limits, inside, under, prose)
    return Box.around([box, *(line.box for line in more)])


def _going_on(
    box: Box, inside: list[list[Line]], outside: list[list[Line]], prose: set[Line]
) -> list[Line]:
    """Both lists of rows run outwards. Lines wait until, together, they make a row of cells."""
    columns = find_columns(inside)
    fullest = max(inside, key=len)
    looks = {(line.style.font, round(line.size)) for row in inside for line in row}
    taken: list[Line] = []
    waiting: list[Line] = []
    last, reached = [line for row in inside[-2:] for line in row], box
    for row in outside:
        row_box = Box.around(line.box for line in row)
        gap = max(row_box.top - reached.bottom, reached.top - row_box.bottom) / row[0].size
        if gap > (LINE_GAP if waiting else ROW_GAP) or not _may_be_cells(row, box, columns, prose):
            break
        is_whole = len(row) >= max(2, len(fullest) - 1) and rows_agree(row, fullest)
        hits = [overlapped(columns, line) for line in row]
        is_over = row_box.top < box.top
        if not is_whole and any(len(hit) > 1 and (0 in hit or not is_over) for hit in hits):
            break
        waiting += row
        filled = {column for line in waiting for column in overlapped(columns, line)[:1]}
        is_alike = all((line.style.font, round(line.size)) in looks for line in waiting)
        if is_over and any(NUMBER.fullmatch(line.text) for line in waiting):
            is_alike = False  # figures are no part of a header
        strays = hits.count([]) if is_over else 0  # the heads of blank columns
        is_row = len(filled) + strays >= (2 if is_alike else max(2, len(columns) - 1))
        if is_whole or is_row or all(_wraps(line, last) for line in waiting):
            looks |= {(line.style.font, round(line.size)) for line in waiting}
            taken += waiting
            last, waiting = [*last, *waiting], []
        reached = Box.around([reached, row_box])
    return taken


def _may_be_cells(row: list[Line], box: Box, columns: list[Interval], prose: set[Line]) -> bool:
    return (
        not any(CAPTION.match(line.text) or SOURCE_NOTE.match(line.text) for line in row)
        and not any(line in prose and line.left < columns[0][1] for line in row)
        and not any(line.sideways for line in row)
        and not _PAGE_LABEL.fullmatch(row[-1].text)  # a running header
        and row[0].left > box.left
        and row[-1].right < box.right
    )


def _wraps(line: Line, cells: Sequence[Line]) -> bool:
    """Whether it is one more line of one of these cells."""
    return any(
        abs(line.order - other.order) == 1
        and line.style == other.style
        and same_size(line.size, other.size, line.style.font)
        and line.left < other.right
        and line.right > other.left
        and max(line.top - other.bottom, other.top - line.bottom) < LINE_GAP * line.size
        and (line if line.top > other.top else other).text[0].islower()
        for other in cells
    )


def rows_agree(row: Sequence[Line], other: Sequence[Line]) -> bool:
    """Whether the rows leave most of their gaps in the same places."""
    gaps = [(a.right, b.left) for a, b in pairwise(row)]
    other_gaps = [(a.right, b.left) for a, b in pairwise(other)]
    shared = sum(any(min(b, d) - max(a, c) > 1 for c, d in other_gaps) for a, b in gaps)
    return shared > 0 and shared >= 0.6 * min(len(gaps), len(other_gaps))
