"""Find the lines in a box of print, and the size of their type."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.pdf.scans.ink import Mask

# In ems.
LETTER_WIDTH, CAPITAL_WIDTH = 0.45, 0.62
IDEOGRAPH_HEIGHT, IDEOGRAPH_DEPTH = 0.92, 0.1
ASCENDER = 0.7
LEAST_LINE = 0.3

VALLEY = 0.2  # of the ink in the fullest rows on either side
DENSE = 0.4  # of a line's fullest row, down to its baseline
SIZE_SLACK = 1.2  # by which type may be taller than its width suggests


class PrintLine(NamedTuple):
    """In pixels."""

    box: Box
    baseline: float


def width_in_ems(text: str) -> float:
    return (
        sum(1 if is_cjk(c) else CAPITAL_WIDTH if c.isupper() else LETTER_WIDTH for c in text) or 1
    )


def find_print_lines(ink: Mask, wiped: Mask, text: str, em: float) -> tuple[list[PrintLine], float]:
    """The lines, which run on through what is `wiped`, and their size. `em` is a guess at that."""
    is_square = 2 * sum(map(is_cjk, text)) > sum(map(str.isalpha, text))
    profile = ink.sum(axis=1)
    bands = _without_scraps(list(_bands(profile, em)), profile, em)
    lines = []
    for top, bottom in bands:
        left, right = _ends(ink[top:bottom] | wiped[top:bottom], em)
        rows = profile[top:bottom]
        dense = top + int(np.flatnonzero(rows >= DENSE * np.percentile(rows, 85))[-1]) + 1
        baseline = bottom - IDEOGRAPH_DEPTH * (bottom - top) if is_square else dense
        lines.append(PrintLine(Box(left, top, right, bottom), baseline))
    if is_square:
        by_height = median(line.box.height for line in lines) / IDEOGRAPH_HEIGHT
    else:
        by_height = median(line.baseline - line.box.top for line in lines) / ASCENDER
    by_width = sum(line.box.width for line in lines) / width_in_ems(text)
    return lines, max(min(by_height, SIZE_SLACK * by_width), 0.6 * min(by_width, em), 1)


def _bands(profile: NDArray[np.int64], em: float) -> Iterator[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(profile > 0, prepend=False, append=False)).tolist()
    for top, bottom in zip(edges[::2], edges[1::2], strict=True):
        yield from _parted(profile, top, bottom, em)


def _parted(
    profile: NDArray[np.int64], top: int, bottom: int, em: float
) -> Iterator[tuple[int, int]]:
    """Lines that touch are parted where they have least ink."""
    rim = max(round(0.5 * em), 1)
    if bottom - top > 2 * rim + 1:
        cut = top + rim + int(profile[top + rim : bottom - rim].argmin())
        if profile[cut] < VALLEY * min(profile[top:cut].max(), profile[cut:bottom].max()):
            yield from _parted(profile, top, cut, em)
            yield from _parted(profile, cut, bottom, em)
            return
    yield top, bottom


def _without_scraps(
    bands: list[tuple[int, int]], profile: NDArray[np.int64], em: float
) -> list[tuple[int, int]]:
    """Accents and the strokes of 三 join their line. Dust is dropped."""
    joined = bands[:1]
    for top, bottom in bands[1:]:
        start, end = joined[-1]
        if bottom - start < em and min(end - start, bottom - top) < 0.5 * (bottom - start):
            joined[-1] = start, bottom
        else:
            joined.append((top, bottom))
    tallest = max(bottom - top for top, bottom in joined)
    return [(a, b) for a, b in joined if b - a >= LEAST_LINE * min(1.3 * em, tallest)]


def _ends(ink: Mask, em: float) -> tuple[int, int]:
    """A speck far from the words does not lengthen their line."""
    columns = ink.sum(axis=0)
    inked = np.flatnonzero(columns)
    groups = np.split(inked, np.flatnonzero(np.diff(inked) > em) + 1)
    words = [group for group in groups if columns[group].sum() > 0.03 * em * em] or groups
    return int(words[0][0]), int(words[-1][-1]) + 1
