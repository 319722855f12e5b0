"""Single glyphs that nobody sees. A translation must neither show them nor make way for them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.geometry import placed
from doclane.operations.translate.pdf.glyphs import Bar, Glyph
from doclane.operations.translate.pdf.space import Space

STRAY_SIZE = 0.6  # of the letter over it
MOST_STRAYS = 2  # on one baseline
# In points.
NARROWEST = 1.0
SMALLEST_BOX = 4.0
LARGE = 16.0


def hide_blacked_out(
    glyphs: Sequence[Glyph], bars: Sequence[Bar], ink: Space, viewer: Frame
) -> None:
    """Words under a filled box would come to light when their sentence moves."""
    filled = [bar.box for bar in bars if bar.path and bar.path.operator not in "Ss"]
    filled = [box for box in filled if min(box[2] - box[0], box[3] - box[1]) > SMALLEST_BOX]
    for turns in {g.turns for g in glyphs if g.turns is not None} if filled else ():
        upright = [glyph for glyph in glyphs if glyph.turns == turns and glyph.visible]
        xs, ys = np.reshape([glyph.centre for glyph in upright], (-1, 2)).T
        matrix, seen = Frame(viewer.crop, turns).matrix, ink.turned(turns - viewer.turns)
        is_under = np.zeros(len(upright), bool)
        for left, top, right, bottom in (placed(box, matrix) for box in filled):
            is_under |= (xs > left) & (xs < right) & (ys > top) & (ys < bottom)
        for glyph in (upright[at] for at in np.flatnonzero(is_under)):
            left, _, right, _ = box = glyph.box
            # A neighbour's ink may reach into its box.
            inner = box._replace(left=left + box.width / 5, right=right - box.width / 5)
            if inner.width > NARROWEST / 2 and _has_no_ink(seen, glyph, inner):
                glyph.visible, glyph.is_cut_off = False, True


def _has_no_ink(seen: Space, glyph: Glyph, inner: Box) -> bool:
    """A mark such as a comma stands at one side of its box."""
    return seen.is_free(inner if glyph.text.isalnum() and inner.width > NARROWEST else glyph.box)


def without_strays(glyphs: list[Glyph]) -> list[Glyph]:
    """A small letter or two that a large one is printed over go wherever that one goes."""
    counts = Counter(round(glyph.baseline) for glyph in glyphs)
    large = [(at, glyph) for at, glyph in enumerate(glyphs) if glyph.size >= LARGE]
    strays = set()
    for at, glyph in enumerate(glyphs):
        if counts[round(glyph.baseline)] <= MOST_STRAYS and not glyph.math:
            over = next((g for later, g in large if later > at and _hides(g, glyph)), None)
            if over:
                over.twins = (glyph, *over.twins)
                strays.add(glyph)
    return [glyph for glyph in glyphs if glyph not in strays] if strays else glyphs


def _hides(glyph: Glyph, stray: Glyph) -> bool:
    return (
        stray.size < STRAY_SIZE * glyph.size
        and glyph.turns == stray.turns
        and glyph.visible
        and not glyph.math
        and glyph.text.isalpha()
        and glyph.box.encloses(stray.box)
    )
