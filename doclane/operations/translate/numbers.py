"""Compare the numbers of a translation with its source's, however each language writes them."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from doclane.operations.translate.markup import MARKER
from doclane.operations.translate.number_phrases import Phrase, phrases
from doclane.operations.translate.numerals import spelt_numbers

# Up to this, a number may be a month or a word of a language whose words are not listed here.
MOST_SPELT = 12

_UNITS = {
    10**3: "千|thousand|tausend|mil\\b|тыс|k\\b",
    10**4: "[万萬만]",
    10**6: "百[万萬]|mill[ióo]|milh|milion|mio\\b|mn?\\b|млн|миллион",
    10**7: "千[万萬]",
    10**8: "[亿億억]",
    10**9: "十[亿億]|billion|milliard|miliard|mrd\\b|bn?\\b|млрд|миллиард",
    10**12: "[万萬][亿億]|兆|trillion|billion",
}
_UNIT_PATTERNS = {
    unit: re.compile(rf"[ 余多-]?(?:{words})", re.I) for unit, words in _UNITS.items()
}
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_LIST_COMMA = re.compile(r"，(?!\d{3}(?!\d))|,(?=(?!\d{3}\.)\d+\.\d)")
_RAISED = re.compile("[²³¹⁰⁴-₉]")
# The minutes of a full hour, and the power of a unit, which another language may spell out.
_SILENT = re.compile(r"(?<=\d:)00(?!\d)|(?:(?<=(?<![A-Za-z])[ck]m)|(?<=[\d /]m))[23](?![\d.])")
_IDIOMS = re.compile(r"(?i)covid-?19|(?<![\d/])24/7(?![\d/])")
# After a word, a hyphen joins a code or a range. Chinese has no spaces, so only some words count.
_MINUS = re.compile(r"(?:(?<![\w%)°])(?<![\d%] )[-−]|\D−|[为是至到于达约长率度了值额润在]-)$")
_RANGE = re.compile(rf" ?(?:[-–—~至到或和、]|to|and|or) ?[$€£¥]?{_NUMBER.pattern}")
# "5 m" may be metres and "5千克" is five kilograms, but "5万" is never five.
_MEASURE = re.compile(r" ?(?:[a-zA-Z]{1,3}\b|兆|千[克米瓦伏帕赫焦卡牛欧安升字])")
_HYPHENED = re.compile(rf"[-−–]({_NUMBER.pattern})")
_NEGATIVE = re.compile(
    r"[负負降减減跌亏零]|minus|negative|below|loss|decreas|declin|fell|down|\(\d"
)


class _Number(NamedTuple):
    """A number in digits, and all that it may stand for."""

    written: str
    values: frozenset[Decimal]
    is_negative: bool


def changed_numbers(
    source: str, translation: str, languages: tuple[str, str]
) -> tuple[list[str], list[str]]:
    """The numbers that only the source has, and those that only the translation has."""
    given, made = (_plain(MARKER.sub(" ", text)) for text in (source, translation))
    if not _NUMBER.search(given + made):
        return [], []
    numbers = list(_numbers(given)), list(_numbers(made))
    lost = _unmatched(*numbers, made)
    added = _unmatched(*numbers[::-1], given)
    # A small number that is only lost, or only gained, may be a word that is not known here.
    if not added and not _has_known_words(languages[1]):
        lost = [number for number in lost if min(number.values) > MOST_SPELT]
    if not lost and not _has_known_words(languages[0]):
        added = [number for number in added if min(number.values) > MOST_SPELT]
    return [number.written for number in lost], [number.written for number in added]


def _plain(text: str) -> str:
    """A raised digit is part of a unit, which another language may spell out."""
    text = _LIST_COMMA.sub(", ", _RAISED.sub("", text))
    return unicodedata.normalize("NFKC", text)


def _has_known_words(language: str) -> bool:
    return language.startswith(("en", "zh"))


def _numbers(text: str) -> Iterator[_Number]:
    text = _IDIOMS.sub(" ", text)
    found_phrases = list(phrases(text))
    for found in _NUMBER.finditer(text):
        if _SILENT.match(text, found.start()):
            continue
        units = _units(text, found.end())
        if units == [1] and (rest := _RANGE.match(text, found.end())):  # "3 to 5 million"
            units += _units(text, rest.end())
        values = {value * unit for value in _readings(found[0]) for unit in units}
        values.update(*(phrase.values for phrase in found_phrases if _holds(phrase, found)))
        is_negative = bool(_MINUS.search(text[max(found.start() - 3, 0) : found.start()]))
        yield _Number("-" * is_negative + found[0], frozenset(values), is_negative)


def _units(text: str, at: int) -> list[int]:
    """What the number that ends here may be multiplied by."""
    units = [unit for unit, words in _UNIT_PATTERNS.items() if words.match(text, at)]
    return [*units, 1] if not units or _MEASURE.match(text, at) else units


def _holds(phrase: Phrase, number: re.Match[str]) -> bool:
    return phrase.start <= number.start() < phrase.end


def _readings(written: str) -> set[Decimal]:
    """Either mark may be the decimal one. A date or a section's number is read by its digits."""
    readings = set()
    for point, groups in ((".", ",'’ "), (",", ".'’ ")):
        whole = rf"\d+|\d{{1,3}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}}"
        if found := re.fullmatch(rf"({whole})(?:\{point}(\d+))?", written):
            readings.add(Decimal(f"{re.sub(r'[^0-9]', '', found[1]) or 0}.{found[2] or 0}"))
    return readings or {Decimal(re.sub(r"\D", "", written))}


def _unmatched(numbers: list[_Number], others: list[_Number], text: str) -> list[_Number]:
    """Those that the other text lacks. It may say a number once for twice, or in words."""

    def is_among(number: _Number) -> bool:
        is_signed = number.written[1:] in _HYPHENED.findall(text) or _NEGATIVE.search(text)
        return any(
            number.values & other.values and (not number.is_negative or is_signed)
            for other in others
        )

    if not (missing := [number for number in numbers if not is_among(number)]):
        return []
    # "3.5.2024" may have become "2024年5月3日", and "1 000" be two numbers.
    spelt = spelt_numbers(text).union(*(phrase.values for phrase in phrases(text)))
    unsaid = " ".join([*_IDIOMS.findall(text), *_SILENT.findall(text)])
    spelt.update(map(Decimal, re.findall(r"\d+", unsaid)))
    in_parts = spelt.union(*map(_parts, others))
    whole = spelt.union(*(other.values for other in others))
    return [
        number
        for number in missing
        if number.values.isdisjoint(in_parts) and not (_parts(number) and _parts(number) <= whole)
    ]


def _parts(number: _Number) -> set[Decimal]:
    found = re.findall(r"\d+", number.written)
    is_compound = len(found) > 2 or bool(re.search("[ ,]", number.written))
    return set(map(Decimal, found)) if is_compound else set()
