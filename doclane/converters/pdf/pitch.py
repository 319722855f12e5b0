"""Tell a font for code by the widths of its letters, where it has no name to tell it by."""

import numpy as np

from doclane.converters.pdf.characters import FIRST_CJK, Characters
from doclane.converters.pdf.fonts import UNNAMED

SAME_WIDTH = 0.08  # the ink of an "m" may stand out a little
MIN_EVEN = 0.9  # share of a font's characters

# Digits are of one width in any font. It takes letters of both these kinds to show a pitch.
_NARROW = frozenset(map(ord, "fijlrtI"))
_BROAD = frozenset(map(ord, "abdghmnopquwABCDEGHMNOPRSTUW"))


def mark_fixed_pitch(characters: Characters) -> None:
    for style_id, style in enumerate(characters.styles):
        if style.font == UNNAMED and _has_fixed_pitch(characters, style_id):
            characters.styles[style_id] = style._replace(mono=True)


def _has_fixed_pitch(characters: Characters, style_id: int) -> bool:
    """The Latin letters of a Chinese font have one too, and are no code."""
    rows = np.flatnonzero(characters.style_ids == style_id)
    codes = set(characters.codes[rows].tolist())
    if len(codes & _NARROW) < 2 or len(codes & _BROAD) < 2 or max(codes) >= FIRST_CJK:
        return False
    boxes, (across, up) = characters.boxes[rows], np.abs(characters.matrices[rows, :2].T)
    widths = np.where(across >= up, boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
    widths /= characters.sizes[rows]
    usual = np.median(widths)
    is_even = np.abs(widths - usual) < SAME_WIDTH * usual
    is_narrow = np.isin(characters.codes[rows], [*_NARROW])
    return bool(is_even.mean() > MIN_EVEN and is_even[is_narrow].all())
