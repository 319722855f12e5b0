"""See the raised and lowered letters of a formula, which the recogniser gives as level ones."""

import re

import numpy as np

from doclane.engines.ocr.base import LINE_HEIGHT, Pixels
from doclane.scan.ink import marks_of
from doclane.scan.quads import cut_out
from doclane.scan.recognition import RecognizedLine

# In heights of the line's taller marks.
SMALLEST, LARGEST = 0.3, 0.85
RAISED_BY, LOWERED_BY, STARTS_LOWER = 0.3, 0.13, 0.2

_RELATION = re.compile("[=≤≥≈≠∈→]")
_WORD = re.compile("[A-Za-z][a-z]{3,}")
_AFTER_A_SYMBOL = re.compile(r"(?<=[A-Za-zα-ωΑ-Ω0-9)\]])[A-Za-zα-ω]")
_DEEP = frozenset("fgjpqyβγζημξρφχψ")


def has_lost_scripts(image: Pixels, line: RecognizedLine) -> bool:
    """Digits are not looked at, since they are given raised or lowered."""
    text, centres = line.reading.text, line.reading.centres
    if centres is None or not _RELATION.search(text):
        return False
    symbols = _WORD.sub(lambda word: " " * len(word[0]), text)
    if not (places := [found.start() for found in _AFTER_A_SYMBOL.finditer(symbols)]):
        return False
    crop = cut_out(image, line.quad)
    if len(marks := marks_of(crop)) < 2:
        return False
    tall, width = np.percentile(marks[:, 3], 80), crop.shape[1] * LINE_HEIGHT / len(crop)
    lefts, tops, widths, heights = marks[marks[:, 3] > SMALLEST * tall, :4].T / tall
    middles, bottoms = (lefts + widths / 2) * tall / width, tops + heights
    for at in places:
        base, own = (abs(middles - centres[each]).argmin() for each in (at - 1, at))
        drop, lower_start = bottoms[own] - bottoms[base], tops[own] - tops[base]
        is_lowered = drop > LOWERED_BY and lower_start > STARTS_LOWER and text[at] not in _DEEP
        is_raised = drop < -RAISED_BY and (lower_start < -STARTS_LOWER or text[at - 1] not in _DEEP)
        if is_raised or (is_lowered and heights[own] < LARGEST):
            return True
    return False
