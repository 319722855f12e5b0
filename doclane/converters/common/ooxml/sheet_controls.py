"""A sheet's check boxes and option buttons, from the VML drawing that every program writes."""

import re

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.grid.cells import SheetGrid, middle_row
from doclane.converters.common.ooxml.controls import read_control
from doclane.converters.common.ooxml.markup import R
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.symbols import check_box

USUAL_POINTS = 18
POINTS_PER_PIXEL = 0.75
MAX_COLUMN = 16_383
_HEIGHT = re.compile(r"(?<![\w-])height:\s*(\d+)[.\d]*pt")
_CONTROL = re.compile(rb"""ObjectType=["'](Checkbox|Radio|Pict)""")


def read_check_boxes(sheet: Part, grid: SheetGrid) -> None:
    for id, link in sheet.relationships.items():
        data = sheet.data(id, "drawing") if link.kind == "vmlDrawing" else None
        if not data or not _CONTROL.search(data):
            continue
        # Excel leaves its <br> open, so the part is not always XML.
        markup = re.sub(rb"(?i)<br\s*/?>", b" ", data)
        root = etree.fromstring(markup, etree.XMLParser(recover=True, resolve_entities=False))
        for shape in () if root is None else root.iter("{*}shape"):
            _read_shape(sheet, shape, grid)


def _read_shape(sheet: Part, shape: Node, grid: SheetGrid) -> None:
    style = shape.get("style", "").replace(" ", "")
    anchor = re.findall(r"\d{1,9}", shape.findtext("{*}ClientData/{*}Anchor", ""))
    if len(anchor) != 8 or "visibility:hidden" in style or not (box := _text(sheet, shape)):
        return
    x, _, top, _, _, _, bottom, pixels = map(int, anchor)
    height = _HEIGHT.search(style)
    share = pixels * POINTS_PER_PIXEL / ((int(height[1]) if height else 0) or USUAL_POINTS)
    grid.boxes.append(((middle_row(top, bottom, share), min(x, MAX_COLUMN)), box))


def _text(sheet: Part, shape: Node) -> str:
    if shape.find("{*}ClientData[@ObjectType='Pict']") is not None:
        names = " ".join(value for name, value in shape.items() if name.endswith("id"))
        for control in sheet.root.iter("{*}control"):
            if f"_s{control.get('shapeId')} " in f"{names} ":
                return read_control(sheet, control.get(R + "id"))
    if all(data.get("ObjectType") not in ("Checkbox", "Radio") for data in shape):
        return ""
    caption = "".join(text for box in shape.iterfind("{*}textbox") for text in box.itertext())
    return check_box(shape.findtext("{*}ClientData/{*}Checked", "").strip() == "1", caption)
