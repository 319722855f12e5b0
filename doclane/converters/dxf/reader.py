"""DXF, ASCII or binary and from R12 on, through ezdxf."""

from collections.abc import Iterable, Iterator
from typing import Any

from ezdxf.document import Drawing
from ezdxf.entities.acad_table import read_acad_table_content
from ezdxf.math import Vec3
from ezdxf.xclip import XClip

from doclane.blame import suppress_damage
from doclane.converters.base import InputFile
from doclane.converters.common.cad import primitives
from doclane.converters.common.cad.elements import write_drawing
from doclane.converters.common.cad.geodata import Geodata, ground_of
from doclane.converters.common.cad.lettering import (
    plain_attribute,
    plain_mtext,
    plain_name,
    plain_tolerance,
)
from doclane.converters.common.cad.model import (
    DIMENSIONS,
    PAPER_UNITS,
    ROLES,
    WITHOUT_CONTENT,
    Boundary,
    Cad,
    CadText,
    Insert,
    Item,
    Layer,
    Layout,
    Origin,
    translation,
    turn,
    unit_name,
)
from doclane.converters.common.cad.proxy import proxy_items, with_whole_text
from doclane.converters.dxf.opening import open_dxf
from doclane.document import Document

MOST_QUICK_BYTES = 3 * 1024**2
ANGULAR = (2, 5)


def read(file: InputFile, document: Document) -> None:
    document.source.engine = "ezdxf"
    if file.path.stat().st_size > MOST_QUICK_BYTES:
        file.progress.expect_slow()
    cad = _DxfReader(open_dxf(file, document)).read(file, document)
    write_drawing(cad, file, document)


