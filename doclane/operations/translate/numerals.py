"""Read numbers that are written as English, Chinese or Roman numerals."""

import re
from collections.abc import Iterator
from decimal import Decimal

_ENGLISH = [
    "zero|nil",
    "one|first|once|single|jan|january|an?|i|per|each|every",
    "two|second|half|twice|double|both|feb|february|ii",
    "three|thirds?|triple|mar|march|iii",
    "four|fourths?|quarters?|apr|april|iv",
    "five|fifths?|may|v",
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
DIGIT = f"[{''.join(_DIGITS)}]"
CHINESE = f"[{''.join([*_DIGITS, *_POWERS, *_GROUPS])}]{{1,24}}"
_CHINESE = re.compile(f"({CHINESE})(?:[点點]({DIGIT}{{1,9}})([万萬亿億]?))?")
_ROMAN = re.compile(r"(?<![A-Za-z])(X{1,3})(IX|IV|V?I{0,3})(?![A-Za-z])")
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def spelt_numbers(text: str) -> set[Decimal]:
    """All that its words may stand for, months among them."""
    romans = (10 * len(tens) + _ROMAN_UNITS.index(units) for tens, units in _ROMAN.findall(text))
    return {*_in_chinese(text), *map(Decimal, (*_in_english(text), *romans))}


def _in_english(text: str) -> Iterator[int]:
    total, end = 0, 0
    for found in _WORD_PATTERN.finditer(text):
        value = int((found.lastgroup or "")[1:])
        if not total or text[end : found.start()] not in (" ", "-", " and "):
            total = value
        elif value >= 100:  # it multiplies what is smaller, as in "one thousand two hundred"
            total += (total % value or 1) * value - total % value
        else:
            total += value
        yield from (value, total)
        end = found.end()


def _in_chinese(text: str) -> Iterator[Decimal]:
    for whole, decimals, group in _CHINESE.findall(text):
        yield Decimal(value := chinese_number(whole))
        if decimals:
            digits = "".join(str(_DIGITS[digit]) for digit in decimals)
            yield Decimal(f"{value}.{digits}") * _GROUPS.get(group, 1)
            yield Decimal(digits)
        # Two numbers may stand together, as in 十四五, 三五天 and 五千克.
        yield from (Decimal(chinese_number(part)) for part in (whole[:-1], whole[-1]) if part)
        if unit := whole[-1] in _DIGITS and (_POWERS | _GROUPS).get(whole[-2:-1]):  # 两万五
            yield Decimal(chinese_number(whole[:-1]) + _DIGITS[whole[-1]] * unit // 10)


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
            unit = _GROUPS[character]
            smaller = total % unit  # as in 一万二千亿
            total, group, digit = total - smaller + (smaller + group + digit or 1) * unit, 0, 0
    return total + group + digit
