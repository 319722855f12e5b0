"""Formulas in a scan, which OCR reads as letters and page analysis may then take for prose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from doclane.document.box import Box
from doclane.operations.translate.pdf.regions import SourceRegion

LIMIT_LETTERS = 3  # under a sum or an integral
SENTENCE_WORDS = 3  # or pairs of ideographs
PROSE_WORDS = 5
NEAR = 12.0  # points

_LARGE_SIGN = re.compile("[∑∏∫∮]")
_SIGN = re.compile("[−=+<>≤≥∈∂∇]")
_WORD = re.compile(
    r"(?<!\S)[(“]?(?=\w*[aeiouyAEIOUY])(?:[A-Z]?[a-z]{2,}|[A-Z][a-z]|[A-Z]{3,})[).,:;”]*(?!\S)"
    r"|[\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]{2}"
)
_FUNCTION = re.compile(
    r"\W*((arc)?(sin|cos|tan|cot)h?|exp|log|lim|max|min|sup|inf|det|arg|mod|Re|Im)\b"
)
_IN_A_SENTENCE = re.compile(r"[∈∂∇∞∀∃√∪∩⊂⊆]|[α-ω]['′]?[(（]|(?<![A-Za-z])[A-Za-z)）] ?[=≤≥] ?\S")


def formula_pieces(regions: Sequence[SourceRegion], formulas: Sequence[Box]) -> list[SourceRegion]:
    """Those that open with a sum or an integral, and the wordless ones beside a formula."""
    running = [region for region in regions if region.kind != "cell"]
    found = [region for region in running if _is_displayed(region.text)]
    boxes = [*formulas, *(region.box for region in found)]
    for region in running:
        text = region.text.strip()
        is_scrap = len(text) <= LIMIT_LETTERS and text.isascii()
        if region in found or _WORD.search(text) or not (is_scrap or _SIGN.search(text)):
            continue
        if any(region.box.touches(box, NEAR) for box in boxes):
            found.append(region)
    return found


def has_inline_formula(text: str) -> bool:
    return bool(_IN_A_SENTENCE.search(text))


def has_sentence(formula: str) -> bool:
    """Of a formula that stays, in a scan or not."""
    return len(words_in(formula)) >= SENTENCE_WORDS


def words_in(formula: str) -> set[str]:
    return {word for word in _WORD.findall(formula) if not _FUNCTION.match(word)}


def as_prose(region: SourceRegion) -> SourceRegion:
    """A line that opens with a word and has several is a sentence, however many signs it has."""
    if region.kind != "formula" or not region.is_read_by_ocr or _LARGE_SIGN.search(region.text):
        return region
    is_prose = _WORD.match(region.text) and len(words_in(region.text)) >= PROSE_WORDS
    return replace(region, kind="paragraph") if is_prose else region


def _is_displayed(text: str) -> bool:
    """A sentence would have begun before its sign."""
    sign = _LARGE_SIGN.search(text)
    return sign is not None and not _WORD.search(text[: sign.start()])
