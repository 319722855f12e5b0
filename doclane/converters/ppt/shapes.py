"""Where the shapes of a ppt slide stand."""

import struct
from collections.abc import Callable

from doclane.converters.common.ole.binary import OleRecord
from doclane.document.box import Box

UNITS_PER_POINT = 8
DRAWING, DATA = (0x40C, 0xF002), 0xF011
_GROUP_SPACE, _CHILD_ANCHOR, _ANCHOR = 0xF009, 0xF00F, 0xF010

Edges = tuple[int, int, int, int]
Placement = Callable[[Edges], Box]


def edges_of(shape: OleRecord) -> Edges | None:
    if len(inner := shape.find(_CHILD_ANCHOR).body) == 16:
        return struct.unpack("<4i", inner)
    if len(outer := shape.find(_ANCHOR).body) not in (8, 16):
        return None
    top, left, right, bottom = struct.unpack("<4h" if len(outer) == 8 else "<4i", outer)
    return left, top, right, bottom


def box_of(shape: OleRecord, place: Placement) -> Box | None:
    edges = edges_of(shape)
    return edges and (place if shape.find(_CHILD_ANCHOR).kind else in_points)(edges)


def in_points(edges: Edges) -> Box:
    left, top, right, bottom = (edge / UNITS_PER_POINT for edge in edges)
    return Box(left, top, right, bottom)


def inside(group: OleRecord, box: Box | None) -> Placement | None:
    """A group has coordinates of its own, which are stretched over its box."""
    if box is None or len(space := group.find(_GROUP_SPACE).body) != 16:
        return None
    left, top, right, bottom = struct.unpack("<4i", space)
    across, down = (
        box.width / (right - left or 1),
        box.height / (bottom - top or 1),
    )
    return lambda edges: Box(
        box.left + (edges[0] - left) * across,
        box.top + (edges[1] - top) * down,
        box.left + (edges[2] - left) * across,
        box.top + (edges[3] - top) * down,
    )
