"""Find print that the recogniser passed over inside a line. It stays sure of what it did read."""

from operator import sub

import numpy as np

from doclane.engines.ocr.base import Pixels, in_grey
from doclane.scan.quads import Floats, cut_out, sizes
from doclane.scan.recognition import RecognizedLine

# In heights of the line's box.
HALF_WIDE, HALF_NARROW = 0.45, 0.25  # of a character
BAND = (0.28, 0.72)  # which underlines and dots stay out of
RIM = 0.08
BETWEEN, AT_AN_END = 0.55, 1.5  # the least unread ink; a bullet or a tick box stands at an end

LEAST_CONTRAST = 20  # grey levels
LEAST_SHARE = 0.15  # of the contrast of the line's print
FILLED = 0.3  # of the band's height; a dash takes less
EVEN = 0.9
FEWEST_CHARACTERS = 4


def has_unread_print(image: Pixels, line: RecognizedLine) -> bool:
    text, centres = line.reading.text, line.reading.centres
    if not centres or line.sideways or len(text.strip()) < FEWEST_CHARACTERS:
        return False
    width, height = map(float, sizes(line.quad))
    # Most lines end here.
    inked = [0, *(at for c, at in zip(text, centres, strict=False) if c != " "), 1]
    if max(map(sub, inked[1:], inked)) * width < (BETWEEN + 2 * HALF_NARROW) * height:
        return False
    placed = [(c, at * width) for c, at in zip(text, centres, strict=False) if not c.isspace()]
    xs = np.array([x for _, x in placed])
    halves = np.array([HALF_NARROW if c.isascii() else HALF_WIDE for c, _ in placed]) * height
    starts, ends = np.append(0, xs + halves), np.append(xs - halves, width)
    least = np.array([AT_AN_END, *[BETWEEN] * (len(xs) - 1), AT_AN_END]) * height
    gaps = np.column_stack([starts, ends, least])[ends - starts > least].round().astype(int)
    if not len(gaps):
        return False
    ink = _ink_along(in_grey(cut_out(image, line.quad)))
    return any(_is_print(ink[start:end], least) for start, end, least in gaps.tolist())


def _ink_along(grey: Pixels) -> Floats:
    """Its depth in the middle of the line, or 0. A tint or a rule reaches the rims too."""
    height, rim = len(grey), max(round(RIM * len(grey)), 1)
    depth = abs(grey - np.median(np.vstack([grey[:rim], grey[-rim:]])))
    is_ink = depth > max(LEAST_CONTRAST, LEAST_SHARE * np.percentile(depth, 98))
    band = slice(round(BAND[0] * height), round(BAND[1] * height) + 1)
    is_across = is_ink[:rim].all(axis=0) & is_ink[-rim:].all(axis=0)
    is_inked = (is_ink[band].mean(axis=0) > FILLED) & ~is_across
    is_inked &= np.ptp(depth[band], axis=0) > (1 - EVEN) * depth[band].max(axis=0)  # or a tint
    return np.where(is_inked, depth[band].mean(axis=0), 0)


def _is_print(ink: Floats, least_width: int) -> bool:
    """The swatch of a legend, or a shaded cell, is even."""
    inked = ink[ink > 0]
    if len(inked) <= least_width:
        return False
    weak, strong = np.percentile(inked, (25, 75))
    return bool(weak < EVEN * strong)
