"""Put a slide's shapes into the document in reading order."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doclane.converters.common.flow.fitting import joined, with_marks
from doclane.converters.common.slides.cards import order_with_cards
from doclane.converters.common.slides.lines import LINE_HEIGHT, SetParagraph, paragraph_boxes
from doclane.converters.common.slides.titles import is_prose, opens_with_title, typed_title
from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.document.elements import Element, Heading, PageFooter


class SlideShape(NamedTuple):
    """The elements that one shape of a slide gave, and where it stands."""

    elements: list[Element]
    bbox: Box | None
    is_title: bool = False
    sizes: Sequence[float] = ()  # of its runs of text, in points


def add_slide(
    document: Document, page: Page, shapes: Sequence[SlideShape], notes: list[Element]
) -> None:
    for note in notes:
        note.metadata["role"] = "speaker_notes"
        note.metadata["quote"] = 1
    if page.height and not any(shape.is_title and shape.elements for shape in shapes):
        shapes = _with_typed_title(shapes, page.height)
    document.pages.append(page)
    for shape in [*_in_reading_order(shapes), SlideShape(notes, None)]:
        for element, box in zip(shape.elements, _boxes(shape), strict=True):
            element.page = page.number
            if box:
                element.bbox = box.rounded(1)
        document.elements.extend(shape.elements)


def _boxes(shape: SlideShape) -> Sequence[Box | None]:
    """Each paragraph of a text box has its own part of it."""
    elements = shape.elements
    is_text = all(e.type in ("paragraph", "list_item") and e.text.strip() for e in elements)
    if not (shape.bbox and is_text and len(elements) > 1):
        return [shape.bbox] * len(elements)
    size = max(shape.sizes, default=0) or shape.bbox.height / len(elements) / LINE_HEIGHT or 1
    paragraphs = [SetParagraph(element.text, size, size * LINE_HEIGHT) for element in elements]
    return paragraph_boxes(paragraphs, shape.bbox)


def _in_reading_order(shapes: Sequence[SlideShape]) -> list[SlideShape]:
    """Titles first, and shapes without a position last. Empty shapes are left out."""
    titles = [_as_heading(shape) for shape in shapes if shape.is_title and shape.elements]
    others = [shape for shape in shapes if not shape.is_title and shape.elements]
    boxed = [(shape.bbox, shape) for shape in others if shape.bbox]
    lengths = [sum(len(e.text.encode()) for e in shape.elements) for _, shape in boxed]
    frames = [shape.bbox for shape in shapes if shape.bbox and not shape.elements]
    order = order_with_cards([box for box, _ in boxed], lengths, frames)
    placed = [boxed[index][1] for index in order]
    unplaced = [shape for shape in others if not shape.bbox]
    return [*titles, *placed, *unplaced]


def _with_typed_title(shapes: Sequence[SlideShape], height: float) -> list[SlideShape]:
    texts = [s for s in shapes if any(e.text and e.type != "page_footer" for e in s.elements)]
    sized = [(shape.elements, shape.bbox, max(shape.sizes, default=0)) for shape in texts]
    if (index := typed_title(sized, height)) is not None:
        return [s._replace(is_title=True) if s is texts[index] else s for s in shapes]
    for shape in texts:
        if opens_with_title(shape.elements, shape.sizes, shape.bbox, height):
            return [SlideShape([shape.elements.pop(0)], shape.bbox, is_title=True), *shapes]
    return list(shapes)


def as_footer(elements: list[Element], is_number: bool) -> list[Element]:
    text, marks = joined(elements)
    footer = PageFooter(text=text, metadata=with_marks(marks))
    if is_number:
        footer.metadata["hidden"] = True
    return [footer] if text else elements


def hide_repeated_footers(elements: list[Element]) -> None:
    footers = [element for element in elements if isinstance(element, PageFooter)]
    counts = Counter(footer.text for footer in footers)
    for footer in footers:
        if counts[footer.text] > 1:
            footer.metadata["hidden"] = True


def warn_of_hidden_slide(document: Document, page: int) -> None:
    document.warn("hidden_slide", "This slide is skipped in the show. It is included.", page)


def _as_heading(title: SlideShape) -> SlideShape:
    text = joined(title.elements)[0].replace("\n", " ")
    if is_prose(text):
        return title
    rest = [element for element in title.elements if not element.text]
    return title._replace(
        elements=[Heading(text=text, metadata={"level": 1}), *rest] if text else rest
    )
