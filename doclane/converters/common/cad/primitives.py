"""ezdxf's simple entities as shapes and texts. The DWG reader builds such entities too."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np
from ezdxf import colors
from ezdxf.entities.insert import Insert as BlockReference
from ezdxf.math import Vec3
from ezdxf.path import Path, from_hatch, make_path
from ezdxf.render.mesh import MeshBuilder

from doclane.blame import Damage
from doclane.converters.common.cad import lettering
from doclane.converters.common.cad.model import (
    BLACK,
    Array,
    Boundary,
    CadShape,
    CadText,
    Color,
    Insert,
    Item,
    Origin,
    Viewport,
    translation,
    turn,
)

CURVE_ERROR = 0.0005  # of a curve's size, when it is cut into straight pieces
MAX_COORDINATE = 1e15  # beyond it, a number is damage
CURVES = {"ARC", "CIRCLE", "ELLIPSE", "SPLINE", "HELIX", "LWPOLYLINE", "POLYLINE", "3DFACE"}
BY_BLOCK, FOREGROUND, BY_LAYER = 0, 7, 256
ALIGNED, MIDDLE, FIT = 3, 4, 5
ACROSS = {1: 0.5, 2: 1.0, MIDDLE: 0.5}
UPWARD = {2: 0.5, 3: 1.0}
BACKWARD, UPSIDE_DOWN = 2, 4


def color_of(index: int | None, true_color: int | None) -> Color | Literal["layer", "block"]:
    if true_color is not None:
        return true_color >> 16 & 255, true_color >> 8 & 255, true_color & 255
    if index == BY_BLOCK:
        return "block"
    if index is None or abs(index) >= BY_LAYER:
        return "layer"
    red, green, blue = BLACK if abs(index) == FOREGROUND else colors.aci2rgb(abs(index))
    return red, green, blue


def layer_color(index: int | None, true_color: int | None) -> Color:
    color = color_of(index, true_color)
    return BLACK if isinstance(color, str) else color


def primitive(entity: Any, origin: Origin) -> list[Item] | None:
    """None for an entity of another type."""
    kind, dxf = entity.dxftype(), entity.dxf
    if kind == "LINE":
        return shape(origin, "line", [[dxf.start.xyz, dxf.end.xyz]])
    if kind == "POINT":
        return shape(origin, "point", [[dxf.location.xyz]])
    if kind in ("TEXT", "ATTRIB", "ATTDEF"):
        return [*single_line(entity, origin, lettering.plain_text(dxf.text))]
    if kind == "MTEXT":
        return [
            *multi_line(entity, origin, lettering.plain_mtext(entity.all_columns_raw_content()))
        ]
    if kind in ("HATCH", "MPOLYGON"):
        rings = [_flattened(path) for path in from_hatch(entity)]
        return shape(origin, "solid" if dxf.solid_fill else "fill", rings)
    if kind in ("SOLID", "TRACE"):
        return shape(origin, "solid", [[vertex.xyz for vertex in entity.wcs_vertices()]])
    if kind == "MESH":
        return faces(origin, MeshBuilder.from_mesh(entity).faces_as_vertices())
    if kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
        return faces(origin, MeshBuilder.from_polyface(entity).faces_as_vertices())
    if kind in CURVES:
        path = make_path(entity)
        return shape(origin, "outline" if path.is_closed else "line", [_flattened(path)])
    return None


def shape(
    origin: Origin,
    kind: Literal["point", "line", "outline", "fill", "solid"],
    parts: Iterable[Sequence[Sequence[float]]],
) -> list[Item]:
    """Closes the rings. Raises ValueError for a coordinate that no drawing has."""
    arrays = []
    for part in filter(None, parts):
        is_open = kind not in ("point", "line") and part[0] != part[-1]
        arrays.append(checked(np.array([*part, part[0]] if is_open else part, dtype=float)))
    return [CadShape(origin, kind, arrays)] if arrays else []


def faces(origin: Origin, rings: Iterable[Sequence[Vec3]]) -> list[Item]:
    return shape(origin, "line", ([v.xyz for v in (*ring, ring[0])] for ring in rings if ring))


def checked(values: Array) -> Array:
    if not np.abs(values).max() < MAX_COORDINATE:
        raise Damage("a coordinate is out of range")
    return values


def _flattened(path: Path) -> list[tuple[float, float, float]]:
    if not len(path):
        return []
    points = [vertex.xyz for vertex in path.control_vertices()]
    if path.has_curves:
        controls = checked(np.array(points))
        # A finer error than the numbers can hold would never be reached.
        error = max(np.ptp(controls, axis=0).max() * CURVE_ERROR, np.abs(controls).max() * 1e-12)
        if error > 0:
            points = [vertex.xyz for vertex in path.flattening(float(error), segments=2)]
    return [*points[:-1], points[0]] if path.is_closed else points


def single_line(entity: Any, origin: Origin, content: str) -> Iterator[CadText]:
    if not content:
        return
    dxf, ocs = entity.dxf, entity.ocs()
    start, height = Vec3(dxf.insert), dxf.height or 1.0
    end = Vec3(dxf.get("align_point", start))
    along = Vec3.from_deg_angle(dxf.rotation)
    step, anchor = along * height * (dxf.width or 1.0), (0.0, 0.0)
    if dxf.halign in (ALIGNED, FIT) and not start.isclose(end):
        along, step = (end - start).normalize(), (end - start) / lettering.width_of(content)
    elif dxf.halign or dxf.valign:
        start = end
        anchor = (
            ACROSS.get(dxf.halign, 0),
            0.5 if dxf.halign == MIDDLE else UPWARD.get(dxf.valign, 0),
        )
    up = along.orthogonal() * (-height if dxf.text_generation_flag & UPSIDE_DOWN else height)
    step = -step if dxf.text_generation_flag & BACKWARD else step
    frame = ocs.to_wcs(start), ocs.to_wcs(step), ocs.to_wcs(up)
    text = lettering.lettered(origin, content, frame, anchor)
    checked(text.frame)
    yield text


def multi_line(entity: Any, origin: Origin, content: str) -> Iterator[CadText]:
    dxf = entity.dxf
    return paragraph(
        origin,
        content,
        dxf.insert,
        entity.get_text_direction(),
        dxf.char_height,
        attachment=dxf.attachment_point,
        width=dxf.get("width", 0),
        normal=dxf.extrusion,
    )


def paragraph(
    origin: Origin,
    content: str,
    at: Iterable[float],
    direction: Iterable[float],
    height: float,
    *,
    attachment: int = 1,
    width: float = 0,
    normal: Iterable[float] = (0, 0, 1),
) -> Iterator[CadText]:
    """`attachment` counts from 1 at the top left to 9 at the bottom right."""
    if not content:
        return
    height = height or 1.0
    along = (Vec3(direction) or Vec3(1, 0, 0)).normalize(height)
    up = (Vec3(normal).cross(along) or along.orthogonal()).normalize(height)
    row, column = divmod(min(max(attachment, 1), 9) - 1, 3)
    anchor = column / 2, 1 - row / 2
    text = lettering.lettered(origin, content, (Vec3(at), along, up), anchor, width / height)
    checked(text.frame)
    yield text


def block_reference(entity: BlockReference, origin: Origin, key: str) -> Insert:
    dxf = entity.dxf
    insert = Insert(origin, key, checked(np.array(list(entity.matrix44().rows()))))
    if entity.mcount > 1:
        along, ocs = Vec3.from_deg_angle(dxf.rotation), entity.ocs()
        steps = along * dxf.column_spacing, along.orthogonal() * dxf.row_spacing
        insert.steps = checked(np.array([ocs.to_wcs(step).xyz for step in steps]))
        insert.grid = (
            max(dxf.column_count, 1) if dxf.column_spacing else 1,
            max(dxf.row_count, 1) if dxf.row_spacing else 1,
        )
    return insert


def boundary(vertices: Sequence[Any], is_inverted: bool = False) -> Boundary:
    """Raises ValueError if they enclose nothing."""
    if len(vertices) < 3:
        raise Damage("a boundary has too few vertices")
    return Boundary(checked(np.array([Vec3(vertex).xyz for vertex in vertices])), is_inverted)


def corners(vertices: Sequence[Any]) -> list[tuple[float, float]]:
    """Two vertices stand for a rectangle."""
    points = [(vertex[0], vertex[1]) for vertex in vertices]
    if len(points) != 2:
        return points
    (left, bottom), (right, top) = points
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def dimension_value(override: str, measurement: float, angular: bool) -> str:
    """For a dimension that was saved without its picture. "<>" stands for the measurement."""
    value = f"{measurement:.2f}".rstrip("0").removesuffix(".") + "°" * angular
    return lettering.plain_mtext((override or "<>").replace("<>", value))


def viewport(view: dict[str, Any], frozen: Iterable[str]) -> Iterator[Viewport]:
    """From the attributes of a VIEWPORT, by their DXF names. Only plan views are kept."""
    direction = Vec3(view.get("view_direction_vector") or (0, 0, 1))
    width, height = view.get("width") or 0, view.get("height") or 0
    if min(width, height, view.get("view_height") or 0) <= 0 or direction.x or direction.y:
        return
    centre = Vec3(view.get("center") or (0, 0))
    matrix = (
        translation((-Vec3(view.get("view_target_point") or (0, 0))).xyz)
        @ turn(math.radians(view.get("view_twist_angle") or 0))
        @ translation((-Vec3(view.get("view_center_point") or (0, 0))).xyz)
        @ turn(0, height / view["view_height"])
        @ translation(centre.xyz)
    )
    window = (
        centre.x - width / 2,
        centre.y - height / 2,
        centre.x + width / 2,
        centre.y + height / 2,
    )
    # Every layout has one viewport that shows the paper itself.
    if not np.allclose(matrix, np.eye(4), atol=1e-6) and np.isfinite(matrix).all():
        yield Viewport(window, matrix, frozenset(name.lower() for name in frozen))
