"""Lift a watermark of small pale words that slant across the whole page, again and again."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, Quads, in_grey
from doclane.scan.pixels import crop, levels_at, patches_of
from doclane.scan.quads import bounds, cut_out, sizes, slants_of

SLANTS = (math.radians(10), math.radians(80))
SAME_SLANT = math.radians(7)
WORD_SHAPE = 1.8  # times as long as high
FEWEST = 3
SPREAD = 0.3  # of the page, both ways
APART = 3  # of their heights; the slanted labels of a chart's axis stand closer

# In grey levels.
PALER = 70  # than the print
SAME_TONE = 25

INK = 0.03  # the darkest share of a line's box
RULE, TALLEST_ROW = 3, 1.3  # ems
MOST_PIXELS = 40_000_000


def tile_shade(image: Pixels, quads: Quads, em: float) -> Pixels | None:
    """How much light it lets through at each pixel, of 255. `quads` are all the page's lines."""
    tiles = _tiles(quads, image.shape[:2])
    level = quads[abs(slants_of(quads)) < SAME_SLANT / 2]
    if len(tiles) < FEWEST or not len(level) or len(image) * image.shape[1] > MOST_PIXELS:
        return None
    grey = in_grey(image)
    tone, paper = np.median([levels_at(cut_out(grey, q), INK, 0.7) for q in tiles], axis=0)
    inks = np.array([levels_at(cut_out(grey, quad), INK)[0] for quad in level])
    if tone - np.median(inks) < PALER:
        return None
    is_kept: Pixels = cv2.dilate((grey < tone - 2 * SAME_TONE).view(np.uint8), _kernel(3, 3))
    marks = (grey < paper - SAME_TONE).view(np.uint8)
    for shape in (_kernel(1, RULE * em), _kernel(RULE * em, 1)):
        is_kept |= cv2.morphologyEx(marks, cv2.MORPH_OPEN, shape)  # rules and tints
    is_pale = cv2.subtract(marks, cv2.dilate(is_kept, _kernel(3, 3)))
    boxes = [bounds(quad) for quad in level[inks > tone - 2 * SAME_TONE]]
    for box in _grey_print(is_pale, boxes, em):
        crop(is_kept, box)[...] = 1
    is_lifted = (is_kept == 0) & (grey < paper - 1)
    shade = np.full_like(image, 255)
    shade[is_lifted] = np.maximum(cv2.convertScaleAbs(image, alpha=255 / paper), 1)[is_lifted]
    return shade


def _tiles(quads: Quads, page: tuple[int, ...]) -> Quads:
    """The words of one slant, if they stand apart and all over the page."""
    widths, heights = sizes(quads)
    slants = slants_of(quads)
    # A box begins with its most level side, which in a steep word is a short one.
    is_steep = heights > widths
    slants = np.where(is_steep, slants - np.sign(slants) * math.pi / 2, slants)
    quads = np.where(is_steep[:, None, None], np.roll(quads, 1, axis=1), quads)
    widths, heights = sizes(quads)
    is_slanted = (abs(slants) > SLANTS[0]) & (abs(slants) < SLANTS[1])
    is_slanted &= widths > WORD_SHAPE * heights
    if is_slanted.sum() < FEWEST:
        return quads[:0]
    usual = np.sort(slants[is_slanted])[is_slanted.sum() // 2]
    tiles: Quads = quads[is_slanted & (abs(slants - usual) < SAME_SLANT)]
    centres = tiles.mean(axis=1)
    distances = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, 1:2]
    is_spread = (np.ptp(centres, axis=0) > SPREAD * np.array(page[::-1])).all()
    is_tiled = is_spread and np.median(distances) > APART * np.median(sizes(tiles)[1])
    return tiles if is_tiled else quads[:0]


def _grey_print(is_pale: Pixels, lines: Sequence[Box], em: float) -> Iterator[Box]:
    """Pale marks in a level row, and pale `lines` that are long or stand clear of other marks."""
    page = Box(0, 0, is_pale.shape[1], len(is_pale))  # whose edges cut words of the watermark
    for box in lines:
        is_clear = crop(is_pale, box.padded(em)).sum() < 1.1 * crop(is_pale, box).sum()
        if (is_clear and page.encloses(box.padded(em / 2))) or box.width > RULE * em:
            yield box
    rows = cv2.morphologyEx(is_pale, cv2.MORPH_CLOSE, _kernel(1, em))
    for box, own in patches_of(rows, RULE * em):
        if em / 2 < box.height < TALLEST_ROW * em and own.mean() > 0.5:
            yield box.padded(1)


def _kernel(height: float, width: float) -> Pixels:
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)
