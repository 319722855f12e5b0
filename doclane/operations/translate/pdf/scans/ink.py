"""Tell the print in a box from the paper, and from rules, seals and signatures that cross it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels
from doclane.scan.pixels import crop

Mask = NDArray[np.bool_]

# Of 255.
LEAST_CONTRAST = 22
COLOURED = 35  # between a dot's channels, beyond the paper's own tint
# In ems.
SURROUNDINGS = 1.6
SLACK = 0.2  # by which a letter may stand out of its box
RULE = 2.3
FLAT = 0.2
TALLEST_LETTER = 1.5
LOOSE_LEADING = 1.6

LEAST_SEEN = 0.02  # print beside a watermark, to the area of that
LEAST_BLACK = 0.2  # of the ink, for the print to be black and what is coloured a pen's or a seal's


class Watermark(NamedTuple):
    """In the pixels of the page."""

    zone: Mask  # where it and the print cannot be told apart
    spared: Mask  # rules, and whatever is not to be translated


@dataclass(frozen=True)
class Ink:
    """A part of a page's picture, round one box of text."""

    corner: tuple[int, int]  # of the part, in the page's pixels
    pixels: Pixels
    paper: NDArray[np.int16]  # its colour in the box
    print: Mask
    other: Mask  # ink that is to stay
    wiped: Mask  # a watermark in the box, with the print in it

    @property
    def colour(self) -> tuple[float, ...]:
        """That of the strokes' cores, since their rims are mixed with paper."""
        dots = self.pixels[self.print].astype(np.int16)
        strength = abs(dots - self.paper).sum(axis=1)
        core = dots[strength >= np.percentile(strength, 94)]
        return tuple(round(float(level) / 255, 2) for level in np.median(core, axis=0))


def find_ink(
    page: Pixels, box: Box, em: float, figures: Sequence[Box], watermark: Watermark | None
) -> Ink | None:
    """All in pixels. `em` need not be more than a guess."""
    around = Box(*(max(round(edge), 0) for edge in box.padded(SURROUNDINGS * em)))
    pixels = np.ascontiguousarray(crop(page, around))
    box = _within(box, around)
    if not crop(pixels, box).size:
        return None
    zone = np.zeros(pixels.shape[:2], bool)
    wiped, seen = zone.copy(), pixels
    if watermark and (zone := crop(watermark.zone, around)).any():
        crop(wiped, box.padded(SLACK * em))[...] = True
        wiped &= zone & ~crop(watermark.spared, around)
        seen = np.where(zone[..., None], _paper_beside(pixels, zone), pixels)
    ink = _strokes(seen, box, em) & ~zone
    pen = _pen_and_seals(seen, ink, box, em)
    letters = ink & ~pen & ~_rules(ink & ~pen, em)
    for figure in (_within(figure, around) for figure in figures if not pen.any()):
        if not figure.holds_centre(box):
            crop(letters, figure)[...] = False
    printed = _letters_in(letters, box, em)
    corner = int(around.left), int(around.top)
    if printed.sum() < LEAST_SEEN * wiped.sum():
        printed |= _stripes(wiped, box, em)
    if not printed.any():
        return None
    bare = crop(seen, box)[~crop(ink, box)]
    paper = np.median(bare[::4], axis=0).astype(np.int16) if len(bare) else _paper(pixels)
    return Ink(corner, pixels, paper, printed, (ink | pen | zone) & ~printed & ~wiped, wiped)


def has_fraction(ink: Ink, em: float) -> bool:
    """Whether a bar has print close over it and under it."""
    dots = (ink.print | ink.other).view(np.uint8)
    stats = cv2.connectedComponentsWithStats(dots)[2][1:]
    is_bar = (stats[:, cv2.CC_STAT_WIDTH] > 0.85 * em) & (stats[:, cv2.CC_STAT_HEIGHT] < FLAT * em)
    rows, tops = np.flatnonzero(ink.print.any(axis=1)), stats[:, cv2.CC_STAT_TOP]
    is_bar &= (tops > rows[0]) & (tops < rows[-1])  # not that of a displayed formula nearby
    for left, top, width, height, _ in stats[is_bar].tolist():
        foot, reach = top + height, round(1.1 * em)
        over = dots[max(top - reach, 0) : top, left : left + width].max(axis=1, initial=0)[::-1]
        under = dots[foot : foot + reach, left : left + width].max(axis=1, initial=0)
        is_close = over[: round(0.45 * em)].any() and under[: round(0.4 * em)].any()
        # A stroke of an ideograph is no wider than an em, and has less ink round it.
        least = 0.35 if width > 1.1 * em else 0.62
        if is_close and min(over.sum(), under.sum()) > least * em:
            return True
    return False


def grown(mask: Mask, dots: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * dots + 1,) * 2, np.uint8)) > 0


