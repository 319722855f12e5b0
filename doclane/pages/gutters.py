"""Split a page at the gutters between columns, when the content has no usable order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.pages.lines import Line
from doclane.pages.stacks import prose_lines, stack_lines

# In ems.
CLEARANCE = 0.3
WIDEST_GUTTER = 6
OVERRUN = 8  # how far a gutter holds beyond the running text on its sides

LEAST_LINES = 3  # of running text on each side


class _Gutter(NamedTuple):
    """An empty upright strip between two columns."""

    x: float
    top: float
    bottom: float


def split_at_gutters(lines: Sequence[Line]) -> list[list[Line]]:
    """Groups of lines, no two of which share a line of text or a row of a table."""
    gutters = list(_gutters(lines))
    panes: dict[int, list[Line]] = {}
    for line in lines:
        middle = (line.top + line.bottom) / 2
        passed = [g.x for g in gutters if g.top < middle < g.bottom and g.x < line.left]
        panes.setdefault(len(passed), []).append(line)
    return list(panes.values())


def _gutters(lines: Sequence[Line]) -> Iterator[_Gutter]:
    prose = prose_lines(lines)
    in_order = [line for line in lines if line in prose]
    found: list[_Gutter] = []
    for stack in sorted(stack_lines(in_order), key=len, reverse=True):
        size, level = stack[0].size, stack[0].bottom
        x = max(line.right for line in stack) + CLEARANCE * size
        crossing = [line for line in lines if line.left < x < line.right]
        top = max([line.bottom for line in crossing if line.top < level], default=0)
        bottom = min([line.top for line in crossing if line.top >= level], default=float("inf"))
        beside = [line for line in in_order if top < line.top + size / 2 < bottom]
        left = [line for line in beside if 0 < x - line.right < WIDEST_GUTTER * size]
        right = [line for line in beside if 0 < line.left - x < WIDEST_GUTTER * size]
        if min(len(left), len(right)) < LEAST_LINES:
            continue
        top = max(top, min(line.top for line in left + right) - OVERRUN * size)
        bottom = min(bottom, max(line.bottom for line in left + right) + OVERRUN * size)
        if not any(abs(g.x - x) < WIDEST_GUTTER * size and g.top < level < g.bottom for g in found):
            found.append(_Gutter(x, top, bottom))
            yield found[-1]
