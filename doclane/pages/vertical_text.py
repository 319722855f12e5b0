"""Join the characters of vertical Chinese text into runs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from doclane.document.box import Box
from doclane.pages.content import Run
from doclane.pages.patterns import WIDE

# In ems.
VERTICAL_PITCH = (0.5, 1.35)
DASHED_PITCH = 2.2
COLUMN_PITCH = 2.5

MIN_VERTICAL = 4  # characters

_DASH = re.compile("[┊┋┆┇╎╏¦︰︙]")  # of the line in the margin that shows where to bind or seal


def join_vertical(runs: Sequence[Run]) -> list[Run]:
    """Characters drawn one under another, in columns from the right, become one run."""
    streaks: list[list[Run]] = []
    for run in runs:
        if streaks and len(run.text) <= 2 and _goes_down(streaks[-1], run):
            streaks[-1].append(run)
        else:
            streaks.append([run])
    joined = []
    for streak in streaks:
        if len(streak) < MIN_VERTICAL:
            joined += streak
            continue
        left, top, right, bottom = Box.around(Box(r.left, r.top, r.right, r.bottom) for r in streak)
        text = "".join(run.text.strip() for run in streak)
        whole = replace(streak[0], text=text, starts=None, sideways=True)
        joined.append(replace(whole, left=left, top=top, right=right, bottom=bottom))
    return joined


def _goes_down(streak: list[Run], run: Run) -> bool:
    last, size = streak[-1], run.size
    if run.top == last.top:  # as most are
        return False
    pair = last.text.strip(), run.text.strip()
    if len(last.text) > 2 or not all(WIDE.fullmatch(t) or _DASH.fullmatch(t) for t in pair):
        return False
    if abs(run.left - last.left) < size / 2:
        pitch = DASHED_PITCH if any(map(_DASH.fullmatch, pair)) else VERTICAL_PITCH[1]
        return VERTICAL_PITCH[0] * size < run.top - last.top < pitch * size
    next_column = 0 < last.left - run.left < COLUMN_PITCH * size and run.top < last.top
    return next_column and len(streak) >= MIN_VERTICAL
