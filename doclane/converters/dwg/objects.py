"""Multileaders, tables, clipping boundaries and geodata from their DWG records."""

import numpy as np

from doclane.converters.common.cad import primitives
from doclane.converters.common.cad.geodata import FIRST_USABLE_VERSION, Geodata
from doclane.converters.common.cad.lettering import plain_mtext
from doclane.converters.common.cad.model import Array, Boundary, Item, Origin, translation, turn
from doclane.converters.dwg.record import R2000, R2010, XYZ, DwgRecord

TOP_RIGHT = 3
ALL_ONE, ALL_EQUAL, X_IS_ONE = 3, 2, 1  # how an insert's three scales are stored


def multileader(record: DwgRecord, origin: Origin) -> list[Item]:
    """Nothing for one that holds a block instead of a text."""
    bits = record.bits
    if record.version >= R2010:
        bits.read_bit_short()
    lines = [line for _ in bits.repeats() for line in _leader(record)]
    bits.read_bit_double(4)  # the scale and the content's base point
    height, _arrow, _gap = bits.read_bit_double(3)
    bits.read_bit_short(4)  # how the text is attached
    if not bits.read_bit():
        return []
    content = plain_mtext(record.text())
    normal, at, direction = bits.point(), bits.point(), bits.point()
    _rotation, width, _height, _spacing = bits.read_bit_double(4)
    bits.read_bit_short()  # how the spacing is meant
    record.skip_color()
    alignment = min(bits.read_bit_short(), TOP_RIGHT)
    texts = primitives.paragraph(
        origin, content, at, direction, height, attachment=alignment, width=width, normal=normal
    )
    return [*texts, *primitives.shape(origin, "line", lines)]


def _leader(record: DwgRecord) -> list[list[XYZ]]:
    bits = record.bits
    bits.skip(2)
    (x, y, z), (dx, dy, dz) = bits.point(), bits.point()
    for _ in bits.repeats():  # breaks
        bits.read_bit_double(6)
    bits.read_bit_long()
    landing = bits.read_bit_double()
    tail = [(x, y, z), (x + dx * landing, y + dy * landing, z + dz * landing)]
    lines = [_leader_line(record) + tail for _ in bits.repeats()]
    if record.version >= R2010:
        bits.read_bit_short()
    return lines


def _leader_line(record: DwgRecord) -> list[XYZ]:
    bits = record.bits
    points = [bits.point() for _ in bits.repeats()]
    for _ in bits.repeats():  # segments with breaks
        bits.read_bit_long()
        for _ in bits.repeats():
            bits.read_bit_double(6)
    bits.read_bit_long()
    if record.version >= R2010:  # its own type, colour, weight, arrow size and override flags
        bits.read_bit_short()
        record.skip_color()
        bits.read_bit_long()
        bits.read_bit_double()
        bits.read_bit_long()
    return points


def table_matrix(record: DwgRecord) -> Array:
    """A table begins as an insert of the block that draws it."""
    bits = record.bits
    at = bits.point()
    if record.version < R2000:
        scale = bits.read_bit_double(3)[0]
    elif (stored := bits.read_bits(2)) == ALL_ONE:
        scale = 1.0
    else:
        scale = 1.0 if stored == X_IS_ONE else bits.read_raw_double()
        if stored != ALL_EQUAL:
            bits.read_bit_double_default(2, scale)
    return primitives.checked(turn(bits.read_bit_double(), scale) @ translation(at))


def boundary(record: DwgRecord) -> Boundary | None:
    """Of a spatial filter. None if it is switched off."""
    bits = record.bits
    is_inverted = bool(record.object_header().dictionary)
    points = [
        (bits.read_raw_double(), bits.read_raw_double()) for _ in range(bits.read_bit_short())
    ]
    bits.read_bit_double(6)  # its normal and origin
    if not bits.read_bit_short():
        return None
    if is_inverted:
        raise ValueError("the true boundary is in the filter's extension dictionary")
    for _ in ("front", "back"):
        if bits.read_bit_short():
            bits.read_bit_double()
    to_block = np.reshape(bits.read_bit_double(12), (3, 4))
    return primitives.boundary(
        [(to_block @ (x, y, 0, 1)).tolist() for x, y in primitives.corners(points)]
    )


def geodata(record: DwgRecord) -> Geodata | None:
    bits = record.bits
    record.object_header()
    version, coordinate_type = bits.read_bit_long(), bits.read_bit_short()
    if version < FIRST_USABLE_VERSION:
        return None
    design_point, reference_point = bits.point(), bits.point()
    metres_per_unit, _units = bits.read_bit_double(), bits.read_bit_long()
    _vertical_scale, _vertical_units = bits.read_bit_double(), bits.read_bit_long()
    bits.point()  # up
    north = bits.read_raw_double(), bits.read_raw_double()
    scale_method, user_scale = bits.read_bit_long(), bits.read_bit_double()
    bits.skip(1)
    bits.read_bit_double(2)  # sea level and projection radius
    return Geodata(
        version,
        coordinate_type,
        design_point,
        reference_point,
        metres_per_unit,
        north,
        scale_method,
        user_scale,
        record.text(),
    )
