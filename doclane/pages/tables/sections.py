"""Part tables that have the same columns, and only a heading between them, as a term's name is.

They line up as one table does. Its later headings would be rows, under the first heading.
"""

from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.rules import Rules
from doclane.pages.tables.aligned import build_aligned_table
from doclane.pages.tables.cells import DraftTable, lines_in
from doclane.pages.tables.values import is_quantity, is_value

HEADING_GAP = 2.0  # ems over its table, at most
MIN_ROWS = 2  # of text, in each part


def in_sections(table: DraftTable, lines: Sequence[Line], rules: Rules) -> list[DraftTable]:
    """The table, or those that it is made of. The headings are in none of them."""
    rows = group_rows(lines_in(table.box, lines))
    lone = [at for at in range(MIN_ROWS, len(rows) - MIN_ROWS) if _stands_alone(at, rows)]
    if not lone or len(rows[0]) < 2:
        return [table]
    headings = [at for at in lone if _is_same_header(rows[at + 1], rows[0])]
    if not headings and (first := _heading_over(rows[0], lines)):
        headings = [at for at in lone if _is_sibling(rows[at][0], first)]
    parts = [rows[a + 1 : b] for a, b in pairwise([-1, *headings, len(rows)])]
    if not headings or min(map(len, parts)) < MIN_ROWS:
        return [table]
    sections = []
    for part in parts:
        own = [line for row in part for line in row]
        box = Box.around(x.box for x in own)._replace(left=table.box.left, right=table.box.right)
        if not (section := build_aligned_table(own, rules.within(box), box)):
            return [table]
        section.chance = table.chance
        sections.append(section)
    return sections


def _stands_alone(at: int, rows: list[list[Line]]) -> bool:
    """A heading stands out, or is nearer to what follows, unlike the last line of a cell."""
    above, (line, *others), below = rows[at - 1 : at + 2]
    if others or is_value(line.text) or not line.style.font:
        return False
    over, under = line.top - above[0].bottom, below[0].top - line.bottom
    return over > 0 and under > 0 and (over > under or line.bold != above[0].bold)


def _is_same_header(row: list[Line], first: list[Line]) -> bool:
    texts = [line.text for line in row]
    return texts == [line.text for line in first] and not any(map(is_quantity, texts))


def _heading_over(first: list[Line], lines: Sequence[Line]) -> Line | None:
    """The bold line over a `first` row that is an entry. Later parts would lose a header."""
    if first[0].bold or not any(map(str.isdigit, first[0].text)):
        return None
    top, left, right = first[0].top, first[0].left, first[-1].right
    near = (x for x in lines if x.left < right and x.right > left)
    over = [x for x in near if 0 < top - x.bottom < HEADING_GAP * x.size]
    nearest = max(over, key=lambda line: line.bottom, default=None)
    return nearest if nearest and nearest.bold else None


def _is_sibling(line: Line, heading: Line) -> bool:
    is_flush = abs(line.left - heading.left) < 1
    return is_flush and (line.style, line.size) == (heading.style, heading.size)
