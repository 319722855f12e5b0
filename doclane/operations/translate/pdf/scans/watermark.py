"""Find a watermark that is dark enough to run into the print of a scan.

Print cannot be picked out of it, so both are covered wherever a block's text stands. A seal or a
signature, which must stay, is small. Several in a row or a column are not, but they are of thin
strokes, stand clear of the running text, and do not slant as one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels
from doclane.operations.translate.pdf.scans.ink import Mask, Watermark, grown
from doclane.scan.pixels import crop, patches_of

CONTRAST = 45  # of 255
# In ems.
WIDEST_STROKE = 4
TALLER_THAN_PRINT = 1.8
RULE, RULE_THICKNESS = 7, 0.25
JOINED = 1.2  # round each of its letters
TOUCHED = 1.0  # round its ink, where letters of the print may be broken or joined to it
PEN = 0.3  # no stroke of a pen or of a seal's ring is as wide
PROSE_WIDTH, PROSE_HEIGHT = 20, 2.5  # of the running text that it crosses
# Of the page's shorter side. A seal is a fifth of it.
LEAST_LENGTH, LEAST_TILE = 0.45, 0.12
TILES = 5
RED_SHARE = 0.01
WIDE_SHARE = 0.3  # of its ink; the star of a seal has less
SLANTS, SAME_SLANT = (20, 70), 4  # degrees
LONG = 2.2  # times as long as wide


class _Group(NamedTuple):
    """Large marks that stand close together."""

    box: Box
    area: Mask  # round its ink, in the box
    length: float  # as a share of the page's shorter side
    slant: float | None  # in degrees, if it is long and neither level nor upright
    is_plain: bool  # a watermark by its wide strokes, or by the text that it crosses


def find_watermark(
    page: Pixels, texts: Sequence[Box], others: Sequence[Box], em: float
) -> Watermark | None:
    """`texts` are the boxes to be translated, and `others` those that stay. All in pixels."""
    grey = cv2.blur(cv2.cvtColor(np.ascontiguousarray(page), cv2.COLOR_RGB2GRAY), (2, 2))
    ink = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, _square(WIDEST_STROKE * em)) > CONTRAST
    straight = _opened(ink, 1, RULE * em) | _opened(ink, RULE * em, 1)
    marks = np.zeros_like(ink)
    known = [box.padded(em / 2) for box in (*texts, *others)]
    for box, own in patches_of((ink & ~grown(straight, 1)).view(np.uint8)):
        if box.height > TALLER_THAN_PRINT * em and not any(k.encloses(box) for k in known):
            crop(marks, box)[...] |= own > 0
    marks &= _in_large_groups(marks, texts, em)
    if not marks.any():
        return None
    spared = grown(straight & ~_opened(ink, RULE_THICKNESS * em, RULE_THICKNESS * em), 1)
    for box in others:
        if not any(box.holds_centre(text) for text in texts):
            crop(spared, box)[...] = True
    return Watermark(grown(marks, round(TOUCHED * em)), spared)


def is_watermark_like(page: Pixels, figure: Box, texts: Sequence[Box]) -> bool:
    """It runs into text, and has none of the red of a seal."""
    if not any(figure.shared_area(text) for text in texts):
        return False
    dots = crop(page, figure).astype(np.int16)
    return bool(dots.size and (dots[..., 0] - dots[..., 1] > 2 * CONTRAST).mean() < RED_SHARE)


def _in_large_groups(marks: Mask, texts: Sequence[Box], em: float) -> Mask:
    """One that is long, or many that are alike, and on the text."""
    found, reach, side = np.zeros_like(marks), round(JOINED * em), min(marks.shape)
    on_text = np.zeros_like(marks)
    for box in texts:
        crop(on_text, box)[...] = crop(marks, box)
    if not on_text.any():
        return found
    prose = np.zeros_like(marks)
    for box in (box for box in texts if box.width > PROSE_WIDTH * em):
        crop(prose, box)[...] = True
    groups = []
    for box, own in patches_of(grown(marks, reach).view(np.uint8)):
        if (crop(on_text, box) & own).sum() > em * em:
            ink, length = crop(marks, box) & own, (max(box.width, box.height) - 2 * reach) / side
            is_plain = _is_plain(ink, crop(prose, box), em)
            groups.append(_Group(box, own, length, _slant(ink), is_plain))
    long = [g for g in groups if g.length > LEAST_LENGTH and (g.is_plain or g.slant is not None)]
    for group in (*long, *_tiles(groups)):
        crop(found, group.box)[...] |= group.area
    return found


def _is_plain(ink: Mask, prose: Mask, em: float) -> bool:
    is_wide = _opened(ink, PEN * em, PEN * em).sum() > WIDE_SHARE * ink.sum()
    return bool(is_wide or (ink & prose).any(axis=1).sum() > PROSE_HEIGHT * em)


def _slant(ink: Mask) -> float | None:
    spreads, axes = np.linalg.eigh(np.cov(np.nonzero(ink)))
    down, across = axes[:, 1]
    slant = (math.degrees(math.atan2(down, across)) + 90) % 180 - 90
    return (
        slant if spreads[1] > LONG**2 * spreads[0] and SLANTS[0] < abs(slant) < SLANTS[1] else None
    )


def _tiles(groups: Sequence[_Group]) -> list[_Group]:
    """Once enough are sure to be tiles, those that the print has broken up are taken too."""
    large = [group for group in groups if group.length > LEAST_TILE]
    slants = [group.slant for group in large if group.slant is not None]
    alike = max((sum(abs(a - b) < SAME_SLANT for b in slants) for a in slants), default=0)
    return large if max(alike, sum(group.is_plain for group in large)) >= TILES else []


def _square(side: float) -> Pixels:
    return np.ones((round(side) | 1,) * 2, np.uint8)


def _opened(ink: Mask, height: float, width: float) -> Mask:
    kernel = np.ones((round(height) | 1, round(width) | 1), np.uint8)
    return cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, kernel, borderValue=0) > 0
