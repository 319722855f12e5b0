"""Tell a large note by hand, or the words of a stamp, from a heading. Its size means nothing."""

import math
from collections.abc import Sequence

import numpy as np

from doclane.engines.ocr.base import Pixels
from doclane.pages.patterns import length_in_letters
from doclane.scan.ink import HAN, Ink, wobble
from doclane.scan.quads import cut_out, slants_of, weighted_median
from doclane.scan.recognition import RecognizedLine

LARGE = 1.7  # times the usual print
FEWEST_LINES = 4
# Of each pair, the first is a sign, and the second is enough alone.
TILTS = (math.radians(1), math.radians(2.5))
CONFIDENCES = (0.96, 0.92)
PEN_STROKE = 0.9  # of the usual, in ems: a pen draws no wider when it writes larger
WOBBLE = 0.033  # ems, by which the feet of its letters stray


def added_by_hand(
    image: Pixels, lines: Sequence[RecognizedLine], inks: Sequence[Ink]
) -> tuple[set[int], float]:
    """Which of the lines, and the size of the usual print."""
    lengths = np.array([length_in_letters(line.reading.text) for line in lines])
    usual = weighted_median(np.array([ink.size for ink in inks]), lengths)
    large = [at for at, ink in enumerate(inks) if ink.size > LARGE * usual]
    large = [at for at in large if sum(map(str.isalpha, lines[at].reading.text)) > 1]  # no initial
    if not large or len(lines) < FEWEST_LINES:
        return set(), usual
    stroke = weighted_median(np.array([ink.stroke or 0 for ink in inks]), lengths)
    tilts = abs(slants_of(np.array([line.quad for line in lines])))
    tilts -= 2 * weighted_median(tilts, lengths)  # on a curled page, all the print tilts
    found = {at for at in large if _signs(image, lines[at], inks[at], tilts[at], stroke) > 1}
    return found, usual


def _signs(image: Pixels, line: RecognizedLine, ink: Ink, tilt: float, stroke: float) -> int:
    text, confidence, *_ = line.reading
    count = sum(bool(tilt > each) for each in TILTS) + sum(confidence < c for c in CONFIDENCES)
    count += (ink.stroke or stroke) < PEN_STROKE * stroke
    if count == 1 and not HAN.search(text):  # ideographs have no common foot
        count += wobble(cut_out(image, line.quad)) > WOBBLE * ink.size
    return count
