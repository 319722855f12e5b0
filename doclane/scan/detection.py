"""Find the lines of text: at the least scale that shows the print, and in tiles if need be."""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from doclane.engines.ocr.base import DETECTOR_STRIDE, OcrEngine, Pixels, Quads, in_grey, resized
from doclane.progress import Progress
from doclane.scan.quads import Floats, bounds, from_top_left, sizes, weighted_median

GLYPH_PIXELS = 10.5  # how large the detector should see a typical letter
FAST_GLYPH_PIXELS = 7.5
LEAST_MARK = 5  # pixels
LARGE_LINE = 14  # as the detector sees it
LEAST_SIDE = 960  # so that small print beside large is still seen
FAST_LEAST_SIDE = 640
MOST_ENLARGEMENT = 2.5
DRAWING_SIDE = 5000  # from here on the scale suits the smallest print, not the typical
TILE_SIDE = 1600
TILE_OVERLAP = 192  # more than a line is thick
CUT_PIXELS = 3  # a box this near to a tile's edge was cut by it
SAME_LINE_SHARE = 0.6

_NO_QUADS = np.zeros((0, 4, 2), np.float32)


def detect_lines(engine: OcrEngine, image: Pixels, fast: bool, progress: Progress) -> Quads:
    marks = _marks(in_grey(image))
    scale = _scale(max(image.shape[:2]), marks[:, 2], fast)
    if image.shape[0] * image.shape[1] * scale**2 <= TILE_SIDE**2:
        scaled, back = _at_scale(image, scale)
        return from_top_left(engine.detect(scaled) * back)

    # Tiles would break large print into letters, so that is taken from the whole.
    whole, back = _at_scale(image, TILE_SIDE / max(image.shape[:2]))
    large = _large_print(engine.detect(whole), marks / (*back, back[0]))
    taken = np.zeros(np.add(whole.shape[:2], 1), np.uint8)
    for quad in large:
        cv2.fillConvexPoly(taken, quad.round().astype(np.int32), 1)

    def is_free(points: Floats) -> Floats:
        columns, rows = (points / back).astype(int).clip(0, whole.shape[1::-1]).T
        return np.logical_not(taken[rows, columns])

    small = _detect_in_tiles(engine, image, scale, marks[is_free(marks[:, :2]), :2], progress)
    return from_top_left(np.concatenate([large * back, small[is_free(small.mean(axis=1))]]))


def _marks(grey: Pixels) -> Floats:
    """The x, y and longer side of each mark that could be a letter."""
    least = LEAST_MARK * (1.6 if max(grey.shape) > DRAWING_SIDE else 1)
    found = []
    for top, left in product(*(range(0, side, 2 * TILE_SIDE) for side in grey.shape)):
        part = grey[top : top + 2 * TILE_SIDE, left : left + 2 * TILE_SIDE]
        if np.median(part[::8, ::8]) < 100:
            part = 255 - part
        ink = cv2.adaptiveThreshold(part, 1, cv2.ADAPTIVE_THRESH_MEAN_C, 1, 41, 30)
        _, _, stats, centres = cv2.connectedComponentsWithStats(ink)
        short, long = np.sort(stats[1:, 2:4], axis=1).T
        is_letter = (short >= 3) & (long >= least) & (long < 2.5 * short)
        found.append(np.column_stack([np.add(centres[1:], (left, top)), long])[is_letter])
    return np.concatenate(found)


def _scale(side: int, glyphs: Floats, fast: bool) -> float:
    scale = min((FAST_LEAST_SIDE if fast else LEAST_SIDE) / side, 2)
    if len(glyphs):
        glyph = float(np.percentile(glyphs, 20 if side > DRAWING_SIDE else 60))
        scale = max(scale, (FAST_GLYPH_PIXELS if fast else GLYPH_PIXELS) / glyph)
    # Small marks on a large image are more often halftone dots than print.
    return min(scale, max(TILE_SIDE / side, 1), MOST_ENLARGEMENT)


