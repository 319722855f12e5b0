"""Find the letters and digits that several different glyphs of one font claim to be.

One wrong entry in a map does that, and a font can be asked for only one glyph of each claim.
Reading the ink of all characters would be slow, so it is done only where widths differ, or where
a character that one would expect is missing.
"""

from collections import defaultdict

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium.native import Flags, Floats, Ints

EXPECTED = 6  # times; a letter that should come so often is hardly ever missing by chance
SAME_WIDTH = 0.02  # ems
MAX_GLYPHS = 4  # of one claim
INK_STEPS = 200  # to an em

_DIGITS, _SMALL = slice(0x30, 0x3A), slice(0x61, 0x7B)
# Of a thousand small letters in English.
_PER_THOUSAND = "82 15 28 43 127 22 20 61 70 1 6 40 24 67 75 19 1 60 63 91 28 10 16 1 16 1"
_SHARES = np.array(_PER_THOUSAND.split(), float) / 1000
_IS_PLAIN = np.array([chr(code).isalnum() for code in range(0x80)])


def twins(characters: Characters, font_ids: Ints, disputed: Flags) -> list[list[Ints]]:
    """For each such claim, the rows of each of its glyphs. `font_ids` are 0 where unknown."""
    is_asked = _IS_PLAIN.take(characters.codes, mode="clip") & (font_ids > 0)
    if not len(rows := np.flatnonzero(is_asked & level_alone(characters))):
        return []
    claims = font_ids[rows] << 7 | characters.codes[rows]
    widths = (characters.boxes[:, 2] - characters.boxes[:, 0])[rows] / characters.matrices[rows, 0]
    is_open = _are_open(claims, widths)[claims] | disputed[rows]
    if np.count_nonzero(is_open) < 2:
        return []
    return _by_ink(characters, rows[is_open], claims[is_open])


def level_alone(characters: Characters) -> Flags:
    """The characters that are set level, and not as part of a ligature."""
    chosen: Flags = (characters.matrices[:, 0] > 0) & (characters.matrices[:, 1] == 0)
    in_ligature = characters.boxes[1:, 0] == characters.boxes[:-1, 0]
    chosen[1:] &= ~in_ligature
    chosen[:-1] &= ~in_ligature
    return chosen


def _are_open(claims: Ints, widths: Floats) -> Flags:
    size = (claims.max() | 0x7F) + 1
    counts = np.bincount(claims, minlength=size)
    some_width = np.zeros(size)
    some_width[claims] = widths
    is_open = np.zeros(size, bool)
    is_open[claims[np.abs(widths - some_width[claims]) > SAME_WIDTH]] = True
    by_font, flags = counts.reshape(-1, 0x80), is_open.reshape(-1, 0x80)
    small = by_font[:, _SMALL]
    is_missed = (small == 0) & (small.sum(axis=1, keepdims=True) * _SHARES > EXPECTED)
    flags[is_missed.any(axis=1), _SMALL] = True
    flags[~by_font[:, _DIGITS].all(axis=1), _DIGITS] = True
    is_open &= counts > 1
    return is_open


def _by_ink(characters: Characters, rows: Ints, claims: Ints) -> list[list[Ints]]:
    """The ink's place tells b from d, and its foot tells n from u."""
    origins = np.column_stack([characters.boxes[rows, 0], characters.matrices[rows, 5]])
    inks = characters.ink_boxes(rows) - np.tile(origins, 2)
    inks *= INK_STEPS / np.tile(characters.matrices[rows][:, [0, 3]], 2)
    found: dict[int, list[Ints]] = defaultdict(list)
    # Each round takes one glyph of each claim, and all the rows that have its ink.
    is_first = True
    while len(rows):
        sample = np.zeros((claims.max() + 1, 4))
        sample[claims] = inks
        is_alike = np.abs(inks - sample[claims]).max(axis=1) < 1
        for claim in set((claims[~is_alike] if is_first else claims).tolist()):
            found[claim].append(rows[is_alike & (claims == claim)])
        rows, claims, inks, is_first = rows[~is_alike], claims[~is_alike], inks[~is_alike], False
        if any(len(glyphs) == MAX_GLYPHS for glyphs in found.values()):
            break
    return list(found.values())
