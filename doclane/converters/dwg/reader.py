"""DWG from R13 to 2018, through ezdwg."""

import math
import re
from collections import Counter, defaultdict
from typing import Any

import ezdwg
from ezdwg import raw

from doclane.blame import Damage, parsing, suppress_damage
from doclane.converters.base import InputFile
from doclane.converters.common.cad import primitives
from doclane.converters.common.cad.elements import write_drawing
from doclane.converters.common.cad.geodata import ground_of
from doclane.converters.common.cad.lettering import plain_name
from doclane.converters.common.cad.model import (
    PAPER_UNITS,
    ROLES,
    WITHOUT_CONTENT,
    Cad,
    CadText,
    Insert,
    Item,
    Layer,
    Layout,
    Origin,
    Viewport,
    translation,
    unit_name,
)
from doclane.converters.common.cad.proxy import proxy_items, with_whole_text
from doclane.converters.dwg import entities as dwg_entities
from doclane.converters.dwg import objects as dwg_objects
from doclane.converters.dwg.checksums import damaged_objects, has_damaged_index
from doclane.converters.dwg.record import R2007, DwgRecord, EntityHeader, class_names, encoding_of
from doclane.document import Document
from doclane.errors import DoclaneError

VERSIONS = {"AC1012", "AC1014", "AC1015", "AC1018", "AC1021", "AC1024", "AC1027", "AC1032"}
MOST_QUICK_OBJECTS = 20_000
PAPER, MODEL = -1, -2  # the owners of entities whose mode is 1 or 2
PARTS = ("BLOCK", "ENDBLK", "SEQEND", "VERTEX")  # how the types begin that belong to another
FILTER_DEPTH = 3  # an insert owns a dictionary, which owns another, which owns its filter
MOST_NAMED, QUOTED = 3, 40  # damaged texts in a warning, and characters of each
# How ezdwg's compiled part begins its errors. It leaves no frame by which to know them.
_REFUSAL = re.compile(r"(io|format|decode|resolve|unsupported|not.implemented) error: ")


def read(file: InputFile, document: Document) -> None:
    with file.path.open("rb") as stream:
        head = stream.read(32)
    version = head[:6].decode("ascii", "replace")
    if version not in VERSIONS:
        raise DoclaneError(
            "unsupported_format",
            f"'{file.name}' is a DWG of a version that Doclane cannot read."
            " Save it as DXF, or as a DWG from R13 to 2018.",
        )
    document.source.engine = "ezdwg"
    try:
        with parsing():
            cad = _DwgReader(str(file.path), version, encoding_of(head)).read(file, document)
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # Rust's, which is no Exception
        if is_panic or (not isinstance(error, DoclaneError) and _REFUSAL.match(str(error))):
            raise Damage("ezdwg cannot decode it") from error
        raise
    finally:
        ezdwg.clear_decode_caches()  # they are keyed on the path, which may be used again
    write_drawing(cad, file, document)


