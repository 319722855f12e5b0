"""Find the lines of print that other ink runs through: a seal, a signature or a watermark.

What could be told from the print by its colour or tone has been lifted by now.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, Quads, in_grey, resized
from doclane.scan.pixels import levels_at, patches_of
from doclane.scan.quads import corners, cut_out, padded, sizes, slants_of
from doclane.scan.recognition import RecognizedLine

LINE_PIXELS = 18  # how high a usual line's box is in the working copy
MOST_PIXELS = 4_000_000
CONTRAST = 45  # grey levels

# In heights of a usual line's box.
WIDEST_STROKE = 1.2
RULE = 3.6
LEAST_SIZE, ONE_LINE_SIZE = 1.7, 2.8
LONG_LINE = 5

TALLER = 1.6  # than a line that it crosses
BEYOND = 0.1  # of a line's height, by which it must come out above and below
FEWEST_CHARACTERS = 3
LEAST_DOUBT = 0.03  # with less, the mark did no harm
JUMBLED, OVERLAP = 0.3, 0.25
OUTLINED, MOST_FILLED = 0.8, 0.45  # of the way round, and of its box
SLANTED, MOST_SLANTED = 0.17, 100  # radians, and words


def crossed_lines(
    image: Pixels, lines: Sequence[RecognizedLine], text: Sequence[RecognizedLine]
) -> list[RecognizedLine]:
    """`text` are the lines outside pictures. A seal over a few words may pass for a picture."""
    lines = [x for x in lines if len(x.reading.text) >= FEWEST_CHARACTERS and not x.sideways]
    if not lines:
        return []
    quads = np.array([line.quad for line in lines], np.float32)
    usual = float(np.median(sizes(quads)[1]))
    scale = min(LINE_PIXELS / usual, (MOST_PIXELS / (len(image) * image.shape[1])) ** 0.5, 1)
    grey = in_grey(image)
    grey = resized(grey, grey.shape[1] * scale, len(grey) * scale)
    in_text = set(map(id, text))
    is_text = [id(line) in in_text for line in lines]
    found = _under_slanted_words(quads, is_text)
    small = [replace(line, quad=line.quad * scale) for line in lines]
    tops_left, feet_right = quads.min(axis=1) * scale, quads.max(axis=1) * scale
    for box, own in _large_marks(grey, usual * scale):
        met = np.flatnonzero(((tops_left < box[2:]) & (feet_right > box[:2])).all(axis=1)).tolist()
        near = {at: small[at] for at in met if _may_cross(grey, small[at], box)}
        found += _under_mark(box, own, near, is_text, usual * scale) if near else []
    return [lines[at] for at in sorted(set(found))]


def _may_cross(grey: Pixels, line: RecognizedLine, mark: Box) -> bool:
    return mark.height > TALLER * float(sizes(line.quad)[1]) and _is_dark_on_light(grey, line)


def _under_mark(
    box: Box, mark: Pixels, near: dict[int, RecognizedLine], is_text: Sequence[bool], usual: float
) -> list[int]:
    is_stamp = _is_outline(mark, usual)
    held = {at: line for at, line in near.items() if is_stamp and _is_inside(line, box, mark)}
    crossed = [at for at in near if (is_stamp or is_text[at]) and _is_spoilt(near[at], mark, box)]
    # In tight print, a tail may touch a letter of the next line, and that one of a third.
    is_mark = len(crossed) > 1 or box.height > ONE_LINE_SIZE * usual
    return [*(crossed if is_mark else ()), *(held if _is_jumbled([*held.values()]) else ())]


def _under_slanted_words(quads: Quads, is_text: Sequence[bool]) -> list[int]:
    (widths, heights), slants = sizes(quads), abs(slants_of(quads))
    level = np.flatnonzero((slants < SLANTED / 3) & (widths > LONG_LINE * heights) & is_text)
    slanted = quads[(slants > SLANTED) & (widths > 2 * heights)][:MOST_SLANTED]
    return [
        at
        for word in slanted
        for at in level.tolist()
        if cv2.intersectConvexConvex(word, quads[at])[0] > heights[at] ** 2 / 2
    ]


def _is_spoilt(line: RecognizedLine, mark: Pixels, box: Box) -> bool:
    return _doubt(line) > LEAST_DOUBT and _runs_through(mark, line.quad - box[:2])


def _doubt(line: RecognizedLine) -> float:
    """About how many of its characters are wrong."""
    return (1 - line.reading.confidence) * len(line.reading.text)


def _is_dark_on_light(grey: Pixels, line: RecognizedLine) -> bool:
    """Between light letters, it is their dark ground that hangs together."""
    dark, middle, light = levels_at(cut_out(grey, line.quad), 0.03, 0.5, 0.97)
    return middle - dark >= light - middle


def _is_outline(mark: Pixels, line: float) -> bool:
    """A ring or a tilted frame, as a stamp has."""
    hull, rim = cv2.convexHull(cv2.findNonZero(mark.view(np.uint8))), np.zeros(mark.shape, np.uint8)
    cv2.polylines(rim, [hull], True, 1)
    near = cv2.dilate(mark.view(np.uint8), _kernel(3, 3))
    is_large = min(mark.shape) > ONE_LINE_SIZE * line
    return bool(is_large and mark.mean() < MOST_FILLED and near[rim > 0].mean() > OUTLINED)


def _is_inside(line: RecognizedLine, box: Box, mark: Pixels) -> bool:
    hull = cv2.convexHull(cv2.findNonZero(mark.view(np.uint8)))
    return cv2.pointPolygonTest(hull, (line.quad.mean(axis=0) - box[:2]).tolist(), False) > 0


def _is_jumbled(lines: Sequence[RecognizedLine]) -> bool:
    """A stamp's own words and those under it are read as one, in boxes that run together."""
    pairs = combinations((line.quad.astype(np.float32) for line in lines), 2)
    return any(_doubt(x) > JUMBLED for x in lines) or any(
        cv2.intersectConvexConvex(a, b)[0] > OVERLAP * min(map(cv2.contourArea, (a, b)))
        for a, b in pairs
    )


