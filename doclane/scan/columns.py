"""Read columns of Chinese as lines, by setting each character upright where it stands.

A column is found as a line whose characters lie on their sides. A recogniser reads most of those
even so, but less well, and it passes over their punctuation.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from doclane.engines.ocr.base import LINE_HEIGHT, OcrEngine, Pixels, Reading, in_grey, resized
from doclane.scan.ink import HAN
from doclane.scan.quads import Floats, as_line, cut_out, padded, sizes
from doclane.scan.recognition import RecognizedLine

LEAST_CHARACTERS = 4
SAMPLED_LINES = 3
DOUBT = 0.04  # of confidence: punctuation is read less surely than characters

# In ems.
OFF_PITCH = 0.5  # how much shorter or longer than usual one character's place may be
SMALL_MARK = 0.42
BRACKET_DEPTHS = (0.2, 0.48)
DASH_THICKNESS = 0.2


def read_columns(
    engine: OcrEngine, image: Pixels, lines: list[RecognizedLine], page_is_turned: bool
) -> list[RecognizedLine]:
    """On a page that was turned, every line may be a column. On any other, those that stand."""
    if page_is_turned:
        chinese = sorted(filter(_is_chinese, lines), key=lambda line: -len(line.reading.text))
        samples = [line for line in chinese if not line.sideways][:SAMPLED_LINES]
        page_is_turned = _are_columns(engine, image, samples)
    return [
        _as_column(engine, image, line)
        if _is_chinese(line) and (page_is_turned or line.sideways)
        else line
        for line in lines
    ]


def _is_chinese(line: RecognizedLine) -> bool:
    text = line.reading.text
    return len(HAN.findall(text)) >= max(LEAST_CHARACTERS / 2, len(text) / 2)


def _are_columns(engine: OcrEngine, image: Pixels, lines: Sequence[RecognizedLine]) -> bool:
    """Real lines read worse when their characters are turned."""
    gains = [_read_turned(engine, image, x).confidence - x.reading.confidence for x in lines]
    return bool(gains) and float(np.mean(gains)) > -DOUBT / 2


def _as_column(engine: OcrEngine, image: Pixels, line: RecognizedLine) -> RecognizedLine:
    old, new = line.reading, _read_turned(engine, image, line)
    kept = len(HAN.findall(new.text)) >= len(HAN.findall(old.text))
    is_better = kept and new.confidence > old.confidence - DOUBT
    return replace(line, quad=_with_ends(line), reading=new) if is_better else line


def _with_ends(line: RecognizedLine) -> Floats:
    """A full stop at the end of a column is often left outside its box."""
    return padded(line.quad, 0.6, 0)


def _pitch(line: RecognizedLine, em: float) -> float:
    """From one character to the next, in a line of the recogniser's height."""
    width, height = sizes(line.quad)
    steps = np.diff(line.reading.centres or [0]) * LINE_HEIGHT * width / height
    steps = steps[(steps > 0.6 * em) & (steps < 1.7 * em)]  # no mark was passed over
    return max(float(steps.mean()), em) if len(steps) >= LEAST_CHARACTERS else 1.1 * em


def _read_turned(engine: OcrEngine, image: Pixels, line: RecognizedLine) -> Reading:
    grey = in_grey(as_line(cut_out(image, _with_ends(line))))
    paper = float(np.median(grey))
    ink = np.abs(grey - paper)
    ink = np.clip(ink / max(np.percentile(ink, 99), 1), 0, 1)
    rows = np.flatnonzero((ink > 0.5).mean(axis=1) > 0.02)
    if len(rows) < LINE_HEIGHT / 4:
        return Reading("", 0)
    em = float(rows[-1] - rows[0] + 1)
    turned = np.zeros_like(ink)
    for start, end in pairwise(_cuts(ink.sum(axis=0), _pitch(line, em))):
        _set_upright(ink[:, start:end], turned[:, start:end], em)
    return engine.recognise((255 * (1 - turned)).astype(np.uint8))


def _cuts(profile: Pixels, pitch: float) -> list[int]:
    """Between characters: through the least ink, at steps as near to the pitch as can be."""
    length = len(profile)
    steps = np.arange(round(pitch * (1 - OFF_PITCH)), round(pitch * (1 + OFF_PITCH)))
    strain = 40 * (steps / pitch - 1) ** 2
    costs, before = np.zeros(length), np.zeros(length, int)
    costs[: round(pitch)] = profile[: round(pitch)]
    for place in range(round(pitch), length):
        options = np.where(steps <= place, costs[np.maximum(place - steps, 0)] + strain, np.inf)
        costs[place], before[place] = (
            options.min() + profile[place],
            place - steps[options.argmin()],
        )
    first_end = max(length - round(pitch), 0)
    cuts = [length, first_end + int(costs[first_end:].argmin())]
    while cuts[-1]:
        cuts.append(int(before[cuts[-1]]))
    return cuts[::-1]


def _set_upright(cell: Pixels, target: Pixels, em: float) -> None:
    columns, rows = (np.flatnonzero((cell > 0.4).any(axis=axis)) for axis in (0, 1))
    if not len(rows):
        return
    mark = cell[max(rows[0] - 1, 0) : rows[-1] + 2, max(columns[0] - 1, 0) : columns[-1] + 2]
    across, along = (np.ptp(rows) + 1) / em, (np.ptp(columns) + 1) / em
    is_small = max(across, along) < SMALL_MARK
    # A column has turned forms of these, which are now the right way up.
    is_bracket = BRACKET_DEPTHS[0] < along < BRACKET_DEPTHS[1] and across > 0.5
    if not is_small and (is_bracket or across < DASH_THICKNESS):
        target[:] = cell
        return
    mark = np.rot90(mark, -1)
    room = target.shape
    mark = resized(mark.astype(np.float32), min(mark.shape[1], room[1]), min(len(mark), room[0]))
    top, left = (room[0] - len(mark)) // 2, (room[1] - mark.shape[1]) // 2
    if is_small:  # where a line has its stops
        top, left = min(round((room[0] + em) / 2), room[0]) - len(mark), left // 3
    target[top : top + len(mark), left : left + mark.shape[1]] = mark
