"""Draw single glyphs of a PDF's fonts, to see what they show whatever they claim to be."""

import ctypes
from collections.abc import Sequence
from ctypes import c_float, c_size_t, c_uint32, c_void_p
from typing import NamedTuple

from PIL import Image

from doclane.engines.pdfium import calls
from doclane.engines.pdfium.native import read_fours, unchecked
from doclane.engines.pdfium.paths import own_matrix

LONGEST_SIDE = 30  # pixels, unless a scale is given
MOST_PIXELS = 2000  # on a side

_new_text = unchecked("FPDFPageObj_CreateTextObj", ctypes.c_ssize_t)
_destroy = unchecked("FPDFPageObj_Destroy", None)
_set_text = unchecked("FPDFText_SetText")
_set_codes = unchecked("FPDFText_SetCharcodes")
_render = unchecked("FPDFTextObj_GetRenderedBitmap", ctypes.c_ssize_t)
_font_size = unchecked("FPDFTextObj_GetFontSize")
_width = unchecked("FPDFBitmap_GetWidth")
_height = unchecked("FPDFBitmap_GetHeight")
_buffer = unchecked("FPDFBitmap_GetBuffer", ctypes.c_ssize_t)
_destroy_bitmap = unchecked("FPDFBitmap_Destroy", None)


class Drawing(NamedTuple):
    """A glyph, white on black. Its bounds are those that the font states, at a size of 1."""

    picture: Image.Image
    bounds: list[float]  # left, bottom, right, top
    scale: float  # pixels for a unit of the bounds


class PlacedGlyph(NamedTuple):
    """A glyph on a page, in PDF's coordinates."""

    text: int  # the address of its text object
    ink: list[float]  # left, bottom, right, top
    origin: list[float]
    matrix: list[float]  # of its text object, scaled by the size of its type

    def in_its_form(self) -> tuple[list[float], list[float], float]:
        """Its ink, origin and size in its text object's coordinates, which a form may scale."""
        own, size = own_matrix(c_void_p(self.text)), c_float()
        _font_size(c_void_p(self.text), ctypes.byref(size))
        scale = own[0] * size.value / self.matrix[0]

        def moved(values: list[float]) -> list[float]:
            return [
                own[4 + at % 2] + (value - self.matrix[4 + at % 2]) * scale
                for at, value in enumerate(values)
            ]

        return moved(self.ink), moved(self.origin), abs(self.matrix[3]) * scale


class Pen:
    """Draws in one font. While it is open the font stays loaded, and so keeps its address."""

    def __init__(self, document: c_void_p, font: int) -> None:
        self._document = document
        self._text = c_void_p(_new_text(document, c_void_p(font), c_float(1)))

    def close(self) -> None:
        _destroy(self._text)

    def draw(self, code: int, unmapped: bool, scale: float | None = None) -> Drawing | None:
        """`code` is the character that the glyph claims, or else the font's own code."""
        if unmapped:
            _set_codes(self._text, (c_uint32 * 1)(code), c_size_t(1))
        else:
            _set_text(self._text, chr(code).encode("utf-16-le", "surrogatepass") + b"\0\0")
        return _draw(self._document, self._text, scale)


class Cutter:
    """Cuts glyphs out of the upright text of a page, where their fonts cannot be asked for them."""

    def __init__(self, document: c_void_p, glyphs: Sequence[PlacedGlyph]) -> None:
        self._document = document
        self._glyphs = glyphs

    def close(self) -> None:
        pass

    def draw(self, code: int, unmapped: bool, scale: float | None = None) -> Drawing | None:
        """`code` is the glyph's place among those that were given."""
        text = self._glyphs[code].text
        (left, bottom, right, top), (x, y), size = self._glyphs[code].in_its_form()
        if size <= 0 or max(right - left, top - bottom) <= 0:
            return None
        scale = scale or LONGEST_SIDE * size / max(right - left, top - bottom)
        whole = _draw(self._document, c_void_p(text), scale / size)
        if not whole:
            return None
        x0, y0, x1, y1 = whole.bounds
        if min(left - x0, bottom - y0, x1 - right, y1 - top) < -0.1 * size:
            return None  # it is in a form that turns it
        part = [
            round(side * whole.scale) for side in (left - x0, y1 - top, right - x0, y1 - bottom)
        ]
        picture = whole.picture.crop((part[0], part[1], part[2] + 1, part[3] + 1))
        bounds = [side / size for side in (left - x, bottom - y, right - x, top - y)]
        return Drawing(picture, bounds, whole.scale * size)


def _draw(document: c_void_p, text: c_void_p, scale: float | None) -> Drawing | None:
    left, bottom, right, top = bounds = read_fours(calls.bounds, [text])[0].tolist()
    if not (right > left and top > bottom):
        return None
    longest = max(right - left, top - bottom)
    scale = min(scale or LONGEST_SIDE / longest, MOST_PIXELS / longest)
    bitmap = c_void_p(_render(document, None, text, c_float(scale)))
    if not bitmap:
        return None
    size = _width(bitmap), _height(bitmap)
    alpha = ctypes.string_at(_buffer(bitmap), 4 * size[0] * size[1])[3::4]
    _destroy_bitmap(bitmap)
    return Drawing(Image.frombytes("L", size, alpha), bounds, scale)
