"""Part the short numbers of a table's column, where the detector took several for one line."""

import re
from collections.abc import Iterator

import numpy as np

from doclane.engines.ocr.base import OcrEngine, Pixels, in_grey
from doclane.scan.ink import HAN
from doclane.scan.quads import Floats, as_line, cut_out, from_top_left, sizes
from doclane.scan.recognition import SURE_CONFIDENCE, RecognizedLine

# In heights of a usual line's box.
LEAST_HEIGHT, MOST_WIDTH = 1.6, 4
DIGIT_HEIGHTS = (0.35, 1)
LEAST_GAP = 0.15  # the letters of a word that runs upwards stand closer

RULE_SHARE = 0.9  # of a row of pixels

_WORD = re.compile("[A-Za-z]{3}")


def unstack(engine: OcrEngine, image: Pixels, lines: list[RecognizedLine]) -> list[RecognizedLine]:
    if not lines:
        return lines
    quads = from_top_left(np.array([line.quad for line in lines], np.float32))
    widths, heights = sizes(quads)
    usual = float(np.median(heights))
    result = []
    for line, quad, width, height in zip(lines, quads, widths, heights, strict=True):
        text, confidence, *_ = line.reading
        is_words = confidence > SURE_CONFIDENCE and (HAN.search(text) or _WORD.search(text))
        may_be_stack = height > LEAST_HEIGHT * usual and width < MOST_WIDTH * usual and not is_words
        parts = list(_rows(image, quad, usual)) if may_be_stack else []
        result += _read_rows(engine, image, parts) or [line]
    return result


def _read_rows(engine: OcrEngine, image: Pixels, quads: list[Floats]) -> list[RecognizedLine]:
    """None, unless there are several and they read well."""
    if len(quads) < 2:
        return []
    rows = [RecognizedLine(q, engine.recognise(as_line(cut_out(image, q))), False) for q in quads]
    return rows if np.mean([row.reading.confidence for row in rows]) > SURE_CONFIDENCE else []


def _rows(image: Pixels, quad: Floats, usual: float) -> Iterator[Floats]:
    grey = in_grey(cut_out(image, quad))
    ink = grey < np.percentile(grey, (2, 75)).mean()
    ink[:, ink.mean(axis=0) > RULE_SHARE] = False
    shares = ink.mean(axis=1)
    inked = (shares > 0) & (shares < RULE_SHARE)
    bands = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    heights = (bands[:, 1] - bands[:, 0]) / usual
    is_whole = (bands[:, 0] > 0) & (bands[:, 1] < len(grey))
    bands = bands[is_whole & (heights > DIGIT_HEIGHTS[0]) & (heights < DIGIT_HEIGHTS[1])]
    if (bands[1:, 0] - bands[:-1, 1] < LEAST_GAP * usual).any():
        return
    down = (quad[3] - quad[0]) / len(grey)
    for top, bottom in bands:
        margin = (bottom - top) / 4
        upper, lower = quad[:2] + down * (top - margin), quad[:2] + down * (bottom + margin)
        yield np.array([*upper, *lower[::-1]], np.float32)
