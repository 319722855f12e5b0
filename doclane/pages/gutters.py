"""Split a page at the gutters between columns, so that no line or table reaches across one."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.pages.lines import Line, group_rows
from doclane.pages.stacks import prose_lines, stack_lines

# In ems.
CLEARANCE = 0.3
WIDEST_GUTTER = 6
OVERRUN = 8  # how far a gutter holds beyond the running text on its sides
LABEL_GAP = 2.5
BAND_GAP = 1.5  # of white space across the whole page

LEAST_LINES = 3  # of running text on each side
TABLE_CELLS = 3  # in a row
LEAST_WORDED = 8  # lines on each side of a gutter that has no running text beside it
MAX_TURNS = 0.25  # for each line of the shorter side; a table's rows take a turn each
MAX_LEVEL = 0.55  # of the lines of either side, that share a baseline with one of the other


class _Gutter(NamedTuple):
    """An empty upright strip between two columns."""

    x: float
    top: float
    bottom: float


def split_at_gutters(lines: list[Line], ordered: bool) -> list[list[Line]]:
    """Groups of lines, no two of which share a line of text or a row of a table."""
    gutters = list(_seams(lines) if ordered else _gutters(lines))
    if not gutters:
        return [lines]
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
    for band in _bands(inside, size):
        if not prose.isdisjoint(band) or max(map(len, group_rows(band))) < TABLE_CELLS:
            yield _Gutter(gutter.x, band[0].top, max(line.bottom for line in band))


def _bands(lines: Sequence[Line], size: float) -> list[list[Line]]:
    bands: list[list[Line]] = []
    bottom = 0.0
    for line in sorted(lines, key=lambda line: line.top):
        if not bands or line.top - bottom > BAND_GAP * size:
            bands.append([])
        bands[-1].append(line)
        bottom = max(bottom, line.bottom)
    return bands


def _seams(lines: Sequence[Line]) -> Iterator[_Gutter]:
    """Between frames of text that were each written in their turn, on baselines of their own."""
    level = [line for line in lines if not line.sideways]
    if len(level) < 2 * LEAST_WORDED:
        return
    starts = Counter(round(line.left) for line in level)
    first_end = min(line.right for line in level)
    for start in [x for x, count in starts.items() if count >= LEAST_LINES and x > first_end]:
        x = start - 2
        for lane in _lanes(level, x):
            for band in _bands(lane, lane[0].size):
                left, right = [n for n in band if n.right < x], [n for n in band if n.right >= x]
                if _are_apart(left, right) and not any(_is_label_at(n, start) for n in left):
                    yield _Gutter(x, band[0].top, max(line.bottom for line in band))


def _lanes(lines: Sequence[Line], x: float) -> list[list[Line]]:
    """The lines between one that crosses `x` and the next, where there are enough."""
    crossings = sorted([line.top for line in lines if line.left < x < line.right])
    lanes: dict[int, list[Line]] = {}
    for line in lines:
        if not line.left < x < line.right:
            lanes.setdefault(bisect_left(crossings, line.top), []).append(line)
    return [lane for lane in lanes.values() if len(lane) >= 2 * LEAST_WORDED]


def _are_apart(left: Sequence[Line], right: Sequence[Line]) -> bool:
    fewer = min(len(left), len(right))
    if fewer < LEAST_WORDED:
        return False
    following = {line.order - 1: line for line in right}
    turns = [(line, following[line.order]) for line in left if line.order in following]
    if len(turns) > MAX_TURNS * fewer or any(abs(a.bottom - b.bottom) < 1 for a, b in turns):
        return False
    return all(
        sum(len(line.text) > 5 and line.text[-2].isalpha() for line in side) >= LEAST_WORDED
        and _level_share(side, other) < MAX_LEVEL
        for side, other in ((left, right), (right, left))
    )


def _is_label_at(line: Line, start: float) -> bool:
    """Whether it may be the bullet or the number of what starts there."""
    return len(line.text) < 5 and start - line.right < LABEL_GAP * line.size


def _level_share(lines: Sequence[Line], others: Sequence[Line]) -> float:
    feet = {round(line.bottom + shift) for line in others for shift in (-0.5, 0.5)}
    beside = [line for line in lines if min(feet) <= line.bottom <= max(feet)]
    return sum(round(line.bottom) in feet for line in beside) / len(beside) if beside else 1
