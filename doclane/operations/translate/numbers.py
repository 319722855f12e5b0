"""Compare the numbers of a translation with its source's, however each language writes them."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from doclane.operations.translate.markup import MARKER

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
_RAISED = re.compile("[²³¹⁰⁴-₉]")
_MINUS = re.compile(r"(?<![\dA-Za-z%)])(?<![\d%] )[-−]$")
_HYPHENED = re.compile(rf"[-−–]({_NUMBER.pattern})")
_NEGATIVE = re.compile(
    r"[负負降减減跌亏零]|minus|negative|below|loss|decreas|declin|fell|down|\(\d"
)
_ENGLISH = [
    "zero|nil",
    "one|first|once|single|jan|january|an?|i|per|each|every",
    "two|second|twice|double|both|feb|february|ii",
    "three|third|triple|mar|march|iii",
    "four|fourth|apr|april|iv",
    "five|fifth|may|v",
    "six|sixth|jun|june|vi",
    "seven|seventh|jul|july|vii",
    "eight|eighth|aug|august|viii",
    "nine|ninth|sept?|september|ix",
    "ten|tenth|decade|oct|october|x",
    "eleven|eleventh|nov|november|xi",
    "twelve|twelfth|dozen|dec|december|xii",
    *(f"{stem}teen(?:th)?" for stem in ("thir", "four", "fif", "six", "seven", "eigh", "nine")),
]
_TENS = ("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine")
_WORDS = {
    **dict(enumerate(_ENGLISH)),
    **{10 * tens: f"{stem}t(?:y|ieth)" for tens, stem in enumerate(_TENS, 2)},
    100: "hundreds?",
    1000: "thousands?",
    10**6: "millions?",
    10**9: "billions?",
}
_WORD_PATTERN = re.compile(
    "|".join(rf"(?<![a-z])(?P<n{value}>{words})(?![a-z])" for value, words in _WORDS.items()), re.I
)
_DIGITS = {
    character: value
    for row in ("〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖", "○壹两")
    for value, character in enumerate(row)
}
_POWERS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_GROUPS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_CHINESE = re.compile(f"[{''.join([*_DIGITS, *_POWERS, *_GROUPS])}]{{1,24}}")


class _Number(NamedTuple):
    """A number in digits, and all that it may stand for."""

    written: str
    values: frozenset[Decimal]
    is_negative: bool


def changed_numbers(
    source: str, translation: str, languages: tuple[str, str]
) -> tuple[list[str], list[str]]:
    """The numbers that only the source has, and those that only the translation has."""
    given, made = map(_plain, (source, translation))
    numbers = list(_numbers(given)), list(_numbers(made))
    lost, added = _unmatched(*numbers, made), _unmatched(*numbers[::-1], given)
    # A small number that is only lost, or only gained, may be a word that is not known here.
    if not added and not _has_known_words(languages[1]):
        lost = [number for number in lost if min(number.values) > MOST_SPELT]
    if not lost and not _has_known_words(languages[0]):
        added = [number for number in added if min(number.values) > MOST_SPELT]
    return [number.written for number in lost], [number.written for number in added]


def _plain(text: str) -> str:
    """A raised digit is part of a unit, which another language may spell out."""
    return unicodedata.normalize("NFKC", _RAISED.sub("", MARKER.sub(" ", text)))


def _has_known_words(language: str) -> bool:
    return language.startswith(("en", "zh"))


def _numbers(text: str) -> Iterator[_Number]:
    for found in _NUMBER.finditer(text):
        plain = _readings(found[0])
        units = [unit for unit, words in _UNIT_PATTERNS.items() if words.match(text, found.end())]
        # "5 m" may be metres, but "5万" is never five.
        is_scaled = bool(units) and not re.match(r" ?[a-zA-Z]{1,3}\b", text[found.end() :][:5])
        values = {value * unit for value in plain for unit in [*units, *[1] * (not is_scaled)]}
        is_negative = bool(_MINUS.search(text[max(found.start() - 3, 0) : found.start()]))
        yield _Number("-" * is_negative + found[0], frozenset(values), is_negative)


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
    spelt = _spelt(text)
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


def _spelt(text: str) -> set[Decimal]:
    """The numbers that are written as English or Chinese words, months among them."""
    values = {chinese_number(found[0]) for found in _CHINESE.finditer(text)}
    total, end = 0, 0
    for found in _WORD_PATTERN.finditer(text):
        value = int((found.lastgroup or "")[1:])
        goes_on = total and text[end : found.start()] in (" ", "-", " and ")
        total = (total * value if value >= 100 else total + value) if goes_on else value
        values |= {value, total}
        end = found.end()
    return set(map(Decimal, values))


def chinese_number(numeral: str) -> int:
    if all(character in _DIGITS for character in numeral):  # a year
        return int("".join(str(_DIGITS[character]) for character in numeral))
    total = group = digit = 0
    for character in numeral:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif character in _POWERS:
            group, digit = group + (digit or 1) * _POWERS[character], 0
        else:
            total, group, digit = total + (group + digit or 1) * _GROUPS[character], 0, 0
    return total + group + digit
