"""Find the characters that several different glyphs of one font claim to be.

One wrong entry in a map does that, and a font can be asked for only one glyph of each claim.
Reading the ink of all characters would be slow, so it is done only where widths differ, or where
a character that one would expect is missing.
"""

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium.native import Flags, Floats, Ints

EXPECTED = 6  # times; a letter that should come so often is hardly ever missing by chance
SAME_WIDTH = 0.02  # ems
MAX_GLYPHS = 32  # of one claim
LATIN_CODES = 0x180
INK_STEPS = 200  # to an em

_DIGITS, _SMALL = slice(0x30, 0x3A), slice(0x61, 0x7B)
# Of a thousand small letters in English.
_PER_THOUSAND = "82 15 28 43 127 22 20 61 70 1 6 40 24 67 75 19 1 60 63 91 28 10 16 1 16 1"
_SHARES = np.array(_PER_THOUSAND.split(), float) / 1000


def twins(characters: Characters, font_ids: Ints, disputed: Flags) -> list[Ints]:
    """The rows of each such glyph. `font_ids` are 0 where unknown."""
    is_asked = (font_ids > 0) & level_alone(characters)
    is_open = disputed & is_asked
    if len(rows := np.flatnonzero(is_asked & (characters.codes < LATIN_CODES))):
        claims = font_ids[rows] * LATIN_CODES + characters.codes[rows]
        widths = (characters.boxes[:, 2] - characters.boxes[:, 0])[rows]
        is_open[rows] |= _are_open(claims, widths / characters.matrices[rows, 0])[claims]
    return by_glyph(characters, font_ids, np.flatnonzero(is_open), only_twins=True)


def level_alone(characters: Characters) -> Flags:
    """The characters that are set level, and not as part of a ligature."""
    chosen: Flags = (characters.matrices[:, 0] > 0) & (characters.matrices[:, 1] == 0)
    return chosen & ~in_ligatures(characters)


def in_ligatures(characters: Characters) -> Flags:
    boxes, found = characters.boxes, np.zeros(len(characters), bool)
    found[1:] = (boxes[1:, 0] == boxes[:-1, 0]) & (boxes[1:, 1] == boxes[:-1, 1])
    found[:-1] |= found[1:].copy()
    return found


def _are_open(claims: Ints, widths: Floats) -> Flags:
    size = (claims.max() // LATIN_CODES + 1) * LATIN_CODES
    counts = np.bincount(claims, minlength=size)
    some_width = np.zeros(size)
    some_width[claims] = widths
    is_open = np.zeros(size, bool)
    is_open[claims[np.abs(widths - some_width[claims]) > SAME_WIDTH]] = True
    by_font, flags = counts.reshape(-1, LATIN_CODES), is_open.reshape(-1, LATIN_CODES)
    small = by_font[:, _SMALL]
    is_missed = (small == 0) & (small.sum(axis=1, keepdims=True) * _SHARES > EXPECTED)
    flags[is_missed.any(axis=1), _SMALL] = True
    flags[~by_font[:, _DIGITS].all(axis=1), _DIGITS] = True
    is_open &= counts > 1
    return is_open


def by_glyph(
    characters: Characters, font_ids: Ints, rows: Ints, only_twins: bool = False
) -> list[Ints]:
    """Level characters by font, claim and ink. Its place tells b from d, and its foot n from u."""
    if not len(rows):
        return []
    claims = np.unique(font_ids[rows] << 21 | characters.claims[rows], return_inverse=True)[1]
    origins = np.column_stack([characters.boxes[rows, 0], characters.matrices[rows, 5]])
    inks = characters.ink_boxes(rows) - np.tile(origins, 2)
    inks *= INK_STEPS / np.tile(characters.matrices[rows][:, [0, 3]], 2)
    found = []
    # Each round takes one glyph of each claim, and all the rows that have its ink.
    for done in range(MAX_GLYPHS):
        sample = np.zeros((claims.max() + 1, 4))
        sample[claims] = inks
        is_alike = np.abs(inks - sample[claims]).max(axis=1) < 1
        taken = claims[~is_alike] if only_twins and not done else claims
        found += [rows[is_alike & (claims == claim)] for claim in np.unique(taken)]
        rows, claims, inks = rows[~is_alike], claims[~is_alike], inks[~is_alike]
        if not len(rows):
            break
    return found
