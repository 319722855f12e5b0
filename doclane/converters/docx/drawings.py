"""What a run may hold besides text: pictures, shapes, text boxes, charts and objects."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.embedded import read_object
from doclane.converters.common.ooxml.graphics import GRAPHICS, read_graphic
from doclane.converters.common.ooxml.markup import (
    ALTERNATE_CONTENT,
    EMU_PER_POINT,
    ON,
    A,
    R,
    W,
    attribute,
    child,
    chosen_branch,
    drawing_text,
    integer,
)
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.ooxml.pictures import alt_text, read_blip, read_picture
from doclane.converters.common.picture_print import note_placed_size
from doclane.converters.docx.context import ReadBlocks
from doclane.converters.docx.markup import VML, WP
from doclane.document.elements import Element, Paragraph

OFFICE = "{urn:schemas-microsoft-com:office:office}"

MAX_ICON_HEIGHT = 48  # points; a picture no taller than this does not cut its sentence in two
_CSS_POINTS = re.compile(r"(?<![\w-])(width|height|margin-top|margin-left):(-?[\d.]+)pt")
_WITHOUT_CONTENT = frozenset(
    {
        *(A + name for name in ("xfrm", "prstGeom", "custGeom", "ln", "extLst", "solidFill")),
        *(WP + name for name in ("positionH", "positionV", "wrapTight", "wrapThrough", "docPr")),
        VML + "shapetype",
    }
)


class DocxDrawing(NamedTuple):
    """The elements of a drawing, and how it sits in its paragraph."""

    elements: list[Element]
    is_floating: bool = False
    is_small: bool = False
    offset: tuple[float, float] = (0, 0)  # of a floating one, down and across, in points


def read_drawing(node: Node, part: Part, read_blocks: ReadBlocks) -> DocxDrawing:
    """A w:drawing, or the w:pict and w:object of older files."""
    if node.tag != W + "drawing":
        return _read_legacy(node, part, read_blocks)
    frame = child(node, "*")
    properties = child(frame, WP + "docPr")
    if frame is None or attribute(properties, "hidden") in ON:
        return DocxDrawing([])
    elements = list(_contents(frame, alt_text(properties), part, read_blocks))
    extent = child(frame, WP + "extent")
    width, height = (integer(attribute(extent, name)) / EMU_PER_POINT for name in ("cx", "cy"))
    note_placed_size(part.conversion.document, elements, width, height)
    down, across = (
        integer(frame.findtext(f"{WP}position{axis}/{WP}posOffset")) / EMU_PER_POINT
        for axis in "VH"
    )
    return DocxDrawing(
        elements, frame.tag == WP + "anchor", height <= MAX_ICON_HEIGHT, (down, across)
    )


def _read_legacy(node: Node, part: Part, read_blocks: ReadBlocks) -> DocxDrawing:
    elements: list[Element] = []
    if (ole := child(node, OFFICE + "OLEObject")) is not None:
        as_icon = ole.get("DrawAspect") == "Icon"
        elements = read_object(part, ole.get(R + "id"), ole.get("ProgID", ""), as_icon)
    elements = elements or list(_contents(node, "", part, read_blocks))
    style = next(filter(None, (shape.get("style") for shape in node)), "").replace(" ", "")
    points = {name: integer(number) for name, number in _CSS_POINTS.findall(style)}
    size = points.get("width", 0), points.get("height", 0)
    note_placed_size(part.conversion.document, elements, *size)
    is_small = points.get("height", MAX_ICON_HEIGHT + 1) <= MAX_ICON_HEIGHT
    offset = points.get("margin-top", 0), points.get("margin-left", 0)
    return DocxDrawing(elements, "position:absolute" in style, is_small, offset)


def _contents(parent: Node, alt: str, part: Part, read_blocks: ReadBlocks) -> Iterator[Element]:
    for node in parent:
        tag = str(node.tag)
        if tag in _WITHOUT_CONTENT or "visibility:hidden" in node.get("style", ""):
            continue
        if tag.endswith("}txbxContent"):
            yield from _text_box(read_blocks(node))
        elif tag == A + "blip":
            yield from read_blip(part, node, alt)
        elif tag == VML + "imagedata":
            id = node.get(R + "id") or node.get(OFFICE + "relid") or node.get(R + "href")
            yield from read_picture(part, id, parent.get("alt", "").strip()) if id else ()
        elif tag in (VML + "textpath", A + "txBody"):  # WordArt; shapes pasted from slides
            text = node.get("string", "").strip() or drawing_text(node)
            yield from _text_box([Paragraph(text=text)] if text else [])
        elif tag in GRAPHICS or tag.endswith("}contentPart"):
            yield from read_graphic(part, node)
        elif tag == ALTERNATE_CONTENT:
            yield from _contents(chosen_branch(node), alt, part, read_blocks)
        elif len(node):
            yield from _contents(node, _description(node, parent, alt), part, read_blocks)


def _description(node: Node, parent: Node, inherited: str) -> str:
    """A picture in a group has its own description; one by itself has the drawing's."""
    is_picture = str(node.tag).endswith("}pic")
    own = alt_text(child(node, "{*}nvPicPr", "{*}cNvPr")) if is_picture else ""
    return inherited or own if parent.tag == A + "graphicData" else own or inherited


def _text_box(blocks: list[Element]) -> list[Element]:
    for block in blocks:
        block.metadata.setdefault("role", "text_box")
    return blocks
