"""Find tables that have neither a grid nor rules round them, by their columns alone."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import CAPTION
from doclane.pages.rules import Rules
from doclane.pages.tables.aligned import TYPED_RULE, build_aligned_table
from doclane.pages.tables.cell_order import (
    CELL_PITCH,
    is_caption,
    with_cells_outside,
    with_rows_written_next,
)
from doclane.pages.tables.cells import DraftTable, lines_in, lines_outside
from doclane.pages.tables.columns import keeps_to
from doclane.pages.tables.ends import (
    SAME_END,
    are_fields,
    is_heading_beside,
    rows_agree,
    with_open_ends,
    without_footer,
    without_loose_ends,
)
from doclane.pages.tables.likeness import Surroundings, is_label, is_table
from doclane.pages.tables.neighbours import one_under_another, side_by_side
from doclane.pages.tables.rows import is_remark
from doclane.pages.tables.sections import in_sections
from doclane.pages.tables.values import is_amount, is_quantity, is_value

MAX_ROW_GAP = 2.2  # ems
PADDED_ROW_GAP = 3.0  # ems, between rows whose cells all line up
BLANK_LINE = 0.9  # ems
OVERHANG = 7  # ems that a header may reach past its columns, where no rule shows the ends
MAX_LONE_ROWS = 3  # rows of one cell that may follow one another
WRITTEN_APART = 4  # lines
MIN_TYPED_NUMBERS = 9
RECENT_ROWS = 12
TITLE_SIZE = 1.5  # times the size of the cells
KEY_FIGURE_SIZE = 1.3  # likewise


def take_unruled_tables(
    lines: list[Line], rules: Rules, prose: set[Line]
) -> tuple[list[DraftTable], list[Line]]:
    tables: list[DraftTable] = []
    if not _has_rows_of_cells(lines, prose):
        return tables, lines
    waiting = _aligned_stretches(lines, prose)[::-1]
    while waiting:
        rows = waiting.pop()
        if sum(len(row) > 1 for row in rows) < 2 or _is_list(rows):
            continue
        own = [line for row in rows for line in row]
        if len(parts := _separate_things(own)) > 1:
            waiting += _stretches_of(parts[::-1], prose)
            continue
        box = Box.around(line.box for line in own)
        box = without_footer(without_loose_ends(box, lines), lines, rules.across)
        inside = lines_in(box, lines)
        table = build_aligned_table(inside, rules.within(box), box)
        if table and is_table(table, Surroundings("none", lines, rules, prose)):
            for section in in_sections(_grown(table, lines, rules, prose), lines, rules):
                tables.append(section)
                lines = lines_outside(section.box, lines)
        else:
            waiting += _stretches_of(_parts_with_numbers(own), prose)
    return tables, lines


def _has_rows_of_cells(lines: list[Line], prose: set[Line]) -> bool:
    """A quick look, which most pages fail: two texts beside others, that are not list items."""
    cells = sorted((x for x in lines if x not in prose), key=lambda x: x.top + x.bottom)
    beside = [
        (a, b) if a.left < b.left else (b, a)
        for a, b in pairwise(cells)
        if b.top < a.bottom and (a.right < b.left or b.right < a.left)
    ]
    return len(beside) > 1 and not all(is_label(a.text) and not is_value(b.text) for a, b in beside)


def _separate_things(lines: list[Line]) -> list[list[Line]]:
    return [part for each in one_under_another(lines) for part in side_by_side(each)]


def _stretches_of(parts: list[list[Line]], prose: set[Line]) -> list[list[list[Line]]]:
    return [rows for part in parts for rows in _aligned_stretches(part, prose)]


def take_typed_tables(lines: list[Line], rules: Rules) -> tuple[list[DraftTable], list[Line]]:
    """Columns of numbers in a font of fixed width, which would pass for a listing."""
    typed = [line for line in lines if line.style.mono]
    if sum(is_quantity(line.text) for line in typed) < MIN_TYPED_NUMBERS:
        return [], lines
    tables = [t for t in take_unruled_tables(typed, rules, set())[0] if _is_mostly_numbers(t)]
    return tables, [x for x in lines if not any(t.box.holds_centre(x.box) for t in tables)]


def _is_mostly_numbers(table: DraftTable) -> bool:
    later = [line for cell in table.cells if cell.column for line in cell.lines]
    return len(table.edges) > 3 and 2 * sum(is_value(line.text) for line in later) > len(later)


def _is_list(rows: list[list[Line]]) -> bool:
    """Most text that lines up is items after their bullets or numbers. That needs no model."""
    return all(
        len(row) == 1 or (len(row) == 2 and is_label(row[0].text) and not is_value(row[1].text))
        for row in rows
    )


def _parts_with_numbers(lines: list[Line]) -> list[list[Line]]:
    """A table may line up with text in the next column of the page, which is written apart."""
    parts: list[list[Line]] = []
    for line in sorted(lines, key=attrgetter("order")):
        if not parts or line.order > parts[-1][-1].order + WRITTEN_APART:
            parts.append([])
        parts[-1].append(line)
    return [part for part in parts if len(parts) > 1 and sum(is_value(x.text) for x in part) > 3]


def _grown(table: DraftTable, lines: list[Line], rules: Rules, prose: set[Line]) -> DraftTable:
    overhang = OVERHANG * table.cells[0].lines[0].size
    box = with_open_ends(_with_long_cells(table, lines, prose), lines, prose, overhang)
    box = with_rows_written_next(with_cells_outside(box, lines, prose), lines)
    box = without_footer(box, lines, rules.across)
    inside = lines_in(box, lines)
    if box == table.box or not (larger := build_aligned_table(inside, rules.within(box), box)):
        return table
    larger.chance = table.chance
    return larger


def _with_long_cells(table: DraftTable, lines: list[Line], prose: set[Line]) -> Box:
    """Under a bold header of three columns or more, sentences that keep to them are cells."""
    left, top, right, bottom = box = table.box
    if len(starts := _starts_of_bold_header(table)) < 3:
        return box
    near = [line for line in lines if line.bottom > top and line.left < right and line.right > left]
    for row in group_rows(near):
        is_text = (row[0] in prose or are_fields(row)) and row[0].left < starts[1] - SAME_END
        if row[0].top > bottom and (is_text or not _keeps_to(starts, row, bottom)):
            break
        if len(row) > 1 or row[0].left > starts[1] - SAME_END:
            box = Box.around([box, *(line.box for line in row)])
        bottom = max(bottom, row[0].bottom)
    return box


def _starts_of_bold_header(table: DraftTable) -> list[float]:
    header = [cell for cell in table.cells if cell.row == 0]
    is_bold = all(line.bold for cell in header for line in cell.lines)
    return [cell.box.left for cell in header] if is_bold else []


def _keeps_to(starts: list[float], row: list[Line], bottom: float) -> bool:
    crosses = any(line.left < x - SAME_END and line.right > x for line in row for x in starts)
    return not crosses and row[0].top - bottom <= 2 * MAX_ROW_GAP * row[0].size


def _cell_rows(lines: list[Line], prose: set[Line]) -> Iterator[list[Line]]:
    """Rows of the page, cut wherever running text stands in them."""
    level = [line for line in lines if not (line.sideways or TYPED_RULE.match(line.text))]
    for row in _rows_led_by_cells(level, prose):
        part: list[Line] = []
        for line in row:
            if line in prose or is_caption(line, row):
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
        for rows in growing:
            last = next(other for other in reversed(rows) if len(other) > 1)
            # The header may have nothing over the first column.
            is_next = len(rows) == 1 and row[0].order == last[-1].order + 1
            if row[0].left > last[-1].right or (row[-1].right < last[0].left and not is_next):
                continue
            if _extends(rows, last, row, prose):
                rows.append(row)
                break
            growing = [other for other in growing if other is not rows]
        else:
            if len(row) > 1:
                done.append([row])
                growing.append(done[-1])
    return [_trimmed(rows) for rows in done]


def _trimmed(rows: list[list[Line]]) -> list[list[Line]]:
    while len(rows[-1]) == 1 and not (_is_wrapped(rows[-1][0], rows[-2]) or _is_usual(rows)):
        rows.pop()
    return rows


def _is_usual(rows: list[list[Line]]) -> bool:
    """Whether earlier rows have a line under them just as the last has, such as a description."""
    line, end = rows[-1][0], max(at for at, row in enumerate(rows) if len(row) > 1)
    pitch = line.top - rows[-2][0].top
    return pitch < CELL_PITCH * line.size and any(
        (other.style, other.size) == (line.style, line.size)
        and len(above) > 1
        and any(map(str.isdigit, above[-1].text + above[0].text))
        and abs(other.left - line.left) < 1 > abs(other.top - above[0].top - pitch)
        and other.top - above[0].top < below[0].top - other.top + 1
        for above, (other, *rest), below in zip(rows[:end], rows[1:end], rows[2:], strict=False)
        if not rest
    )


def _is_wrapped(line: Line, above: list[Line]) -> bool:
    """Whether it is the last line of a cell, and not the text after the table."""
    last = above[-1]
    is_close = line.top - last.top < CELL_PITCH * line.size and abs(line.left - last.left) < 1
    return line.text[0].islower() or (is_close and line.order == last.order + 1 and len(above) > 1)


def _is_next_row(rows: list[list[Line]], last: list[Line], row: list[Line]) -> bool:
    if len(rows) == 1 and last[0].size > TITLE_SIZE * row[0].size and last[0].text.isalpha():
        return False  # a title, with a name or a date across from it
    fullest = max(rows[-RECENT_ROWS:], key=len)
    is_smaller = all(line.size > KEY_FIGURE_SIZE * row[0].size for line in last)
    if len(row) > len(fullest) and (is_smaller or _is_new_header(rows, row)):
        return False
    # A ledger's rows fill different columns.
    is_entry = len(fullest) > 3 and is_amount(row[-1].text) and len(row) > 2
    return rows_agree(row, last) or (is_entry and rows_agree(row, fullest)) or _is_amid(row, last)


def _is_amid(row: list[Line], last: list[Line]) -> bool:
    """Amounts that are centred on their row stand between the lines of the cells that wrap."""
    orders = [line.order for line in (*last, *row)]
    return (
        row[0].top < last[0].bottom - row[0].size / 4
        and max(orders) - min(orders) < 3 * len(orders)
        and any(is_amount(line.text) for line in (*last, *row))
    )


def _is_new_header(rows: list[list[Line]], row: list[Line]) -> bool:
    """Bold words after a blank line and rows of figures, as under a statement's summary."""
    return (
        row[0].top - rows[-1][0].bottom > BLANK_LINE * row[0].size
        and all(line.bold and not is_value(line.text) for line in row)
        and sum(is_amount(other[-1].text) for other in rows[-RECENT_ROWS:]) > 1
    )


