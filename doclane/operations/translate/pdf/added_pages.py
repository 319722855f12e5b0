"""Pages added after a source page: for text that found no room on it."""

from collections.abc import Sequence
from typing import NamedTuple

import pikepdf

from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.drawing import Drawing
from doclane.operations.translate.pdf.words import Word, break_rows, cut_long_words

SIZE = 10.5  # points, on a page as wide as A4 or narrower
A4_WIDTH = 595
MARGIN = 0.1  # of the page's shorter side
LEADING = 1.45
PARAGRAPH_GAP = 0.5  # ems


class AddedParagraph(NamedTuple):
    """A paragraph to be set as a note, or on an added page."""

    words: Sequence[Word]
    size: float  # what the words were measured at


def set_pages(
    pdf: pikepdf.Pdf, size: tuple[float, float], paragraphs: Sequence[AddedParagraph]
) -> list[tuple[pikepdf.Object, Drawing]]:
    """Pages that are not yet in the page tree, each with what is to be drawn on it."""
    width, height = max(size[0], A4_WIDTH / 2), max(size[1], A4_WIDTH / 2)
    margin = MARGIN * min(width, height)
    pages: list[tuple[pikepdf.Object, Drawing]] = []
    y = height
    for words, measured in paragraphs:
        points = SIZE * max(min(width, height) / A4_WIDTH, 1)
        scale = points / measured
        words = cut_long_words(words, (width - 2 * margin) / scale)
        scale = min(scale, (width - 2 * margin) / max(word.width for word in words))
        for row in break_rows(words, scale, lambda _: (margin, width - margin)) or ():
            step = max(LEADING * points, row.above + row.below)
            if y + step > height - margin:
                pages.append(_blank_page(pdf, width, height))
                y = margin
            row.baseline = y + max(points, row.above)
            pages[-1][1].row(row, measured, scale)
            y += step
        y += PARAGRAPH_GAP * points
    return pages


def _blank_page(pdf: pikepdf.Pdf, width: float, height: float) -> tuple[pikepdf.Object, Drawing]:
    box = (0, 0, width, height)
    page = pdf.make_indirect(
        pikepdf.Dictionary(
            Type=pikepdf.Name.Page, MediaBox=list(box), Rotate=0, Resources=pikepdf.Dictionary()
        )
    )
    page.Contents = pdf.make_stream(b"")
    drawing = Drawing(page.Resources)
    drawing.turn_to(Frame(box, 0))
    return page, drawing
