"""The order in which a reader takes a slide's shapes.

The file has them in the order in which they were drawn. They are cut into rows or columns along
empty lanes, again and again. Where both cuts are possible, as with two headed columns or with
rows of labels and values, the drawing order tells which one the author meant.
"""

from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box

ACROSS, DOWN = 0, 1
OVERLAP_SHARE = 0.2  # boxes are larger than their text, so this much of each edge may overlap
MAX_OVERLAP = 14.0  # points
MAX_CUTS = 40  # one inside another; what is left then is read from the top down


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """The indexes of the boxes, which come in drawing order."""
    return _ordered(list(range(len(boxes))), [_core(box) for box in boxes], 0)


def _core(box: Box) -> Box:
    left, top, right, bottom = box
    across, down = (min(size * OVERLAP_SHARE, MAX_OVERLAP) for size in (right - left, bottom - top))
    return Box(left + across, top + down, right - across, bottom - down)


def _ordered(shapes: list[int], boxes: list[Box], cuts: int) -> list[int]:
    if len(shapes) < 2 or cuts > MAX_CUTS:
        return _from_the_top(shapes, boxes)
    rows, columns = _lanes(shapes, boxes, DOWN), _lanes(shapes, boxes, ACROSS)
    if len(rows) > 1 and len(columns) > 1:
        groups = columns if _jumps(columns) < _jumps(rows) else rows
    elif len(rows) > 1:
        groups = _keep_columns_whole(rows, boxes)
    elif len(columns) > 1:
        groups = columns
    else:  # a backdrop or a frame often hides the lanes between the others
        first, *rest = _from_the_top(shapes, boxes)
        groups = [[first], rest]
    return [shape for group in groups for shape in _ordered(group, boxes, cuts + 1)]


def _from_the_top(shapes: list[int], boxes: list[Box]) -> list[int]:
    return sorted(shapes, key=lambda shape: (boxes[shape].top, boxes[shape].left, shape))


def _lanes(shapes: list[int], boxes: list[Box], axis: int) -> list[list[int]]:
    groups: list[list[int]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda shape: boxes[shape].span(axis)[0]):
        start, end = boxes[shape].span(axis)
        if start > reach:
            groups.append([])
        groups[-1].append(shape)
        reach = max(reach, end)
    return groups


def _jumps(groups: list[list[int]]) -> int:
    """How often the author, while drawing, went back to a group that was already begun."""
    group_of = {shape: number for number, group in enumerate(groups) for shape in group}
    changes = sum(group_of[a] != group_of[b] for a, b in pairwise(sorted(group_of)))
    return changes - (len(groups) - 1)


def _keep_columns_whole(rows: list[list[int]], boxes: list[Box]) -> list[list[int]]:
    """Join neighbouring rows that share columns, as under a subtitle as wide as the slide."""
    groups = [rows[0]]
    for above, row in pairwise(rows):
        if len(above) > 1 and len(_lanes(above + row, boxes, ACROSS)) > 1:
            groups[-1] = groups[-1] + row
        else:
            groups.append(row)
    return groups if len(groups) > 1 else rows
