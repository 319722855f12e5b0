"""Walk a slide's shapes, and read each into elements."""

from collections.abc import Iterator
from dataclasses import dataclass

from doclane.converters.common.archive import Node
from doclane.converters.common.limits import check_nesting
from doclane.converters.common.ooxml.embedded import read_object
from doclane.converters.common.ooxml.graphics import read_graphic
from doclane.converters.common.ooxml.markup import (
    ALTERNATE_CONTENT,
    ON,
    A,
    P,
    R,
    attribute,
    child,
    chosen_branch,
)
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.ooxml.pictures import alt_text, read_blip
from doclane.converters.common.picture_print import note_placed_size
from doclane.converters.common.slides.cards import order_with_cards
from doclane.converters.pptx.geometry import (
    TO_POINTS,
    Transform,
    box_of,
    clipped,
    frame_of,
    inside_group,
)
from doclane.converters.pptx.layouts import Inherited, Template, is_slide_number, placeholder_of
from doclane.converters.pptx.paragraph_boxes import place_paragraphs
from doclane.converters.pptx.tables import read_table
from doclane.converters.pptx.text import read_text
from doclane.document.box import Box
from doclane.document.elements import Element

_SHAPES = frozenset(P + name for name in ("sp", "pic", "graphicFrame", "grpSp", "contentPart"))
_RECORDINGS = (A + "videoFile", A + "audioFile", A + "wavAudioFile", A + "quickTimeFile")


@dataclass(slots=True)
class Shape:
    node: Node
    kind: str  # its placeholder's type, or empty
    box: Box | None
    elements: list[Element]


@dataclass(slots=True)
class ShapeReader:
    part: Part
    layout: Template
    width: float
    height: float

    def read(self, tree: Node, transform: Transform = TO_POINTS, depth: int = 0) -> list[Shape]:
        """The shapes that hold anything, in reading order. Those without a place come last."""
        check_nesting(depth)
        placed: list[list[Shape]] = []  # a group is read as one
        boxes: list[Box] = []
        unplaced: list[Shape] = []
        empty: list[Node] = []
        for node in _visible(tree):
            if node.tag == P + "grpSp":
                shapes = self.read(node, inside_group(frame_of(node), transform), depth + 1)
            else:
                shapes = self._read_shape(node, transform)
            if own_boxes := [shape.box for shape in shapes if shape.box]:
                placed.append(shapes)
                boxes.append(Box.around(own_boxes))
            elif shapes:
                unplaced.extend(shapes)
            else:
                empty.append(node)
        lengths = [sum(len(e.text.encode()) for s in unit for e in s.elements) for unit in placed]
        frames = (box_of(frame, transform) for frame in map(frame_of, empty) if frame is not None)
        order = order_with_cards(boxes, lengths, frames)
        return [shape for index in order for shape in placed[index]] + unplaced

    def _read_shape(self, node: Node, transform: Transform) -> list[Shape]:
        inherited = Inherited()
        if (placeholder := placeholder_of(node)) is not None:
            inherited = self.layout.inherited(placeholder.get("type"), placeholder.get("idx"))
        elements = self._content(node, inherited)
        if not elements:
            return []
        frame = frame_of(node)
        if frame is None:
            frame, transform = inherited.frame, TO_POINTS
        box = None if frame is None else clipped(box_of(frame, transform), self.width, self.height)
        if box:
            note_placed_size(self.part.conversion.document, elements, box.width, box.height)
        if box and frame is not None and len(elements) > 1:
            place_paragraphs(node, frame, box, inherited, elements)
        return [Shape(node, "sldNum" if is_slide_number(node) else inherited.kind, box, elements)]

    def _content(self, node: Node, inherited: Inherited) -> list[Element]:
        properties = child(node, "*", P + "cNvPr")
        if node.tag == P + "sp":
            link = self.part.url(attribute(child(properties, A + "hlinkClick"), R + "id"))
            text = read_text(child(node, P + "txBody"), self.part, inherited.styles, link)
            # A picture that fills a shape is content, unless it is a texture behind text.
            fill = child(node, P + "spPr", A + "blipFill", A + "blip")
            return (
                text if text or fill is None else read_blip(self.part, fill, alt_text(properties))
            )
        if node.tag == P + "pic":
            if next(node.iter(*_RECORDINGS), None) is not None:
                message = "A video or a sound was not read. Its picture stands for it."
                self.part.conversion.warn("embedded_object", message)
            return self._picture(node, properties)
        graphic = child(node, A + "graphic", A + "graphicData", "*")
        if graphic is None:
            return read_graphic(self.part, node)
        if graphic.tag == A + "tbl":
            return read_table(graphic, self.part)
        if (ole := next(graphic.iter(P + "oleObj"), None)) is not None:
            as_icon = ole.get("showAsIcon") in ON
            elements = read_object(self.part, ole.get(R + "id"), ole.get("progId", ""), as_icon)
            return elements or self._picture(graphic, properties)
        return read_graphic(self.part, graphic)

    def _picture(self, node: Node, properties: Node | None) -> list[Element]:
        blips = list(node.iter(A + "blip"))  # of several, the last is the one any program shows
        return read_blip(self.part, blips[-1], alt_text(properties)) if blips else []


def _visible(tree: Node) -> Iterator[Node]:
    for node in tree:
        if node.tag == ALTERNATE_CONTENT:
            yield from _visible(chosen_branch(node))
        elif node.tag in _SHAPES and attribute(child(node, "*", P + "cNvPr"), "hidden") not in ON:
            yield node
