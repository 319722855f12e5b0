"""Part things that only happen to line up: blocks side by side, and tables one under another."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from statistics import median

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import ends_sentence
from doclane.pages.tables.cells import DraftCell, DraftTable
from doclane.pages.tables.columns import Interval, find_columns
from doclane.pages.tables.values import is_amount, is_value

BLANK = 0.7  # ems more than between other rows
OVERLAP = 0.25  # ems; a centred cell reaches further into the lines of the cell beside it
ALIGNED = 1.0  # ems
FAR_APART = 6.0  # ems
LINE_PITCH = 1.9  # ems
MIN_ROWS = 3
MAX_BLOCK_ROWS = 9


def one_under_another(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines, cut at each blank under which the columns are others."""
    rows = group_rows(lines)
    if len(rows) < 2 * MIN_ROWS - 1:
        return [list(lines)]
    gaps = [(b[0].top - a[0].bottom) / a[0].size for a, b in pairwise(rows)]
    least = median([gap for gap in gaps if gap > -OVERLAP] or [0]) + BLANK
    headers = {at for at in range(MIN_ROWS, len(rows) - 1) if _is_header(*rows[at - 1 : at + 2])}
    places = sorted(headers | {at for at, gap in enumerate(gaps, 1) if gap > least})
    cuts = [0]
    for at, end in pairwise([*places, len(rows)]):
        upper = rows[cuts[-1] : at]
        is_letter = at in headers and not any(is_amount(x.text) for row in upper for x in row)
        is_new = gaps[at - 1] > least and _opens_table(upper, rows[at : at + MIN_ROWS])
        if is_new or _have_other_columns(upper, rows[at : end + is_letter], is_letter):
            cuts.append(at)
    return [[x for row in rows[a:b] for x in row] for a, b in pairwise([*cuts, len(rows)])]


def _opens_table(upper: list[list[Line]], lower: list[list[Line]]) -> bool:
    """Headings over amounts, under rows that are too few cells and too many names for a header."""
    header = lower[0]
    if len(header) <= max(2, *map(len, upper)) or any(is_value(line.text) for line in header):
        return False
    named = sum(len(row) > 1 and row[0].left < header[0].right for row in upper)
    return named > 1 and any(is_amount(line.text) for row in lower[1:] for line in row)


def _is_header(above: list[Line], row: list[Line], below: list[Line]) -> bool:
    """Three headings or more, in a type that the rows over and under them do not have."""
    if len(row) < 3 or (style := row[-1].style) in [x.style for x in (above[-1], *below)]:
        return False
    return all(line.style == style and not is_value(line.text) for line in row)


def _have_other_columns(upper: list[list[Line]], lower: list[list[Line]], in_any: bool) -> bool:
    """In most of them; or `in_any`, where a header shows that a table may start."""
    left, size = min(row[0].left for row in upper), upper[0][0].size
    if not in_any and sum(len(r) > 1 and r[0].left < left + size for r in upper) < MIN_ROWS:
        return False  # such as a header, whose words line up with nothing
    upper, lower = ([row for row in rows if len(row) > 1] for rows in (upper, lower))
    if min(len(lower), len(upper)) < 2 - in_any:
        return False
    fewer, more = sorted((find_columns(upper)[1:], find_columns(lower)[1:]), key=len)
    shared = sum(any(_line_up(a, b, size) for b in more) for a in fewer)
    return shared < len(more) if in_any else 2 * shared < len(fewer)


def _line_up(a: Interval, b: Interval, size: float) -> bool:
    misses = abs(a[0] - b[0]), abs(a[1] - b[1]), abs(sum(a) - sum(b)) / 2
    return min(misses) < ALIGNED * size


