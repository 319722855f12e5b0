"""Judge the text that a scanner laid over or under a scan, by reading its lines again."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

import numpy as np
import pypdfium2 as pdfium

from doclane.engines.ocr.base import OcrEngine
from doclane.engines.pdfium.rendering import render
from doclane.pages.content import PageContent
from doclane.pages.hyphens import english_words
from doclane.pages.lines import Line, build_lines
from doclane.scan.quads import as_line

SAMPLES = 8  # lines, besides those that have figures or a word that is not known
SCALE = 200 / 72  # pixels for a point
TRUSTED = 0.93  # the confidence from which a reading counts
MAX_WRONG_SHARE = 0.01
MAX_FOREIGN_SHARE = 0.2  # of letters that OCR does not know
MIN_LETTERS = 4
MAX_LOST_STOPS = 2  # lines; a layer that was made for searching keeps only words

_WORD = re.compile(r"[^\W\d_]{2,}")

Quality = Literal["good", "bad", "unsure"]


@dataclass(slots=True)
class _Tally:
    """How the lines that were read again differ from the layer."""

    lines: int = 0
    read: int = 0  # letters
    wrong: int = 0
    wrong_digits: int = 0
    misspelt: int = 0  # lines
    lost_stops: int = 0

    def add(self, claimed: str, read: str) -> None:
        differences = _differences(_letters(claimed), _letters(read))
        self.lines += 1
        self.read += len(_letters(claimed))
        self.wrong += sum(max(map(len, pair)) for pair in differences)
        self.wrong_digits += sum(any(map(str.isdigit, "".join(pair))) for pair in differences)
        self.misspelt += bool(differences) and _odd_words(claimed) > _odd_words(read)
        self.lost_stops += _has_stops(read) and not _has_stops(claimed)

    def is_bad(self, letters: int) -> bool:
        is_often_wrong = self.wrong > max(MAX_WRONG_SHARE * letters, 1)
        return is_often_wrong or self.wrong_digits > 1 or self.lost_stops > MAX_LOST_STOPS


def judge_layer(
    engine: OcrEngine, page: pdfium.PdfPage, content: PageContent, turns: int
) -> Quality:
    """`turns` are the clockwise quarter turns that bring the page, as it is shown, upright."""
    lines = [line for line in build_lines(content.runs) if not line.sideways]
    if _is_foreign("".join(_letters(line.text) for line in lines)):
        return "unsure"
    pixels = np.rot90(np.asarray(render(page, SCALE).convert("L")), -turns)
    scale = pixels.shape[1] / content.width
    sample, tally = _sample(lines), _Tally()
    letters = sum(len(_letters(line.text)) for line in sample)
    for line in sample:
        box = line.box.padded(0.1 * line.size).scaled(scale)
        left, top, right, bottom = (max(round(side), 0) for side in box)
        crop = np.ascontiguousarray(pixels[top:bottom, left:right])
        reading = engine.recognise(as_line(crop)) if crop.size else None
        if reading and reading.confidence > TRUSTED:
            tally.add(line.text, reading.text)
            if tally.is_bad(letters):
                return "bad"
    if tally.is_bad(tally.read):
        return "bad"
    is_wrong = tally.wrong_digits or tally.misspelt or tally.wrong > 1
    return "unsure" if is_wrong or 3 * tally.lines < len(sample) else "good"


def _is_foreign(letters: str) -> bool:
    foreign = sum("\u0370" <= c < "\u3000" or c >= "\uac00" for c in letters)
    return foreign > MAX_FOREIGN_SHARE * len(letters)


def _sample(lines: Sequence[Line]) -> list[Line]:
    """Every line with a figure, since any may be wrong; then those that look wrong; then a few."""
    lines = [line for line in lines if line.box.width < 100 * line.size]
    figures = [line for line in lines if any(map(str.isdigit, line.text))]
    long = [x for x in lines if len(_letters(x.text)) >= MIN_LETTERS and x not in figures]
    odd = [line for line in long if _odd_words(line.text)]
    rest = sorted((line for line in long if line not in odd), key=lambda line: line.top)
    return rest[:: len(rest) // SAMPLES + 1] + figures + odd


def _odd_words(text: str) -> int:
    """No list is at hand that would vouch for Chinese, or for any language but English."""
    english = english_words()
    return sum(word not in english for word in _WORD.findall(text.lower()))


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
