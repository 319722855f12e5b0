"""Find a blurred word or number among sharp print. The recogniser passes over it, and is sure."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels
from doclane.scan.pixels import crop, patches_of
from doclane.scan.quads import bounds, sizes
from doclane.scan.recognition import RecognizedLine

LEAST_CONTRAST = 30  # grey levels; what is fainter may be the back of the sheet
BLACK = 50  # no blur of print is as dark
SOFT = 0.62  # the steepest edge of a blur over its depth, as a share of that of print
GUESSED = 0.8  # the doubt in a line, summed over its characters
LONG_LINE = 12  # ems
FADED = 0.6  # of its strength, just beyond it
# In heights of a usual line's box.
HEIGHTS = (0.35, 1.2)
WIDTHS = (0.55, 6)
TWO_LINES = 2.1
SAME_ROW, SAME_MARGIN = 0.3, 0.5


def blurs(grey: Pixels, ink: Pixels, lines: Sequence[Box], usual: float) -> Iterator[Box]:
    """`ink` is how much darker each pixel is than its paper, and `lines` are what was read."""
    near = np.ones((5, 5), np.uint8)
    edges = cv2.dilate(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, near[:3, :3]), near)
    depth, is_ink = cv2.dilate(ink, near), ink > LEAST_CONTRAST * 2 // 3
    printed = np.zeros_like(is_ink)
    for line in lines:
        crop(printed, line)[...] = crop(is_ink, line)
    if not printed.any():
        return
    steepness = float(np.median(edges[printed] / depth[printed]))
    is_soft = is_ink & (edges < depth * np.float32(SOFT * steepness))
    for box, own in patches_of(is_soft.view(np.uint8), WIDTHS[0] * usual):
        fits = HEIGHTS[0] <= box.height / usual <= HEIGHTS[1] and box.width <= WIDTHS[1] * usual
        is_solid = fits and own.mean() > 0.6 and crop(ink, box).max() > LEAST_CONTRAST
        is_solid = is_solid and crop(grey, box).min() > BLACK
        if is_solid and _fades(ink, box) and any(stands_with(box, line, usual) for line in lines):
            yield box


def _fades(ink: Pixels, box: Box) -> bool:
    """Upwards and downwards. The inside of a tint or a punched hole has no edges either."""
    rims = (box._replace(top=y - 2, bottom=y + 2) for y in (box.top - 2, box.bottom + 2))
    strength = crop(ink, box).mean()
    return all((rim := crop(ink, part)).size and rim.mean() < FADED * strength for part in rims)


def stands_with(box: Box, line: Box, usual: float) -> bool:
    """In its row, or at its margin."""
    in_row = abs(box.centre[1] - line.centre[1]) < SAME_ROW * usual
    return (
        in_row or min(abs(box.left - line.left), abs(box.right - line.right)) < SAME_MARGIN * usual
    )


def is_read(box: Box, lines: Sequence[RecognizedLine]) -> bool:
    """Whether characters were surely read over most of its width."""
    for line in lines:
        text, confidence, centres, _ = line.reading
        if (1 - confidence) * len(text) > GUESSED:
            continue
        if not (place := bounds(line.quad)).shared_area(box) > box.area / 4:
            continue
        if not centres or line.sideways:
            return True
        xs = place.left + np.array(centres) * place.width
        is_inside = (xs > box.left) & (xs < box.right) & [not c.isspace() for c in text]
        pitch = float(np.median(np.diff(xs))) if len(xs) > 1 else place.height
        if is_inside.sum() * pitch > box.width / 2:
            return True
    return False


def holds_another_line(line: RecognizedLine, usual: float) -> bool:
    """Its box is far taller than its letters, as where a watermark joins two lines."""
    width, height = map(float, sizes(line.quad))
    text = line.reading.text.strip()
    ems = sum(0.5 if character.isascii() else 1 for character in text)
    return ems >= LONG_LINE and height > TWO_LINES * usual and height > 2.6 * width / ems
