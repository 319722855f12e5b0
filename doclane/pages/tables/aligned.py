"""The rows and columns of a table that few or no rules divide, from how its text lines up."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from doclane.document.box import Box
from doclane.pages.lines import (
    Line,
    character_starts,
    group_rows,
    join_lines,
    split_line,
)
from doclane.pages.patterns import BULLETS, NUMBER
from doclane.pages.rules import Rules
from doclane.pages.tables.cell_order import rows_going_on
from doclane.pages.tables.cells import MAX_HEADER_ROWS, DraftCell, DraftTable

FLUSH = 0.2  # points
FULL_RULE = 0.85  # of the table's width
WRAPPED_PITCH = 0.85  # lines of one cell are closer than this share of the distance between rows
MAX_WRAPPED_CELLS = 5  # in one row, where small letters are no sign of wrapping
LOWER_CASE_ROWS = 0.6
PREFIXES = frozenset("$€£¥" + BULLETS)  # set apart from their text, but of its cell

Interval = list[float]


@dataclass(slots=True)
class _Piece:
    """The lines in one or more columns of one row."""

    first: int
    last: int
    lines: list[Line]


Row = list[_Piece]


def build_aligned_table(lines: Sequence[Line], rules: Rules, box: Box) -> DraftTable | None:
    text_rows = [_join_prefixes(row) for row in group_rows(lines)]
    if len(text_rows) < 2:
        return None
    text_rows = [
        [piece for line in row for piece in _cut_at_rules(line, rules)] for row in text_rows
    ]
    columns = find_columns(text_rows)
    if len(columns) < 2:
        return None
    edges = [box.left, *((a[1] + b[0]) / 2 for a, b in pairwise(columns)), box.right]
    rows = [_place(row, columns, edges) for row in text_rows]
    between = [_rules_between(a, b, rules.across) for a, b in pairwise(text_rows)]
    header = _header_length(between, box)
    for index in range(header - 1):
        _widen_over_rules(rows[index], between[index], columns)
    for index in range(header - 1):
        _widen_over_centred(rows[index], rows[header - 1], columns)
    # The name of the first column may stand halfway between two rows of headings.
    second = 2 if len(rows) > 3 and rows[1][-1].last == 0 else 1
    if header < 2 and len(rows) > 2 and _widen_over_centred(rows[0], rows[second], columns):
        header = second + 1
    starts = _row_starts(rows, between, header, box)
    merged = [_merge(rows[start:end]) for start, end in pairwise([*starts, len(rows)])]
    header_rows = sum(start < header for start in starts)
    cells = [
        DraftCell(
            number,
            piece.first,
            Box.around(line.box for line in piece.lines),
            columns=piece.last - piece.first + 1,
            lines=piece.lines,
        )
        for number, row in enumerate(merged)
        for piece in row
    ]
    _span_header(cells, header_rows)
    return DraftTable(box, cells, edges, ruled=False, header_rows=header_rows)


def _join_prefixes(row: list[Line]) -> list[Line]:
    joined = [row[0]]
    for line in row[1:]:
        if joined[-1].text in PREFIXES and line.text not in PREFIXES:
            joined[-1] = join_lines([joined[-1], line])
        else:
            joined.append(line)
    return joined


def _cut_at_rules(line: Line, rules: Rules) -> list[Line]:
    middle = (line.top + line.bottom) / 2
    walls = [
        rule.left
        for rule in rules.down
        if line.left + 2 < rule.left < line.right - 2 and rule.top < middle < rule.bottom
    ]
    return split_line(line, walls)


def overlapped(columns: Sequence[Interval], line: Line) -> list[int]:
    return [i for i, (left, right) in enumerate(columns) if left < line.right and right > line.left]


def find_columns(rows: Sequence[list[Line]]) -> list[Interval]:
    """The fullest rows set the columns; a line that reaches over two of them spans them."""
    columns: list[Interval] = []
    written = sorted((line for row in rows for line in row), key=lambda line: line.order)
    wrapped = {a for a, b in pairwise(written) if abs(a.left - b.left) < FLUSH and b.top > a.top}
    for row in sorted(rows, key=len)[::-1]:  # from the foot, as a header is the least sure guide
        if len(row) == 1 and columns:
            # The lines of a long cell stand alone if the cells beside it are centred on it.
            if len(hit := overlapped(columns, row[0])) == 1 and hit[0] and row[0] in wrapped:
                _grow(columns, hit[0], row[0], row)
            continue
        for line in row:
            hit = overlapped(columns, line)
            if not hit:
                columns.append([line.left, line.right])
                columns.sort()
            elif len(hit) == 1:
                _grow(columns, hit[0], line, row)
    return _without_strays(_without_spaces(columns, rows), rows)


def _without_spaces(columns: list[Interval], rows: Sequence[list[Line]]) -> list[Interval]:
    """A gap in one line of a justified cell, which the other lines run across, parts nothing."""
    lines = [line for row in rows for line in row if len(row) > 1]
    kept = columns[:1]
    for left, right in columns[1:]:
        own = sum(kept[-1][1] <= line.left < right for line in lines)
        across = (
            sum(line.left < kept[-1][1] and line.right > left for line in lines) if own < 3 else 0
        )
        if across > 2 * own:
            kept[-1] = [kept[-1][0], right]
        else:
            kept.append([left, right])
    return kept


def _grow(columns: list[Interval], index: int, line: Line, row: list[Line]) -> None:
    left, right = columns[index]
    sharing = [other for other in row if left < other.right and right > other.left]
    if len(sharing) > 1 and all(NUMBER.fullmatch(other.text) for other in sharing):
        columns[index : index + 1] = [[other.left, other.right] for other in sharing]
    else:
        columns[index] = [min(left, line.left), max(right, line.right)]


def _without_strays(columns: list[Interval], rows: Sequence[list[Line]]) -> list[Interval]:
    """A heading that is centred beside its figures, and not over them, is no column of its own."""
    used: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for line in row:
            if len(hit := overlapped(columns, line)) == 1:
                used[hit[0]].add(number)
    index = 0
    while index < len(columns) and len(columns) > 1 and len(rows) > 2:
        sides = [
            i for i in (index - 1, index + 1) if 0 <= i < len(columns) and not used[i] & used[index]
        ]
        if len(used[index]) > 1 + (len(rows) > 8) or not sides:
            index += 1
            continue
        here = columns[index]
        other = min(sides, key=lambda i: max(columns[i][0] - here[1], here[0] - columns[i][1]))
        if len(sides) == 1:  # between two free neighbours, it is centred over both
            columns[other] = [min(here[0], columns[other][0]), max(here[1], columns[other][1])]
            used[other] |= used[index]
        del columns[index], used[index]
    return columns


def _place(row: list[Line], columns: list[Interval], edges: list[float]) -> Row:
    pieces: Row = []
    for whole in row:
        for line in (
            _cut_at_gutters(whole, columns)
            if len(row) > 1 or whole.bold or whole.text.count(" ") < len(columns)
            else [whole]
        ):
            hit = overlapped(columns, line) or [
                bisect_left(edges[1:-1], (line.left + line.right) / 2)
            ]
            pieces.append(_Piece(hit[0], hit[-1], [line]))
    return _merge([pieces])


def _cut_at_gutters(line: Line, columns: list[Interval]) -> list[Line]:
    """Figures in tight columns may be no more than a space apart."""
    hit = overlapped(columns, line)
    words = line.text.split()
    if len(hit) == 2 and (cut := _flush_start(line, columns[hit[0]][0], columns[hit[1]][0])):
        return split_line(line, [cut])
    is_header = line.bold and len(hit) > 2
    if len(hit) < 2 or not (is_header or len(words) == len(hit) or NUMBER.fullmatch(words[-1])):
        return [line]
    spaces = [run.right + 0.1 for run in line.runs[:-1]] + [
        start + 0.1
        for run in line.runs
        for character, start in zip(run.text, character_starts(run), strict=False)
        if character == " "
    ]
    slack = line.size / 2
    cuts = [
        next((x for x in spaces if columns[a][1] - slack < x < columns[b][0] + slack), None)
        for a, b in pairwise(hit)
    ]
    found = sorted(cut for cut in cuts if cut is not None)
    if len(found) < len(cuts):
        return [line]
    pieces = split_line(line, found)
    apart = all(b.left - a.right > 0.4 * line.size for a, b in pairwise(pieces))
    return (
        pieces
        if is_header or apart or all(NUMBER.fullmatch(p.text) for p in pieces[1:])
        else [line]
    )


def _flush_start(line: Line, left: float, next_left: float) -> float | None:
    """The widest text of a column may touch the next, which starts just where its column does."""
    if abs(line.left - left) < FLUSH:
        for run in line.runs:
            for character, start in zip(run.text, character_starts(run), strict=False):
                if abs(start - next_left) < FLUSH and character != " " and not character.islower():
                    return start
    return None


def _merge(rows: Sequence[Row]) -> Row:
    merged: Row = []
    for piece in sorted((piece for row in rows for piece in row), key=lambda piece: piece.first):
        if merged and piece.first <= merged[-1].last:
            merged[-1].last = max(merged[-1].last, piece.last)
            merged[-1].lines += piece.lines
        else:
            merged.append(_Piece(piece.first, piece.last, list(piece.lines)))
    return merged


def _middle(line: Line) -> float:
    return (line.top + line.bottom) / 2


def _rules_between(upper: list[Line], lower: list[Line], rules: Sequence[Box]) -> list[Box]:
    top, bottom = _middle(upper[0]), _middle(lower[0])
    shortest = 2 * upper[0].size
    return [rule for rule in rules if top < rule.top < bottom and rule.width > shortest]


def _is_full(rules: Sequence[Box], box: Box) -> bool:
    """Whether they cross the table, in one piece or in one for each group of columns."""
    lengths: defaultdict[int, float] = defaultdict(float)
    for rule in rules:
        lengths[round(rule.top)] += rule.width
    return max(lengths.values(), default=0) > FULL_RULE * box.width


def _header_length(between: Sequence[Sequence[Box]], box: Box) -> int:
    """How many rows of text lie over the first rule that crosses the table; 0 if unknown."""
    first = next((i + 1 for i, rules in enumerate(between) if _is_full(rules, box)), 0)
    return first if first <= MAX_HEADER_ROWS + 1 and first <= len(between) / 2 + 1.5 else 0


def _widen_over_rules(row: Row, rules: Sequence[Box], columns: list[Interval]) -> None:
    """A short rule under a heading shows the columns that it stands for."""
    for rule in rules:
        covered = [i for i, (a, b) in enumerate(columns) if rule.left < (a + b) / 2 < rule.right]
        over = [p for p in row if covered and p.first <= covered[-1] and p.last >= covered[0]]
        if len(over) == 1:
            over[0].first, over[0].last = covered[0], covered[-1]


def _widen_over_centred(row: Row, last_header: Row, columns: list[Interval]) -> bool:
    """Headings of groups share out the columns between them, if each is centred over its share."""
    groups = [piece for piece in row if piece.first > 0]
    count = len(columns) - 1
    if not groups or len(last_header) < count or count % len(groups) or count == len(groups):
        return False
    if _wraps_into(groups[0], last_header) or _clash(groups, last_header):
        return False
    step = count // len(groups)
    pitch = (sum(columns[-1]) - sum(columns[1])) / 2 / (count - 1)
    shares = [(1 + i * step, (i + 1) * step) for i in range(len(groups))]
    for piece, (first, last) in zip(groups, shares, strict=True):
        left, right, line = columns[first][0], columns[last][1], piece.lines[0]
        # Figures keep to one side of their cells, which shifts the middle of their columns.
        if abs(line.left + line.right - left - right) > max(0.25 * (right - left), 0.9 * pitch):
            return False
    for piece, share in zip(groups, shares, strict=True):
        piece.first, piece.last = share
    return True


def _wraps_into(piece: _Piece, row: Row) -> bool:
    """Whether the text under it was written next, as the second line of the same cell."""
    below = _under(piece, row)
    return below is not None and below.lines[0].order == piece.lines[-1].order + 1


def _row_starts(rows: list[Row], between: list[list[Box]], header: int, box: Box) -> list[int]:
    """The rows of text that start a row of the table; the others go on in the same cells."""
    middles = [_middle(row[0].lines[0]) for row in rows]
    pitches = [below - above for above, below in pairwise(middles)]
    body = pitches[header:] or pitches
    wide = median(sorted(body)[len(body) // 2 :])
    full = [_is_full(rules, box) for rules in between]
    known = rows_going_on([[(p.first, line) for p in row for line in p.lines] for row in rows])
    # Where most rows start with a small letter, that is no sign of a wrapped cell.
    fullest = max(map(len, rows))
    initials = [row[0].lines[0].text[0].islower() for row in rows if len(row) == fullest]
    is_lower_case = sum(initials) > LOWER_CASE_ROWS * len(initials) and sum(full) <= 2
    starts = [0]
    for index in range(1, len(rows)):
        row, above, pitch = rows[index], _merge(rows[starts[-1] : index]), pitches[index - 1]
        if index in known and index >= header and not between[index - 1]:
            goes_on = known[index]
        elif pitch < 0.8 * row[0].lines[0].size and not full[index - 1]:
            # It is centred beside a cell of two lines.
            passed = [rule for rules in between[starts[-1] : index] for rule in rules]
            goes_on = not _clash(row, above) and not any(_is_under(p, passed) for p in row)
        elif between[index - 1]:
            goes_on = False
        elif index < header:
            goes_on = all(_fits_under(piece, above) for piece in row)
        else:
            tight = pitch < WRAPPED_PITCH * wide
            is_wide = len(row) > MAX_WRAPPED_CELLS
            is_whole = is_lower_case and (is_wide or (len(row) == fullest and not tight))
            goes_on = not is_whole and _continues(row, above, tight, sum(full) > 2)
        if not goes_on:
            starts.append(index)
    return starts


def _under(piece: _Piece, row: Row) -> _Piece | None:
    return next((p for p in row if p.first <= piece.last and p.last >= piece.first), None)


def _is_under(piece: _Piece, rules: Sequence[Box]) -> bool:
    return any(rule.overlaps_horizontally(piece.lines[0].box) for rule in rules)


def _fits_under(piece: _Piece, row: Row) -> bool:
    above = _under(piece, row)
    return above is None or (above.first, above.last) == (piece.first, piece.last)


def _is_number(piece: _Piece | None) -> bool:
    return piece is not None and bool(NUMBER.fullmatch(piece.lines[-1].text))


def _clash(row: Row, above: Row) -> bool:
    return any(_is_number(piece) and _is_number(_under(piece, above)) for piece in row)


def _continues(row: Row, above: Row, tight: bool, rows_are_ruled: bool) -> bool:
    if _clash(row, above) or not all(_fits_under(piece, above) for piece in row):
        return False
    lower = [piece.lines[0].text[0].islower() or piece.lines[0].text[0] == "(" for piece in row]
    if row[0].first == 0 and above[0].first == 0:
        if (
            len(above) == 1 and len(row) > 1
        ):  # a label that wraps, with its figures on its last line
            return lower[0] and not above[0].lines[0].text[0].islower()
        was_lower = above[0].lines[0].text[0].islower()
        if lower[0] and not was_lower:
            return all(lower) or len(row) < len(above) or tight or rows_are_ruled
        return tight and (len(row) < len(above) or rows_are_ruled or any(lower))
    if any(map(_is_number, row)) and not tight:
        return False
    return tight or all(lower) or (len(row) == 1 and len(above) > 1 and row[0].first > 0)


def _span_header(cells: list[DraftCell], header_rows: int) -> None:
    """A heading with nothing over or under it in the header takes the header's height."""
    header = [cell for cell in cells if cell.row < header_rows]
    for cell in header if header_rows > 1 else ():
        if not any(
            other is not cell
            and other.column < cell.column + cell.columns
            and cell.column < other.column + other.columns
            for other in header
        ):
            cell.row, cell.rows = 0, header_rows
    cells.sort(key=lambda cell: (cell.row, cell.column))
