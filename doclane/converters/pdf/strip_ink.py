"""Tell a low picture of print from an ornament, a bar code or a button, without a model."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

# In grey levels.
DARKEST_PAPER = 190
LEAST_CONTRAST = 90

INK_SHARE = (0.08, 0.6)  # of the box round a line
LOWEST_LINE = 14  # pixels
WIDEST_GLYPH = 1.6  # times the line's height, for most; neighbours may touch
WIDEST_SPACE = 2.0  # likewise
MAX_BARS = 0.6  # of the inked columns, that are inked from top to bottom
LEAST_FORMS = 4  # widths of glyphs in a whole line; an ornament repeats one or two

Span = tuple[int, int]


def lines_of_print(grey: NDArray[Any], narrowest: float) -> list[tuple[int, int, int, int]]:
    """The boxes of its lines, if all are print and one is `narrowest` times as wide as high.

    `grey` has a margin round the picture.
    """
    paper, darkest = float(np.percentile(grey, 75)), float(grey.min())
    if paper < DARKEST_PAPER or paper - darkest < LEAST_CONTRAST:
        return []
    ink = grey < (paper + darkest) / 2 + 10
    if min(ink[0].mean(), ink[-1].mean()) > INK_SHARE[0]:
        return []  # a slice of a drawing, which goes on over and under it
    lines = []
    bands = _with_accents(_spans(ink.any(axis=1)))
    for top, bottom in bands:
        glyphs = _spans(ink[top:bottom].any(axis=0))
        left, right = glyphs[0][0], glyphs[-1][1]
        if not _are_glyphs(ink[top:bottom, left:right], glyphs):
            return []
        widest_gap = max(after[0] - before[1] for before, after in pairwise(glyphs))
        if len(bands) > 1 and widest_gap > WIDEST_SPACE * (bottom - top):
            return []  # a table, which is read as an inset
        lines.append((left, top, right, bottom))
    is_long = any(right - left > narrowest * (bottom - top) for left, top, right, bottom in lines)
    return lines if is_long else []


def _spans(inked: NDArray[Any] | np.bool_) -> list[Span]:
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _with_accents(bands: list[Span]) -> list[Span]:
    """A band that is too low for a line holds the dots or the underline of the one next to it."""
    joined = bands[:1]
    for top, bottom in bands[1:]:
        if min(bottom - top, joined[-1][1] - joined[-1][0]) < LOWEST_LINE:
            joined[-1] = joined[-1][0], bottom
        else:
            joined.append((top, bottom))
    return joined


def _are_glyphs(ink: NDArray[Any], glyphs: list[Span]) -> bool:
    height = len(ink)
    widths = [right - left for left, right in glyphs]
    forms = {round(8 * width / height) for width in widths}
    return bool(
        height >= LOWEST_LINE
        and len(glyphs) > 1
        and INK_SHARE[0] < ink.mean() < INK_SHARE[1]
        and np.median(widths) < WIDEST_GLYPH * height
        and np.count_nonzero(ink.mean(axis=0) > 0.8) < MAX_BARS * sum(widths)
        and len(forms) >= min(LEAST_FORMS, len(glyphs) // 3)
    )
