"""Look at a page as a reader would: where its graphics are, and which of its text can be seen.

The page is drawn with and without its text. Edges in the bare picture are what new text must keep
off, whatever drew them: rules, shading, pictures or clipped paths.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import Frame, concatenate
from doclane.engines.pdfium.native import handle_of, read_doubles, unchecked
from doclane.engines.pdfium.rendering import bitmap_of
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.pdf.geometry import inverse, placed
from doclane.operations.translate.pdf.glyphs import Glyph
from doclane.operations.translate.pdf.interpreter import DEEPEST_FORM
from doclane.operations.translate.pdf.source_fonts import UNKNOWN
from doclane.operations.translate.pdf.space import Space

CELLS_PER_POINT = 2
MOST_CELLS = 6_000_000
FAINT_CONTRAST = 10  # of 255
STRONG_CONTRAST = 70
STRAIGHT_CELLS = 12
SAME_ORIGIN = 0.05  # ems; PDFium drops the fractions of widths, which adds up along a string

_generated = unchecked("FPDFText_IsGenerated")


class Survey(NamedTuple):
    """Where a rendered page shows graphics, and where text."""

    graphics: Space
    text: Space  # where text changes the picture
    shades: list[int]  # of the paper, in equal bands from the top


def survey(page: pdfium.PdfPage, frame: Frame) -> Survey:
    """In the frame of a viewer. The loaded page is left without its text."""
    width, height = frame.size
    scale = min(CELLS_PER_POINT, math.sqrt(MOST_CELLS / (width * height)))
    whole = _picture(page, scale)
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=DEEPEST_FORM + 1):
        raw.FPDFPageObj_SetIsActive(text.raw, False)
    bare = _picture(page, scale)
    edges = np.zeros(bare.shape, np.bool_)
    for picture, found in ((bare, edges), (bare.T, edges.T)):
        step = picture[1:] - picture[:-1]
        found[1:] |= _edges(-step)  # the darker side is the ink
        found[:-1] |= _edges(step)
    changed = whole != bare
    graphics, ink = (Space(grid.view(np.int8), width, height) for grid in (edges, changed))
    return Survey(graphics, ink, bare[::8, ::8].mean(axis=1).astype(int).tolist())


def _edges(step: NDArray[np.int16]) -> NDArray[np.bool_]:
    """A faint edge counts only if it is straight: a pale rule does, and a watermark does not."""
    faint, edges = step > FAINT_CONTRAST, step > STRONG_CONTRAST
    half = STRAIGHT_CELLS // 2
    straight = faint[:, :-STRAIGHT_CELLS] & faint[:, half:-half] & faint[:, STRAIGHT_CELLS:]
    edges[:, :-STRAIGHT_CELLS] |= straight
    edges[:, half:-half] |= straight
    edges[:, STRAIGHT_CELLS:] |= straight
    return edges


def _picture(page: pdfium.PdfPage, scale: float) -> NDArray[np.int16]:
    bitmap = bitmap_of(page, scale, grayscale=True, draw_annots=False, may_draw_forms=False)
    try:
        pixels: NDArray[np.int16] = bitmap.to_numpy().astype(np.int16)
        return pixels.reshape(pixels.shape[:2])
    finally:
        bitmap.close()


def measure_symbols(page: pdfium.PdfPage, frame: Frame, glyphs: Sequence[Glyph]) -> None:
    """Ask PDFium for the ink of symbols, which can be any size, and for text that is unknown."""
    wanted = list(filter(_is_unusual, glyphs))
    if not wanted:
        return
    text = page.get_textpage()
    try:
        origins = _origins(text)
        matrices = [Frame(frame.crop, turns).matrix for turns in range(4)]
        for glyph in wanted if len(origins) else ():
            matrix = matrices[glyph.turns or 0]
            distances = np.abs(origins - complex(*concatenate(glyph.matrix, inverse(matrix))[4:]))
            index = int(distances.argmin())
            if distances[index] > SAME_ORIGIN * glyph.size or glyph.left == glyph.right:
                continue
            if glyph.text == UNKNOWN and not raw.FPDFText_HasUnicodeMapError(text.raw, index):
                known = chr(raw.FPDFText_GetUnicode(text.raw, index))
                glyph.text = known if known.isprintable() and known.strip() else UNKNOWN
            box = placed(text.get_charbox(index), matrix)
            if glyph.text.isalnum() and not glyph.math and glyph.turns is not None:
                glyph.ink = Box.around([box, glyph.box])
            elif box.bottom > box.top:
                glyph.ink = Box(
                    min(box.left, glyph.left), box.top, max(box.right, glyph.right), box.bottom
                )
    finally:
        text.close()


def _is_unusual(glyph: Glyph) -> bool:
    plain = glyph.text.isascii() or glyph.text.islower() or is_cjk(glyph.text)
    return glyph.math or glyph.turns is None or not plain


def _origins(text: pdfium.PdfTextPage) -> NDArray[np.complex128]:
    """Infinite for the spaces and line ends that PDFium makes up."""
    handle, indexes = handle_of(text), range(text.count_chars())
    xs, ys = read_doubles(calls.character_origin, handle, indexes).T[:2]
    is_made_up = np.array([_generated(handle, index) for index in indexes], bool)
    return np.where(is_made_up, np.inf, xs + 1j * ys)
