"""Find listings of code, whose aligned words are no table, and write them with their spacing."""

import re
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, character_starts, group_rows, join_lines

# In ems.
MAX_GAP = 2.0  # between lines: one blank line
MONOSPACE_WIDTH = 0.6

MIN_SENTENCES = 0.25  # share of the lines
_PLAIN_WORDS = re.compile(r"(?:[^\W\d_]+[,.]? ){5}")


def is_typewritten(lines: Sequence[Line]) -> bool:
    """Whether the page's own text is in a font of fixed width, which then marks nothing."""
    if sum(len(line.text) * (1 if line.style.mono else -9) for line in lines) <= 0:
        return False
    sentences = sum(bool(_PLAIN_WORDS.match(line.text)) for line in lines)
    return all(line.style.mono for line in lines) or sentences > MIN_SENTENCES * len(lines)


def take_listings(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """Each listing has one line for each of its rows. `lines` are in the content's order."""
    streaks: list[list[Line]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        if line.mono and not line.sideways and not line.runs[0].link:
            if streaks and streaks[-1][-1] is before and _follows(streaks[-1][-1], line):
                streaks[-1].append(line)
            else:
                streaks.append([line])
    by_order = {line.order: line for line in lines}
    listings = []
    taken: set[Line] = set()
    for streak in streaks:
        rows = group_rows(streak)
        _, top, _, bottom = Box.around(line.box for line in streak)
        neighbours = (by_order.get(streak[0].order - 1), by_order.get(streak[-1].order + 1))
        is_cell = any(
            top < (other.top + other.bottom) / 2 < bottom for other in filter(None, neighbours)
        )
        if len(rows) > 1 and not is_cell:
            listings.append(list(map(join_lines, rows)))
            taken.update(streak)
    return listings, [line for line in lines if line not in taken]


def _follows(before: Line, line: Line) -> bool:
    return before.top - line.size / 2 < line.top < before.bottom + MAX_GAP * line.size


def listing_text(lines: Sequence[Line]) -> str:
    left = min(line.left for line in lines)
    written = []
    pitch = min([b.top - a.top for a, b in pairwise(lines)], default=0)
    for before, line in pairwise([lines[0], *lines]):
        if line.top - before.top > 1.6 * pitch:
            written.append("")
        starts = character_starts(max(line.runs, key=lambda run: len(run.text)))
        width = (starts[-1] - starts[0]) / (len(starts) - 1) if len(starts) > 3 else 0
        width = max(width or MONOSPACE_WIDTH * line.size, MONOSPACE_WIDTH * line.size / 1.3)
        text = ""
        for run in line.runs:
            text = text.ljust(round((run.left - left) / width)) + run.text
        written.append(text.rstrip())
    return "\n".join(written)
