"""The header of a table with no grid: its lines, and which columns each heading stands over."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.tables.cells import DraftCell
from doclane.pages.tables.columns import Piece, Row, keeps_to, under
from doclane.pages.tables.sketch import OVERLAPPING, Sketch, count_clashes, is_ruled_off, middle
from doclane.pages.tables.values import is_number, is_quantity, is_value

MAX_HEADER_LINES = 8
MAX_NAME_COLUMNS = 3  # before those that stand in groups
CENTRED = 0.2  # of a column's width, which a heading may be off the middle of its group

_COLUMN_NUMBER = re.compile(r"\(\d\d?\)")

Shares = list[tuple[Piece, tuple[int, int]]]
"""Headings, each with its first and last column."""


def header_length(sketch: Sketch) -> int:
    """How many rows of text the header takes; 0 if nothing shows it."""
    rows = sketch.rows[: MAX_HEADER_LINES + 1]
    crossed = [
        index
        for index, pair in enumerate(pairwise(rows), 1)
        if sketch.is_crossed_by(sketch.rules_between(*pair))
    ]
    wordy = _rows_before_numbers(sketch)
    for index in crossed:
        if not _may_be_header(rows[:index], sketch, wordy):
            break
        is_title = index < wordy and not _head_all_columns(rows[:index], sketch)
        if not is_title or wordy not in crossed:
            return max(index, wordy if is_title else 0, _rows_of_groups(sketch))
    return wordy or _rows_of_groups(sketch)


def _may_be_header(rows: Sequence[Row], sketch: Sketch, wordy: int) -> bool:
    if any(count_clashes(row, above) > len(row) / 2 > 0.5 for above, row in pairwise(rows[wordy:])):
        return False
    if len(rows) > wordy > 0 and _is_plain_entry(rows[wordy], rows[wordy - 1], sketch):
        return False  # the rule is the edge of a stripe
    if len(rows) == wordy + 1 > 1 and _is_first_entry(rows[-1], rows[-2]):
        return False
    return len(rows) <= max(wordy, min(5, len(sketch.rows) / 2 + 1))


def _is_plain_entry(row: Row, above: Row, sketch: Sketch) -> bool:
    """A whole row in plain type, with amounts, under a whole row in bold."""
    is_whole = len(row) == len(above) == len(sketch.columns)
    amounts = sum(is_quantity(text := p.lines[0].text) and not text.isdecimal() for p in row)
    is_bold = all(piece.lines[0].bold for piece in above)
    return is_whole and is_bold and amounts > 0 and not any(p.lines[0].bold for p in row)


def _is_first_entry(row: Row, above: Row) -> bool:
    """A name, and a figure right under each bold heading. Figures that head columns share one."""
    figures = row[1:]
    return (
        len(figures) == len(above) > 1
        and all(map(Piece.lines_up_with, figures, above))
        and all(piece.lines[0].bold for piece in above)
        and all(is_quantity(p.lines[0].text) and not p.lines[0].bold for p in figures)
    )


def _head_all_columns(rows: Sequence[Row], sketch: Sketch) -> bool:
    headed = {piece.first for row in rows for piece in row if piece.first == piece.last}
    return len(headed) >= max(2, len(sketch.columns) - 1)


def _is_complete(row: Row, sketch: Sketch) -> bool:
    return len(row) >= max(2, len(sketch.columns) - 1)


def _rows_before_numbers(sketch: Sketch) -> int:
    """In a table of numbers, the rows of text that have none."""
    rows = sketch.rows
    with_numbers = [any(p.first and is_quantity(p.lines[0].text) for p in row) for row in rows]
    count = with_numbers.index(True) if any(with_numbers) else 0
    if count > MAX_HEADER_LINES or sum(with_numbers) < 0.5 * (len(rows) - count):
        return 0
    while count > 1 and _starts_body(rows[count - 1], rows[0], sketch):
        count -= 1
    for index in range(1, count):
        is_named = any(row[0].first == 0 and _is_complete(row, sketch) for row in rows[:index])
        line = rows[index][0].lines[0]
        if is_named and rows[index][0].first == 0 and line.text[0].isupper() and not line.bold:
            count = index
            break
    while count and rows[count - 1][-1].first == 0:  # the name of the first group of rows
        count -= 1
    return count


def _starts_body(row: Row, first: Row, sketch: Sketch) -> bool:
    """Dashes for nil, or a plain line under a whole row of bold headings."""
    texts = [piece.lines[0].text for piece in row if piece.first]
    if len(texts) > 1 and all(is_value(text) and not is_number(text) for text in texts):
        return True
    is_bold = len(first) == len(sketch.columns) and all(piece.lines[0].bold for piece in first)
    is_unit = row[0].lines[0].text[0] in "(（["
    is_part = len(row) == 1 or (row[0].first == 0 and len(row) < len(first))
    return is_bold and is_part and not (row[0].lines[0].bold or is_unit)


def _rows_of_groups(sketch: Sketch) -> int:
    """Where no rule or number shows it, the first row may be centred over groups of columns."""
    rows = sketch.rows
    # The name of the first column may stand halfway between two rows of headings.
    second = 2 if len(rows) > 3 and rows[1][-1].last == 0 else 1
    if len(rows) < 3 or _is_named_figure(rows[0], rows[second]):
        return 0
    shares = _equal_shares(rows[0], rows[second], sketch)
    covered = sum(last - first + 1 for _, (first, last) in shares)
    return second + 1 if covered == len(sketch.columns) - 1 else 0


def _is_named_figure(first: Row, row: Row) -> bool:
    """Whether a row has a name of its own under the first heading, then figures and words."""
    is_named = first[0].first == 0 == row[0].first
    return is_named and len({is_quantity(piece.lines[0].text) for piece in row[1:]}) > 1


def header_cells(sketch: Sketch, length: int) -> list[DraftCell]:
    """Each heading's row is the number of headings over it, whatever lines their words take."""
    rows = sketch.rows[:length]
    for index in reversed(range(length - 1)):
        if not (index and _are_second_lines(rows[index], rows[:index])):
            _widen(rows[index], _rows_under(index, rows), sketch)
    cells: list[DraftCell] = []
    lowest: dict[int, tuple[Piece, DraftCell]] = {}
    for row in rows:
        for piece in row:
            columns = range(piece.first, piece.last + 1)
            over = [lowest[column] for column in columns if column in lowest]
            if over and _is_same_heading(over[0][0], piece, sketch):
                cell = over[0][1]
                cell.lines += piece.lines
                cell.box = Box.around([cell.box, piece.box])
            else:
                depth = max([cell.row + 1 for _, cell in over], default=0)
                cell = DraftCell(depth, piece.first, piece.box, 1, len(columns), list(piece.lines))
                cells.append(cell)
            lowest |= dict.fromkeys(columns, (piece, cell))
    height = max([cell.row + 1 for cell in cells], default=0)
    for cell in cells:
        if all(lowest[x][1] is cell for x in range(cell.column, cell.column + cell.columns)):
            cell.rows = height - cell.row
    return sorted(cells, key=lambda cell: (cell.row, cell.column))


