"""Restore the ligatures that a font's map gives as one letter, as in "luctuate" and "informaƟon".

Such a glyph is far wider than the letter that it claims to be, or claims a letter that English
lacks. The words that it stands in say which ligature it is.
"""

import re
from collections import Counter, defaultdict

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium.native import Flags
from doclane.pages.hyphens import english_words

LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "Th", "ti", "tt", "ft", "tf", "tti")
CALIBRI = {"Ɵ": "ti", "Ʃ": "tt", "Ō": "ft", "ƞ": "tf"}  # its numbers for these glyphs
WIDER = 1.45  # times the letter's own width
SAME_WIDTH = 0.001  # ems
LONGEST_WORD = 24
MAX_COMPARED = 30
KNOWN_SHARE = 0.6

# In ems: no such letter is wider in a font of varying widths.
_WIDEST = np.full(0x200, np.inf)
_WIDEST[list(b"ilfth")] = 0.45, 0.45, 0.55, 0.5, 0.85
_WIDEST[list(map(ord, CALIBRI))] = 0
_HEAD, _TAIL = re.compile("[A-Za-z]*$"), re.compile("[A-Za-z]*")


def with_whole_ligatures(characters: Characters) -> Characters:
    found: dict[int, str] = {}
    for rows in _suspect_glyphs(characters):
        claimed = chr(characters.codes[rows[0]])
        ligatures = _fits(claimed, [_around(characters, row) for row in rows])
        found.update(zip(rows, ligatures, strict=False))
    if not found:
        return characters
    counts = np.ones(len(characters), np.int64)
    counts[list(found)] = list(map(len, found.values()))
    firsts = np.cumsum(counts) - counts
    characters = characters.take(np.repeat(np.arange(len(counts)), counts))
    for row, ligature in found.items():
        letters = slice(firsts[row], firsts[row] + len(ligature))
        characters.codes[letters] = list(map(ord, ligature))
        characters.spaced[letters][1:] = False
    return characters


def _suspect_glyphs(characters: Characters) -> list[list[int]]:
    """The rows of each. A ligature that is mapped in full gives several letters in one box."""
    codes, boxes, styles = characters.codes, characters.boxes, characters.style_ids
    widths = (boxes[:, 2] - boxes[:, 0]) / characters.sizes
    is_suspect = (widths > _WIDEST.take(codes, mode="clip")) & (characters.matrices[:, 1] == 0)
    shares_box = boxes[1:, 0] == boxes[:-1, 0]
    is_suspect[1:] &= ~shares_box
    is_suspect[:-1] &= ~shares_box
    is_suspect &= ~np.array([style.mono or style.math for style in characters.styles])[styles]
    if not is_suspect.any():
        return []
    # PDFium divides a ligature whose text is stated evenly among its letters.
    is_whole = np.ones(len(codes), bool)
    is_whole[1:] = np.abs(np.diff(widths)) > SAME_WIDTH
    is_whole[:-1] &= is_whole[1:].copy()
    glyphs = defaultdict(list)
    for row in np.flatnonzero(is_suspect).tolist():
        glyphs[styles[row], codes[row], round(widths[row] * 20)].append(row)
    return [
        rows
        for (style, code, _), rows in glyphs.items()
        if code > 0x7F
        or _has_more_ink(characters, rows[0], (styles == style) & (codes == code) & is_whole)
    ]


def _has_more_ink(characters: Characters, row: int, is_same_letter: Flags) -> bool:
    """Than the letter has elsewhere. A box may be wide for other reasons, as an italic f's is."""
    rows = np.array([row, *np.flatnonzero(is_same_letter)[:MAX_COMPARED]])
    inks = characters.ink_boxes(rows)
    widths = (inks[:, 2] - inks[:, 0]) / characters.sizes[rows]
    return bool(widths[0] > WIDER * widths.min() > 0)


def _around(characters: Characters, row: int) -> tuple[str, str]:
    """The letters of its word before it, and after it."""

    def text(start: int, end: int) -> str:
        pairs = zip(characters.spaced[start:end], characters.codes[start:end], strict=True)
        return "".join([" " * bool(spaced) + chr(code) for spaced, code in pairs])

    head = _HEAD.search(text(max(row - LONGEST_WORD, 0), row + 1)[:-1])
    tail = _TAIL.match(text(row + 1, row + LONGEST_WORD))
    return head[0] if head else "", tail[0] if tail else ""


def _fits(claimed: str, words: list[tuple[str, str]]) -> list[str]:
    """A ligature for each word, or none at all. Both "fi" and "fl" may claim to be an "f"."""
    if claimed in CALIBRI and all(len(head + tail) < 2 for head, tail in words):
        return []  # a symbol with its index, or a name such as "Ōe"
    possible = [each for each in LIGATURES if claimed in each or each == CALIBRI.get(claimed)]
    fitting = [[each for each in possible if _is_word(head, each, tail)] for head, tail in words]
    as_claimed = sum(_is_word(head, claimed, tail) for head, tail in words)
    # "he" and "his" are words as they stand, but no "h" is as wide as a "Th".
    if sum(map(bool, fitting)) < max(KNOWN_SHARE * len(words), as_claimed + (claimed != "h")):
        return []
    votes = Counter(each for fits in fitting for each in fits)
    return [max(fits or possible, key=lambda each: votes[each]) for fits in fitting]


def _is_word(head: str, middle: str, tail: str) -> bool:
    return bool(head or tail) and f"{head}{middle}{tail}".lower() in english_words()
