"""Dots that lead across a form or a price list tie its words to what stands at their end."""

import re
from collections.abc import Sequence
from itertools import pairwise

from doclane.pages.lines import Line, group_rows, join_lines

# In ems.
DOT_GAP = 1.7  # dots further apart are a table's missing values
FIRST_GAP = 3.2  # the first dot waits for its place among those of the other lines
LAST_GAP = 4.5

MIN_DOTS = 6  # on a page
MAX_END = 24  # characters of what the dots lead to

_DOTS = re.compile(r"[.·](?: [.·])*")
_LINE_NUMBER = re.compile(r"\d{1,2}[a-z]?")
_LEADS_ON = re.compile(r"(?:[.·] ){2}[.·](?: [▶►☐☒])*$|\.{5}$|…{2}$")
_WAS_LED = re.compile(r"(?:(?: \.){3}|(?: \.){5}(?: [▶►☐☒])+) \d{1,3}[a-z]?(?: \W?[\d,.]+\)?)?$")


def with_loose_dots(lines: list[Line]) -> list[Line]:
    """Dots that are set wide apart join the words before them."""
    if sum([line.text in (".", "·") for line in lines]) < MIN_DOTS:
        return lines
    groups: list[list[Line]] = []
    for line, following in pairwise([*lines, None]):
        assert line
        if groups and _goes_on(groups[-1], line, following):
            groups[-1].append(line)
        else:
            groups.append([line])
    joined = list(map(join_lines, groups))
    for order, line in enumerate(joined):
        line.order = order
    return joined


def _goes_on(group: list[Line], line: Line, following: Line | None) -> bool:
    if _DOTS.fullmatch(line.text):
        return _is_led_to(line, group[-1], following)
    return len(group) > 1 and _is_number_of_line(line, group[-1])


def _is_led_to(dot: Line, before: Line, following: Line | None) -> bool:
    if _is_next(before, dot, DOT_GAP):
        return True
    goes_on = following and _DOTS.fullmatch(following.text) and _is_next(dot, following, DOT_GAP)
    return bool(goes_on) and _is_next(before, dot, FIRST_GAP)


def _is_number_of_line(line: Line, dot: Line) -> bool:
    """A form repeats it in bold before the blank. With the entries it would pass for a table."""
    is_led = bool(_DOTS.fullmatch(dot.text)) and _is_next(dot, line, FIRST_GAP)
    return is_led and line.bold and not dot.bold and bool(_LINE_NUMBER.fullmatch(line.text))


def _is_next(before: Line, line: Line, reach: float) -> bool:
    is_level = abs(before.bottom - line.bottom) < 0.4 * before.size
    return is_level and -1 < line.left - before.right < reach * before.size


def close_leaders(lines: Sequence[Line]) -> list[Line]:
    """Join the dots to the number or the amount that they lead to. Tables are taken first."""
    if not any(map(_leads_on, lines)):
        return list(lines)
    groups = [[line] for line in lines if line.sideways]
    for row in group_rows(line for line in lines if not line.sideways):
        groups.append([row[0]])
        for before, line in pairwise(row):
            is_end = len(line.text) <= MAX_END and _is_next(before, line, LAST_GAP)
            if not (is_end and _leads_on(before)):
                groups.append([])
            groups[-1].append(line)
    return sorted(map(join_lines, groups), key=lambda line: line.order)


def _leads_on(line: Line) -> bool:
    return line.text[-1] in ".·…▶►☐☒" and bool(_LEADS_ON.search(line.text[-12:]))


def is_line_of_form(line: Line) -> bool:
    return line.runs[-1].style.bold and not line.style.bold and ends_with_leader(line)


def ends_with_leader(line: Line) -> bool:
    """Whether its dots lead to the number of a form's line, and to what was entered there."""
    return " . . ." in line.text and bool(_WAS_LED.search(line.text[-40:]))