def _rows_under(index: int, rows: Sequence[Row]) -> list[Row]:
    """Without the columns of headings that stand beside its own, half a line higher or lower."""
    row = rows[index]
    beside = [
        piece
        for other in rows[max(index - 1, 0) : index + 2]
        if abs(middle(other) - middle(row)) < OVERLAPPING * row[0].lines[0].size
        and not any(under(piece, row) for piece in other)
        for piece in other
    ]
    below = ([piece for piece in other if not under(piece, beside)] for other in rows[index + 1 :])
    return list(filter(None, below))


def _are_second_lines(row: Row, above: Sequence[Row]) -> bool:
    """Whether each ends a heading that is centred on the shorter ones beside it."""
    if len(above) < 2 or any(under(piece, above[-1]) for piece in row):
        return False
    top, bottom = above[-2][0].box.bottom, row[0].box.top
    is_close = bottom - top < row[0].lines[0].size / 2
    return is_close and all(any(map(piece.lines_up_with, above[-2])) for piece in row)


def _is_same_heading(upper: Piece, piece: Piece, sketch: Sketch) -> bool:
    rules = sketch.rules_between([upper], [piece])
    is_numbered = any(_COLUMN_NUMBER.fullmatch(each.lines[0].text) for each in (upper, piece))
    return upper.lines_up_with(piece) and not (is_numbered or is_ruled_off(piece, rules))


def _widen(row: Row, below: Sequence[Row], sketch: Sketch) -> None:
    """Give each heading of a group all its columns."""
    if not below:
        return
    ruled = _widen_over_rules(row, below, sketch)
    ruled |= _widen_between_walls([p for p in row if id(p) not in ruled], row, below, sketch)
    if not ruled and (shares := _equal_shares(row, below[-1], sketch, MAX_NAME_COLUMNS - 1)):
        for piece, (first, last) in shares:
            piece.first, piece.last = first, last
        return
    named = {x for other in below for piece in other for x in range(piece.first, piece.last + 1)}
    for piece in row:
        if piece.first and id(piece) not in ruled and _heads_a_group(piece, row, below, sketch):
            taken = {x for p in row if p is not piece for x in range(p.first, p.last + 1)}
            free = (named - taken - {0}) & _columns_under_rules(piece, sketch)
            _widen_about_middle(piece, free, sketch)


def _columns_under_rules(piece: Piece, sketch: Sketch) -> set[int]:
    """A group ends where the rules over its row of headings do. With none, all columns."""
    box = piece.box
    rules = [rule for rule in sketch.rules if -box.height < rule.top - box.top < box.height / 2]
    span = Box.around(rules) if is_ruled_off(piece, rules) else sketch.box
    return {i for i, (a, b) in enumerate(sketch.columns) if span.left < b and a < span.right}


