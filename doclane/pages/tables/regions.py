"""Find tables that have no grid: between rules of one length, or by their columns alone."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import (
    CAPTION,
    SOURCE_NOTE,
)
from doclane.pages.rules import Rules
from doclane.pages.stacks import stack_lines
from doclane.pages.tables.aligned import build_aligned_table
from doclane.pages.tables.cell_order import CELL_PITCH, with_cells_outside
from doclane.pages.tables.cells import DraftTable
from doclane.pages.tables.ends import SAME_END, rows_agree, with_open_ends
from doclane.pages.tables.likeness import is_table

MIN_WIDTH = 60.0
MAX_ROW_GAP = 2.2  # ems
MAX_BLANK = 4  # ems with no text, between two rules
OVERHANG = 4  # ems that a header may reach past its columns, where no rule shows the ends
MAX_LONE_ROWS = 3  # rows of one cell that may follow one another in an unruled table
MAX_FAMILIES = 50
MAX_CELL_LINES = 5  # of running text, with no rule between
PARAGRAPH_WIDTH = 0.8  # of the table; the heading of a group of rows is shorter
HEADING_SIZE = 1.15  # times the size of the cells


def take_tables_between_rules(
    lines: list[Line], rules: Rules, prose: set[Line], ordered: bool
) -> tuple[list[DraftTable], list[Line]]:
    tables = []
    families = _families(rules.across)
    for index, family in enumerate(families):
        for box in list(_tabular_stretches(family, lines, prose, families[index + 1 :])):
            box = with_open_ends(box, lines, prose)
            box = with_cells_outside(box, lines, prose) if ordered else box
            inside = [line for line in lines if box.holds_centre(line.box)]
            table = build_aligned_table(inside, rules.within(box), box)
            if table and is_table(table, prose, framed=True):
                tables.append(table)
                lines = [line for line in lines if not box.holds_centre(line.box)]
    return tables, lines


def _families(rules: Sequence[Box]) -> list[list[Box]]:
    """Rules with the same ends, the longest first."""
    families: list[list[Box]] = []
    for rule in rules:
        if rule.width < MIN_WIDTH:
            continue
        for family in families[-50:]:
            if abs(family[0].left - rule.left) < SAME_END > abs(family[0].right - rule.right):
                family.append(rule)
                break
        else:
            families.append([rule])
    return sorted((f for f in families if len(f) > 1), key=lambda f: f[0].left - f[0].right)


def _tabular_stretches(
    family: list[Box], lines: list[Line], prose: set[Line], narrower: Sequence[list[Box]]
) -> Iterator[Box]:
    left, right = family[0].left, family[0].right
    near = [line for line in lines if line.left < right and line.right > left]
    stretch: list[Box] = []
    for upper, lower in pairwise(family):
        band = Box(left, upper.top, right, lower.top)
        inside = [line for line in near if upper.top < (line.top + line.bottom) / 2 < lower.top]
        is_open = bool(stretch) or _has_header(band, near)
        is_body = len(stretch) == 1 and _is_first_column(stretch[0], band, near, prose)
        is_body = is_body or _is_tabular(band, inside, prose, is_open)
        if is_body and not _holds_table(band, inside, narrower):
            stretch.append(band)
        elif stretch:
            yield _closed(stretch, near)
            stretch = []
    if stretch:
        yield _closed(stretch, near)


def _is_first_column(head: Box, band: Box, lines: list[Line], prose: set[Line]) -> bool:
    """Whether the band has only the names of rows, under a header of three cells or more."""
    header = max(group_rows(x for x in lines if head.holds_centre(x.box)), key=len, default=[])
    names = [line for line in lines if band.holds_centre(line.box)]
    return (
        len(header) > 2
        and head.height < MAX_BLANK * header[0].size
        and len(names) > 1
        and prose.isdisjoint(names)
        and all(line.right < header[1].left and not CAPTION.match(line.text) for line in names)
        and band.bottom - max(line.bottom for line in names) < 2 * header[0].size
    )


def _closed(bands: list[Box], lines: list[Line]) -> Box:
    """A bold line by itself in the last band heads what comes after the table."""
    last = [line for line in lines if bands[-1].holds_centre(line.box)]
    return Box.around(bands[:-1] if len(bands) > 1 and len(last) == 1 and last[0].bold else bands)


def _holds_table(band: Box, lines: list[Line], narrower: Sequence[list[Box]]) -> bool:
    """Whether its rows of cells all lie between rules of their own."""
    cells = [line for row in group_rows(lines) if len(row) > 2 for line in row]
    for family in narrower[:MAX_FAMILIES] if len(cells) > 5 else ():
        rules = [rule for rule in family if band.encloses(rule, SAME_END)]
        if len(rules) > 2 and all(Box.around(rules).holds_centre(line.box) for line in cells):
            return True
    return False


def _has_header(band: Box, lines: list[Line]) -> bool:
    """Whether a row of several cells stands right over it."""
    over = [line for line in lines if 0 < band.top - (line.top + line.bottom) / 2 < 2.5 * line.size]
    return any(len(row) > 2 for row in group_rows(over))


def _interrupts(rows: list[list[Line]], width: float) -> bool:
    """Whether a paragraph stands among the rows, as it does between two tables."""
    cells = [row for row in rows if len(row) > 1]
    return any(
        line.left < other[0].right + line.size and other[1].left < line.right
        for line, *others in rows
        if not others and line.right - line.left > PARAGRAPH_WIDTH * width and not line.bold
        for other in cells
    )


def _is_tabular(band: Box, lines: list[Line], prose: set[Line], is_open: bool) -> bool:
    left, top, right, bottom = band
    if not lines:
        return is_open and bottom - top < 14
    if any(
        line.left < left - 2 * line.size or line.right > right + 2 * line.size for line in lines
    ):
        return False
    rows = group_rows(lines)
    if any(
        CAPTION.match(row[0].text) or (len(row) == 1 and SOURCE_NOTE.match(row[0].text))
        for row in rows
    ):
        return False
    size = lines[0].size
    blanks = [below[0].top - above[0].bottom for above, below in pairwise(rows)]
    if max(rows[0][0].top - top, bottom - rows[-1][0].bottom, *blanks) > MAX_BLANK * size:
        return False
    has_heading = any(
        row[0].bold and row[0].size > HEADING_SIZE * min(line.size for line in lines)
        for row in rows
        if len(row) == 1
    )
    if has_heading or _interrupts(rows, right - left):
        return False
    if is_open and _has_column_of_cells(lines, prose):
        return True
    several = sum(len(row) > 1 for row in rows)
    if not several and _stand_apart(lines):  # cells that are centred on their row's height
        return True
    if not several:  # the heading of a group of rows, or a row that is left to be filled in
        is_label = max(line.right for line in lines) < (left + right) / 2 and len(rows) < 3
        is_label = is_label and bottom - top < (2 + 1.2 * len(rows)) * size and not lines[0].bold
        return is_open and (is_label or (len(rows) == 1 and bottom - top < 2.6 * size))
    if (
        len(rows) > 8
        and sum(line in prose for line in lines) > 0.4 * len(rows)
        and _has_long_prose(lines, prose)
    ):
        return False
    lone_prose = sum(
        len(row) == 1 and row[0] in prose and row[0].left < left + 3 * size for row in rows
    )
    return lone_prose < 3 and (several > 0.25 * len(rows) or len(rows) < 12)


def _has_column_of_cells(lines: list[Line], prose: set[Line]) -> bool:
    """Whether short texts on the left were written in turns with the long ones beside them."""
    by_left = sorted(lines, key=attrgetter("left"))
    ends = accumulate((line.right for line in by_left[:-1]), max)
    count = next((i for i, end in enumerate(ends, 1) if end < by_left[i].left), 0)
    first, rest = by_left[:count], by_left[count:]
    if count < 2 or not prose.isdisjoint(first):
        return False
    return min(line.order for line in rest) < max(line.order for line in first)


def _stand_apart(lines: list[Line]) -> bool:
    return len(lines) <= MAX_CELL_LINES and any(
        a.right < b.left and a.top < b.bottom and b.top < a.bottom for a in lines for b in lines
    )


def _has_long_prose(lines: list[Line], prose: set[Line]) -> bool:
    stacks = stack_lines([line for line in lines if line in prose])
    return any(len(stack) > MAX_CELL_LINES for stack in stacks)


def take_unruled_tables(
    lines: list[Line], rules: Rules, prose: set[Line]
) -> tuple[list[DraftTable], list[Line]]:
    tables = []
    for rows in _aligned_stretches(lines, prose):
        if sum(len(row) > 1 for row in rows) < 2:
            continue
        box = Box.around(line.box for row in rows for line in row)
        inside = [line for line in lines if box.holds_centre(line.box)]
        table = build_aligned_table(inside, rules.within(box), box)
        if table and is_table(table, prose, framed=False):
            overhang = OVERHANG * inside[0].size
            grown = with_open_ends(_with_long_cells(table, lines), lines, prose, overhang)
            if grown != box:
                inside = [line for line in lines if grown.holds_centre(line.box)]
                if larger := build_aligned_table(inside, rules.within(grown), grown):
                    table, box = larger, grown
            tables.append(table)
            lines = [line for line in lines if not box.holds_centre(line.box)]
    return tables, lines


def _with_long_cells(table: DraftTable, lines: list[Line]) -> Box:
    """Under a header of three columns or more, sentences that keep to the columns are cells."""
    left, top, right, bottom = box = table.box
    header = [line for cell in table.cells if cell.row == 0 for line in cell.lines]
    if len(table.edges) < 4 or not all(line.bold for line in header):
        return box
    starts = sorted(min(line.left for line in cell.lines) for cell in table.cells if cell.row == 0)
    near = [line for line in lines if line.bottom > top and line.left < right and line.right > left]
    for row in group_rows(near):
        crosses = any(line.left < x - SAME_END and line.right > x for line in row for x in starts)
        if row[0].top > bottom and (crosses or row[0].top - bottom > 2 * MAX_ROW_GAP * row[0].size):
            break
        if len(row) > 1 or row[0].left > starts[min(1, len(starts) - 1)] - SAME_END:
            box = Box.around([box, *(line.box for line in row)])
        bottom = max(bottom, row[0].bottom)
    return box if len(starts) > 2 else table.box


def _cell_rows(lines: list[Line], prose: set[Line]) -> Iterator[list[Line]]:
    """Rows of the page, cut wherever running text stands in them."""
    level = [line for line in lines if not line.sideways]
    for row in _rows_led_by_cells(level, prose):
        part: list[Line] = []
        for line in row:
            if line in prose or CAPTION.match(line.text):
                yield from filter(None, [part, [line]])
                part = []
            else:
                part.append(line)
        if part:
            yield part


def _rows_led_by_cells(lines: list[Line], prose: set[Line]) -> list[list[Line]]:
    """Text in the next column has its own baselines, which must not part a row's cells."""
    rows = group_rows(line for line in lines if line not in prose)
    middles = [row[0].top + row[0].bottom for row in rows]
    for line in (line for line in lines if line in prose):
        index = bisect_left(middles, line.top + line.bottom - 0.9 * line.size)
        if index < len(middles) and middles[index] < line.top + line.bottom + 0.9 * line.size:
            insort(rows[index], line, key=attrgetter("left"))
        else:
            rows.append([line])
    joined: list[list[Line]] = []
    for row in sorted(rows, key=lambda row: row[0].top + row[0].bottom):
        if joined and len(row) == len(joined[-1]) == 1 and _is_centred_on(row[0], joined[-1][0]):
            joined[-1].insert(0, row[0])
        else:
            joined.append(row)
    return joined


