"""Find a watermark that is dark enough to run into the print of a scan.

Print cannot be picked out of it, so both are covered wherever a block's text stands. A seal or a
signature, which must stay, is told from it by being small.
"""

from collections.abc import Sequence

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
# Of the page's shorter side. A seal is a fifth of it.
LEAST_LENGTH, LEAST_TILE = 0.45, 0.12
TILES = 5
RED_SHARE = 0.01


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
    groups = [
        (box, own > 0, (max(box.width, box.height) - 2 * reach) / side)
        for box, own in patches_of(grown(marks, reach).view(np.uint8))
        if (crop(on_text, box) & (own > 0)).sum() > em * em
    ]
    is_tiled = sum(length > LEAST_TILE for _, _, length in groups) >= TILES
    for box, own, length in groups:
        crop(found, box)[...] |= own & (length > (LEAST_TILE if is_tiled else LEAST_LENGTH))
    return found


def _square(side: float) -> Pixels:
    return np.ones((round(side) | 1,) * 2, np.uint8)


def _opened(ink: Mask, height: float, width: float) -> Mask:
    kernel = np.ones((round(height) | 1, round(width) | 1), np.uint8)
    return cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, kernel, borderValue=0) > 0
