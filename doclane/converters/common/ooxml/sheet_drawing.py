"""The pictures, charts, diagrams and text boxes of an xlsx or xlsb sheet, each at its cell."""

from collections.abc import Iterator

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.grid.cells import AFTER_ALL_CELLS, MAX_ROW_POINTS, Place, SheetGrid
from doclane.converters.common.ooxml.graphics import read_graphic
from doclane.converters.common.ooxml.markup import (
    ALTERNATE_CONTENT,
    EMU_PER_POINT,
    ON,
    A,
    chosen_branch,
    drawing_text,
    integer,
)
from doclane.converters.common.ooxml.part import Conversion, Part
from doclane.converters.common.ooxml.pictures import alt_text, read_blip
from doclane.converters.common.ooxml.sheet_controls import read_check_boxes
from doclane.document.elements import Element, Paragraph

SHAPE_PROPERTIES = "*/{*}cNvPr"


class SheetPart(Part):
    """A sheet whose root lacks the rows, which were read as a stream."""

    def __init__(self, conversion: Conversion, name: str, frame: Node) -> None:
        self.conversion, self.name, self.root = conversion, name, frame


def read_drawing(sheet: Part, grid: SheetGrid) -> None:
    if sheet.root.find(".//{*}oleObject") is not None:
        sheet.conversion.warn(
            "embedded_object", "A file that is embedded in the sheet was not read."
        )
    read_check_boxes(sheet, grid)
    drawing = sheet.related("drawing")
    if drawing is None:
        return
    for anchor in _children(drawing.root):
        corner = anchor.find("{*}from")
        place = AFTER_ALL_CELLS
        if corner is not None:
            place = (integer(corner.findtext("{*}row")), integer(corner.findtext("{*}col")))
        row = None if corner is None else _row_holding(anchor, place, grid)
        grid.attach(place, _read_shapes(drawing, anchor), row)


def _row_holding(anchor: Node, place: Place, grid: SheetGrid) -> int | None:
    height = next((integer(size.get("cy")) for size in anchor.iterfind(".//{*}ext[@cy]")), 0)
    if (end := anchor.find("{*}to")) is None:
        return place[0] if height <= MAX_ROW_POINTS * EMU_PER_POINT else None
    share = integer(end.findtext("{*}rowOff")) / height if height else 0
    return grid.row_holding(place, integer(end.findtext("{*}row")), share)


def _children(parent: Node) -> Iterator[Node]:
    for node in parent:
        yield from _children(chosen_branch(node)) if node.tag == ALTERNATE_CONTENT else (node,)


def _read_shapes(drawing: Part, parent: Node) -> Iterator[Element]:
    for shape in _children(parent):
        kind, properties = local_name(shape), shape.find(SHAPE_PROPERTIES)
        if properties is not None and properties.get("hidden") in ON:
            continue
        if kind == "grpSp":
            yield from _read_shapes(drawing, shape)
        elif kind == "graphicFrame":
            for graphic in shape.iterfind(f"{A}graphic/{A}graphicData/*"):
                yield from read_graphic(drawing, graphic)
        elif kind in ("pic", "sp"):
            yield from read_blips(drawing, shape)
            if text := drawing_text(shape):
                yield Paragraph(text=text, metadata={"role": "text_box"})


def read_blips(part: Part, shape: Node) -> Iterator[Element]:
    for blip in shape.iter(A + "blip"):
        yield from read_blip(part, blip, alt_text(shape.find(SHAPE_PROPERTIES)))
