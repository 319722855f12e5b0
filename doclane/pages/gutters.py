"""Split a page at the gutters between columns, when the content has no usable order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.pages.lines import Line, group_rows
from doclane.pages.stacks import prose_lines, stack_lines

# In ems.
CLEARANCE = 0.3
WIDEST_GUTTER = 6
OVERRUN = 8  # how far a gutter holds beyond the running text on its sides
BAND_GAP = 1.5  # of white space across the whole page

LEAST_LINES = 3  # of running text on each side
TABLE_CELLS = 3  # in a row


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
        if any(abs(g.x - x) < WIDEST_GUTTER * size and g.top < level < g.bottom for g in found):
            continue
        if gutter := _between_prose(_clear_lane(lines, x, level), in_order, size):
            found.append(gutter)
            yield from _beside_prose(gutter, lines, prose, size)


def _clear_lane(lines: Sequence[Line], x: float, level: float) -> _Gutter:
    """Up and down from `level`, as far as no line crosses."""
    crossing = [line for line in lines if line.left < x < line.right]
    top = max([line.bottom for line in crossing if line.top < level], default=0)
    bottom = min([line.top for line in crossing if line.top >= level], default=float("inf"))
    return _Gutter(x, top, bottom)


def _between_prose(lane: _Gutter, prose: Sequence[Line], size: float) -> _Gutter | None:
    beside = [line for line in prose if lane.top < line.top + size / 2 < lane.bottom]
    left = [line for line in beside if 0 < lane.x - line.right < WIDEST_GUTTER * size]
    right = [line for line in beside if 0 < line.left - lane.x < WIDEST_GUTTER * size]
    if min(len(left), len(right)) < LEAST_LINES:
        return None
    top = max(lane.top, min(line.top for line in left + right) - OVERRUN * size)
    bottom = min(lane.bottom, max(line.bottom for line in left + right) + OVERRUN * size)
    return _Gutter(lane.x, top, bottom)


def _beside_prose(
    gutter: _Gutter, lines: Sequence[Line], prose: set[Line], size: float
) -> Iterator[_Gutter]:
    """A table across the page may leave the gutter clear, but white space sets it off."""
    inside = [line for line in lines if gutter.top < (line.top + line.bottom) / 2 < gutter.bottom]
    bands: list[list[Line]] = []
    bottom = 0.0
    for line in sorted(inside, key=lambda line: line.top):
        if not bands or line.top - bottom > BAND_GAP * size:
            bands.append([])
        bands[-1].append(line)
        bottom = max(bottom, line.bottom)
    for band in bands:
        if not prose.isdisjoint(band) or max(map(len, group_rows(band))) < TABLE_CELLS:
            yield _Gutter(gutter.x, band[0].top, max(line.bottom for line in band))
