"""Find a slide's title."""

from dataclasses import replace

from doclane.converters.common.flow.fitting import joined
from doclane.converters.common.ooxml.markup import A, attribute, child, integer
from doclane.converters.common.slides.titles import is_prose, opens_with_title, typed_title
from doclane.converters.pptx.layouts import TITLES
from doclane.converters.pptx.shapes import Shape
from doclane.document.elements import Heading

DEFAULT_SIZE = 1800  # in hundredths of a point


def title_shape(shapes: list[Shape], slide_height: float) -> Shape | None:
    """One of the shapes, or a new one that takes the first paragraph of one of them."""
    texts = [shape for shape in shapes if any(element.text for element in shape.elements)]
    if title := next((shape for shape in texts if shape.kind in TITLES), None):
        return None if is_prose(" ".join(element.text for element in title.elements)) else title
    sizes = [_sizes(shape) for shape in texts]
    sized = [(s.elements, s.box, max(own)) for s, own in zip(texts, sizes, strict=True)]
    if (index := typed_title(sized, slide_height)) is not None:
        return texts[index]
    for shape, own in zip(texts, sizes, strict=True):
        if opens_with_title(shape.elements, own, shape.box, slide_height):
            return replace(shape, elements=[shape.elements.pop(0)])
    return None


def as_heading(title: Shape) -> Heading:
    text, marks = joined(title.elements)
    heading = Heading(text=text.replace("\n", " "), metadata={"level": 1})
    if marks := [mark for mark in marks if mark["style"] not in ("bold", "underline")]:
        heading.metadata["marks"] = marks
    if title.kind not in TITLES:
        heading.metadata["role"] = "text_box"
    return heading


def _sizes(shape: Shape) -> list[float]:
    """Of its runs, in points."""
    inherited = (integer(node.get("sz")) for node in shape.node.iter(A + "defRPr"))
    usual = next(inherited, 0) or DEFAULT_SIZE
    stated = (attribute(child(run, A + "rPr"), "sz") for run in shape.node.iter(A + "r"))
    return [integer(size, usual) / 100 for size in stated] or [usual / 100]
