"""Judge the text that a scanner laid over or under a scan, by reading some of its lines again."""

import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal

import numpy as np
import pypdfium2 as pdfium

from doclane.engines.ocr.base import OcrEngine
from doclane.engines.pdfium.rendering import render
from doclane.pages.content import PageContent
from doclane.pages.lines import Line, build_lines
from doclane.scan.quads import as_line

SAMPLES = 16  # lines, of which half are those with the most digits
SCALE = 200 / 72  # pixels for a point
TRUSTED = 0.93  # the confidence from which a reading counts
MAX_WRONG_SHARE = 0.01
MAX_FOREIGN_SHARE = 0.2  # of letters that OCR does not know
MIN_LETTERS = 4
MAX_LOST_STOPS = 2  # lines; a layer that was made for searching keeps only words

Quality = Literal["good", "bad", "unsure"]


def judge_layer(
    engine: OcrEngine, page: pdfium.PdfPage, content: PageContent, turns: int
) -> Quality:
    """`turns` are the clockwise quarter turns that bring the page, as it is shown, upright."""
    lines = [line for line in build_lines(content.runs) if not line.sideways]
    if _is_foreign("".join(_letters(line.text) for line in lines)):
        return "unsure"
    pixels = np.rot90(np.asarray(render(page, SCALE).convert("L")), -turns)
    scale = pixels.shape[1] / content.width
    sample = _sample(lines)
    read = wrong = wrong_digits = trusted = lost_stops = 0
    for line in sample:
        box = line.box.padded(0.1 * line.size).scaled(scale)
        left, top, right, bottom = (max(round(side), 0) for side in box)
        crop = np.ascontiguousarray(pixels[top:bottom, left:right])
        reading = engine.recognise(as_line(crop)) if crop.size else None
        if reading and reading.confidence > TRUSTED:
            differences = _differences(_letters(line.text), _letters(reading.text))
            trusted += 1
            read += len(_letters(line.text))
            wrong += sum(max(map(len, pair)) for pair in differences)
            wrong_digits += sum(any(map(str.isdigit, "".join(pair))) for pair in differences)
            lost_stops += _has_stops(reading.text) and not _has_stops(line.text)
    if lost_stops > MAX_LOST_STOPS:
        return "bad"
    if wrong_digits > 1 or (wrong > 1 and wrong > MAX_WRONG_SHARE * read):
        return "bad"
    return "unsure" if wrong_digits or wrong > 1 or 3 * trusted < len(sample) else "good"


def _is_foreign(letters: str) -> bool:
    foreign = sum("\u0370" <= c < "\u3000" or c >= "\uac00" for c in letters)
    return foreign > MAX_FOREIGN_SHARE * len(letters)


def _sample(lines: Sequence[Line]) -> list[Line]:
    long = [line for line in lines if len(_letters(line.text)) >= MIN_LETTERS]
    long = [line for line in long if line.box.width < 100 * line.size]
    by_digits = sorted(long, key=lambda line: -sum(map(str.isdigit, line.text)))
    rest = sorted(by_digits[SAMPLES // 2 :], key=lambda line: line.top)
    return by_digits[: SAMPLES // 2] + rest[:: len(rest) // (SAMPLES // 2 + 1) + 1]


def _has_stops(text: str) -> bool:
    return any(stop in text for stop in ",.;:，。；：．、")


def _letters(text: str) -> str:
    """Case, accents and punctuation are where a second reading errs most itself."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).lower()


def _differences(claimed: str, read: str) -> list[tuple[str, str]]:
    """A box that is a little off adds or loses characters at the ends, so those do not count."""
    steps = SequenceMatcher(None, claimed, read, autojunk=False).get_opcodes()
    return [
        (claimed[a:b], read[c:d])
        for index, (tag, a, b, c, d) in enumerate(steps)
        if tag == "replace" or (tag != "equal" and 0 < index < len(steps) - 1)
    ]
