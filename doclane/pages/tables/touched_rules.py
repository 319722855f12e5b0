"""Mend the rules of a scanned grid, which are lost where a tight row's text touches them."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.rules import MAX_RULES, REACH, Rules, mend_rules

# In ems.
TOUCHING = 0.25  # between a rule and the top or foot of a line
CLEARANCE = 1.0  # between the end of a line and where the rule is seen again


def with_touched_rules(rules: Rules, lines: Sequence[Line]) -> Rules:
    """A rule that stops at text, and not at an upright rule, goes on to the next it meets."""
    if len(rules.down) < 3 or len(rules.across) > MAX_RULES or any(x.style.font for x in lines):
        return rules
    bridges = []
    for y, pieces in groupby(rules.across, key=lambda rule: rule.top):
        walls = [r.left for r in rules.down if r.top - REACH < y < r.bottom + REACH]
        touching = [x for x in lines if min(abs(x.top - y), abs(x.bottom - y)) < TOUCHING * x.size]
        ends = [end for piece in pieces for end in (piece.left, piece.right)]
        for left, right in _breaks(ends, walls) if walls and touching else ():
            if any(_hides(line, left, right) for line in touching):
                bridges.append(Box(left, y, right, y))
    return Rules(mend_rules(rules.across + bridges).across, rules.down) if bridges else rules


def _breaks(ends: list[float], walls: list[float]) -> Iterator[list[float]]:
    """From each loose end of a piece, outwards to the next piece or upright rule."""
    for index, end in enumerate(ends):
        beyond = [x for x in ends + walls if (x > end if index % 2 else x < end)]
        if beyond and all(abs(end - wall) > REACH for wall in walls):
            yield sorted((end, min(beyond) if index % 2 else max(beyond)))


def _hides(line: Line, left: float, right: float) -> bool:
    reach = CLEARANCE * line.size
    return line.left - reach < left < right < line.right + reach
