"""What the ink of one line shows: its extent, gaps, size, weight, slant and colour."""

import colorsys
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from doclane.engines.ocr.base import LINE_HEIGHT, Pixels
from doclane.pages.patterns import CJK
from doclane.scan.pixels import levels_at
from doclane.scan.quads import Floats, as_line

# Heights in ems, true of most book faces to a few per cent.
HAN_HEIGHT, HAN_DESCENT = 0.92, 0.1
ASCENDER, X_HEIGHT, DESCENDER = 0.7, 0.48, 0.21
BOX_HEIGHT = 1.3  # of the detector's box, where the ink says nothing
RULE_LENGTH = 1.5  # times the line's height
DOT_HEIGHT = 0.13  # of the line's
SEVERAL_LETTERS = 6
ITALIC_SLANT = 0.24
COLOURED = 50  # levels between the strongest and the weakest channel
HUES = 6
BAR_SHAPE = 3.5  # times as long as thick

# Of a superscript, in ems.
RAISED_BY = 0.24
STICKS_OUT = 0.04
RAISED_HEIGHTS = (0.28, 0.6)
LOWERED_BY, STARTS_LOWER = 0.1, 0.12  # of a subscript, against the letter before it

HAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_TALL = re.compile(rf"[^\W_acegijmnopqrstuvwxyz{CJK}]")
_RAISED = re.compile(r"""[ijt*'"‘’“”()\[\]/%]""")
_DEEP = re.compile(r"[gjpqy()\[\]]")
_SHORT = re.compile("[a-z]")
# If it is lowered. The recogniser may have seen that of one digit and not of the other.
INDEX = re.compile(r"(?<=[A-Za-zα-ωΑ-Ω)\]])[0-9₀-₉]{1,2}(?![0-9]|[.,][0-9])")


class Raised(NamedTuple):
    """A small mark above the baseline, which may be a superscript."""

    middle: float
    sticks_out: bool  # above what it follows, as the top half of a broken digit does not


@dataclass(frozen=True)
class Ink:
    """Lengths are the crop's pixels."""

    left: float
    right: float
    baseline: float
    size: float
    gaps: list[tuple[float, float]]
    stroke: float | None = None  # in ems; of its lightest part, as a bold word makes no bold line
    italic: bool = False
    color: int = 0
    is_bar: bool = False  # it is one level stroke
    raised: Sequence[Raised] = ()
    lowered: Sequence[float] = ()  # the middles of what may be subscripts


