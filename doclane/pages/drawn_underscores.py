"""Write the underscores that TeX draws as short rules, where the text has only a gap."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Sequence
from dataclasses import replace

from doclane.document.box import Box
from doclane.pages.content import Run

# In ems.
WIDTH = (0.25, 0.65)
OVER_FOOT = (0.15, 0.32)  # of a run's box: on the baseline
MAX_SLACK = 0.2  # by which the gap is wider

MAX_WIDTH = 12.0  # points
MAX_RULES = 400  # more are dashed lines


def with_underscores(runs: list[Run], rules: Sequence[Box]) -> list[Run]:
    short = [rule for rule in rules if rule.top == rule.bottom and rule.width < MAX_WIDTH]
    if not 0 < len(short) <= MAX_RULES:
        return runs
    short.sort(key=lambda rule: rule.top)
    heights = [rule.top for rule in short]
    written = []
    for run in runs:
        first = bisect_left(heights, run.bottom - OVER_FOOT[1] * run.size)
        last = bisect_right(heights, run.bottom - OVER_FOOT[0] * run.size)
        places = {_gap_filled_by(rule, run) for rule in short[first:last]} - {None}
        written.append(_underscored(run, places) if places else run)
    return written


def _underscored(run: Run, places: Container[int | None]) -> Run:
    return replace(run, text="".join("_" if i in places else c for i, c in enumerate(run.text)))


def _gap_filled_by(rule: Box, run: Run) -> int | None:
    if run.starts is None or run.typeset or not WIDTH[0] < rule.width / run.size < WIDTH[1]:
        return None
    index = bisect_left(run.starts, rule.centre[0]) - 1
    if not 0 < index < len(run.text) - 1 or run.text[index] != " ":
        return None
    gap = run.starts[index + 1] - run.starts[index]
    return index if -1 < gap - rule.width < MAX_SLACK * run.size else None
