"""Find a slide's title."""

from doclane.converters.common.flow.fitting import joined
from doclane.converters.common.ooxml.markup import A, integer
from doclane.converters.common.slides.titles import typed_title
from doclane.converters.pptx.layouts import TITLES
from doclane.converters.pptx.shapes import Shape
from doclane.document.elements import Heading

DEFAULT_SIZE = 1800  # in hundredths of a point


def title_shape(shapes: list[Shape], slide_height: float) -> Shape | None:
    texts = [shape for shape in shapes if any(element.text for element in shape.elements)]
    if title := next((shape for shape in texts if shape.kind in TITLES), None):
        return title
    index = typed_title([(s.elements, s.box, _size(s) / 100) for s in texts], slide_height)
    return None if index is None else texts[index]


def as_heading(title: Shape) -> Heading:
    text, marks = joined(title.elements)
    heading = Heading(text=text.replace("\n", " "), metadata={"level": 1})
    if marks := [mark for mark in marks if mark["style"] != "bold"]:
        heading.metadata["marks"] = marks
    if title.kind not in TITLES:
        heading.metadata["role"] = "text_box"
    return heading


def _size(shape: Shape) -> int:
    stated = (integer(node.get("sz")) for node in shape.node.iter(A + "rPr"))
    inherited = (integer(node.get("sz")) for node in shape.node.iter(A + "defRPr"))
    return max(stated, default=0) or next(inherited, 0) or DEFAULT_SIZE
