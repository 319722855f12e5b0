"""Mend the spaces of English text where the widths of its gaps mislead. A list of words decides."""

import re
from itertools import compress
from statistics import median
from string import punctuation

import numpy as np

from doclane.engines.pdfium.native import Flags, Floats, Ints
from doclane.pages.hyphens import english_words

# In ems.
LEAST_CONTRAST = 0.095  # between a gap and those on either side of it
F_OVERHANG = 0.05  # the box of an f takes in its hook, which reaches into the space
TRACKING, WIDEST_TRACKING, SAME_TRACKING = 0.05, 0.4, 0.02
PLAIN_TRACKING = 0.15  # once a page shows this much, its short words may have it too
NARROWEST_SPACE = 0.19
HAIRLINE = 0.07
KERNING = 0.07  # the most that it adds to a gap

COMMON_WORDS = (
    500  # among which one of two letters must be; five times as many for each letter more
)
LEAST_TRACKED = 4  # letters of a word that shows its line to be letter-spaced
MAX_SUSPECTS = 400

_ONE_LETTER_WORDS = ("a", "A", "I")
_AMOUNT = re.compile(r"[-$£¥]*(?:\d{1,3}(?:,\d{3})+(?:\.\d\d)?|\d+\.\d\d)")
_SINGLES = re.compile(b"\1{2,}")


def mend_word_gaps(codes: Ints, spaced: Flags, gaps: Floats, in_line: Flags) -> None:
    """`spaced`, `gaps` and `in_line` speak of each character and the next."""
    lower = codes | 0x20
    is_letter = (lower >= ord("a")) & (lower <= ord("z"))
    between = in_line & is_letter[1:] & is_letter[:-1]
    _part_glued_words(codes, spaced, gaps, between)
    is_latin = codes <= ord("¥")
    _close_tracked_words(codes, spaced, gaps, in_line & is_latin[1:] & is_latin[:-1])
    _close_hairlines(codes, spaced, gaps, between)


def _part_glued_words(codes: Ints, spaced: Flags, gaps: Floats, between: Flags) -> None:
    """A narrow space that is only a gap, in type that was tightened or fitted to pixels."""
    within = between & ~spaced
    inner = np.where(within, gaps, np.nan)
    beside = np.fmax(inner[:-2], inner[2:])
    contrast = inner[1:-1] - beside + F_OVERHANG * (codes[1:-2] == ord("f"))
    suspects = np.flatnonzero(contrast > LEAST_CONTRAST)[:MAX_SUSPECTS] + 1
    if not len(suspects):
        return
    ends = np.concatenate([[-1], np.flatnonzero(~within), [len(within)]])
    words = ends.searchsorted(suspects)
    for word in set(words.tolist()):
        cuts, start = suspects[words == word], ends[word - 1] + 1
        glued = codes[start : ends[word] + 1]
        parts = map(_text, np.split(glued, cuts + 1 - start))
        if all(map(_is_word, parts)) and _text(glued).lower() not in english_words():
            spaced[cuts] = True


def _close_tracked_words(codes: Ints, spaced: Flags, gaps: Floats, between: Flags) -> None:
    """PDFium gives a space after some or all letters of a letter-spaced heading or amount."""
    spans = [slice(*x.span()) for x in _SINGLES.finditer((between & (gaps > TRACKING)).tobytes())]
    stretches = [(span, median(gaps[span].tolist())) for span in spans if spaced[span].any()]
    sure = [_is_tracked(codes[s.start : s.stop + 1], gaps[s], usual) for s, usual in stretches]
    known = [usual for _, usual in compress(stretches, sure) if usual > PLAIN_TRACKING]
    for (span, usual), is_sure in zip(stretches, sure, strict=True):
        if is_sure or any(abs(usual - each) < SAME_TRACKING for each in known):
            spaced[span] &= gaps[span] > usual + KERNING


def _is_tracked(codes: Ints, gaps: Floats, usual: float) -> bool:
    """Type that was fitted to pixels has gaps too, but uneven ones."""
    if len(codes) < LEAST_TRACKED or usual > WIDEST_TRACKING:
        return False
    words = np.split(codes, np.flatnonzero(gaps > usual + KERNING) + 1)
    is_even = np.mean(np.abs(gaps - usual) < SAME_TRACKING) > 0.5
    is_tight = usual < NARROWEST_SPACE and max(map(len, words)) > LEAST_TRACKED
    return bool(is_even) and (is_tight or any(_shows_tracking(_text(word)) for word in words))


def _shows_tracking(text: str) -> bool:
    """Plain digits do not: they may be the steps of a scale."""
    word = text.strip(punctuation)
    return len(word) >= LEAST_TRACKED and (_is_word(word) or bool(_AMOUNT.fullmatch(text)))


def _close_hairlines(codes: Ints, spaced: Flags, gaps: Floats, between: Flags) -> None:
    """A space of next to no width, as some programs set one to kern a word."""
    suspects = np.flatnonzero(between & spaced & (np.abs(gaps) < HAIRLINE))[:MAX_SUSPECTS]
    if not len(suspects):
        return
    ends = np.concatenate([[-1], np.flatnonzero(~between | spaced), [len(between)]])
    for place, word in zip(suspects.tolist(), ends.searchsorted(suspects).tolist(), strict=True):
        head = _text(codes[ends[word - 1] + 1 : place + 1])
        tail = _text(codes[place + 1 : ends[word + 1] + 1])
        if _is_word(head + tail) and not (_is_word(head) and _is_word(tail)):
            spaced[place] = False


def _text(codes: Ints) -> str:
    return "".join(map(chr, codes.tolist()))


def _is_word(text: str) -> bool:
    """The list has many a short syllable, of which any language's words could be made."""
    if len(text) == 1:
        return text in _ONE_LETTER_WORDS
    rank = english_words().get(text.lower())
    return rank is not None and rank < COMMON_WORDS * 5 ** (len(text) - 2)
