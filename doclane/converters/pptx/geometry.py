"""Where a shape is on its slide, through any groups, flips and turns."""

import math
from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, ON, A, P, child, integer
from doclane.document.box import Box

UNITS_PER_DEGREE = 60_000
_PROPERTIES = (P + "spPr", P + "grpSpPr", P + "xfrm")


class Transform(NamedTuple):
    """Takes (x, y) to (a x + c y + e, b x + d y + f)."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def after(self, inner: "Transform") -> "Transform":
        a, b, c, d, e, f = self
        return Transform(
            *(a * inner.a + c * inner.b, b * inner.a + d * inner.b),
            *(a * inner.c + c * inner.d, b * inner.c + d * inner.d),
            *(a * inner.e + c * inner.f + e, b * inner.e + d * inner.f + f),
        )


TO_POINTS = Transform(a=1 / EMU_PER_POINT, d=1 / EMU_PER_POINT)


def frame_of(shape: Node) -> Node | None:
    """The shape's own a:xfrm, if that gives it a place."""
    frame = next(shape.iterchildren(*_PROPERTIES), None)
    if frame is not None and frame.tag != P + "xfrm":
        frame = child(frame, A + "xfrm")
    return frame if child(frame, A + "off") is not None else None


def box_of(frame: Node, outer: Transform) -> Box:
    a, b, c, d, x, y = outer.after(_placement(frame))
    across, down = (abs(a) + abs(c)) / 2, (abs(b) + abs(d)) / 2
    return Box(x - across, y - down, x + across, y + down)


def inside_group(frame: Node | None, outer: Transform) -> Transform:
    if frame is None:
        return outer
    (x, y), (width, height) = _pair(frame, "chOff", "x", "y"), _pair(frame, "chExt", "cx", "cy")
    if not width or not height:
        return outer
    to_square = Transform(1 / width, 0, 0, 1 / height, -x / width - 0.5, -y / height - 0.5)
    return outer.after(_placement(frame)).after(to_square)


def clipped(box: Box | None, width: float, height: float) -> Box | None:
    """What the slide shows of a box. None for one that lies beside the slide."""
    if box is None or box.left > width or box.top > height or box.right < 0 or box.bottom < 0:
        return None
    edges = max(0.0, box.left), max(0.0, box.top), min(width, box.right), min(height, box.bottom)
    left, top, right, bottom = (round(edge, 2) for edge in edges)
    return Box(left, top, right, bottom)


def _placement(frame: Node) -> Transform:
    """Takes the unit square around the origin to the frame."""
    (x, y), (width, height) = _pair(frame, "off", "x", "y"), _pair(frame, "ext", "cx", "cy")
    angle = math.radians(integer(frame.get("rot")) / UNITS_PER_DEGREE)
    cos, sin = math.cos(angle), math.sin(angle)
    across = -width if frame.get("flipH") in ON else width
    down = -height if frame.get("flipV") in ON else height
    return Transform(
        cos * across, sin * across, -sin * down, cos * down, x + width / 2, y + height / 2
    )


def _pair(frame: Node, name: str, first: str, second: str) -> tuple[int, int]:
    node = child(frame, A + name)
    return (0, 0) if node is None else (integer(node.get(first)), integer(node.get(second)))
