"""Find where a table ends: its header may stand over its first rule, and rows under its last."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows, split_line
from doclane.pages.patterns import CAPTION, FILLED_FIELD, SOURCE_NOTE, length_in_letters
from doclane.pages.rules import REACH
from doclane.pages.stacks import same_size
from doclane.pages.tables.cell_order import HEADING_SIZE, is_caption
from doclane.pages.tables.cells import lines_in
from doclane.pages.tables.channels import cut_at_channels, wide_spaces
from doclane.pages.tables.columns import Interval, cell_lines, find_columns, overlapped
from doclane.pages.tables.margin_rows import PAGE_LABEL
from doclane.pages.tables.values import is_amount, is_quantity, is_value

SAME_END = 6.0  # how far the ends of one table's rules may differ
SENTENCE = 24  # letters
LOOSE_ROWS = 3

# In ems.
ROW_GAP = 1.5
WHOLE_ROW_GAP = 2.2  # before a row that has all its figures
HEADER_GAP = 3.0  # over a table that would start with its figures
PAGE_NUMBER_GAP = 1.2
LINE_GAP = 0.45  # between the lines of one cell


def with_open_ends(
    box: Box, lines: Sequence[Line], prose: set[Line], overhang: float = SAME_END
) -> Box:
    """Take in the rows over and under the box that keep to its columns."""
    left, top, right, bottom = box
    near = [line for line in lines if line.left < right and line.right > left]
    rows = group_rows(lines_in(box, near))
    if not rows:
        return box
    # A heading may be flush with the margin, and clear of the centred figures under it.
    aside = [x for x in lines if left - overhang < x.left and x.right <= left and x.style.bold]
    over = group_rows(line for line in near + aside if line.top + line.bottom < 2 * top)[::-1]
    under = group_rows(line for line in near if line.top + line.bottom > 2 * bottom)
    if not (_is_within_reach(over, box) or _is_within_reach(under, box)):
        return box
    left = min(left, *(row[0].left for row in rows))
    limits = Box(left - overhang, top, right + overhang, bottom)
    inside = [cell_lines(row, ()) for row in cut_at_channels(rows)]
    columns = find_columns(inside)
    more = _End(limits, inside[::-1], columns).take(over, prose)
    more += _End(limits, inside, columns).take(under, prose)
    return Box.around([box, *(line.box for line in more)])


def _is_within_reach(rows: list[list[Line]], box: Box) -> bool:
    """Whether the nearest is close enough to be asked."""
    return any(
        max(line.top - box.bottom, box.top - line.bottom) < HEADER_GAP * line.size
        for row in rows[:1]
        for line in row
    )


def without_loose_ends(box: Box, lines: Sequence[Line]) -> Box:
    """Leave out fields, a sentence or a page number that stand first or last among the rows."""
    rows = group_rows(lines_in(box, lines))
    fullest = max(rows[::-1], key=len, default=[])
    start, end = _count_fields(rows), len(rows)
    for index, row in enumerate(rows[start : min(start + LOOSE_ROWS, len(rows) - 2)], start):
        if len(row) > 2:
            break
        if _is_sentence(row, fullest) or (index == start > 0 and _ends_sentence_of(row)):
            start = index + 1
    if end - start > 2 and _is_signed(rows[start:]):
        end -= 1
    while end - start > 2 and _is_loose(rows[end - 1], rows[end - 2], fullest):
        end -= 1
    top = rows[start][0].top if start else box.top
    return box._replace(top=top, bottom=rows[end - 1][0].bottom if end < len(rows) else box.bottom)


def _count_fields(rows: list[list[Line]]) -> int:
    """The rows that name an account or a patient, over the headings of the table's columns."""
    count = sum(1 for _ in takewhile(are_fields, rows))
    header = rows[count] if len(rows) > count + 1 else []
    return count if len(header) > 2 and not any(is_quantity(x.text) for x in header) else 0


def _is_signed(rows: list[list[Line]]) -> bool:
    """Whether the last row alone is one of fields, such as who packed and who received."""
    others = (row[0] for row in rows[:-1] if len(row) > 1)
    is_fields = len(rows[-1]) > 1 and are_fields(rows[-1])
    return is_fields and not any(FILLED_FIELD.match(line.text) for line in others)


def are_fields(row: list[Line]) -> bool:
    """A statement's date may stand among them with no label."""
    are_filled = [bool(FILLED_FIELD.match(line.text)) for line in row]
    return are_filled[0] and are_filled[-1] and are_filled.count(False) < 2


