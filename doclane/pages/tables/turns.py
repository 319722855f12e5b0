"""The breaks between rows of text that the order of writing settles, with no model.

Most programs write a table a row at a time and each row a cell at a time. A turn is what they
write before they go back to an earlier column.
"""

from itertools import combinations, groupby, pairwise

from doclane.pages.lines import Line
from doclane.pages.patterns import WIDE, length_in_letters
from doclane.pages.stacks import PROSE_LETTERS
from doclane.pages.tables.columns import Interval, Piece, Row, merge, under
from doclane.pages.tables.sketch import count_clashes
from doclane.pages.tables.values import is_broken_number, is_quantity, is_value

MAX_TALL_LINES = 4
LINE_GAP = 1.0  # ems between the lines of a cell, at most

_OPEN_ENDS = ",-/&("

Turn = list[tuple[Piece, int]]
"""Pieces in the order of writing, each with its row of text."""


def _turns(rows: list[Row]) -> list[Turn]:
    if not rows or not rows[0][0].lines[0].style.font:  # OCR reads a line at a time
        return []
    written = sorted(
        ((piece, y) for y, row in enumerate(rows) for piece in row),
        key=lambda entry: (entry[0].lines[0].order, entry[0].first),
    )
    turns = [written[:1]]
    for (before, _), (piece, y) in pairwise(written):
        if piece.last < before.first:
            turns.append([])
        turns[-1].append((piece, y))
    return turns


def without_tall_cells(rows: list[Row]) -> tuple[list[Row], list[Piece]]:
    """Set apart the cells that are written with one row, and reach down beside the next."""
    turns = _turns(rows)
    tops = [min(y for _, y in turn) for turn in turns]
    if any(lower < upper for upper, lower in pairwise(tops)):
        return rows, []  # tables side by side, of which each was written whole
    stacks = [stack for pair in pairwise(turns) for stack in _tall_stacks(*pair)]
    taken = {id(piece) for stack in stacks for piece, _ in stack}
    kept = [[piece for piece in row if id(piece) not in taken] for row in rows] if taken else rows
    return list(filter(None, kept)), [merge([[p for p, _ in stack]])[0] for stack in stacks]


def _tall_stacks(turn: Turn, following: Turn) -> list[Turn]:
    ys, start = [y for _, y in turn], min(y for _, y in following)
    if not min(ys) < start <= max(ys):
        return []
    stacks = [list(stack) for _, stack in groupby(turn, key=lambda entry: entry[0].first)]
    beside = [piece for piece, _ in following]
    shared = sum(bool(under(stack[0][0], beside)) for stack in stacks)
    tall = [stack for stack in stacks if stack[-1][1] >= start]
    are_cells = all(_is_one_cell(stack, beside, min(ys)) for stack in tall)
    return tall if are_cells and 2 * shared >= len(stacks) else []


def _is_one_cell(stack: Turn, beside: Row, top: int) -> bool:
    """And not a column of names that was written first, each on the line of its row."""
    lines = [piece.lines[0] for piece, _ in stack]
    is_level = any(abs(line.bottom - beside[0].lines[0].bottom) < 0.2 for line in lines)
    return (
        len(lines) <= MAX_TALL_LINES
        and not (stack[0][1] == top and is_level and not _is_open(lines[0].text, lines[-1].text))
        and not under(stack[0][0], beside)
        and all(b.top - a.bottom < LINE_GAP * a.size for a, b in pairwise(lines))
        and sum(is_value(line.text) for line in lines) < 2
    )


def settled_by_turns(rows: list[Row], columns: list[Interval]) -> dict[int, bool]:
    """Whether each row of text starts a row of the table, for those of which it is sure."""
    turns = _turns(rows)
    extents = [(min(y for _, y in turn), max(y for _, y in turn)) for turn in turns]
    if len(turns) < 2 or any(upper[1] >= lower[0] for upper, lower in pairwise(extents)):
        return {}
    settled = {y: False for turn in turns for y in _wrapped(turn, rows)}
    is_by_cells = bool(settled) and any(b < a for t in turns for (_, a), (_, b) in pairwise(t))
    for top, _ in extents[1:]:
        is_ended = len(rows[top - 1]) == 1 and top - 1 in settled and len(rows[top]) > 1
        if is_by_cells or is_ended or _is_whole_row(rows[top], rows[top - 1], columns):
            settled[top] = True
    return settled


def _wrapped(turn: Turn, rows: list[Row]) -> set[int]:
    """The rows of text that go on with the one over them."""
    found: set[int] = set()
    for (upper, above), (piece, y) in pairwise(turn):
        if y < above and piece.first > upper.last and not _are_figures(rows[y : above + 1]):
            found.update(range(y + 1, above + 1))  # the next cell starts higher up
        elif y == above + 1 and len(rows[y]) == 1 and piece.first and piece.lines_up_with(upper):
            found.update([y] * _runs_on(upper.lines[-1], piece.lines[0]))
    return found


def _are_figures(rows: list[Row]) -> bool:
    """Figures that are stacked in a cell are read as rows, but for one's error under it."""
    return any(count_clashes(row[1:] or row, above) for above, row in combinations(rows, 2))


def _runs_on(upper: Line, line: Line) -> bool:
    is_full = upper.right > line.right - line.size and " " in upper.text
    return upper.text[-1] in _OPEN_ENDS or (is_full and _is_small(line))


def _is_small(line: Line) -> bool:
    return line.text[0].islower() and not line.runs[0].style.math


def _is_whole_row(row: Row, above: Row, columns: list[Interval]) -> bool:
    """Whether two full rows show no sign that each cell of one goes on in the other."""
    if _is_entry(row) and _is_entry(above):
        return True
    pairs = [(upper, piece) for piece in row if (upper := under(piece, above))]
    texts = [(upper.lines[-1].text, piece.lines[0].text) for upper, piece in pairs]
    if len(pairs) < max(2, 0.6 * len(columns)) or any(_is_open(a, b) for a, b in texts):
        return False
    if all(length_in_letters(upper) >= PROSE_LETTERS for upper, _ in texts):
        return False  # columns of prose may be written across
    if texts[-1][0].endswith(".") and texts[-1][1][0].isupper():
        return True
    if any(WIDE.search(text) for _, text in texts) or _is_small(row[0].lines[0]):
        has_values = any(is_value(text) and not WIDE.search(text) for _, text in texts)
        return has_values or _has_room(*pairs[0], columns) or _has_room(*pairs[-1], columns)
    return True


def _is_entry(row: Row) -> bool:
    """A name with a figure of its own, in whichever column."""
    name = row[0].lines[0].text
    is_named = not row[0].first and name[0].isupper() and name[-1] not in _OPEN_ENDS
    return is_named and any(is_quantity(piece.lines[0].text) for piece in row[1:])


def _is_open(upper: str, text: str) -> bool:
    is_aside = text[0] in "(（" and not is_value(upper)
    return is_aside or (upper[-1] in ",-&(" and len(upper) > 1) or is_broken_number(upper, text)


def _has_room(upper: Piece, piece: Piece, columns: list[Interval]) -> bool:
    """Whether the line over a piece would have taken its first word."""
    last, line = upper.lines[-1], piece.lines[0]
    letters = 1 if WIDE.match(line.text) else len(line.text.split()[0])
    word = line.box.width * letters / len(line.text)
    width = columns[upper.last][1] - columns[upper.first][0]
    return width - last.box.width - word > line.size