def _within(box: Box, around: Box) -> Box:
    x, y = around[:2]
    return Box(box.left - x, box.top - y, box.right - x, box.bottom - y)


def _paper(pixels: Pixels) -> NDArray[np.int16]:
    paper: NDArray[np.int16] = np.median(pixels[::3, ::3], axis=(0, 1)).astype(np.int16)
    return paper


def _paper_beside(pixels: Pixels, zone: Mask) -> Pixels:
    rest = pixels[~zone] if zone.mean() < 0.9 else pixels.reshape(-1, 3)
    paper: Pixels = np.percentile(rest[::5], 75, axis=0).astype(np.uint8)
    return paper


def _stripes(wiped: Mask, box: Box, em: float) -> Mask:
    """They stand for lines of which a watermark leaves too little to be measured."""
    found, count = np.zeros_like(wiped), max(round(box.height / (LOOSE_LEADING * em)), 1)
    for at in range(count):
        middle = box.top + (at + 0.5) * box.height / count
        crop(found, box._replace(top=middle - 0.45 * em, bottom=middle + 0.45 * em))[...] = True
    return found & wiped


def _strokes(pixels: Pixels, box: Box, em: float) -> Mask:
    """What is thinner than a letter and stands out from what is round it, darker or lighter."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    low, middle, high = np.percentile(crop(grey, box), (2, 50, 98))
    is_light = high - middle > 1.5 * (middle - low)
    kernel = np.ones((max(round(0.7 * em), 3) | 1,) * 2, np.uint8)
    contrast = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT, kernel)
    level, _ = cv2.threshold(crop(contrast, box), 0, 255, cv2.THRESH_OTSU)
    return contrast > max(0.8 * level, LEAST_CONTRAST)


def _pen_and_seals(pixels: Pixels, ink: Mask, box: Box, em: float) -> Mask:
    """Coloured marks over black print. A coloured word is no taller than its line."""
    tint = pixels.astype(np.int16) - _paper(crop(pixels, box))
    red, green, blue = tint[..., 0], tint[..., 1], tint[..., 2]
    most = np.maximum(np.maximum(red, green), blue)
    coloured: Mask = most - np.minimum(np.minimum(red, green), blue) > COLOURED
    black = crop(ink & ~coloured, box).sum()
    if not coloured.any() or black < LEAST_BLACK * crop(ink, box).sum():
        return np.zeros_like(ink)
    reach = max(round(0.06 * em), 1)
    stats = cv2.connectedComponentsWithStats(grown(coloured, reach).view(np.uint8))[2]
    is_tall = stats[:, cv2.CC_STAT_HEIGHT] - 2 * reach > TALLEST_LETTER * em
    is_tall[0] = False
    marks = np.zeros_like(ink)
    for left, top, width, height, _ in stats[is_tall].tolist():
        marks[top : top + height, left : left + width] = True  # with the letters inside a seal
    return marks & coloured


def _rules(ink: Mask, em: float) -> Mask:
    """Straight strokes, and rows of flat scraps: a rule that is dotted or has faded."""
    dots, length = ink.view(np.uint8), round(RULE * em) | 1
    _, labels, stats, _ = cv2.connectedComponentsWithStats(dots)
    is_flat = stats[:, cv2.CC_STAT_HEIGHT] < FLAT * em
    is_flat[0] = False
    flat = grown(is_flat[np.asarray(labels, np.int32)], 1).view(np.uint8)
    scraps = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, np.ones((1, round(0.4 * em) | 1), np.uint8))
    # A rule that wavers is straight once it is thickened. The stems of letters are left out.
    stems = cv2.morphologyEx(dots, cv2.MORPH_OPEN, np.ones((round(0.3 * em) | 1, 1), np.uint8))
    wavering = cv2.dilate(cv2.subtract(dots, stems), np.ones((3, 1), np.uint8))
    found, across = np.zeros_like(ink), (1, length)
    for marks, shape in ((dots, across), (dots, (length, 1)), (scraps, across), (wavering, across)):
        line = np.ones(shape, np.uint8)
        found |= cv2.morphologyEx(marks, cv2.MORPH_OPEN, line, borderValue=0) > 0
    return grown(found, 1)


def _letters_in(ink: Mask, box: Box, em: float) -> Mask:
    """The patches whose middle is in the box, but for those that reach far out, as a flourish."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    left, top, width, height = stats[:, :4].T
    x, y, near = left + width / 2, top + height / 2, box.padded(SLACK * em / 2)
    is_own = (x > near.left) & (x < near.right) & (y > near.top) & (y < near.bottom)
    far = box.padded(2 * SLACK * em)
    is_own &= (height < TALLEST_LETTER * em) | ((top > far.top) & (top + height < far.bottom))
    is_own[0] = False
    found: Mask = is_own[labels]
    return found
