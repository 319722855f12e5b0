"""Tell the bars of a chart from other shaded rectangles."""

from doclane.document.box import Box
from doclane.pages.clusters import cluster_boxes
from doclane.pages.lines import Line
from doclane.pages.patterns import NUMBER

MIN_BARS, MAX_BARS = 3, 2000
DIFFERENT_BARS = 0.8  # of those of a chart whose stacks all end level


def find_bars(fills: list[Box], lines: list[Line]) -> list[Box]:
    """Rectangles that stand on one line and differ in length, as those of a bar chart do."""
    bars = []
    for upright in (True, False):
        groups: dict[tuple[int, int], list[Box]] = {}
        for box in fills[:MAX_BARS]:
            base, thickness = (box.bottom, box.width) if upright else (box.left, box.height)
            groups.setdefault((round(base), round(thickness)), []).append(box)
        for group in groups.values():
            lengths = {round(box.height if upright else box.width) for box in group}
            if len(lengths) < (2 if _is_numbered_pair(group, lines) else MIN_BARS):
                continue
            if _are_shaded_cells(group, len(lengths), fills, upright):
                continue
            worded = [line for line in lines if not NUMBER.fullmatch(line.text)]
            plain = [box for box in group if not any(box.touches(line.box, -1) for line in worded)]
            if len(plain) > len(group) / 2:
                bars.append(Box.around(_with_stacked(group, fills, upright)))
    return bars


def _with_stacked(bars: list[Box], fills: list[Box], upright: bool) -> list[Box]:
    """The further parts of a stacked bar are as thick as its first, and adjoin it."""
    sides = {tuple(map(round, bar.span(not upright))) for bar in bars}
    parts = [box for box in fills[:MAX_BARS] if tuple(map(round, box.span(not upright))) in sides]
    return [stack for stack in cluster_boxes(parts, 1) if any(map(stack.encloses, bars))] or bars


def _is_numbered_pair(group: list[Box], lines: list[Line]) -> bool:
    """Two bars that stand apart, each with nothing but its value on it."""
    if len(group) != 2 or group[0].touches(group[1], 2) or group[0].area == group[1].area:
        return False
    texts = [[line.text for line in lines if box.holds_centre(line.box)] for box in group]
    return all(len(each) == 1 and NUMBER.fullmatch(each[0]) for each in texts)


def _are_shaded_cells(group: list[Box], lengths: int, fills: list[Box], upright: bool) -> bool:
    """Cells that span more or fewer columns differ in length too, but their rows end level."""
    if lengths >= DIFFERENT_BARS * len(group):
        return False
    along, across = (1, 0) if upright else (0, 1)
    ends = set()
    for box in group:
        start, end = box.span(along)
        side = box.span(across)[0]
        in_row = [fill.span(along) for fill in fills if abs(fill.span(across)[0] - side) < 1]
        for first, last in sorted(in_row, reverse=upright):
            if first < end + 1 and last > start - 1:
                start, end = min(start, first), max(end, last)
        ends.add(round(start if upright else end))
    return len(ends) < MIN_BARS
