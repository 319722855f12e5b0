"""Read the lines, each squeezed as far as its print allows: the cost goes with the width.

A recogniser can give a character for every 8 pixels, and Chinese needs one in 40. The lines just
read tell how far the next can be squeezed. One that then reads badly is read again at full width.
"""

from collections import deque
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from doclane.engines.ocr.base import FRAME_WIDTH, LINE_HEIGHT, OcrEngine, Pixels, Quads, Reading
from doclane.progress import Progress
from doclane.scan.quads import Floats, as_line, cut_out, padded, sizes

SIDEWAYS_SHAPE = 1.8  # times as high as wide
MARGINS = (0.12, 0.03)  # in a tighter crop, full stops and the spaces between words get lost
NOISE_CONFIDENCE = 0.45  # below this, it was no text
SURE_CONFIDENCE = 0.9
HUGE_LETTER = 3  # times the usual height of a line
LOST_LINE = 5  # times its height; what is shorter and cannot be read is a speck or an icon
LINES_PER_REPORT = 400  # more than a page has, but a drawing may have thousands
LONGEST_LINE = 120  # times its height; attention costs the square of that


class Effort(NamedTuple):
    """The settings that trade the speed of recognition against its accuracy."""

    least_squeeze: float
    least_squeeze_of_digits: float  # no context restores a digit that is lost
    density: float  # characters to a frame that still read well
    trusted: float  # the confidence from which a squeezed reading stands
    short_line: float  # times its height: too little to save
    first_squeeze: float


CAREFUL = Effort(0.62, 0.9, 0.58, 0.96, 5, 1)
FAST = Effort(0.46, 0.6, 0.7, 0.75, 2, 0.65)


@dataclass(frozen=True)
class RecognizedLine:
    """A line of text that was detected, and what OCR read in it."""

    quad: Floats  # its first side is the top of the text
    reading: Reading
    sideways: bool


def read_lines(
    engine: OcrEngine, image: Pixels, quads: Quads, effort: Effort, progress: Progress
) -> list[RecognizedLine]:
    recent = deque([effort.first_squeeze], maxlen=3)
    lines = []
    for index, quad in enumerate(sorted(quads, key=lambda quad: (quad[0, 1], quad[0, 0]))):
        if index and not index % LINES_PER_REPORT:
            progress.report("lines", index, len(quads))
        width, height = map(float, sizes(quad))
        if height > SIDEWAYS_SHAPE * width:
            lines.append(_read_standing(engine, image, quad))
            continue
        quad = padded(quad, *MARGINS)
        crop = cut_out(image, quad)
        height, width = crop.shape[:2]
        if width < effort.short_line * height:
            reading = engine.recognise(as_line(crop))
        else:
            reading = _read_squeezed(engine, crop, float(np.median(recent)), effort)
            recent.append(_bearable_squeeze(reading, width / height, effort))
        lines.append(RecognizedLine(quad, reading, sideways=False))
    return lines


def sift(lines: list[RecognizedLine]) -> tuple[list[RecognizedLine], float]:
    """The lines that are text, and their share by length of all that looked like lines."""
    if not lines:
        return [], 1
    widths, heights = sizes(np.array([line.quad for line in lines]))
    letters = np.array([len(line.reading.text.strip()) for line in lines])
    # The curve of a chart may be found as one huge letter.
    is_huge = (letters < 4) & (heights > HUGE_LETTER * np.median(heights))
    least = np.where(is_huge, SURE_CONFIDENCE, NOISE_CONFIDENCE)
    legible = (letters > 0) & (np.array([line.reading.confidence for line in lines]) > least)
    shapes = widths / heights
    lost = shapes[~legible & (shapes > LOST_LINE)].sum()
    return list(compress(lines, legible)), float(1 - lost / shapes.sum())


def _read_squeezed(engine: OcrEngine, crop: Pixels, squeeze: float, effort: Effort) -> Reading:
    shape = crop.shape[1] / crop.shape[0]
    if shape > LONGEST_LINE:
        return _read_in_halves(engine, crop, squeeze, effort)
    first = engine.recognise(as_line(crop, squeeze))
    if squeeze > 0.88 or _bearable_squeeze(first, shape, effort) < squeeze * 1.2:
        return first
    second = engine.recognise(as_line(crop))
    return first if first.confidence > second.confidence + 0.03 else second


def _bearable_squeeze(reading: Reading, shape: float, effort: Effort) -> float:
    if reading.confidence < effort.trusted:
        return 1
    frames = shape * LINE_HEIGHT / FRAME_WIDTH
    has_number = sum(map(str.isdigit, reading.text)) > 1
    least = effort.least_squeeze_of_digits if has_number else effort.least_squeeze
    return min(max(len(reading.text) / frames / effort.density, least), 1)


def _read_in_halves(engine: OcrEngine, crop: Pixels, squeeze: float, effort: Effort) -> Reading:
    """Cut at the widest stretch of bare paper near the middle."""
    height, width = crop.shape[:2]
    middle = crop[:, width // 3 : 2 * width // 3].reshape(height, -1, crop[0, 0].size)
    busy = np.convolve(middle.std(axis=0).sum(axis=1), np.ones(height // 3 + 1), "valid")
    cut = width // 3 + int(busy.argmin()) + height // 6
    one, two = (_read_squeezed(engine, c, squeeze, effort) for c in (crop[:, :cut], crop[:, cut:]))
    space = " " if one.text[-1:].isascii() and two.text[:1].isascii() else ""
    chances = [*one.chances, *[1.0] * len(space), *two.chances] if one.chances else []
    return Reading(
        one.text + space + two.text, (one.confidence + two.confidence) / 2, None, chances
    )


def _read_standing(engine: OcrEngine, image: Pixels, quad: Floats) -> RecognizedLine:
    """A tall box is text that runs down, text that runs up, or one narrow character."""
    width, height = map(float, sizes(quad))
    upright = RecognizedLine(quad, engine.recognise(as_line(cut_out(image, quad))), sideways=False)
    if height < 3 * width and upright.reading.confidence > 0.9:
        return upright
    turned = (np.roll(quad, shift, axis=0) for shift in (-1, 1))
    ways = [
        RecognizedLine(way, engine.recognise(as_line(cut_out(image, way))), True) for way in turned
    ]
    return max([upright, *ways], key=lambda x: x.reading.confidence * len(x.reading.text) ** 0.2)