class _DxfReader:
    """Reads one DXF file into the shared drawing model."""

    def __init__(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.cad = Cad()
        self.wanted: list[str] = []  # blocks that something refers to; the others are never read

    def read(self, file: InputFile, document: Document) -> Cad:
        drawing, cad = self.drawing, self.cad
        for layer in drawing.layers:
            color = primitives.layer_color(layer.dxf.color, layer.dxf.get("true_color"))
            name = plain_name(layer.dxf.name).lower()
            cad.layers[name] = Layer(color, layer.is_off(), layer.is_frozen())
        names = drawing.layouts.names_in_taborder()
        for done, name in enumerate(names):
            file.progress.report("read", done, len(names))
            cad.layouts.append(self._layout(drawing.layouts.get(name)))
        cad.layouts.sort(key=lambda layout: not layout.is_model)
        while self.wanted:
            name = self.wanted.pop()
            block = drawing.blocks[name]
            if block.block is not None and block.block.is_xref:
                cad.external.add(plain_name(block.block.dxf.get("xref_path") or name))
            # An attribute definition is only a template, unless it is constant.
            shown: Iterator[Any] = iter(block)
            entities = (e for e in shown if e.dxftype() != "ATTDEF" or e.is_const)
            cad.blocks[plain_name(name)] = self._items(entities)
        if geodata := drawing.modelspace().get_geodata():
            cad.ground = ground_of(_geodata(geodata), document)
        return cad

    def _layout(self, source: Any) -> Layout:
        name, items = plain_name(source.name), self._items(source)
        if source.is_modelspace:
            # R12 has no units; ezdxf would answer with a default of its own.
            code = self.drawing.header.get("$INSUNITS")
            known = (self.drawing.loaded_dxfversion or "") > "AC1009"
            return Layout(name, items, unit_name(code) if known else None, is_model=True)
        layout = Layout(name, items, PAPER_UNITS.get(source.dxf.plot_paper_units))
        for view in source.query("VIEWPORT"):
            frozen = map(plain_name, view.frozen_layers)
            layout.viewports += primitives.viewport(view.dxf.all_existing_dxf_attribs(), frozen)
        return layout

    def _items(self, entities: Iterable[Any]) -> list[Item]:
        items: list[Item] = []
        for entity in entities:
            if entity.dxftype() in WITHOUT_CONTENT:
                continue
            found = None
            with suppress_damage():  # one bad entity must not cost the drawing
                found = self._entity(entity, _origin(entity))
            if found is None:
                with suppress_damage():
                    found = self._proxy(entity, _origin(entity))
            if found is None:
                self.cad.unread[plain_name(entity.dxftype())] += 1
            items += found or ()
        return items

    def _entity(self, entity: Any, origin: Origin) -> list[Item] | None:
        kind, dxf = origin.entity, entity.dxf
        if kind == "INSERT":
            insert = primitives.block_reference(entity, origin, self._block(dxf.name))
            insert.attributes = [text for a in entity.attribs for text in _attribute(a)]
            if (clip := XClip(entity)).is_clipping_enabled:
                with suppress_damage():
                    insert.boundary = _boundary(clip)
                self.cad.unclipped += insert.boundary is None
            return [insert]
        if kind in ("ATTDEF", "ATTRIB"):
            return [*_attribute(entity)]
        if kind in DIMENSIONS:
            return [self._dimension(entity, origin)]
        if kind == "ACAD_TABLE":
            return self._table(entity, origin)
        if kind in ("MLEADER", "MULTILEADER"):
            return self._multileader(entity, origin)
        if kind == "MLINE":
            return [Insert(origin, self._parts(entity, origin))]
        if kind == "LEADER":
            return primitives.shape(origin, "line", [[Vec3(v).xyz for v in entity.vertices]])
        if kind == "TOLERANCE":
            content, height = plain_tolerance(dxf.content), self._text_height(entity)
            return [*primitives.paragraph(origin, content, dxf.insert, dxf.x_axis_vector, height)]
        if kind == "IMAGE":
            self.cad.external.add(plain_name(entity.image_def.dxf.filename))
            return primitives.shape(origin, "line", [[v.xyz for v in entity.boundary_path_wcs()]])
        return primitives.primitive(entity, origin)

    def _parts(self, entity: Any, origin: Origin) -> list[Item]:
        parts = self._items(entity.virtual_entities())
        for part in parts:
            part.origin = origin._replace(layer="0")
        return parts

    def _multileader(self, entity: Any, origin: Origin) -> list[Item] | None:
        parts: list[Item] = []
        with suppress_damage():  # its text is worth having without its lines
            parts = self._parts(entity, origin)
        if label := entity.context.mtext:
            texts = primitives.paragraph(
                origin._replace(layer="0"),
                plain_mtext(label.default_content),
                label.insert,
                label.text_direction,
                entity.context.char_height,
                attachment=label.alignment,
                width=label.width,
                normal=label.extrusion,
            )
            parts = with_whole_text(parts, [*texts])
        return [Insert(origin, parts)] if parts else None

    def _proxy(self, entity: Any, origin: Origin) -> list[Item] | None:
        version, encoding = self.drawing.dxfversion, self.drawing.encoding
        items = proxy_items(entity.proxy_graphic, origin._replace(layer="0"), version, encoding)
        return [Insert(origin, items)] if items else None

    def _block(self, name: str) -> str:
        """The block's key. Names match in any case; a missing one is noticed when it is placed."""
        block = self.drawing.blocks.get(name)
        if block is None:
            return plain_name(name)
        key = plain_name(block.name)
        if key not in self.cad.blocks:
            self.cad.blocks[key] = []
            self.wanted.append(block.name)
        return key

    def _has_block(self, name: str | None) -> bool:
        return bool(name and len(self.drawing.blocks.get(name) or ()))

    def _dimension(self, entity: Any, origin: Origin) -> Insert:
        """Its block holds the value as the CAD program rounded, scaled and showed it."""
        dxf = entity.dxf
        if not self._has_block(dxf.get("geometry")):
            self.cad.measured += 1
            with suppress_damage():
                entity.render()
        if self._has_block(dxf.get("geometry")):
            offset = entity.ocs().to_wcs(Vec3(dxf.get("insert", (0, 0, 0))))
            return Insert(origin, self._block(dxf.geometry), translation(offset.xyz))
        measurement = dxf.get("actual_measurement") or entity.get_measurement()
        angular = entity.dimtype in ANGULAR
        if angular:
            measurement = entity.get_measurement()
        value = primitives.dimension_value(dxf.text, measurement, angular)
        at, height = dxf.get("text_midpoint", dxf.defpoint), self._text_height(entity)
        texts = primitives.paragraph(origin, value, at, (1, 0), height, attachment=5)
        return Insert(origin, [*texts])

    def _table(self, entity: Any, origin: Origin) -> list[Item] | None:
        at = entity.get_insert_location()
        direction = Vec3(entity.dxf.get("horizontal_direction", (1, 0)))
        if self._has_block(entity.get_block_name()):
            matrix = turn(direction.angle) @ translation(at.xyz)
            return [Insert(origin, self._block(entity.get_block_name()), matrix)]
        if entity.proxy_graphic:
            return None
        rows = (" | ".join(map(plain_mtext, row)) for row in read_acad_table_content(entity))
        height = self.drawing.header.get("$TEXTSIZE", 1.0)
        return [*primitives.paragraph(origin, "\n".join(rows), at, direction, height)] or None

    def _text_height(self, entity: Any) -> float:
        name = entity.dxf.get("dimstyle", "Standard")
        if name not in self.drawing.dimstyles:
            return 1.0
        style = self.drawing.dimstyles.get(name).dxf
        return float(style.get("dimtxt", 1.0) * (style.get("dimscale") or 1.0))


def _origin(entity: Any) -> Origin:
    kind = entity.dxftype()
    values = entity.dxf.all_existing_dxf_attribs()
    if "layer" not in values and hasattr(entity, "graphic_properties"):  # of an unknown class
        values |= entity.graphic_properties()
    return Origin(
        plain_name(kind),
        plain_name(values.get("handle") or ""),
        plain_name(values.get("layer", "0")),
        primitives.color_of(values.get("color"), values.get("true_color")),
        hidden=bool(values.get("invisible")),
        role=ROLES.get(kind),
    )


def _boundary(clip: Any) -> Boundary:
    if clip.is_inverted_clip:
        hole = clip.get_block_clipping_path().inner_polygon()
        return primitives.boundary(primitives.corners(hole), is_inverted=True)
    # A rectangle's sides are level before the matrix is applied; ezdxf makes them so after it.
    stored = clip.get_spatial_filter()
    matrix, corners = stored.inverse_insert_matrix, primitives.corners(stored.boundary_vertices)
    return primitives.boundary(list(matrix.transform_vertices(corners)))


def _attribute(entity: Any) -> list[CadText]:
    origin = _origin(entity)
    origin = origin._replace(hidden=origin.hidden or entity.is_invisible)
    # Outside a block, a definition shows its tag.
    shows_tag = origin.entity == "ATTDEF" and not entity.is_const
    if entity.has_embedded_mtext_entity and not shows_tag:
        mtext = entity.virtual_mtext_entity()
        texts = list(primitives.multi_line(mtext, origin, plain_mtext(mtext.text)))
    else:
        raw = entity.dxf.get("tag" if shows_tag else "text", "")
        texts = list(primitives.single_line(entity, origin, plain_attribute(raw)))
    for text in texts:
        text.tag = plain_name(entity.dxf.get("tag", ""))
    return texts


def _geodata(source: Any) -> Geodata:
    dxf = source.dxf
    return Geodata(
        version=dxf.version,
        coordinate_type=dxf.coordinate_type,
        design_point=Vec3(dxf.design_point).xyz,
        reference_point=Vec3(dxf.reference_point).xyz,
        metres_per_unit=dxf.horizontal_unit_scale,
        north=(dxf.north_direction[0], dxf.north_direction[1]),
        scale_method=dxf.scale_estimation_method,
        user_scale=dxf.user_scale_factor,
        definition=source.coordinate_system_definition,
    )
