"""Where the ink of each character is, on the pages that may hold mathematics.

The box that text is read by has the height of its font. A formula needs that of the glyph.
"""

import ctypes
from collections.abc import Sequence
from ctypes import c_void_p

import numpy as np

from doclane.converters.pdf.fonts import font_style
from doclane.converters.pdf.math_fonts import math_font
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.native import Flags, Floats, Ints, read_doubles, unchecked
from doclane.pages.content import Style

_ink_box = unchecked("FPDFText_GetCharBox")
_object = unchecked("FPDFText_GetTextObject", ctypes.c_ssize_t)


def _flags(characters: str) -> Flags:
    """A table by code, whose last entry stands for all higher codes."""
    flags = np.zeros(0x10000, bool)
    flags[list(map(ord, characters))] = True
    return flags


_OF_PROSE = "−∗∙∕∶∼≤≥≈√∆∅∞⋅⋆⊙∎≦≧"  # also found among amounts, bullets and ticks
_OPERATORS = _flags("".join(set(map(chr, range(0x2200, 0x2300))) - set(_OF_PROSE)))
_EQUALS = _flags("=＝")
# Bullets, note marks and the like, which text borrows from fonts for mathematics.
_BORROWED = _flags("•·∙◦∘∗*†‡§¶⋆★□■◊♦♣♠✓®©™°\uf0b7\uf0a8\uf0d2\uf0d3\uf0d4\uf0b0\uf020 ")


def is_for_math(style: Style) -> bool:
    return style.math or math_font(style.font) is not None


def math_signs(codes: Ints, style_ids: Ints, styles: Sequence[Style]) -> Flags:
    """The characters that a formula is likely to stand round."""
    signs: Flags = _OPERATORS.take(codes, mode="clip")
    in_math_font = np.array(list(map(is_for_math, styles)))
    if in_math_font.any():
        signs |= in_math_font[style_ids] & ~_BORROWED.take(codes, mode="clip")
    return signs


def equals_signs(codes: Ints) -> Flags:
    return _EQUALS.take(codes, mode="clip")


def read_inks(
    text_page: c_void_p, indices: list[int], codes: Ints, style_ids: Ints, styles: Sequence[Style]
) -> Floats:
    """A box for each character, or an array with no columns if nothing hints at mathematics."""
    if equals_signs(codes).any() or math_signs(codes, style_ids, styles).any():
        return ink_boxes(text_page, indices)
    return np.empty((len(indices), 0))


def inked_spaces(text_page: c_void_p, codes: Ints) -> list[int]:
    """TeX has its largest bracket at the code of a space, and Word 2007 maps many signs to one."""
    if not (equals_signs(codes).any() or _OPERATORS.take(codes, mode="clip").any()):
        return []
    spaces = np.flatnonzero(codes == 0x20)
    boxes = ink_boxes(text_page, spaces.tolist())
    inked = spaces[(boxes[:, 2:] - boxes[:, :2]).min(1) > 0.2].tolist()
    fonts = [calls.font(c_void_p(_object(text_page, index))) for index in inked]
    for_math = {font for font in set(fonts) if font_style(font).math}
    return [index for index, font in zip(inked, fonts, strict=True) if font in for_math]


def ink_boxes(text_page: c_void_p, indices: list[int]) -> Floats:
    """PDFium gives left, right, bottom, top; a box is left, bottom, right, top."""
    return read_doubles(_ink_box, text_page, indices).T[[0, 2, 1, 3]].T
