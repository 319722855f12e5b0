"""Show in plain text what only the type says: ~~struck~~, 10^6, H₂O and x_i.

Readers give bare text with marks, and `with_signs` is applied once to the finished document. A mark
then covers its signs too. Writers that have markup of their own take them out again.

Raised digits are not written as ⁶, which search indexes and tokenizers fold back into 6.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from doclane.document.metadata import Mark
from doclane.document.rewriting import without_characters

STRUCK = "~~"
_SCRIPT_SIGNS = {"sup": "^", "sub": "_"}
_SIGNED = frozenset({"strike", *_SCRIPT_SIGNS})
_DIGITS, _LOW_DIGITS = "0123456789", "₀₁₂₃₄₅₆₇₈₉"
_LOWERED, _LEVEL = str.maketrans(_DIGITS, _LOW_DIGITS), str.maketrans(_LOW_DIGITS, _DIGITS)

# These read the same on the line: ®, *, a citation such as [12], and the ending of 2nd or 1er.
_MEANINGFUL = re.compile(r"[^\W_]|[-+−–]")
_BRACKETED = re.compile(r"[(\[（［〔【].*[)\]）］〕】]")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|ère|ème|e|º|ª")
_ONE_TERM = re.compile(r"[^\s()]+")
_READS_ON = re.compile(r"[A-Za-z0-9]|[.,][0-9]")


class _Sign(NamedTuple):
    """Characters to put into a text. Sorted, signs of one place nest properly."""

    place: int
    rank: int
    text: str
    mark: int  # its index


def with_signs(text: str, marks: list[Mark]) -> tuple[str, list[Mark]]:
    if not marks or not any(mark["style"] in _SIGNED for mark in marks):
        return text, marks
    marks = [_trimmed(mark, text) for mark in marks]
    formulas = [mark for mark in marks if mark["style"] == "math"]
    signs: list[_Sign] = []
    for index, mark in enumerate(marks):
        start, end, style = mark["start"], mark["end"], mark["style"]
        if style not in _SIGNED or not text[start:end].strip():
            continue
        if style == "strike":
            signs += [_Sign(start, 2, STRUCK, index), _Sign(end, 1, STRUCK, index)]
        elif any(other["start"] < end and start < other["end"] for other in formulas):
            continue
        elif style == "sub" and not text[start:end].strip(_DIGITS):
            text = text[:start] + text[start:end].translate(_LOWERED) + text[end:]
        elif _needs_sign(text, start, end):
            is_clear = _ONE_TERM.fullmatch(text, start, end) and not _READS_ON.match(text, end)
            opening, closing = ("", "") if is_clear else ("(", ")")
            opening = _SCRIPT_SIGNS[style] + opening
            signs += [_Sign(start, 3, opening, index), _Sign(end, 0, closing, index)]
    return _inserted(text, marks, sorted(signs))


def without_signs(text: str, marks: Sequence[Mark]) -> tuple[str, Sequence[Mark]]:
    """Documents that earlier releases stored have marks with no signs, and pass unchanged."""
    places: list[int] = []
    for mark in marks:
        if mark["style"] not in _SIGNED:
            continue
        start, end = mark["start"], mark["end"]
        opening, closing = _sign_lengths(text[start:end], mark["style"])
        places += [*range(start, start + opening), *range(end - closing, end)]
        if mark["style"] == "sub":
            text = text[:start] + text[start:end].translate(_LEVEL) + text[end:]
    return without_characters(text, marks, places) if places else (text, marks)


def _trimmed(mark: Mark, text: str) -> Mark:
    mark = mark.copy()
    covered = text[mark["start"] : mark["end"]]
    if mark["style"] in _SIGNED and covered.strip():
        mark["start"] += len(covered) - len(covered.lstrip())
        mark["end"] -= len(covered) - len(covered.rstrip())
    return mark


def _needs_sign(text: str, start: int, end: int) -> bool:
    script = text[start:end]
    if not _MEANINGFUL.search(script) or _BRACKETED.fullmatch(script):
        return False
    if not start:  # the label of a note, which a space keeps from its text
        return bool(text[end : end + 1].strip())
    return not (text[start - 1].isdigit() and _ORDINAL_ENDING.fullmatch(script))


def _inserted(text: str, marks: list[Mark], signs: list[_Sign]) -> tuple[str, list[Mark]]:
    places = [sign.place for sign in signs]
    added = [0, *accumulate(len(sign.text) for sign in signs)]
    for mark in marks:
        end = mark["end"] + added[bisect_left(places, mark["end"])]
        start = mark["start"] + added[bisect_right(places, mark["start"])]
        mark["start"], mark["end"] = start, max(start, end)
    parts = []
    for index, (sign, previous) in enumerate(zip(signs, [0, *places], strict=False)):
        parts += [text[previous : sign.place], sign.text]
        if sign.rank > 1:
            marks[sign.mark]["start"] = sign.place + added[index]
        else:
            marks[sign.mark]["end"] = sign.place + added[index + 1]
    return "".join([*parts, text[max(places, default=0) :]]), marks


def _sign_lengths(covered: str, style: str) -> tuple[int, int]:
    """How many characters at each end of a mark's text are its signs."""
    if style == "strike":
        is_signed = len(covered) > 4 and covered.startswith(STRUCK) and covered.endswith(STRUCK)
        return (2, 2) if is_signed else (0, 0)
    if len(covered) < 2 or covered[0] != _SCRIPT_SIGNS[style] or not _MEANINGFUL.search(covered):
        return 0, 0
    return (2, 1) if covered[1] == "(" and covered[-1] == ")" else (1, 0)
