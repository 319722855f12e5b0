"""Find the columns of a table that has no grid, and put each line of text in its own."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from statistics import median

from doclane.document.box import Box
from doclane.pages.lines import Line, character_starts, join_lines, split_line
from doclane.pages.patterns import BULLETS, WIDE
from doclane.pages.tables.channels import FLUSH, LEAST_SPACE, is_letter_spaced, spaces_in
from doclane.pages.tables.values import is_amount, is_number, is_value

BULLET_GAP = 2.0  # ems
SPACED_WORD_GAP = 1.5  # ems
CENTRED = 0.4  # ems
CURRENCIES = frozenset("$€£¥")

_AMOUNTS_MEET = re.compile(r"[\d%)] [-−($]?\d")
_DIGITS = re.compile(r"\d+")
_ENDS_IN_SIGN = re.compile(r"[\d%)–—] ?[$€£¥]%?$")

Interval = list[float]


@dataclass(slots=True)
class Piece:
    """The lines in one or more columns of one row."""

    first: int
    last: int
    lines: list[Line]

    @property
    def box(self) -> Box:
        lines = self.lines
        return lines[0].box if len(lines) == 1 else Box.around(line.box for line in lines)

    def meets(self, other: "Piece") -> bool:
        return self.first <= other.last and other.first <= self.last

    def lines_up_with(self, other: "Piece") -> bool:
        return self.first == other.first and self.last == other.last


Row = list[Piece]


def cell_lines(row: list[Line], walls: Sequence[Box]) -> list[Line]:
    """A row of text, joined and cut so that each line is as near to one cell as it shows."""
    row = list(_with_signs_apart(row))
    joined = [row[0]]
    for line in row[1:]:
        if _is_one_cell(joined[-1], line):
            joined[-1] = join_lines([joined[-1], line])
        else:
            joined.append(line)
    return [piece for line in joined for piece in _cut(line, walls)]


def _with_signs_apart(row: list[Line]) -> Iterator[Line]:
    """A currency sign at the left of its column is nearer to the figure before than to its own."""
    signs_lead = False
    for line in row:
        signs_lead = signs_lead or line.text[0] in CURRENCIES
        if signs_lead and line is not row[-1] and _ENDS_IN_SIGN.search(line.text):
            yield from _sign_apart(line)
        else:
            yield line


def _sign_apart(line: Line) -> list[Line]:
    """In a column that is too narrow, it is even printed over the figure before."""
    run = next(run for run in reversed(line.runs) if not CURRENCIES.isdisjoint(run.text))
    at, starts = len(run.text.rstrip("% ")) - 1, character_starts(run)
    if at < 1 or (starts[at] >= max(starts[:at]) and line.text[-1] != "%"):
        return split_line(line, [starts[max(at, 0)] - 0.1])
    rest = replace(
        run, text=run.text[:at] + run.text[at + 1 :], starts=starts[:at] + starts[at + 1 :]
    )
    sign = replace(run, text=run.text[at], left=line.right + 1, right=line.right + 2, starts=None)
    return [
        Line([rest if r is run else r for r in line.runs], line.order),
        Line([sign], line.order),
    ]


def _is_one_cell(before: Line, line: Line) -> bool:
    """Currency signs, bullets and dots that lead the eye stand apart from their text."""
    if before.text in CURRENCIES:
        return line.text not in CURRENCIES
    is_near = line.left - before.right < BULLET_GAP * line.size
    if len(before.text) == 1 and before.text in BULLETS:
        return is_near and len(line.text) > 1 and not is_value(line.text)
    if before.text[-1] == "," and 0 < line.order - before.order <= len(before.runs):
        return is_near and bool(line.style.font)  # justified
    is_space = line.left - before.right < SPACED_WORD_GAP * line.size
    if is_space and (is_letter_spaced(before) or is_letter_spaced(line)):
        return True
    if line.text in ("%", ")", ")%"):
        return is_near and is_value(before.text)
    return not line.text.strip(". ") and line.text not in ("..", "...")


def _cut(line: Line, walls: Sequence[Box]) -> list[Line]:
    """At upright rules, and between amounts that are only a space apart."""
    middle = (line.top + line.bottom) / 2
    cuts = [
        wall.left
        for wall in (() if _is_price(line.text) else walls)
        if line.left + 2 < wall.left < line.right - 2 and wall.top < middle < wall.bottom
    ]
    if _AMOUNTS_MEET.search(line.text) or ".... " in line.text:
        words = split_line(line, _spaces(line))
        are_values = all(is_value(word.text) or not word.text.strip(".") for word in words[1:])
        cuts += [
            (a.right + b.left) / 2
            for a, b in pairwise(words)
            if (a.text.endswith("....") and b.text[0] != ".") or (are_values and _are_apart(a, b))
        ]
    return split_line(line, sorted(cuts)) if cuts else [line]


def _is_price(text: str) -> bool:
    """Its sign and its figure may each have a cell of their own."""
    return text[0] in CURRENCIES and " " not in text[2:] and is_value(text)


def _are_apart(word: Line, following: Line) -> bool:
    if not (is_number(word.text) and is_number(following.text)) or following.text[0] in "([":
        return False
    is_wide = following.left - word.right > 0.5 * word.size or "/" in word.text[:3]
    return (is_wide and len(word.text) > 4) or (
        is_amount(following.text) and (is_amount(word.text) or "," in following.text)
    )


def _spaces(line: Line) -> list[float]:
    between = [a.right + 0.1 for a, b in pairwise(line.runs) if b.left - a.right > 0.15 * a.size]
    return sorted(
        between
        + [
            start + 0.1
            for run in line.runs
            for character, start in zip(run.text, character_starts(run), strict=False)
            if character == " "
        ]
    )


def overlapped(columns: Sequence[Interval], line: Line) -> list[int]:
    start, end = line.left, line.right
    return [i for i, (left, right) in enumerate(columns) if left < end and right > start]


def _spanned(line: Line, row: list[Line], columns: Sequence[Interval]) -> list[int]:
    """The columns that a short text has to itself, if it is centred on all and keeps to none."""
    if not 1 < len(row) < len(columns) or line is row[0]:
        return []
    at = row.index(line)
    start, end = row[at - 1].right, row[at + 1].left if at + 1 < len(row) else float("inf")
    free = [i for i, (left, right) in enumerate(columns) if start < left and right < end]
    if len(free) < 2 or 0 < line.left - columns[free[0]][1] < LEAST_SPACE * line.size:
        return []  # a spreadsheet's heading starts where the figures before it end
    left, right, slack = columns[free[0]][0], columns[free[-1]][1], CENTRED * line.size
    is_centred = abs(left + right - line.left - line.right) < 2 * slack
    return free if is_centred and not any(keeps_to(columns[i], line, slack) for i in free) else []


def keeps_to(column: Interval, line: Line, slack: float) -> bool:
    """To its left, its right or its middle."""
    before, after = line.left - column[0], column[1] - line.right
    return min(abs(before), abs(after), abs(before - after) / 2) < slack


def find_columns(rows: Sequence[list[Line]]) -> list[Interval]:
    """The fullest rows set the columns; a line that reaches over two of them spans them."""
    columns: list[Interval] = []
    written = sorted((line for row in rows for line in row), key=lambda line: line.order)
    wrapped = {a for a, b in pairwise(written) if abs(a.left - b.left) < FLUSH and b.top > a.top}
    between = list(_between_rows(rows))
    # From the foot, as a header is the least sure guide.
    for count, row in enumerate(sorted(rows, key=len)[::-1]):
        if count == 2:
            _add_own_columns(columns, [line for line in between if is_value(line.text)])
        if len(row) == 1 and columns:
            # The lines of a long cell stand alone if the cells beside it are centred on it.
            if len(hit := overlapped(columns, row[0])) == 1 and hit[0] and row[0] in wrapped:
                _grow(columns, hit[0], row[0], row)
            continue
        for line in row:
            hit = _spanned(line, row, columns) or overlapped(columns, line)
            if not hit:
                columns.append([line.left, line.right])
                columns.sort()
            elif len(hit) == 1:
                _grow(columns, hit[0], line, row)
    columns = _without_strays(_without_spaces(columns, rows), rows)
    columns = _with_channels(columns, rows, between)
    _add_own_columns(columns, between)
    return columns


def _add_own_columns(columns: list[Interval], lines: list[Line]) -> None:
    for line in lines:
        if not overlapped(columns, line):
            insort(columns, [line.left, line.right])


def _between_rows(rows: Sequence[list[Line]]) -> Iterator[Line]:
    """Text that stands halfway between two rows may be all that its column has."""
    middles = [row[0].top + row[0].bottom for row in rows]
    most = max(map(len, rows), default=0)
    full = [
        middle for middle, row in zip(middles, rows, strict=True) if len(row) > max(1, most / 2)
    ]
    if not 2 < len(full) < len(rows):
        return
    usual = median(b - a for a, b in pairwise(full))
    for at in range(1, len(rows) - 1):
        is_close = middles[at + 1] - middles[at - 1] < 1.3 * usual
        if is_close and len(rows[at]) < min(len(rows[at - 1]), len(rows[at + 1])):
            yield from rows[at]


def _grow(columns: list[Interval], index: int, line: Line, row: list[Line]) -> None:
    left, right = columns[index]
    sharing = [other for other in row if left < other.right and right > other.left]
    if len(sharing) > 1 and all(is_value(other.text) for other in sharing):
        columns[index : index + 1] = [[other.left, other.right] for other in sharing]
    elif line.left < left or line.right > right:
        columns[index] = [min(left, line.left), max(right, line.right)]


def _without_spaces(columns: list[Interval], rows: Sequence[list[Line]]) -> list[Interval]:
    """A gap that other lines run across parts nothing, in a justified cell or a spread name."""
    lines = sorted((line for row in rows for line in row if len(row) > 1), key=lambda x: x.left)
    lefts = [line.left for line in lines]
    kept = columns[:1]
    for left, right in columns[1:]:
        end = kept[-1][1]
        own = lines[bisect_left(lefts, end) : bisect_left(lefts, right)]
        is_spread = all(WIDE.fullmatch(line.text) for line in own)  # 张　三 is as wide as 王小明
        least = 1 if is_spread else 2 * len(own) if len(own) < 3 else None
        if least is not None and sum(x.left < end and x.right > left for x in lines) > least:
            kept[-1] = [kept[-1][0], right]
        else:
            kept.append([left, right])
    return kept


def _with_channels(
    columns: list[Interval], rows: Sequence[list[Line]], between: list[Line]
) -> list[Interval]:
    """Tight columns are no more than a space apart, so that most rows have one line for both."""
    own: list[list[Line]] = [[] for _ in columns]
    for line in chain(between, *(row for row in rows if 2 * len(row) > len(columns))):
        if len(hit := overlapped(columns, line)) == 1:
            own[hit[0]].append(line)
    return [part for pair in zip(columns, own, strict=True) for part in _divided(*pair)]


def _divided(column: Interval, lines: list[Line]) -> list[Interval]:
    """At the widest space that all its lines leave open, if some keep to either side of it."""
    start = min([line.right for line in lines], default=0)
    end = max([line.left for line in lines], default=0)
    if start >= end or not lines[0].style.font:
        return [column]
    words = sorted((x.left, x.right) for line in lines for x in split_line(line, _spaces(line)))
    reached = accumulate((right for _, right in words), max)
    gaps = [(a, b) for a, (b, _) in zip(reached, words[1:], strict=False) if start <= a < b <= end]
    left, right = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))
    parts = [part for line in lines for part in split_line(line, [(left + right) / 2])]
    is_cut = len(parts) > len(lines) and not any(part.text[-1] in CURRENCIES for part in parts)
    if right - left < LEAST_SPACE * lines[0].size or not is_cut:
        return [column]
    return [
        *_divided([column[0], left], [part for part in parts if part.left < left]),
        *_divided([right, column[1]], [part for part in parts if part.left > left]),
    ]


def _without_strays(columns: list[Interval], rows: Sequence[list[Line]]) -> list[Interval]:
    """A heading that is centred beside its figures, and not over them, is no column of its own."""
    used: list[set[int]] = [set() for _ in columns]
    figures: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for line in row:
            if len(hit := overlapped(columns, line)) == 1:
                used[hit[0]].add(number)
                figures[hit[0]].update([number] * line.text[-1].isdecimal())
    # A spreadsheet sets words flush left and figures flush right, in one column.
    for at in range(len(columns) - 1, 1, -1):
        is_heading = 0 in used[at - 1] and not figures[at - 1] and not used[at - 1] & used[at]
        if is_heading and figures[at] == used[at]:
            columns[at - 1][1] = columns.pop(at)[1]
            used[at - 1] |= used.pop(at)
            figures[at - 1] = figures.pop(at)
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


def place(row: list[Line], columns: list[Interval], edges: list[float]) -> Row:
    pieces: Row = []
    for whole in row:
        hit = overlapped(columns, whole)
        parts = _cut_at_gutters(whole, hit, columns, len(row) == 1) if len(hit) > 1 else []
        if len(parts) > 1:
            pieces += [Piece(x, x, [part]) for x, part in zip(hit, parts, strict=True)]
            continue
        hit = (
            _spanned(whole, row, columns) or hit or [bisect_left(edges[1:-1], whole.box.centre[0])]
        )
        pieces.append(Piece(hit[0], hit[-1], [whole]))
    return merge([pieces])


def _cut_at_gutters(line: Line, hit: list[int], columns: list[Interval], alone: bool) -> list[Line]:
    """The cells of tight columns may be no more than a space apart."""
    if len(hit) == 2 and (cut := _flush_start(line, columns[hit[0]][0], columns[hit[1]][0])):
        return split_line(line, [cut])
    spaces, slack = _spaces(line), line.size / 2
    widths = {round(a, 1): round(20 * (b - a) / line.size) for a, b in spaces_in(line)}
    cuts = []
    for a, b in pairwise(hit):
        end, start = columns[a][1], columns[b][0]
        near = [x for x in spaces if end - slack < x < start + slack]
        if not near:
            return [line]
        near.sort(key=lambda x: abs(2 * x + slack - end - start))
        cuts.append(max(near, key=lambda x: widths.get(round(x - 0.1, 1), 0)))
    pieces = split_line(line, sorted(cuts))
    return pieces if len(pieces) == len(hit) and _are_cells(pieces, hit, columns, alone) else [line]


def _are_cells(pieces: list[Line], hit: list[int], columns: list[Interval], alone: bool) -> bool:
    """Whether the parts of a line are cells, and not the words of a heading over several."""
    size = pieces[0].size
    if all(is_value(piece.text) for piece in pieces[hit[0] == 0 :]):
        return True
    if all(keeps_to(columns[x], piece, FLUSH) for x, piece in zip(hit, pieces, strict=True)):
        return True
    if len({_DIGITS.sub("", piece.text) for piece in pieces}) == 1:  # as "Year 1" and "Year 2" are
        return True
    # Where a space is as wide as a letter, or taken to be, it is no sign of a gutter.
    is_even = pieces[0].style.mono or pieces[0].runs[0].starts is None
    widest_space = _widest_space(pieces[0], is_even)
    if all(b.left - a.right > widest_space * size for a, b in pairwise(pieces)):
        return not alone or all(piece.text.count(" ") < 3 for piece in pieces)
    if is_even and not alone and not any(" " in piece.text for piece in pieces):
        return True
    return _are_headings(pieces, columns[hit[0]][0], columns[hit[-1]][1], alone)


def _are_headings(pieces: list[Line], left: float, right: float, alone: bool) -> bool:
    """Names that fill several columns from end to end."""
    size = pieces[0].size
    reaches_ends = pieces[0].left < left + size and pieces[-1].right > right - size
    are_names = not any(piece.text[0].islower() for piece in pieces)
    return reaches_ends and are_names and len(pieces) > (4 if alone and not pieces[0].bold else 2)


def _widest_space(line: Line, is_even: bool) -> float:
    """In ems. OCR only estimates it."""
    if is_even or not line.style.font:
        return 0.9
    return 0.45 if line.bold else 0.38


def _flush_start(line: Line, left: float, next_left: float) -> float | None:
    """The widest text of a column may touch the next, which starts just where its column does."""
    if abs(line.left - left) < FLUSH:
        for run in line.runs:
            for character, start in zip(run.text, character_starts(run), strict=False):
                if abs(start - next_left) < FLUSH and character != " " and not character.islower():
                    return start
    return None


def merge(rows: Sequence[Row]) -> Row:
    """One row, in which the pieces that share a column are one."""
    merged: Row = []
    for piece in sorted((piece for row in rows for piece in row), key=lambda piece: piece.first):
        if merged and piece.first <= merged[-1].last:
            merged[-1].last = max(merged[-1].last, piece.last)
            merged[-1].lines += piece.lines
        else:
            merged.append(Piece(piece.first, piece.last, list(piece.lines)))
    return merged


def under(piece: Piece, row: Row) -> Piece | None:
    """The piece of another row that shares a column with it."""
    return next((p for p in row if p.first <= piece.last and p.last >= piece.first), None)
