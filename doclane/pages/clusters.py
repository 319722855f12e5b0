"""Group boxes that lie close together."""

from collections.abc import Sequence

from doclane.document.box import Box

MAX_CLUSTERED = 1500  # more boxes than this are first snapped to a grid
COARSE_GRID = 24


def cluster_boxes(boxes: Sequence[Box], gap: float) -> list[Box]:
    """The boxes round groups of boxes that come within `gap` of one another."""
    if len(boxes) > MAX_CLUSTERED:
        boxes = _coarsened(boxes)
    clusters: list[Box] = []
    for box in boxes:
        if clusters and clusters[-1].encloses(box):
            continue
        while near := [cluster for cluster in clusters if cluster.touches(box, gap)]:
            clusters = [cluster for cluster in clusters if cluster not in near]
            box = Box.around([box, *near])
        clusters.append(box)
    return clusters


def _coarsened(boxes: Sequence[Box]) -> list[Box]:
    step = max(COARSE_GRID, max(max(box.right, box.bottom) for box in boxes) / 40)
    squares: dict[tuple[float, float], list[Box]] = {}
    for box in boxes:
        squares.setdefault((box.left // step, box.top // step), []).append(box)
    return [Box.around(square) for square in squares.values()]
