"""The simple entities that ezdwg decodes, as shapes and texts."""

from typing import Any

from ezdxf.entities import factory
from ezdxf.math import OCS, Vec3

from doclane.converters.common.cad import lettering, primitives
from doclane.converters.common.cad.model import Insert, Item, Origin

Values = dict[str, Any]

# Attributes that ezdwg and ezdxf call by the same name.
TEXT_NAMES = "insert align_point height rotation width halign valign text_generation_flag extrusion"
INSERT_NAMES = (
    "insert xscale yscale zscale rotation extrusion"
    " column_count row_count column_spacing row_spacing"
)
INVISIBLE, CONSTANT = 1, 2  # attribute flags
SPLINE_FRAME = 16  # the flag of a polyline's vertex that only steers its curve


def simple_items(kind: str, values: Values, origin: Origin) -> list[Item] | None:
    """None for an entity of another type."""
    if kind == "LINE":
        return primitives.shape(origin, "line", [[values["start"], values["end"]]])
    if kind == "POINT":
        return primitives.shape(origin, "point", [[values["location"]]])
    if kind in ("TEXT", "ATTRIB", "ATTDEF", "MTEXT", "TOLERANCE"):
        return _texts(kind, values, origin)
    if kind in ("POLYLINE_3D", "LEADER", "MLINE", "3DFACE"):
        closed = kind == "3DFACE" or values.get("closed")
        return primitives.shape(origin, "outline" if closed else "line", [values["points"]])
    if kind == "HATCH":
        rings = [_in_world(values, path["points"]) for path in values["paths"]]
        return primitives.shape(origin, "solid" if values["solid_fill"] else "fill", rings)
    if kind in ("SOLID", "TRACE"):
        first, second, third, fourth = _in_world(values, values["points"][:4])
        return primitives.shape(origin, "solid", [[first, second, fourth, third]])
    if kind == "POLYLINE_PFACE":
        return primitives.faces(origin, (_face(values, face) for face in values["faces"]))
    if kind == "POLYLINE_MESH":
        points, count = values["points"], values["n_vertex_count"]
        rows = [points[start : start + count] for start in range(0, len(points), count)]
        return primitives.shape(origin, "line", [*rows, *(points[i::count] for i in range(count))])
    curve = _curve(kind, values)
    return None if curve is None else primitives.primitive(curve, origin)


def is_rough(kind: str, values: Values) -> bool:
    """ezdwg gives neither the offsets of a multiline nor the end tangents of a fitted spline."""
    return kind == "MLINE" or (kind == "SPLINE" and not values["control_points"])


def block_reference(values: Values, origin: Origin, key: str) -> Insert:
    return primitives.block_reference(_entity("INSERT", values, INSERT_NAMES), origin, key)


def image_frame(values: Values, origin: Origin) -> list[Item]:
    at, (width, height) = Vec3(values["insert"]), values["size"]
    across, up = Vec3(values["u_vector"]) * width, Vec3(values["v_vector"]) * height
    return primitives.faces(origin, [[at, at + across, at + across + up, at + up]])


def _entity(kind: str, values: Values, names: str) -> Any:
    known = {name: values[name] for name in names.split() if values.get(name) is not None}
    return factory.new(kind, known)


def _in_world(values: Values, points: list[Any]) -> list[tuple[float, float, float]]:
    ocs = OCS(values.get("extrusion") or (0, 0, 1))
    return [ocs.to_wcs(Vec3(point)).xyz for point in points]


def _face(values: Values, corners: tuple[int, ...]) -> list[Vec3]:
    """Corners count from 1. A negative one, here unsigned, starts an invisible edge."""
    numbers = (min(abs(corner), 0x10000 - corner) for corner in corners if corner)
    return [Vec3(values["vertices"][number - 1]) for number in numbers]


def _curve(kind: str, values: Values) -> Any:
    if kind in ("CIRCLE", "ARC"):
        return _entity(kind, values, "center radius start_angle end_angle extrusion")
    if kind == "ELLIPSE":
        ellipse = _entity(kind, values, "center major_axis extrusion")
        ellipse.dxf.ratio = values["axis_ratio"]
        ellipse.dxf.start_param, ellipse.dxf.end_param = values["start_angle"], values["end_angle"]
        return ellipse
    if kind == "SPLINE":
        spline = _entity(kind, values, "degree")
        for name in ("control_points", "knots", "weights", "fit_points"):
            setattr(spline, name, values[name])
        return spline
    if kind in ("LWPOLYLINE", "POLYLINE_2D"):
        polyline = _entity("LWPOLYLINE", values, "extrusion")
        bulges = dict(enumerate(values.get("bulges") or ()))
        flags = dict(enumerate(values.get("vertex_flags") or ()))
        vertices = [
            (point[0], point[1], bulges.get(index, 0))
            for index, point in enumerate(values["points"])
            if not flags.get(index, 0) & SPLINE_FRAME
        ]
        polyline.set_points(vertices, "xyb")
        polyline.closed = bool(values["closed"])
        return polyline
    return None


def _texts(kind: str, values: Values, origin: Origin) -> list[Item]:
    if kind == "MTEXT":
        return [
            *primitives.paragraph(
                origin,
                lettering.plain_mtext(values["raw_text"]),
                values["insert"],
                values["text_direction"],
                values["char_height"],
                attachment=values["attachment_point"],
                width=values["rect_width"],
                normal=values["extrusion"],
            )
        ]
    if kind == "TOLERANCE":
        content = lettering.plain_tolerance(values["text"])
        place = values["insert"], values["x_direction"], values["height"]
        return [*primitives.paragraph(origin, content, *place)]
    entity = _entity("TEXT", values, TEXT_NAMES)
    if kind == "TEXT":
        return [*primitives.single_line(entity, origin, lettering.plain_text(values["text"]))]
    flags, tag = values["attribute_flags"], lettering.plain_name(values["tag"] or "")
    shows_tag = kind == "ATTDEF" and not flags & CONSTANT  # as it does outside a block
    content = tag if shows_tag else lettering.plain_attribute(values["text"])
    origin = origin._replace(hidden=origin.hidden or bool(flags & INVISIBLE))
    texts = list(primitives.single_line(entity, origin, content))
    for text in texts:
        text.tag = tag
    return [*texts]