def side_by_side(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines, cut between blocks that were each written whole, such as two addresses.

    A table may be written a column at a time too, but its later columns hold values.
    """
    written = sorted(lines, key=attrgetter("order"))
    if not written[0].style.font or len(written) > 6 * MAX_BLOCK_ROWS:
        return [written]
    ends = list(accumulate((line.right for line in written), max))
    starts = list(accumulate((line.left for line in reversed(written)), min))[::-1]
    seams = [
        at
        for at in range(1, len(written))
        if ends[at - 1] < starts[at]
        and written[at].bottom < written[at - 1].top + written[at].size / 2
    ]
    blocks = [written[a:b] for a, b in pairwise([0, *seams, len(written)])]
    rows = [group_rows(block) for block in blocks]
    if len(blocks) < 2 or not all(1 < len(each) <= MAX_BLOCK_ROWS for each in rows):
        return [written]
    parts = blocks[:1]
    for block, own in zip(blocks[1:], rows[1:], strict=True):
        if _is_column_of_values(own, parts[-1]):
            parts[-1] = parts[-1] + block
        else:
            parts.append(block)
    return parts


def _is_column_of_values(rows: list[list[Line]], before: list[Line]) -> bool:
    """It has figures, or its labels end in colons."""
    figures = sum(is_value(row[0].text) for row in rows)
    is_labelled = 2 * sum(line.text[-1] in ":：" for line in before) > len(before)
    return 2 * figures >= len(rows) or is_labelled


def blocks_beside_pairs(lines: Sequence[Line]) -> set[Line]:
    """Such as an address across from an invoice's number and date, or a note beside its totals.

    The lines are in the order of writing. In a table, the same would stand again further down.
    """
    found: list[list[Line]] = []
    last_end = -MAX_BLOCK_ROWS
    for start, end in _runs_of_pairs(lines):
        box = Box.around(line.box for line in lines[start:end])
        before = _blocks_beside(box, reversed(lines[:start]))
        if before and start - last_end <= len(before):
            found[-1:] = [[]]  # the names of groups of rows
        else:
            found.append(before + _blocks_beside(box, lines[end:]))
        last_end = end
    return {line for blocks in found for line in blocks}


def has_text_beside_pairs(table: DraftTable) -> bool:
    """The same in a scan, where no order of writing tells it from a table of three columns.

    In such a table they start right under the header.
    """
    rows = [list(cells) for _, cells in groupby(table.cells, key=attrgetter("row"))]
    found = [
        at
        for at, row in enumerate(rows)
        if len(row) > 2
        and (_is_beside_pair(*row[-3:]) or (at < 2 and _is_beside_pair(row[2], *row[:2])))
    ]
    return len(found) > 1 and found[0] != 1


def _is_beside_pair(text: DraftCell, label: DraftCell, value: DraftCell) -> bool:
    gap = max(label.box.left - text.box.right, text.box.left - value.box.right)
    return (
        gap > max(FAR_APART * label.lines[0].size, value.box.left - label.box.right)
        and label.lines[0].text[0].isalpha()
        and not is_value(text.lines[0].text)
        and any(map(str.isdigit, value.lines[0].text))
    )


def _runs_of_pairs(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """The starts and ends of two rows or more that each have a label and a value with digits."""
    end = 0
    for at in [i for i, (a, b) in enumerate(pairwise(lines[:-2])) if a.right < b.left]:
        if at < end:
            continue
        end = at
        while end + 1 < len(lines) and _is_next_pair(lines, at, end):
            end += 2
        if end - at > 2 and not (end < len(lines) and _is_level(lines[end - 1], lines[end])):
            yield at, end


def _is_next_pair(lines: Sequence[Line], start: int, at: int) -> bool:
    label, value = lines[at], lines[at + 1]
    if label.right >= value.left or not (_is_level(label, value) and label.text[0].isalpha()):
        return False
    if at == start:
        return any(map(str.isdigit, value.text))
    above = lines[at - 2]
    is_under = 0 < label.top - above.top < 3 * label.size
    return is_under and min(abs(label.left - above.left), abs(label.right - above.right)) < 1


def _is_level(before: Line, line: Line) -> bool:
    return before.right < line.left and abs(before.bottom - line.bottom) < line.size / 3


def _blocks_beside(box: Box, written: Iterable[Line]) -> list[Line]:
    """The lines that were written next to the box, and stand in stacks well clear of it."""
    lines: list[Line] = []
    for line in written:
        is_clear = max(line.left - box.right, box.left - line.right) > FAR_APART * line.size
        reach = MAX_BLOCK_ROWS / 2 * line.size
        if not (is_clear and box.top - 1.2 * line.size < line.top < box.bottom + reach):
            break
        if lines and (_is_level(lines[-1], line) or _is_level(line, lines[-1])):
            return []  # cells of a row
        if line.top > box.bottom and lines and line.top - lines[-1].top > LINE_PITCH * line.size:
            break
        lines.append(line)
    is_stack = any(abs(a.top - b.top) < LINE_PITCH * a.size for a, b in pairwise(lines))
    is_text = is_stack or any(ends_sentence(line.text) and " " in line.text for line in lines)
    return lines if is_text and any(line.top < box.bottom for line in lines) else []
