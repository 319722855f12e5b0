"""Restore the capitals that a font's map gives as small letters, as in "tHE annUaL REPORt".

InDesign maps a capital to the small letter that was typed where it first set that glyph in the
style All Caps. Every other use of the glyph then has the small letter too.
"""

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph_check import cut_out
from doclane.converters.pdf.glyph_sample import embedded_fonts
from doclane.converters.pdf.glyph_shapes import OpenFonts
from doclane.converters.pdf.glyph_twins import by_glyph, level_alone
from doclane.engines.pdfium.native import Flags, Floats, Ints

# In ems.
LEAST_HEIGHT = 0.6  # small capitals are lower, and stay small letters
WIDER = 0.04

CASE = ord("a") - ord("A")
FULL_SIZE = 0.9  # of the largest type in its line
ODDS = 10  # for the capital against the small letter
LEAST_CHANCE = 0.2  # an I shares its own with l


def restore_capitals(characters: Characters, shown: Flags, fonts: OpenFonts) -> None:
    codes, font_ids = characters.codes, embedded_fonts(characters, shown)[1]
    is_small = (codes >= ord("a")) & (codes <= ord("z")) & (font_ids > 0)
    if not len(rows := np.flatnonzero(is_small & level_alone(characters))):
        return
    claims = font_ids[rows] << 7 | codes[rows]
    widths = (characters.boxes[:, 2] - characters.boxes[:, 0])[rows] / characters.sizes[rows]
    is_odd = _are_wider_twins(claims, widths) | _stand_before_capitals(characters, rows)
    if found := _capitals(characters, font_ids, rows[is_odd], fonts):
        some = np.concatenate(found)
        # A glyph has one entry in a map. If its capital is there too, the small letter was meant.
        is_meant = np.isin(font_ids[some] << 21 | codes[some] - CASE, font_ids << 21 | codes)
        is_asked = np.isin(font_ids[rows], np.setdiff1d(font_ids[some], font_ids[some[is_meant]]))
        is_asked &= _are_full_size(characters)[rows]
        for alike in _capitals(characters, font_ids, rows[is_asked], fonts):
            codes[alike] -= CASE


def _are_full_size(characters: Characters) -> Flags:
    """Browsers make small capitals of capitals in a smaller size, and map them to small letters."""
    lines = np.array(characters.lines())
    largest = np.maximum.reduceat(characters.sizes, lines[:, 0]).repeat(lines[:, 1] - lines[:, 0])
    are_full: Flags = characters.sizes > FULL_SIZE * largest
    return are_full


def _are_wider_twins(claims: Ints, widths: Floats) -> Flags:
    narrowest = np.full(claims.max() + 1, np.inf)
    np.minimum.at(narrowest, claims, widths)
    are_wider: Flags = widths > narrowest[claims] + WIDER
    return are_wider


def _stand_before_capitals(characters: Characters, rows: Ints) -> Flags:
    """Before two of them, or before one that ends the word. Names such as getId have neither."""
    codes = characters.codes
    joined = ~characters.spaced[1:] & (characters.boxes[1:, 0] > characters.boxes[:-1, 0])
    following = np.concatenate([codes[1:] * joined, [0, 0]])
    first, second = following[rows], following[rows + 1]
    is_capital = (first >= ord("A")) & (first <= ord("Z"))
    are_before: Flags = is_capital & ((second < ord("a")) | (second > ord("z")))
    return are_before


def _capitals(characters: Characters, font_ids: Ints, rows: Ints, fonts: OpenFonts) -> list[Ints]:
    """The rows of each glyph that shows the capital of its claim."""
    if not len(rows):
        return []
    heights = characters.ink_boxes(rows)[:, 3] - characters.matrices[rows, 5]
    alike = by_glyph(characters, font_ids, rows[heights > LEAST_HEIGHT * characters.sizes[rows]])
    return [
        glyph.rows
        for glyph in cut_out(characters, alike, fonts)
        if glyph.own_chance(glyph.claim.upper())
        > max(ODDS * glyph.own_chance(glyph.claim), LEAST_CHANCE)
    ]
