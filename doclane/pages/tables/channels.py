"""Part the cells of columns that are so tight that their text was taken for one line."""

from itertools import pairwise

from doclane.pages.lines import Line, character_starts, split_line
from doclane.pages.patterns import WIDE

WIDE_SPACE = 0.47  # ems; more than any font's own space, unless it is of fixed width
HEADER_ROWS = 2  # whose headings may stand over a channel

Gap = tuple[float, float]


def cut_at_channels(rows: list[list[Line]]) -> list[list[Line]]:
    """A channel is a wide space that lines share, and that no text of the table's body crosses."""
    gaps = {line: found for row in rows for line in row if (found := _wide_spaces(line))}
    if len(gaps) < 2:
        return rows
    body = [line for row in rows[min(HEADER_ROWS, len(rows) - 2) :] for line in row]
    titles = {row[0] for row in rows if len(row) == 1 and row[0] not in gaps}
    body = [line for line in body if line not in titles]

    def is_channel(x: float) -> bool:
        spaced = {line for line, own in gaps.items() if any(a < x < b for a, b in own)}
        return len(spaced) > 1 and not any(
            line.left < x < line.right and line not in spaced for line in body
        )

    middles = {round((a + b) / 2) for own in gaps.values() for a, b in own}
    channels = sorted(filter(is_channel, middles))
    return [
        [part for line in row for part in _cut(line, gaps.get(line, []), channels)] for row in rows
    ]


def _cut(line: Line, gaps: list[Gap], channels: list[int]) -> list[Line]:
    return split_line(line, [(a + b) / 2 for a, b in gaps if any(a < x < b for x in channels)])


def _wide_spaces(line: Line) -> list[Gap]:
    """None in a line that is justified, all of whose spaces are wide."""
    if line.style.mono or not line.style.font or WIDE.search(line.text):
        return []
    spaces = [(a.right, b.left) for a, b in pairwise(line.runs)]
    for run in line.runs:
        if run.starts is not None and " " in run.text.strip():
            edges = pairwise(character_starts(run))
            spaces += [gap for sign, gap in zip(run.text, edges, strict=False) if sign == " "]
    wide = sorted((a, b) for a, b in spaces if b - a > WIDE_SPACE * line.size)
    is_justified = len(wide) == line.text.count(" ") and line.text.split()[-1].islower()
    return [] if is_justified else wide
