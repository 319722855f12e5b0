"""Ask pdfplumber for the characters for which PDFium finds no Unicode.

Under pdfplumber, pdfminer also looks into an embedded TrueType font for its own map. It is some
thirty times slower than PDFium, and still much quicker and surer than OCR.
"""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.legibility import MAX_UNKNOWN_SHARE, UNKNOWN, reads_as_text
from doclane.engines.pdfium.damage import content_is_broken
from doclane.engines.pdfium.frame import Matrix, concatenate
from doclane.engines.pdfium.native import Floats, Ints
from doclane.engines.pdfium.source import PdfSource

log = logging.getLogger(__name__)

SAME_PLACE = 0.5  # points


class SecondReader:
    """The same file in pdfplumber, which is opened only when PDFium leaves a doubt."""

    def __init__(self, source: PdfSource) -> None:
        self._source = source
        self._pdf: Any = None
        self._pages: list[Any] | None = None

    def close(self) -> None:
        if self._pdf is not None:
            self._pdf.stream.close()

    def fill_in(self, number: int, characters: Characters) -> None:
        """Give the unknown characters their codes, if it finds text that can be trusted."""
        rows = np.flatnonzero(characters.codes == UNKNOWN)
        try:
            page = self._page(number)
            places, found = _read(list(_glyphs(page.layout)), _unturn(page.page_obj))
            page.close()
        except Exception:  # the first reading stands
            log.debug("pdfplumber could not read page %d", number, exc_info=True)
            return
        codes = np.full(len(rows), UNKNOWN)
        for index, origin in enumerate(characters.origins(rows) if len(found) else ()):
            distances = np.abs(places - origin).sum(axis=1)
            if distances.min() < SAME_PLACE:
                codes[index] = found[distances.argmin()]
        if np.mean(codes == UNKNOWN) < MAX_UNKNOWN_SHARE / 2 and reads_as_text(codes):
            characters.codes[rows] = codes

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


def _read(glyphs: list[Any], unturn: Matrix) -> tuple[Floats, Ints]:
    """The origin and the code of each glyph that is known."""
    known = [glyph for glyph in glyphs if len(glyph.get_text()) == 1]
    origins = [concatenate(glyph.matrix, unturn)[4:] for glyph in known]
    return np.array(origins), np.array([ord(glyph.get_text()) for glyph in known])
