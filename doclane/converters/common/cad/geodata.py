"""A drawing's GEODATA object as a map from its model to ground coordinates."""

import math
import re
from typing import NamedTuple

import numpy as np

from doclane.converters.common.cad.model import Array, Ground, translation, turn
from doclane.document import Document

PROJECTED_GRID, GEOGRAPHIC = 2, 3  # what the drawing's own coordinates are; else a local grid
USER_SCALE = 2
FIRST_USABLE_VERSION = 2  # AutoCAD 2009 wrote another record
METRES = {"METER": 1.0, "FOOT": 1200 / 3937, "IFOOT": 0.3048, "KILOMETER": 1000.0}
SAME_UNIT = 1e-4  # a drawing in "feet" on a grid in survey feet means survey feet
EARTH_RADIUS, ECCENTRICITY_SQUARED = 6378137.0, 0.00669438

_EPSG = (
    re.compile(
        r'<Alias(?=[^>]*type="CoordinateSystem")[^>]*id="(\d{4,6})"[^>]*>'
        r"(?:(?!</Alias>).){0,500}EPSG",
        re.DOTALL,
    ),
    re.compile(r'(?:AUTHORITY|ID)\["EPSG", *"?(\d{4,6})"?\]\s*\]\s*$'),
    re.compile(r"^\s*EPSG:(\d{4,6})\s*$", re.IGNORECASE),
)
_UNIT = re.compile(r'<Axis uom="(\w+)"')


class Geodata(NamedTuple):
    """The fields of a GEODATA object, which ties a drawing to the ground."""

    version: int
    coordinate_type: int
    design_point: tuple[float, float, float]
    reference_point: tuple[float, float, float]
    metres_per_unit: float
    north: tuple[float, float]
    scale_method: int
    user_scale: float
    definition: str


def ground_of(geodata: Geodata | None, document: Document) -> Ground | None:
    """`geodata` is None if the drawing has some that could not be decoded."""
    matrix = _matrix(geodata) if geodata and geodata.version >= FIRST_USABLE_VERSION else None
    if geodata is None or matrix is None or not np.isfinite(matrix).all():
        document.warn(
            "geodata_unused",
            "The drawing's geographic location is in a form that Doclane cannot use, so the"
            " geometry is in drawing coordinates. Set the location again in a current CAD program.",
        )
        return None
    found = next(filter(None, (pattern.search(geodata.definition) for pattern in _EPSG)), None)
    if not found:
        document.warn(
            "unknown_crs",
            "The geometry is in the drawing's map coordinates, but their system has no EPSG code."
            " Set the SRID yourself when you load it.",
        )
    return Ground(matrix, int(found[1]) if found else None)


def _matrix(geodata: Geodata) -> Array | None:
    if geodata.coordinate_type == GEOGRAPHIC:
        return np.eye(4)
    match = _UNIT.search(geodata.definition)
    unit = match[1].upper() if match else "METER"
    if (unit not in METRES and unit != "DEGREE") or not geodata.metres_per_unit > 0:
        return None
    scale = geodata.metres_per_unit / METRES.get(unit, 1.0)
    if geodata.coordinate_type == PROJECTED_GRID:
        return turn(0, 1.0 if unit == "DEGREE" or abs(scale - 1) < SAME_UNIT else scale)
    if geodata.scale_method == USER_SCALE and geodata.user_scale > 0:
        scale *= geodata.user_scale
    x, y, _ = geodata.design_point
    east, north, _ = geodata.reference_point
    matrix = translation((-x, -y, 0)) @ turn(math.atan2(*geodata.north), scale)
    if unit == "DEGREE":
        matrix = matrix @ _degrees_per_metre(north)
    return matrix @ translation((east, north, 0))


def _degrees_per_metre(latitude: float) -> Array:
    """On the plane that touches the ellipsoid there, which is close enough for a site."""
    flattening = 1 - ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    parallel = EARTH_RADIUS / math.sqrt(flattening) * math.cos(math.radians(latitude))
    meridian = EARTH_RADIUS * (1 - ECCENTRICITY_SQUARED) / flattening**1.5
    return np.diag([math.degrees(1 / parallel), math.degrees(1 / meridian), 1.0, 1.0])
