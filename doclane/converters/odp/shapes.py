"""The shapes of an odp slide, and where they stand."""

import math
import re
from collections.abc import Iterator

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.odf.names import DRAW, SVG, points
from doclane.document.box import Box

_ANGLE = r"-?(?:\d{1,9}\.?\d*|\.\d+)(?:[eE]-?\d{1,2})?"
_TURNED = re.compile(rf"(?:rotate ?\(({_ANGLE})\) ?)?translate ?\((\S+) (\S+)\)")


def shapes_of(parent: Node) -> Iterator[Node]:
    for node in parent:
        if node.tag in (DRAW + "g", DRAW + "a"):
            yield from shapes_of(node)
        elif str(node.tag).startswith(DRAW) or local_name(node) == "annotation":
            yield node


def box_of(shape: Node) -> Box | None:
    x, y, width, height = (points(shape.get(SVG + side)) for side in ("x", "y", "width", "height"))
    angle = 0.0
    # A rotated shape is turned about its first corner and then moved, and has no x and y.
    if turned := _TURNED.search(shape.get(DRAW + "transform", "")):
        angle, x, y = float(turned[1] or 0), points(turned[2]), points(turned[3])
    if x is None or y is None or width is None or height is None:
        return None
    cos, sin = math.cos(angle), math.sin(angle)
    corners = [(across, down) for across in (0, width) for down in (0, height)]
    xs = [x + across * cos + down * sin for across, down in corners]
    ys = [y - across * sin + down * cos for across, down in corners]
    return Box(min(xs), min(ys), max(xs), max(ys))


def is_skewed(shape: Node) -> bool:
    """Or changed in another way that its box does not follow."""
    transform = shape.get(DRAW + "transform", "").strip()
    return bool(transform) and not _TURNED.fullmatch(transform)
