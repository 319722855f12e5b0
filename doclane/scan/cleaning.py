"""Undo what scanners and copiers add. A clean page is left as it is: the models prefer that."""

import cv2
import numpy as np

from doclane.engines.ocr.base import Pixels, in_grey
from doclane.scan.pixels import levels_at

SAMPLE_SIDE = 1200
SPECK_CONTRAST = 40  # grey levels between a lone pixel and all its neighbours
SPECKLED_SHARE = 0.002  # of all pixels
GRAINY_LEVELS = 2.5  # the median distance of a pixel from the median of its neighbours
FAINT_RANGE = 150  # grey levels from the darkest ink to the paper
BLANK_RANGE = 24
MARKED_SHARE = 0.003

_NEIGHBOURS = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


def clean(image: Pixels) -> Pixels:
    """Without specks and grain, and with faint ink darkened."""
    top, left = (max(side - SAMPLE_SIDE, 0) // 2 for side in image.shape[:2])
    sample = in_grey(image[top : top + SAMPLE_SIDE, left : left + SAMPLE_SIDE])
    grainy = np.median(cv2.absdiff(sample, cv2.medianBlur(sample, 3))) > GRAINY_LEVELS
    if grainy or _speck_share(sample) > SPECKLED_SHARE:
        image = cv2.medianBlur(image, 3)
    return _stretched(image)


def is_blank(image: Pixels) -> bool:
    darkest, lightest, _, _ = cv2.minMaxLoc(in_grey(image))
    return lightest - darkest < BLANK_RANGE


def has_marks(image: Pixels) -> bool:
    """Whether there is more than dust away from the edges, where holes and shadows are."""
    height, width = image.shape[:2]
    middle = in_grey(image[height // 8 : height - height // 8, width // 8 : width - width // 8])
    smooth = cv2.blur(middle, (3, 3))
    darker = smooth < np.median(smooth[::4, ::4]) - 2 * BLANK_RANGE
    return bool(darker.mean() > MARKED_SHARE)


def _speck_share(grey: Pixels) -> float:
    """Counted on bare paper only: in small print, a full stop is a lone pixel too."""
    darker = cv2.subtract(cv2.erode(grey, _NEIGHBOURS), grey) > SPECK_CONTRAST
    median = cv2.medianBlur(grey, 3)
    bare = cv2.morphologyEx(median, cv2.MORPH_GRADIENT, np.ones((9, 9), np.uint8)) < BLANK_RANGE
    return float((darker & bare).sum() / max(bare.sum(), 1))


def _stretched(image: Pixels) -> Pixels:
    ink, paper = levels_at(in_grey(image), 0.0005, 0.9995)
    if not 2 * BLANK_RANGE < paper - ink < FAINT_RANGE:
        return image
    levels = np.clip((np.arange(256) - ink) * 255 / (paper - ink), 0, 255).astype(np.uint8)
    return cv2.LUT(image, levels)