class _DwgReader:
    """Reads one DWG file into the shared drawing model."""

    def __init__(self, path: str, version: str, encoding: str) -> None:
        self.path, self.version, self.encoding = path, version, encoding
        self.source = ezdwg.read(path)
        self.cad = Cad()
        self.layers = {handle: plain_name(name) for handle, name in raw.decode_layer_names(path)}
        self.objects = self._objects()
        self.blocks = self._blocks()
        self.keys = _block_keys(self.blocks)
        self.inserted = {row[0]: row[2] for row in raw.decode_insert_write_properties(path)}
        self.items: dict[int, list[Item]] = defaultdict(list)  # by owner
        self.inserts: dict[int, Insert] = {}
        self.viewports: dict[int, list[Viewport]] = defaultdict(list)
        self.layouts = sorted(self.source.layouts().items(), key=lambda it: it[1]["tab_order"])
        self.spaces = {
            layout["block_record_handle"]: MODEL if layout["model"] else PAPER
            for _, layout in self.layouts
            if layout["model"] or layout["active"]
        }
        for handle, key in self.keys.items():  # R13 and R14 have no layouts to say so
            if key.upper().startswith("*MODEL_SPACE"):
                self.spaces[handle] = MODEL
        self.papers = {layout["block_record_handle"] for _, layout in self.layouts}

    def read(self, file: InputFile, document: Document) -> Cad:
        objects = self.objects
        if len(objects) > MOST_QUICK_OBJECTS:
            file.progress.expect_slow()
        if not objects:
            raise Damage("the file has no objects")
        file.progress.report("read", 0, 1)
        self._read_layers()
        for entity in self._decoded():
            # ezdwg adds texts that it guesses from custom objects; those are read below instead.
            kind = objects.get(entity.handle, ("", ""))[0]
            if entity.dxftype in ("TEXT", "MTEXT") and kind != entity.dxftype:
                continue
            with suppress_damage():  # it stays among the objects, and so is named as unread
                if self._add(entity):
                    objects.pop(entity.handle, None)
        self._read_records(objects, document)
        self._read_boundaries()
        self._warn_of_damage(document)
        self._assemble()
        return self.cad

    def _warn_of_damage(self, document: Document) -> None:
        damaged = {f"{handle:X}" for handle in damaged_objects(self.path)}
        if not (damaged or has_damaged_index(self.path)):
            return
        message = "The file fails its checksums, so texts and shapes may be wrong or missing."
        found = (item for items in self.items.values() for item in items)
        texts = [i.text for i in found if isinstance(i, CadText) and i.origin.handle in damaged]
        if texts:
            quoted = ", ".join(f"'{text[:QUOTED]}'" for text in texts[:MOST_NAMED])
            message += f" {len(texts)} texts are damaged, such as {quoted}."
        document.warn("file_repaired", f"{message} Get a whole copy, or use RECOVER on it.")

    def _read_boundaries(self) -> None:
        for handle in (h for h, (kind, _) in self.objects.items() if kind == "SPATIAL_FILTER"):
            self.cad.unclipped += 1
            with suppress_damage():
                owner = handle
                for _ in range(FILTER_DEPTH):
                    owner = self._record_of(owner).object_header().owner
                if insert := self.inserts.get(owner):
                    insert.boundary = dwg_objects.boundary(self._record_of(handle))
                self.cad.unclipped -= 1

    def _record_of(self, handle: int) -> DwgRecord:
        return self._record(raw.read_object_records_by_handle(self.path, [handle])[0][-1])

    def _objects(self) -> dict[int, tuple[str, str]]:
        """Each object's type and its class: "E" for an entity, "O" for none, "" if unknown."""
        names: dict[int, str] = {}
        if self.version < R2007:
            with suppress_damage():
                sections = [name for name, _, _ in raw.list_section_locators(self.path)]
                index = next(i for i, name in enumerate(sections) if "classes" in name.lower())
                names = class_names(bytes(raw.read_section_bytes(self.path, index)), self.version)
        return {
            handle: (plain_name(names.get(code, name)), group)
            for handle, _, _, code, name, group in raw.list_object_headers_with_type(self.path)
        }

    def _blocks(self) -> dict[int, dict[str, Any]]:
        """ezdwg leaves out a block whose header it cannot decode to the end, yet knows its name."""
        blocks = {block["handle"]: block for block in raw.decode_write_blocks(self.path)}
        headers = {handle for handle, (kind, _) in self.objects.items() if kind == "BLOCK_HEADER"}
        if missing := sorted(headers - blocks.keys()):
            names = dict(raw.decode_block_header_names(self.path))
            for handle in missing:
                blocks[handle] = {"name": names.get(handle), "base_point": None, "losses": []}
        return blocks

    def _read_layers(self) -> None:
        colors = {row[0]: row[1:] for row in raw.decode_layer_colors(self.path)}
        for handle, frozen, off, *_ in raw.decode_layer_states(self.path):
            color = primitives.layer_color(*colors.get(handle, (None, None)))
            self.cad.layers[self.layers.get(handle, "").lower()] = Layer(color, off, frozen)

    def _decoded(self) -> list[ezdwg.Entity]:
        everything = self.source.entities()
        with suppress_damage():
            return sorted(everything.query(), key=lambda entity: entity.handle)
        entities: list[ezdwg.Entity] = []
        for kind in ezdwg.document.SUPPORTED_ENTITY_TYPES:  # one bad type must not cost the others
            with suppress_damage():
                entities += everything.query(kind)
        return sorted(entities, key=lambda entity: entity.handle)

    def _owner(self, mode: int, owner: int | None) -> int:
        if not owner:
            return PAPER if mode == -PAPER else MODEL
        return self.spaces.get(owner, owner)

    def _add(self, entity: ezdwg.Entity) -> bool:
        kind, values = entity.dxftype, entity.dxf
        placement = self.source.entity_placement(entity.handle)
        owner = self._owner(*placement or (0, values.get("owner_handle")))
        if kind == "VIEWPORT":
            self.viewports[owner] += _viewport(values)
            return True
        is_template = kind == "ATTDEF" and not values["attribute_flags"] & dwg_entities.CONSTANT
        if is_template and owner in self.blocks and owner not in self.papers:
            return True
        origin = Origin(
            kind.partition("_")[0],
            f"{entity.handle:X}",
            self.layers.get(values.get("layer_handle", 0), "0"),
            primitives.color_of(values.get("color_index"), values.get("true_color")),
            hidden=bool(values.get("invisible")),
            role=ROLES.get(kind),
        )
        items = self._entity(entity, origin)
        self.items[owner] += items or ()
        return items is not None

    def _entity(self, entity: ezdwg.Entity, origin: Origin) -> list[Item] | None:
        kind, values = entity.dxftype, entity.dxf
        if kind in ("INSERT", "MINSERT"):
            name = plain_name(values.get("name") or "")
            block = self.inserted.get(entity.handle) or self._block_named(name)
            insert = dwg_entities.block_reference(values, origin, self.keys.get(block, name))
            if block in self.blocks:
                x, y, z = self.blocks[block]["base_point"] or (0, 0, 0)
                insert.matrix = translation((-x, -y, -z)) @ insert.matrix
            self.inserts[entity.handle] = insert
            return [insert]
        if kind == "DIMENSION":
            return [self._dimension(values, origin)]
        if kind == "IMAGE":
            self.cad.external.add(plain_name(values.get("file_path") or "an image"))
            return dwg_entities.image_frame(values, origin)
        if dwg_entities.is_rough(kind, values):
            self.cad.rough[kind] += 1
        return dwg_entities.simple_items(kind, values, origin)

    def _block_named(self, name: str) -> int:
        return next((handle for handle, key in self.keys.items() if key == name), 0)

    def _dimension(self, values: dict[str, Any], origin: Origin) -> Insert:
        if key := self.keys.get(values.get("anonymous_block_handle") or 0):
            return Insert(origin, key, translation(values.get("insert") or (0, 0, 0)))
        angular, measurement = values["dimtype"].startswith("ANG"), values["actual_measurement"]
        measurement = math.degrees(measurement) if angular else measurement
        value = primitives.dimension_value(values["text"], measurement, angular)
        place = values["text_midpoint"], (1, 0), values.get("char_height") or 1.0
        self.cad.measured += 1
        return Insert(origin, [*primitives.paragraph(origin, value, *place, attachment=5)])

    def _read_records(self, objects: dict[int, tuple[str, str]], document: Document) -> None:
        wanted = [
            handle
            for handle, (kind, group) in objects.items()
            if (group != "O" or kind == "GEODATA")
            and kind not in WITHOUT_CONTENT
            and not kind.startswith(PARTS)
        ]
        for handle, _, _, _, data in raw.read_object_records_by_handle(self.path, wanted):
            kind, group = objects[handle]
            if kind == "GEODATA":
                geodata = None
                with suppress_damage():
                    geodata = dwg_objects.geodata(self._record(data))
                self.cad.ground = self.cad.ground or ground_of(geodata, document)
                continue
            is_entity, items = group == "E", None
            with suppress_damage():
                record = self._record(data)
                header = record.entity_header()
                # Of an unknown class, only an entity has a layer in this place.
                if is_entity := is_entity or header.layer in self.layers:
                    items = self._custom(kind, record, header)
                    self.items[self._owner(header.mode, header.owner)] += items
            if is_entity and not items:
                self.cad.unread[kind] += 1

    def _record(self, data: bytes) -> DwgRecord:
        return DwgRecord(bytes(data), self.version, self.encoding)

    def _custom(self, kind: str, record: DwgRecord, header: EntityHeader) -> list[Item]:
        layer = self.layers.get(header.layer, "0")
        handle = f"{record.handle:X}"
        origin = Origin(kind, handle, layer, hidden=header.invisible, role=ROLES.get(kind))
        inner = origin._replace(layer="0")
        items: list[Item] = []
        if kind == "IMAGE":
            self.cad.external.add("an image")
        with suppress_damage():  # its saved picture is the second best
            if kind == "ACAD_TABLE":
                block = next(handle for handle in record.references() if handle in self.keys)
                return [Insert(origin, self.keys[block], dwg_objects.table_matrix(record))]
            if origin.role == "dimension":
                keys = (self.keys.get(handle, "") for handle in record.references())
                return [Insert(origin, next(key for key in keys if key.startswith("*D")))]
            if origin.role == "leader":
                items = dwg_objects.multileader(record, inner)
        with suppress_damage():
            pictured = proxy_items(header.graphic, inner, self.version, self.encoding)
            items = with_whole_text(pictured, items) if pictured else items
        return [Insert(origin, items)] if items else []

    def _assemble(self) -> None:
        cad, items = self.cad, self.items
        for handle, insert in self.inserts.items():
            insert.attributes = [
                item for item in items.pop(handle, ()) if isinstance(item, CadText)
            ]
        cad.layouts.append(Layout("Model", [], unit_name(self.source.insunits), is_model=True))
        for name, layout in self.layouts:
            if not layout["model"]:
                owner = self._owner(0, layout["block_record_handle"])
                units = PAPER_UNITS.get(layout.get("paper_units", -1))
                own = items.pop(owner, [])
                cad.layouts.append(
                    Layout(plain_name(name), own, units, False, self.viewports[owner])
                )
        if PAPER in items:  # R13 and R14 have one paper space, and no layouts
            cad.layouts.append(Layout("Layout1", items.pop(PAPER), None))
        for handle, key in self.keys.items():
            cad.blocks[key] = items.pop(handle, [])
            if "xref" in self.blocks[handle]["losses"] and not cad.blocks[key]:
                cad.external.add(key)
        cad.layouts[0].items = items.pop(MODEL, [])
        cad.unread += Counter(item.origin.entity for lost in items.values() for item in lost)


def _block_keys(blocks: dict[int, dict[str, Any]]) -> dict[int, str]:
    """Anonymous blocks may share a name, such as "*D", so theirs get the handle."""
    keys = {}
    for handle, block in blocks.items():
        name = plain_name(block["name"] or "*")
        keys[handle] = f"{name}#{handle:X}" if name.startswith("*") else name
    return keys


def _viewport(values: dict[str, Any]) -> list[Viewport]:
    view = values | {
        "view_direction_vector": values.get("view_direction"),
        "view_target_point": values.get("view_target"),
        "view_center_point": values.get("view_center"),
    }
    return list(primitives.viewport(view, map(plain_name, values.get("frozen_layers") or ())))
