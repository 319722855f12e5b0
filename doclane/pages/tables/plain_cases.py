"""What is plainly a table, or plainly none, so that the model need not be asked."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.blanks import BOXES
from doclane.pages.leaders import is_line_of_form
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import FILLED_FIELD, SECTION_NUMBER
from doclane.pages.rules import REACH, Rules
from doclane.pages.tables.cells import DraftCell, DraftTable, lines_in
from doclane.pages.tables.forms import is_masthead
from doclane.pages.tables.values import is_amount, is_value

SHORT_CELL = 22  # letters
FULL = 0.8  # of its cells, or of its width
HEADING_SIZE = 1.3  # times that of the cells, at most
LARGER = 1.1

_REFERENCE = re.compile(r"\[\d+\]")
_COUNT = re.compile(r"\d{1,3} ?/ ?\d{1,3}")
_ANSWER = re.compile(r"[A-D][.．、)] ?\S")
_STEP = re.compile(r"\d{1,2}:|\|")


def is_slight(table: DraftTable) -> bool:
    """Two rows may line up by chance, and lose little as lines of text."""
    counts = Counter(cell.row for cell in table.cells if cell.lines)
    return sum(count > 1 for count in counts.values()) < 3


def is_plainly_no_table(table: DraftTable, lines: Sequence[Line], rules: Rules) -> bool:
    """A program, references, a masthead, side headings, or a form's lines, choices or boxes."""
    if any(is_line_of_form(line) for line in lines_in(table.box, lines) if " . " in line.text):
        return True
    own = table.lines
    if _is_program(table, own) or _has_answers(own) or _REFERENCE.fullmatch(own[0].text):
        return True
    choices = sum(line.text[0] in BOXES and len(line.text) > 2 for line in own)
    is_wordy = 4 * sum(is_value(line.text) for line in own) < len(own)
    if choices > 2 and (is_slight(table) or any(cell.columns > 1 for cell in table.cells)):
        return True
    if _is_at_edge_of_page(table) or ((is_wordy or is_slight(table)) and is_masthead(own)):
        return True
    inside = rules.within(table.box)
    return _has_side_headings(table, inside.across) or (is_wordy and _is_boxed(table, inside.down))


def _has_answers(lines: list[Line]) -> bool:
    """A to D, side by side under their question, as in an examination."""
    answers = [line for line in lines if _ANSWER.match(line.text)]
    if len({line.text[0] for line in answers}) < 4:
        return False
    margin = min(line.left for line in lines) + 4 * lines[0].size
    return any(len(row) > 1 and row[0].left < margin for row in group_rows(answers))


def _is_at_edge_of_page(table: DraftTable) -> bool:
    """Two rows: a header and the larger heading under it, or a slide's footer with its count."""
    last = [line for cell in table.cells if cell.row == 1 for line in cell.lines]
    if table.row_count != 2 or len(last) != 2:
        return False
    is_heading = (
        SECTION_NUMBER.fullmatch(last[0].text) and last[1].size > LARGER * table.lines[0].size
    )
    return bool(is_heading or (len(table.cells) == 4 and _COUNT.fullmatch(last[1].text)))


def _is_boxed(table: DraftTable, walls: list[Box]) -> bool:
    return bool(walls) and any(_joins_boxes(c, walls) for c in table.cells if len(c.lines) > 1)


def _has_side_headings(table: DraftTable, across: list[Box]) -> bool:
    """Bold words in the margin, beside blocks of text that have rules of their own width."""
    if len(table.edges) != 3 or not across:
        return False
    names = [line for cell in table.cells if not cell.column for line in cell.lines]
    texts = [line for cell in table.cells if cell.column for line in cell.lines]
    if not all(line.bold for line in names) or any(is_value(line.text) for line in texts):
        return False
    end = max([line.right for line in names], default=0)
    return len(texts) > len(names) and all(rule.left > end - REACH for rule in across)


def _is_program(table: DraftTable, lines: list[Line]) -> bool:
    """Its lines are numbered 1:, 2: and so on, drawn with bars, or typed and indented."""
    if sum(bool(_STEP.fullmatch(line.text)) for line in lines) > max(2, table.row_count / 2):
        return True
    is_typed = sum(line.style.mono for line in lines) > FULL * len(lines)
    spanning = sum(cell.columns > 1 for cell in table.cells)
    is_ragged = 4 * spanning >= table.row_count or 2 * len(table.cells) < 3 * table.row_count
    return is_typed and is_ragged and 4 * sum(is_value(line.text) for line in lines) < len(lines)


def _joins_boxes(cell: DraftCell, walls: Sequence[Box]) -> bool:
    return any(
        a.right < wall.left + 1 < b.left + 2 and wall.top < a.top < b.bottom < wall.bottom + REACH
        for row in group_rows(cell.lines)
        for a, b in pairwise(row)
        for wall in walls
    )


