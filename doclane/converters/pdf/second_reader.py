"""Read a page's characters with pdfplumber, where PDFium finds no Unicode for them.

Under pdfplumber, pdfminer also looks into an embedded TrueType font for its own map. It is some
thirty times slower than PDFium, and still much quicker and surer than OCR.
"""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.fonts import style_named
from doclane.converters.pdf.legibility import MAX_UNKNOWN_SHARE, UNKNOWN, reads_as_text
from doclane.engines.pdfium.damage import content_is_broken
from doclane.engines.pdfium.frame import Matrix, concatenate, transform_boxes
from doclane.engines.pdfium.source import PdfSource

log = logging.getLogger(__name__)

WORD_GAP = 0.15  # ems


class SecondReader:
    """The same file in pdfplumber, which is opened only when PDFium leaves a doubt."""

    def __init__(self, source: PdfSource) -> None:
        self._source = source
        self._pdf: Any = None
        self._pages: list[Any] | None = None

    def close(self) -> None:
        if self._pdf is not None:
            self._pdf.stream.close()

    def characters(self, number: int) -> Characters | None:
        """None unless it finds text that can be trusted."""
        try:
            page = self._page(number)
            found = _characters(list(_glyphs(page.layout)), _unturn(page.page_obj))
            page.close()
        except Exception:  # the first reading stands, and is reported as having no text
            log.debug("pdfplumber could not read page %d", number, exc_info=True)
            return None
        if found is None or np.mean(found.codes == UNKNOWN) > MAX_UNKNOWN_SHARE / 2:
            return None
        return found if reads_as_text(found.codes) else None

    def finds_damage(self, number: int, is_blank: bool) -> bool:
        """Whether the page's content is broken. The slow check needs a cause."""
        if not (is_blank or self._source.may_be_damaged):
            return False
        try:
            return content_is_broken(self._page(number).page_obj)
        except Exception:  # it is stricter than PDFium, so this says nothing of the page
            log.debug("pdfplumber could not check page %d", number, exc_info=True)
            return False

    def _page(self, number: int) -> Any:
        import pdfplumber

        logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every odd font
        if self._pages is None:
            self._pages = []  # a file that it cannot open is not tried for every page
            self._pdf = pdfplumber.open(self._source.readable_path, password=self._source.password)
            self._pages = self._pdf.pages
        return self._pages[number - 1]


def _glyphs(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if hasattr(item, "fontname"):
            yield item
        elif isinstance(item, Iterable):
            yield from _glyphs(item)


def _unturn(page: Any) -> Matrix:
    """Undoes pdfminer's move to the corner of the turned media box."""
    left, bottom, right, top = page.mediabox
    turned: dict[int, Matrix] = {
        90: (0, 1, -1, 0, right, bottom),
        180: (-1, 0, 0, -1, right, top),
        270: (0, -1, 1, 0, left, top),
    }
    return turned.get(page.rotate, (1, 0, 0, 1, left, bottom))


def _characters(glyphs: list[Any], unturn: Matrix) -> Characters | None:
    fonts: dict[str, int] = {}
    rows = []
    spaced, right = False, 0.0
    for glyph in glyphs:
        text = chr(UNKNOWN) if glyph.get_text().startswith("(cid:") else glyph.get_text()
        a, b, c, d, e, f = glyph.matrix
        size = glyph.height if abs(a) >= abs(b) else glyph.width
        scale = size / (float(np.hypot(c, d)) or 1)
        matrix = concatenate((a * scale, b * scale, c * scale, d * scale, e, f), unturn)
        spaced = spaced or (text.isascii() and glyph.x0 - right > WORD_GAP * size)
        font = fonts.setdefault(str(glyph.fontname), len(fonts))
        for character in text:
            if not character.isspace():
                rows.append((ord(character), glyph.bbox, matrix, spaced, font))
            spaced = character.isspace()
        right = glyph.x1
    if not rows:
        return None
    codes, boxes, matrices, spaces, style_ids = map(np.array, zip(*rows, strict=True))
    return Characters(
        codes=codes,
        boxes=transform_boxes(boxes, unturn),
        inks=np.empty((len(codes), 0)),
        matrices=matrices,
        spaced=spaces,
        unmapped=np.zeros(len(codes), bool),
        style_ids=style_ids,
        heading_levels=np.zeros(len(codes), np.int64),
        styles=[style_named(name) for name in fonts],
    )
