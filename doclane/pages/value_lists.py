"""Find the lists of labels and values that stand beside other text, as in a report's side bar.

Read column by column, their values would be parted from their labels.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import length_in_letters
from doclane.pages.tables.cells import DraftCell, DraftTable

LEAST_ROWS = 4
MAX_LABEL, MAX_VALUE = 32, 24  # letters
NUMERIC_SHARE = 0.6  # of the values

# In ems.
ALIGNED = 0.3
MAX_PITCH = 2.5
MAX_GAP = 30

Pair = tuple[Line, Line]


def take_value_lists(lines: list[Line], prose: set[Line]) -> tuple[list[DraftTable], list[Line]]:
    """Labels that start level, each with a value on its right, and values that end level."""
    short = [x for x in lines if not x.sideways and x not in prose and len(x.text) <= MAX_LABEL]
    if len(short) < 2 * LEAST_ROWS:
        return [], lines
    by_edges: dict[tuple[int, int], list[Pair]] = defaultdict(list)
    for label, value in (pair for row in group_rows(short) for pair in pairwise(row)):
        if _may_be_pair(label, value):
            slack = ALIGNED * label.size
            near = (k for k in by_edges if abs(k[0] - label.left) + abs(k[1] - value.right) < slack)
            by_edges[next(near, (round(label.left), round(value.right)))].append((label, value))
    lists = [
        pairs
        for aligned in by_edges.values()
        for pairs in _close_together(aligned)
        if _is_list(pairs, lines)
    ]
    taken = {line for pairs in lists for pair in pairs for line in pair}
    return list(map(_table, lists)), [line for line in lines if line not in taken]


def _may_be_pair(label: Line, value: Line) -> bool:
    return (
        sum(map(str.isalpha, label.text)) > 1
        and length_in_letters(label.text) <= MAX_LABEL
        and length_in_letters(value.text) <= MAX_VALUE
        and label.size < value.left - label.right < MAX_GAP * label.size
    )


def _close_together(pairs: Sequence[Pair]) -> list[list[Pair]]:
    lists = [[pairs[0]]]
    for (above, _), pair in pairwise(pairs):
        if pair[0].top - above.top > MAX_PITCH * above.size:
            lists.append([])
        lists[-1].append(pair)
    return lists


def _is_list(pairs: Sequence[Pair], lines: Sequence[Line]) -> bool:
    """Most values are numbers, and no other text stands among them."""
    numeric = sum(any(map(str.isdigit, value.text)) for _, value in pairs)
    if len(pairs) < LEAST_ROWS or numeric < NUMERIC_SHARE * len(pairs):
        return False
    box = Box.around(line.box for pair in pairs for line in pair)
    return sum(box.holds_centre(line.box) for line in lines) == 2 * len(pairs)


def _table(pairs: Sequence[Pair]) -> DraftTable:
    box = Box.around(line.box for pair in pairs for line in pair)
    middle = (max(label.right for label, _ in pairs) + min(value.left for _, value in pairs)) / 2
    cells = [
        DraftCell(row, column, line.box, lines=[line])
        for row, pair in enumerate(pairs)
        for column, line in enumerate(pair)
    ]
    return DraftTable(box, cells, [box.left, middle, box.right], ruled=False)
