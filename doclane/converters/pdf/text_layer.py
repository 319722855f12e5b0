"""Read a page's characters, and make of them what a reader of the page sees."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.accents import with_accents_in_place, with_ringed_letters
from doclane.converters.pdf.capitals import restore_capitals
from doclane.converters.pdf.characters import Characters, has_inked_spaces, read_characters
from doclane.converters.pdf.double_f import restore_double_f
from doclane.converters.pdf.glyph_check import check_glyphs
from doclane.converters.pdf.glyph_names import glyph_names
from doclane.converters.pdf.glyph_shapes import OpenFonts
from doclane.converters.pdf.heading_tags import HeadingTags
from doclane.converters.pdf.legibility import MAX_UNKNOWN_SHARE, mend_codes, unknown_share
from doclane.converters.pdf.ligatures import with_whole_ligatures
from doclane.converters.pdf.overprint import without_overprint
from doclane.converters.pdf.pitch import mark_fixed_pitch
from doclane.converters.pdf.radicals import mend_radicals
from doclane.converters.pdf.remapping import remap
from doclane.converters.pdf.second_reader import SecondReader
from doclane.converters.pdf.soft_hyphens import mend_soft_hyphens
from doclane.converters.pdf.syllables import with_whole_syllables
from doclane.converters.pdf.type3_styles import style_type3_fonts
from doclane.converters.pdf.unseen import find_unseen
from doclane.converters.pdf.wide_latin import narrow_latin
from doclane.engines.pdfium.native import Flags, handle_of
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.source import PdfSource

if TYPE_CHECKING:
    from doclane.engines.ocr.base import OcrEngine

PLAIN_SAMPLE = 60  # characters on either side
MAX_DOUBTFUL_SHARE = 0.05  # of a page whose fonts lie; beyond it the page is better read by OCR


@dataclass(slots=True)
class TextLayer:
    """A page's characters, and how far they can be trusted."""

    objects: PageObjects  # all that the page draws
    characters: Characters | None = None
    unseen: Characters | None = None
    unknown_share: float = 0  # of its characters, for want of a Unicode map
    guessed: bool = False  # some text was taken from character codes alone
    is_doubtful: bool = False  # some glyphs may not be the characters that are given for them
    is_beyond_repair: bool = False
    defeats_ocr: bool = False  # it could not read many of the glyphs, so it may not know the script
    is_on_scan: bool = False  # it was made by OCR, and a reader sees only the picture
    is_under_print: bool = False  # some of it is covered by a picture, which may say otherwise


def unchecked_text(page: pdfium.PdfPage) -> TextLayer:
    """The characters as the file gives them, with no tags, for files known to be honest."""
    with closing(page.get_textpage()) as text_page:
        characters = read_characters(handle_of(text_page), {})
        guessed = bool(characters and mend_codes(characters))
    return TextLayer(PageObjects(handle_of(page)), characters, guessed=guessed)


def has_plain_text(page: pdfium.PdfPage) -> bool:
    """A quick look: whether the page has much text, and the middle of it is painted and mapped."""
    with closing(page.get_textpage()) as text_page:
        middle = text_page.count_chars() // 2
        sample = range(middle - PLAIN_SAMPLE, middle + PLAIN_SAMPLE, 4)
        return middle > PLAIN_SAMPLE and not any(
            raw.FPDFText_HasUnicodeMapError(text_page, index)
            or raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text_page, index))
            == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            for index in sample
        )


class TextReader:
    """Reads the text layers of one file. With no `load_ocr`, it finds faults and mends none."""

    def __init__(
        self,
        source: PdfSource,
        second_reader: SecondReader,
        load_ocr: Callable[[], "OcrEngine"] | None,
    ) -> None:
        self._source = source
        self._second_reader = second_reader
        self._load_ocr = load_ocr
        self._fonts = OpenFonts(source)
        self._tags = HeadingTags(source)

    def read(self, page: pdfium.PdfPage, number: int) -> TextLayer:
        self._fonts.trim()
        layer = TextLayer(PageObjects(handle_of(page)))
        with closing(page.get_textpage()) as text_page:
            characters = read_characters(handle_of(text_page), self._tags.of(number))
            if characters:
                self._verify(page, number, characters, layer)
        return layer

    def _verify(
        self, page: pdfium.PdfPage, number: int, characters: Characters, layer: TextLayer
    ) -> None:
        layer.guessed = mend_codes(
            characters, partial(glyph_names, self._source, number), self._fonts
        )
        if unknown_share(characters) > MAX_UNKNOWN_SHARE:
            self._second_reader.fill_in(number, characters)
        sight = find_unseen(page, layer.objects, characters, self._source.has_layered_forms)
        layer.is_on_scan = sight.is_scan
        layer.is_under_print = sight.is_under_print
        self._check_glyphs(characters, in_sight := ~(sight.unseen | sight.layered), layer)
        restore_capitals(characters, in_sight, self._fonts)
        restore_double_f(layer.objects, characters)
        characters.put_in_printed_order()
        narrow_latin(characters)
        mend_radicals(characters.codes)
        mend_soft_hyphens(characters)
        mark_fixed_pitch(characters)
        style_type3_fonts(self._source, number, layer.objects, characters)
        characters = characters.without(blank := characters.codes == ord(" "))
        unseen = sight.unseen[~blank]
        if shown := characters.without(unseen):
            shown = with_ringed_letters(with_whole_syllables(shown, layer.objects))
            layer.characters = with_whole_ligatures(with_accents_in_place(without_overprint(shown)))
        layer.unseen = characters.without(~unseen) if unseen.any() else None
        layer.unknown_share = unknown_share(layer.characters) if layer.characters else 0

    def _check_glyphs(self, characters: Characters, shown: Flags, layer: TextLayer) -> None:
        if not (found := check_glyphs(characters, shown, self._fonts)):
            return
        if not self._load_ocr:
            layer.is_doubtful = any(findings.has_false_claims for findings in found)
            return
        doubtful = remap(characters, found, self._load_ocr)
        layer.is_doubtful = bool(doubtful.any())
        if scrambled := [findings.rows for findings in found if findings.is_scrambled]:
            is_lost = doubtful[np.concatenate(scrambled)].sum() > MAX_DOUBTFUL_SHARE * len(shown)
            layer.is_beyond_repair = bool(is_lost) or has_inked_spaces(characters)
            layer.defeats_ocr = any(
                np.mean([doubtful[glyph.rows[0]] for glyph in findings.suspects]) > 0.25
                for findings in found
                if len(findings.suspects) > 10
            )
