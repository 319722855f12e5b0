"""Lift a watermark of one tone that lines of print run across.

It would be read as letters, and taken for a picture that holds the text. The tint of a table's row
or a panel is told from it by its text, which lies wholly on it.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, in_grey, resized
from doclane.scan.pixels import crop, levels_at, patches_of
from doclane.scan.quads import Floats, cut_out, padded

Mark = tuple[Box, Pixels]  # a patch of ink, and where it is in its box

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
TALLEST_PRINT = 4
WORD_GAP, BESIDE = 1.0, 0.6
LETTER_GAP = 4  # of the watermark

CROSSED = (0.03, 0.7)  # of a line's box
MOST_TINTED = 0.5  # of the lines round it
SHARP = 0.7  # of its depth, by which the tone changes at its edge
FEWEST_LINES = 3
LEAST_MARK = 2  # pixels across
ROW_SHAPE = 2.2  # width to height; slanted words fill a squarer box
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
    pale = _pale_marks(grey, tone, paper)
    strokes = _large_parts(grey, tone, 0, TALL * em)
    everywhere = _pale_print(pale, texts, strokes, em)
    is_print = crop(everywhere, area)
    is_wide = _large_parts(crop(bare, area), tone, STROKE * em, LARGER_THAN_PRINT * em) & ~is_print
    letters = (mark for mark in pale if min(mark[0].width, mark[0].height) > em / 2)
    # The grey rims of print are thinner still.
    is_thin = _large_parts(seen, tone, 0, em / 2) | crop(_painted(grey.shape, letters), area)
    is_thin &= ~is_print & ~crop(_pale_lines(everywhere, lines, em), area)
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


def _pale_marks(grey: Pixels, tone: int, paper: int) -> list[Mark]:
    """They have nothing as dark as black print in them."""
    marks = patches_of((grey < paper - LEAST_DEPTH).view(np.uint8), LEAST_MARK)
    return [(box, own) for box, own in marks if crop(grey, box)[own].min() > tone - 1.5 * SAME_TONE]


def _pale_print(
    marks: Sequence[Mark], texts: Sequence[Box], strokes: NDArray[np.bool_], em: float
) -> NDArray[np.bool_]:
    """Grey type and pencil: marks in a level row, and others within a line of text.

    The watermark's own small letters may be taken for a line too, but stand by its `strokes`.
    """
    marks = [mark for mark in marks if mark[0].height < TALLEST_PRINT * em]
    gap = np.ones((1, round(WORD_GAP * em) | 1), np.uint8)
    joined = cv2.morphologyEx(_painted(strokes.shape, marks).view(np.uint8), cv2.MORPH_CLOSE, gap)
    rows = [box for box, _ in patches_of(joined, em) if box.width > ROW_SHAPE * box.height]
    in_row, in_text = (_enclosed(marks, boxes, STROKE * em) for boxes in (rows, texts))
    held = (
        (box, own)
        for at, (box, own) in enumerate(marks)
        if in_row[at] or (in_text[at] and not crop(strokes, box.padded(BESIDE * em)).any())
    )
    return _painted(strokes.shape, held)


def _pale_lines(is_print: NDArray[np.bool_], lines: Sequence[Box], em: float) -> NDArray[np.bool_]:
    """Their letters that touch the watermark would be taken for parts of it."""
    found = np.zeros_like(is_print)
    for line in lines:
        if crop(is_print, line).any(axis=0).sum() > LONG_LINE * em / 2:
            crop(found, line)[...] = True
    return found


def _enclosed(marks: Sequence[Mark], boxes: Sequence[Box], slack: float) -> NDArray[np.bool_]:
    inner = np.reshape([box for box, _ in marks], (-1, 1, 4))
    outer = np.reshape([box.padded(slack) for box in boxes], (-1, 4))
    is_within = (outer[:, :2] <= inner[..., :2]) & (outer[:, 2:] >= inner[..., 2:])
    return np.asarray(np.asarray(is_within.all(axis=2)).any(axis=1))


def _painted(shape: tuple[int, ...], marks: Iterable[Mark]) -> NDArray[np.bool_]:
    found = np.zeros(shape, np.uint8)
    for box, own in marks:
        crop(found, box)[own] = 1
    return cv2.dilate(found, _square(3)) > 0


def lifted(image: Pixels, shade: Pixels) -> Pixels:
    return cv2.divide(np.ascontiguousarray(image), shade, scale=255)


def is_of_its_tone(image: Pixels, shade: Pixels, line: Floats) -> bool:
    """Whether a line runs into a lifted watermark and is no darker: letters went with it."""
    tone = levels_at(in_grey(cut_out(shade, padded(line, 1, 0))), 0.03)[0]
    ink, paper = levels_at(in_grey(cut_out(image, line)), 0.03, 0.7)
    return tone < 255 - LEAST_DEPTH and ink > tone * paper / 255 - 2 * SAME_TONE


def _wide_strokes(bare: Pixels, lines: Sequence[Box], em: float) -> tuple[Box, int, int] | None:
    """The box round them, their tone and that of the paper. `bare` is without its print."""
    scale = min(10 / em, 1)
    small, em = resized(bare, bare.shape[1] * scale, len(bare) * scale), em * scale
    lines, paper = [box.scaled(scale) for box in lines], _closed(small, WIDEST * em)
    is_dark = (cv2.subtract(paper, small) > LEAST_DEPTH) & (small > DARKEST)
    wide = cv2.morphologyEx(is_dark.view(np.uint8), cv2.MORPH_OPEN, _square(WIDE * em))
    marks, parts = np.zeros_like(is_dark), []
    for box, own in patches_of(wide):
        if box.height > TALL * em and own.mean() < 0.9:  # a column's tint fills its box
            crop(marks, box)[...] |= own
            parts.append((box, np.median(crop(small, box)[own])))
    boxes = [box for box, _ in parts if any(box.shared_area(line) > 0 for line in lines)]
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
    alike = [box for box, own in parts if abs(own - tone) < SAME_TONE / 2]
    return _with_neighbours(area, alike, LETTER_GAP * em).scaled(1 / scale), tone, ground


def _with_neighbours(area: Box, boxes: Sequence[Box], gap: float) -> Box:
    """Some of its letters lie where no long line crosses them, as in a table."""
    while (larger := Box.around([area, *(b for b in boxes if b.touches(area, gap))])) != area:
        area = larger
    return area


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