def _at_scale(image: Pixels, scale: float) -> tuple[Pixels, Floats]:
    """As the detector takes it, and the factors that lead back."""
    height, width = (_whole_strides(side * scale) for side in image.shape[:2])
    back = np.array([image.shape[1] / width, image.shape[0] / height], np.float32)
    return resized(image, width, height), back


def _large_print(quads: Quads, marks: Floats) -> Quads:
    """From afar, a block of small print may look like one large line. Its marks give it away."""
    is_large = np.zeros(len(quads), bool)
    for index, quad in enumerate(quads):
        thickness = min(sizes(quad))
        within = (marks[:, :2] > quad.min(axis=0)) & (marks[:, :2] < quad.max(axis=0))
        glyphs = marks[within.all(axis=1), 2]
        if thickness >= LARGE_LINE and len(glyphs):
            is_large[index] = weighted_median(glyphs, glyphs) > thickness / 4
    return quads[is_large]


def _detect_in_tiles(
    engine: OcrEngine, image: Pixels, scale: float, marks: Floats, progress: Progress
) -> Quads:
    """Only where there are marks: most of a drawing is bare paper and long lines."""
    scaled, back = _at_scale(image, scale)
    x, y = (marks / back).T
    tiles = [
        (left, top, right, bottom)
        for (top, bottom), (left, right) in product(*map(_spans, scaled.shape[:2]))
        if ((left <= x) & (x < right) & (top <= y) & (y < bottom)).any()
    ]
    quads = _NO_QUADS
    for done, tile in enumerate(tiles):
        progress.report("tiles", done, len(tiles))
        quads = _joined(quads, _detect_tile(engine, scaled, *tile))
    restored: Quads = quads * back
    return restored


def _whole_strides(length: float) -> int:
    return max(round(length / DETECTOR_STRIDE), 1) * DETECTOR_STRIDE


def _spans(length: int) -> Iterator[tuple[int, int]]:
    count = max(math.ceil((length - TILE_OVERLAP) / (TILE_SIDE - TILE_OVERLAP)), 1)
    step = math.ceil((length - TILE_OVERLAP) / count / DETECTOR_STRIDE) * DETECTOR_STRIDE
    return ((i * step, min((i + 1) * step + TILE_OVERLAP, length)) for i in range(count))


def _detect_tile(
    engine: OcrEngine, image: Pixels, left: int, top: int, right: int, bottom: int
) -> Quads:
    tile = image[top:bottom, left:right]
    quads: Quads = engine.detect(tile) + np.array([left, top], np.float32)
    low, high = quads.min(axis=1), quads.max(axis=1)
    cut = (low < np.add((left, top), CUT_PIXELS)) & (left > 0, top > 0)
    inner = right < image.shape[1], bottom < image.shape[0]
    cut |= (high > np.subtract((right, bottom), CUT_PIXELS + 1)) & inner
    # What is cut, and lies within the overlap, is whole in the next tile.
    slivers = (cut & (high - low < TILE_OVERLAP - 2 * CUT_PIXELS)).any(axis=1)
    return np.delete(quads, slivers, axis=0)


def _joined(earlier: Quads, new: Quads) -> Quads:
    """A line that two tiles both saw, whole or in part, becomes one."""
    absorbed = np.zeros(len(earlier), bool)
    low, high = earlier.min(axis=1), earlier.max(axis=1)
    new = new.copy()
    for index, quad in enumerate(new):
        left, top, right, bottom = bounds(quad)
        near = (low < (right, bottom)).all(axis=1) & (high > (left, top)).all(axis=1)
        for other in np.flatnonzero(near & ~absorbed):
            if _same_line(quad, earlier[other]):
                new[index] = cv2.boxPoints(cv2.minAreaRect(np.vstack([quad, earlier[other]])))
                absorbed[other] = True
    return np.concatenate([earlier[~absorbed], new])


def _same_line(one: Floats, other: Floats) -> bool:
    together = min(cv2.minAreaRect(np.vstack([one, other]))[1])
    thickest = max(min(cv2.minAreaRect(quad)[1]) for quad in (one, other))
    return thickest >= SAME_LINE_SHARE * together and cv2.intersectConvexConvex(one, other)[0] > 0
