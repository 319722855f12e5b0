"""Read a deck: for each slide its title, shapes, footers, notes and comments."""

import re
from collections.abc import Iterator

from doclane.converters.base import InputFile
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.ooxml.markup import (
    EMU_PER_POINT,
    OFF,
    P,
    R,
    attribute,
    child,
    integer,
)
from doclane.converters.common.ooxml.package import without
from doclane.converters.common.ooxml.part import Part, open_main_part
from doclane.converters.common.slides.deck import as_footer, hide_repeated_footers
from doclane.converters.pptx.layouts import FOOTERS, Templates
from doclane.converters.pptx.notes import read_authors, read_comments, read_notes
from doclane.converters.pptx.shapes import Shape, ShapeReader
from doclane.converters.pptx.titles import as_heading, title_shape
from doclane.converters.pptx.unseen import take_unseen
from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.document.elements import Element
from doclane.errors import DoclaneError

DEFAULT_SIZE = {"cx": 9_144_000, "cy": 6_858_000}
_RECOLOURING = re.compile(rb"<p:attrName>(?:style\.color|fill\.?color)</p:attrName>")
_LOOKS = re.compile(
    rb"<a:(?:ea|cs|gd|buFont|endParaRPr|prstDash|headEnd|tailEnd|miter|spLocks|picLocks"
    rb'|latin(?![^<>]*"(?:Symbol|Wingd|Webd))) [^<>]*+(?<=/)>'
)


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    with open_main_part(file, document, _trim) as main:
        _read_slides(main)
    hide_repeated_footers(document.elements)


def _trim(data: bytes) -> bytes:
    """Animations, drawn outlines and other looks are most of a slide."""
    data = without(data, b"p:timing", but=_RECOLOURING)
    return _LOOKS.sub(b"", without(data, b"a:custGeom"))


def _read_slides(deck: Part) -> None:
    if deck.root.tag != P + "presentation":
        raise DoclaneError("corrupt_file", "The main part is not a presentation. Save it again.")
    conversion = deck.conversion
    file, document = conversion.file, conversion.document
    size = child(deck.root, P + "sldSz")
    width, height = (
        round(integer(attribute(size, name), default) / EMU_PER_POINT, 2)
        for name, default in DEFAULT_SIZE.items()
    )
    ids = [slide.get(R + "id") for slide in deck.root.iterfind(f"{P}sldIdLst/{P}sldId")]
    numbers = file.options.page_numbers(len(ids))
    templates, authors = Templates(), read_authors(deck)
    unreadable = 0
    for done, number in enumerate(numbers):
        file.progress.report("pages", done, len(numbers))
        conversion.page = number
        document.pages.append(Page(number, width, height, "pt"))
        if (slide := deck.follow(ids[number - 1], "slide")) is None:
            unreadable += 1
            continue
        if slide.root.get("show") in OFF:
            conversion.warn("hidden_slide", "This slide is skipped in the show. It is included.")
        tree = child(slide.root, P + "cSld", P + "spTree")
        layout = templates.layout_of(slide)
        take_unseen(slide, layout)
        reader = ShapeReader(slide, layout, width, height)
        shown = _slide_elements([] if tree is None else reader.read(tree), height)
        for element in (*shown, *read_notes(slide), *read_comments(slide, authors)):
            element.page = number
            document.elements.append(element)
        document.elements += conversion.unseen.take(document, number)
    if ids and unreadable == len(ids):
        detail = "None of the slides can be read. Open the deck in PowerPoint and save it again."
        raise DoclaneError("corrupt_file", detail)
    file.progress.report("pages", len(numbers), len(numbers))


def _slide_elements(shapes: list[Shape], height: float) -> Iterator[Element]:
    title = title_shape([shape for shape in shapes if shape.kind not in FOOTERS], height)
    others = sorted((s for s in shapes if s is not title), key=lambda shape: shape.kind in FOOTERS)
    for shape in [title, *others] if title else others:
        elements = shape.elements
        if shape is title:
            elements = [as_heading(shape)]
            if parts := [element.bbox for element in shape.elements if element.bbox]:
                elements[0].bbox = Box.around(parts)
        elif shape.kind in FOOTERS:
            elements = as_footer(elements, is_number=shape.kind == "sldNum")
        for element in elements:
            element.bbox = element.bbox or shape.box
            yield element