def _widen_over_rules(row: Row, below: Sequence[Row], sketch: Sketch) -> set[int]:
    """A short rule under a heading shows its columns. Returns the ids of those that have one."""
    ruled = set()
    for piece in row:
        lower = next((other for other in below if under(piece, other)), below[0])
        for rule in sketch.rules_between(row, lower):
            covered = [
                i for i, (a, b) in enumerate(sketch.columns) if rule.left < (a + b) / 2 < rule.right
            ]
            over = [p for p in row if covered and p.first <= covered[-1] and p.last >= covered[0]]
            if len(over) == 1 and over[0] is piece:
                piece.first, piece.last = covered[0], covered[-1]
                ruled.add(id(piece))
    return ruled


def _widen_between_walls(free: Row, row: Row, below: Sequence[Row], sketch: Sketch) -> set[int]:
    """A heading that is alone in the middle between two upright rules heads all that is there."""
    walls = sketch.inner_walls(row)
    if not walls:
        return set()
    bays = [bisect_left(walls, (left + right) / 2) for left, right in sketch.columns]
    widened = set()
    for piece in free:
        bay = bays[piece.first]
        first, last = bays.index(bay), bisect_right(bays, bay) - 1
        whole = Piece(first, last, [])
        if sum(map(whole.meets, row)) > 1 or not first or _wraps_into(piece, below):
            continue
        if not any(under(piece, other) for other in below):
            continue  # it is all the heading that its own column has
        width = (sketch.columns[last][1] - sketch.columns[first][0]) / piece.lines[0].size
        is_divided = any(sum(map(whole.meets, other)) > 1 for other in below)
        if is_divided and sketch.off_centre(piece, first, last) < 0.1 * width:
            piece.first, piece.last = first, last
            widened.add(id(piece))
    return widened


def _equal_shares(row: Row, last: Row, sketch: Sketch, most_names: int = 0) -> Shares:
    """Headings of groups share out the columns between them, if each is centred over its share.

    If the `last` row heads the first column, `most_names` more may belong to no group.
    """
    named = [piece.first for piece in last if piece.first]
    groups = [p for p in row if named and named[0] <= p.last and p.first <= named[-1]]
    if not groups or _wraps_into(groups[0], [last]) or count_clashes(groups, last):
        return []
    skips = range(1 if last[0].first else most_names + 1)
    options = (_shares_of(groups, named[skip:], sketch) for skip in skips)
    return min(
        filter(None, options),
        key=lambda shares: sum(sketch.off_centre(piece, *share) for piece, share in shares),
        default=[],
    )


def _shares_of(groups: Row, named: list[int], sketch: Sketch) -> Shares:
    step, rest = divmod(len(named), len(groups))
    if rest or step < 2 or named[-1] - named[0] >= len(named):
        return []
    columns = sketch.columns
    pitch = (sum(columns[named[-1]]) - sum(columns[named[0]])) / 2 / (len(named) - 1)
    shares = [(p, (x, x + step - 1)) for p, x in zip(groups, named[::step], strict=True)]
    for piece, (first, end) in shares:
        # Figures keep to one side of their cells, which shifts the middle of their columns.
        allowed = max(0.125 * (columns[end][1] - columns[first][0]), 0.45 * pitch)
        if sketch.off_centre(piece, first, end) * piece.lines[0].size > allowed:
            return []
    return shares


def _wraps_into(piece: Piece, rows: Sequence[Row]) -> bool:
    """Whether the next text under it is the second line of the same cell."""
    below = next(filter(None, (under(piece, row) for row in rows)), None)
    if below is None or not below.lines_up_with(piece):
        return False
    upper, line = piece.lines[-1], below.lines[0]
    is_next = line.order == upper.order + 1 and bool(line.style.font)
    return is_next and keeps_to([upper.left, upper.right], line, line.size / 2)


def _heads_a_group(piece: Piece, row: Row, below: Sequence[Row], sketch: Sketch) -> bool:
    """It stands over a gutter, or over the middle of a rule that it shares with other groups."""
    if _wraps_into(piece, below):
        return False
    left, right = sketch.columns[piece.first]
    if piece.last > piece.first or not left < piece.box.centre[0] < right:
        lower = under(piece, below[0])
        return not (lower and lower.lines_up_with(piece) and lower.lines[0].text[0].islower())
    has_rule = is_ruled_off(piece, sketch.rules_between(row, below[0]))
    # Where other headings keep to the top, those of the lower row all have one over them.
    is_top_row = row is sketch.rows[0] and len(below) == 1 and not under(row[0], below[0])
    return has_rule or is_top_row or any(other.last > other.first for other in row)


def _widen_about_middle(piece: Piece, free: set[int], sketch: Sketch) -> None:
    """Take the most free columns in whose middle it stands."""
    start, end = piece.first, piece.last
    while start - 1 in free:
        start -= 1
    while end + 1 in free:
        end += 1
    misses = {
        (first, last): sketch.off_centre(piece, first, last)
        for first in range(start, piece.first + 1)
        for last in range(piece.last, end + 1)
    }
    columns = sketch.columns
    pitch = (columns[end][1] - columns[start][0]) / (end - start + 1) / piece.lines[0].size
    allowed = min(misses.values()) + CENTRED * pitch
    fitting = [share for share, miss in misses.items() if miss <= allowed]
    piece.first, piece.last = max(fitting, key=lambda share: (share[1] - share[0], -misses[share]))
