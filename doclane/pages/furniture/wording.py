"""Compare what two pages say in their margins, where only a page number may differ."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from doclane.pages.patterns import ORNAMENTS, PAGE_NUMBER

_DIGITS = re.compile(r"\d{1,30}")
_ROMAN = re.compile(r"(?ai)\b(?=[ivxl])(xl|l?x{0,3})(ix|iv|v?i{0,3})\b")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50}
_PAGE_BEFORE = re.compile(
    r"(?i)(?:\b(?:page|pg|p|seite|página|pagina|sheet|slide)|页码?)[\s.:：|]*$"
)
_PAGE_AFTER = re.compile(r"(?i)\s*(?:[页頁]|\|\s*p ?a ?g ?e$|(?:of|von|de|sur|/)\s*\d+(?![\d/]))")
_RECORD_BEFORE = re.compile(r"(?i)(?:[:：#№号$€£¥￥]|\bn[or]\.?)\s*(?:[A-Z]+-?)?$|\d[.,/]$")
_AMOUNT = re.compile(r"[:：$€£¥￥]0|0[$€£元%]")  # in the words of a wording
_DECORATION = ORNAMENTS + "[]()（）【】〔〕<>"
MAX_CHAPTER = 99
MAX_PAGE_DIGITS = 5
USUAL_PAGE_DIGITS = 3
RUNNING_TITLE_LENGTH = 50  # characters; the name of a record is shorter


class Standing(IntEnum):
    """How much a number's place in its text looks like that of a page number."""

    RECORD = 0  # a label such as "No." names it, or it is part of an amount or a date
    INSIDE = 1  # among other words
    AT_END = 2  # it is small, and opens or closes other words
    NAMED = 3  # it stands alone or beside a long running title, or the text calls it a page


class Number(NamedTuple):
    """A number in a margin."""

    value: int
    standing: Standing


class Wording(NamedTuple):
    """A text as its words, with a zero for each number, and those numbers."""

    words: str
    numbers: tuple[Number, ...]


def wording_of(text: str) -> Wording:
    if PAGE_NUMBER.fullmatch(text):
        text = unicodedata.normalize("NFKC", text)  # Chinese fonts have one character for Ⅳ
        text = _ROMAN.sub(lambda found: str(_roman_value(found[0].lower())), text)
    text = text.strip(_DECORATION)
    numbers = tuple(
        Number(int(found[0]), _standing(found, text)) for found in _DIGITS.finditer(text)
    )
    return Wording("".join(_DIGITS.sub("0", text).split()), numbers)


def _roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    following = [*values[1:], 0]
    return sum(-a if a < b else a for a, b in zip(values, following, strict=False))


def _standing(found: re.Match[str], text: str) -> Standing:
    before, after = text[: found.start()], text[found.end() :]
    if len(found[0]) > MAX_PAGE_DIGITS:
        return Standing.RECORD
    if _PAGE_BEFORE.search(before) or not (before or after):
        return Standing.NAMED
    if _RECORD_BEFORE.search(before):
        return Standing.RECORD
    if _PAGE_AFTER.match(after):
        return Standing.NAMED
    is_at_end = not after or (not before and after[0] not in ".,、)）%")
    if is_at_end and len(text) > RUNNING_TITLE_LENGTH:
        return Standing.NAMED
    return Standing.AT_END if is_at_end and len(found[0]) <= USUAL_PAGE_DIGITS else Standing.INSIDE


def repeats(first: Wording, second: Wording, pages_apart: int, least: Standing) -> bool:
    """Whether two texts with the same words have the same numbers, but for the page's.

    Only a number of the `least` standing or more may be the page's.
    """
    steps = (pages_apart, 2 * pages_apart)  # a sheet may hold two pages
    return all(
        a.value == b.value or (b.value - a.value in steps and a.standing >= least)
        for a, b in zip(first.numbers, second.numbers, strict=False)
    )


def is_field(wordings: Sequence[Wording]) -> bool:
    """Whether texts with the same words hold a record's amount or number, which may come twice."""
    if "0:0" in wordings[0].words:  # the time at which each page was printed
        return False
    for numbers in zip(*(wording.numbers for wording in wordings), strict=False):
        steps = [after.value - before.value for before, after in pairwise(numbers)]
        counts_pages = sum(0 < step <= 4 for step in steps) > len(steps) / 2
        is_large = max(number.value for number in numbers) > MAX_CHAPTER
        if counts_pages or not any(steps) or numbers[0].standing == Standing.NAMED:
            continue
        if is_large or _AMOUNT.search(wordings[0].words):
            return True
    return False
