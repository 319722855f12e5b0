"""Keep a clipped block to its boundary. What lies outside is hidden, as on a layer that is off."""

from dataclasses import replace
from functools import reduce
from typing import Any, TypeVar

import numpy as np
import shapely

from doclane.converters.common.cad.model import Boundary, CadShape, CadSheet, CadText

Placed = TypeVar("Placed", CadShape, CadText)


def clip(sheet: CadSheet, boundary: Boundary) -> None:
    """The sheet is in the block's coordinates. A text that shows in part stays whole."""
    area = shapely.make_valid(shapely.polygons(boundary.ring[:, :2]), method="structure")
    shapely.prepare(area)

    def is_outside(geometry: Any) -> bool:
        return bool(area.covers(geometry) if boundary.is_inverted else area.disjoint(geometry))

    def is_inside(geometry: Any) -> bool:
        return bool(area.disjoint(geometry) if boundary.is_inverted else area.covers(geometry))

    def shown(shape: CadShape) -> CadShape:
        if shape.origin.hidden or is_inside(whole := _geometry(shape)):
            return shape
        part = whole.difference(area) if boundary.is_inverted else whole.intersection(area)
        return _cut(shape, part)

    sheet.texts = [_hidden(text) if is_outside(_frame(text)) else text for text in sheet.texts]
    sheet.shapes = list(map(shown, sheet.shapes))


def _hidden(item: Placed) -> Placed:
    return replace(item, origin=item.origin._replace(hidden=True))


def _frame(text: CadText) -> Any:
    left, bottom, right, top = text.box
    corners = [text.at(x, y) for x in (left, right) for y in (bottom, top)]
    return shapely.multipoints(corners).convex_hull


def _geometry(shape: CadShape) -> Any:
    if shape.kind in ("fill", "solid") and (rings := [p for p in shape.parts if len(p) > 3]):
        areas = (shapely.make_valid(shapely.polygons(ring), method="structure") for ring in rings)
        return reduce(shapely.symmetric_difference, (area.buffer(0) for area in areas))
    if lines := [shapely.linestrings(part) for part in shape.parts if len(part) > 1]:
        return shapely.multilinestrings(lines)
    return shapely.multipoints(np.concatenate(shape.parts))


def _cut(shape: CadShape, part: Any) -> CadShape:
    is_filled, pieces = shape.kind in ("fill", "solid"), shapely.get_parts(part)
    lines = shapely.get_rings(pieces) if is_filled else pieces
    found = (shapely.get_coordinates(line, include_z=True) for line in lines)
    if not (parts := [np.nan_to_num(points) for points in found if len(points) > 1]):
        return _hidden(shape)
    return CadShape(shape.origin, shape.kind if is_filled else "line", parts)
