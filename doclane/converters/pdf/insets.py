"""Find and read the pictures of print on a page that has text of its own."""

from collections.abc import Sequence

import pypdfium2 as pdfium
from PIL import Image as Bitmap
from PIL import ImageDraw, ImageStat

from doclane.converters.base import InputFile
from doclane.converters.common.insets import PRINT_ROLE, Inset, with_insets
from doclane.converters.common.ocr import scan_request
from doclane.converters.common.picture_print import (
    LEAST_PLACED_AREA,
    is_placed_large,
    warn_of_unread_print,
)
from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Element, Image
from doclane.engines.pdfium.rendering import render
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent
from doclane.pages.lines import build_lines
from doclane.pages.merge import merge_pages
from doclane.pages.result import PageResult
from doclane.scan.screening import WORKING_PIXELS, has_lines_of_print, is_mostly_print

# In points.
TITLE_SIZE = 18.0
SEAM = 0.5  # between the strips that one picture may be stored in

# In pixels for a point.
SCREENING_SCALE = 2.0
READING_SCALE = 250 / 72

BACKGROUND = 0.85  # of the page
LETTERHEAD = 0.13  # of the page's height, at its top or bottom
BACKDROP_COVER = 0.08  # a picture under more text than this is its backdrop, or was read before
TEXT_MARGIN = 0.2  # ems


def read_insets(
    file: InputFile, page: pdfium.PdfPage, content: PageContent, part: Document
) -> list[PageResult]:
    insets = []
    for box in _large_pictures(content):
        if file.options.ocr_images and not _is_background(box, content):
            continue  # it is read as a figure
        if not is_mostly_print(_for_screening(page, content, box)):
            continue
        if file.options.ocr == "never":
            warn_of_unread_print(part, content.page.number)
            continue
        file.progress.expect_slow()
        from doclane.scan.inset import read_inset  # loads OpenCV and the models
        from doclane.scan.pixels import decode

        pixels = decode(without_own_text(page, content, box, READING_SCALE))
        area = _as_viewed(box, content)
        insets.append(read_inset(pixels, content.page, area, scan_request(file), part))
    return [inset for inset in insets if inset.blocks]


def is_set_on_backdrop(page: pdfium.PdfPage, content: PageContent) -> bool:
    """Whether a few words on a page-sized picture are a cover or slide, not a stamp on a scan."""
    lines = build_lines(run for run in content.runs if not run.sideways)
    least = 1 if content.width > content.height else 2  # a stamp is seldom more than one line
    if len(lines) < least or all(line.size < TITLE_SIZE for line in lines):
        return False
    whole = Box(0, 0, content.width, content.height)
    return not has_lines_of_print(_for_screening(page, content, whole))


def _for_screening(page: pdfium.PdfPage, content: PageContent, box: Box) -> Bitmap.Image:
    scale = min(SCREENING_SCALE, (WORKING_PIXELS / box.area) ** 0.5)
    return without_own_text(page, content, box, scale)


def _large_pictures(content: PageContent) -> list[Box]:
    boxes = [picture.box for picture in content.pictures]
    if sum(box.area for box in boxes) < LEAST_PLACED_AREA:
        return []
    backgrounds = [box for box in boxes if _is_background(box, content)]
    if backgrounds and _is_bare(whole := Box.around(backgrounds), content):
        return [whole]
    margin = LETTERHEAD * content.height
    return [
        box
        for box in cluster_boxes([box for box in boxes if box not in backgrounds], SEAM)
        if is_placed_large(box.width, box.height)
        if box.bottom > margin and box.top < content.height - margin and _is_bare(box, content)
    ]


def _is_background(box: Box, content: PageContent) -> bool:
    return box.area >= BACKGROUND * content.width * content.height


def _is_bare(box: Box, content: PageContent) -> bool:
    return sum(map(box.shared_area, _own_text(content))) < BACKDROP_COVER * box.area


def _own_text(content: PageContent, ems: float = 0) -> list[Box]:
    return [Box(r.left, r.top, r.right, r.bottom).padded(ems * r.size) for r in content.runs]


def _as_viewed(box: Box, content: PageContent) -> Box:
    return content.to_page(box) if content.to_page else box


def without_own_text(
    page: pdfium.PdfPage, content: PageContent, box: Box, scale: float, ems: float = TEXT_MARGIN
) -> Bitmap.Image:
    """A part of the page with paper in place of its text, so that nothing is read twice."""
    area = _as_viewed(box, content)
    image = render(page, scale, area)
    if covered := [text for text in _own_text(content, ems) if text.touches(box)]:
        paper = tuple(ImageStat.Stat(image).median)
        draw, scale = ImageDraw.Draw(image), image.width / area.width
        for text in covered:
            left, top, right, bottom = _as_viewed(text, content)
            within = Box(left - area.left, top - area.top, right - area.left, bottom - area.top)
            draw.rectangle(within.scaled(scale), paper)
    return image


def place_insets(insets: Sequence[PageResult], document: Document) -> None:
    """Call it once the pages' own text is among the document's elements."""
    if insets:
        placed = [_placed(inset, document) for inset in insets]
        document.elements = with_insets(document.elements, placed)


def _placed(inset: PageResult, document: Document) -> Inset:
    """After its picture. A page's background, or a picture in a table, has no element."""
    number, area = inset.page.number, Box.around(block.bbox for block in inset.blocks)
    merged = Document(document.source)
    merge_pages([inset], merged)
    document.warnings += merged.warnings
    on_page = [(i, e) for i, e in enumerate(document.elements) if e.page == number]
    for index, element in on_page:
        if isinstance(element, Image) and element.bbox and _is_most_of(area, element.bbox):
            element.metadata["role"] = PRINT_ROLE
            return index + 1, merged.elements
    below = (index for index, element in on_page if _comes_after(element, area))
    next_page = (i for i, e in enumerate(document.elements) if (e.page or 0) > number)
    return next(below, next(next_page, len(document.elements))), merged.elements


def _is_most_of(area: Box, picture: Box) -> bool:
    return picture.shared_area(area) > area.area / 2


def _comes_after(element: Element, area: Box) -> bool:
    return element.bbox is not None and element.bbox.top > area.top