def without_footer(box: Box, lines: Sequence[Line], rules: Sequence[Box]) -> Box:
    """The last words on a page, under a rule longer than the table, are none of its rows."""
    inner = [r for r in rules if box.top < r.top < box.bottom and r.left < box.centre[0] < r.right]
    if not inner or any(abs(r.width - inner[-1].width) < SAME_END for r in inner[:-1]):
        return box
    rule = inner[-1]
    under = [line for line in lines if line.top > rule.top - 1]
    if not under or len(group_rows(under)) > LOOSE_ROWS or any(is_amount(x.text) for x in under):
        return box
    is_longer = rule.width > box.width + 3 * under[0].size
    is_low = rule.top - box.top > 2 * (box.bottom - rule.top)
    return box._replace(bottom=rule.top - REACH - 1) if is_longer and is_low else box


def is_heading_beside(line: Line, cells: Sequence[Line]) -> bool:
    """The name of a group of rows may be bold, but is no larger than their text."""
    ratio = line.size / max(cell.size for cell in cells)
    return ratio > HEADING_SIZE and (line.bold or bool(line.style.font))


def _is_sentence(row: list[Line], fullest: list[Line]) -> bool:
    """Whether it is long, runs from the first column over the second, and is no tight header."""
    line, words = row[0], row[0].text.split()
    counts = len(fullest), sum(cell.text.count(" ") + 1 for cell in fullest)
    return (
        len(row) < min(3, len(fullest))
        and length_in_letters(line.text) > SENTENCE
        and line.left < fullest[0].right
        and line.right > fullest[1].right
        and not is_value(words[-1])
        and not (len(words) in counts and all(word[0].isupper() for word in words))
    )


def _ends_sentence_of(row: list[Line]) -> bool:
    return len(row) == 1 and row[0].text[0].islower()


def _is_loose(row: list[Line], above: list[Line], fullest: list[Line]) -> bool:
    gap = (row[0].top - above[0].bottom) / row[0].size
    is_far = gap > (PAGE_NUMBER_GAP if row[0].text.isdecimal() else WHOLE_ROW_GAP)
    is_stray = len(row) == 1 and row[0].left > fullest[0].right
    is_labelled = len(row) == 2 and gap > PAGE_NUMBER_GAP and _is_sentence(row[1:], fullest[1:])
    return (is_far and is_stray) or is_labelled or _is_sentence(row, fullest)


