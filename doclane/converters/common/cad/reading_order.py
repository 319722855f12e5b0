"""Put scattered boxes in reading order by cutting them apart at their widest gaps."""

from collections.abc import Sequence

from doclane.converters.common.cad.model import Extents

COLUMN_WEIGHT = 0.5  # a label and its value stand further apart than two lines do
LIKE_WIDEST = 0.7  # gaps this close to the widest are cut with it


def reading_order(boxes: Sequence[Extents]) -> list[int]:
    """Indexes of the boxes: from the top, and a column of notes before the one to its right."""
    across = [(left, right) for left, _, right, _ in boxes]
    down = [(-top, -bottom) for _, bottom, _, top in boxes]
    order: list[int] = []
    pending = [list(range(len(boxes)))]
    while pending:
        group = pending.pop()
        if len(group) <= 1:
            order += group
            continue
        row_gap, rows = _cut(group, down)
        column_gap, columns = _cut(group, across)
        if not row_gap and not column_gap:
            order += sorted(group, key=lambda index: (down[index][0], across[index][0]))
        else:
            pending += reversed(rows if row_gap >= column_gap * COLUMN_WEIGHT else columns)
    return order


def _cut(group: list[int], spans: list[tuple[float, float]]) -> tuple[float, list[list[int]]]:
    ordered = sorted(group, key=spans.__getitem__)
    gaps = []
    reach = spans[ordered[0]][1]
    for index in ordered[1:]:
        start, end = spans[index]
        gaps.append(max(start - reach, 0.0))
        reach = max(reach, end)
    widest = max(gaps)
    parts = [[ordered[0]]]
    for index, gap in zip(ordered[1:], gaps, strict=True):
        if gap and gap >= LIKE_WIDEST * widest:
            parts.append([])
        parts[-1].append(index)
    return widest, parts
