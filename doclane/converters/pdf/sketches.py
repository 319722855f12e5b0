"""Tell what a small path depicts: a tick, a cross, a box or a ring."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot

from doclane.document.box import Box
from doclane.engines.pdfium.native import Point
from doclane.pages.content import SketchKind

# As shares of the path's own box.
STROKE = 0.2  # how far the outline of a thick stroke lies from its middle
CORNER = 0.3
EDGE = 0.09


def depicted(outlines: Sequence[Sequence[Point]]) -> SketchKind | None:
    """`outlines` are its subpaths. The control points of curves count as corners."""
    xs, ys = zip(*(point for outline in outlines for point in outline), strict=True)
    box = Box(min(xs), min(ys), max(xs), max(ys))
    if not box.width or not box.height:
        return None
    scaled = [
        [((x - box.left) / box.width, (y - box.top) / box.height) for x, y in outline]
        for outline in outlines
    ]
    corners = [point for outline in scaled for point in outline]
    if len(corners) == 2:
        return "stroke"
    middles = [
        ((a + c) / 2, (b + d) / 2) for outline in scaled for (a, b), (c, d) in pairwise(outline)
    ]
    points = corners + middles
    if _is_tick(points):
        return "tick"
    if _is_cross(points):
        return "cross"
    return _frame(points) if 0.8 < box.width / box.height < 1.25 else None


def _is_tick(points: Sequence[Point]) -> bool:
    """A short stroke down, and a longer one up to the right."""
    start, foot = min(points), max(points, key=lambda point: point[1])
    tip = max(points, key=lambda point: point[0] - point[1])
    return (
        0.25 < start[1] < 0.85
        and 0.12 < foot[0] < 0.55
        and hypot(1 - tip[0], tip[1]) < CORNER
        and all(
            min(_distance(p, start, foot), _distance(p, foot, tip)) < 1.2 * STROKE for p in points
        )
    )


def _is_cross(points: Sequence[Point]) -> bool:
    return all(
        min(_distance(p, (0, 0), (1, 1)), _distance(p, (0, 1), (1, 0))) < STROKE for p in points
    ) and all(
        any(hypot(x - across, y - down) < CORNER for x, y in points)
        for across, down in ((0, 0), (0, 1), (1, 0), (1, 1), (0.5, 0.5))
    )


def _frame(points: Sequence[Point]) -> SketchKind | None:
    offsets = [(abs(x - 0.5), abs(y - 0.5)) for x, y in points]
    if len({(x < 0.5, y < 0.5) for x, y in points}) < 4:
        return None
    if len(points) > 20 and all(0.38 < hypot(*offset) < 0.585 for offset in offsets):
        return "ring"
    return "box" if all(max(offset) > 0.5 - EDGE for offset in offsets) else None


def _distance(point: Point, start: Point, end: Point) -> float:
    """From the straight stroke between `start` and `end`."""
    x, y, dx, dy = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    along = min(max((x * dx + y * dy) / (dx * dx + dy * dy or 1), 0), 1)
    return hypot(x - along * dx, y - along * dy)