def _are_flush(row: list[Line], other: list[Line]) -> bool:
    """By the left, the right or the middle of each cell. One row may have blanks."""
    fewer, more = sorted((row, other), key=len)
    return len(fewer) > max(2, len(more) / 2) and all(
        any(keeps_to([b.left, b.right], a, 1) for b in more) for a in fewer
    )


def _extends(rows: list[list[Line]], last: list[Line], row: list[Line], prose: set[Line]) -> bool:
    line = row[0]
    gap = (line.top - rows[-1][0].bottom) / line.size
    if gap > PADDED_ROW_GAP or (gap > MAX_ROW_GAP and not _are_flush(row, last)):
        return False
    if len(row) > 1:
        return _is_next_row(rows, last, row)
    if is_heading_beside(line, last):
        return False
    is_apart = line.left > last[0].right and line.top - rows[-1][0].bottom > BLANK_LINE * line.size
    if is_apart and sum(is_quantity(other.text) for other in last) > 2:
        return False  # the first heading of the next table
    if len(last) > 2 and is_remark(line, last[0], rows[-1][0]):
        return True
    crossed = sum(other.box.overlaps_horizontally(line.box) for other in last)
    lone = all(len(other) == 1 for other in rows[-MAX_LONE_ROWS:])
    return (
        crossed < 2
        and not CAPTION.match(line.text)
        and ((line in prose and line.left > last[0].right) or not (lone or line in prose))
    )
