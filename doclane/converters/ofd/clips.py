"""The boxes that an object is clipped to. A PDF's clips are read as boxes too."""

from collections.abc import Iterator

from doclane.converters.common.archive import Node
from doclane.converters.ofd.package import area, is_set, numbers
from doclane.converters.ofd.paths import has_large_arc, path_steps
from doclane.document.box import Box

Point = tuple[float, float]


def clip_boxes(node: Node) -> Iterator[Box]:
    """From the corner of the object's boundary. It shows where they all meet."""
    for clips in node.iterchildren("{*}Clips"):
        for clip in clips.iterchildren("{*}Clip"):
            outlines = [_outline(shape) for shape in clip.iterfind("{*}Area/*")]
            if not (outlines and all(outlines)):  # an unknown area may leave anything
                continue
            points = [point for outline in outlines for point in outline]
            # Without the flag, programs disagree on whether the object's matrix applies.
            if clips.get("TransFlag") is None:
                points += _transformed(points, node)
            elif is_set(clips, "TransFlag"):
                points = _transformed(points, node)
            yield Box.around(Box(x, y, x, y) for x, y in points)


def _outline(shape: Node) -> list[Point]:
    """Of a path; or of its boundary, for a text or a path that is not followed exactly."""
    left, top, width, height = area(shape.get("Boundary")) or (0, 0, 0, 0)
    data = shape.findtext("{*}AbbreviatedData")
    if data is not None and not has_large_arc(data):
        values = numbers(" ".join(path_steps(data)))
        points = _transformed(list(zip(values[::2], values[1::2], strict=False)), shape)
    else:
        points = [(x, y) for x in (0, width) for y in (0, height) if width and height]
    return _transformed([(left + x, top + y) for x, y in points], shape.getparent())


def _transformed(points: list[Point], node: Node | None) -> list[Point]:
    if node is None or len(matrix := numbers(node.get("CTM"))) != 6:
        return list(points)
    a, b, c, d, e, f = matrix
    return [(a * x + c * y + e, b * x + d * y + f) for x, y in points]
