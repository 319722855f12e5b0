"""Small facts about boxes."""

from collections.abc import Iterable, Sequence

from doclane.document.metadata import BBox

MAX_CLUSTERED = 1500  # more boxes than this are first snapped to a grid
COARSE_GRID = 24


def area(box: BBox) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def union(boxes: Iterable[BBox]) -> BBox:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def touches(a: BBox, b: BBox, gap: float = 0) -> bool:
    return a[0] - gap <= b[2] and b[0] - gap <= a[2] and a[1] - gap <= b[3] and b[1] - gap <= a[3]


def shared_area(a: BBox, b: BBox) -> float:
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return width * height if width > 0 and height > 0 else 0


def holds_centre(outer: BBox, inner: BBox) -> bool:
    return (
        outer[1] <= (inner[1] + inner[3]) / 2 <= outer[3]
        and outer[0] <= (inner[0] + inner[2]) / 2 <= outer[2]
    )


def encloses(outer: BBox, inner: BBox, slack: float = 0) -> bool:
    return (
        outer[1] - slack <= inner[1]
        and inner[3] <= outer[3] + slack
        and outer[0] - slack <= inner[0]
        and inner[2] <= outer[2] + slack
    )


def cluster_boxes(boxes: Sequence[BBox], gap: float) -> list[BBox]:
    """The boxes round groups of boxes that come within `gap` of one another."""
    if len(boxes) > MAX_CLUSTERED:
        boxes = _coarsened(boxes)
    clusters: list[BBox] = []
    for box in boxes:
        if clusters and encloses(clusters[-1], box):
            continue
        while near := [cluster for cluster in clusters if touches(cluster, box, gap)]:
            clusters = [cluster for cluster in clusters if cluster not in near]
            box = union([box, *near])
        clusters.append(box)
    return clusters


def _coarsened(boxes: Sequence[BBox]) -> list[BBox]:
    step = max(COARSE_GRID, max(max(box[2:]) for box in boxes) / 40)
    squares: dict[tuple[float, float], list[BBox]] = {}
    for box in boxes:
        squares.setdefault((box[0] // step, box[1] // step), []).append(box)
    return [union(square) for square in squares.values()]
