"""Sheets as GeoJSON whose every geometry is valid, so that PostGIS can query it as it is."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
import orjson
import shapely
from shapely.geometry import mapping

from doclane.converters.common.cad.model import Array, CadShape, CadSheet, Ground, Origin, transform
from doclane.converters.common.control_points import DECIMALS

Geometry = dict[str, Any]


def write_geojson(sheets: Sequence[CadSheet], ground: Ground | None) -> bytes:
    """One feature to a line. GDAL and PostGIS read the `crs` member of the 2008 specification."""
    output = bytearray(b'{"type":"FeatureCollection",')
    if ground and ground.epsg:
        crs = {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{ground.epsg}"}}
        output += b'"crs":' + orjson.dumps(crs) + b","
    output += b'"features":['
    separator = b"\n"
    for sheet in sheets:
        for feature in _features(sheet, ground):
            output += separator + orjson.dumps(feature)
            separator = b",\n"
    return bytes(output + b"\n]}\n")


def on_map(points: Array, ground: Ground | None) -> Array:
    placed = transform(points, ground.matrix) if ground else points
    return placed[:, :2].round(DECIMALS) + 0.0  # the sum turns -0.0 into 0.0


def _features(sheet: CadSheet, ground: Ground | None) -> Iterator[dict[str, Any]]:
    for shape in sheet.shapes:
        yield _feature(_geometry(shape, ground), shape.origin, sheet)
    for text in sheet.texts:
        point = {"type": "Point", "coordinates": on_map(text.frame[:1], ground)[0].tolist()}
        yield _feature(point, text.origin, sheet, text=text.text, tag=text.tag)


def _feature(geometry: Geometry, origin: Origin, sheet: CadSheet, **more: object) -> dict[str, Any]:
    properties = {
        "entity": origin.entity,
        "handle": origin.handle,
        "layer": origin.layer,
        "layout": sheet.layout.name,
        "hidden": origin.hidden,
    }
    properties |= {key: value for key, value in {"block": origin.block, **more}.items() if value}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _geometry(shape: CadShape, ground: Ground | None) -> Geometry:
    parts = [on_map(part, ground) for part in shape.parts]
    if shape.kind not in ("point", "line"):
        rings = [part for part in parts if len(part) >= 4]
        area = _polygon(rings[0]) if len(rings) == 1 else None
        if area or (shape.kind != "outline" and (area := _filled(rings))):
            return area
    lines = [line for line in map(np.ndarray.tolist, parts) if line.count(line[0]) < len(line)]
    if not lines:  # a point, or a line that is seen end on
        return {"type": "Point", "coordinates": parts[0][0].tolist()}
    if len(lines) == 1:
        return {"type": "LineString", "coordinates": lines[0]}
    return {"type": "MultiLineString", "coordinates": lines}


def _polygon(points: Array) -> Geometry | None:
    """None for a ring that crosses itself."""
    ring = shapely.linearrings(points)
    if not shapely.is_valid(ring):
        return None
    anticlockwise = points if shapely.is_ccw(ring) else points[::-1]
    return {"type": "Polygon", "coordinates": [anticlockwise.tolist()]}


def _filled(rings: list[Array]) -> Geometry | None:
    """What is inside an odd number of the rings."""
    try:
        polygons = [shapely.Polygon(ring) for ring in rings]
        valid = [p if p.is_valid else shapely.make_valid(p).buffer(0) for p in polygons]
        area = reduce(shapely.symmetric_difference, valid) if valid else None
    except shapely.errors.GEOSException:
        return None
    if not area or not area.is_valid or area.geom_type not in ("Polygon", "MultiPolygon"):
        return None
    geometry: Geometry = mapping(shapely.orient_polygons(area))
    return geometry
