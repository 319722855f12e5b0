"""Give glyphs what the PDF reader knows of them: their true characters, and their formulas."""

from collections.abc import Sequence
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.graphics import read_graphics
from doclane.converters.pdf.math_runs import find_formulas
from doclane.converters.pdf.runs import upright_turns
from doclane.document import Page
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, PdfRect, transform_boxes
from doclane.engines.pdfium.native import Floats, handle_of
from doclane.engines.pdfium.objects import PageObjects
from doclane.operations.translate.pdf.glyphs import FIRST_CJK, Formula, Glyph
from doclane.operations.translate.pdf.source_fonts import UNKNOWN
from doclane.operations.translate.pdf.survey import SAME_ORIGIN
from doclane.pages.content import PageContent

HALF_SCALE = (0.4, 0.6)  # of fonts that state twice their size
_ROW = 1e5  # longer than any line, in points


def mend_glyphs(
    page: pdfium.PdfPage, crop: PdfRect, glyphs: Sequence[Glyph], characters: Characters
) -> None:
    """`characters` are those of the repaired text layer."""
    is_mended = characters.codes != characters.claims
    has_unknown = any(glyph.text == UNKNOWN for glyph in glyphs)
    frame = Frame(crop, upright_turns(characters))
    formulas = _formulas(page, frame, characters)
    if not (formulas or is_mended.any() or has_unknown):
        return
    with closing(page.get_textpage()) as text_page:
        characters.text_page = handle_of(text_page)
        rows = np.arange(len(characters))
        origins, inks = characters.origins(rows), characters.ink_boxes(rows)
    for turns in {glyph.turns for glyph in glyphs if glyph.turns is not None}:
        matrix = Frame(crop, turns).matrix
        upright = [glyph for glyph in glyphs if glyph.turns == turns]
        points = transform_boxes(np.hstack([origins, origins]), matrix)[:, :2]
        boxes, ink = (transform_boxes(b, matrix).tolist() for b in (characters.boxes, inks))
        sizes = characters.sizes.tolist()
        matched = dict(zip(upright, _rows_of(upright, points), strict=True))
        if is_mended.any():
            _name_blanks(matched)
        for glyph, row in matched.items():
            if row is None:
                continue
            if not glyph.font.drawn and HALF_SCALE[0] < sizes[row] / glyph.size < HALF_SCALE[1]:
                glyph.size = sizes[row]
            if is_mended[row] or glyph.text == UNKNOWN:
                _rename(glyph, characters, row, Box(*boxes[row]), Box(*ink[row]))
            if turns == frame.turns and row in formulas:
                glyph.formula, glyph.math = formulas[row], True
                glyph.ink = _with_ink(glyph, Box(*ink[row]))


def _formulas(page: pdfium.PdfPage, frame: Frame, characters: Characters) -> dict[int, Formula]:
    """By the rows of their characters."""
    if not characters.inks.size:
        return {}
    content = PageContent(Page(1), *frame.size, ordered=True)
    objects = PageObjects(handle_of(page))
    read_graphics(objects, frame.matrix, content)
    formulas: dict[int, Formula] = {}
    for found in find_formulas(characters, frame, content, objects):
        formula = Formula(found.typeset.ink, found.baseline, found.size)
        formulas |= dict.fromkeys(found.places, formula)
    return formulas


def _rows_of(glyphs: Sequence[Glyph], origins: Floats) -> list[int | None]:
    """The character that has each glyph's origin, if one has."""
    known = origins[:, 0] + 1j * origins[:, 1]
    wanted = np.array([complex(*glyph.matrix[4:]) for glyph in glyphs])
    reach = SAME_ORIGIN * np.array([glyph.size for glyph in glyphs])
    keys = known.imag.round() * _ROW + known.real
    order = np.argsort(keys, kind="stable")
    at = np.searchsorted(keys[order], wanted.imag.round() * _ROW + wanted.real - reach)
    rows = order[at.clip(max=len(order) - 1)]
    for missed in np.flatnonzero(abs(known[rows] - wanted) > reach):
        rows[missed] = abs(known - wanted[missed]).argmin()
    is_near = abs(known[rows] - wanted) <= reach
    return [row if near else None for row, near in zip(rows.tolist(), is_near, strict=True)]


def _name_blanks(matched: dict[Glyph, int | None]) -> None:
    """The repaired layer drops a sign that turned out to have no ink, wherever it stands."""
    kept = {(glyph.font, glyph.code) for glyph, row in matched.items() if row is not None}
    for glyph in matched:
        if not (glyph.math or glyph.text.isalnum() or (glyph.font, glyph.code) in kept):
            glyph.text = " " if glyph.text.isascii() else glyph.text


def _rename(glyph: Glyph, characters: Characters, row: int, box: Box, ink: Box) -> None:
    text = chr(characters.codes[row])
    if len(glyph.text) > 1 or text == glyph.text or not text.isprintable() or not text.strip():
        return
    if glyph.text != UNKNOWN and glyph.text >= FIRST_CJK > text and glyph.right > glyph.left:
        glyph.left, glyph.right = box.left, box.right  # it was coded as full-width
        glyph.after_space = bool(characters.spaced[row])
    glyph.text = text
    glyph.ink = None if text.isalnum() and not glyph.math else _with_ink(glyph, ink)


def _with_ink(glyph: Glyph, ink: Box) -> Box | None:
    if ink.bottom <= ink.top:
        return glyph.ink
    return Box(min(ink.left, glyph.left), ink.top, max(ink.right, glyph.right), ink.bottom)
