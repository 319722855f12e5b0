"""Read one page into the content that page analysis takes."""

from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

import pypdfium2 as pdfium

from doclane.converters.pdf.annotations import FIELD_STYLE, read_annotations
from doclane.converters.pdf.drawn_letters import Unnamed, write_drawn_letters
from doclane.converters.pdf.drawn_print import has_only_han
from doclane.converters.pdf.graphics import read_graphics
from doclane.converters.pdf.insets import is_set_on_backdrop
from doclane.converters.pdf.legibility import MAX_UNKNOWN_SHARE
from doclane.converters.pdf.math_runs import with_formulas
from doclane.converters.pdf.pictured_marks import pictured_marks
from doclane.converters.pdf.runs import build_runs, upright_turns
from doclane.converters.pdf.text_layer import TextLayer
from doclane.converters.pdf.unread_glyphs import unread_glyphs
from doclane.converters.pdf.watermarks import hide_watermarks
from doclane.document import Page
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.pages.content import PageContent
from doclane.pages.drawn_marks import write_drawn_marks
from doclane.pages.result import Block
from doclane.pages.strikes import with_strikes

SCAN_COVERAGE = 0.8  # of the page by pictures
MAX_STAMP_CHARACTERS = 80  # what a scanner or an archive adds to a scan: a number, a watermark
MIN_OUTLINED_GLYPHS = 200  # shapes on a page whose text was turned into curves


@dataclass(slots=True)
class PageReading:
    """The content of one page, and how far its text can be trusted."""

    content: PageContent
    text: TextLayer
    comments: list[Block] = field(default_factory=list)
    turns: int = 0  # clockwise quarter turns from the page as it is shown to the content
    has_handwriting: bool = False
    is_on_backdrop: bool = False  # its few words are all that a cover or a slide says
    unread: list[Box] = field(default_factory=list)  # print that gives no characters
    unnamed: Unnamed = field(default_factory=Unnamed)

    @property
    def is_garbled(self) -> bool:
        return self.text.unknown_share > MAX_UNKNOWN_SHARE

    @property
    def is_blank(self) -> bool:
        content = self.content
        return not (content.runs or content.pictures or content.shapes or content.rules)

    @property
    def lacks_text(self) -> bool:
        """Whether it shows something, but has no text to speak of. A blank page lacks nothing."""
        content = self.content
        if self.is_garbled or self.text.is_beyond_repair or has_only_han(content):
            return True
        if not content.runs:
            return bool(content.pictures or content.shapes or self.unread)
        return not self.is_on_backdrop and _has_only_a_stamp(content)


def _has_only_a_stamp(content: PageContent) -> bool:
    printed = accumulate(len(run.text) for run in content.runs if run.style != FIELD_STYLE)
    if any(count > MAX_STAMP_CHARACTERS for count in printed):
        return False
    covered = sum(picture.box.area for picture in content.pictures)
    is_scan = covered > SCAN_COVERAGE * content.width * content.height
    return is_scan or len(content.shapes) > MIN_OUTLINED_GLYPHS


def read_page(
    pdf: pdfium.PdfDocument, page: pdfium.PdfPage, number: int, text: TextLayer
) -> PageReading:
    characters = text.characters
    viewer = Frame(page.get_bbox(), page.get_rotation() // 90)
    frame = Frame(viewer.crop, upright_turns(characters)) if characters else viewer
    width, height = viewer.size
    listed = Page(number, round(width, 2), round(height, 2), "pt")
    content = PageContent(listed, *frame.size, ordered=True)
    if frame != viewer:
        content.to_page = partial(frame.turn_box, other=viewer)
    annotations = read_annotations(pdf, page, number, frame)
    reading = PageReading(content, text, annotations.comments, (frame.turns - viewer.turns) % 4)
    small_paths = read_graphics(text.objects, frame.matrix, content)
    if characters:
        to_runs = partial(build_runs, frame=frame, links=annotations.links)
        content.runs = with_formulas(characters, frame, content, text.objects, to_runs)
    if text.unseen and (unseen := build_runs(text.unseen, frame, ())):
        content.hidden["unseen"] = unseen
    hide_watermarks(content, text.objects, frame.matrix)
    reading.unread = unread_glyphs(page, text, content, frame.matrix)
    reading.unnamed = write_drawn_letters(page, small_paths, content, reading.turns)
    content.runs = with_strikes(content.runs, [*content.rules, *annotations.strikes])
    content.sketches += [*annotations.sketches, *pictured_marks(page, content, reading.turns)]
    write_drawn_marks(content)
    reading.has_handwriting = annotations.has_handwriting
    if not text.is_on_scan and len(content.shapes) <= MIN_OUTLINED_GLYPHS:
        reading.is_on_backdrop = _has_only_a_stamp(content) and is_set_on_backdrop(page, content)
    annotations.add_to(content)
    return reading