class _End:
    """The top or the foot of a table, which moves outwards as rows are found to be its own."""

    def __init__(self, limits: Box, inside: list[list[Line]], columns: list[Interval]) -> None:
        """The rows run outwards."""
        self._limits, self._columns = limits, columns
        self._fullest = max(inside, key=len)
        self._looks = {_look(line) for row in inside for line in row}
        self._last = [line for row in inside[-2:] for line in row]
        self._is_headed = len(inside[-1]) >= max(3, len(columns)) and _are_headings(inside[-1])
        self._ends_in_figures = any(is_quantity(line.text) for line in inside[-1][1:])

    def take(self, outside: list[list[Line]], prose: set[Line]) -> list[Line]:
        """Lines wait until, together, they make a row of cells."""
        taken: list[Line] = []
        waiting: list[Line] = []
        reached = self._limits
        for printed in outside:
            row = self._in_cells(printed) if prose.isdisjoint(printed) else printed
            box = Box.around(line.box for line in row)
            is_over = box.top < self._limits.top
            is_whole = len(row) >= max(2, len(self._fullest) - 1) and rows_agree(row, self._fullest)
            gap = max(box.top - reached.bottom, reached.top - box.bottom) / row[0].size
            is_header = is_over and is_whole and self._is_missing_header(row, taken, waiting)
            widest = self._widest_gap(row, is_whole and not is_over, waiting)
            if gap > (HEADER_GAP if is_header else widest):
                break
            if not _may_be_cells(row, self._limits, self._columns, prose):
                break
            if self._is_other_text(row, is_over, is_whole):
                break
            waiting += row
            if is_whole or self._make_row(waiting, is_over) or self._wrap(waiting):
                self._looks.update(map(_look, waiting))
                taken += waiting
                self._last, waiting = [*self._last, *waiting], []
            reached = Box.around([reached, box])
        return taken

    def _is_other_text(self, row: list[Line], is_over: bool, is_whole: bool) -> bool:
        if is_over and self._is_headed and not any(line.bold for line in row):
            return True
        if (is_over or len(row) > 1) and are_fields(row) and not are_fields(self._fullest):
            return True
        is_header = len(row) > 2 and _are_headings(row) and not _are_headings(self._fullest)
        if is_header and not is_over:
            return True  # of the next table
        return not is_whole and self._crosses_columns(row, is_over)

    def _in_cells(self, row: list[Line]) -> list[Line]:
        """Cut at the wide spaces that fall between the table's columns."""
        gutters = [(a[1], b[0]) for a, b in pairwise(self._columns)]
        pieces = []
        for line in row:
            gaps = [g for g in wide_spaces(line) if any(g[0] < b and g[1] > a for a, b in gutters)]
            pieces += split_line(line, [(start + end) / 2 for start, end in gaps])
        return pieces if len(pieces) > 2 else row

    def _is_missing_header(self, row: list[Line], taken: list[Line], waiting: list[Line]) -> bool:
        """The name of the first group of rows may stand between it and the figures."""
        is_bold = all(line.bold for line in row) and not self._is_headed
        is_next = (self._ends_in_figures or is_bold) and not taken and len(waiting) < 2
        return is_next and len(row) > 2 and not any(is_quantity(line.text) for line in row)

    def _widest_gap(self, row: list[Line], is_whole: bool, waiting: list[Line]) -> float:
        if is_whole and len(row) > 2 and any(is_quantity(line.text) for line in row[1:]):
            return ROW_GAP if waiting else WHOLE_ROW_GAP
        return LINE_GAP if waiting else ROW_GAP

    def _crosses_columns(self, row: list[Line], is_over: bool) -> bool:
        """A heading may stand over several, but not over the first among them."""
        hits = [overlapped(self._columns, line) for line in row]
        if len(row) == 1 and len(hits[0]) > 1 and _may_end_caption(row[0]):
            return True
        return any(len(hit) > 1 and (0 in hit or not is_over) for hit in hits)

    def _make_row(self, lines: list[Line], is_over: bool) -> bool:
        hits = [overlapped(self._columns, line) for line in lines]
        is_alike = self._looks.issuperset(map(_look, lines))
        if not is_over:
            filled = len({hit[0] for hit in hits if hit})
            is_alike = is_alike or is_amount(lines[-1].text)  # a total may be bold
        else:  # there may be the heads of groups and of blank columns, but no figures
            filled = len({column for hit in hits for column in hit}) + hits.count([])
            is_entry = self._ends_in_figures and is_amount(lines[-1].text)  # with no header yet
            is_alike = is_alike and (is_entry or not any(is_quantity(x.text) for x in lines))
            if len(lines) == 1 and not is_alike:
                return False
        return filled >= (2 if is_alike else max(2, len(self._columns) - 1))

    def _wrap(self, lines: list[Line]) -> bool:
        return all(_wraps(line, self._last) or self._opens_cell(line) for line in lines)

    def _opens_cell(self, line: Line) -> bool:
        """A spreadsheet sets cells on the foot of their row, so a long one starts over the rest."""
        has_figures = any(is_amount(x.text) and x.top < line.bottom + line.size for x in self._last)
        if line.bold or (line.left < self._columns[0][1] and not has_figures):
            return False  # it may be the table's title
        return any(
            other.order == line.order + 1
            and (other.style, other.size) == (line.style, line.size)
            and abs(other.left - line.left) < 1
            and other.right < line.right + line.size
            and line.top < other.top < line.bottom + LINE_GAP * line.size
            for other in self._last
        )


def _are_headings(row: list[Line]) -> bool:
    return all(line.bold and not is_value(line.text) for line in row)


def _may_end_caption(line: Line) -> bool:
    return line.text[0].islower() or length_in_letters(line.text) > 2 * SENTENCE


def _look(line: Line) -> tuple[str, int]:
    return line.style.font, round(line.size)


def _may_be_cells(row: list[Line], box: Box, columns: list[Interval], prose: set[Line]) -> bool:
    start = " ".join([line.text for line in row[:2]])  # justifying may part a caption's label
    is_label = not CAPTION.match(row[0].text) and CAPTION.match(start)
    return (
        not (is_label or any(is_caption(line, row) or SOURCE_NOTE.match(line.text) for line in row))
        and not any(line in prose and line.left < columns[0][1] for line in row)
        and not any(line.sideways for line in row)
        and not PAGE_LABEL.fullmatch(row[-1].text)  # a running header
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