def measure_ink(crop: Pixels, text: str) -> Ink:
    scale = crop.shape[0] / LINE_HEIGHT
    # Averaging costs five times as much, and is needed only where rows would be skipped.
    shape = max(round(crop.shape[1] / scale), LINE_HEIGHT // 3), LINE_HEIGHT
    line = cv2.resize(crop, shape) if 1 < scale < 2 else as_line(crop)
    across = crop.shape[1] / line.shape[1]
    darkness, contrast = _darkness(line)
    mask, marks = _own_marks(darkness)
    if not len(marks):
        return Ink(0, crop.shape[1], 0.75 * crop.shape[0], crop.shape[0] / BOX_HEIGHT, [])
    baseline, size = _baseline_and_size(marks, text)
    inked = np.flatnonzero(mask.any(axis=0))
    before = np.flatnonzero(np.diff(inked) > size / 2)
    own = darkness * cv2.dilate(mask, np.ones((5, 5), np.uint8))
    stroke = _stroke(own[:, inked[0] : inked[-1] + 1], size)
    return Ink(
        left=float(inked[0]) * across,
        right=float(inked[-1] + 1) * across,
        baseline=baseline * scale,
        size=size * scale,
        gaps=[(float(inked[i] + 1) * across, float(inked[i + 1]) * across) for i in before],
        stroke=stroke * contrast / size,  # one thinner than a pixel shows as paler
        italic=len(_SHORT.findall(text)) > max(5, len(text) / 2) and _leans(own),
        color=_colour(line, mask),
        is_bar=len(marks) == 1 and marks[0, 2] > BAR_SHAPE * marks[0, 3],
        raised=[Raised(x * across, out) for x, out in _raised(marks, baseline, size, text)],
        lowered=[x * across for x in _lowered(marks, size, text)],
    )


def marks_of(crop: Pixels) -> Floats:
    """Rows of left, top, width, height and area, in a line that is `LINE_HEIGHT` high."""
    return _own_marks(_darkness(as_line(crop))[0])[1]


def wobble(crop: Pixels) -> float:
    """How far the feet of most letters stray from the baseline, in the crop's pixels."""
    if not len(marks := marks_of(crop)):
        return 0
    letters = marks[marks[:, 3] > 0.4 * marks[:, 3].max()]
    feet = letters[:, 1] + letters[:, 3]
    return float(np.percentile(abs(feet - np.median(feet)), 60)) * len(crop) / LINE_HEIGHT


def _darkness(line: Pixels) -> tuple[Floats, float]:
    """From 0 for the paper to 1 for the ink, whichever is lighter; and how far apart they are."""
    grey = line if line.ndim == 2 else reduce(cv2.min, cv2.split(line))  # any colour is ink
    around = np.concatenate([grey[:3].ravel(), grey[-3:].ravel(), grey[::4, ::4].ravel()])
    (rim,), (dark, light) = levels_at(around, 0.5), levels_at(grey, 0.015, 0.985)
    if light - rim > 1.5 * (rim - dark):
        grey, rim, dark = 255 - grey, 255 - rim, 255 - light
    depth = max(rim - dark, 16)
    shares = np.clip((rim - np.arange(256, dtype=np.float32)) / depth, 0, 1)
    return cv2.LUT(grey, shares), depth / max(rim, depth)


def _own_marks(darkness: Floats) -> tuple[Pixels, Floats]:
    """Without rules, and without what reaches in from the lines above and below."""
    mask = (darkness > 0.42).astype(np.uint8)
    level = np.ones((1, min(round(RULE_LENGTH * LINE_HEIGHT), mask.shape[1] - 2) | 1), np.uint8)
    rules = cv2.morphologyEx(mask, cv2.MORPH_OPEN, level, borderValue=0)
    rules[LINE_HEIGHT // 4 : -LINE_HEIGHT // 4] = 0  # dashes, and small print that runs together
    rules[:, cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0] > 0.94 * LINE_HEIGHT] = 1
    mask[cv2.dilate(rules, np.ones((3, 3), np.uint8)) > 0] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    top, height, area = stats[:, 1], stats[:, 3], stats[:, 4]
    at_rim = (top == 0) | (top + height == LINE_HEIGHT)
    own = ~(at_rim & (height < LINE_HEIGHT / 4)) & (area > 5)
    own[0] = False
    return own.astype(np.uint8).take(labels), stats[own]


def _baseline_and_size(marks: Floats, text: str) -> tuple[float, float]:
    # The dots of a rule under the line say nothing of its size.
    if (is_letter := marks[:, 3] > DOT_HEIGHT * LINE_HEIGHT).any():
        marks = marks[is_letter]
    tops, heights = marks[:, 1], marks[:, 3]
    bottoms = tops + heights
    han, tall, short = (len(pattern.findall(text)) for pattern in (HAN, _TALL, _SHORT))
    if han and 3 * han >= tall + short:
        top, bottom = np.percentile(tops, 6), np.percentile(bottoms, 94)
        size = (bottom - top) / HAN_HEIGHT
        baseline = bottom - HAN_DESCENT * size
    elif len(marks) < max(SEVERAL_LETTERS, (tall + short) / 2):  # few, or run together
        rise = ASCENDER if tall or _RAISED.search(text) else X_HEIGHT
        size = (bottoms.max() - tops.min()) / (rise + DESCENDER * bool(_DEEP.search(text)))
        baseline = tops.min() + rise * size
    else:
        letters = heights > 0.45 * heights.max()
        baseline = np.percentile(bottoms[letters], 40)
        # The middle one of the tall letters, so that a bracket or a raised digit does not count.
        highest = np.sort(tops[letters])
        top = highest[min(tall, len(highest) - 1) // 3] if tall else np.median(highest)
        size = (baseline - top) / (ASCENDER if tall else X_HEIGHT)
    if not (han or tall or short) or not 0.35 < size / LINE_HEIGHT < 1.4:
        return 0.75 * LINE_HEIGHT, LINE_HEIGHT / BOX_HEIGHT
    return float(baseline), float(size)


def _raised(marks: Floats, baseline: float, size: float, text: str) -> list[Raised]:
    """Those with nothing under them, that follow something which stands lower."""
    if not any(map(str.isdigit, text[1:])):
        return []
    lefts, tops, widths, heights = marks[:, :4].T
    rights, bottoms = lefts + widths, tops + heights
    is_small = (RAISED_HEIGHTS[0] * size < heights) & (heights < RAISED_HEIGHTS[1] * size)
    raised = []
    for mark in np.flatnonzero(is_small & (bottoms < baseline - RAISED_BY * size)):
        lower = bottoms > bottoms[mark] + RAISED_BY * size
        middle = (lefts[mark] + rights[mark]) / 2
        is_under = (lefts < middle) & (rights > middle)
        is_before = (rights <= middle) & (rights > lefts[mark] - 1.5 * size)
        if (lower & is_before).any() and not (lower & is_under).any():
            sticks_out = tops[mark] < tops[lower & is_before].min() - STICKS_OUT * size
            raised.append(Raised(float(middle), bool(sticks_out)))
    return raised


def _lowered(marks: Floats, size: float, text: str) -> list[float]:
    """Small ones with nothing over them, that hang below the last letter before them."""
    if not INDEX.search(text):
        return []
    marks = marks[marks[:, 3] > RAISED_HEIGHTS[0] * size]
    lefts, rights, bottoms = marks[:, 0], marks[:, 0] + marks[:, 2], marks[:, 1] + marks[:, 3]
    lowered, base_top, base_bottom = [], np.inf, np.inf
    for left, top, width, height in sorted(marks[:, :4].tolist()):
        hangs = top + height > base_bottom + LOWERED_BY * size
        if not hangs or top < base_top + STARTS_LOWER * size or height > RAISED_HEIGHTS[1] * size:
            base_top, base_bottom = top, top + height
        elif not ((lefts < left + width) & (rights > left) & (bottoms < top)).any():
            lowered.append(left + width / 2)
    return lowered


def _stroke(darkness: Floats, size: float) -> float:
    """Twice the ink's area over the length of its outline.

    Half-tones count for little, since hairlines and the blur between strokes are made of them.
    """
    slopes = (cv2.Sobel(darkness, -1, x, 1 - x, ksize=1, scale=0.5) for x in (0, 1))
    outline = np.sqrt(sum(slope * slope for slope in slopes))
    parts = min(max(int(darkness.shape[1] / size / 4), 1), 4)
    starts = np.arange(parts) * darkness.shape[1] // parts
    areas, outlines = (np.add.reduceat(a.sum(axis=0), starts) for a in (darkness**2, outline))
    return float((2 * areas / np.maximum(outlines, 1)).min())


def _leans(darkness: Floats) -> bool:
    """Upright stems stack their ink in few columns. Italic ones do so once they are sheared."""
    shear = np.array([[1, ITALIC_SLANT, -ITALIC_SLANT * LINE_HEIGHT / 2], [0, 1, 0]])
    sheared = cv2.warpAffine(darkness, shear, (darkness.shape[1], LINE_HEIGHT))
    upright, leaning = (np.array_split(a.sum(axis=0) ** 2, 2) for a in (darkness, sheared))
    return all(b.sum() > 1.03 * a.sum() for a, b in zip(upright, leaning, strict=True))


def _colour(line: Pixels, mask: Pixels) -> int:
    """One of a few pure hues, so that lines of one colour compare as equal."""
    if line.ndim == 2 or not mask[::3, ::2].any():
        return 0
    blue, green, red = np.median(line[::3, ::2][mask[::3, ::2] > 0], axis=0).tolist()
    if max(red, green, blue) - min(red, green, blue) < COLOURED:
        return 0
    hue = round(colorsys.rgb_to_hsv(red, green, blue)[0] * HUES) / HUES % 1
    return int.from_bytes(bytes(round(part) for part in colorsys.hsv_to_rgb(hue, 1, 255)))
