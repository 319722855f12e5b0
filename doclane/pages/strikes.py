"""Find the words that a line strikes out."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.content import Run
from doclane.pages.lines import split_run
from doclane.pages.rules import mend_rules

# In ems.
HEIGHT = (0.36, 0.72)  # over the bottom of a run's box: clear of underlines and of overlines
OVERHANG = 0.8  # a strike ends with its words, while a rule or a chart's grid goes on
MIN_LENGTH = 0.4

MAX_RULES = 3000  # a page with more is a drawing


def with_strikes(runs: list[Run], rules: Sequence[Box]) -> list[Run]:
    """Runs are cut where a strike starts or ends."""
    level = [rule for rule in rules if rule.top == rule.bottom]
    if not level or len(level) > MAX_RULES:
        return runs
    strikes: dict[int, list[Box]] = {}
    across = mend_rules(level, min_length=0).across
    crossings = _crossings(runs, across)
    for rule, crossed in crossings.items():
        if _ends_with_words(rule, [runs[i] for i in crossed]) and not _is_ruling(
            rule, across, crossings
        ):
            for index in crossed:
                strikes.setdefault(index, []).append(rule)
    if not strikes:
        return runs
    return [
        piece
        for index, run in enumerate(runs)
        for piece in (_struck(run, strikes[index]) if index in strikes else [run])
    ]


def _crossings(runs: Sequence[Run], across: Sequence[Box]) -> dict[Box, list[int]]:
    heights = [rule.top for rule in across]
    crossings: dict[Box, list[int]] = {}
    for index, run in enumerate(runs):
        first = bisect_left(heights, run.bottom - HEIGHT[1] * run.size)
        last = bisect_right(heights, run.bottom - HEIGHT[0] * run.size)
        for rule in across[first:last]:
            shared = min(rule.right, run.right) - max(rule.left, run.left)
            if shared > min(MIN_LENGTH * run.size, (run.right - run.left) / 2) and not run.sideways:
                crossings.setdefault(rule, []).append(index)
    return crossings


def _ends_with_words(rule: Box, crossed: Sequence[Run]) -> bool:
    reach = OVERHANG * max(run.size for run in crossed)
    words = [run for run in crossed if not run.style.math and any(map(str.isalnum, run.text))]
    return (
        rule.left > min(run.left for run in crossed) - reach
        and rule.right < max(run.right for run in crossed) + reach
        and (
            len(words) > 1
            or sum(run.right - run.left for run in crossed) > 0.8 * rule.width - reach
        )
        and bool(words)
    )


def _is_ruling(rule: Box, across: Sequence[Box], crossing: Container[Box]) -> bool:
    """Whether it is one of the evenly spaced lines of ruled paper, most of which cross nothing."""
    alike = [r for r in across if abs(r.left - rule.left) + abs(r.right - rule.right) < 2]
    pitches = Counter(round(lower.top - upper.top) for upper, lower in pairwise(alike))
    if sum(other not in crossing for other in alike) <= max(len(alike) / 2, 3):
        return False
    usual = pitches.most_common(1)[0][0]
    return any(abs(abs(other.top - rule.top) - usual) < 1.5 for other in alike)


def _struck(run: Run, strikes: Sequence[Box]) -> list[Run]:
    if run.typeset:  # a formula is one piece
        return [run]
    cuts = sorted(end for strike in strikes for end in (strike.left, strike.right))
    return [
        replace(
            piece, struck=any(s.left < (piece.left + piece.right) / 2 < s.right for s in strikes)
        )
        for piece in split_run(run, cuts)
    ]
