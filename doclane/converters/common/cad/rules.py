"""The level and upright lines of a sheet, and the closed cell that they form around a point."""

from collections.abc import Iterable

import numpy as np

from doclane.converters.common.cad.model import Array, CadShape, Extents

MAX_SLOPE = 0.002
MAX_CELL_WIDTH = 150  # in text heights
CORNER_SLACK = 0.3  # in text heights: lines that are drawn by hand stop short


class Rules:
    """An index of a sheet's horizontal and vertical lines, for finding cells."""

    def __init__(self, segments: Array, tolerance: float, row_height: float) -> None:
        self._level = joined(segments[:, 0], segments[:, 1], tolerance)
        sides = _open_sides(self._level, tolerance, row_height)
        upright = np.concatenate([segments, sides])[..., ::-1]
        self._upright = joined(upright[:, 0], upright[:, 1], tolerance)

    def cell(self, x: float, y: float, text_height: float, max_height: float) -> Extents | None:
        rows = _either_side(self._level, y, x, max_height)
        columns = rows and _either_side(self._upright, x, y, MAX_CELL_WIDTH * text_height)
        if not rows or not columns:
            return None
        (left, right), (bottom, top) = (columns[0][0], columns[1][0]), (rows[0][0], rows[1][0])
        slack = CORNER_SLACK * text_height
        closed = all(
            start <= low + slack and end >= high - slack
            for sides, low, high in ((rows, left, right), (columns, bottom, top))
            for _, start, end in sides
        )
        return (left, bottom, right, top) if closed and top - bottom <= max_height else None


def segments_of(shapes: Iterable[CadShape]) -> Array:
    """Rows of two points, seen from above."""
    parts = [part for shape in shapes for part in shape.parts if len(part) > 1]
    starts = np.concatenate([np.empty((0, 3)), *(part[:-1] for part in parts)])
    ends = np.concatenate([np.empty((0, 3)), *(part[1:] for part in parts)])
    return np.stack([starts[:, :2], ends[:, :2]], axis=1)


def _open_sides(level: Array, tolerance: float, row_height: float) -> Array:
    """Segments that join the ends of three like rules, as of a table without a border."""
    ends = (level[:, 1:] / (4 * tolerance)).round()
    order = np.lexsort((level[:, 0], *ends.T))
    rules, ends = level[order], ends[order]
    is_row = (ends[1:] == ends[:-1]).all(axis=1) & (np.diff(rules[:, 0]) < row_height)
    first = np.flatnonzero(is_row[1:] & is_row[:-1])
    low, high = rules[first], rules[first + 2]
    sides = [[low[:, end], low[:, 0], low[:, end], high[:, 0]] for end in (1, 2)]
    return np.array(sides).transpose(0, 2, 1).reshape(-1, 2, 2)


def joined(starts: Array, ends: Array, tolerance: float) -> Array:
    """The segments along the first axis, as rows of place, start and end, sorted by place."""
    length, drift = np.abs(ends - starts).T
    keep = (length > tolerance) & (drift <= MAX_SLOPE * length)
    starts, ends = starts[keep], ends[keep]
    places = (starts[:, 1] + ends[:, 1]) / 2
    lows, highs = np.minimum(starts[:, 0], ends[:, 0]), np.maximum(starts[:, 0], ends[:, 0])
    snapped = []
    line = -np.inf
    for place, low, high in sorted(np.column_stack([places, lows, highs]).tolist()):
        line = place if place - line > tolerance else line
        snapped.append([line, low, high])
    rules: list[list[float]] = []
    for place, low, high in sorted(snapped):
        if rules and rules[-1][0] == place and low <= rules[-1][2] + tolerance:
            rules[-1][2] = max(rules[-1][2], high)
        else:
            rules.append([place, low, high])
    return np.asfortranarray(np.array(rules).reshape(-1, 3))


def _either_side(rules: Array, place: float, along: float, reach: float) -> list[list[float]]:
    """The nearest rule before a place and the nearest after it, or nothing."""
    first, last = rules[:, 0].searchsorted((place - reach, place + reach))
    near = rules[first:last]
    near = near[(near[:, 1] <= along) & (near[:, 2] >= along)]
    after = int(near[:, 0].searchsorted(place))
    sides: list[list[float]] = near[after - 1 : after + 1].tolist() if 0 < after < len(near) else []
    return sides