def is_plainly_a_table(table: DraftTable, rules: Rules, is_framed: bool) -> bool:
    if _is_fields(table) or _is_items(table) or _is_parties(table):
        return True
    own = rules.within(table.box)
    if is_framed:
        return _is_headed_and_full(table) and _has_three_rules(table, own.across)
    return _has_own_uprights(table, own.down) or _has_cross(table, own)


def _is_fields(table: DraftTable) -> bool:
    """Three labels or more, each written just before its value, and most of those with digits."""
    lines = table.lines
    if len(table.edges) != 3 or not 4 < len(lines) == len(table.cells) == 2 * table.row_count:
        return False
    labels, values = lines[::2], lines[1::2]
    numbered = sum(any(map(str.isdigit, x.text)) and len(x.text) > 3 for x in values)
    return (
        all(b.order == a.order + 1 for a, b in pairwise(lines))
        and all(line.text[0].isupper() and len(line.text) > 3 for line in labels)
        and all(len(line.text) < SHORT_CELL for line in lines)
        and numbered > 0.6 * len(values)
    )


def _is_parties(table: DraftTable) -> bool:
    """Two columns with the same labels. Only its column says whose name or account a value is."""
    if len(table.edges) != 3:
        return False
    labels: list[set[tuple[int, str]]] = [set(), set()]
    for cell in table.cells:
        fields = filter(None, (FILLED_FIELD.match(line.text) for line in cell.lines))
        labels[cell.column].update((cell.row, field[1]) for field in fields)
    return len(labels[0] & labels[1]) >= max(2, table.row_count / 3)


def _is_items(table: DraftTable) -> bool:
    """Bold headings over three columns or more, and amounts in a full row under them."""
    width = len(table.edges) - 1
    head, first = table.cells[:width], table.cells[width : 2 * width]
    return (
        len(first) == width > 2
        and all(cell.row == 0 and cell.lines and cell.lines[0].bold for cell in head)
        and all(cell.row == 1 and cell.lines for cell in first)
        and sum(is_amount(cell.lines[0].text.split()[-1]) for cell in first) > 1
    )


def _is_headed_and_full(table: DraftTable) -> bool:
    """Short headings, over rows that have few blanks and were written in turn."""
    head = [cell for cell in table.cells if cell.row < table.header_rows]
    body = [cell.lines[0] for cell in table.cells[len(head) :] if cell.lines]
    rows, width = table.row_count - table.header_rows, len(table.edges) - 1
    if not body or len(body) < FULL * rows * width or len(head) < max(width - 1, 2):
        return False
    largest = HEADING_SIZE * body[0].size
    return all(a.order <= b.order for a, b in pairwise(body)) and all(
        len(line.text) <= 2 * SHORT_CELL and line.size <= largest
        for cell in head
        for line in cell.lines
    )


def _has_three_rules(table: DraftTable, across: list[Box]) -> bool:
    """At its top, under its header and at its foot."""
    box = table.box
    long = [rule.top for rule in across if rule.width > FULL * box.width]
    head = max(x.top for cell in table.cells if cell.row < table.header_rows for x in cell.lines)
    body = min(cell.box.centre[1] for cell in table.cells if cell.row >= table.header_rows)
    is_ruled_off = any(head < y < body for y in long)
    return is_ruled_off and long[0] < box.top + REACH and long[-1] > box.bottom - REACH


def _has_own_uprights(table: DraftTable, down: list[Box]) -> bool:
    """Short cells, with a rule of just the table's height between every two of several columns."""
    box, edges = table.box, table.edges
    if len(edges) < 4 or table.row_count < 3:
        return False
    reach = box.height / table.row_count
    own = [r.left for r in down if abs(r.top - box.top) < reach > abs(r.bottom - box.bottom)]
    columns = {bisect_left(own, cell.box.centre[0]) for cell in table.cells}
    return len(columns) == len(edges) - 1 and all(len(x.text) < SHORT_CELL for x in table.lines)


def _has_cross(table: DraftTable, rules: Rules) -> bool:
    """Short cells, with a rule under the headings and another after the names, both of its size."""
    box, lines = table.box, table.lines
    slack = 2 * lines[0].size
    across = [r for r in rules.across if abs(r.left - box.left) < slack > abs(r.right - box.right)]
    down = [r for r in rules.down if abs(r.top - box.top) < slack > abs(r.bottom - box.bottom)]
    return (
        any(rule.top < box.bottom - slack / 4 for rule in across)
        and any(box.left < rule.left < box.right for rule in down)
        and all(len(line.text) < SHORT_CELL for line in lines)
    )
