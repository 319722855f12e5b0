"""Check the page against what was read: find ink that looks like print and is in no line.

The detector passes over lines that are faint or blurred, and over a lone digit or dash in a
table. Each is given to the recogniser. A line that it cannot read either is reported.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import OcrEngine, Pixels, Reading, in_grey, resized
from doclane.scan.blurs import blurs, holds_another_line, is_read, stands_with
from doclane.scan.pixels import crop, patches_of
from doclane.scan.quads import Floats, as_line, bounds, corners, cut_out, padded, sizes
from doclane.scan.recognition import RecognizedLine

LINE_PIXELS = 14  # how high a usual line's box is in the working copy
MOST_PIXELS = 3_000_000

# In grey levels.
FAINTEST = 7
ABOVE_GRAIN = 4  # times the paper's own
SHOWS_THROUGH = 22  # what is fainter, and cannot be read, may be the back of the sheet
LONE_CONTRAST = 30

# In heights of a usual line's box.
HEIGHTS = (0.3, 1.9)
SHORTEST_LINE, SHORTEST_WORD, IDEOGRAPH = 3.5, 1.1, 0.55
DASH_LENGTHS = (0.3, 1.5)
DASH_THICKNESS = 0.25
CLEARANCE = 0.6  # to either side of a lone mark

UNEVEN = 0.15  # how much the ink of a line varies along it at least; that of a bar does not
MOST_LINES, MOST_MARKS = 40, 60  # that are tried on one page
MOST_FAILURES = 4
MANY_STROKES = 3
LEADER = 0.25  # of its length is ink
SURE_OF_A_LINE, SURE_OF_A_MARK = 0.85, 0.9


class Leftovers(NamedTuple):
    """What the detector had missed."""

    lines: list[RecognizedLine]
    unread: list[Box]


class _Patch(NamedTuple):
    """Ink in no line, in the pixels of the working copy."""

    box: Box
    contrast: float
    unevenness: float


def read_leftovers(engine: OcrEngine, image: Pixels, read: Sequence[RecognizedLine]) -> Leftovers:
    quads = np.array([line.quad for line in read], np.float32).reshape(-1, 4, 2)
    usual = float(np.median(np.minimum(*sizes(quads)))) if read else max(image.shape) / 70
    page, scale = _working_copy(image, quads, usual)
    if page is None:
        return Leftovers([], [])
    found = Leftovers([], [])
    failures = 0
    for patch in page.lines()[:MOST_LINES]:
        # The ends of a patch fade before those of its print.
        quad = padded(corners(patch.box.scaled(1 / scale)), 1.2, 0.3)
        line = _read(engine, image, quad) if failures < MOST_FAILURES else None
        if line and line.reading.confidence > SURE_OF_A_LINE and _is_words(line):
            found.lines.append(line)
            continue
        failures += 1
        if patch.contrast > SHOWS_THROUGH:
            found.unread.append(patch.box.scaled(1 / scale))
    marks = [(box.scaled(1 / scale), is_dash) for box, is_dash in page.lone_marks()]
    found.lines.extend(_read_marks(engine, image, marks, usual))
    blurred = (box.scaled(1 / scale) for box in page.blurs())
    found.unread.extend(box for box in blurred if not is_read(box, [*read, *found.lines]))
    found.unread.extend(bounds(line.quad) for line in read if holds_another_line(line, usual))
    return found


def print_outside(
    image: Pixels, boxes: Sequence[Box], usual: float, printed: Sequence[Box] = ()
) -> list[Box]:
    """Lines and words in none of the boxes. All in pixels.

    `usual` is the height of a line's box. In `printed`, ink counts whatever ground it is on.
    """
    quads = np.array([corners(box) for box in boxes], np.float32).reshape(-1, 4, 2)
    page, scale = _working_copy(image, quads, usual)
    if page is None:
        return []
    page.printed = [box.scaled(scale) for box in printed]
    lines = [patch.box for patch in page.lines() if patch.contrast > SHOWS_THROUGH]
    words = [
        word
        for word in page.words()
        if not any(word.touches(line) for line in lines)
        if word.width >= SHORTEST_WORD * usual * scale
        or _has_many_strokes(crop(image, word.scaled(1 / scale)))
    ]
    return [box.scaled(1 / scale) for box in (*lines, *words)]


def _has_many_strokes(mark: Pixels) -> bool:
    """As most ideographs have, and a speck, a bullet or a tick box has not."""
    ink = cv2.threshold(in_grey(mark), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    strokes = (
        (np.diff(ink.astype(np.int8), axis=axis, prepend=0) > 0).sum(axis=axis) for axis in (0, 1)
    )
    return any(np.percentile(counts, 70) >= MANY_STROKES for counts in strokes)


def _working_copy(image: Pixels, quads: Floats, usual: float) -> tuple["_Page | None", float]:
    scale = min(LINE_PIXELS / usual, (MOST_PIXELS / (len(image) * image.shape[1])) ** 0.5)
    if usual * scale < LINE_PIXELS / 2:  # a large drawing
        return None, scale
    grey = in_grey(image)
    grey = resized(grey, grey.shape[1] * scale, len(grey) * scale)
    return _Page(grey, quads * scale, usual * scale), scale


def _read(engine: OcrEngine, image: Pixels, quad: Floats) -> RecognizedLine:
    line = as_line(in_grey(cut_out(image, quad)))
    stretched = cv2.normalize(line, line, 0, 255, cv2.NORM_MINMAX)
    return RecognizedLine(quad, engine.recognise(stretched), sideways=False)


def _is_words(line: RecognizedLine) -> bool:
    """And not one or two characters made of a smudge."""
    width, height = sizes(line.quad)
    return bool(sum(map(str.isalnum, line.reading.text)) >= max(0.6 * float(width / height), 3))


def _read_marks(
    engine: OcrEngine, image: Pixels, marks: Sequence[tuple[Box, bool]], height: float
) -> Iterator[RecognizedLine]:
    tries = 0
    for box, is_dash in marks:
        middle, margin = box.centre[1], height / 4
        quad = corners(
            Box(box.left - margin, middle - height / 2, box.right + margin, middle + height / 2)
        )
        if is_dash:
            yield RecognizedLine(quad, Reading("—", SURE_OF_A_MARK), sideways=False)
        elif (tries := tries + 1) <= MOST_MARKS:
            line = _read(engine, image, quad)
            if line.reading.confidence > SURE_OF_A_MARK and line.reading.text.strip():
                yield line


def _kernel(height: float, width: float) -> Pixels:
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


class _Page:
    """A small grey copy of the page, and the ink on it that no line accounts for."""

    def __init__(self, grey: Pixels, quads: Floats, line: float) -> None:
        self._line = line
        self.printed: list[Box] = []  # known to hold print
        self._boxes = np.array([bounds(quad) for quad in quads]).reshape(-1, 4)
        # Darker than what is above and below: upright rules and the edges of shadows are not.
        self._ink = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, _kernel(HEIGHTS[1] * line, 1))
        self._taken = np.zeros_like(grey)
        for quad in quads.round().astype(np.int32):
            cv2.fillConvexPoly(self._taken, quad, 1)
        self._grey = grey
        bare = self._ink[::2, ::2][self._taken[::2, ::2] == 0]
        self._grain = float(np.median(bare)) if bare.size else 0

    def lines(self) -> list[_Patch]:
        """The longest first."""
        line = self._line
        smooth = cv2.blur(self._ink, (round(1.5 * line), 1))
        least = max(FAINTEST, self._grain * ABOVE_GRAIN / 2)
        ridge = smooth > cv2.dilate(smooth, _kernel(0.8 * line, line)) // 2
        free = cv2.dilate(self._taken, _kernel(3, 3)) == 0
        mask = (ridge & free & (smooth > least)).astype(np.uint8)
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _kernel(HEIGHTS[0] * line - 1, 1))
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _kernel(1, line))
        patches = [
            self._patch(box)
            for box, own in patches_of(mask)
            if HEIGHTS[0] <= box.height / line <= HEIGHTS[1] and own.mean() > 0.6
            if box.width > SHORTEST_LINE * max(line, box.height) and self._is_on_paper(box)
        ]
        return sorted((p for p in patches if p.unevenness > UNEVEN), key=lambda p: -p.box.width)

    def words(self) -> Iterator[Box]:
        """A few letters or an ideograph, in a row or at a margin of the other text."""
        line, known = self._line, list(map(Box._make, self._boxes.tolist()))
        ink = ((self._ink > LONE_CONTRAST + ABOVE_GRAIN * self._grain) & (self._taken == 0)).view(
            np.uint8
        )
        rules = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _kernel(1, (DASH_LENGTHS[1] + 0.2) * line))
        ink[rules > 0] = 0
        joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _kernel(0.2 * line, CLEARANCE * line))
        for box, _ in patches_of(joined, IDEOGRAPH * line):
            most = 0.85 if box.width >= SHORTEST_WORD * line else 0.97  # its strokes run together
            is_letters = 0.4 <= box.height / line <= 1.1 and 0.2 < crop(ink, box).mean() < most
            is_placed = is_letters and any(stands_with(box, other, line) for other in known)
            if is_placed and self._is_on_paper(box):
                yield box

    def blurs(self) -> Iterator[Box]:
        lines = list(map(Box._make, self._boxes.tolist()))
        return filter(self._is_on_paper, blurs(self._grey, self._ink, lines, self._line))

    def _patch(self, box: Box) -> _Patch:
        left, top, right, bottom = map(int, box)
        trim = round(self._line)
        along = self._ink[top:bottom, left + trim : right - trim].mean(axis=0)
        weak, strong = np.percentile(along, (15, 80))
        return _Patch(box, float(strong), float(1 - weak / max(strong, 1)))

    def _is_on_paper(self, box: Box) -> bool:
        """Print stands on an even ground that is light, as a streak in a photograph does not."""
        if any(known.holds_centre(box) for known in self.printed):
            return True
        left, top, right, bottom = map(int, box)
        reach = round(self._line)
        if top < reach or bottom > len(self._grey) - reach:
            return False
        above, below = (
            self._grey[rows, left:right].max(axis=0)
            for rows in (slice(top - reach, top), slice(bottom, bottom + reach))
        )
        low, high = np.percentile(np.concatenate([above, below]), (5, 95))
        return bool(low > 130 and high - low < 0.15 * high)

    def lone_marks(self) -> Iterator[tuple[Box, bool]]:
        """Those in a row of a table, and whether each is a dash."""
        line = self._line
        ink = (self._ink > LONE_CONTRAST + ABOVE_GRAIN * self._grain).astype(np.uint8)
        rules = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _kernel(1, (DASH_LENGTHS[1] + 0.2) * line))
        joined = cv2.morphologyEx(
            ink - rules, cv2.MORPH_CLOSE, _kernel(0.2 * line, CLEARANCE * line)
        )
        joined[rules > 0] = 0
        for box, _ in patches_of(joined):
            is_dash = box.height <= DASH_THICKNESS * line and box.width > 2 * box.height
            fits = DASH_LENGTHS[0] <= box.width / line <= DASH_LENGTHS[1]
            is_letter = 0.35 <= box.height / line <= 1 and box.width < SHORTEST_LINE * line
            if (fits if is_dash else is_letter) and self._is_in_a_row(box) and self._is_bare(box):
                yield box, is_dash
        yield from ((box, False) for box in self._after_leaders(ink))

    def _after_leaders(self, ink: Pixels) -> Iterator[Box]:
        """A short number at the end of a row of dots, as in a table of contents."""
        line, (_, tops, rights, bottoms) = self._line, self._boxes.T
        free = ink * (1 - self._taken)
        stems = cv2.morphologyEx(free, cv2.MORPH_OPEN, _kernel(0.25 * line, 1))
        letters = cv2.dilate(stems, _kernel(3, 0.4 * line)) * free
        for box, _ in patches_of(
            cv2.morphologyEx(letters, cv2.MORPH_CLOSE, _kernel(3, 0.3 * line))
        ):
            if not 0.35 <= box.height / line <= 1 or box.width > SHORTEST_WORD * line:
                continue
            middle, start = box.centre[1], box.left - SHORTEST_LINE * line
            over = crop(ink, Box(start, box.top, box.left - 0.2 * line, middle))
            dots = crop(ink, Box(start, middle, box.left - 2, box.bottom + 1))
            has_leader = dots.size and not over.any() and dots.any(axis=0).mean() > LEADER
            is_last = not crop(ink, box._replace(left=box.right + 1, right=box.right + line)).any()
            if (
                has_leader
                and is_last
                and ((tops < middle) & (bottoms > middle) & (rights < start)).any()
            ):
                yield box

    def _is_in_a_row(self, box: Box) -> bool:
        """Level with the middle of other text, and clear of it."""
        (lefts, tops, rights, bottoms), line = self._boxes.T, self._line
        beside = np.maximum(lefts - box.right, box.left - rights)
        middle = box.centre[1]
        level = np.abs((tops + bottoms) / 2 - middle) < 0.3 * line
        crowded = (beside < CLEARANCE * line) & (tops < middle) & (bottoms > middle)
        in_column = (beside < 0) & (np.abs(tops - box.top) < 12 * line)
        return bool(not crowded.any() and level.sum() > 1 and (in_column.any() or level.sum() > 4))

    def _is_bare(self, box: Box) -> bool:
        """With even paper to either side: it is no part of a rule, a drawing or a photograph."""
        left, top, right, bottom = map(int, box)
        sides = (slice(max(left - 4, 0), max(left - 1, 1)), slice(right + 1, right + 4))
        beside = np.hstack([self._grey[top:bottom, side] for side in sides])
        return bool(np.ptp(beside) < LONE_CONTRAST)
