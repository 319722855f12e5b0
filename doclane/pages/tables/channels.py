"""Part the cells of columns that are so tight that their text was taken for one line."""

import re
from functools import cache
from itertools import pairwise
from statistics import median

from doclane.pages.lines import Line, split_line
from doclane.pages.patterns import WIDE
from doclane.pages.tables.values import is_value

# In ems.
WIDE_SPACE = 0.47  # more than any font's own space, unless it is of fixed width
DOUBTFUL_SPACE = 0.36  # and more than that of most
LEAST_SPACE = 0.24
WIDEST_LETTERS, WIDEST_CAPITALS = 0.82, 0.98  # on average, in a word

FLUSH = 0.2  # points
MIN_RAGGED = 5  # lines
MIN_ENTRIES = 3
SAMPLED_ROWS = 8
HEADER_ROWS = 2  # whose headings may stand over a channel

_FIGURE_FIRST = re.compile(r"[-$€£¥]?\d(?:[\d,.]*\d)?%?(?: (?=\w)|(?=[^\W\d]))")
_INNER_SPACE = re.compile(r" (?=\S)")
_ENDS_IN_WORD = re.compile(r" [a-z]{2,}\W*$")
_SPACED = re.compile(r"(?:[A-Za-z]{1,2} )+[A-Za-z]{1,2}|(?:[\d,] )+\.(?: \d)+")

Gap = tuple[float, float]


def cut_at_channels(rows: list[list[Line]]) -> list[list[Line]]:
    """A channel is a wide space that rows share, and that no text of the table's body crosses."""
    gaps = {line: found for row in rows for line in row if (found := wide_spaces(line))}
    if not gaps:
        return rows
    body = rows[max(min(HEADER_ROWS, len(rows) - 2), 0) :]
    least = 3 if max(map(len, rows)) > 4 else 2  # which leaves out titles and totals
    body = [row for row in body if len(row) >= least or row[0] in gaps]
    verdicts: dict[int, bool] = {}
    wide = cache(lambda: _more_than_a_space([x for row in rows[:SAMPLED_ROWS] for x in row]))

    def is_channel(line: Line, gap: Gap) -> bool:
        x = (gap[0] + gap[1]) / 2
        if round(x) not in verdicts:
            is_clear = not any(_crosses(row, x, gaps) for row in body)
            verdicts[round(x)] = is_clear and _is_shown(line, x, rows, gaps, wide())
        return verdicts[round(x)]

    def parts(line: Line) -> list[Line]:
        own = gaps.get(line, ())
        return split_line(line, [(a + b) / 2 for a, b in own if is_channel(line, (a, b))])

    return [[part for line in row for part in parts(line)] for row in rows]


def cut_after_figures(rows: list[list[Line]]) -> list[list[Line]]:
    """A spreadsheet sets figures flush right and words flush left, a mere space apart.

    The words then start under a heading, or in one place while neither end of the lines does.
    """
    cuts: dict[Line, list[float]] = {}
    for seam, lines in _seams(rows).items():
        headings = [x for x in rows[0][1:] if _starts_heading(x, seam, len(lines))]
        for line in lines + headings if headings or _are_ragged(lines) else ():
            cuts.setdefault(line, []).append(seam - FLUSH)
    if not cuts:
        return rows
    return [[part for x in row for part in split_line(x, sorted(cuts.get(x, ())))] for row in rows]


def _seams(rows: list[list[Line]]) -> dict[float, list[Line]]:
    """The lines that open with a figure, by where their words start."""
    seams: dict[float, list[Line]] = {}
    for line in (line for row in rows if len(row) > 1 for line in row):
        if (figure := _FIGURE_FIRST.match(line.text)) and not is_value(line.text):
            starts = [x for run in line.runs if run.starts is not None for x in run.starts]
            if len(starts) > (at := figure.end()) and not line.style.mono:
                seam = next((x for x in seams if abs(x - starts[at]) < FLUSH), float(starts[at]))
                seams.setdefault(seam, []).append(line)
    return seams


def _starts_heading(line: Line, seam: float, entries: int) -> bool:
    """The heading may touch the one before it, as the cells under them do."""
    starts = [line.left]
    if entries >= MIN_ENTRIES and line.text[0].isalpha():  # and no figure with a note mark
        starts += [end for _, end in spaces_in(line)]
    return any(abs(start - seam) < FLUSH for start in starts)


def _are_ragged(lines: list[Line]) -> bool:
    sides = [line.left for line in lines], [line.right for line in lines]
    return len(lines) >= MIN_RAGGED and all(max(x) - min(x) > 2 * FLUSH for x in sides)


def _crosses(row: list[Line], x: float, gaps: dict[Line, list[Gap]]) -> bool:
    return any(
        line.left < x < line.right and not any(a < x < b for a, b in gaps.get(line, ()))
        for line in row
    )


def _more_than_a_space(lines: list[Line]) -> float:
    """In ems, judged by the spaces that the table has."""
    widths = [(b - a) / line.size for line in lines for a, b in spaces_in(line)]
    usual = [width for width in widths if LEAST_SPACE < width < DOUBTFUL_SPACE]
    return min(1.35 * median(usual), WIDE_SPACE) if len(usual) > 2 else WIDE_SPACE


def _is_shown(
    line: Line, x: float, rows: list[list[Line]], gaps: dict[Line, list[Gap]], wide: float
) -> bool:
    """It takes two signs: a gap that is `wide`, another gap, or a row with a cell on each side."""
    widths = [(b - a) / each.size for each, own in gaps.items() for a, b in own if a < x < b]
    is_parted = any(
        line.left < before.right <= x <= after.left < line.right
        for row in rows
        for before, after in pairwise(row)
    )
    is_heading = line.bold and line in rows[0] and max(widths) > wide
    return (max(widths) > wide) + (len(widths) > 1) + (is_parted or is_heading) > 1


def wide_spaces(line: Line) -> list[Gap]:
    """None in a line that is justified, all of whose spaces are wide."""
    if " " not in line.text or line.style.mono or not line.style.font:
        return []
    if WIDE.search(line.text) or is_letter_spaced(line):
        return []
    wide = sorted((a, b) for a, b in spaces_in(line) if b - a > DOUBTFUL_SPACE * line.size)
    is_justified = len(wide) == line.text.count(" ") and _ENDS_IN_WORD.search(line.text)
    return [] if is_justified else wide


def is_letter_spaced(line: Line) -> bool:
    """It has a space after nearly every character, or is a word far wider than any font sets it.

    Plain digits are not: they may be cells.
    """
    text = line.text
    if spaces := text.count(" "):
        return spaces > 1 and len(text) < 2.3 * (spaces + 1) and bool(_SPACED.fullmatch(text))
    if line.right - line.left < WIDEST_LETTERS * line.size * len(text) or not line.style.font:
        return False
    widest = WIDEST_CAPITALS if text.isupper() else WIDEST_LETTERS
    is_word = len(text) > 3 and text.isascii() and text.isalpha() and not line.sideways
    return is_word and line.right - line.left > widest * line.size * len(text)


def spaces_in(line: Line) -> list[Gap]:
    """Those whose places are known."""
    spaces = [(a.right, b.left) for a, b in pairwise(line.runs)]
    for run in line.runs:
        if (starts := run.starts) is not None:
            places = (space.start() for space in _INNER_SPACE.finditer(run.text))
            spaces += [(float(starts[at]), float(starts[at + 1])) for at in places]
    return spaces
