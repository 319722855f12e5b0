"""Text that is printed across other text. It stays as it is, and new text may cross it too."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import numpy as np

from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.glyphs import Glyph

LARGE = 1.8  # times the page's usual size
FEWEST_COVERED = 6  # glyphs


def watermarks(glyphs: Sequence[Glyph], viewer: Frame) -> list[list[Glyph]]:
    """Large or slanted glyphs of one look, where other glyphs lie within their boxes."""
    usual = median(glyph.size for glyph in glyphs) if glyphs else 0
    looks: dict[object, list[Glyph]] = {}
    plain = []
    for glyph in glyphs:
        if glyph.turns is None or (glyph.size > LARGE * usual and not glyph.math):
            looks.setdefault((glyph.font, round(glyph.size), glyph.paint), []).append(glyph)
        elif glyph.turns == viewer.turns:
            plain.append(glyph)
    if not (looks and plain):
        return []
    xs, ys = np.array([glyph.centre for glyph in plain]).T

    def covered(glyph: Glyph) -> int:
        left, top, right, bottom = Frame(viewer.crop, glyph.turns or 0).turn_box(glyph.box, viewer)
        return int(((xs > left) & (xs < right) & (ys > top) & (ys < bottom)).sum())

    groups = (group for group in looks.values() if not _are_drop_capitals(group))
    return [group for group in groups if sum(map(covered, group)) >= FEWEST_COVERED]


def _are_drop_capitals(glyphs: Sequence[Glyph]) -> bool:
    """Each stands alone. The box of one reaches into the line below it."""
    is_alone = all(math.dist(a.centre, b.centre) > 1.5 * a.size for a, b in pairwise(glyphs))
    return is_alone and all(glyph.turns is not None and glyph.text.isupper() for glyph in glyphs)
