"""Measure how the lines of a page bend, as in a photo of an open book, and straighten them."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, in_grey, resized
from doclane.scan.bend import Bend
from doclane.scan.pixels import crop

Grid = NDArray[np.float32]

EM = 6  # cells of the working copy
LEAST_CONTRAST = 22  # of 255
LEAST_MARK = 5  # pixels
EM_OF_A_MARK = 1.3
# In ems.
BAND = (0.6, 0.25)  # a blur across and down, which makes a band of each line
WINDOW = (1.0, 5.0)  # over which the slope of the bands is taken
STRIP = 16  # in which the ink should fall into rows

ROUNDS = 4
STEEPEST = 0.7
LEAST_GAIN = 1.02  # in how sharply it does; a flat page loses a little


def measure_bend(image: Pixels, texts: Sequence[Box], em: float) -> Bend | None:
    """None unless taking it out makes the lines much straighter. All in pixels.

    `em` may be too large, as sizes are that come from the boxes round bent lines.
    """
    em = min(em, EM_OF_A_MARK * _usual_mark(strokes_in(image, texts, em, 1) > 0.5))
    cell = max(em / EM, 1)
    ink = strokes_in(image, texts, em, cell)
    if min(ink.shape) < 2 * EM:
        return None
    drops, straight = np.zeros_like(ink), ink
    for _ in range(ROUNDS):
        drops += _drops(straight)
        straight = _raised(ink, drops)
    if _sharpness(straight) <= LEAST_GAIN * _sharpness(ink):
        return None
    return Bend(drops * np.float32(cell), cell)


def flattened(image: Pixels, bend: Bend) -> Pixels:
    flat: Pixels = _raised(image, cv2.resize(bend.drops, image.shape[1::-1]))
    return flat


def strokes_in(image: Pixels, boxes: Sequence[Box], em: float, cell: float) -> Grid:
    """The share of each cell that is ink, and none outside the boxes."""
    grey, kernel = in_grey(np.ascontiguousarray(image)), np.ones((round(em / 2) | 1,) * 2, np.uint8)
    strokes = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, kernel) > LEAST_CONTRAST
    small = resized(strokes.view(np.uint8) * 255, grey.shape[1] / cell, len(grey) / cell)
    ink = np.zeros(small.shape, np.float32)
    for box in (box.scaled(1 / cell) for box in boxes):
        crop(ink, box)[...] = crop(small, box) / 255
    return ink


def _usual_mark(strokes: NDArray[np.bool_]) -> float:
    """The height of a letter, or of a part of an ideograph."""
    heights = cv2.connectedComponentsWithStats(strokes.view(np.uint8))[2][1:, cv2.CC_STAT_HEIGHT]
    letters = heights[heights >= LEAST_MARK]
    return float(np.percentile(letters, 70)) if len(letters) else np.inf


def _drops(ink: Grid) -> Grid:
    """By which the bands of ink would have to rise to be level."""

    def blurred(values: Any, ems: tuple[float, float]) -> Any:
        size = tuple(round(2 * EM * side) | 1 for side in ems)
        return cv2.blur(cv2.blur(values, size), size)

    down, across = np.gradient(blurred(ink, BAND))
    weight = blurred(down * down, WINDOW)
    slope = -blurred(across * down, WINDOW) / (weight + 0.02 * weight.max() + 1e-12)
    drops = np.cumsum(slope.clip(-STEEPEST, STEEPEST), axis=1)
    # Each line of text stays where its middle is.
    middle = (drops * weight).sum(axis=1) / (weight.sum(axis=1) + 1e-12)
    found: Grid = (drops - middle[:, None]).astype(np.float32)
    return found


def _raised(pixels: Any, drops: Any) -> Any:
    ys, xs = np.indices(drops.shape, np.float32)
    pixels = np.ascontiguousarray(pixels)
    return cv2.remap(pixels, xs, ys + drops, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _sharpness(ink: Grid) -> float:
    rows = cv2.blur(ink, (STRIP * EM, 3))
    ripple = rows - cv2.blur(rows, (1, 2 * EM + 1))
    return float((ripple**2).sum() / max(float(ink.sum()), 1))
