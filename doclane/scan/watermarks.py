"""Lift a watermark of one tone that lines of print run across.

It would be read as letters, and taken for a picture that holds the text. The tint of a table's row
or a panel is told from it by its text, which lies wholly on it.
"""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, in_grey, resized
from doclane.scan.pixels import crop, patches_of

# In grey levels.
LEAST_DEPTH = 25
SAME_TONE = 20
DARKEST = 80
# In ems.
STROKE = 0.2  # that of print is thinner
WIDE, TALL = 0.45, 2.0
WIDEST = 8
LINE, LONG_LINE = 1.7, 4
LARGER_THAN_PRINT = 1.2

CROSSED = (0.03, 0.7)  # of a line's box
MOST_TINTED = 0.5  # of the lines round it
SHARP = 0.7  # of its depth, by which the tone changes at its edge
FEWEST_LINES = 3
REACH = 0.4  # of its size, round its wide strokes, in which it may have thin ones
MOST_PIXELS = 40_000_000


def watermark_shade(image: Pixels, texts: Sequence[Box], em: float) -> Pixels | None:
    """How much light it lets through at each pixel, of 255. All in pixels."""
    lines = [line for box in texts if box.width > LONG_LINE * em for line in _rows(box, em)]
    if len(lines) < FEWEST_LINES or len(image) * image.shape[1] > MOST_PIXELS:
        return None
    image = np.ascontiguousarray(image)
    bare = _closed(grey := in_grey(image), STROKE * em)
    if not (found := _wide_strokes(bare, lines, em)):
        return None
    area, tone, paper = found
    if not _is_on_paper(grey, [line for line in lines if line.shared_area(area)], tone, paper):
        return None
    area = area.padded(REACH * max(area.width, area.height))
    part, shade = crop(image, area), np.full_like(image, 255)
    seen = crop(grey, area)
    is_wide = _large_parts(crop(bare, area), tone, STROKE * em, LARGER_THAN_PRINT * em)
    # The grey rims of print are thinner still.
    is_thin = _large_parts(seen, tone, 0, em / 2) | _pale_letters(seen, tone, paper, em)
    is_pure = is_wide & (abs(seen - np.int16(tone)) < SAME_TONE)
    if not is_pure.any():
        return None
    # Under print, it is taken to be no darker than elsewhere.
    colour = np.median(part[is_pure][::7], axis=0).astype(np.uint8)
    for where, ground in ((is_thin, part), (is_wide, _closed(part, STROKE * em))):
        light = cv2.convertScaleAbs(np.maximum(ground, colour), alpha=255 / paper)
        crop(shade, area)[where] = np.minimum(crop(shade, area)[where], light[where])
    return shade


def _rows(box: Box, em: float) -> list[Box]:
    """The box may be that of a paragraph or a cell."""
    edges = np.linspace(box.top, box.bottom, max(round(box.height / (LINE * em)), 1) + 1).tolist()
    return [box._replace(top=top, bottom=bottom) for top, bottom in pairwise(edges)]


def _large_parts(grey: Pixels, tone: int, stroke: float, size: float) -> NDArray[np.bool_]:
    found = np.zeros(grey.shape, np.uint8)
    is_toned = (abs(grey - np.int16(tone)) < SAME_TONE).view(np.uint8)
    for box, own in patches_of(cv2.morphologyEx(is_toned, cv2.MORPH_OPEN, _square(stroke))):
        if max(box.width, box.height) > size:
            crop(found, box)[own] = 1
    return cv2.dilate(found, _square(max(stroke, 5))) > 0


def _pale_letters(grey: Pixels, tone: int, paper: int, em: float) -> NDArray[np.bool_]:
    """They have nothing as dark as print in them."""
    found = np.zeros(grey.shape, np.uint8)
    for box, own in patches_of((grey < paper - LEAST_DEPTH).view(np.uint8)):
        is_pale = crop(grey, box)[own].min() > tone - 1.5 * SAME_TONE
        if is_pale and min(box.width, box.height) > em / 2:
            crop(found, box)[own] = 1
    return cv2.dilate(found, _square(3)) > 0


def lifted(image: Pixels, shade: Pixels) -> Pixels:
    return cv2.divide(np.ascontiguousarray(image), shade, scale=255)


def _wide_strokes(bare: Pixels, lines: Sequence[Box], em: float) -> tuple[Box, int, int] | None:
    """The box round them, their tone and that of the paper. `bare` is without its print."""
    scale = min(10 / em, 1)
    small, em = resized(bare, bare.shape[1] * scale, len(bare) * scale), em * scale
    lines, paper = [box.scaled(scale) for box in lines], _closed(small, WIDEST * em)
    is_dark = (cv2.subtract(paper, small) > LEAST_DEPTH) & (small > DARKEST)
    wide = cv2.morphologyEx(is_dark.view(np.uint8), cv2.MORPH_OPEN, _square(WIDE * em))
    marks, boxes = np.zeros_like(is_dark), []
    for box, own in patches_of(wide):
        if box.height > TALL * em and own.mean() < 0.9:  # a column's tint fills its box
            crop(marks, box)[...] |= own
            boxes += [box] * any(box.shared_area(line) > 0 for line in lines)
    shares = (part.mean() for line in lines if (part := crop(marks, line)).size)
    if not boxes or sum(CROSSED[0] < share < CROSSED[1] for share in shares) < FEWEST_LINES:
        return None
    area = Box.around(boxes)
    tones = crop(small, area)[crop(marks, area)].astype(np.int16)
    tone = int(np.median(tones))
    if (abs(tones - tone) < SAME_TONE).mean() < 0.7:  # a photograph
        return None
    ground = int(np.median(crop(paper, area)))
    rim = cv2.morphologyEx(marks.view(np.uint8), cv2.MORPH_GRADIENT, _square(3)) > 0
    steps = crop(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, _square(5)), area)[crop(rim, area)]
    if np.median(steps) < SHARP * (ground - tone):  # a shadow, as in the fold of a book
        return None
    return area.scaled(1 / scale), tone, ground


def _is_on_paper(grey: Pixels, lines: Sequence[Box], tone: int, paper: int) -> bool:
    """Between light letters on a tint, the tint would pass for a watermark."""
    grounds = [np.percentile(part, 70) for line in lines if (part := crop(grey, line)).size]
    tinted = sum(ground < (tone + paper) / 2 for ground in grounds)
    return bool(
        tinted < MOST_TINTED * len(grounds) and _darkest(grey, lines) < tone - 2 * SAME_TONE
    )


def _darkest(grey: Pixels, lines: Sequence[Box]) -> float:
    """The print of most lines."""
    return float(
        np.percentile([part.min() for line in lines if (part := crop(grey, line)).size], 70)
    )


def _closed(image: Pixels, side: float) -> Pixels:
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, _square(side))


def _square(side: float) -> Pixels:
    return np.ones((max(round(side), 3) | 1,) * 2, np.uint8)
