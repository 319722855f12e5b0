"""The pictures, charts, diagrams and text boxes of an xlsx sheet, each at its cell."""

from collections.abc import Iterator
from functools import cached_property

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.grid.cells import AFTER_ALL_CELLS, Place, SheetGrid
from doclane.converters.common.ooxml.graphics import read_graphic
from doclane.converters.common.ooxml.markup import (
    ALTERNATE_CONTENT,
    ON,
    A,
    R,
    chosen_branch,
    drawing_text,
    integer,
)
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.ooxml.pictures import alt_text, read_blip, read_picture
from doclane.document.elements import Element, Paragraph

_PROPERTIES = "*/{*}cNvPr"


def read_drawing(sheet: Part, grid: SheetGrid) -> None:
    if sheet.root.find(".//{*}oleObject") is not None:
        sheet.conversion.warn(
            "embedded_object", "A file that is embedded in the sheet was not read."
        )
    drawing = sheet.related("drawing")
    if drawing is None:
        return
    for anchor in _children(drawing.root):
        corner = anchor.find("{*}from")
        place = AFTER_ALL_CELLS
        if corner is not None:
            place = (integer(corner.findtext("{*}row")), integer(corner.findtext("{*}col")))
        grid.attach(place, _read_shapes(drawing, anchor))


def _children(parent: Node) -> Iterator[Node]:
    for node in parent:
        yield from _children(chosen_branch(node)) if node.tag == ALTERNATE_CONTENT else (node,)


def _read_shapes(drawing: Part, parent: Node) -> Iterator[Element]:
    for shape in _children(parent):
        kind, properties = local_name(shape), shape.find(_PROPERTIES)
        if properties is not None and properties.get("hidden") in ON:
            continue
        if kind == "grpSp":
            yield from _read_shapes(drawing, shape)
        elif kind == "graphicFrame":
            for graphic in shape.iterfind(f"{A}graphic/{A}graphicData/*"):
                yield from read_graphic(drawing, graphic)
        elif kind in ("pic", "sp"):
            yield from _read_blips(drawing, shape)
            if text := drawing_text(shape):
                yield Paragraph(text=text, metadata={"role": "text_box"})


def _read_blips(part: Part, shape: Node) -> Iterator[Element]:
    for blip in shape.iter(A + "blip"):
        yield from read_blip(part, blip, alt_text(shape.find(_PROPERTIES)))


class CellPictures:
    """Pictures that are a cell's value. WPS names them in a formula, and Excel numbers them."""

    def __init__(self, book: Part) -> None:
        self._book = book

    def put(self, key: str, place: Place, grid: SheetGrid) -> None:
        """Replace the cell's stand-in value, which is an error or the formula's own text."""
        if pictures := list(self._read(key)):
            y, x = place
            grid.put_row(
                y, ["" if at == x else text for at, text in enumerate(grid.rows.get(y, ()))]
            )
            grid.attach(place, pictures)
        elif not key.isdecimal():
            self._book.conversion.warn("unreadable_part", "A cell's picture is not in the file.")

    def _read(self, key: str) -> Iterator[Element]:
        if not key.isdecimal():
            if key in self._named:
                yield from _read_blips(*self._named[key])
        elif key in self._numbered:
            yield from read_picture(*self._numbered[key])

    @cached_property
    def _named(self) -> dict[str, tuple[Part, Node]]:
        part = self._book.related("cellImage")
        if part is None:
            return {}
        return {
            properties.get("name", ""): (part, picture)
            for picture in part.root.iter("{*}pic")
            for properties in picture.iterfind(_PROPERTIES)
        }

    @cached_property
    def _numbered(self) -> dict[str, tuple[Part, str, str]]:
        """A cell's `vm` leads to a rich value, and that to a relationship, each by position."""
        kinds = ("sheetMetadata", "rdRichValue", "rdRichValueStructure", "richValueRel")
        metadata, values, structures, links = map(self._book.related, kinds)
        if not (metadata and values and structures and links):
            return {}
        ids = dict(enumerate(link.get(R + "id", "") for link in links.root))
        keys = dict(enumerate([key.get("n") for key in structure] for structure in structures.root))
        fields = {
            index: dict(
                zip(keys.get(integer(value.get("s")), ()), (v.text for v in value), strict=False)
            )
            for index, value in enumerate(values.root)
        }
        rich = dict(enumerate(integer(node.get("i")) for node in metadata.root.iter("{*}rvb")))
        found = {}
        for number, record in enumerate(metadata.root.iterfind("{*}valueMetadata/{*}bk/{*}rc"), 1):
            value = fields.get(rich.get(integer(record.get("v")), -1), {})
            if id := ids.get(integer(value.get("_rvRel:LocalImageIdentifier"), -1)):
                found[str(number)] = (links, id, value.get("Text") or "")
        return found