def _is_centred_on(line: Line, cell: Line) -> bool:
    """Whether it stands half a line under the start of the next cell, which has two lines."""
    return cell.order == line.order + 1 and line.right < cell.left and line.top < cell.bottom


def _aligned_stretches(lines: list[Line], prose: set[Line]) -> list[list[list[Line]]]:
    done: list[list[list[Line]]] = []
    growing: list[list[list[Line]]] = []
    for row in _cell_rows(lines, prose):
        box = Box.around(line.box for line in row)
        for rows in growing:
            last = next(other for other in reversed(rows) if len(other) > 1)
            # The header may have nothing over the first column.
            is_next = len(rows) == 1 and row[0].order == last[-1].order + 1
            if box.left > last[-1].right or (box.right < last[0].left and not is_next):
                continue
            if _extends(rows, last, row, prose):
                rows.append(row)
                break
            growing = [other for other in growing if other is not rows]
        else:
            if len(row) > 1:
                done.append([row])
                growing.append(done[-1])
    for rows in done:
        while len(rows[-1]) == 1 and not _is_wrapped(rows[-1][0], rows[-2]):
            rows.pop()
        if len(rows) > 3 and len(rows[0]) < len(rows[-1]):
            first, second, third = (row[0].top for row in rows[:3])
            if second - first > 1.7 * (third - second):  # a running header, not the table's
                del rows[0]
    return done


def _is_wrapped(line: Line, above: list[Line]) -> bool:
    """Whether it is the last line of a cell, and not the text after the table."""
    last = above[-1]
    is_close = line.top - last.top < CELL_PITCH * line.size and abs(line.left - last.left) < 1
    return line.text[0].islower() or (is_close and line.order == last.order + 1 and len(above) > 1)


def _extends(rows: list[list[Line]], last: list[Line], row: list[Line], prose: set[Line]) -> bool:
    line = row[0]
    if line.top - rows[-1][0].bottom > MAX_ROW_GAP * line.size:
        return False
    if len(row) > 1:
        return rows_agree(row, last)
    crossed = sum(other.box.overlaps_horizontally(line.box) for other in last)
    lone = all(len(other) == 1 for other in rows[-MAX_LONE_ROWS:])
    return (
        crossed < 2
        and not CAPTION.match(line.text)
        and ((line in prose and line.left > last[0].right) or not (lone or line in prose))
    )