def _large_marks(grey: Pixels, line: float) -> Iterator[tuple[Box, Pixels]]:
    """Strokes that hang together, are larger than letters and are no rules."""
    stroke = _kernel(WIDEST_STROKE * line, WIDEST_STROKE * line)
    ink = (cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, stroke) > CONTRAST).view(np.uint8)
    for box, own in patches_of(ink, LEAST_SIZE * line):
        if box.height < LEAST_SIZE * line:
            continue
        rest = own.astype(np.uint8)
        for shape in (_kernel(1, RULE * line), _kernel(RULE * line, 1)):
            rules = cv2.morphologyEx(own.view(np.uint8), cv2.MORPH_OPEN, shape, borderValue=0)
            rest[cv2.dilate(rules, _kernel(3, 3)) > 0] = 0
        for part, dots in patches_of(rest, LEAST_SIZE * line / 2):
            if part.height > LEAST_SIZE * line:
                x, y = box[:2]
                yield Box(x + part.left, y + part.top, x + part.right, y + part.bottom), dots


def _runs_through(mark: Pixels, quad: Pixels) -> bool:
    """From above the line to below it, and not only past its ends, as a frame or a brace does."""
    quad = padded(quad, -0.5, BEYOND).astype(np.float32)
    width, height = (max(round(float(side)), 1) for side in sizes(quad))
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]], corners(Box(0, 0, width, height))[[0, 1, 3]])
    inside = cv2.warpAffine(mark * np.uint8(255), matrix, (width, height)) > 100
    labels = cv2.connectedComponents(inside.view(np.uint8))[1]
    return bool(np.intersect1d(labels[0], labels[-1]).any())


def _kernel(height: float, width: float) -> Pixels:
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)
