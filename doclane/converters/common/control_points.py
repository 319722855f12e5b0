"""Map an image's pixels to the ground. The options import this, so it stays light."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

import orjson
from pydantic import AfterValidator, BeforeValidator, Field

from doclane.document import Document
from doclane.document.outline import link_elements
from doclane.errors import DoclaneError
from doclane.validation import Input

XY = tuple[float, float]
Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]

GEOMETRY_FILE = "geometry.geojson"
MIN_POINTS = 3
MIN_BREADTH = 0.002  # of the points' spread across their main line, to that along it
MAX_MISFIT = 0.01  # of a point's distance from its mapped pixel, to the points' spread
DECIMALS = 8  # a millimetre, in degrees


class ControlPoint(Input):
    """A pixel of an image, and the place on the ground that it shows."""

    pixel: tuple[Coordinate, Coordinate] = Field(description="x and y from the image's top left.")
    ground: tuple[Coordinate, Coordinate] = Field(description="Easting or longitude comes first.")


def check_points(points: Sequence[ControlPoint]) -> Sequence[ControlPoint]:
    """Raises ValueError unless the points fix an affine map."""
    if len(points) < MIN_POINTS:
        raise ValueError(f"give at least {MIN_POINTS} control points, not {len(points)}")
    sides = {"pixel": [p.pixel for p in points], "ground": [p.ground for p in points]}
    for side, places in sides.items():
        xs, ys = _centred(places)
        xx, xy, yy = _dot(xs, xs), _dot(xs, ys), _dot(ys, ys)
        if xx * yy - xy * xy <= (MIN_BREADTH * (xx + yy)) ** 2:
            raise ValueError(
                f"the control points' {side} positions are collinear; add one well off their line"
            )
    return points


def _from_flag(value: object) -> object:
    try:
        return orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        raise ValueError('give a JSON list of {"pixel": [x, y], "ground": [x, y]}') from None


ControlPoints = Annotated[
    tuple[ControlPoint, ...], BeforeValidator(_from_flag), AfterValidator(check_points)
]


def georeference(document: Document, points: Sequence[ControlPoint]) -> None:
    """Give each element with a box its footprint, and write them all as GeoJSON."""
    try:
        check_points(points)
    except ValueError as error:
        raise DoclaneError("invalid_task", f"'control_points': {error}") from None
    to_ground = _fit(points)
    _warn_of_misfit(document, points, to_ground)
    link_elements(document.elements)  # the features carry the elements' ids
    features = []
    for element in document.elements:
        if element.bbox is None:
            continue
        left, top, right, bottom = element.bbox
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        footprint = element.metadata["footprint"] = [to_ground(corner) for corner in corners]
        properties = {
            "id": element.id,
            "type": element.type,
            "page": element.page,
            "text": element.text,
        }
        geometry = {"type": "Polygon", "coordinates": [_anticlockwise_ring(footprint)]}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    collection = {"type": "FeatureCollection", "features": features}
    document.assets[GEOMETRY_FILE] = orjson.dumps(collection, option=orjson.OPT_APPEND_NEWLINE)


def _fit(points: Sequence[ControlPoint]) -> Callable[[XY], XY]:
    """Least squares about the centroids, which keeps large map coordinates precise."""
    pixels, grounds = [p.pixel for p in points], [p.ground for p in points]
    xs, ys = _centred(pixels)
    xx, xy, yy = _dot(xs, xs), _dot(xs, ys), _dot(ys, ys)
    determinant = xx * yy - xy * xy
    (a, b), (c, d) = (
        (
            (_dot(xs, values) * yy - _dot(ys, values) * xy) / determinant,
            (_dot(ys, values) * xx - _dot(xs, values) * xy) / determinant,
        )
        for values in _centred(grounds)
    )
    (x0, y0), (east, north) = _centroid(pixels), _centroid(grounds)

    def to_ground(pixel: XY) -> XY:
        x, y = float(pixel[0]) - x0, float(pixel[1]) - y0
        return round(east + a * x + b * y, DECIMALS), round(north + c * x + d * y, DECIMALS)

    return to_ground


def _warn_of_misfit(
    document: Document, points: Sequence[ControlPoint], to_ground: Callable[[XY], XY]
) -> None:
    centre = _centroid([point.ground for point in points])
    spread = max(math.dist(point.ground, centre) for point in points)
    misfit = max(math.dist(to_ground(point.pixel), point.ground) for point in points)
    if misfit > MAX_MISFIT * spread:
        document.warn(
            "control_points_disagree",
            f"The best fit misses a control point by {misfit:.6g} ground units."
            " Check the points for a slip; a photo taken at an angle must be rectified first.",
        )


def _anticlockwise_ring(corners: list[XY]) -> list[XY]:
    (ax, ay), (bx, by), (cx, cy), _ = corners
    ring = [*corners, corners[0]]
    return ring if (bx - ax) * (cy - ay) >= (by - ay) * (cx - ax) else ring[::-1]


def _centroid(places: Sequence[XY]) -> XY:
    return sum(x for x, _ in places) / len(places), sum(y for _, y in places) / len(places)


def _centred(places: Sequence[XY]) -> tuple[list[float], list[float]]:
    x0, y0 = _centroid(places)
    return [x - x0 for x, _ in places], [y - y0 for _, y in places]


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    return math.fsum(a * b for a, b in zip(first, second, strict=True))
